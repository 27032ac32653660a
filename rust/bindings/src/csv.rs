use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pyo3_arrow::PyRecordBatch;
use samewise_text::column::Cells;
use samewise_text::csv::{self, Column, QuoteFault};

use crate::convert::not_text;

#[pyfunction]
pub fn csv_lines(py: Python<'_>, batch: PyRecordBatch, delimiter: char) -> PyResult<Bound<'_, PyBytes>> {
    let columns = batch.as_ref().columns().iter().map(|column| match column.as_primitive_opt::<Int64Type>() {
        Some(numbers) => Ok(Column::Whole(numbers.clone())),
        None => Cells::new(column).map(Column::Text).map_err(not_text),
    });
    let (columns, delimiter) = (columns.collect::<PyResult<Vec<_>>>()?, ascii(delimiter)?);
    let rows = batch.as_ref().num_rows();
    Ok(PyBytes::new(py, &py.detach(|| csv::lines(&columns, rows, delimiter))))
}

fn ascii(delimiter: char) -> PyResult<u8> {
    let byte = u8::try_from(delimiter).ok().filter(u8::is_ascii);
    byte.ok_or_else(|| crate::convert::ConfigError::new_err("the delimiter must be an ASCII character"))
}

/// The first fault with its offset, if there is one, and whether spaces follow a closing quote.
#[pyfunction]
pub fn check_quotes(py: Python<'_>, rows: &[u8], delimiter: char) -> PyResult<(Option<(&'static str, usize)>, bool)> {
    let delimiter = ascii(delimiter)?;
    Ok(match py.detach(|| csv::check_quotes(rows, delimiter)) {
        Ok(is_padded) => (None, is_padded),
        Err((QuoteFault::Unclosed, at)) => (Some(("unclosed", at)), false),
        Err((QuoteFault::TextAfterQuote, at)) => (Some(("text_after_quote", at)), false),
    })
}
