//! How alike two whole names are, for screening on a name alone.
//!
//! The words are paired in any order, closest first, and each difference takes points from 100. So one plainly
//! different word sinks a name however long it is, which an average over its characters would forgive.

use smallvec::SmallVec;

use crate::attribute::Party;
use crate::lexicon::Lexicon;
use crate::record::{Form, Record};
use crate::similarity::phrase::{AllWords, Joined, contains_acronym, joined};
use crate::similarity::spelling::{Spelling, neutral_spelling, same_consonants};
use crate::similarity::{alternatives, edits, equal_without_spaces, within_one_edit, words};

/// Points lost. A name can lose 20 and still fire: two small differences, or one larger one.
mod cost {
    pub const JOINED: u32 = 1;
    pub const READING: u32 = 2;
    pub const RESPELLED: u32 = 4;
    pub const VARIANT: u32 = 5;
    pub const INITIAL: u32 = 7;
    pub const VOWELS: u32 = 8;
    pub const TYPO: u32 = 9;
    /// In a short word, or on top of a respelling.
    pub const DOUBTFUL_TYPO: u32 = 13;
    pub const SHORTENED: u32 = 15;
    pub const TWO_TYPOS: u32 = 17;
    pub const ACRONYM: u32 = 18;
    pub const LEGAL_FORM: u32 = 10;
    /// People often leave out a name, but a company's further word often makes it another company.
    pub const EXTRA_NAME: u32 = 5;
    pub const EXTRA_COMPANY_WORD: u32 = 21;
    /// One word of a longer name, or nothing but initials, fits too many people.
    pub const TOO_LITTLE: u32 = 25;
    pub const DIFFERENT_WORD: u32 = 32;
}

const MAX_WORDS: usize = 16;
const MAX_JOINED_WORDS: usize = 4;
const MAX_PIECES: usize = 64;

/// From 0 to 100, where 80 is close enough for a screening tool to fire. Symmetric, and allocates nothing.
pub fn similarity(party: Party, a: Record, b: Record, lexicon: &Lexicon) -> u8 {
    // Ties between pairings go by position, so the sides are first put in an order of their own.
    let (a, b) = (a.min(b), a.max(b));
    let is_person = party == Party::Individual;
    let fields = if is_person { &PERSON[..] } else { &COMPANY[..] };
    let [text_a, text_b] = [a, b].map(|record| joined(fields.iter().map(|field| field.text(record))));
    if text_a.is_empty() || text_b.is_empty() {
        return 0;
    }
    let words_lost = if equal_without_spaces(&text_a, &text_b) || (!is_person && same_bare_name(a, b)) {
        0
    } else if !is_person && contains_acronym(&text_a, &text_b) && text_a.len().min(text_b.len()) > 2 {
        cost::ACRONYM
    } else {
        let judge = Judge {
            lexicon: is_person.then_some(lexicon),
            across_scripts: a.has(Form::Script) != b.has(Form::Script),
            syllabic: is_east_asian(a) && is_east_asian(b),
        };
        let [letters_a, letters_b] =
            [&text_a, &text_b].map(|text| text.iter().copied().filter(|&byte| byte != b' ').collect::<Joined>());
        align(&Name::new(a, fields, &letters_a), &Name::new(b, fields, &letters_b), &judge)
    };
    let differ = |form| a.has(form) && b.has(form) && !AllWords::of(a.get(form), b.get(form)).exactly;
    let suffix_lost = match is_person {
        true if differ(Form::Suffix) || differ(Form::Sibling) => cost::DIFFERENT_WORD,
        false if differ(Form::LegalForm) => cost::LEGAL_FORM,
        _ => 0,
    };
    100u32.saturating_sub(words_lost + suffix_lost) as u8
}

/// The forms of one part of a name.
enum Field {
    Personal { written: Form, standard: Form, readings: Form },
    Company { distilled: Form, bare: Form },
}

const PERSON: [Field; 2] = [
    Field::Personal { written: Form::Given, standard: Form::GivenStandard, readings: Form::GivenReadings },
    Field::Personal { written: Form::Family, standard: Form::FamilyStandard, readings: Form::FamilyReadings },
];
const COMPANY: [Field; 2] = [
    Field::Company { distilled: Form::NameDistilled, bare: Form::NameBare },
    Field::Company { distilled: Form::SubNameDistilled, bare: Form::SubNameBare },
];

impl Field {
    fn text<'a>(&self, record: Record<'a>) -> &'a [u8] {
        match *self {
            Field::Personal { written, .. } => record.get(written),
            Field::Company { distilled, bare } => record.get_or(distilled, bare),
        }
    }
}

/// Distilling drops small words, which the other name may have joined to their neighbours.
fn same_bare_name(a: Record, b: Record) -> bool {
    [Form::NameBare, Form::SubNameBare].iter().all(|&form| equal_without_spaces(a.get(form), b.get(form)))
}

/// In Han, kana or Hangul, a slightly different romanization is another character, and so another name.
fn is_east_asian(record: Record) -> bool {
    record.text(Form::Script).starts_with(|first| ('\u{3040}'..='\u{D7AF}').contains(&first))
}

/// One way to write a word, or several neighbouring words.
struct Piece<'a> {
    text: &'a [u8],
    spelling: Spelling,
    /// A bit for each word that it stands for.
    words: u16,
    cost: u32,
    is_written: bool,
}

struct Name<'a> {
    pieces: SmallVec<[Piece<'a>; MAX_PIECES]>,
    word_count: usize,
}

impl<'a> Name<'a> {
    /// `letters` is the text of the fields without spaces, so that joined words are a slice of it.
    fn new(record: Record<'a>, fields: &[Field], letters: &'a [u8]) -> Name<'a> {
        let mut name = Name { pieces: SmallVec::new(), word_count: 0 };
        let mut starts = [0; MAX_WORDS + 1];
        for field in fields {
            let first = name.word_count;
            for word in words(field.text(record)).take(MAX_WORDS - first) {
                let at = name.word_count;
                starts[at + 1] = (starts[at] + word.len()).min(letters.len());
                name.word_count += 1;
                name.add(word, at..at + 1, 0, true);
            }
            if let Field::Personal { written, standard, readings } = *field {
                let changes = words(record.get(standard)).zip(words(record.get(written))).zip(first..name.word_count);
                for ((standard, _), at) in changes.filter(|((standard, written), _)| standard != written) {
                    name.add(standard, at..at + 1, cost::READING, false);
                }
                for reading in alternatives(record.get(readings)).take(MAX_WORDS) {
                    name.add(reading, first..name.word_count, cost::READING, false);
                }
            }
        }
        for length in 2..=MAX_JOINED_WORDS {
            for end in length..=name.word_count {
                name.add(&letters[starts[end - length]..starts[end]], end - length..end, cost::JOINED, true);
            }
        }
        name
    }

    fn add(&mut self, text: &'a [u8], words: std::ops::Range<usize>, cost: u32, is_written: bool) {
        if self.pieces.len() < MAX_PIECES && !text.is_empty() && !words.is_empty() {
            let words = words.fold(0, |bits, at| bits | 1 << at);
            self.pieces.push(Piece { text, spelling: neutral_spelling(text), words, cost, is_written });
        }
    }
}

/// Digits, or a Roman numeral of the kind that numbers funds and branches.
fn is_number(word: &[u8]) -> bool {
    word.iter().filter(|byte| byte.is_ascii_digit()).count() * 2 >= word.len()
        || word.iter().all(|byte| b"IVX".contains(byte))
}

struct Judge<'a> {
    /// Only for people.
    lexicon: Option<&'a Lexicon>,
    across_scripts: bool,
    syllabic: bool,
}

impl Judge<'_> {
    /// What pairing two pieces costs, if they can be the same word.
    fn cost(&self, a: &Piece, b: &Piece) -> Option<u32> {
        let difference = if a.text == b.text { 0 } else { self.difference(a, b)? };
        Some(a.cost + b.cost + difference)
    }

    fn difference(&self, a: &Piece, b: &Piece) -> Option<u32> {
        let (short, long) = if a.text.len() <= b.text.len() { (a.text, b.text) } else { (b.text, a.text) };
        let are_words = a.words.is_power_of_two() && b.words.is_power_of_two();
        let are_written = a.is_written && b.is_written;
        let both_joined = !a.words.is_power_of_two() && !b.words.is_power_of_two();
        if self.syllabic || (both_joined && are_written) {
            return None;
        }
        if self.lexicon.is_none() && (is_number(short) || is_number(long)) {
            return None;
        }
        if short.len() == 1 {
            return (are_words && are_written && short[0] == long[0]).then_some(cost::INITIAL);
        }
        if a.spelling == b.spelling {
            return Some(cost::RESPELLED);
        }
        if are_words && are_written && self.lexicon.is_some_and(|lexicon| lexicon.are_variants(short, long)) {
            return Some(cost::VARIANT);
        }
        if self.across_scripts && same_consonants(&a.spelling, &b.spelling) {
            return Some(cost::VOWELS);
        }
        if !are_written {
            return None;
        }
        // In a word of three letters, a changed letter makes another word, but a swapped or dropped one need not.
        let keeps_letters = || self.lexicon.is_some() && short.iter().all(|letter| long.contains(letter));
        if within_one_edit(short, long) && (long.len() >= 4 || (long.len() == 3 && keeps_letters())) {
            return Some(if long.len() > 4 { cost::TYPO } else { cost::DOUBTFUL_TYPO });
        }
        if a.spelling.len().min(b.spelling.len()) >= 5 && within_one_edit(&a.spelling, &b.spelling) {
            return Some(cost::DOUBTFUL_TYPO);
        }
        if are_words && short.len() >= 3 && long.starts_with(short) {
            return Some(cost::SHORTENED);
        }
        (are_words && long.len() >= 8 && edits(short, long, 2).is_some()).then_some(cost::TWO_TYPOS)
    }
}

/// The points that two names lose once their words are paired.
fn align(a: &Name, b: &Name, judge: &Judge) -> u32 {
    const MAX_CANDIDATES: usize = 256;
    let pairs = (0..a.pieces.len()).flat_map(|x| (0..b.pieces.len()).map(move |y| (x, y)));
    let mut candidates = SmallVec::<[(u32, u8, u8); MAX_CANDIDATES]>::new();
    let costed = pairs.filter_map(|(x, y)| Some((judge.cost(&a.pieces[x], &b.pieces[y])?, x as u8, y as u8)));
    candidates.extend(costed.take(MAX_CANDIDATES));
    candidates.sort_unstable();

    let (mut paired_a, mut paired_b, mut lost, mut has_whole_word) = (0u16, 0u16, 0, false);
    for (cost, x, y) in candidates {
        let (x, y) = (&a.pieces[usize::from(x)], &b.pieces[usize::from(y)]);
        if paired_a & x.words == 0 && paired_b & y.words == 0 {
            (paired_a, paired_b, lost) = (paired_a | x.words, paired_b | y.words, lost + cost);
            has_whole_word |= x.text.len().min(y.text.len()) > 1;
        }
    }
    if paired_a == 0 {
        return 100;
    }
    let left = |name: &Name, paired: u16| name.word_count as u32 - paired.count_ones();
    let (left_a, left_b) = (left(a, paired_a), left(b, paired_b));
    let (different, extra) = (left_a.min(left_b), left_a.abs_diff(left_b));
    let extra_cost = if judge.lexicon.is_some() { cost::EXTRA_NAME } else { cost::EXTRA_COMPANY_WORD };
    let is_too_little =
        !has_whole_word || ((paired_a.count_ones().max(paired_b.count_ones()) == 1) && left_a + left_b > 0);
    lost + different * cost::DIFFERENT_WORD + extra * extra_cost + u32::from(is_too_little) * cost::TOO_LITTLE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attribute::{Attribute, Raw};
    use crate::prepare::{Preparer, Reading};
    use crate::record::Records;

    fn score(party: Party, a: &str, b: &str) -> u8 {
        let reading = Reading::default();
        let lexicon = Lexicon::new(&reading);
        let attribute = if party == Party::Individual { Attribute::FullName } else { Attribute::Name };
        let mut records = Records::default();
        for name in [a, b] {
            Preparer::new(party, &reading, &lexicon).prepare(&Raw::from_iter([(attribute, name)]), &mut records);
        }
        let score = similarity(party, records.get(0), records.get(1), &lexicon);
        assert_eq!(score, similarity(party, records.get(1), records.get(0), &lexicon));
        score
    }

    #[test]
    fn a_person_survives_small_differences() {
        let fires = |other| score(Party::Individual, "Yusuf Karim Lindqvist", other) >= 80;
        for other in ["Lindqvist Yusuf Karim", "Youssef Kareem Lindkvist", "Y. K. Lindqvist", "YusufKarim Lindqvst"] {
            assert!(fires(other), "{other}");
        }
        for other in ["Yusuf Karim Moreno", "Yusuf Tomas Lindqvist", "Lindqvist", "Y K L", ""] {
            assert!(!fires(other), "{other}");
        }
        assert!(score(Party::Individual, "Bill Lund", "Lund, William Ivo") >= 80);
        assert!(score(Party::Individual, "Зоран Петров", "Zoran Petrov") >= 90);
    }

    #[test]
    fn a_company_keeps_its_words_and_numbers() {
        let fires = |other| score(Party::Entity, "Alder Brook Fund 12 Ltd", other) >= 80;
        for other in ["The Alderbrook Fund 12 Limited", "Adler Brook Fund 12"] {
            assert!(fires(other), "{other}");
        }
        for other in ["Alder Brook Fund 13 Ltd", "Alder Quarry Fund 12 Ltd", "Alder Brook Shipping Fund 12 Ltd"] {
            assert!(!fires(other), "{other}");
        }
        assert!(score(Party::Entity, "Alder Garden Tools Ltd", "AGT") >= 80);
    }

    #[test]
    fn a_very_long_name_is_cut_short() {
        assert!(score(Party::Individual, &"Ab Cd ".repeat(50), &"Cd Lm ".repeat(50)) < 80);
        assert_eq!(score(Party::Entity, &"Alder ".repeat(50), &"Alder ".repeat(60)), 100);
    }
}
