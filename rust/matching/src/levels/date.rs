//! Dates, as `YYYYMMDD` with zeros for what is unknown.

use std::ops::RangeInclusive;

use samewise_text::date::number;

use super::{Agreement, Level, Part};
use crate::hash;
use crate::similarity::within_one_edit;

/// Between a parent and a child.
const GENERATION_YEARS: RangeInclusive<u32> = 14..=60;
const FIRST_JANUARY: &[u8] = b"0101";

/// Systems write 1 January where they know only the year.
fn gives_only_its_year(date: &[u8]) -> bool {
    &date[4..] == FIRST_JANUARY || &date[6..] == b"00" || &date[4..6] == b"00"
}

#[inline]
pub fn compare(part: Part, x: &[u8], y: &[u8]) -> Agreement {
    let (Ok(x), Ok(y)) = (<&[u8; 8]>::try_from(x), <&[u8; 8]>::try_from(y)) else {
        return Agreement::plain(part, Level::Missing);
    };
    let (year_x, year_y) = (number(&x[..4]), number(&y[..4]));
    let (years_apart, same_day) = (year_x.abs_diff(year_y), x[4..] == y[4..]);
    let far = if GENERATION_YEARS.contains(&years_apart) { Level::Generation } else { Level::Different };
    let level = if year_x == 0 || year_y == 0 {
        if gives_only_its_year(x) || gives_only_its_year(y) {
            Level::Missing
        } else if same_day {
            Level::DayAndMonth
        } else {
            Level::Different
        }
    } else if gives_only_its_year(x) || gives_only_its_year(y) {
        match years_apart {
            0 if same_day && &x[4..] == FIRST_JANUARY => return Agreement::on(part, Level::FirstJanuary, hash::of(x)),
            0 => return Agreement::on(part, Level::Year, hash::of(&x[..4])),
            1 => Level::NearYear,
            _ if far != Level::Generation && same_day && &x[4..] == FIRST_JANUARY && within_one_edit(x, y) => {
                Level::NearYear
            }
            _ => far,
        }
    } else if x == y {
        return Agreement::on(part, Level::Exact, hash::of(x));
    } else if years_apart == 0 && x[4..6] == y[6..] && x[6..] == y[4..6] {
        Level::Swapped
    } else if within_one_edit(x, y) {
        Level::Typo
    } else if same_day && years_apart < *GENERATION_YEARS.start() {
        Level::DayAndMonth
    } else if x[..6] == y[..6] {
        Level::Similar
    } else if (year_x * 12 + number(&x[4..6])).abs_diff(year_y * 12 + number(&y[4..6])) < 12 {
        Level::Near
    } else {
        far
    };
    Agreement::plain(part, level)
}

pub fn values(part: Part, date: &[u8], emit: &mut impl FnMut(Agreement)) {
    let own = compare(part, date, date);
    if matches!(own.level, Level::Exact | Level::FirstJanuary) {
        emit(own);
    }
    if own.value != 0 {
        emit(Agreement::on(part, Level::Year, hash::of(&date[..4])));
    }
}
