//! What every kernel needs at the border: errors, Arrow columns, and running without the GIL.

use std::borrow::Cow;
use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3_arrow::PyChunkedArray;
use samewise_text::column::NotText;
use samewise_text::workers::{Cancelled, Workers};

pyo3::import_exception!(samewise.errors, ConfigError);
pyo3::import_exception!(samewise.errors, DataError);

pub type Threads = Option<NonZeroUsize>;

pub fn not_text(error: NotText) -> PyErr {
    PyTypeError::new_err(error.to_string())
}

/// A lone surrogate becomes one U+FFFD, as it does when JavaScript encodes it.
pub fn text<'a>(string: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
    string.to_cow().or_else(|_| {
        let units = string.call_method1("encode", ("utf-16", "surrogatepass"))?;
        units.call_method1("decode", ("utf-16", "replace"))?.extract().map(Cow::Owned)
    })
}

pub fn chunked_array(py: Python<'_>, chunks: Vec<ArrayRef>, data_type: DataType) -> PyResult<Bound<'_, PyAny>> {
    PyChunkedArray::try_new(chunks, Arc::new(Field::new("", data_type, true)))?.into_pyarrow(py)
}

/// Runs `work` without the GIL. A signal handler that raises, as Ctrl-C's does, stops it.
pub fn run<R: Send>(
    py: Python<'_>,
    threads: Threads,
    work: impl FnOnce(&Workers) -> Result<R, Cancelled> + Send,
) -> PyResult<R> {
    py.detach(|| {
        let raised = Cell::new(None);
        let poll = || {
            Python::attach(|py| py.check_signals()).map_err(|error| {
                raised.set(Some(error));
                Cancelled
            })
        };
        work(&Workers::new(threads, &poll)).map_err(|Cancelled| raised.take().expect("only the poll cancels"))
    })
}
