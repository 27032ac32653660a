use std::sync::RwLock;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use pyo3_arrow::PyChunkedArray;
use samewise_standardize::field::Field;
use samewise_standardize::screen::{self, People};
use samewise_standardize::sightings as in_parts;
use samewise_standardize::{self as core, Value};
use samewise_text::column::Cells;

use crate::convert::{ConfigError, DataError, Threads, chunked_array, not_text, run, text};

#[pyclass(frozen, module = "samewise._core")]
pub struct Pipeline(core::Pipeline);

fn to_python(py: Python<'_>, value: Value) -> PyResult<Bound<'_, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::One(text) => text.into_bound_py_any(py),
        Value::Set(texts) => texts.into_bound_py_any(py),
    }
}

#[pymethods]
impl Pipeline {
    #[new]
    fn new(steps_json: &str, watches: Vec<String>) -> PyResult<Self> {
        let steps: Vec<_> = serde_json::from_str(steps_json)
            .map_err(|_| ConfigError::new_err("steps must be plain lists, mappings, numbers and Unicode text"))?;
        core::Pipeline::new(&steps, &watches).map(Pipeline).map_err(ConfigError::new_err)
    }

    #[getter]
    fn pattern_bytes(&self) -> usize {
        self.0.pattern_bytes()
    }

    fn clean<'py>(&self, py: Python<'py>, cell: Option<&Bound<'py, PyString>>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.clean(cell.map(text).transpose()?.as_deref()))
    }

    fn explain<'py>(&self, py: Python<'py>, cell: Option<&Bound<'py, PyString>>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let values = self.0.explain(cell.map(text).transpose()?.as_deref());
        values.into_iter().map(|value| to_python(py, value)).collect()
    }

    fn clean_column<'py>(
        &self,
        py: Python<'py>,
        column: PyChunkedArray,
        threads: Threads,
    ) -> PyResult<(Bound<'py, PyAny>, String)> {
        Cells::new(&arrow_array::new_empty_array(column.data_type())).map_err(not_text)?;
        let (chunks, tally) = run(py, threads, |workers| self.0.clean_column(column.chunks(), workers))?
            .map_err(|error| DataError::new_err(error.to_string()))?;
        let tally = serde_json::to_string(&tally).expect("a tally is plain data");
        Ok((chunked_array(py, chunks, self.0.output_type())?, tally))
    }
}

pub fn row_count(column: &PyChunkedArray) -> usize {
    column.chunks().iter().map(|chunk| chunk.len()).sum()
}

/// A cleaned column, which must have as many rows as the others that it is read with.
pub fn field(column: &PyChunkedArray, rows: usize) -> PyResult<Field> {
    if row_count(column) != rows {
        return Err(PyValueError::new_err("the columns differ in length"));
    }
    Field::new(column.chunks(), column.data_type()).map_err(not_text)
}

#[pyclass(frozen, module = "samewise._core")]
pub struct Drops {
    drops: screen::Drops,
    rows: usize,
}

#[pymethods]
impl Drops {
    fn same_rows_of(&self, column: PyChunkedArray) -> PyResult<Drops> {
        Ok(Drops { drops: self.drops.same_rows_of(&field(&column, self.rows)?), rows: self.rows })
    }

    fn mask<'py>(
        &self,
        py: Python<'py>,
        column: PyChunkedArray,
        threads: Threads,
    ) -> PyResult<(Bound<'py, PyAny>, usize)> {
        let values = field(&column, self.rows)?;
        let (chunks, emptied) = run(py, threads, |workers| self.drops.mask(&values, workers))?;
        Ok((chunked_array(py, chunks, column.data_type().clone())?, emptied))
    }
}

#[pyfunction]
pub fn shared_values(
    py: Python<'_>,
    column: PyChunkedArray,
    first_names: Option<PyChunkedArray>,
    birth_dates: Option<PyChunkedArray>,
    limit: usize,
    threads: Threads,
) -> PyResult<Drops> {
    with_people(&column, first_names, birth_dates, |values, people| {
        let drops = run(py, threads, |workers| screen::shared_values(values, people, limit, workers))?;
        Ok(Drops { drops, rows: values.rows() })
    })
}

#[pyfunction]
pub fn sightings(
    py: Python<'_>,
    column: PyChunkedArray,
    first_names: Option<PyChunkedArray>,
    birth_dates: Option<PyChunkedArray>,
    threads: Threads,
) -> PyResult<Vec<Bound<'_, PyBytes>>> {
    with_people(&column, first_names, birth_dates, |values, people| {
        let buckets = run(py, threads, |workers| in_parts::observe(values, people, workers))?;
        Ok(buckets.into_iter().map(|records| PyBytes::new(py, &records)).collect())
    })
}

fn with_people<R>(
    column: &PyChunkedArray,
    first_names: Option<PyChunkedArray>,
    birth_dates: Option<PyChunkedArray>,
    work: impl FnOnce(&Field, &People) -> PyResult<R>,
) -> PyResult<R> {
    let rows = row_count(column);
    let first_names = first_names.map(|column| field(&column, rows)).transpose()?;
    let birth_dates = birth_dates.map(|column| field(&column, rows)).transpose()?;
    work(&field(column, rows)?, &People { first_names: first_names.as_ref(), birth_dates: birth_dates.as_ref() })
}

#[pyclass(frozen, module = "samewise._core")]
pub struct SharedValues(RwLock<in_parts::SharedValues>);

#[pymethods]
impl SharedValues {
    #[new]
    fn new() -> Self {
        SharedValues(RwLock::default())
    }

    fn add_bucket(&self, py: Python<'_>, records: &[u8], limit: usize) {
        py.detach(|| {
            let shared = in_parts::decide(records, limit);
            self.0.write().expect("no holder of the lock panics").0.extend(shared);
        });
    }

    fn drops(&self, py: Python<'_>, column: PyChunkedArray, threads: Threads) -> PyResult<Drops> {
        let rows = row_count(&column);
        let values = field(&column, rows)?;
        let shared = || self.0.read().expect("no holder of the lock panics");
        Ok(Drops { drops: run(py, threads, |workers| shared().drops(&values, workers))?, rows })
    }
}

#[pyfunction]
pub fn beside_last_names(
    py: Python<'_>,
    column: PyChunkedArray,
    listed: Vec<String>,
    last_names: PyChunkedArray,
    listed_last_names: Vec<String>,
    threads: Threads,
) -> PyResult<Drops> {
    let rows = row_count(&column);
    let (values, last_names) = (field(&column, rows)?, field(&last_names, rows)?);
    let drops = run(py, threads, |workers| {
        screen::beside_last_names(&values, &listed, &last_names, &listed_last_names, workers)
    })?;
    Ok(Drops { drops, rows })
}
