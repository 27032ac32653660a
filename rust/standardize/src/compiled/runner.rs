//! One thread's means of running a step list.

use std::mem::{swap, take};

use samewise_text::texts::Texts;
use samewise_text::unicode::nfc;

use super::shifts::Shifts;
use super::stage::{Stage, Verdict};
use super::{CompiledStep, Watch};
use crate::MAX_VALUE_BYTES;
use crate::regex::MatchCache;
use crate::steps::{Effect, Function};

/// What became of a cell. Only the first two add to the output.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    One,
    /// A split made a set, which may have one member.
    Set,
    Missing,
    Oversized,
    DroppedAt(usize),
}

pub struct Runner<'p> {
    steps: &'p [CompiledStep],
    watches: &'p [Watch],
    /// Whether some step splits or coalesces.
    reshapes: bool,
    /// By first step. The last is for the end of the list.
    stages: Vec<Option<Stage<'p>>>,
    step_caches: Vec<MatchCache>,
    watch_caches: Vec<MatchCache>,
    value: String,
    next_value: String,
    members: [Texts; 2],
    /// The watches that matched the last cell, as bits.
    pub watched: u32,
}

impl<'p> Runner<'p> {
    pub fn new(steps: &'p [CompiledStep], watches: &'p [Watch]) -> Self {
        Runner {
            steps,
            watches,
            reshapes: steps.iter().any(|step| step.each().is_none()),
            stages: (0..=steps.len()).map(|_| None).collect(),
            step_caches: steps.iter().map(|_| MatchCache::default()).collect(),
            watch_caches: watches.iter().map(|_| MatchCache::default()).collect(),
            value: String::new(),
            next_value: String::new(),
            members: Default::default(),
            watched: 0,
        }
    }

    /// Cleans a cell, and appends what is left of it to `out`.
    #[inline(always)]
    pub fn clean(&mut self, cell: Option<&[u8]>, out: &mut Texts) -> Outcome {
        self.watched = 0;
        match cell {
            Some(cell) if cell.len() > MAX_VALUE_BYTES => Outcome::Oversized,
            Some(cell) if self.reshapes => self.clean_as_set(cell, out),
            Some(cell) => self.run_from(0, cell, out),
            // Only a step makes null. A cell that is absent runs no step, not even `coalesce`.
            None => Outcome::Missing,
        }
    }

    /// The stage that every cell starts in.
    #[inline(always)]
    pub(super) fn first_stage(&mut self) -> &Stage<'p> {
        stage_at(&mut self.stages, 0, self.steps, self.watches)
    }

    /// All that is done to a cell on which no guard fires, if shifts can do it.
    pub(super) fn shifts(&mut self) -> Option<Shifts> {
        if self.reshapes { None } else { self.first_stage().shifts() }
    }

    /// Runs one value from step `first` up to the next split or coalesce.
    #[inline(always)]
    fn run_from(&mut self, first: usize, input: &[u8], out: &mut Texts) -> Outcome {
        let mut at = first;
        loop {
            let is_input = at == first;
            let value = if is_input { input } else { self.value.as_bytes() };
            let mapped = out.spare(value.len());
            let stage = stage_at(&mut self.stages, at, self.steps, self.watches);
            let (verdict, watched) = stage.scan(value, mapped);
            self.watched |= watched;
            let resume = match verdict {
                Verdict::Keep { len } => {
                    out.commit(len);
                    return Outcome::One;
                }
                Verdict::Drop { step } => return Outcome::DroppedAt(step),
                Verdict::Run { step, len } => {
                    // SAFETY: a stage gives this verdict only for an ASCII value, and its maps keep it ASCII.
                    let value = unsafe { std::str::from_utf8_unchecked(&mapped[..len]) };
                    self.run_step(step, value)
                }
                Verdict::Unfit => self.run_until_ascii(at, is_input.then_some(input), out),
            };
            match resume {
                Ok(next) if next == self.steps.len() => {
                    out.push(self.value.as_bytes());
                    return Outcome::One;
                }
                Ok(next) => at = next,
                Err(outcome) => return outcome,
            }
        }
    }

    /// Runs one step into `self.value`, and gives the step to go on from.
    #[inline(always)]
    fn run_step(&mut self, at: usize, value: &str) -> Result<usize, Outcome> {
        if !apply(&self.steps[at], value, &mut self.value, &mut self.step_caches[at], at)? {
            self.value.push_str(value);
        }
        Ok(at + 1)
    }

    /// Runs `input`, or else `self.value`, through at least one step, until it is ASCII or the run ends.
    #[inline(never)]
    fn run_until_ascii(&mut self, mut at: usize, input: Option<&[u8]>, out: &mut Texts) -> Result<usize, Outcome> {
        if let Some(input) = input {
            self.load(input, at == 0);
        }
        while self.steps.get(at).is_some_and(|step| step.each().is_some()) {
            if apply(&self.steps[at], &self.value, &mut self.next_value, &mut self.step_caches[at], at)? {
                swap(&mut self.value, &mut self.next_value);
            }
            at += 1;
            if self.value.is_ascii() {
                return Ok(at);
            }
        }
        out.push(self.value.as_bytes());
        Err(Outcome::One)
    }

    /// Bytes that are not UTF-8 become U+FFFD, as in the reference.
    fn load(&mut self, input: &[u8], is_cell: bool) {
        let text = std::str::from_utf8(input).map_or_else(|_| String::from_utf8_lossy(input), Into::into);
        self.value.clear();
        if !is_cell {
            return self.value.push_str(&text);
        }
        self.value.push_str(&nfc(&text));
        for (bit, (watch, cache)) in self.watches.iter().zip(&mut self.watch_caches).enumerate() {
            self.watched |= u32::from(watch.pattern.is_match(&self.value, cache)) << bit;
        }
    }

    #[inline(never)]
    fn clean_as_set(&mut self, cell: &[u8], out: &mut Texts) -> Outcome {
        let [mut members, mut results] = take(&mut self.members);
        members.clear();
        members.push(cell);
        let mut outcome = Outcome::One;
        let mut at = 0;
        loop {
            let end = (at..self.steps.len()).find(|&step| self.steps[step].each().is_none());
            let mut last_drop = 0;
            outcome = gather(&mut members, &mut results, outcome, |member, results| {
                if let Outcome::DroppedAt(step) = self.run_from(at, member, results) {
                    last_drop = last_drop.max(step);
                }
            })
            .unwrap_or(Outcome::DroppedAt(last_drop));
            let Some(end) = end else { break };
            outcome = self.run_on_set(end, &mut members, &mut results, outcome);
            at = end + 1;
        }
        members.iter().for_each(|member| out.push(member));
        self.members = [members, results];
        outcome
    }

    /// Runs the steps one at a time, unfused, and calls `visit` with what each leaves.
    pub fn trace(&mut self, cell: Option<&str>, mut visit: impl FnMut(Outcome, &Texts)) {
        let (mut members, mut results) = (Texts::default(), Texts::default());
        let Some(cell) = cell.filter(|cell| cell.len() <= MAX_VALUE_BYTES) else {
            return self.steps.iter().for_each(|_| visit(Outcome::Missing, &members));
        };
        members.push(nfc(cell).as_bytes());
        let mut outcome = Outcome::One;
        for at in 0..self.steps.len() {
            outcome = self.run_on_set(at, &mut members, &mut results, outcome);
            visit(outcome, &members);
        }
    }

    /// Runs one step of any kind on `members`, and gives the cell's outcome after it.
    fn run_on_set(&mut self, at: usize, members: &mut Texts, results: &mut Texts, outcome: Outcome) -> Outcome {
        let (step, cache, value) = (&self.steps[at], &mut self.step_caches[at], &mut self.value);
        let after = match &step.function {
            Function::Each(_) => gather(members, results, outcome, |member, results| {
                if let Ok(is_rewritten) = apply(step, &String::from_utf8_lossy(member), value, cache, at) {
                    results.push(if is_rewritten { value.as_bytes() } else { member });
                }
            }),
            Function::Split(split) if !members.is_empty() => {
                gather(members, results, Outcome::Set, |member, results| {
                    split.apply(&String::from_utf8_lossy(member), results, cache);
                })
            }
            Function::Coalesce(Some(default)) if members.is_empty() => {
                members.push(default.as_bytes());
                Some(Outcome::One)
            }
            _ => Some(outcome),
        };
        after.unwrap_or(Outcome::DroppedAt(at))
    }
}

#[inline(always)]
fn stage_at<'s, 'p>(
    stages: &'s mut [Option<Stage<'p>>],
    at: usize,
    steps: &'p [CompiledStep],
    watches: &'p [Watch],
) -> &'s mut Stage<'p> {
    match &mut stages[at] {
        Some(stage) => stage,
        empty => empty.insert(Stage::new(steps, at, if at == 0 { watches } else { &[] })),
    }
}

/// Runs the step that stands at `at`, and tells whether it wrote a result to `out`.
#[inline(always)]
fn apply(
    step: &CompiledStep,
    value: &str,
    out: &mut String,
    cache: &mut MatchCache,
    at: usize,
) -> Result<bool, Outcome> {
    out.clear();
    match step.each().expect("a run stops before a split or coalesce").apply(value, out, cache) {
        Effect::Unchanged => Ok(false),
        Effect::Rewritten if out.len() <= MAX_VALUE_BYTES => Ok(true),
        _ => Err(Outcome::DroppedAt(at)),
    }
}

/// Replaces `members` with the distinct results of `work` on each. Gives `outcome`, unless that drops the last member.
fn gather(
    members: &mut Texts,
    results: &mut Texts,
    outcome: Outcome,
    mut work: impl FnMut(&[u8], &mut Texts),
) -> Option<Outcome> {
    let had_members = !members.is_empty();
    results.clear();
    let fits = members.iter().all(|member| {
        work(member, results);
        results.byte_len() <= 2 * MAX_VALUE_BYTES
    });
    members.clear();
    if !fits {
        return Some(Outcome::Oversized);
    }
    members.extend_distinct(results);
    (!had_members || !members.is_empty()).then_some(outcome)
}
