//! Finding the numbers of an address: its house, its unit and its PO box.

use super::vocabulary::*;
use crate::prepare::words::{Gap, Kind, Word, Words};

/// The word after `at`, unless a comma or a new line comes first.
#[inline]
pub fn next(list: &[Word], at: usize) -> Option<&Word> {
    list.get(at + 1).filter(|word| word.gap < Gap::Comma)
}

#[inline]
pub fn previous(list: &[Word], at: usize) -> Option<&Word> {
    list[..at].last().filter(|_| list[at].gap < Gap::Comma)
}

/// Gives each number one spelling, and parts words that were run together.
pub fn tidy(words: &mut Words) {
    let mut at = 0;
    while at < words.list.len() {
        if words.list[at].has_digit {
            part_number(words, at);
        }
        let word = words.list[at];
        if word.has_digit {
            tidy_number(words, at);
        } else if is_number_sign(words, &word) && next(&words.list, at).is_some_and(|next| next.has_digit) {
            words.list.remove(at);
            words.list[at].gap = word.gap;
            // In `12 Elm St No 4` it means what `#` would.
            words.list[at].hashed |=
                words.list[0].has_digit && at > 0 && words.list[at - 1].is(FOLLOWS) && !words.list[at - 1].is(NUMBERED);
            continue;
        } else if word.standard.is_none() && next(&words.list, at).is_none_or(|next| next.has_digit || next.is(UNIT)) {
            part_ending(words, at);
        }
        at += 1;
    }
}

/// After a comma, a lone letter may be one too: the Russian `д. 5` or the Spanish `n. 5`.
fn is_number_sign(words: &Words, word: &Word) -> bool {
    let has_no_number = || !words.list.iter().any(|other| other.has_digit && other.start < word.start);
    word.is(NUMBER_SIGN) || word.gap == Gap::Comma && matches!(words.typed(word), b"D" | b"N") && has_no_number()
}

fn split(words: &mut Words, at: usize, first_len: usize) {
    let whole = words.list[at];
    let cut = whole.start + first_len;
    let halves = [Word { end: cut, ..whole }, Word { start: cut, gap: Gap::Space, hashed: false, ..whole }];
    let halves = halves.map(|mut half| {
        half.has_digit = words.typed(&half).iter().any(u8::is_ascii_digit);
        WORDS.mark_word(&words.text, &mut half);
        half
    });
    words.list[at] = halves[0];
    words.list.insert(at + 1, halves[1]);
}

/// Parts `Suite1` and `12Main`, but not `Y302` or `12BIS`.
fn part_number(words: &mut Words, at: usize) {
    const NAME_LETTERS: usize = 3;
    let word = words.list[at];
    let text = words.typed(&word);
    let run = text.iter().take_while(|byte| byte.is_ascii_digit() == text[0].is_ascii_digit()).count();
    let parts = if text[0].is_ascii_digit() {
        let letters = text[run..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        letters >= NAME_LETTERS && !matches!(&text[run..], b"BIS" | b"TER" | b"EME")
    } else {
        let mut label = Word { end: word.start + run, ..word };
        WORDS.mark_word(&words.text, &mut label);
        run > NAME_LETTERS || label.is(UNIT | PART | BOX | NUMBER_SIGN)
    };
    if parts {
        split(words, at, run);
    }
}

/// Parts `Hauptstrasse`.
fn part_ending(words: &mut Words, at: usize) {
    const STEM_LETTERS: usize = 3;
    let text = words.typed(&words.list[at]);
    let fits = |ending: &&Vec<u8>| {
        ending.last() == text.last() && text.len() >= ending.len() + STEM_LETTERS && text.ends_with(ending)
    };
    if let Some(ending) = ENDINGS.iter().find(fits) {
        split(words, at, text.len() - ending.len());
        words.list[at + 1].kind |= NUMBER_LAST;
    }
}

/// `007` is `7`, `21st` is the ordinal `21`, and `6-B` is `6B`.
fn tidy_number(words: &mut Words, at: usize) {
    while let [b'0', b'0'..=b'9', ..] = words.typed(&words.list[at]) {
        words.list[at].start += 1;
    }
    let text = words.typed(&words.list[at]);
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_ordinal = matches!(&text[digits..], b"ST" | b"ND" | b"RD" | b"TH" | b"ER" | b"EME");
    if digits > 0 && is_ordinal {
        let word = &mut words.list[at];
        (word.end, word.kind) = (word.start + digits, ORDINAL);
    } else if digits == text.len()
        && let Some(suffix) = next(&words.list, at)
    {
        let after = next(&words.list, at + 1);
        let before_name = after.is_some_and(|after| after.len() > 1 && !after.is(FOLLOWS) || after.is(LEADS));
        let belongs = match words.typed(suffix) {
            b"BIS" => true,
            _ if !suffix.is_letter() => false,
            _ if suffix.is(DIRECTION) && previous(&words.list, at).is_some_and(|it| it.is(DIRECTION)) => false,
            _ if suffix.gap == Gap::Hyphen || after.is_none() => true,
            // Later letters are more often initials or directions.
            letter => letter[0] <= b'D' && before_name && !after.is_some_and(|after| after.is(FOLLOWS)),
        };
        if belongs {
            words.join(at);
        }
    }
}

/// Marks the word at `at`, and the numbers that are hyphenated to it, as in `10-14`. Returns where they end.
fn take(list: &mut [Word], at: usize, role: Kind) -> usize {
    let linked = |word: &&Word| matches!(word.gap, Gap::Hyphen | Gap::Slash) && word.has_digit && !word.is(ORDINAL);
    let end = at + 1 + list[at + 1..].iter().take_while(linked).count();
    list[at..end].iter_mut().for_each(|word| word.kind |= role);
    end
}

/// Marks each unit, part and box that a word announces.
pub fn mark_labelled(words: &mut Words) {
    let mut at = 0;
    while let Some(&label) = words.list.get(at) {
        if label.is(UNIT | PART | BOX) && !label.is(TAKEN) {
            mark_label(words, at);
        } else if label.is(SIDE) && next(&words.list, at).is_none() && at > 0 {
            words.list[at].kind |= IS_PART;
        }
        at += 1;
    }
}

fn mark_label(words: &mut Words, at: usize) {
    let (label, list) = (words.list[at], &mut words.list);
    let value = next(list, at).copied().filter(|value| value.has_digit || value.is_letter() && !label.is(BOX));
    let counted = |before: &Word| before.is(ORDINAL) || before.has_digit && value.is_none();
    if label.is(FLOOR) && previous(list, at).is_some_and(|before| counted(before) && !before.is(TAKEN)) {
        list[at - 1].kind |= IS_PART;
    } else if let Some(value) = value {
        // `Apt B-6` is `B6`, and `Postfach 10 20 30` is one number.
        let continues = |more: &Word| match label.is(BOX) {
            true => more.len() == 2 && more.gap == Gap::Space,
            false => value.is_letter() && more.gap == Gap::Hyphen,
        };
        while next(&words.list, at + 1).is_some_and(|more| more.has_digit && continues(more)) {
            words.join(at + 1);
        }
        words.list[at + 1].standard = None;
        let role = [(BOX, IS_BOX), (PART, IS_PART)].iter().find(|kind| label.is(kind.0)).map_or(IS_UNIT, |kind| kind.1);
        take(&mut words.list, at + 1, role);
    } else {
        return;
    }
    words.list[at].kind |= if label.is(BOX) { IS_LABEL } else { IS_LABEL | IS_NOISE };
}

/// Whether the number at `at` could be a house's, and is not the street's own as in `Route 66` or `E 113 St`.
fn is_free(list: &[Word], at: usize) -> bool {
    if !list[at].has_digit || list[at].is(TAKEN | ORDINAL) {
        return false;
    }
    let Some(before) = previous(list, at) else { return true };
    let opens = previous(list, at - 1).is_none_or(|word| word.has_digit);
    let names_street = before.is(NUMBERED)
        || before.is(LEADS) && opens
        || before.is(DIRECTION) && opens
        || before.has_digit && next(list, at).is_some_and(|word| word.is(FOLLOWS));
    !names_street || list[at].hashed
}

/// Marks the house number and any unit that no word announces, and returns where the house number is.
/// In Canada, `4-123 Main St` is unit 4; elsewhere it is a range.
pub fn mark_premise(words: &mut Words, hyphen_marks_unit: bool) -> Option<usize> {
    let list = &mut words.list[..];
    let opens = |at: usize| previous(list, at).is_none_or(|before| before.is(TAKEN));
    let closes = |at: usize| next(list, at).is_none_or(|after| after.has_digit || after.is(TAKEN));
    let free = || (0..list.len()).filter(|&at| is_free(list, at));
    let mut at = (free().find(|&at| !list[at].hashed && (opens(at) || closes(at))))
        .or_else(|| free().find(|&at| !list[at].hashed))
        .or_else(|| free().next())?;
    let comes_first = opens(at);
    let mut end = take(list, at, IS_PREMISE);
    if end - at >= 2 && (list[at + 1].gap == Gap::Slash || hyphen_marks_unit) {
        // `3/45 Smith St` puts the unit first, and `Hauptstraße 45/3` puts it last.
        let mut street = list[end..].iter().take_while(|word| word.gap < Gap::Comma);
        if !comes_first {
            list[at + 1..end].iter_mut().for_each(|word| word.kind = IS_UNIT);
        } else if street.any(|word| word.is(FOLLOWS)) {
            list[at].kind = IS_UNIT;
            at += 1;
        }
    } else if words.text.get(list[at].end..list[at].end + 2) == Some(b"12")
        && list.get(end + 1).is_some_and(|half| half.gap == Gap::Slash && half.end == list[at].end + 2)
    {
        end = take(list, end, IS_PREMISE);
    }
    let line_end = end + list[end..].iter().take_while(|word| word.gap < Gap::Line).count();
    for other in 0..list.len() {
        let word = list[other];
        if word.is(TAKEN) || !(word.has_digit || word.hashed) {
            continue;
        }
        // Longer numbers at the end of a line are postal codes.
        let trails = (end..line_end).contains(&other)
            && word.len() <= 4
            && next(list, other).is_none()
            && is_free(list, other)
            && previous(list, other).is_none_or(|before| before.is(FOLLOWS | DIRECTION | IS_PREMISE));
        if word.hashed || trails {
            list[other].standard = None;
            take(list, other, IS_UNIT);
        }
    }
    Some(at)
}
