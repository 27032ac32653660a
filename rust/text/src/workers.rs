//! Spreading tasks over threads.
//!
//! Threads live for one call. That costs microseconds, and leaves no pool to break in a forked child.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// The caller asked for the work to stop.
#[derive(Debug)]
pub struct Cancelled;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Workers<'a> {
    threads: usize,
    poll: &'a dyn Fn() -> Result<(), Cancelled>,
    polled_at: Cell<Instant>,
}

impl<'a> Workers<'a> {
    /// `threads` defaults to every core. `poll` runs now and then on the calling thread, and can stop the work.
    pub fn new(threads: Option<NonZeroUsize>, poll: &'a dyn Fn() -> Result<(), Cancelled>) -> Self {
        Workers { threads: threads.map_or(0, NonZeroUsize::get), poll, polled_at: Cell::new(Instant::now()) }
    }

    /// Runs `work` on every task, and returns the results in the tasks' order.
    pub fn map<T: Sync, R: Send>(&self, tasks: &[T], work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>, Cancelled> {
        self.map_with(tasks, || (), |(), task| work(task))
    }

    /// As [`Workers::map`], but each task is dropped once it is done, and its memory can serve the next.
    pub fn consume<T: Send, R: Send>(&self, tasks: Vec<T>, work: impl Fn(T) -> R + Sync) -> Result<Vec<R>, Cancelled> {
        let tasks: Vec<_> = tasks.into_iter().map(|task| Mutex::new(Some(task))).collect();
        self.map(&tasks, |task| work(task.lock().ok().and_then(|mut it| it.take()).expect("a task is taken once")))
    }

    /// As [`Workers::map`], with a state that each thread makes once and reuses.
    pub fn map_with<T: Sync, S, R: Send>(
        &self,
        tasks: &[T],
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &T) -> R + Sync,
    ) -> Result<Vec<R>, Cancelled> {
        let next = AtomicUsize::new(0);
        let drain = |between_tasks: &dyn Fn() -> Result<(), Cancelled>| {
            let mut state = new_state();
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(task) = tasks.get(index) else { return Ok(done) };
                done.push((index, work(&mut state, task)));
                between_tasks().inspect_err(|_| next.store(tasks.len(), Ordering::Relaxed))?;
            }
        };
        let mut done = std::thread::scope(|scope| {
            // A thread that the system refuses only leaves more work to the others.
            let helpers: Vec<_> = (1..self.threads_for(tasks.len()))
                .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, || drain(&|| Ok(()))).ok())
                .collect();
            let mut done = drain(&|| self.poll_if_due())?;
            for helper in helpers {
                done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok(done)
        })?;
        done.sort_unstable_by_key(|(index, _)| *index);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    /// Runs two unlike pieces of work, side by side if `rows` are enough to repay a thread.
    pub fn both<A, B: Send>(&self, rows: usize, first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
        std::thread::scope(|scope| {
            let spawn = || std::thread::Builder::new().spawn_scoped(scope, &second).ok();
            let helper = (self.threads_for(rows / crate::column::TASK_ROWS) > 1).then(spawn).flatten();
            let first = first();
            (
                first,
                helper.map_or_else(&second, |it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            )
        })
    }

    fn threads_for(&self, tasks: usize) -> usize {
        match self.threads {
            _ if tasks < 2 => 1,
            0 => std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(tasks),
            threads => threads.min(tasks),
        }
    }

    fn poll_if_due(&self) -> Result<(), Cancelled> {
        if self.polled_at.get().elapsed() < POLL_INTERVAL {
            return Ok(());
        }
        self.polled_at.set(Instant::now());
        (self.poll)()
    }
}
