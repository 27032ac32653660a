//! Addresses. A move changes every field at once, so an address has one level and not one a field.

use super::sketch::Sketched;
use super::{Agreement, Level, Part};
use crate::hash;
use crate::record::{Form, Record};
use crate::similarity::{
    alternatives, characters_match, digits, equal, equal_or_typo, equal_runs, equal_without_spaces, equal_words,
    split_first_word, within_one_edit, words,
};

const SIMILAR_PERCENT: usize = 75;
/// A postal code's first characters name a district, and from this length one code can extend another, as ZIP+4 does.
const DISTRICT_LENGTH: usize = 3;
const FULL_CODE_LENGTH: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Missing,
    Same,
    Near,
    Other,
}

#[inline(always)]
fn fit(a: Record, b: Record, form: Form, is_near: impl Fn(&[u8], &[u8]) -> bool) -> Fit {
    if !a.has(form) || !b.has(form) {
        return Fit::Missing;
    }
    match (a.get(form), b.get(form)) {
        (x, y) if equal_runs(a, x, b, y) => Fit::Same,
        (x, y) if is_near(x, y) => Fit::Near,
        _ => Fit::Other,
    }
}

#[inline(always)]
fn differ(a: Record, b: Record, form: Form) -> bool {
    fit(a, b, form, |_, _| false) == Fit::Other
}

#[inline(always)]
fn postal_code(record: Record<'_>) -> &[u8] {
    let code = record.get(Form::PostalCode);
    let is_zip_plus_4 = code.len() == 9 && code.iter().all(u8::is_ascii_digit);
    let code = if is_zip_plus_4 { &code[..FULL_CODE_LENGTH] } else { code };
    // A spreadsheet drops leading zeros.
    &code[code.iter().take_while(|&&byte| byte == b'0').count()..]
}

/// Numbered streets that differ are never a slip of the pen: 71ST is not 73RD.
#[inline(never)]
fn streets_are_near(x: &[u8], y: &[u8]) -> bool {
    let within =
        |x, y| words(x).any(|word| word.len() > 2) && words(x).all(|word| words(y).any(|it| equal_or_typo(word, it)));
    let has_other_number = digits(x).next().is_some() && digits(y).next().is_some() && !digits(x).eq(digits(y));
    !has_other_number && (characters_match(x, y, SIMILAR_PERCENT) || within(x, y) || within(y, x))
}

/// Of two near streets: N MAIN and S MAIN, HILL and MILL, or PARK and PARK HILL, as opposed to a slip of the pen.
#[inline(never)]
fn may_be_two_streets(x: &[u8], y: &[u8]) -> bool {
    let is_direction = |word: &&[u8]| word.len() <= 2 && word.iter().all(|letter| b"NSEW".contains(letter));
    let directions = |street| words(street).find(is_direction);
    let name = |street| words(street).filter(|word| !is_direction(word));
    let letters = |street| name(street).map(<[u8]>::len).sum::<usize>();
    directions(x).zip(directions(y)).is_some_and(|(x, y)| x != y)
        || (name(x).count() != name(y).count() && letters(x).abs_diff(letters(y)) > 2)
        || (letters(x).max(letters(y)) <= 5 && name(x).next().map(|it| it[0]) != name(y).next().map(|it| it[0]))
}

/// Whether a building's name or a second street agrees, or the lines changed places.
fn share_a_line(a: Record, b: Record) -> bool {
    const SHORTEST: usize = 6;
    if !a.has(Form::Line2Distilled) && !b.has(Form::Line2Distilled) {
        return false;
    }
    let lines = |record| [Form::Street, Form::Line2Distilled].map(|form| Record::get(record, form));
    let agree = |x: &[u8], y: &[u8]| x.len().min(y.len()) >= SHORTEST && characters_match(x, y, 85);
    let ([street_x, line_x], [street_y, line_y]) = (lines(a), lines(b));
    agree(street_x, line_y)
        || agree(line_x, street_y)
        || (agree(line_x, line_y) && !line_x.iter().any(u8::is_ascii_digit) && !line_y.iter().any(u8::is_ascii_digit))
}

/// Each kind, with its colon, and its value.
fn whereabouts(record: Record<'_>) -> impl Iterator<Item = (&[u8], &[u8])> {
    const MOST: usize = 6;
    let items = alternatives(record.get(Form::Whereabouts)).take(MOST);
    items.filter_map(|item| Some(item.split_at(memchr::memchr(b':', item)? + 1)))
}

/// Whether each names a block, a floor or a building that the other does not. What only one gives is no conflict.
fn whereabouts_differ(a: Record, b: Record) -> bool {
    if !a.has(Form::Whereabouts) || !b.has(Form::Whereabouts) {
        return false;
    }
    let within = |x, y| words(x).all(|word| words(y).any(|it| it == word));
    let agree = |kind: &[u8], x, y| {
        equal_without_spaces(x, y) || within(x, y) || within(y, x) || (kind == b"NAME:" && characters_match(x, y, 85))
    };
    let unmatched_kinds = |own, other| {
        let is_matched = move |kind, x| whereabouts(other).any(|(its, y)| its == kind && agree(kind, x, y));
        whereabouts(own).filter(move |&(kind, x)| !is_matched(kind, x)).map(|(kind, _)| kind)
    };
    unmatched_kinds(a, b).any(|kind| unmatched_kinds(b, a).any(|other| other == kind))
}

/// `6514-16` is `6514` or `6514-6516`, but `37-12` is not `37-48`.
fn are_one_range(x: &[u8], y: &[u8]) -> bool {
    if x[0] != y[0] {
        return false;
    }
    let ((first_x, rest_x), (first_y, rest_y)) = (split_first_word(x), split_first_word(y));
    let shortens =
        |short: &[u8], full: &[u8]| short.is_empty() || (full.len() == first_x.len() && full.ends_with(short));
    equal(first_x, first_y) && first_x != b"BOX" && (shortens(rest_x, rest_y) || shortens(rest_y, rest_x))
}

#[inline]
fn building_hash(record: Record) -> u64 {
    let pieces = [hash::within(record, postal_code(record)), hash::within(record, record.get(Form::Premise))];
    pieces.into_iter().fold(hash::without_spaces(record, record.get(Form::Street)), hash::followed)
}

#[inline]
fn home(level: Level, building: u64, record: Record) -> Agreement {
    match level {
        Level::Exact => {
            Agreement::on(Part::Address, level, hash::followed(building, hash::within(record, record.get(Form::Unit))))
        }
        _ => Agreement::on(Part::Address, Level::Building, building),
    }
}

/// The frequency of an area is counted once, whichever part it is reported under.
#[inline(always)]
fn area(part: Part, level: Level, record: Record) -> Agreement {
    let agreement = match level {
        Level::Postal => Agreement::on(Part::Postal, level, hash::within(record, postal_code(record))),
        _ => Agreement::on(Part::City, level, hash::without_spaces(record, record.get(Form::City))),
    };
    Agreement { part, ..agreement }
}

pub fn values(record: Record, emit: &mut impl FnMut(Agreement)) {
    if record.has(Form::Premise) {
        let building = building_hash(record);
        emit(home(Level::Exact, building, record));
        emit(home(Level::Building, building, record));
    }
    if record.has(Form::PostalCode) {
        emit(area(Part::Postal, Level::Postal, record));
    }
    if record.has(Form::City) {
        emit(area(Part::City, Level::City, record));
    }
}

/// An address that names no building fits each building at its number, and must not join them into one cluster.
pub fn as_party(a: Record, b: Record) -> Agreement {
    let found = compare(a, b);
    let kinds = |record| whereabouts(record).map(|(kind, _)| kind);
    let lacks_a_kind = |own, other| kinds(other).any(|kind| !kinds(own).any(|it| it == kind));
    if found.level == Level::Similar && a.has(Form::Unit) != b.has(Form::Unit) {
        return Agreement::plain(Part::Address, Level::Building);
    }
    let is_vague = matches!(found.level, Level::Exact | Level::Similar) && (lacks_a_kind(a, b) || lacks_a_kind(b, a));
    if is_vague { Agreement::plain(Part::Address, Level::LessDetail) } else { found }
}

#[inline]
pub fn compare(a: Record, b: Record) -> Agreement {
    let codes = (postal_code(a), postal_code(b));
    let postal = match codes {
        ([], _) | (_, []) => Fit::Missing,
        (x, y) if equal_words(a, x, b, y) => Fit::Same,
        (x, y) if within_one_edit(x, y) || x.iter().zip(y).all(|(x, y)| x == y) => Fit::Near,
        _ => Fit::Other,
    };
    let city = fit(a, b, Form::City, |x, y| Sketched::City.are_alike(a, b) && characters_match(x, y, SIMILAR_PERCENT));
    let premise = || match fit(a, b, Form::Premise, |x, y| x.len().max(y.len()) > 1 && within_one_edit(x, y)) {
        Fit::Other if are_one_range(a.get(Form::Premise), b.get(Form::Premise)) => Fit::Same,
        premise => premise,
    };
    let is_box = |record: Record| record.get(Form::Premise).starts_with(b"BOX");
    let street = match fit(a, b, Form::Street, |x, y| Sketched::Street.are_alike(a, b) && streets_are_near(x, y)) {
        // Each rural route numbers its own boxes.
        Fit::Other if a.get(Form::StreetType) == b"RR" && b.get(Form::StreetType) == b"RR" => Fit::Other,
        _ if is_box(a) && is_box(b) => Fit::Same,
        Fit::Other if share_a_line(a, b) => Fit::Near,
        street => street,
    };
    let in_one_district = || {
        let district = <[u8]>::first_chunk::<DISTRICT_LENGTH>;
        postal == Fit::Other && district(codes.0).is_some() && district(codes.0) == district(codes.1)
    };
    // Many towns have a High Street, and many states a Springfield.
    let is_elsewhere = || match (postal, city) {
        (Fit::Same, _) => false,
        (_, Fit::Other) => true,
        (Fit::Other, city) => city == Fit::Missing || !in_one_district(),
        _ => differ(a, b, Form::AdminArea) && postal == Fit::Missing || differ(a, b, Form::Country),
    };
    if matches!(street, Fit::Same | Fit::Near) {
        return on_one_street(a, b, street, premise(), is_elsewhere());
    }
    let part = match (street, postal, city) {
        (Fit::Other, ..) => Part::Address,
        (_, Fit::Same | Fit::Near | Fit::Other, _) => Part::Postal,
        _ => Part::City,
    };
    let level = match (postal, city) {
        (Fit::Same, _) | (_, Fit::Same) if postal != Fit::Other && premise() == Fit::Same => Level::Number,
        (Fit::Same, _) => return area(part, Level::Postal, a),
        (Fit::Near, Fit::Missing | Fit::Same | Fit::Near) => Level::Near,
        (_, Fit::Same) => return area(part, Level::City, a),
        (_, Fit::Near) => Level::Typo,
        (Fit::Near, _) => Level::Region,
        _ if in_one_district() => Level::Region,
        (Fit::Missing, Fit::Missing) if street == Fit::Missing => Level::Missing,
        _ => Level::Different,
    };
    Agreement::plain(part, level)
}

fn on_one_street(a: Record, b: Record, street: Fit, premise: Fit, is_elsewhere: bool) -> Agreement {
    let level = match premise {
        Fit::Same if is_elsewhere => Level::Elsewhere,
        _ if is_elsewhere => Level::Slight,
        Fit::Missing => Level::Street,
        Fit::Near => Level::Partial,
        Fit::Other => Level::OtherNumber,
        Fit::Same if differ(a, b, Form::Unit) || whereabouts_differ(a, b) => Level::OtherUnit,
        Fit::Same if differ(a, b, Form::StreetType) => Level::Lookalike,
        Fit::Same if street == Fit::Near && may_be_two_streets(a.get(Form::Street), b.get(Form::Street)) => {
            Level::Lookalike
        }
        Fit::Same if street == Fit::Near => Level::Similar,
        Fit::Same if a.has(Form::Unit) != b.has(Form::Unit) => Level::Building,
        Fit::Same => Level::Exact,
    };
    if matches!(level, Level::Exact | Level::Building) && postal_code(a) == postal_code(b) {
        // Two boxes may stand on different streets, and the answer must not depend on which comes first.
        return home(level, building_hash(a.min(b)), a.min(b));
    }
    Agreement::plain(Part::Address, level)
}
