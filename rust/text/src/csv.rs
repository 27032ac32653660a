//! The two CSV jobs that pyarrow does not do: quoting only where needed, and noticing a quote that never closes.

use memchr::{memchr, memchr_iter};

use crate::column::Cells;

/// The rows of `columns` as CSV lines. Null is an empty cell.
pub fn lines(columns: &[Cells], delimiter: u8) -> Vec<u8> {
    let mut special = [false; 256];
    for byte in [delimiter, b'"', b'\n', b'\r'] {
        special[byte as usize] = true;
    }
    let mut out = Vec::new();
    for row in 0..columns.first().map_or(0, Cells::len) {
        for column in columns {
            let cell = column.get(row).unwrap_or_default();
            // A blank line would read back as no row at all.
            let vanishes = columns.len() == 1 && cell.trim_ascii().is_empty();
            if vanishes || cell.iter().fold(false, |found, &byte| found | special[byte as usize]) {
                push_quoted(cell, &mut out);
            } else {
                out.extend_from_slice(cell);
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

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    Quoted,
    AfterQuote,
    AfterQuoteAndSpace,
    Faulty,
}

/// Follows the quoting of a CSV file that is fed to it in pieces.
pub struct QuoteCheck {
    delimiter: u8,
    place: Place,
    /// The byte before the next piece.
    last: u8,
    /// Line breaks before the next piece.
    breaks: usize,
    opening_line: usize,
}

impl QuoteCheck {
    pub fn new(delimiter: u8) -> Self {
        QuoteCheck { delimiter, place: Place::Outside, last: b'\n', breaks: 0, opening_line: 0 }
    }

    pub fn feed(&mut self, piece: &[u8]) {
        let mut opened_at = None;
        let mut at = 0;
        while at < piece.len() {
            match self.place {
                Place::Faulty => break,
                Place::Outside | Place::Quoted => {
                    let Some(distance) = memchr(b'"', &piece[at..]) else { break };
                    at += distance;
                    if self.place == Place::Quoted {
                        self.place = Place::AfterQuote;
                    } else if self.ends_cell(self.byte_before(piece, at)) {
                        self.place = Place::Quoted;
                        opened_at = Some(at);
                    }
                }
                Place::AfterQuote | Place::AfterQuoteAndSpace => {
                    self.place = match piece[at] {
                        b'"' if self.place == Place::AfterQuote => Place::Quoted,
                        byte if self.ends_cell(byte) => Place::Outside,
                        b' ' => Place::AfterQuoteAndSpace,
                        _ => Place::Faulty,
                    }
                }
            }
            at += 1;
        }
        if let Some(at) = opened_at.filter(|_| self.place != Place::Outside) {
            self.opening_line = self.breaks + self.count_breaks(&piece[..at]) + 1;
        }
        self.breaks += self.count_breaks(piece);
        self.last = self.byte_before(piece, piece.len());
    }

    /// The first fault, and the line on which its cell opens.
    pub fn finish(&self) -> Option<(QuoteFault, usize)> {
        match self.place {
            Place::Quoted => Some((QuoteFault::Unclosed, self.opening_line)),
            Place::Faulty => Some((QuoteFault::TextAfterQuote, self.opening_line)),
            _ => None,
        }
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.delimiter || byte == b'\n' || byte == b'\r'
    }

    fn byte_before(&self, piece: &[u8], at: usize) -> u8 {
        at.checked_sub(1).map_or(self.last, |before| piece[before])
    }

    fn count_breaks(&self, piece: &[u8]) -> usize {
        let mut breaks = memchr_iter(b'\n', piece).count();
        breaks += memchr_iter(b'\r', piece).filter(|&at| piece.get(at + 1) != Some(&b'\n')).count();
        // A CRLF that two pieces share was counted with the first.
        breaks - usize::from(self.last == b'\r' && piece.first() == Some(&b'\n'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_found_on_its_line_wherever_the_file_is_cut() {
        for (file, fault) in [
            ("a,b\r\n\"x\"\"\r\ny\" ,5\"\r\n", None),
            ("a,b\r\n\"x\",1\r\n2,\"y\r\n3,4\r\n", Some((QuoteFault::Unclosed, 3))),
            ("a,b\r1,\"x\r2,\"y\"\r", Some((QuoteFault::TextAfterQuote, 2))),
        ] {
            for size in 1..=file.len() {
                let mut check = QuoteCheck::new(b',');
                file.as_bytes().chunks(size).for_each(|piece| check.feed(piece));
                assert_eq!(check.finish(), fault, "{file:?} in pieces of {size}");
            }
        }
    }
}
