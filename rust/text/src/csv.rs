//! The two CSV jobs that pyarrow does not do: quoting only where needed, and noticing a quote that never closes.

use memchr::memchr_iter;

use crate::column::Cells;
use crate::short::Short;

/// The rows of `columns` as CSV lines. Null is an empty cell.
pub fn lines(columns: &[Cells], delimiter: u8) -> Vec<u8> {
    let is_special = |byte: u8| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
    let has_special = |bytes: &[u8]| bytes.iter().fold(false, |found, &byte| found | is_special(byte));
    // In a file of one column a blank line would read back as no row at all.
    let is_alone = columns.len() == 1;
    let is_plain = |column: &Cells| !is_alone && column.contiguous().is_some_and(|bytes| !has_special(bytes));
    let columns: Vec<_> = columns.iter().map(|column| (column, is_plain(column))).collect();
    let rows = columns.first().map_or(0, |(column, _)| column.len());
    let bytes = columns.iter().map(|(column, _)| rows + column.contiguous().map_or(0, <[u8]>::len));
    let mut out = Vec::with_capacity(bytes.sum::<usize>() + rows);
    for row in 0..rows {
        for &(column, is_plain) in &columns {
            let short = if is_plain { column.short(row) } else { Short::NONE };
            if short != Short::NONE {
                let (padded, len) = short.padded();
                out.extend_from_slice(&padded);
                out.truncate(out.len() - padded.len() + len);
            } else {
                let cell = column.get(row).unwrap_or_default();
                if !is_plain && (has_special(cell) || (is_alone && cell.trim_ascii().is_empty())) {
                    push_quoted(cell, &mut out);
                } else {
                    out.extend_from_slice(cell);
                }
            }
            out.push(delimiter);
        }
        out.pop();
        out.push(b'\n');
    }
    out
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
