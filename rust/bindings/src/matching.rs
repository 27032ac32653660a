//! Profiles, single comparisons, and prepared tables with their keys.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyString};
use pyo3_arrow::PyChunkedArray;
use samewise_matching::attribute::{Attribute, Party, Raw};
use samewise_matching::fields::{Fields, Value};
use samewise_matching::output::{self, Columns};
use samewise_matching::profile::Profile;
use samewise_matching::record::{Record, Records};
use samewise_matching::score::Decision;
use samewise_matching::table::{self, Column, TextColumn};
use samewise_matching::{date_order, ids, keys, matcher, prevailing, stored};

use crate::convert::{ConfigError, DataError, Threads, chunked_array, not_text, run, text};
use crate::matching_batch::numbers;

pub type PyColumns<'py> = Vec<(String, Bound<'py, PyAny>)>;
pub type Cells<'py> = Vec<(String, Bound<'py, PyString>)>;
/// An attribute, its text, and whether its dates are day-first.
pub type AttributeColumn = (String, PyChunkedArray, Option<bool>);

pub fn to_python(py: Python<'_>, columns: Columns) -> PyResult<PyColumns<'_>> {
    let convert = |(name, chunks): (String, Vec<arrow_array::ArrayRef>)| {
        let data_type = chunks[0].data_type().clone();
        Ok((name, chunked_array(py, chunks, data_type)?))
    };
    columns.into_iter().map(convert).collect()
}

pub fn text_column(column: &PyChunkedArray) -> PyResult<TextColumn> {
    TextColumn::new(column.chunks()).map_err(not_text)
}

pub fn profile_json(profile: &Profile) -> String {
    serde_json::to_string(profile).expect("a profile is plain data")
}

fn attribute(name: &str) -> PyResult<Attribute> {
    Attribute::from_name(name).map_err(ConfigError::new_err)
}

pub fn read_record<R>(cells: &Cells, day_first: Option<bool>, take: impl FnOnce(&Raw) -> R) -> PyResult<R> {
    let cells = cells.iter().map(|(name, cell)| Ok((attribute(name)?, text(cell)?))).collect::<PyResult<Vec<_>>>()?;
    Ok(table::read_one(cells.iter().map(|(it, cell)| (*it, &**cell)).collect(), day_first, take))
}

pub fn table_columns(columns: Vec<AttributeColumn>) -> PyResult<Vec<Column>> {
    let column = |(name, column, day_first): AttributeColumn| {
        Ok(Column { attribute: attribute(&name)?, text: text_column(&column)?, day_first })
    };
    columns.into_iter().map(column).collect()
}

#[pyfunction]
pub fn attributes(party: &str) -> PyResult<Vec<(&'static str, bool)>> {
    let party = Party::from_name(party).map_err(ConfigError::new_err)?;
    Ok(Attribute::ALL.iter().filter(|it| it.belongs_to(party)).map(|it| (it.name(), it.has_alternatives())).collect())
}

#[pyfunction]
pub fn shipped_profile(party: &str, name: &str) -> PyResult<String> {
    let profile = Party::from_name(party).and_then(|party| Profile::shipped(party, name));
    Ok(profile_json(&profile.map_err(ConfigError::new_err)?))
}

#[pyfunction]
pub fn date_votes(py: Python<'_>, column: PyChunkedArray, threads: Threads) -> PyResult<[usize; 3]> {
    let column = text_column(&column)?;
    run(py, threads, |workers| date_order::votes(&column, workers))
}

#[pyfunction]
pub fn day_first(votes: [usize; 3]) -> Option<bool> {
    date_order::day_first(votes)
}

#[pyfunction]
pub fn prevailing_rows(py: Python<'_>, column: PyChunkedArray, threads: Threads) -> PyResult<Option<usize>> {
    let column = text_column(&column)?;
    run(py, threads, |workers| prevailing::rows(&column, workers))
}

/// For the missing ids and then the repeated: how many there are, and the first rows.
#[pyfunction]
pub fn id_faults(
    py: Python<'_>,
    column: PyChunkedArray,
    most_rows: usize,
    threads: Threads,
) -> PyResult<[(usize, Vec<usize>); 2]> {
    let column = text_column(&column)?;
    let faults = run(py, threads, |workers| ids::faults(&column, workers))?;
    Ok([faults.missing, faults.repeated].map(|rows| (rows.len(), rows.into_iter().take(most_rows).collect())))
}

#[pyclass(frozen, module = "samewise._core")]
pub struct Matcher(pub Arc<matcher::Matcher>);

#[pymethods]
impl Matcher {
    #[new]
    fn new(profile_json: &str) -> PyResult<Self> {
        // The position is within JSON that the caller never saw.
        let profile = serde_json::from_str(profile_json).map_err(|error| {
            ConfigError::new_err(format!("the profile: {}", error.to_string().split(" at line ").next().unwrap_or("")))
        })?;
        matcher::Matcher::new(profile).map(|it| Matcher(Arc::new(it))).map_err(ConfigError::new_err)
    }

    #[getter]
    fn party(&self) -> &'static str {
        self.0.profile().party.name()
    }

    fn profile_json(&self) -> String {
        profile_json(self.0.profile())
    }

    fn key_profile(&self) -> String {
        self.0.key_profile().encoded()
    }

    /// Compares the first record with each of the others, which are numbered from 0.
    fn compare<'py>(
        &self,
        py: Python<'py>,
        records: Vec<Cells<'py>>,
        keep_all: bool,
    ) -> PyResult<Vec<(usize, Bound<'py, PyDict>)>> {
        let (mut preparer, mut prepared) = (self.0.preparer(), Records::default());
        for cells in &records {
            read_record(cells, None, |raw| preparer.prepare(raw, &mut prepared))?;
        }
        let mut prepared = prepared.iter();
        let Some(driver) = prepared.next() else { return Ok(Vec::new()) };
        let kept =
            prepared.enumerate().filter(|it| keep_all || self.0.compare(driver, it.1).decision != Decision::NoMatch);
        to_dicts(py, &self.0, driver, kept)
    }

    /// The values and priorities of one record's keys.
    fn keys(&self, cells: Cells) -> PyResult<(Vec<String>, Vec<u32>)> {
        let (mut prepared, mut found) = (Records::default(), (Vec::new(), Vec::new()));
        read_record(&cells, None, |raw| self.0.preparer().prepare(raw, &mut prepared))?;
        self.0.key_profile().for_each_key(prepared.get(0), &mut Default::default(), |priority, key| {
            found.extend([(String::from_utf8_lossy(key).into_owned(), priority)]);
        });
        Ok(found)
    }

    fn prepare_stored(&self, py: Python<'_>, texts: Vec<PyBackedStr>, threads: Threads) -> PyResult<Prepared> {
        let parts = run(py, threads, |workers| stored::prepare(&self.0, &texts, workers))?;
        let parts = parts.ok_or_else(|| DataError::new_err("a stored record is damaged"))?;
        Ok(Prepared { matcher: self.0.clone(), table: Arc::new(table::Prepared::new(parts)), left_rows: None })
    }

    /// Takes each table as an iterable of its parts, so that only one part is held at a time.
    fn prepare(&self, py: Python<'_>, tables: Vec<Bound<'_, PyAny>>, threads: Threads) -> PyResult<Prepared> {
        let (mut parts, mut all_rows, mut left_rows) = (Vec::new(), 0, None);
        for (at, table) in tables.iter().enumerate() {
            left_rows = (at > 0).then_some(all_rows);
            for part in table.try_iter()? {
                let (columns, rows): (Vec<AttributeColumn>, usize) = part?.extract()?;
                all_rows += rows;
                if all_rows >= u32::MAX as usize {
                    return Err(DataError::new_err("too many rows to match on one machine; use samewise.spark"));
                }
                let columns = table_columns(columns)?;
                parts.extend(run(py, threads, |workers| table::prepare(columns, rows, || self.0.preparer(), workers))?);
            }
        }
        Ok(Prepared { matcher: self.0.clone(), table: Arc::new(table::Prepared::new(parts)), left_rows })
    }
}

/// The fields of `driver` against each of the numbered `candidates`.
pub fn to_dicts<'py, 'a>(
    py: Python<'py>,
    matcher: &matcher::Matcher,
    driver: Record,
    candidates: impl Iterator<Item = (usize, Record<'a>)>,
) -> PyResult<Vec<(usize, Bound<'py, PyDict>)>> {
    let mut candidates = candidates.peekable();
    if candidates.peek().is_none() {
        return Ok(Vec::new());
    }
    let mut fields = Fields::new(matcher);
    let names: Vec<_> = fields.names().iter().map(|(name, _)| PyString::new(py, name)).collect();
    candidates.map(|(at, candidate)| Ok((at, to_dict(py, &names, &mut fields, [driver, candidate])?))).collect()
}

fn to_dict<'py>(
    py: Python<'py>,
    names: &[Bound<'py, PyString>],
    fields: &mut Fields,
    [a, b]: [Record; 2],
) -> PyResult<Bound<'py, PyDict>> {
    let (dict, mut names, mut status) = (PyDict::new(py), names.iter(), Ok(()));
    fields.visit(a, b, None, |value| {
        let set = match value {
            Value::Text(text) => dict.set_item(names.next(), text),
            Value::Whole(whole) => dict.set_item(names.next(), whole),
            Value::Number(number) => dict.set_item(names.next(), number),
        };
        if set.is_err() {
            status = set;
        }
    });
    status.map(|()| dict)
}

/// The rows of one table, or of two in turn.
#[pyclass(frozen, module = "samewise._core")]
pub struct Prepared {
    pub matcher: Arc<matcher::Matcher>,
    pub table: Arc<table::Prepared>,
    pub left_rows: Option<usize>,
}

#[pymethods]
impl Prepared {
    #[getter]
    fn bytes(&self) -> usize {
        self.table.bytes()
    }

    fn __len__(&self) -> usize {
        self.table.rows()
    }

    fn keys<'py>(&self, py: Python<'py>, start: usize, rows: usize, threads: Threads) -> PyResult<PyColumns<'py>> {
        let columns = run(py, threads, |workers| {
            let records: Vec<_> = (start..self.table.rows()).take(rows).map(|row| self.table.get(row)).collect();
            output::keys(self.matcher.key_profile(), &records, start, workers)
        })?;
        to_python(py, columns)
    }

    /// How many of these pairs of rows match. It lets a benchmark time comparison by itself.
    fn count_matches(&self, py: Python<'_>, left: PyChunkedArray, right: PyChunkedArray) -> PyResult<usize> {
        let (records, pairs) = (self.table.records(), numbers(&left)?.into_iter().zip(numbers(&right)?));
        let record = |row: Option<u32>| records.get(row? as usize).copied();
        let verdicts = pairs.filter_map(|(a, b)| Some(self.matcher.compare(record(a)?, record(b)?)));
        Ok(py.detach(|| verdicts.filter(|verdict| verdict.decision == Decision::Match).count()))
    }

    fn analyze_keys<'py>(
        &self,
        py: Python<'py>,
        threads: Threads,
    ) -> PyResult<(String, PyColumns<'py>, PyColumns<'py>)> {
        let profile = self.matcher.profile();
        let analysis =
            run(py, threads, |workers| keys::analyze(profile.party, &profile.keys, &self.table.records(), workers))?;
        let [report, top_values] = output::analysis(&analysis);
        Ok((analysis.profile, to_python(py, report)?, to_python(py, top_values)?))
    }
}
