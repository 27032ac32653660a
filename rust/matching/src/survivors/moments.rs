//! When each record was written, as a number that rises with time.

use samewise_text::date::number;
use samewise_text::workers::{Cancelled, Workers};

use super::Column;
use super::reader::Reader;
use crate::lexicon::Lexicon;
use crate::profile::Profile;
use crate::record::Form;
use crate::table::TASK_ROWS;

const MICROSECONDS: i64 = 1_000_000;

/// Microseconds since the year 0, or zero for a cell that is no date. `column` has the attribute `CustomDate1`.
pub fn moments(column: &Column, profile: &Profile, left_rows: u32, workers: &Workers) -> Result<Vec<i64>, Cancelled> {
    let (lexicon, rows) = (Lexicon::new(&profile.reading), column.cells.len() as u32);
    let starts: Vec<_> = (0..rows).step_by(TASK_ROWS).collect();
    let read = |reader: &mut Reader, &start: &u32| -> Vec<i64> {
        let moment = |row| match reader.prepare([column], row).get(Form::CustomDate1) {
            [] => 0,
            date => days(date) * 86_400 * MICROSECONDS + time_of_day(column.cell(row)).unwrap_or(0),
        };
        (start..rows).take(TASK_ROWS).map(moment).collect()
    };
    Ok(workers.map_with(&starts, || Reader::new(profile, &lexicon, left_rows), read)?.concat())
}

/// The number of the day `YYYYMMDD`. An unknown month or day is the first.
fn days(date: &[u8]) -> i64 {
    let [year, month, day] = [&date[..4], &date[4..6], &date[6..]].map(|part| i64::from(number(part)).max(1));
    // Years start in March, which puts the leap day last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day
}

/// Reads the likes of `9:05 PM` and `21:05:30.25+01:00`, as microseconds after midnight in UTC.
fn time_of_day(cell: &[u8]) -> Option<i64> {
    let Some(colon) = memchr::memchr(b':', cell) else {
        let is_undivided = matches!(cell.len(), 12 | 14) && cell.iter().all(u8::is_ascii_digit);
        let parts = cell.get(8..).filter(|_| is_undivided)?.chunks(2).zip([3600, 60, 1]);
        return Some(parts.map(|(part, unit)| i64::from(number(part)) * unit * MICROSECONDS).sum());
    };
    let hour_digits = cell[..colon].iter().rev().take(2).take_while(|byte| byte.is_ascii_digit()).count();
    let mut rest = &cell[colon - hour_digits..];
    let (mut hour, minute, second) = (part(&mut rest, b""), part(&mut rest, b":"), part(&mut rest, b":"));
    let mut fraction = 0;
    if let [b'.' | b',', after @ ..] = rest {
        let (digits, after) = after.split_at(after.iter().take_while(|byte| byte.is_ascii_digit()).count());
        fraction = digits.iter().chain(b"000000").take(6).fold(0, |all, digit| all * 10 + i64::from(digit - b'0'));
        rest = after;
    }
    match rest.trim_ascii_start() {
        [b'a' | b'A', b'm' | b'M' | b'.', ..] => hour %= 12,
        [b'p' | b'P', b'm' | b'M' | b'.', ..] => hour = hour % 12 + 12,
        _ => {}
    }
    let ahead = memchr::memchr2(b'+', b'-', rest).map_or(0, |at| {
        let (sign, mut zone) = (if rest[at] == b'+' { 1 } else { -1 }, &rest[at + 1..]);
        sign * (part(&mut zone, b"") * 60 + part(&mut zone, b":"))
    });
    Some(((hour * 60 + minute - ahead) * 60 + second) * MICROSECONDS + fraction)
}

/// Takes up to two digits from the start of `text`, after `separator` if it is there.
fn part(text: &mut &[u8], separator: &[u8]) -> i64 {
    let rest = text.strip_prefix(separator).unwrap_or(text);
    let (digits, rest) = rest.split_at(rest.iter().take(2).take_while(|byte| byte.is_ascii_digit()).count());
    *text = rest;
    number(digits).into()
}
