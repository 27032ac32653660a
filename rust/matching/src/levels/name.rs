//! Personal names.

use super::sketch::Sketched;
use super::{Agreement, Agreements, Level, Part};
use crate::attribute::Party;
use crate::hash;
use crate::lexicon::Lexicon;
use crate::prepare::fold::Script;
use crate::record::{Form, Record};
use crate::similarity::spelling::family_names_fit_unvowelled;
use crate::similarity::{
    Squashed, alternatives, edits, equal, equal_or_typo, equal_runs, equal_without_spaces, equal_words,
    within_one_edit, words,
};
use crate::whole_name;

/// A first name that this share of people have is a name in its own right, and no slip for its neighbour.
const ESTABLISHED_SHARE: f32 = 5e-5;
const LIKE_SHARES: f32 = 8.0;

#[inline]
pub fn compare(a: Record, b: Record, lexicon: &Lexicon, found: &mut Agreements) {
    let (mut given, has_middle) = given(a, b, lexicon);
    if given.level != Level::Missing
        && given.level < Level::Lookalike
        && (differ_in_han(a, b) || differ_in_title(a, b, given.level))
    {
        given = Agreement::plain(Part::Given, Level::Lookalike);
    }
    let family = family(a, b, lexicon);
    let disagrees = |it: &Agreement| matches!(it.level, Level::Missing | Level::Different);
    let order = if disagrees(&given) && disagrees(&family) { crossed(a, b, lexicon) } else { None };
    if let Some(level) = order {
        found.push(Agreement::plain(Part::Order, level));
    } else if given.level != Level::Missing || family.level != Level::Missing {
        found.push(Agreement::plain(Part::Order, Level::Implied));
        found.push(given);
        found.push(family);
    }
    if has_middle {
        found.push(Agreement::plain(Part::Middle, middle(a, b, lexicon)));
    }
    // A gender that a title or name implies counts only against a pair whose given names leave the question open.
    let is_open = matches!(given.level, Level::Missing | Level::Initial | Level::Slight | Level::Different);
    match (a.get(Form::Gender), b.get(Form::Gender)) {
        ([x @ (b'M' | b'F')], [y @ (b'M' | b'F')]) => {
            found.push(Agreement::plain(Part::Gender, if x == y { Level::Exact } else { Level::Different }));
        }
        ([x], [y]) if is_open && order.is_none() && !x.eq_ignore_ascii_case(y) => {
            found.push(Agreement::plain(Part::Gender, Level::Different));
        }
        _ => {}
    }
}

pub fn values(record: Record, emit: &mut impl FnMut(Agreement)) {
    let first = record.given_names().0;
    if first.len() > 1 {
        emit(Agreement::on(Part::Given, Level::Exact, hash::within(record, first)));
    }
    if record.has(Form::Family) {
        emit(Agreement::on(Part::Family, Level::Exact, hash::without_spaces(record, record.get(Form::Family))));
    }
}

fn exact(part: Part, name: &[u8], share: Option<f32>) -> Agreement {
    let listed = share.map_or(0, |share| (-4.0 * share.log2()).clamp(1.0, 255.0) as u8);
    Agreement { listed, ..Agreement::on(part, Level::Exact, hash::of(name)) }
}

/// The first names' agreement, and whether the further given names are left to compare.
#[inline]
fn given(a: Record, b: Record, lexicon: &Lexicon) -> (Agreement, bool) {
    let (all_x, all_y) = (a.get(Form::Given), b.get(Form::Given));
    let ((x, more_x), (y, more_y)) = (a.split_first_word(all_x), b.split_first_word(all_y));
    let has_middle = !more_x.is_empty() && !more_y.is_empty();
    if x.len() > 1 && equal_words(a, x, b, y) {
        return (exact(Part::Given, x, lexicon.given_share(x)), has_middle);
    }
    let (standard_x, standard_y) = (first_standard(a, x), first_standard(b, y));
    let level = if x.is_empty() || y.is_empty() {
        Level::Missing
    } else if x.len() == 1 || y.len() == 1 {
        let begins = |names: &[u8], initial: &[u8]| names.first() == initial.first() && initial.len() == 1;
        // A record without a first name starts with its middle initial.
        if (more_y.is_empty() && begins(more_x, y)) || (more_x.is_empty() && begins(more_y, x)) {
            return (Agreement::plain(Part::Given, Level::Slight), false);
        }
        if x[0] == y[0] || standard_x.first() == standard_y.first() { Level::Initial } else { Level::Different }
    } else if equal_runs(a, all_x, b, all_y) || share_a_reading(a, b, Form::Given, Form::GivenReadings) {
        return (Agreement::plain(Part::Given, Level::Variant), false);
    } else if equal_words(a, standard_x, b, standard_y) || lexicon.are_variants(x, y) {
        Level::Variant
    } else if let Some(level) = Sketched::FirstName.are_alike(a, b).then(|| spelling(x, y)).flatten() {
        if are_two_names(a, b, x, y, level, lexicon) { Level::Lookalike } else { level }
    } else if all_x.len().min(all_y.len()) > 4 && within_one_edit(all_x, all_y) {
        // A stray space or mark has cut the name in two.
        return (Agreement::plain(Part::Given, Level::Typo), false);
    } else if has_word(more_x, y) || has_word(more_y, x) {
        return (Agreement::plain(Part::Given, Level::Partial), false);
    } else if (a.has(Form::GivenStandard) || b.has(Form::GivenStandard)) && equal_or_typo(standard_x, standard_y) {
        if are_two_names(a, b, standard_x, standard_y, Level::Similar, lexicon) {
            Level::Lookalike
        } else {
            Level::Similar
        }
    } else if x[0] == y[0] && is_garbled(x, y, lexicon) {
        Level::Similar
    } else {
        Level::Different
    };
    (Agreement::plain(Part::Given, level), has_middle)
}

#[inline(always)]
fn first_standard<'r>(record: Record<'r>, first: &'r [u8]) -> &'r [u8] {
    if record.has(Form::GivenStandard) { record.split_first_word(record.get(Form::GivenStandard)).0 } else { first }
}

/// Mr and Mrs John Lund. One name never implies two genders, so a title has.
#[inline]
fn differ_in_title(a: Record, b: Record, given: Level) -> bool {
    matches!((a.get(Form::Gender), b.get(Form::Gender)), (b"m", b"f") | (b"f", b"m"))
        && (given == Level::Variant
            || (given == Level::Exact && (!a.has(Form::Dob) || a.get(Form::Dob) != b.get(Form::Dob))))
}

/// 伟 and 薇 are both read Wei, and are two names.
#[inline]
fn differ_in_han(a: Record, b: Record) -> bool {
    if !a.has(Form::Script) || !b.has(Form::Script) {
        return false;
    }
    let [x, y] = [a, b].map(|record| record.text(Form::Script).split(' ').next().unwrap_or_default());
    let is_han = |name: &str| name.chars().all(|c| Script::of(c) == Script::Han);
    is_han(x) && is_han(y) && x.chars().zip(y.chars()).any(|(x, y)| x != y)
}

/// How near two unequal names are in spelling, if at all.
#[inline]
fn spelling(x: &[u8], y: &[u8]) -> Option<Level> {
    let (short, long) = if x.len() <= y.len() { (x, y) } else { (y, x) };
    if long.len() >= 3 && within_one_edit(short, long) {
        Some(Level::Typo)
    } else if short.len() >= 3 && long.starts_with(short) {
        Some(Level::Abbreviated)
    } else {
        (long.len() >= 5 && edits(short, long, 2 + long.len() / 10).is_some()).then_some(Level::Similar)
    }
}

/// Whether one is a name, and the other is half like it and no name at all.
#[inline(never)]
fn is_garbled(x: &[u8], y: &[u8], lexicon: &Lexicon) -> bool {
    edits(x, y, x.len().min(y.len()) / 2).is_some()
        && matches!([x, y].map(|it| lexicon.given_share(it)), [Some(share), None] | [None, Some(share)] if share >= ESTABLISHED_SHARE)
}

/// Daniel and Daniela, or Jason and Mason, are near in spelling and are more often two people than one.
#[inline(never)]
fn are_two_names(a: Record, b: Record, x: &[u8], y: &[u8], level: Level, lexicon: &Lexicon) -> bool {
    let genders_differ =
        a.has(Form::Gender) && b.has(Form::Gender) && !a.get(Form::Gender).eq_ignore_ascii_case(b.get(Form::Gender));
    let sound_alike = x[0] == y[0] && a.get(Form::GivenSound) == b.get(Form::GivenSound);
    // A slip of a common name can happen to spell a rare one. Ramesh and Rajesh are about as common as each other.
    let are_names = |x: f32, y: f32| x.min(y) >= ESTABLISHED_SHARE || x.max(y) <= LIKE_SHARES * x.min(y);
    let are_told_apart = genders_differ || (level != Level::Abbreviated && !sound_alike);
    // Max is short for Maxine where both are known to be women.
    let is_shortened = level == Level::Abbreviated
        && matches!((a.get(Form::Gender), b.get(Form::Gender)), (b"F", b"F") | (b"M", b"M"));
    (!is_shortened && lexicon.are_lookalikes(x, y))
        || (are_told_apart && lexicon.given_share(x).zip(lexicon.given_share(y)).is_some_and(|(x, y)| are_names(x, y)))
}

#[inline]
fn share_a_reading(a: Record, b: Record, name: Form, readings: Form) -> bool {
    if !a.has(readings) && !b.has(readings) {
        return false;
    }
    let all = |record| alternatives(Record::get(record, readings)).chain([Record::get(record, name)]);
    all(a).any(|x| all(b).any(|y| equal_without_spaces(x, y)))
}

#[inline]
fn family(a: Record, b: Record, lexicon: &Lexicon) -> Agreement {
    let (x, y) = (a.get(Form::Family), b.get(Form::Family));
    if x.is_empty() || y.is_empty() {
        return Agreement::plain(Part::Family, Level::Missing);
    }
    if equal_runs(a, x, b, y) {
        let joined = Squashed::new(x);
        return exact(Part::Family, &joined, lexicon.family_share(&joined));
    }
    let standard = |record| Record::get_or(record, Form::FamilyStandard, Form::Family);
    let has_standard = a.has(Form::FamilyStandard) || b.has(Form::FamilyStandard);
    let is_variant = (has_standard && equal(standard(a), standard(b)))
        || share_a_reading(a, b, Form::Family, Form::FamilyReadings)
        || family_names_fit_unvowelled(a, b);
    let is_alike = Sketched::Family.are_alike(a, b);
    let middle = |record| Record::given_names(record).1;
    let level = match is_alike.then(|| spelling(&Squashed::new(x), &Squashed::new(y))).flatten() {
        _ if is_variant => Level::Variant,
        Some(Level::Typo) => Level::Typo,
        // A former family name often lives on in a double name, or as a middle name.
        _ if is_alike && (holds_a_word_of(x, y) || holds_a_word_of(y, x)) => Level::Partial,
        _ if holds_a_word_of(middle(a), y) || holds_a_word_of(middle(b), x) => Level::Partial,
        Some(_) => Level::Similar,
        None => Level::Different,
    };
    Agreement::plain(Part::Family, level)
}

#[inline]
fn has_word(names: &[u8], word: &[u8]) -> bool {
    names.len() >= word.len() && words(names).any(|it| equal(it, word))
}

#[inline]
fn holds_a_word_of(names: &[u8], family: &[u8]) -> bool {
    const SHORTEST: usize = 4; // leaves out DE, VAN and their like
    names.len() >= SHORTEST.min(family.len()).max(2)
        && words(family).any(|word| (word.len() >= SHORTEST || word.len() == family.len()) && has_word(names, word))
}

/// The level of names that changed places, if either matches the other's opposite.
fn crossed(a: Record, b: Record, lexicon: &Lexicon) -> Option<Level> {
    let is_like = |given: Record, family: Record| Sketched::FirstName.of(given).is_like(Sketched::Family.of(family));
    if !is_like(a, b) && !is_like(b, a) {
        return None;
    }
    let agree = |given: Record, family: Record| {
        (given.has(Form::Given) && family.has(Form::Family)).then(|| {
            is_like(given, family) && {
                let (all, family) = (given.get(Form::Given), family.get(Form::Family));
                let first = given.split_first_word(all).0;
                (first.len() > 1 && equal_or_typo(first, family)) || equal_without_spaces(all, family)
            }
        })
    };
    let is_variant =
        |given: Record, family: Record| lexicon.are_variants(given.given_names().0, family.get(Form::Family));
    match (agree(a, b), agree(b, a)) {
        (Some(true), Some(true)) => Some(Level::Swapped),
        (Some(true), None) | (None, Some(true)) => Some(Level::Partial),
        (Some(true), _) => Some(if is_variant(b, a) { Level::Swapped } else { Level::Slight }),
        (_, Some(true)) => Some(if is_variant(a, b) { Level::Swapped } else { Level::Slight }),
        _ => None,
    }
}

fn middle(a: Record, b: Record, lexicon: &Lexicon) -> Level {
    let names = |record| words(Record::given_names(record).1).take(3);
    let level = |x: &[u8], y: &[u8]| match () {
        _ if x.len() == 1 || y.len() == 1 => {
            if x[0] == y[0] {
                Level::Initial
            } else {
                Level::Slight
            }
        }
        _ if x == y => Level::Exact,
        _ if lexicon.are_variants(x, y) || (equal_or_typo(x, y) && !lexicon.are_lookalikes(x, y)) => Level::Typo,
        _ => Level::Different,
    };
    let ((x, more_x), (y, more_y)) = (a.split_first_word(a.given_names().1), b.split_first_word(b.given_names().1));
    if more_x.is_empty() && more_y.is_empty() {
        return level(x, y);
    }
    let closest = |own, other| names(own).filter_map(move |x| names(other).map(|y| level(x, y)).min());
    let has_own_name = |own, other| closest(own, other).any(|it| it == Level::Different);
    // Maria del Carmen and Maria del Pilar share a word, and each has a name that the other lacks.
    match closest(a, b).min() {
        Some(Level::Exact) if names(a).nth(1).is_some() && has_own_name(a, b) && has_own_name(b, a) => Level::Different,
        best => best.unwrap_or(Level::Missing),
    }
}

/// A suffix, a sibling's label or a legal form.
pub fn marker(part: Part, x: &[u8], y: &[u8]) -> Agreement {
    let is_second = |suffix: &[u8]| matches!(suffix, b"JR" | b"2");
    let within = |x, y| words(x).all(|word| words(y).any(|other| other == word));
    if part == Part::Sibling && x.starts_with(b"TWIN") != y.starts_with(b"TWIN") {
        return Agreement::plain(part, Level::Missing);
    }
    if part == Part::Sibling && x == y && !x.starts_with(b"TWIN") {
        return Agreement::plain(part, Level::Lookalike);
    }
    // A partnership is often named after the company that runs it.
    let is_partnership = |form: &[u8]| matches!(form, b"LP" | b"LLP") || words(form).any(|word| word == b"KG");
    if part == Part::LegalForm && is_partnership(x) != is_partnership(y) {
        return Agreement::plain(part, Level::Lookalike);
    }
    let agree = within(x, y) || within(y, x) || (is_second(x) && is_second(y));
    Agreement::plain(part, if agree { Level::Exact } else { Level::Different })
}

pub fn whole(party: Party, a: Record, b: Record, lexicon: &Lexicon) -> Agreement {
    let is_named = |record: Record| match party {
        Party::Individual => record.has(Form::Given) || record.has(Form::Family),
        _ => record.has(Form::Company),
    };
    let level = match (is_named(a) && is_named(b)).then(|| whole_name::similarity(party, a, b, lexicon)) {
        None => Level::Missing,
        Some(90..) => Level::Exact,
        Some(80..) => Level::Variant,
        Some(70..) => Level::Similar,
        Some(55..) => Level::Slight,
        Some(_) => Level::Different,
    };
    Agreement::plain(Part::WholeName, level)
}
