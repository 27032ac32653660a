//! The stages of a run, on the batches of an engine that does the grouping.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BinaryArray, BooleanArray};
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3_arrow::PyChunkedArray;
use samewise_matching::batch::{Job, Leftovers, spread};
use samewise_matching::output::wholes;
use samewise_matching::record::Record;
use samewise_matching::table;

use crate::convert::run;
use crate::matching::{Matcher, Prepared, PyColumns, profile_json, to_python};
use crate::matching_batch::Outcome;

/// The engine gives each task a core.
const ONE: crate::convert::Threads = std::num::NonZeroUsize::new(1);

fn named<'py, const N: usize>(py: Python<'py>, columns: [(&str, ArrayRef); N]) -> PyResult<PyColumns<'py>> {
    to_python(py, columns.into_iter().map(|(name, column)| (name.to_owned(), vec![column])).collect())
}

fn flags(values: impl Iterator<Item = bool>) -> ArrayRef {
    Arc::new(BooleanArray::from_iter(values.map(Some)))
}

fn longs(column: &PyChunkedArray) -> PyResult<Vec<i64>> {
    let chunks = column.chunks().iter().map(|chunk| Some(&chunk.as_primitive_opt::<Int64Type>()?.values()[..]));
    chunks.collect::<Option<Vec<_>>>().map(|it| it.concat()).ok_or_else(|| PyTypeError::new_err("expected int64"))
}

fn long_pairs(first: &PyChunkedArray, second: &PyChunkedArray) -> PyResult<Vec<[i64; 2]>> {
    Ok(longs(first)?.into_iter().zip(longs(second)?).map(Into::into).collect())
}

#[pyfunction]
pub fn packed<'py>(py: Python<'py>, prepared: &Prepared) -> PyResult<PyColumns<'py>> {
    let records = prepared.table.records();
    let columns = [
        ("record", Arc::new(BinaryArray::from_iter_values(records.iter().map(|it| it.bytes()))) as ArrayRef),
        ("hash", wholes(records.iter().map(|it| it.content_hash()))),
        ("differs_from_copies", flags(records.iter().map(|it| it.differs_from_its_copies()))),
    ];
    named(py, columns)
}

/// Takes the records that `packed` gave.
#[pyfunction]
pub fn unpacked(
    py: Python<'_>,
    matcher: &Matcher,
    records: PyChunkedArray,
    left_rows: Option<usize>,
) -> PyResult<Prepared> {
    let part =
        |chunk: &ArrayRef| Some(chunk.as_binary_opt::<i32>()?.iter().flatten().map(Record::from_bytes).collect());
    let parts: Option<_> = run(py, None, |_| Ok(records.chunks().iter().map(part).collect()))?;
    let parts = parts.ok_or_else(|| PyTypeError::new_err("expected binary"))?;
    Ok(Prepared { matcher: matcher.0.clone(), table: Arc::new(table::Prepared::new(parts)), left_rows })
}

#[pyfunction]
pub fn profile_with_keys(py: Python<'_>, sample: &Prepared, one_to_one: bool, scale: f64) -> PyResult<String> {
    let job = Job { left_rows: sample.left_rows, one_to_one, calibrate: true, ..Job::default() };
    let records = sample.table.records();
    Ok(profile_json(&run(py, None, |workers| spread::with_keys(&sample.matcher, &records, &job, scale, workers))?))
}

#[pyfunction]
pub fn record_blocks<'py>(py: Python<'py>, prepared: &Prepared) -> PyResult<PyColumns<'py>> {
    let found = py.detach(|| spread::blocks(&prepared.matcher, &prepared.table.records()));
    named(py, [("at", wholes(found.iter().map(|it| it[0]))), ("block", wholes(found.iter().map(|it| it[1])))])
}

#[pyfunction]
pub fn block_links<'py>(py: Python<'py>, prepared: &Prepared, blocks: PyChunkedArray) -> PyResult<PyColumns<'py>> {
    let (records, blocks) = (prepared.table.records(), longs(&blocks)?);
    let links =
        run(py, ONE, |workers| spread::links(&prepared.matcher, &records, prepared.left_rows, &blocks, workers))?;
    let end = |at: usize| wholes(links.iter().map(|it| it.0[at].into()));
    named(py, [("a", end(0)), ("b", end(1)), ("is_match", flags(links.iter().map(|it| it.1)))])
}

#[pyfunction]
pub fn components<'py>(py: Python<'py>, a: PyChunkedArray, b: PyChunkedArray) -> PyResult<PyColumns<'py>> {
    let edges = long_pairs(&a, &b)?;
    let found = py.detach(|| spread::components(&edges));
    let column = |at: usize| wholes(found.iter().map(|it| it[at] as u64));
    named(py, [("end", column(0)), ("component", column(1))])
}

#[pyfunction]
pub fn clustered(
    py: Python<'_>,
    prepared: &Prepared,
    links: [PyChunkedArray; 2],
    ids: Vec<Option<PyChunkedArray>>,
    leftovers: Option<Leftovers>,
) -> PyResult<Outcome> {
    let links = long_pairs(&links[0], &links[1])?;
    if links.as_flattened().iter().any(|&row| row as usize >= prepared.table.rows()) {
        return Err(PyIndexError::new_err("no such row"));
    }
    let links: Vec<_> = links.into_iter().map(|rows| rows.map(|row| row as u32)).collect();
    let job = Job { left_rows: prepared.left_rows, one_to_one: leftovers.is_some(), leftovers, ..Job::default() };
    Outcome::of(py, prepared, ids, ONE, |records, workers| {
        spread::cluster(&prepared.matcher, records, &job, &links, workers)
    })
}
