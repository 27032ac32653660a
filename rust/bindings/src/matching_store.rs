//! What a store of records needs: their text, their keys, and which of them new records reach.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, StringBuilder};
use arrow_schema::DataType;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use pyo3_arrow::PyChunkedArray;
use samewise_matching::{batch, ids, output, stored, table};

use crate::convert::{Threads, chunked_array, run};
use crate::matching::{AttributeColumn, Cells, Prepared, read_record, table_columns, to_dicts};
use crate::matching_batch::numbers;

#[pyfunction]
pub fn stored_record(cells: Cells, day_first: Option<bool>) -> PyResult<String> {
    read_record(&cells, day_first, stored::text)
}

#[pyfunction]
pub fn stored_records(
    py: Python<'_>,
    columns: Vec<AttributeColumn>,
    rows: usize,
    threads: Threads,
) -> PyResult<Bound<'_, PyAny>> {
    let columns = table_columns(columns)?;
    let parts = run(py, threads, |workers| {
        table::read_rows(
            columns,
            rows,
            || (),
            |(), rows, texts: &mut StringBuilder| rows.iter().for_each(|raw| texts.append_value(stored::text(raw))),
            |_| (),
            workers,
        )
    })?;
    chunked_array(py, parts.into_iter().map(|mut it| ArrayBuilder::finish(&mut it)).collect(), DataType::Utf8)
}

/// Sorted pairs of native 64-bit integers, a key and its row, and the keys that too many of the rows share.
#[pyfunction]
pub fn key_hashes<'py>(
    py: Python<'py>,
    prepared: &Prepared,
    threads: Threads,
) -> PyResult<(Bound<'py, PyBytes>, Vec<i64>)> {
    let entries = run(py, threads, |workers| stored::keys(&prepared.matcher, &prepared.table.records(), workers))?;
    Ok((PyBytes::new(py, arrow_buffer::ToByteSlice::to_byte_slice(entries.as_flattened())), stored::crowded(&entries)))
}

#[pyfunction]
pub fn places(prepared: &Prepared) -> Vec<String> {
    prepared.table.records().into_iter().map(stored::place).collect()
}

/// The id that each record would give a cluster.
#[pyfunction]
pub fn founding_ids<'py>(py: Python<'py>, prepared: &Prepared) -> PyResult<Bound<'py, PyAny>> {
    let id_of = |row| ids::spelled(ids::founded_by(prepared.table.get(row).content_hash(), 0));
    chunked_array(py, output::cluster_ids(&Vec::from_iter(0..prepared.table.rows() as u32), id_of), DataType::Utf8)
}

/// The rows of `candidates` that the one record of `driver` may be, best first, with the fields of each.
#[pyfunction]
pub fn ranked_matches<'py>(
    py: Python<'py>,
    driver: &Prepared,
    candidates: &Prepared,
    limit: usize,
) -> PyResult<Vec<(usize, Bound<'py, PyDict>)>> {
    let (matcher, driver) = (&driver.matcher, driver.table.get(0));
    let rows = py.detach(|| matcher.rank(driver, &candidates.table.records()));
    to_dicts(py, matcher, driver, rows.into_iter().take(limit).map(|row| (row, candidates.table.get(row))))
}

#[pyfunction]
pub fn reached_rows<'py>(
    py: Python<'py>,
    new: &Prepared,
    stored: &Prepared,
    threads: Threads,
) -> PyResult<Bound<'py, PyAny>> {
    let (records, new_rows) = ([new.table.records(), stored.table.records()].concat(), new.table.rows());
    let rows = run(py, threads, |workers| batch::reached(&new.matcher, &records, new_rows, workers))?;
    let rows = output::wholes(rows.into_iter().map(|row| u64::from(row) - new_rows as u64));
    chunked_array(py, vec![rows], DataType::Int64)
}

/// Copies `rows`, which count through `first` and then `second`. With `left_rows` they are the two sides of a link.
#[pyfunction]
pub fn joined(
    first: &Prepared,
    second: &Prepared,
    rows: PyChunkedArray,
    left_rows: Option<usize>,
) -> PyResult<Prepared> {
    let records = [first.table.records(), second.table.records()].concat();
    let taken: Option<_> = numbers(&rows)?.into_iter().map(|row| records.get(row? as usize).copied()).collect();
    let taken = taken.ok_or_else(|| PyIndexError::new_err("no such row"))?;
    Ok(Prepared { matcher: second.matcher.clone(), table: Arc::new(table::Prepared::new(vec![taken])), left_rows })
}
