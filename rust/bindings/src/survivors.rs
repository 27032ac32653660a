//! The rows that supply merged records.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, Int64Array, LargeListArray, LargeStringArray, UInt32Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3_arrow::{PyArray, PyChunkedArray};
use samewise_matching::attribute::Attribute;
use samewise_matching::output;
use samewise_matching::survivors::{self, Choices, Column, Field, Job, Lists, Members, Question, Ranks};
use samewise_text::column::Cells;

use crate::convert::{ConfigError, Threads, chunked_array, not_text, run};
use crate::matching::{Matcher, PyColumns, to_python};
use crate::matching_batch::numbers;

/// An attribute or none, its text, and whether its dates are day-first on the left and on the right.
type PyColumn = (Option<String>, PyArray, [Option<bool>; 2]);
/// Columns, their ranks, and whether they ask for a yes or a no, if that is known.
type PyField = (Vec<PyColumn>, Option<PyArray>, Option<bool>);

fn whole(array: &PyArray, rows: usize) -> PyResult<&ArrayRef> {
    Some(array.array()).filter(|it| it.len() == rows).ok_or_else(|| PyValueError::new_err("columns differ in length"))
}

fn column((attribute, text, day_first): &PyColumn, rows: usize) -> PyResult<Column> {
    let attribute = attribute.as_deref().map(Attribute::from_name).transpose().map_err(ConfigError::new_err)?;
    Ok(Column { attribute, cells: Cells::new(whole(text, rows)?).map_err(not_text)?, day_first: *day_first })
}

fn ranks(array: Option<&PyArray>, rows: usize) -> PyResult<Ranks<'_>> {
    let Some(array) = array else { return Ok(None) };
    let ranks = whole(array, rows)?.as_primitive_opt::<Int64Type>();
    Ok(Some(ranks.ok_or_else(|| PyTypeError::new_err("expected a column of int64"))?.values()))
}

fn row_array(rows: &[Option<u32>]) -> ArrayRef {
    Arc::new(UInt32Array::from_iter(rows))
}

fn list_array(lists: &Lists) -> ArrayRef {
    listed(lists, output::wholes(lists.items.iter().copied()))
}

fn text_list_array(lists: &Lists<String>) -> ArrayRef {
    listed(lists, Arc::new(LargeStringArray::from_iter_values(&lists.items)))
}

/// An empty list is null.
fn listed<Item>(lists: &Lists<Item>, items: ArrayRef) -> ArrayRef {
    let offsets = OffsetBuffer::from_lengths(lists.lengths.iter().map(|&length| length as usize));
    let nulls = NullBuffer::from_iter(lists.lengths.iter().map(|&length| length > 0));
    let item = Arc::new(arrow_schema::Field::new_list_field(items.data_type().clone(), true));
    Arc::new(LargeListArray::new(item, offsets, items, Some(nulls)))
}

/// For each row, a number that rises with its date and time, or zero if it has none.
#[pyfunction]
pub fn moments<'py>(
    py: Python<'py>,
    matcher: &Matcher,
    dates: PyColumn,
    left_rows: u32,
    threads: Threads,
) -> PyResult<Bound<'py, PyAny>> {
    let dates = column(&dates, dates.1.array().len())?;
    let moments = run(py, threads, |it| survivors::moments::moments(&dates, matcher.0.profile(), left_rows, it))?;
    chunked_array(py, vec![Arc::new(Int64Array::from(moments))], DataType::Int64)
}

/// The fields of [`Choices`] by name, and then the rows of each field under its number.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub fn surviving_rows<'py>(
    py: Python<'py>,
    matcher: &Matcher,
    clusters: PyChunkedArray,
    ids: PyArray,
    left_rows: u32,
    fields: Vec<PyField>,
    record_ranks: Option<PyArray>,
    threads: Threads,
) -> PyResult<PyColumns<'py>> {
    let clusters: Vec<_> = numbers(&clusters)?.into_iter().flatten().collect();
    let rows = clusters.len();
    let ids = Cells::new(whole(&ids, rows)?).map_err(not_text)?;
    let fields = fields.iter().map(|(columns, its_ranks, asks)| {
        let columns = columns.iter().map(|it| column(it, rows)).collect::<PyResult<_>>()?;
        let question = asks.map_or(Question::Unknown, |asks| if asks { Question::Asked } else { Question::Unlikely });
        Ok(Field { columns, ranks: ranks(its_ranks.as_ref(), rows)?, question })
    });
    let (fields, ranks) = (&fields.collect::<PyResult<Vec<_>>>()?, ranks(record_ranks.as_ref(), rows)?);
    let columns = run(py, threads, |workers| {
        let members = &Members::new(&clusters, &ids, left_rows);
        let parts = survivors::choose(&Job { members, fields, ranks, profile: matcher.0.profile() }, workers)?;
        let named = |name: &str, array: &dyn Fn(&Choices) -> ArrayRef| (name.into(), parts.iter().map(array).collect());
        let mut columns = vec![
            named("survivor", &|it| Arc::new(UInt32Array::from(it.survivors.clone()))),
            named("left_survivor", &|it| row_array(&it.side_survivors[0])),
            named("right_survivor", &|it| row_array(&it.side_survivors[1])),
            named("left_members", &|it| list_array(&it.members[0])),
            named("right_members", &|it| list_array(&it.members[1])),
            named("conflicts", &|it| list_array(&it.conflicts)),
            named("phone", &|it| text_list_array(&it.others[0])),
            named("email", &|it| text_list_array(&it.others[1])),
        ];
        columns.extend((0..fields.len()).map(|at| named(&at.to_string(), &|it| row_array(&it.rows[at]))));
        Ok(columns)
    })?;
    to_python(py, columns)
}
