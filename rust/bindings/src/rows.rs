//! Batches of text columns as the rows of a file.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pyo3_arrow::PyRecordBatch;
use samewise_text::column::Cells;
use samewise_text::json::{self, Member};
use samewise_text::sheet;

use crate::convert::not_text;

fn text_columns(batch: &PyRecordBatch) -> PyResult<Vec<Cells>> {
    batch.as_ref().columns().iter().map(|column| Cells::new(column).map_err(not_text)).collect()
}

#[pyfunction]
pub fn json_lines(
    py: Python<'_>,
    batch: PyRecordBatch,
    keys: Vec<String>,
    are_spelled: Vec<bool>,
) -> PyResult<Bound<'_, PyBytes>> {
    let columns = text_columns(&batch)?.into_iter().zip(keys).zip(are_spelled);
    let members: Vec<_> = columns.map(|((cells, key), is_spelled)| Member { key, cells, is_spelled }).collect();
    Ok(PyBytes::new(py, &py.detach(|| json::lines(&members))))
}

#[pyfunction]
pub fn sheet_rows(py: Python<'_>, batch: PyRecordBatch, first_row: usize, style: u32) -> PyResult<Bound<'_, PyBytes>> {
    let columns = text_columns(&batch)?;
    Ok(PyBytes::new(py, &py.detach(|| sheet::rows(&columns, first_row, style))))
}
