//! Yes/no columns, such as an opt-out, which a majority must not settle.

use smallvec::SmallVec;

use super::reader::{is_value, push_folded};
use super::{Column, Field};
use crate::attribute::Attribute;

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Word,
    /// It may as well be a count, a grade or a gender.
    Symbol,
}

fn answer(cell: &[u8]) -> Option<(bool, Spelling)> {
    const MAX_BYTES: usize = 12;
    let cell = Some(cell.trim_ascii()).filter(|cell| cell.len() <= MAX_BYTES)?;
    let (mut word, mut len) = ([0; MAX_BYTES], 0);
    for byte in cell.iter().filter(|byte| !matches!(byte, b' ' | b'-' | b'_')) {
        word[len] = byte.to_ascii_lowercase();
        len += 1;
    }
    match &word[..len] {
        b"y" | b"yes" | b"true" | b"on" | b"checked" | b"optin" | b"optedin" | b"subscribed" | b"ja" | b"oui"
        | b"si" | b"s\xC3\xAD" | b"s\xC3\xAC" | b"sim" | b"wahr" | b"vrai" => Some((true, Spelling::Word)),
        b"n" | b"no" | b"false" | b"off" | b"unchecked" | b"optout" | b"optedout" | b"unsubscribed" | b"nein"
        | b"nee" | b"non" | b"nao" | b"n\xC3\xA3o" | b"falsch" | b"faux" => Some((false, Spelling::Word)),
        b"1" | b"1.0" | b"t" | b"x" | b"j" => Some((true, Spelling::Symbol)),
        b"0" | b"0.0" | b"f" => Some((false, Spelling::Symbol)),
        _ => None,
    }
}

/// Whether all of a column's values are answers, or words such as yes and no outnumber those that are not.
pub fn holds_answers(field: &Field) -> bool {
    use Attribute::*;
    // A column named `Email` may say whether email is welcome, but a middle name of Y is an initial.
    let may_ask =
        field.attribute().is_none_or(|it| matches!(it, Email | Phone) || (CustomString1..=CustomString6).contains(&it));
    let ([column], true) = (field.columns.as_slice(), may_ask) else { return false };
    let cells = || (0..column.cells.len() as u32).map(|row| column.cell(row));
    let (mut answers, mut words) = (0, 0);
    for (_, spelling) in cells().filter_map(answer) {
        answers += 1;
        words += usize::from(spelling == Spelling::Word);
    }
    let mut scratch = Vec::new();
    let mut others = cells().filter(|cell| answer(cell).is_none() && is_value(cell, &mut scratch));
    answers > 0 && others.nth(words.saturating_sub(1)).is_none()
}

/// A value that is neither yes nor no is an answer of its own. A blank or a placeholder is none.
pub fn disagree(column: &Column, rows: &[u32]) -> bool {
    let mut scratch = Vec::new();
    let mut answers = rows.iter().map(|&row| column.cell(row)).filter_map(|cell| match answer(cell) {
        Some((is_yes, _)) => Some(Ok(is_yes)),
        None => is_value(cell, &mut scratch).then(|| {
            scratch.clear();
            push_folded(cell, &mut scratch);
            Err(SmallVec::<[u8; 16]>::from_slice(&scratch))
        }),
    });
    answers.next().is_some_and(|first| answers.any(|other| other != first))
}
