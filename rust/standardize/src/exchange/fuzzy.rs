//! The five fuzzy expansions.

use samewise_text::date::{Date, number};
use samewise_text::texts::Texts;
use samewise_text::unicode::utf16_len;
use serde::Deserialize;

use super::Fault;

pub const MAX_UNITS: usize = 128;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Fuzzy {
    Transpositions,
    EditDistances,
    AdjacentYears,
    AdjacentDays,
    DayMonthSwaps,
}

impl Fuzzy {
    /// A deletion must meet the partner's deletions. The other kinds need only meet the partner's value itself.
    pub fn is_expanded_by(self, receiver: bool) -> bool {
        receiver || self == Fuzzy::EditDistances
    }

    /// Appends `value` and then its variants, which may repeat.
    pub fn expand(self, value: &str, out: &mut Texts) -> Result<(), Fault> {
        out.push(value.as_bytes());
        if utf16_len(value) > MAX_UNITS {
            return Err(Fault::LongForFuzzy);
        }
        match self {
            Fuzzy::Transpositions => transpositions(value, out),
            Fuzzy::EditDistances => {
                for (at, deleted) in value.match_indices(|_| true) {
                    push_joined(&[&value[..at], &value[at + deleted.len()..]], out);
                }
            }
            Fuzzy::AdjacentYears => dates(value, out, |year, month, day| {
                [year.checked_sub(1).and_then(|year| Date::new(year, month, day)), Date::new(year + 1, month, day)]
            })?,
            Fuzzy::AdjacentDays => {
                dates(value, out, |year, month, day| [day_before(year, month, day), day_after(year, month, day)])?;
            }
            Fuzzy::DayMonthSwaps => dates(value, out, |year, month, day| [Date::new(year, day, month), None])?,
        }
        Ok(())
    }
}

fn transpositions(value: &str, out: &mut Texts) {
    for (at, first) in value.match_indices(|_| true) {
        let (before, rest) = (&value[..at], &value[at + first.len()..]);
        for (gap, second) in rest.match_indices(|_| true).filter(|&(_, second)| second != first) {
            push_joined(&[before, second, &rest[..gap], first, &rest[gap + second.len()..]], out);
        }
    }
}

fn push_joined(parts: &[&str], out: &mut Texts) {
    out.push_joined(parts.iter().map(|part| part.as_bytes()));
}

/// Eight digits that are no date have no variants.
fn dates(value: &str, out: &mut Texts, variants: fn(u32, u32, u32) -> [Option<Date>; 2]) -> Result<(), Fault> {
    let digits = value.as_bytes();
    if digits.len() != 8 || !digits.iter().all(u8::is_ascii_digit) {
        return Err(Fault::NotEightDigits);
    }
    let (year, month, day) = (number(&digits[..4]), number(&digits[4..6]), number(&digits[6..]));
    if Date::new(year, month, day).is_some() {
        variants(year, month, day).into_iter().flatten().for_each(|date| out.push(&date.digits()));
    }
    Ok(())
}

fn day_before(year: u32, month: u32, day: u32) -> Option<Date> {
    Date::new(year, month, day - 1)
        .or_else(|| (28..=31).rev().find_map(|last| Date::new(year, month - 1, last)))
        .or_else(|| Date::new(year.checked_sub(1)?, 12, 31))
}

fn day_after(year: u32, month: u32, day: u32) -> Option<Date> {
    Date::new(year, month, day + 1).or_else(|| Date::new(year, month + 1, 1)).or_else(|| Date::new(year + 1, 1, 1))
}
