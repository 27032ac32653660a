//! Taking the city, region, postal code and country off the end of a whole address.

use std::ops::Range;

use super::street::following_type;
use super::vocabulary::*;
use crate::prepare::words::{Codes, Gap, Word, Words};

/// Where each part lies among the words.
#[derive(Default)]
pub struct Locality {
    /// How many words are left for the lines.
    pub lines: usize,
    pub city: Range<usize>,
    pub district: Range<usize>,
    pub region: Range<usize>,
    pub postal_code: Range<usize>,
    pub country: Range<usize>,
}

impl Locality {
    pub fn find(words: &Words) -> Locality {
        let mut found = Locality { lines: words.list.len(), ..Locality::default() };
        found.country = found.take(country(words));
        found.postal_code = found.take(postal_code(words, found.lines));
        found.region = found.take(region(words, found.lines).or_else(|| county(words, found.lines)));
        if found.postal_code.is_empty() {
            // Most of Europe writes the code before the city.
            let names = words.list[..found.lines].iter().rev().take_while(|word| !word.has_digit).count();
            let city = &words.list[found.lines - names..found.lines];
            let code = postal_code(words, found.lines - names).filter(|_| following_type(city).is_none());
            if let Some(code) = code.filter(|_| city.first().is_some_and(|word| !word.is(LEADS))) {
                let dutch = names > 1 && code + 1 == found.lines - names && is_dutch_code(words, code);
                let start = found.lines - names + usize::from(dutch);
                let end = (start + 1..found.lines).find(|&at| words.list[at].gap >= Gap::Comma);
                found.district = found.take(end);
                found.city = found.take(Some(start));
                let has_country = words.list[code].gap == Gap::Hyphen && words.list[code - 1].is_letter();
                found.postal_code = found.take(Some(code - usize::from(has_country)));
                return found;
            }
        }
        let rest = &words.list[..found.lines];
        let is_only_city =
            !found.region.is_empty() && !rest.iter().any(|word| word.has_digit) && following_type(rest).is_none();
        found.city = found.take(city(rest).or(is_only_city.then_some(0)));
        found
    }

    fn take(&mut self, start: Option<usize>) -> Range<usize> {
        let taken = start.unwrap_or(self.lines)..self.lines;
        self.lines = taken.start;
        taken
    }
}

/// Where the longest of `names` that ends at `end` starts. It is never the whole address.
fn name_before(words: &Words, end: usize, names: &Codes) -> Option<usize> {
    const MAX_WORDS: usize = 5;
    let unbroken = words.list[..end].iter().rev().take_while(|word| word.gap < Gap::Comma).count() + 1;
    (end.saturating_sub(unbroken.min(MAX_WORDS)).max(1)..end)
        .filter(|&start| !words.list[start].has_digit)
        .find(|&start| names.get(words.letters(&words.list[start..end])).is_some())
}

fn country(words: &Words) -> Option<usize> {
    let (list, end) = (&words.list, words.list.len());
    if list.last()?.has_digit {
        return None;
    }
    let start = name_before(words, end, &COUNTRIES)?;
    let after_code = postal_code(words, start).is_some();
    // Georgia, New Mexico and CA are states, unless a state and a postal code have gone before.
    if name_before(words, end, &REGIONS).is_some_and(|region| region <= start) && !after_code {
        return None;
    }
    let letters = words.letters(&list[start..]);
    let is_clear = letters.len() > 3 || matches!(letters, b"US" | b"USA" | b"UK");
    let is_apart = list[start].gap >= Gap::Comma || after_code;
    (is_clear && (is_apart || city(&list[..start]).is_some()) || is_apart && !list[start].is(TYPE | DIRECTION))
        .then_some(start)
}

fn region(words: &Words, end: usize) -> Option<usize> {
    let start = name_before(words, end, &REGIONS)?;
    let first = &words.list[start];
    // Without a city before it, Washington is a city and Ct is a court.
    let is_code = words.letters(&words.list[start..end]).len() <= 3 && first.gap >= Gap::Comma && !first.is(DIRECTION);
    (is_code || city(&words.list[..start]).is_some()).then_some(start)
}

/// A British or Irish county, if a town comes before it.
fn county(words: &Words, end: usize) -> Option<usize> {
    let start = words.list[..end].iter().rposition(|word| word.gap >= Gap::Comma)?;
    let is_county = words.letters(&words.list[start..end]).ends_with(b"SHIRE")
        || matches!(words.typed(&words.list[start]), b"CO" | b"COUNTY");
    (is_county && city(&words.list[..start]).is_some()).then_some(start)
}

/// Whether `text` has `shape`, in which `9` is any digit and `A` any letter.
fn fits(text: &[u8], shape: &str) -> bool {
    text.len() == shape.len() && text.iter().zip(shape.bytes()).all(|(byte, it)| byte.is_ascii_digit() == (it == b'9'))
}

fn is_dutch_code(words: &Words, at: usize) -> bool {
    let letters = &words.list[at + 1];
    fits(words.letters(&words.list[at..at + 2]), "9999AA") && !letters.is(PARTICLE | TYPE)
}

/// Where the postal code that ends at `end` starts.
fn postal_code(words: &Words, end: usize) -> Option<usize> {
    const BRITISH: [&str; 6] = ["A9", "A99", "AA9", "AA99", "A9A", "AA9A"];
    const HYPHENATED: [(&str, &str); 5] =
        [("99999", "9999"), ("99999", "999"), ("9999", "999"), ("999", "9999"), ("99", "999")];
    const SINGLE: [&str; 7] = ["9999", "99999", "999999", "99999999", "999999999", "A9A9A9", "A9999AAA"];
    let [.., before, last] = &words.list[..end] else { return None };
    let (first, second) = (words.typed(before), words.typed(last));
    let is_british = |outward: &[u8], inward: &[u8]| fits(inward, "9AA") && BRITISH.iter().any(|it| fits(outward, it));
    let is_pair = match last.gap {
        Gap::Hyphen => HYPHENATED.iter().any(|shape| fits(first, shape.0) && fits(second, shape.1)),
        Gap::Space => {
            is_british(first, second)
                || fits(first, "A9A") && fits(second, "9A9")
                || fits(first, "999") && fits(second, "99") && end < words.list.len()
                || fits(first, "A99") && second.len() == 4 && last.has_digit
        }
        _ => false,
    };
    let (outward, inward) = second.split_at(second.len().saturating_sub(3));
    let is_single = is_british(outward, inward) || SINGLE.iter().any(|shape| fits(second, shape));
    let start = if is_pair { end - 2 } else { is_single.then_some(end - 1)? };
    let (before, code) = (words.list[..start].last()?, &words.list[start]);
    // A number is the house's, the unit's or the box's until one of those has been seen. FL is also Florida.
    let is_claimed = code.hashed || code.gap < Gap::Comma && before.is(UNIT | BOX | NUMBER_SIGN | NUMBERED);
    let is_late = words.list[..start].iter().any(|word| word.has_digit && !word.is(ORDINAL) || word.gap == Gap::Comma);
    (!is_claimed && (is_late || is_pair || last.len() > 4)).then_some(start)
}

/// Where the city starts: after the last comma, or else after the street and its numbers.
fn city(list: &[Word]) -> Option<usize> {
    let last_part = list.iter().rposition(|word| word.gap >= Gap::Comma)?;
    let part = &list[last_part..];
    let last_number = part.iter().rposition(|word| word.has_digit);
    if last_part > 0 && last_number.is_none() && !part[0].is(UNIT | SIDE | LEADS) && following_type(part).is_none() {
        return Some(last_part);
    }
    let after_type = following_type(part).map(|at| {
        // In `Main St NW Washington` the direction is the street's, and in `Main St West Chester` it is the city's.
        at + 1 + usize::from(part.get(at + 1).is_some_and(|word| word.is(DIRECTION) && word.len() <= 2))
    });
    let after_number = last_number.filter(|&at| at > 0).map(|at| at + 1);
    let mut start = after_type.max(after_number)?;
    start += usize::from(part.get(start).is_some_and(|word| word.is(UNIT | PART)));
    start += usize::from(part.get(start).is_some_and(|word| word.is_letter() && !word.is(DIRECTION)));
    part.get(start).filter(|word| !word.is(SIDE)).map(|_| last_part + start)
}
