//! Yes/no columns, such as an opt-out, which a majority must not settle.

use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::reader::{is_value, push_folded};
use super::{Column, Field};
use crate::attribute::Attribute;
use crate::prepare::words::rows;

/// A column with so few values in so many cells is a choice, in whatever language or code.
const MOST_CHOICES: usize = 3;
const FEWEST_CELLS: usize = 10;
const MAX_ANSWER_BYTES: usize = 40;
/// With so many, a value is a date or a phone.
const TOO_MANY_DIGITS: usize = 6;

/// What is known of a column besides its values.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// Its header asks for a yes or a no.
    Asked,
    Unknown,
    /// The caller gave it a purpose, so having few values does not make it a question.
    Unlikely,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Word,
    Symbol,
}

type Folded = SmallVec<[u8; 16]>;
/// What an answer means, as a heading of the list.
type Meaning = &'static str;

static ANSWERS: LazyLock<HashMap<Folded, (Meaning, Spelling)>> = LazyLock::new(|| {
    let entry = |(heading, _, value): (Meaning, _, &str)| {
        let answer = match heading {
            "one" => ("yes", Spelling::Symbol),
            "zero" => ("no", Spelling::Symbol),
            "unsure" => (heading, Spelling::Symbol),
            _ => (heading, Spelling::Word),
        };
        (folded(value.as_bytes(), &mut Vec::new()).into(), answer)
    };
    rows(include_str!("../../data/answers.txt")).map(entry).collect()
});

fn folded<'s>(cell: &[u8], scratch: &'s mut Vec<u8>) -> &'s [u8] {
    scratch.clear();
    push_folded(cell, scratch);
    scratch.retain(|byte| !matches!(byte, b'-' | b'_'));
    scratch
}

fn answer(cell: &[u8], scratch: &mut Vec<u8>) -> Option<(Meaning, Spelling)> {
    let cell = Some(cell.trim_ascii()).filter(|cell| cell.len() <= MAX_ANSWER_BYTES)?;
    ANSWERS.get(folded(cell, scratch)).copied()
}

pub fn holds_answers(field: &Field) -> bool {
    use Attribute::*;
    // A column named `Email` may say whether email is welcome, but a middle name of Y is an initial.
    let may_ask =
        field.attribute().is_none_or(|it| matches!(it, Email | Phone) || (CustomString1..=CustomString6).contains(&it));
    let ([column], true) = (field.columns.as_slice(), may_ask) else { return false };
    let cells = || (0..column.cells.len() as u32).map(|row| column.cell(row));
    field.question == Question::Asked
        || field.question == Question::Unknown && are_choices(cells())
        || are_mostly_answers(cells())
}

fn are_choices<'c>(cells: impl Iterator<Item = &'c [u8]>) -> bool {
    let (mut choices, mut filled, mut scratch) = (Vec::<Folded>::new(), 0, Vec::new());
    for cell in cells.filter(|cell| !cell.is_empty()) {
        let choice = Folded::from(folded(cell, &mut scratch));
        if !choices.contains(&choice) {
            if !is_value(cell, &mut scratch) {
                continue;
            }
            let digits = choice.iter().filter(|byte| byte.is_ascii_digit()).count();
            let is_data = choice.len() > MAX_ANSWER_BYTES || digits >= TOO_MANY_DIGITS || choice.contains(&b'@');
            if is_data || choices.len() == MOST_CHOICES {
                return false;
            }
            choices.push(choice);
        }
        filled += 1;
    }
    filled >= FEWEST_CELLS
}

/// Whether all values are answers, or words such as yes and no outnumber those that are not.
fn are_mostly_answers<'c>(cells: impl Iterator<Item = &'c [u8]> + Clone) -> bool {
    let (mut answers, mut words, mut scratch) = (0, 0, Vec::new());
    for (meaning, spelling) in cells.clone().filter_map(|cell| answer(cell, &mut scratch)) {
        answers += usize::from(meaning != "unsure");
        words += usize::from(spelling == Spelling::Word);
    }
    let mut others = cells.filter(|cell| answer(cell, &mut scratch).is_none() && is_value(cell, &mut scratch));
    answers > 0 && others.nth(words.saturating_sub(1)).is_none()
}

/// A value that is not listed is an answer of its own. A blank or a placeholder is none.
pub fn disagree(column: &Column, rows: &[u32]) -> bool {
    let mut scratch = Vec::new();
    let mut answers = rows.iter().map(|&row| column.cell(row)).filter_map(|cell| match answer(cell, &mut scratch) {
        Some((meaning, _)) => Some(Ok(meaning)),
        None => is_value(cell, &mut scratch).then(|| Err(Folded::from(folded(cell, &mut scratch)))),
    });
    answers.next().is_some_and(|first| answers.any(|other| other != first))
}
