use arrow_schema::DataType;
use pyo3::prelude::*;
use pyo3_arrow::PyChunkedArray;
use samewise_standardize::exchange::{Keys, Refusal};
use samewise_standardize::field::Field;

use crate::convert::{ConfigError, Threads, chunked_array, run};
use crate::standardize::{field, row_count};

pyo3::create_exception!(samewise._core, KeyRefusal, pyo3::exceptions::PyValueError, "The row, the key and the cause.");

#[pyclass(frozen, module = "samewise._core")]
pub struct ExchangeKeys(Keys);

fn fields(columns: &[PyChunkedArray]) -> PyResult<Vec<Field>> {
    columns.iter().map(|column| field(column, row_count(&columns[0]))).collect()
}

#[pymethods]
impl ExchangeKeys {
    #[new]
    fn new(terms_json: &str) -> PyResult<Self> {
        let terms = serde_json::from_str(terms_json).map_err(|error| ConfigError::new_err(error.to_string()))?;
        Keys::new(terms).map(ExchangeKeys).map_err(ConfigError::new_err)
    }

    fn build<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<PyChunkedArray>,
        first_row: usize,
        receiver: bool,
        threads: Threads,
    ) -> PyResult<([Bound<'py, PyAny>; 3], Vec<usize>)> {
        let fields = fields(&columns)?;
        let batch = run(py, threads, |workers| self.0.build(&fields, first_row, receiver, workers))?
            .map_err(|Refusal { row, key, fault }| KeyRefusal::new_err((row, key, fault.to_string())))?;
        let columns = [
            chunked_array(py, batch.rows, DataType::Int64)?,
            chunked_array(py, batch.keys, DataType::Int16)?,
            chunked_array(py, batch.strings, DataType::Utf8)?,
        ];
        Ok((columns, batch.sat_out))
    }

    fn count(&self, py: Python<'_>, columns: Vec<PyChunkedArray>, threads: Threads) -> PyResult<Vec<usize>> {
        let fields = fields(&columns)?;
        run(py, threads, |workers| self.0.count(&fields, workers))
    }
}

#[pyfunction]
pub fn weighted_size(pattern: &str) -> PyResult<usize> {
    samewise_standardize::weighted_size(pattern).map_err(ConfigError::new_err)
}
