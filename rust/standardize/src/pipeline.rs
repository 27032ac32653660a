//! A step list, compiled once and run on values or columns.

use std::sync::Mutex;

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use samewise_text::column;
use samewise_text::texts::Texts;
use samewise_text::workers::{Cancelled, Workers};
use self_cell::self_cell;

use crate::compiled::{ColumnCleaner, CompiledStep, Growth, Outcome, Overgrown, Runner, Watch};
use crate::field;
use crate::steps::{self, Function};
use crate::tally::Tally;

const MAX_STEPS: usize = 10_000;
const MAX_PATTERN_BYTES: usize = 128 << 20;

/// A cleaned cell.
#[derive(Debug, PartialEq)]
pub enum Value {
    Null,
    One(String),
    Set(Vec<String>),
}

type CleanedColumn = Result<(Vec<ArrayRef>, Tally), Overgrown>;

struct Program {
    steps: Vec<CompiledStep>,
    watches: Vec<Watch>,
    pattern_bytes: usize,
}

/// Runners between calls, kept for what their automata have learned.
type Idle<'p> = Mutex<Vec<Box<Worker<'p>>>>;

struct Worker<'p> {
    runner: Runner<'p>,
    one_cell: Texts,
}

self_cell!(
    struct Pooled {
        owner: Program,
        #[not_covariant]
        dependent: Idle,
    }
);

/// ```
/// use samewise_standardize::{Pipeline, Value};
/// let steps = serde_json::json!([{"function": "remove_accents"}, {"function": "to_upper_case"}]);
/// let pipeline = Pipeline::new(steps.as_array().unwrap(), &[]).unwrap();
/// assert_eq!(pipeline.clean(Some("Zoë")), Value::One("ZOE".into()));
/// ```
pub struct Pipeline(Pooled);

impl Pipeline {
    /// `watches` are patterns, at most 32, whose matches among the raw cells the tally counts.
    pub fn new(steps: &[serde_json::Value], watches: &[String]) -> Result<Pipeline, String> {
        if steps.len() > MAX_STEPS {
            return Err(format!("there are {} steps, and at most {MAX_STEPS} are allowed", steps.len()));
        }
        assert!(watches.len() <= u32::BITS as usize, "each watch needs a bit");
        let mut pattern_bytes = 0;
        let steps = steps.iter().enumerate().map(|(index, step)| {
            let (function, bytes) = steps::build(index, step)?;
            pattern_bytes += bytes;
            if pattern_bytes > MAX_PATTERN_BYTES {
                return Err(format!("the patterns compile to more than the limit of {} MiB", MAX_PATTERN_BYTES >> 20));
            }
            Ok(CompiledStep::new(function))
        });
        let program = Program {
            steps: steps.collect::<Result<_, _>>()?,
            watches: watches.iter().map(|pattern| Watch::new(pattern)).collect::<Result<_, _>>()?,
            pattern_bytes,
        };
        Ok(Pipeline(Pooled::new(program, |_| Idle::default())))
    }

    /// The memory that the compiled patterns take.
    pub fn pattern_bytes(&self) -> usize {
        self.0.borrow_owner().pattern_bytes
    }

    fn splits(&self) -> bool {
        self.0.borrow_owner().steps.iter().any(|step| matches!(step.function, Function::Split(_)))
    }

    pub fn output_type(&self) -> DataType {
        field::data_type(self.splits())
    }

    /// Never waits for the lock: in a forked child, the thread that held it may not exist.
    fn with_worker<R>(&self, work: impl FnOnce(&mut Worker) -> R) -> R {
        self.0.with_dependent(|program, idle| {
            let mut worker = idle.try_lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_else(|| {
                Box::new(Worker { runner: Runner::new(&program.steps, &program.watches), one_cell: Texts::default() })
            });
            let result = work(&mut worker);
            if let Ok(mut idle) = idle.try_lock() {
                idle.push(worker);
            }
            result
        })
    }

    pub fn clean(&self, cell: Option<&str>) -> Value {
        self.with_worker(|Worker { runner, one_cell }| {
            one_cell.clear();
            value_of(runner.clean(cell.map(str::as_bytes), one_cell), one_cell)
        })
    }

    /// The value after each step.
    pub fn explain(&self, cell: Option<&str>) -> Vec<Value> {
        let mut values = Vec::new();
        self.with_worker(|worker| worker.runner.trace(cell, |outcome, left| values.push(value_of(outcome, left))));
        values
    }

    /// Cleans a column into chunks of [`Pipeline::output_type`]. [`column::Cells::new`] must accept its arrays.
    pub fn clean_column(&self, chunks: &[ArrayRef], workers: &Workers) -> Result<CleanedColumn, Cancelled> {
        let growth = Growth::default();
        let rows = chunks.iter().map(|chunk| chunk.len()).sum();
        let cleaned = workers.map_with(
            &column::tasks(chunks),
            || ColumnCleaner::new(self.splits(), rows),
            |cleaner, task| {
                let mut tally = self.new_tally();
                (self.with_worker(|worker| cleaner.clean(task, &mut worker.runner, &mut tally, &growth)), tally)
            },
        )?;
        let (mut all_chunks, mut total) = (Vec::new(), self.new_tally());
        for (chunks, tally) in cleaned {
            all_chunks.extend(chunks);
            total.add(tally);
        }
        Ok(growth.check().map(|()| (all_chunks, total)))
    }

    fn new_tally(&self) -> Tally {
        let Program { steps, watches, .. } = self.0.borrow_owner();
        Tally::new(steps.len(), watches.len())
    }
}

fn value_of(outcome: Outcome, out: &Texts) -> Value {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    match outcome {
        Outcome::One => Value::One(text(out.get(0))),
        Outcome::Set => Value::Set(out.iter().map(text).collect()),
        _ => Value::Null,
    }
}
