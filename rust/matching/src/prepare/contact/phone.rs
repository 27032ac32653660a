//! Phone numbers, as their digits.

use super::Alternatives;
use crate::prepare::placeholder::{Field, is_missing, is_repeated, without_float_tail};

/// Anything shorter is an extension or a fragment.
const MIN_DIGITS: usize = 6;
/// The most that E.164 allows, after a `00`.
const MAX_DIGITS: usize = 17;
/// A number without its area code, and with it.
const LOCAL_DIGITS: usize = 7;
const NATIONAL_DIGITS: usize = 10;

pub fn push_all(cell: &str, list: &mut Alternatives) {
    if !cell.is_ascii() {
        return push_all(&any_ascii::any_ascii(cell), list);
    }
    for part in cell.split('|') {
        let mut rest = without_float_tail(part).as_bytes();
        // A spreadsheet's `4.15556E+09` has lost its last digits.
        if matches!(rest, [_, b'.', .., b'E' | b'e', b'+', _, _]) {
            continue;
        }
        while !rest.is_empty() {
            list.add(|text| rest = &rest[push_first(rest, text)..], is_real);
        }
    }
}

/// Appends the digits of the first number, and returns how much of `cell` it has read.
fn push_first(cell: &[u8], out: &mut Vec<u8>) -> usize {
    let start = out.len();
    for (at, &byte) in cell.iter().enumerate() {
        let digits = out.len() - start;
        let ends = match byte {
            // The trunk prefix of `+44 (0)20` is not dialled.
            b'0' if digits > 0 && cell[at - 1] == b'(' && cell.get(at + 1) == Some(&b')') => false,
            b'0'..=b'9' => {
                out.push(byte);
                false
            }
            b' ' if digits >= NATIONAL_DIGITS => {
                cell[at..].iter().filter(|byte| byte.is_ascii_digit()).count() >= NATIONAL_DIGITS
            }
            b'/' => digits >= LOCAL_DIGITS,
            b';' | b',' | b'\n' | b'#' | b'+' | b'A'..=b'Z' | b'a'..=b'z' => digits > 0,
            _ => false,
        };
        if ends {
            return at + 1;
        }
    }
    cell.len()
}

fn is_real(digits: &[u8]) -> bool {
    (MIN_DIGITS..=MAX_DIGITS).contains(&digits.len())
        && !is_repeated(&digits[digits.len().saturating_sub(LOCAL_DIGITS)..])
        && !is_missing(digits, Field::Number)
}
