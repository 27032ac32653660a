//! What an address says besides its street, house number and unit: a block, a floor, a building's name.

use std::ops::Range;

use super::vocabulary::*;
use crate::prepare::words::{Gap, Word, Words};

/// A longer number is a postal code or a phone.
const LONGEST_NUMBER: usize = 4;

/// Writes `Form::Whereabouts`.
pub fn write(words: &Words, street: &Range<usize>, text: &mut Vec<u8>) {
    let list = &words.list[..];
    let (start, mut at, mut has_unit) = (text.len(), 0, false);
    while let Some(first) = list.get(at) {
        if street.contains(&at) || first.is(IS_PREMISE | IS_BOX | IS_LABEL) {
            at += 1;
            continue;
        }
        let continues = |&next: &usize| {
            list[next].gap < Gap::Comma && list[next].kind & TAKEN == first.kind & TAKEN && !street.contains(&next)
        };
        let end = at + 1 + (at + 1..list.len()).take_while(continues).count();
        let run = &list[at..end];
        if !first.is(TAKEN) {
            write_unlabelled(words, run, text);
        } else if first.is(IS_PART) || std::mem::replace(&mut has_unit, true) {
            // The label comes before its number, or after it as in `2nd Floor`.
            let beside = list[..at].last().into_iter().chain(list.get(end));
            let label = beside.filter(|_| !first.is(SIDE)).find(|word| word.is(IS_LABEL));
            let kind = label.map_or(&b"SIDE"[..], |label| words.standard(label));
            text.extend_from_slice(if kind == b"BLOCK" { b"BUILDING" } else { kind });
            write_value(words, run, text);
        }
        at = end;
    }
    if text.len() > start {
        text.pop();
    }
}

/// `Tower 2` and `North Tower` are of the kind `TOWER`, and `Rose Court` is a name. A district is left out.
fn write_unlabelled(words: &Words, run: &[Word], text: &mut Vec<u8>) {
    let designates = |word: &&Word| {
        word.is(POSITION | DIRECTION | ORDINAL) || word.is_letter() || word.has_digit && word.len() <= LONGEST_NUMBER
    };
    let others = run.iter().filter(|word| !designates(word) && !word.is(ARTICLE));
    if run.iter().any(|word| designates(&word)) {
        others.clone().for_each(|word| text.extend_from_slice(words.standard(word)));
        write_value(words, run.iter().filter(designates), text);
    }
    if others.clone().count() > 1 && run.iter().any(|word| word.is(HOUSE | PART) && !word.is(FLOOR)) {
        text.extend_from_slice(b"NAME");
        write_value(words, others, text);
    }
}

fn write_value<'w>(words: &Words, value: impl IntoIterator<Item = &'w Word>, text: &mut Vec<u8>) {
    text.push(b':');
    words.write(value, text);
    text.push(b'|');
}
