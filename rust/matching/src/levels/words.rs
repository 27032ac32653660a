//! Company names and custom strings, by the overlap of their words. A rare word counts for more than a common one.

use std::sync::LazyLock;

use foldhash::HashMap;
use samewise_text::words::WordList;

use super::{Agreement, Level, Part, Shares};
use crate::hash;
use crate::record::{Form, Record};
use crate::similarity::{Squashed, alternatives, characters_match, digits, equal_or_typo, equal_without_spaces, words};

const MOST_WORDS: usize = 16;
/// The bits of a word that is not frequent. A file counts only the words that many hold.
const RARE_WORD_BITS: f32 = 10.0;
const TYPO_PERCENT: usize = 87;

fn is_list(text: &[u8]) -> bool {
    text.contains(&b'|')
}

fn exact(part: Part, text: &[u8]) -> Agreement {
    if is_list(text) {
        Agreement::on(part, Level::Exact, hash::of(text))
    } else {
        Agreement::on(part, Level::Exact, hash::of(&Squashed::new(text)))
    }
}

fn distilled(record: Record<'_>) -> &[u8] {
    record.get_or(Form::NameDistilled, Form::NameBare)
}

pub fn values(part: Part, record: Record, form: Form, emit: &mut impl FnMut(Agreement)) {
    let text = record.get(form);
    emit(exact(part, text));
    if form != Form::NameBare {
        alternatives(text).for_each(|item| emit(Agreement::on(part, Level::Variant, hash::of(item))));
    }
    if !is_list(text) {
        let text = if form == Form::NameBare { distilled(record) } else { text };
        words(text).take(MOST_WORDS).for_each(|word| emit(Agreement::on(part, Level::Word, hash::of(word))));
    }
}

pub fn company(part: Part, a: Record, b: Record, shares: &Shares) -> Agreement {
    let (x, y) = (a.get(Form::NameBare), b.get(Form::NameBare));
    if equal_without_spaces(x, y) {
        return exact(part, x);
    }
    let in_one_script = a.has(Form::ScriptNameBare) && a.get(Form::ScriptNameBare) == b.get(Form::ScriptNameBare);
    let level = match overlap(part, distilled(a), distilled(b), shares) {
        _ if in_one_script => Level::Typo,
        Level::Slight | Level::Different if is_acronym(a, b) || is_acronym(b, a) => Level::Initial,
        level if level < Level::Slight && have_other_numerals(x, y) => Level::Lookalike,
        level if level <= Level::Slight && are_designated_apart(x, y) => Level::Lookalike,
        level => level,
    };
    Agreement::plain(part, level)
}

fn is_roman(word: &[u8]) -> bool {
    word.len() <= 4 && word.iter().all(|letter| b"IVX".contains(letter))
}

/// What a word that only tells sister firms apart stands for: `2`, `II`, `TWO` and `SECOND` are one designator.
fn designator(word: &[u8]) -> Option<&[u8]> {
    static LISTED: LazyLock<HashMap<&[u8], &[u8]>> = LazyLock::new(|| {
        let lines = WordList(include_str!("../../data/designators.txt")).lines().filter_map(|it| it.split_once(' '));
        lines.flat_map(|(head, all)| words(all.as_bytes()).map(move |word| (word, head.as_bytes()))).collect()
    });
    let is_plain = word.len() == 1 || is_roman(word) || word.iter().all(u8::is_ascii_digit);
    LISTED.get(word).copied().or(is_plain.then_some(word))
}

/// Fund I is not Fund II.
fn have_other_numerals(x: &[u8], y: &[u8]) -> bool {
    let is_numeral = |word: &&[u8]| word.iter().all(u8::is_ascii_digit) || is_roman(word);
    let numerals = |name| words(name).skip(1).filter(is_numeral).filter_map(designator);
    numerals(x).next().is_some()
        && numerals(y).next().is_some()
        && !numerals(x).any(|it| numerals(y).any(|other| it == other))
}

/// Alder North and Alder South: one name, but for a designator in each that the other lacks.
fn are_designated_apart(x: &[u8], y: &[u8]) -> bool {
    let rest = |name| words(name).filter(|word| designator(word).is_none());
    let designators = |name| words(name).take(MOST_WORDS).filter_map(designator);
    let has_own = |own, other| designators(own).any(|it| !designators(other).any(|its| its == it));
    rest(x).eq(rest(y)) && has_own(x, y) && has_own(y, x)
}

/// Whether the whole of one name is the initials of the other, with or without its legal form.
fn is_acronym(short: Record, long: Record) -> bool {
    let letters = Squashed::new(distilled(short));
    let spells = |name| words(name).map(|word| word[0]).eq(letters.iter().copied());
    letters.len() >= 2
        && [distilled(long), long.get(Form::NameBare), long.get(Form::CompanyStandard)].into_iter().any(spells)
}

pub fn text(part: Part, x: &[u8], y: &[u8], shares: &Shares) -> Agreement {
    if equal_without_spaces(x, y) {
        return exact(part, x);
    }
    if !is_list(x) && !is_list(y) {
        return Agreement::plain(part, overlap(part, x, y, shares));
    }
    let share = |item: &Agreement| shares.get(&item.value).copied().unwrap_or(f32::MIN);
    let (mut left, mut right) = (alternatives(x).peekable(), alternatives(y).peekable());
    let mut rarest: Option<Agreement> = None;
    while let (Some(&one), Some(&other)) = (left.peek(), right.peek()) {
        if one == other {
            let item = Agreement::on(part, Level::Variant, hash::of(one));
            rarest = Some(rarest.filter(|it| share(it) <= share(&item)).unwrap_or(item));
        }
        let _ = if one <= other { left.next() } else { right.next() };
    }
    rarest.unwrap_or(Agreement::plain(part, Level::Different))
}

/// The bits of one side's words: all of them, and those that the other side has.
fn bits(part: Part, own: &[u8], other: &[u8], shares: &Shares) -> (f32, f32) {
    let abbreviates =
        |short: &[u8], long: &[u8]| short.len() >= 3 && long.starts_with(short) && !short[0].is_ascii_digit();
    let agree = |x: &[u8], y: &[u8]| equal_or_typo(x, y) || abbreviates(x, y) || abbreviates(y, x);
    words(own).take(MOST_WORDS).fold((0.0, 0.0), |(total, shared), word| {
        let share = shares.get(&Agreement::on(part, Level::Word, hash::of(word)).value);
        let bits = share.map_or(RARE_WORD_BITS, |share| (-share).clamp(1.0, RARE_WORD_BITS));
        // A lone letter is mostly an initial or what is left of a legal form.
        let bits = if word.len() == 1 { bits / 2.0 } else { bits };
        (total + bits, shared + if words(other).take(MOST_WORDS).any(|it| agree(word, it)) { bits } else { 0.0 })
    })
}

fn overlap(part: Part, x: &[u8], y: &[u8], shares: &Shares) -> Level {
    if characters_match(x, y, TYPO_PERCENT) && digits(x).eq(digits(y)) {
        return Level::Typo;
    }
    let (total_x, shared_x) = bits(part, x, y, shares);
    if shared_x == 0.0 {
        return if characters_match(x, y, 75) && digits(x).eq(digits(y)) { Level::Similar } else { Level::Different };
    }
    let (total_y, shared_y) = bits(part, y, x, shares);
    let (of_x, of_y) = (shared_x / total_x, shared_y / total_y);
    match (of_x.max(of_y), of_x.min(of_y)) {
        (_, 0.95..) => Level::Typo,
        (0.95.., 0.5..) => Level::Abbreviated,
        (0.95.., _) => Level::Partial,
        (0.6.., _) => Level::Similar,
        (0.3.., _) => Level::Slight,
        _ => Level::Different,
    }
}
