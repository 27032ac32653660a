//! `samewise._core`: converts, releases the GIL and maps errors. It decides nothing.

mod convert;
mod csv;
mod exchange;
mod matching;
mod matching_batch;
mod matching_spread;
mod matching_store;
mod rows;
mod standardize;
mod survivors;

use pyo3::prelude::*;

// The system allocator hands each large buffer back to the kernel, and then pays to fault it in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _core {
    use pyo3::exceptions::PyKeyError;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::csv::{check_quotes, csv_lines};
    #[pymodule_export]
    use crate::exchange::{ExchangeKeys, KeyRefusal, weighted_size};
    #[pymodule_export]
    use crate::matching::{
        Matcher, Prepared, attributes, date_votes, day_first, id_faults, prevailing_rows, shipped_profile,
    };
    #[pymodule_export]
    use crate::matching_batch::{Labels, Outcome};
    #[pymodule_export]
    use crate::matching_spread::{
        block_links, clustered, components, packed, profile_with_keys, record_blocks, unpacked,
    };
    #[pymodule_export]
    use crate::matching_store::{
        founding_ids, joined, key_hashes, places, ranked_matches, reached_rows, stored_record, stored_records,
    };
    #[pymodule_export]
    use crate::rows::{json_lines, sheet_rows};
    #[pymodule_export]
    use crate::standardize::{Drops, Pipeline, SharedValues, beside_last_names, shared_values, sightings};
    #[pymodule_export]
    use crate::survivors::{moments, surviving_rows};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const UNICODE_VERSION: &str = samewise_text::unicode::VERSION;
    #[pymodule_export]
    const MAX_VALUE_BYTES: usize = samewise_standardize::MAX_VALUE_BYTES;

    #[pymodule_export]
    const KEYS_VERSION: &str = samewise_matching::KEYS_VERSION;
    #[pymodule_export]
    const MAX_BLOCK: usize = samewise_matching::keys::MAX_BLOCK;
    #[pymodule_export]
    const WINDOW: usize = samewise_matching::keys::WINDOW;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::convert::hide_panic_messages(module.py())
    }

    #[pyfunction]
    fn first_values(column: pyo3_arrow::PyChunkedArray, count: usize) -> PyResult<Vec<String>> {
        samewise_text::column::first_values(column.chunks(), count).map_err(crate::convert::not_text)
    }

    #[pyfunction]
    fn is_utf8_throughout(py: Python<'_>, column: pyo3_arrow::PyChunkedArray) -> bool {
        py.detach(|| column.chunks().iter().all(samewise_text::column::is_utf8_throughout))
    }

    #[pyfunction]
    fn longest_cell(column: pyo3_arrow::PyChunkedArray) -> PyResult<usize> {
        samewise_text::column::longest_cell(column.chunks()).map_err(crate::convert::not_text)
    }

    #[pyfunction]
    fn word_list(name: &str) -> PyResult<Vec<&'static str>> {
        let list = samewise_text::words::named(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
        Ok(list.lines().collect())
    }
}
