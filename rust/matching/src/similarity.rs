//! How alike two forms are. Nothing here allocates.

pub mod phrase;
pub mod script;
pub mod spelling;

use rapidfuzz::distance::osa;
use samewise_text::short::Short;

use crate::record::Record;

/// Edits are counted in this many characters, which one machine word holds.
const MAX_COMPARED: usize = 64;

#[inline]
pub fn words(form: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    form.split(|&byte| byte == b' ' || byte == b'|').filter(|word| !word.is_empty())
}

#[inline]
pub fn alternatives(form: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    form.split(|&byte| byte == b'|').filter(|alternative| !alternative.is_empty())
}

#[inline]
pub fn digits(form: &[u8]) -> impl Iterator<Item = &u8> {
    form.iter().filter(|byte| byte.is_ascii_digit())
}

/// The first word, and the words after it.
#[inline]
pub fn split_first_word(form: &[u8]) -> (&[u8], &[u8]) {
    form.iter().position(|&byte| byte == b' ').map_or((form, &[]), |space| (&form[..space], &form[space + 1..]))
}

/// The start of a form without its spaces.
pub struct Squashed {
    bytes: [u8; MAX_COMPARED + 1],
    len: usize,
}

impl Squashed {
    #[inline]
    pub fn new(form: &[u8]) -> Squashed {
        let mut squashed = Squashed { bytes: [0; MAX_COMPARED + 1], len: 0 };
        for &byte in form {
            squashed.bytes[squashed.len] = byte;
            squashed.len = (squashed.len + usize::from(byte != b' ')).min(MAX_COMPARED);
        }
        squashed
    }
}

impl std::ops::Deref for Squashed {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// `a == b`, without a call into the C library for short forms.
#[inline(always)]
pub fn equal(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    match (Short::of(a), Short::of(b)) {
        (Short::NONE, _) => a.first() == b.first() && a == b,
        (a, b) => a == b,
    }
}

#[inline(always)]
pub fn equal_without_spaces(a: &[u8], b: &[u8]) -> bool {
    let is_text = |byte: &&u8| **byte != b' ';
    (a.first() == b.first()) & (a.last() == b.last())
        && (a == b || a.iter().filter(is_text).eq(b.iter().filter(is_text)))
}

/// [`equal`] for a run of each of two records, more quickly.
#[inline(always)]
pub fn equal_words(a: Record, x: &[u8], b: Record, y: &[u8]) -> bool {
    let short = a.short(x);
    short == b.short(y) && (short != Short::NONE || x == y)
}

/// [`equal_without_spaces`] for a run of each of two records, more quickly.
#[inline(always)]
pub fn equal_runs(a: Record, x: &[u8], b: Record, y: &[u8]) -> bool {
    match (a.short(x), b.short(y)) {
        (Short::NONE, _) | (_, Short::NONE) => equal_without_spaces(x, y),
        (short_x, short_y) => {
            short_x == short_y || (x.first() == y.first() && short_x.without_spaces() == short_y.without_spaces())
        }
    }
}

/// Whether at most one insertion, deletion, substitution or swap of neighbours turns `a` into `b`.
#[inline]
pub fn within_one_edit(a: &[u8], b: &[u8]) -> bool {
    if a.len().abs_diff(b.len()) > 1 {
        return false;
    }
    // One edit cannot change both ends of anything but the shortest text.
    if (a.len().min(b.len()) > 2) & (a.first() != b.first()) & (a.last() != b.last()) {
        return false;
    }
    let (a, b) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let common = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let same = |x: &[u8], y: &[u8]| x.iter().eq(y);
    match (&a[common..], &b[common..]) {
        ([], _) => true,
        (a, [_, b @ ..]) if a.len() == b.len() => same(a, b),
        ([a0, a1, a @ ..], [b0, b1, b @ ..]) => (a1 == b1 || (a0, a1) == (b1, b0)) && same(a, b),
        _ => true,
    }
}

/// The edits between the starts of `a` and `b`, if there are at most `most`.
#[inline]
pub fn edits(a: &[u8], b: &[u8], most: usize) -> Option<usize> {
    let (a, b) = (&a[..a.len().min(MAX_COMPARED)], &b[..b.len().min(MAX_COMPARED)]);
    if a.len().abs_diff(b.len()) > most {
        return None;
    }
    // What the two share at their ends costs nothing, and would hide the characters that they do not.
    let start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(x, y)| x == y).count();
    let (a, b) = (&a[start..a.len() - end], &b[start..b.len() - end]);
    if a.len().min(b.len()) == 0 || a.len().max(b.len()) == 1 {
        return Some(a.len().max(b.len())).filter(|&count| count <= most);
    }
    // Each character that one side lacks takes an edit, which rules out most pairs at once.
    let characters = |text: &[u8]| text.iter().fold(0u64, |set, byte| set | 1 << (byte & 63));
    let (in_a, in_b) = (characters(a), characters(b));
    if (in_a & !in_b).count_ones().max((in_b & !in_a).count_ones()) as usize > most {
        return None;
    }
    osa::distance_with_args(a.iter().copied(), b.iter().copied(), &osa::Args::default().score_cutoff(most))
}

/// Whether at least `percent` of the longer form's characters match, spaces aside.
#[inline]
pub fn characters_match(a: &[u8], b: &[u8], percent: usize) -> bool {
    let (a, b) = (Squashed::new(a), Squashed::new(b));
    !a.is_empty() && !b.is_empty() && edits(&a, &b, a.len().max(b.len()) * (100 - percent) / 100).is_some()
}

/// Whether two words are equal, or one edit apart with four or more letters each and no digit.
#[inline]
pub fn equal_or_typo(a: &[u8], b: &[u8]) -> bool {
    let allows_typo = |word: &[u8]| word.len() >= 4 && !word.iter().any(u8::is_ascii_digit);
    equal(a, b) || (within_one_edit(a, b) && allows_typo(a) && allows_typo(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cuts_agree_with_the_edit_distance() {
        let spell = |length: u32, number: u32| (0..length).map(|at| b'A' + (number / 3u32.pow(at) % 3) as u8).collect();
        let texts: Vec<Vec<u8>> =
            (0..5).flat_map(|length| (0..3u32.pow(length)).map(move |n| spell(length, n))).collect();
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
            let distance = osa::distance(a.iter().copied(), b.iter().copied());
            assert_eq!(within_one_edit(a, b), distance <= 1, "{a:?} {b:?}");
            assert_eq!(edits(a, b, 2), (distance <= 2).then_some(distance), "{a:?} {b:?}");
        }
    }
}
