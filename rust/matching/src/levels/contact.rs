//! Phones, emails, websites and identifiers. A record may have several of each, and the best pair counts.

use super::{Agreement, Level, Part, Shares};
use crate::hash;
use crate::record::{Form, Record};
use crate::similarity::{alternatives, digits, edits, equal, equal_or_typo, within_one_edit, words};

/// The digits of a phone that are written however the rest is, and those that leave out only a country or trunk code.
const LOCAL_DIGITS: usize = 7;
const NATIONAL_DIGITS: usize = 9;
const MOST_ALTERNATIVES: usize = 8;

fn last(digits: &[u8], count: usize) -> &[u8] {
    &digits[digits.len().saturating_sub(count)..]
}

fn exact(part: Part, value: &[u8]) -> Agreement {
    Agreement::on(part, Level::Exact, hash::of(if part == Part::Phone { last(value, LOCAL_DIGITS) } else { value }))
}

pub fn values(part: Part, form: &[u8], emit: &mut impl FnMut(Agreement)) {
    alternatives(form).take(MOST_ALTERNATIVES).for_each(|value| emit(exact(part, value)));
}

#[inline(always)]
fn best(part: Part, x: &[u8], y: &[u8], shares: &Shares, level: impl Fn(&[u8], &[u8]) -> Level) -> Agreement {
    let agreement = |x, y| match level(x, y) {
        Level::Exact => exact(part, x),
        level => Agreement::plain(part, level),
    };
    let is_single = |form: &[u8]| memchr::memchr(b'|', form).is_none() && !form.is_empty();
    if is_single(x) && is_single(y) {
        return agreement(x, y);
    }
    // A mobile says more than the switchboard beside it.
    let rank = |it: Agreement| (it.level, shares.get(&it.value).copied().unwrap_or(f32::MIN), it.value);
    let mut best = Agreement::plain(part, Level::Different);
    for x in alternatives(x).take(MOST_ALTERNATIVES) {
        for y in alternatives(y).take(MOST_ALTERNATIVES) {
            let found = agreement(x, y);
            if rank(found) < rank(best) {
                best = found;
            }
        }
    }
    best
}

#[inline]
pub fn phones(x: &[u8], y: &[u8], shares: &Shares) -> Agreement {
    best(Part::Phone, x, y, shares, |x, y| {
        let count = x.len().min(y.len()).clamp(LOCAL_DIGITS, NATIONAL_DIGITS);
        match (last(x, count), last(y, count)) {
            (x, y) if equal(x, y) => Level::Exact,
            (end_x, end_y) if within_one_edit(end_x, end_y) || within_one_edit(x, y) => Level::Typo,
            _ if equal(last(x, LOCAL_DIGITS), last(y, LOCAL_DIGITS)) => Level::Typo,
            _ => Level::Different,
        }
    })
}

#[inline]
pub fn identifiers(part: Part, x: &[u8], y: &[u8], shares: &Shares) -> Agreement {
    best(part, x, y, shares, |x, y| match x.len().min(y.len()) {
        _ if equal(x, y) => Level::Exact,
        5.. if within_one_edit(x, y) => Level::Typo,
        7.. if edits(x, y, 2).is_some() => Level::Similar,
        _ => Level::Different,
    })
}

fn user(email: &[u8]) -> &[u8] {
    email.split(|&byte| byte == b'@').next().unwrap_or_default()
}

#[inline]
pub fn emails(a: Record, b: Record, shares: &Shares) -> Agreement {
    // Namesakes pick like addresses, so likeness that the name explains is no further evidence.
    let spells_shared_name = |x: &[u8], y: &[u8]| {
        let holds = |email: &[u8], name: &[u8]| email.windows(name.len()).any(|it| it.eq_ignore_ascii_case(name));
        let names = |record| words(Record::get(record, Form::Family));
        names(a).flat_map(|x| names(b).map(move |y| (x, y))).any(|(one, other)| {
            equal_or_typo(one, other) && [one, other].iter().any(|name| holds(x, name) && holds(y, name))
        })
    };
    best(Part::Email, a.get(Form::Emails), b.get(Form::Emails), shares, |x, y| {
        if equal(x, y) {
            return Level::Exact;
        }
        let distance = edits(x, y, x.len().max(y.len()) / 6);
        let has_other_number = || digits(x).count() == digits(y).count() && !digits(x).eq(digits(y));
        match distance {
            Some(1) if !has_other_number() => Level::Typo,
            None if x[0] != y[0] || user(x) != user(y) => Level::Different,
            _ if spells_shared_name(user(x), user(y)) => Level::Implied,
            _ if user(x) == user(y) => Level::Variant,
            _ => Level::Similar,
        }
    })
}

pub fn websites(a: Record, b: Record, shares: &Shares) -> Agreement {
    let equal = |x: &[u8], y: &[u8]| if x == y { Level::Exact } else { Level::Different };
    let hosts = best(Part::Website, a.get(Form::Websites), b.get(Form::Websites), shares, equal);
    let stems = || best(Part::Website, a.get(Form::WebsiteStems), b.get(Form::WebsiteStems), shares, equal);
    let share_a_stem = hosts.level != Level::Exact && stems().level == Level::Exact;
    if share_a_stem { Agreement::plain(Part::Website, Level::Variant) } else { hosts }
}
