//! Spellings on which the romanizations of a name agree.

use smallvec::SmallVec;

use crate::record::{Form, Record};

const MAX_LETTERS: usize = 32;

pub type Spelling = SmallVec<[u8; MAX_LETTERS]>;

/// Letters that English, French, German and Slavic conventions use for one sound. The first row that fits is used.
const RESPELLINGS: &[(&[u8], &[u8])] = &[
    (b"TSCH", b"C"),
    (b"SHCH", b"S"),
    (b"SCH", b"S"),
    (b"TCH", b"C"),
    (b"DZH", b"I"),
    (b"CH", b"C"),
    (b"CK", b"K"),
    (b"DH", b"D"),
    (b"DJ", b"I"),
    (b"GH", b"G"),
    (b"KH", b"H"),
    (b"PH", b"F"),
    (b"SH", b"S"),
    (b"TH", b"T"),
    (b"TS", b"S"),
    (b"TZ", b"S"),
    (b"ZH", b"I"),
    (b"C", b"K"),
    (b"Q", b"K"),
    (b"W", b"V"),
    (b"X", b"KS"),
    (b"Z", b"S"),
    (b"E", b"I"),
    (b"J", b"I"),
    (b"Y", b"I"),
    (b"O", b"U"),
];

/// The start of a word, respelled and without doubled letters: `YOUSSEF` and `JUSIF` are both `IUSIF`.
pub fn neutral_spelling(mut word: &[u8]) -> Spelling {
    let mut spelling = Spelling::new();
    while let Some(first) = word.first() {
        let row = RESPELLINGS.iter().find(|(from, _)| from[0] == *first && word.starts_with(from));
        let (from, to) = row.copied().unwrap_or((&word[..1], &word[..1]));
        for &letter in to {
            if spelling.last() != Some(&letter) && spelling.len() < MAX_LETTERS {
                spelling.push(letter);
            }
        }
        word = &word[from.len()..];
    }
    spelling
}

/// Whether two neutral spellings have the same consonants, of which there are at least two.
pub fn same_consonants(a: &[u8], b: &[u8]) -> bool {
    let [a, b] = [a, b].map(|spelling| spelling.iter().filter(|letter| !b"AIU".contains(letter)));
    a.clone().count() > 1 && a.eq(b)
}

/// Whether the family names agree as far as they can, where just one is in a script that writes no vowels.
/// Given names are left to the tables, since Mohammed and Mahmoud have the same consonants.
#[inline]
pub fn family_names_fit_unvowelled(a: Record, b: Record) -> bool {
    const HEBREW_AND_ARABIC_LEADS: std::ops::RangeInclusive<u8> = 0xD7..=0xDB;
    let is_unvowelled =
        |record: Record| record.get(Form::Script).first().is_some_and(|it| HEBREW_AND_ARABIC_LEADS.contains(it));
    is_unvowelled(a) != is_unvowelled(b)
        && same_consonants(&neutral_spelling(a.get(Form::Family)), &neutral_spelling(b.get(Form::Family)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn romanizations_meet() {
        assert_eq!(neutral_spelling(b"YOUSSEF"), neutral_spelling(b"JUSIF"));
        assert_eq!(neutral_spelling(b"TSCHECHOW")[..2], neutral_spelling(b"CHEKHOV")[..2]);
        assert_ne!(neutral_spelling(b"KARIM"), neutral_spelling(b"KASIM"));
        assert!(same_consonants(&neutral_spelling(b"KHLD"), &neutral_spelling(b"KHALED")));
    }
}
