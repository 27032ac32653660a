//! Results as Arrow columns.

use std::sync::Arc;

use arrow_array::builder::{BinaryBuilder, Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{Array, ArrayRef, BinaryArray, BooleanArray, Float64Array, Int64Array, StringArray};
use samewise_text::workers::{Cancelled, Workers};

use crate::batch::Pair;
use crate::fields::{Fields, Kind, Value};
use crate::keys::{Analysis, KeyProfile, KeyScratch};
use crate::matcher::{Matcher, Verdict};
use crate::record::Record;
use crate::score::matchscore;
use crate::table::Prepared;

/// Columns by name, each in one chunk or more.
pub type Columns = Vec<(String, Vec<ArrayRef>)>;

const TASK_ROWS: usize = 4096;
const USUAL_KEY_BYTES: usize = 20;

/// At least one task, so that a table with no rows still has its types.
fn tasks<T>(items: &[T]) -> Vec<(usize, &[T])> {
    if items.is_empty() { vec![(0, items)] } else { (0..).step_by(TASK_ROWS).zip(items.chunks(TASK_ROWS)).collect() }
}

fn columns(names: impl IntoIterator<Item = impl Into<String>>, parts: &[Vec<ArrayRef>]) -> Columns {
    let chunks = |at: usize| parts.iter().map(|part| part[at].clone()).collect();
    names.into_iter().enumerate().map(|(at, name)| (name.into(), chunks(at))).collect()
}

fn texts<'a>(values: impl Iterator<Item = &'a String>) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(values))
}

/// Checking all of the bytes at once costs far less than checking each value.
fn as_texts(values: BinaryArray) -> ArrayRef {
    let mended = |_| StringArray::from_iter_values(values.iter().flatten().map(String::from_utf8_lossy));
    Arc::new(StringArray::try_from_binary(values.clone()).unwrap_or_else(mended))
}

pub fn wholes(values: impl Iterator<Item = u64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.map(|value| value as i64)))
}

fn numbers(values: impl Iterator<Item = f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(values))
}

/// A row for each key of `records`, the first of which is row `first_row`.
pub fn keys(
    profile: &KeyProfile,
    records: &[Record],
    first_row: usize,
    workers: &Workers,
) -> Result<Columns, Cancelled> {
    let parts = workers.map_with(&tasks(records), KeyScratch::default, |scratch, &(start, records)| {
        let expected = records.len() * profile.methods().len();
        let (mut rows, mut priorities) = (Vec::with_capacity(expected), Vec::with_capacity(expected));
        let mut values = BinaryBuilder::with_capacity(expected, expected * USUAL_KEY_BYTES);
        for (row, &record) in ((first_row + start) as i64..).zip(records) {
            profile.for_each_key(record, scratch, |priority, key| {
                rows.push(row);
                priorities.push(i64::from(priority));
                values.append_value(key);
            });
        }
        let mut columns: Vec<ArrayRef> =
            vec![Arc::new(Int64Array::from(rows)), as_texts(values.finish()), Arc::new(Int64Array::from(priorities))];
        columns.iter_mut().for_each(Array::shrink_to_fit);
        columns
    })?;
    Ok(columns(["row", "keyvalue", "keypriority"], &parts))
}

/// The report by method, and the top values.
pub fn analysis(analysis: &Analysis) -> [Columns; 2] {
    let (report, top) = (|| analysis.report.iter(), || analysis.top_values.iter());
    let report = [
        ("method", texts(report().map(|it| &it.method))),
        ("group", texts(report().map(|it| &it.group))),
        ("coverage", numbers(report().map(|it| it.coverage))),
        ("diversity", numbers(report().map(|it| it.diversity))),
        ("largest_block", wholes(report().map(|it| it.largest_block))),
        ("pairs_implied", wholes(report().map(|it| it.pairs_implied))),
        ("score", numbers(report().map(|it| it.score))),
        ("chosen", Arc::new(BooleanArray::from_iter(report().map(|it| Some(it.chosen))))),
        ("priority", Arc::new(Int64Array::from_iter(report().map(|it| it.priority.map(i64::from))))),
    ];
    let top = [
        ("method", texts(top().map(|it| &it.method))),
        ("keyvalue", texts(top().map(|it| &it.value))),
        ("count", wholes(top().map(|it| it.count))),
    ];
    [report.as_slice(), &top].map(|table| table.iter().map(|(name, it)| (name.to_string(), vec![it.clone()])).collect())
}

/// The two rows, each numbered within its own table, the fields of a comparison, and `linked`.
pub fn pairs(
    matcher: &Matcher,
    table: &Prepared,
    left_rows: Option<usize>,
    pairs: &[Pair],
    workers: &Workers,
) -> Result<Columns, Cancelled> {
    let named = Fields::new(matcher).names();
    let new_fields = || Fields::new(matcher);
    let parts = workers.map_with(&tasks(pairs), new_fields, |fields, &(_, pairs)| {
        let mut builders: Vec<_> = named.iter().map(|(_, kind)| Builder::new(*kind, pairs.len())).collect();
        for &Pair { left, right, weight, decision, reason, .. } in pairs {
            let (a, b) = (table.get(left as usize), table.get(right as usize));
            let verdict = Verdict { weight, matchscore: matchscore(weight), decision, reason };
            let mut builders = builders.iter_mut();
            fields.visit(a, b, Some(verdict), |value| builders.next().expect("one for each field").push(value));
        }
        let rows = [
            wholes(pairs.iter().map(|pair| pair.left.into())),
            wholes(pairs.iter().map(|pair| u64::from(pair.right) - left_rows.unwrap_or(0) as u64)),
        ];
        let linked: ArrayRef = Arc::new(BooleanArray::from_iter(pairs.iter().map(|pair| Some(pair.linked))));
        rows.into_iter().chain(builders.into_iter().map(Builder::finish)).chain([linked]).collect()
    })?;
    let names = named.iter().map(|(name, _)| name.as_str());
    Ok(columns(["left_row", "right_row"].into_iter().chain(names).chain(["linked"]), &parts))
}

/// Each row's cluster id.
pub fn cluster_ids<Id: AsRef<[u8]>>(cluster_of_row: &[u32], id_of: impl Fn(usize) -> Id) -> Vec<ArrayRef> {
    let chunk = |clusters: &[u32]| -> ArrayRef {
        let mut ids = BinaryBuilder::with_capacity(clusters.len(), 16 * clusters.len());
        clusters.iter().for_each(|&it| ids.append_value(id_of(it as usize)));
        as_texts(ids.finish())
    };
    cluster_of_row.chunks(16 * TASK_ROWS).map(chunk).collect()
}

enum Builder {
    Text(StringBuilder),
    Whole(Int64Builder),
    Number(Float64Builder),
}

impl Builder {
    fn new(kind: Kind, rows: usize) -> Builder {
        match kind {
            Kind::Text => Builder::Text(StringBuilder::with_capacity(rows, 0)),
            Kind::Whole => Builder::Whole(Int64Builder::with_capacity(rows)),
            Kind::Number => Builder::Number(Float64Builder::with_capacity(rows)),
        }
    }

    fn push(&mut self, value: Value) {
        match (self, value) {
            (Builder::Text(builder), Value::Text(text)) => builder.append_option(text),
            (Builder::Whole(builder), Value::Whole(whole)) => builder.append_value(whole),
            (Builder::Number(builder), Value::Number(number)) => builder.append_value(number),
            _ => unreachable!("a field's values are of its kind"),
        }
    }

    fn finish(self) -> ArrayRef {
        match self {
            // The copy has no spare room.
            Builder::Text(builder) => Arc::new(builder.finish_cloned()),
            Builder::Whole(mut builder) => Arc::new(builder.finish()),
            Builder::Number(mut builder) => Arc::new(builder.finish()),
        }
    }
}
