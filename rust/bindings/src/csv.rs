use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pyo3_arrow::PyRecordBatch;
use samewise_text::column::Cells;
use samewise_text::csv::{self, QuoteFault};

use crate::convert::not_text;

#[pyfunction]
pub fn csv_lines(py: Python<'_>, batch: PyRecordBatch, delimiter: char) -> PyResult<Bound<'_, PyBytes>> {
    let columns = batch.as_ref().columns().iter().map(|column| Cells::new(column).map_err(not_text));
    let (columns, delimiter) = (columns.collect::<PyResult<Vec<_>>>()?, ascii(delimiter)?);
    Ok(PyBytes::new(py, &py.detach(|| csv::lines(&columns, delimiter))))
}

fn ascii(delimiter: char) -> PyResult<u8> {
    let byte = u8::try_from(delimiter).ok().filter(u8::is_ascii);
    byte.ok_or_else(|| crate::convert::ConfigError::new_err("the delimiter must be an ASCII character"))
}

#[pyclass(module = "samewise._core")]
pub struct QuoteCheck(csv::QuoteCheck);

#[pymethods]
impl QuoteCheck {
    #[new]
    fn new(delimiter: char) -> PyResult<Self> {
        Ok(QuoteCheck(csv::QuoteCheck::new(ascii(delimiter)?)))
    }

    fn feed(&mut self, data: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = data.py();
        // Only bytes cannot change while the GIL is released, so anything else is copied.
        let bytes = match data.cast::<PyBytes>() {
            Ok(bytes) => bytes.clone(),
            Err(_) => py.get_type::<PyBytes>().call1((data,))?.cast_into()?,
        };
        let bytes = bytes.as_bytes();
        py.detach(|| self.0.feed(bytes));
        Ok(())
    }

    fn finish(&self) -> Option<(&'static str, usize)> {
        self.0.finish().map(|(fault, line)| match fault {
            QuoteFault::Unclosed => ("unclosed", line),
            QuoteFault::TextAfterQuote => ("text_after_quote", line),
        })
    }
}
