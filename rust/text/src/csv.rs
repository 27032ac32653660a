//! The two CSV jobs that pyarrow does not do: quoting only where needed, and noticing a quote that never closes.

use arrow_array::{Array, Int64Array};
use memchr::memchr_iter;

use crate::column::Cells;

/// A cell up to this long is copied with what follows it, which takes no branch on its length.
const WINDOW: usize = 48;

pub enum Column {
    Text(Cells),
    Whole(Int64Array),
}

/// How the cells of a column are written.
enum Spelling<'a> {
    Plain(Plain<'a>),
    Coded(&'a [usize], Plain<'a>),
    Digits(&'a Int64Array),
    Checked(&'a Cells),
}

impl<'a> Spelling<'a> {
    fn of(column: &'a Column, delimiter: u8, is_alone: bool) -> Self {
        let cells = match column {
            Column::Whole(numbers) => return Spelling::Digits(numbers),
            Column::Text(cells) => cells,
        };
        let unchecked = match cells {
            _ if is_alone => None,
            Cells::Dictionary { keys, nulls: None, entries } if entries.len() <= keys.len() => {
                Plain::of(entries, delimiter).map(|entries| Spelling::Coded(keys, entries))
            }
            _ => Plain::of(cells, delimiter).map(Spelling::Plain),
        };
        unchecked.unwrap_or(Spelling::Checked(cells))
    }

    fn likely_bytes(&self, rows: usize) -> usize {
        if let Spelling::Plain(plain) = self { plain.cell_bytes } else { rows * 24 }
    }
}

/// The rows of `columns` as CSV lines. Null is an empty cell.
pub fn lines(columns: &[Column], rows: usize, delimiter: u8) -> Vec<u8> {
    // In a file of one column a blank line would read back as no row at all.
    let is_alone = columns.len() == 1;
    let push_checked = |cell: &[u8], out: &mut Vec<u8>| {
        if has_special(cell, delimiter) || (is_alone && cell.trim_ascii().is_empty()) {
            push_quoted(cell, out);
        } else {
            out.extend_from_slice(cell);
        }
    };
    let is_in_numbers = delimiter.is_ascii_digit() || delimiter == b'-';
    let columns: Vec<_> = columns.iter().map(|column| Spelling::of(column, delimiter, is_alone)).collect();
    let bytes: usize = columns.iter().map(|column| column.likely_bytes(rows) + rows).sum();
    let (mut out, mut digits) = (Vec::with_capacity(bytes + WINDOW), itoa::Buffer::new());
    for row in 0..if columns.is_empty() { 0 } else { rows } {
        for column in &columns {
            match column {
                Spelling::Plain(plain) => plain.push(row, &mut out),
                Spelling::Coded(keys, entries) => entries.push(keys[row], &mut out),
                Spelling::Digits(numbers) if numbers.is_null(row) => push_checked(b"", &mut out),
                Spelling::Digits(numbers) => match digits.format(numbers.value(row)).as_bytes() {
                    digits if is_in_numbers => push_checked(digits, &mut out),
                    digits => out.extend_from_slice(digits),
                },
                Spelling::Checked(cells) => push_checked(cells.get(row).unwrap_or_default(), &mut out),
            }
            out.push(delimiter);
        }
        out.pop();
        out.push(b'\n');
    }
    out
}

fn has_special(bytes: &[u8], delimiter: u8) -> bool {
    let is_special = |byte: u8| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
    bytes.iter().fold(false, |found, &byte| found | is_special(byte))
}

/// A column whose bytes are written as they lie: no cell needs quotes, and every null is empty.
struct Plain<'a> {
    offsets: &'a [i32],
    bytes: &'a [u8],
    cell_bytes: usize,
}

impl<'a> Plain<'a> {
    fn of(column: &'a Cells, delimiter: u8) -> Option<Self> {
        let Cells::Small(array) = column else { return None };
        let cells = column.contiguous()?;
        let plain = Plain { offsets: array.offsets(), bytes: array.value_data(), cell_bytes: cells.len() };
        let is_empty = |row: usize| plain.offsets[row] == plain.offsets[row + 1];
        let nulls_are_empty = array.nulls().is_none_or(|nulls| (!nulls.inner()).set_indices().all(is_empty));
        (nulls_are_empty && !has_special(cells, delimiter)).then_some(plain)
    }

    #[inline(always)]
    fn push(&self, row: usize, out: &mut Vec<u8>) {
        let (start, end) = (self.offsets[row] as usize, self.offsets[row + 1] as usize);
        match self.bytes[start..].first_chunk::<WINDOW>() {
            Some(window) if end - start <= WINDOW => {
                let len = out.len() + end - start;
                out.extend_from_slice(window);
                out.truncate(len);
            }
            _ => out.extend_from_slice(&self.bytes[start..end]),
        }
    }
}

fn push_quoted(cell: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in cell {
        if byte == b'"' {
            out.push(b'"');
        }
        out.push(byte);
    }
    out.push(b'"');
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum QuoteFault {
    Unclosed,
    TextAfterQuote,
}

/// Checks the quoting of whole rows, and tells whether spaces follow any closing quote.
///
/// A quote opens a cell only at its start. A fault comes with the offset of the quote that opened its cell.
///
/// ```
/// use samewise_text::csv::{QuoteFault, check_quotes};
/// assert_eq!(check_quotes(b"\"a\"\"\nb\" ,5\"\n", b','), Ok(true));
/// assert_eq!(check_quotes(b"\"a\",1\n2,\"b\n", b','), Err((QuoteFault::Unclosed, 8)));
/// assert_eq!(check_quotes(b"1,\"a\r2,\"b\"\r", b','), Err((QuoteFault::TextAfterQuote, 2)));
/// ```
pub fn check_quotes(rows: &[u8], delimiter: u8) -> Result<bool, (QuoteFault, usize)> {
    let ends_cell = |byte: &u8| [delimiter, b'\n', b'\r'].contains(byte);
    let mut quotes = memchr_iter(b'"', rows);
    let mut is_padded = false;
    while let Some(opening) = quotes.find(|&at| rows[..at].last().is_none_or(ends_cell)) {
        let after = loop {
            let after = &rows[quotes.next().ok_or((QuoteFault::Unclosed, opening))? + 1..];
            if after.first() != Some(&b'"') {
                break after;
            }
            quotes.next();
        };
        let spaces = after.iter().take_while(|&&byte| byte == b' ' && byte != delimiter).count();
        if !after.get(spaces).is_none_or(ends_cell) {
            return Err((QuoteFault::TextAfterQuote, opening));
        }
        is_padded |= spaces > 0;
    }
    Ok(is_padded)
}
