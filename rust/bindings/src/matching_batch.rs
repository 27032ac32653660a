//! A run over whole tables, and its score against labels.

use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3_arrow::PyChunkedArray;
use samewise_matching::batch::{self, Decided, Job};
use samewise_matching::record::Record;
use samewise_matching::{evaluate, ids, matcher, output, table};
use samewise_text::workers::{Cancelled, Workers};

use crate::convert::{ConfigError, Threads, chunked_array, run};
use crate::matching::{Matcher, Prepared, PyColumns, profile_json, text_column, to_python};

#[pyclass(frozen, module = "samewise._core")]
pub struct Outcome {
    outcome: batch::Outcome,
    table: Arc<table::Prepared>,
    left_rows: Option<usize>,
    /// Of the outcome's profile.
    matcher: OnceLock<Result<matcher::Matcher, String>>,
}

impl Outcome {
    pub fn of(
        py: Python<'_>,
        prepared: &Prepared,
        ids: Vec<Option<PyChunkedArray>>,
        threads: Threads,
        work: impl FnOnce(&[Record], &Workers) -> Result<batch::Outcome, Cancelled> + Send,
    ) -> PyResult<Self> {
        let (table, left_rows) = (prepared.table.clone(), prepared.left_rows);
        let ids = ids.iter().map(|ids| ids.as_ref().map(text_column).transpose()).collect::<PyResult<Vec<_>>>()?;
        let outcome = run(py, threads, |workers| {
            let records = table.records();
            let mut outcome = work(&records, workers)?;
            for (ids, first_row) in ids.iter().zip([0, left_rows.unwrap_or(0)]) {
                if let Some(ids) = ids {
                    ids::order_lone_copies(&mut outcome, &records, ids, first_row, workers)?;
                }
            }
            Ok(outcome)
        })?;
        Ok(Outcome { outcome, table, left_rows, matcher: OnceLock::new() })
    }

    fn scored(
        &self,
        outcome: &batch::Outcome,
        matcher: &matcher::Matcher,
        labels: &Labels,
        workers: &Workers,
    ) -> Result<Score, Cancelled> {
        let clusters = evaluate::Clusters { of_row: &outcome.cluster_of_row, left_rows: self.left_rows };
        let new_key_test = || evaluate::key_test(matcher.key_profile().methods(), &self.table);
        let counts = clusters.score(&labels.0, new_key_test, workers)?;
        Ok((counts.found, counts.true_pairs, counts.correct, counts.shared_no_key))
    }

    fn matcher(&self) -> PyResult<&matcher::Matcher> {
        let compiled = self.matcher.get_or_init(|| matcher::Matcher::new(self.outcome.profile.clone()));
        compiled.as_ref().map_err(|error| ConfigError::new_err(error.clone()))
    }
}

#[pymethods]
impl Outcome {
    /// `matcher` replaces the one that prepared the records. `ids` has each table's, or none for row numbers.
    /// A decision is two rows, counted through both tables, and whether they are the same.
    #[new]
    #[pyo3(signature = (prepared, matcher, ids, one_to_one, calibrate, threads, decisions = Vec::new()))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        prepared: &Prepared,
        matcher: Option<&Matcher>,
        ids: Vec<Option<PyChunkedArray>>,
        one_to_one: bool,
        calibrate: bool,
        threads: Threads,
        decisions: Vec<(u32, u32, bool)>,
    ) -> PyResult<Self> {
        if decisions.iter().any(|&(a, b, _)| a.max(b) as usize >= prepared.table.rows()) {
            return Err(PyIndexError::new_err("no such row"));
        }
        let decisions = &Vec::from_iter(decisions.into_iter().map(|(a, b, same)| Decided { rows: [a, b], same }));
        let matcher = matcher.map_or(&prepared.matcher, |it| &it.0);
        let job = Job { left_rows: prepared.left_rows, one_to_one, calibrate, decisions, leftovers: None };
        Outcome::of(py, prepared, ids, threads, |records, workers| batch::run(matcher, records, &job, workers))
    }

    #[getter]
    fn pair_count(&self) -> usize {
        self.outcome.pairs.len()
    }

    fn profile_json(&self) -> String {
        profile_json(&self.outcome.profile)
    }

    fn summary_json(&self) -> String {
        serde_json::to_string(&self.outcome.summary).expect("a summary is plain data")
    }

    fn cluster_ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let batch::Outcome { cluster_of_row, cluster_ids, .. } = &self.outcome;
        let chunks = py.detach(|| output::cluster_ids(cluster_of_row, |cluster| ids::spelled(cluster_ids[cluster])));
        chunked_array(py, chunks, DataType::Utf8)
    }

    /// For each row, a number that is the same throughout its connected component, and in no other.
    fn component_ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let ids = self.outcome.component_of_row.iter().map(|&row| self.table.get(row as usize).content_hash());
        chunked_array(py, vec![py.detach(|| output::wholes(ids))], DataType::Int64)
    }

    /// `earlier` has each row's id in an earlier run, and `used` all of that run's.
    fn carried_ids<'py>(
        &self,
        py: Python<'py>,
        earlier: PyChunkedArray,
        used: PyChunkedArray,
    ) -> PyResult<Bound<'py, PyAny>> {
        let batch::Outcome { cluster_of_row, cluster_ids, .. } = &self.outcome;
        let (earlier, used) = (text_column(&earlier)?, text_column(&used)?);
        let chunks = py.detach(|| {
            let carried = earlier.with_cells(|earlier| {
                used.with_cells(|used| ids::carried_over(cluster_of_row, cluster_ids, earlier, used))
            });
            output::cluster_ids(cluster_of_row, |cluster| &carried[cluster])
        });
        chunked_array(py, chunks, DataType::Utf8)
    }

    fn pairs<'py>(&self, py: Python<'py>, start: usize, count: usize, threads: Threads) -> PyResult<PyColumns<'py>> {
        let (matcher, rest) = (self.matcher()?, self.outcome.pairs.get(start..).unwrap_or_default());
        let pairs = &rest[..count.min(rest.len())];
        to_python(py, run(py, threads, |workers| output::pairs(matcher, &self.table, self.left_rows, pairs, workers))?)
    }

    fn score(&self, py: Python<'_>, labels: &Labels, threads: Threads) -> PyResult<Score> {
        let matcher = self.matcher()?;
        run(py, threads, |workers| self.scored(&self.outcome, matcher, labels, workers))
    }

    /// The scores of the same records under `matchers`, which differ from this run's only in their thresholds.
    fn scores_under(
        &self,
        py: Python<'_>,
        matchers: Vec<PyRef<Matcher>>,
        one_to_one: bool,
        labels: &Labels,
        threads: Threads,
    ) -> PyResult<Vec<Score>> {
        let (own, matchers) = (self.matcher()?, Vec::from_iter(matchers.iter().map(|it| &*it.0)));
        let job = Job { left_rows: self.left_rows, one_to_one, ..Job::default() };
        run(py, threads, |workers| {
            batch::run_each(&matchers, &self.table.records(), &job, workers, |it| {
                self.scored(&it, own, labels, workers)
            })
        })
    }
}

/// The pairs that were found, that are true, that are both, and that were missed and share no key.
type Score = (u64, u64, u64, u64);

#[pyclass(frozen, module = "samewise._core")]
pub struct Labels(evaluate::Labels);

pub fn numbers(column: &PyChunkedArray) -> PyResult<Vec<Option<u32>>> {
    let of = |chunk: &ArrayRef| chunk.as_primitive_opt::<Int32Type>().cloned();
    let chunks: Option<Vec<_>> = column.chunks().iter().map(of).collect();
    let chunks = chunks.ok_or_else(|| PyTypeError::new_err("expected a column of int32"))?;
    let mut numbers = Vec::with_capacity(chunks.iter().map(Array::len).sum());
    numbers.extend(chunks.iter().flatten().map(|number| u32::try_from(number?).ok()));
    Ok(numbers)
}

#[pymethods]
impl Labels {
    #[staticmethod]
    fn entities(entities: PyChunkedArray) -> PyResult<Labels> {
        Ok(Labels(evaluate::Labels::Entities(numbers(&entities)?)))
    }

    /// A verdict is 1 for a true pair.
    #[staticmethod]
    fn pairs(left: PyChunkedArray, right: PyChunkedArray, verdicts: Option<PyChunkedArray>) -> PyResult<Labels> {
        let pairs = numbers(&left)?.into_iter().zip(numbers(&right)?).map(|(left, right)| left.zip(right));
        Ok(Labels(match verdicts {
            None => evaluate::Labels::TruePairs(pairs.flatten().collect()),
            Some(verdicts) => {
                let judged = pairs.zip(numbers(&verdicts)?).filter_map(|(pair, it)| Some((pair?, it? == 1)));
                evaluate::Labels::Judged(judged.collect())
            }
        }))
    }
}
