//! What every kernel needs at the border: errors, Arrow columns, and running without the GIL.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::Write;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field};
use pyo3::exceptions::PyTypeError;
use pyo3::panic::PanicException;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3_arrow::PyChunkedArray;
use samewise_text::column::NotText;
use samewise_text::workers::{Cancelled, Workers};

pyo3::import_exception!(samewise.errors, ConfigError);
pyo3::import_exception!(samewise.errors, DataError);
pyo3::import_exception!(samewise.errors, SamewiseError);

pub type Threads = Option<NonZeroUsize>;

const BUG: &str = "samewise has met a bug of its own; please report it, with the place given on standard error";

/// A panic's message can quote a cell, as that of a slice inside a character does. So only its place is printed, and
/// the exception that PyO3 makes of it forgets it. The hook is this library's own: other extensions keep theirs.
pub fn hide_panic_messages(py: Python<'_>) -> PyResult<()> {
    panic::set_hook(Box::new(|panic| {
        // Unlike `eprintln!`, this cannot panic in turn, which would abort.
        let _ = panic.location().map(|place| writeln!(std::io::stderr(), "samewise: a bug at {place}"));
    }));
    let saying = py.eval(c"lambda text: lambda self, *_: BaseException.__init__(self, text)", None, None)?;
    py.get_type::<PanicException>().setattr("__init__", saying.call1((BUG,))?)
}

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
///
/// A panic becomes an ordinary exception, so that a server or a worker outlives it.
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
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&Workers::new(threads, &poll))));
        outcome
            .map_err(|_| SamewiseError::new_err(BUG))?
            .map_err(|Cancelled| raised.take().expect("only the poll cancels"))
    })
}
