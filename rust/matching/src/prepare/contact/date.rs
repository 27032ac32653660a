//! Dates in any usual layout, as `YYYYMMDD` with zeros for what is unknown.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashMap;
use samewise_text::date::{Date, number};
use smallvec::SmallVec;

use crate::prepare::Reading;
use crate::prepare::placeholder::{Field, is_missing, without_float_tail};
use crate::prepare::words::{Words, rows};

const YEARS: RangeInclusive<u32> = 1000..=2999;
/// Where digits could be read in two ways, a year among these settles it.
const LIKELY_YEARS: RangeInclusive<u32> = 1800..=2099;
/// Written for an unknown day or month.
const UNKNOWN: u32 = 99;

/// Year, month and day, which need not be in the calendar.
type Parts = (u32, u32, u32);

/// Each start of a month's name, and its month, or zero if it starts two months' names.
static MONTHS: LazyLock<HashMap<Box<[u8]>, u32>> = LazyLock::new(|| {
    let (mut months, mut name) = (HashMap::default(), Words::default());
    for (_, month, spelling) in rows(include_str!("../../../data/months.txt")) {
        let month = number(month.as_bytes());
        name.read(spelling);
        for len in 3..=name.text.len() {
            let listed = months.entry(name.text[..len].into()).or_insert(month);
            *listed = if *listed == month { month } else { 0 };
        }
    }
    months
});

fn month_named(word: &[u8]) -> Option<u32> {
    let word: SmallVec<[u8; 16]> = word.iter().map(u8::to_ascii_uppercase).collect();
    MONTHS.get(word.as_slice()).copied().filter(|&month| month > 0)
}

/// The date in `cell`, or the first of its alternatives that is one.
#[inline]
pub fn read(cell: &str, reading: &Reading) -> Option<[u8; 8]> {
    match cell.as_bytes() {
        [] => None,
        &[a, b, c, d, b'-', e, f, b'-', g, h] if [a, b, c, d, e, f, g, h].iter().all(u8::is_ascii_digit) => {
            digits((number(&[a, b, c, d]), number(&[e, f]), number(&[g, h])))
        }
        _ if cell.is_ascii() => cell.split('|').find_map(|date| digits(parse(without_float_tail(date), reading)?)),
        _ => read(&any_ascii::any_ascii(cell), reading),
    }
}

pub fn from_columns(year: &str, month: &str, day: &str, reading: &Reading) -> Option<[u8; 8]> {
    let whole = |cell: &str| without_float_tail(cell).trim().parse::<u32>().ok();
    let year = match whole(year)? {
        0 if year.trim() != "00" => return None,
        short @ 0..100 => full_year(short, reading),
        year => year,
    };
    let named = || month_named(any_ascii::any_ascii(month).trim_matches([' ', '.']).as_bytes());
    digits((year, whole(month).or_else(named).unwrap_or(0), whole(day).unwrap_or(0)))
}

/// The latest year that ends in these two digits and in which someone can have been born.
fn full_year(short: u32, reading: &Reading) -> u32 {
    let latest = u32::from(reading.latest_birth_year);
    latest.saturating_sub((latest + 100 - short) % 100)
}

fn exists((year, month, day): Parts) -> bool {
    Date::new(year, month, day).is_some()
}

/// One impossible part is a single slip from a real date, so it is kept for comparing. Two leave only the year.
fn digits((year, month, day): Parts) -> Option<[u8; 8]> {
    let known = |part: u32| if part >= UNKNOWN { 0 } else { part as u8 };
    let (month, day) = (known(month), known(day));
    let (month, day) = if month > 12 && !(1..=31).contains(&day) { (0, 0) } else { (month, day) };
    let digits = YEARS.contains(&year).then(|| Date { year: year as u16, month, day }.digits())?;
    (!is_missing(&digits, Field::Date)).then_some(digits)
}

fn parse(cell: &str, reading: &Reading) -> Option<Parts> {
    let text = cell.as_bytes();
    let (mut numbers, mut month, mut end) = (SmallVec::<[&[u8]; 3]>::new(), None, 0);
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    for run in text.chunk_by(|a, b| class(a) == class(b)) {
        let before = text[..end].last();
        end += run.len();
        let is_time = before == Some(&b':') || text.get(end) == Some(&b':') || before == Some(&b'+');
        if run[0].is_ascii_alphabetic() {
            // The last, since a weekday such as the Spanish `mar.` comes first.
            month = month_named(run).or(month);
        } else if run[0].is_ascii_digit() && !is_time && numbers.len() < 3 {
            numbers.push(run);
        }
    }
    let day_first = reading.day_first || text.iter().find(|byte| !byte.is_ascii_digit()) == Some(&b'.');
    let year = |digits: &[u8]| match digits.len() {
        2 => Some(full_year(number(digits), reading)),
        4 => Some(number(digits)),
        _ => None,
    };
    let part = |digits: &[u8]| (digits.len() <= 2).then(|| number(digits));
    let is_year = |digits: &[u8]| part(digits).is_none_or(|value| value > 31);
    match (month, numbers.as_slice()) {
        (None, &[run, ..]) if run.len() > 4 => undivided(run, reading),
        (_, all) if all.iter().all(|run| run.iter().all(|&digit| digit == b'0')) => None,
        (Some(month), &[only]) if is_year(only) => Some((year(only)?, month, 0)),
        (Some(month), &[first, second, ..]) if is_year(first) => Some((year(first)?, month, part(second)?)),
        (Some(month), &[first, second, ..]) => Some((year(second)?, month, part(first)?)),
        (None, &[only]) if only.len() == 4 => Some((number(only), 0, 0)),
        (None, &[first, second]) if first.len() == 4 => Some((number(first), part(second)?, 0)),
        (None, &[first, second]) if second.len() == 4 => Some((number(second), part(first)?, 0)),
        (None, &[first, second, third]) if is_year(first) && third.len() <= 2 => {
            Some((year(first)?, part(second)?, part(third)?))
        }
        (None, &[first, second, third]) => Some(ordered(year(third)?, part(first)?, part(second)?, day_first)),
        _ => None,
    }
}

/// Takes the preferred order of day and month, unless only the other can be right.
fn ordered(year: u32, first: u32, second: u32, day_first: bool) -> Parts {
    let (month, day) = if day_first { (second, first) } else { (first, second) };
    if (13..=31).contains(&month) && day <= 12 { (year, day, month) } else { (year, month, day) }
}

/// A date without separators, which may have lost a leading zero or be followed by a time.
fn undivided(run: &[u8], reading: &Reading) -> Option<Parts> {
    let likely = |parts: &Parts| LIKELY_YEARS.contains(&parts.0);
    let year_last = |year: u32, rest: u32| ordered(year, rest / 100, rest % 100, reading.day_first);
    let value = number(&run[..run.len().min(8)]);
    let year_first = (value / 10_000, value / 100 % 100, value % 100);
    match run.len() {
        6 => {
            let month_only = Some((value / 100, value % 100, 0)).filter(|it| likely(it) && (1..=12).contains(&it.1));
            let short_last = year_last(full_year(value % 100, reading), value / 100);
            let short_first = (full_year(year_first.0, reading), year_first.1, year_first.2);
            month_only.or_else(|| [short_last, short_first].into_iter().find(|&parts| exists(parts)))
        }
        7 => Some(year_last(value % 10_000, value / 10_000)).filter(|&parts| likely(&parts) && exists(parts)),
        8 => {
            let readings = [year_first, year_last(value % 10_000, value / 10_000)];
            let real = readings.into_iter().find(|&parts| likely(&parts) && exists(parts));
            real.or_else(|| readings.into_iter().find(likely)).or(Some(year_first).filter(|&parts| exists(parts)))
        }
        12 | 14 => Some(year_first).filter(|&parts| likely(&parts) && exists(parts)),
        _ => None,
    }
}
