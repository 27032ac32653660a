//! Turning columns of Arrow text, or one record's cells, into prepared records.

use std::ops::Range;

use arrow_array::ArrayRef;
use samewise_text::column::{Cells, NotText};
use samewise_text::short::Short;
use samewise_text::workers::{Cancelled, Workers};
use smallvec::SmallVec;

use crate::attribute::{Attribute, Raw};
use crate::date_order::NumericDate;
use crate::prepare::Preparer;
use crate::record::{Record, Records};

/// Few enough that a small table still uses every core.
pub(crate) const TASK_ROWS: usize = 8192;
/// So many rows show how much room a task's records will need.
const MEASURED_ROWS: usize = 16 * BLOCK_ROWS;
/// Rows are filled a column at a time, which makes branches predictable. So many stay in the nearest caches.
const BLOCK_ROWS: usize = 32;

/// A column of text, however it is chunked.
pub struct TextColumn(Vec<ArrayRef>);

impl TextColumn {
    pub fn new(chunks: &[ArrayRef]) -> Result<TextColumn, NotText> {
        chunks.iter().try_for_each(|chunk| Cells::new(&chunk.slice(0, 0)).map(drop))?;
        Ok(TextColumn(chunks.to_vec()))
    }

    pub fn rows(&self) -> usize {
        self.0.iter().map(|chunk| chunk.len()).sum()
    }

    /// Runs `work` on the cells of each task, and returns the results in order. Null is empty.
    pub fn map<R: Send>(&self, workers: &Workers, work: impl Fn(&[&[u8]]) -> R + Sync) -> Result<Vec<R>, Cancelled> {
        self.map_numbered(workers, |_, cells| work(cells))
    }

    /// The same, with the number of each task's first row.
    pub fn map_numbered<R: Send>(
        &self,
        workers: &Workers,
        work: impl Fn(usize, &[&[u8]]) -> R + Sync,
    ) -> Result<Vec<R>, Cancelled> {
        workers.map(&tasks(self.rows()), |rows| work(rows.start, &cells(&self.pieces(rows))))
    }

    /// Runs `work` on all of the cells.
    pub fn with_cells<R>(&self, work: impl FnOnce(&[&[u8]]) -> R) -> R {
        work(&cells(&self.pieces(&(0..self.rows()))))
    }

    pub fn hash_at(&self, row: usize) -> u64 {
        crate::hash::of(cells(&self.pieces(&(row..row + 1)))[0])
    }

    fn pieces(&self, rows: &Range<usize>) -> Vec<Cells> {
        let mut next = 0;
        let overlap = |chunk: &ArrayRef| {
            let first = next;
            next += chunk.len();
            let (start, end) = (rows.start.max(first), rows.end.min(next));
            (start < end).then(|| Cells::new(&chunk.slice(start - first, end - start)).expect("checked to be text"))
        };
        self.0.iter().filter_map(overlap).collect()
    }
}

fn cells(pieces: &[Cells]) -> Vec<&[u8]> {
    let mut cells = Vec::with_capacity(pieces.iter().map(Cells::len).sum());
    pieces.iter().for_each(|it| it.for_each_window(0..it.len(), |bytes, len| cells.push(&bytes[..len])));
    cells
}

/// Reads on through the pieces of a column.
struct Reader<'a> {
    pieces: &'a [Cells],
    row: usize,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn read(&mut self, mut count: usize, mut visit: impl FnMut(&'a [u8], usize)) {
        while let [piece, later @ ..] = self.pieces
            && count > 0
        {
            let end = piece.len().min(self.row + count);
            #[expect(clippy::redundant_closure, reason = "a call through a reference is not inlined")]
            piece.for_each_window(
                self.row..end,
                #[inline(always)]
                |bytes, len| visit(bytes, len),
            );
            count -= end - self.row;
            (self.pieces, self.row) = if end == piece.len() { (later, 0) } else { (self.pieces, end) };
        }
    }
}

pub(crate) fn tasks(rows: usize) -> Vec<Range<usize>> {
    (0..rows).step_by(TASK_ROWS).map(|start| start..rows.min(start + TASK_ROWS)).collect()
}

pub struct Column {
    pub attribute: Attribute,
    pub text: TextColumn,
    /// For dates, the order of this column, in place of the profile's.
    pub day_first: Option<bool>,
}

/// Prepares `rows` rows of `columns`, in order. The columns of one attribute are joined in the order given.
pub fn prepare<'a>(
    columns: Vec<Column>,
    rows: usize,
    new_preparer: impl Fn() -> Preparer<'a> + Sync,
    workers: &Workers,
) -> Result<Vec<Records>, Cancelled> {
    let add = |preparer: &mut Preparer, block: &[&Raw], records: &mut Records| {
        preparer.prepare_all(block, records);
        if records.len() == MEASURED_ROWS {
            records.expect(TASK_ROWS.min(rows));
        }
    };
    read_rows(columns, rows, new_preparer, add, Records::shrink_to_fit, workers)
}

/// Gives `add` the values of each block of rows, with its thread's state and its task's output.
pub fn read_rows<State, Out: Default + Send>(
    mut columns: Vec<Column>,
    rows: usize,
    new_state: impl Fn() -> State + Sync,
    add: impl Fn(&mut State, &[&Raw], &mut Out) + Sync,
    finish: impl Fn(&mut Out) + Sync,
    workers: &Workers,
) -> Result<Vec<Out>, Cancelled> {
    assert!(columns.iter().all(|column| column.text.rows() >= rows), "a short column would keep stale values");
    columns.sort_by_key(|column| column.attribute);
    workers.map_with(&tasks(rows), new_state, |state, rows| {
        let pieces: Vec<_> = columns.iter().map(|column| column.text.pieces(rows)).collect();
        let mut readers: Vec<_> = pieces.iter().map(|pieces| Reader { pieces, row: 0 }).collect();
        let (mut block, mut out) = (<[Row; BLOCK_ROWS]>::default(), Out::default());
        for start in rows.clone().step_by(BLOCK_ROWS) {
            let block = &mut block[..BLOCK_ROWS.min(rows.end - start)];
            let mut last = None;
            for (&Column { attribute, day_first, .. }, reader) in columns.iter().zip(&mut readers) {
                let mut rows = block.iter_mut();
                let is_first = last.replace(attribute) != Some(attribute);
                reader.read(
                    rows.len(),
                    #[inline(always)]
                    |bytes, len| {
                        let row = rows.next().expect("a row for each cell");
                        match as_plain(bytes, len, attribute) {
                            Some(text) if is_first && day_first.is_none() => row.plain[attribute] = text,
                            _ => {
                                if is_first {
                                    row.plain[attribute] = "";
                                }
                                row.add(attribute, &bytes[..len], day_first);
                            }
                        }
                    },
                );
            }
            let rewritten: Vec<_> = block.iter().filter(|row| !row.values.is_empty()).map(Row::raw).collect();
            let mut rewritten = rewritten.iter();
            let raws =
                block.iter().filter_map(|row| if row.values.is_empty() { Some(&row.plain) } else { rewritten.next() });
            add(state, &SmallVec::<[_; BLOCK_ROWS]>::from_iter(raws), &mut out);
            block.iter_mut().for_each(Row::clear);
        }
        finish(&mut out);
        out
    })
}

/// The records of a table, or of several in turn.
pub struct Prepared {
    parts: Vec<Records>,
    /// The rows before each part, and last all of them.
    starts: Vec<usize>,
}

impl Prepared {
    pub fn new(parts: Vec<Records>) -> Prepared {
        let mut starts = vec![0];
        parts.iter().for_each(|part| starts.push(starts[starts.len() - 1] + part.len()));
        Prepared { parts, starts }
    }

    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Records::bytes).sum()
    }

    pub fn rows(&self) -> usize {
        self.starts[self.parts.len()]
    }

    pub fn get(&self, row: usize) -> Record<'_> {
        let part = self.starts.partition_point(|&start| start <= row) - 1;
        self.parts[part].get(row - self.starts[part])
    }

    pub fn records(&self) -> Vec<Record<'_>> {
        let mut records = Vec::with_capacity(self.rows());
        self.parts.iter().for_each(|part| records.extend(part.iter()));
        records
    }
}

/// Gives `take` the values of one record, as [`read_rows`] would a row's.
pub fn read_one<R>(mut cells: Vec<(Attribute, &str)>, day_first: Option<bool>, take: impl FnOnce(&Raw) -> R) -> R {
    cells.sort_by_key(|(attribute, _)| *attribute);
    let mut row = Row::default();
    for (attribute, cell) in cells {
        let is_date =
            attribute == Attribute::Dob || (Attribute::CustomDate1..=Attribute::CustomDate3).contains(&attribute);
        row.add(attribute, cell.as_bytes(), day_first.filter(|_| is_date));
    }
    take(&row.raw())
}

/// The values of one row. Cells come in the order of their attributes.
#[derive(Default)]
struct Row<'a> {
    /// The values that are an ASCII cell as it stands, as most are.
    plain: Raw<'a>,
    /// The others, which have been joined, cut, normalized or spelled out.
    text: String,
    values: Vec<(Attribute, Range<usize>)>,
}

impl<'a> Row<'a> {
    fn add(&mut self, attribute: Attribute, cell: &'a [u8], day_first: Option<bool>) {
        let cell = cell.trim_ascii();
        if cell.is_empty() {
            return;
        }
        let is_first = self.plain[attribute].is_empty() && self.values.last().is_none_or(|last| last.0 != attribute);
        let is_ambiguous = day_first.is_some() && NumericDate::find(cell).is_some();
        match as_plain(cell, cell.len(), attribute) {
            Some(text) if is_first && !is_ambiguous => self.plain[attribute] = text,
            _ => {
                let earlier = std::mem::take(&mut self.plain[attribute]);
                if !earlier.is_empty() {
                    self.rewrite(attribute, earlier.as_bytes(), None);
                }
                self.rewrite(attribute, cell, day_first);
            }
        }
    }

    fn rewrite(&mut self, attribute: Attribute, cell: &[u8], day_first: Option<bool>) {
        let start = match self.values.pop_if(|(last, _)| *last == attribute) {
            Some((_, earlier)) => {
                self.text.push_str(separator(attribute));
                earlier.start
            }
            None => self.text.len(),
        };
        // The spare bytes keep the last character whole, and show that the cell was too long.
        let cell = &cell[..cell.len().min(attribute.max_bytes() + size_of::<char>())];
        let is_spelled =
            day_first.and_then(|day_first| NumericDate::find(cell)?.spell(day_first, &mut self.text)).is_some();
        if !is_spelled {
            match std::str::from_utf8(cell) {
                Ok(text) => self.text.push_str(&samewise_text::unicode::nfc(text)),
                Err(_) => self.text.push_str(&String::from_utf8_lossy(cell)),
            }
        }
        self.values.push((attribute, start..self.text.len()));
    }

    fn raw(&self) -> Raw<'_> {
        let mut raw = self.plain.clone();
        for (attribute, span) in &self.values {
            raw.set(*attribute, cut(*attribute, &self.text[span.clone()]));
        }
        raw
    }

    /// The plain values stay, for the next row's to replace.
    fn clear(&mut self) {
        self.text.clear();
        self.values.clear();
    }
}

/// The first `len` of `bytes`, if they can be a value as they stand.
#[inline(always)]
fn as_plain(bytes: &[u8], len: usize, attribute: Attribute) -> Option<&str> {
    let cell = &bytes[..len];
    let is_plain = Short::starting(bytes, len).is_ascii() || (cell.is_ascii() && len <= attribute.max_bytes());
    // SAFETY: ASCII is UTF-8.
    is_plain.then(|| unsafe { std::str::from_utf8_unchecked(cell.trim_ascii()) })
}

fn separator(attribute: Attribute) -> &'static str {
    match attribute {
        Attribute::FullAddress => ", ",
        _ if attribute.has_alternatives() => "|",
        _ => " ",
    }
}

/// Cuts a list that is too long between two alternatives, since half of an identifier could equal another's half.
fn cut(attribute: Attribute, value: &str) -> &str {
    if value.len() <= attribute.max_bytes() || !attribute.has_alternatives() {
        return value;
    }
    let last_bar = value.as_bytes()[..=attribute.max_bytes()].iter().rposition(|&byte| byte == b'|');
    last_bar.map_or(value, |end| &value[..end])
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::StringArray;

    use super::*;

    fn value(attribute: Attribute, cells: &[&[u8]]) -> String {
        let mut row = Row::default();
        cells.iter().for_each(|cell| row.add(attribute, cell, None));
        row.raw()[attribute].to_owned()
    }

    #[test]
    fn columns_are_joined_or_alternatives_and_blank_cells_are_skipped() {
        assert_eq!(value(Attribute::LastName, &[b"Ruiz ", b" ", b"Soto"]), "Ruiz Soto");
        assert_eq!(value(Attribute::Phone, &[b"", b"555 0101", b"555 0102"]), "555 0101|555 0102");
        assert_eq!(value(Attribute::City, &[b"K\xF6ln"]), "K\u{FFFD}ln");
    }

    #[test]
    fn a_long_value_is_cut_between_characters_and_between_alternatives() {
        assert_eq!(value(Attribute::City, &[format!("a{}", "é".repeat(500)).as_bytes()]).len(), 299);
        assert_eq!(value(Attribute::Uid1, &["1234567|".repeat(100).as_bytes()]), ["1234567"; 37].join("|"));
    }

    #[test]
    fn rows_are_read_across_chunks() {
        let chunk = |cells: &[Option<&str>]| Arc::new(StringArray::from(cells.to_vec())) as ArrayRef;
        let column = TextColumn::new(&[chunk(&[Some("a"), None]), chunk(&[]), chunk(&[Some("b"), Some("c")])]).unwrap();
        assert_eq!(cells(&column.pieces(&(1..3))), [b"".as_slice(), b"b"]);
    }
}
