//! Any text as upper-case ASCII words, or as even words in its own script.

mod greek;
mod kana;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use smallvec::SmallVec;

pub use kana::LongVowels;

/// Appends the words of `text`. Apostrophes join (`O'Dwyer` is `ODWYER`), and other punctuation separates.
/// Accents are dropped, umlauts included, and other scripts are romanized letter by letter.
#[inline]
pub fn push_words(text: &str, out: &mut Vec<u8>) {
    push_words_with(text, LongVowels::Short, out);
}

#[inline]
pub fn push_words_with(text: &str, long_vowels: LongVowels, out: &mut Vec<u8>) {
    let mut words = Words::after(out);
    if text.is_ascii() {
        words.push_ascii(text);
    } else if text.chars().all(|c| c.is_ascii() || is_accented_latin(c)) {
        text.chars().for_each(|c| words.push_ascii(any_ascii::any_ascii_char(c)));
    } else {
        romanize(text, long_vowels, &mut words);
    }
    words.finish();
}

/// Appends the words of `text` as UTF-8, with the differences that do not make another name evened out: case, width,
/// accents and vowel points, traditional Han (as simplified) and katakana (as hiragana).
pub fn push_script(text: &str, out: &mut Vec<u8>) {
    let mut words = Words::after(out);
    for c in even_characters(text) {
        if c.is_ascii() {
            words.push_ascii(c.encode_utf8(&mut [0; 4]));
        } else {
            words.out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    words.finish();
}

/// Keeps at most `most` bytes of what [`push_words`] wrote, which can be far longer than what it read: `ﷺ` is 4 words.
pub fn cut_words(words: &mut Vec<u8>, most: usize) {
    if words.len() > most {
        words.truncate(most - usize::from(words[most - 1] == b' '));
    }
}

/// Whether `text` has no letter of another script.
#[inline]
pub fn is_latin(text: &str) -> bool {
    text.is_ascii() || text.chars().all(|c| Script::of(c) == Script::Latin || !c.is_alphabetic())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    Latin,
    Arabic,
    Cyrillic,
    Greek,
    Han,
    Hangul,
    Kana,
    Other,
}

impl Script {
    /// The script of a letter.
    pub fn of(letter: char) -> Script {
        match u32::from(letter) {
            ..0x370 | 0x1E00..0x1F00 | 0x2100..0x2190 | 0xFB00..0xFB07 | 0xFF00..0xFF5F => Script::Latin,
            0x370..0x400 | 0x1F00..0x2000 => Script::Greek,
            0x400..0x530 => Script::Cyrillic,
            0x600..0x780 | 0xFB50..0xFE00 | 0xFE70..0xFF00 => Script::Arabic,
            0x3005 | 0x3400..0xA000 | 0xF900..0xFB00 | 0x20000..0x32400 => Script::Han,
            0x1100..0x1200 | 0x3130..0x3190 | 0xAC00..0xD7B0 => Script::Hangul,
            0x3040..0x3100 | 0xFF66..0xFFA0 => Script::Kana,
            _ => Script::Other,
        }
    }
}

fn is_accented_latin(c: char) -> bool {
    matches!(c, 'À'..='ſ' | '’') && !matches!(c, '×' | '÷')
}

fn romanize(text: &str, long_vowels: LongVowels, words: &mut Words) {
    let letters: SmallVec<[char; 64]> = even_characters(text).collect();
    for run in letters.chunk_by(|&a, &b| Script::of(a) == Script::of(b)) {
        match Script::of(run[0]) {
            Script::Greek => greek::romanize(run, words.out),
            Script::Kana => kana::romanize(run, long_vowels, words.out),
            _ => run.iter().for_each(|&c| words.push_ascii(any_ascii::any_ascii_char(c))),
        }
    }
}

/// ASCII, and the upper-case, folded letters and digits of other scripts. Anything else that is visible is a space.
fn even_characters(text: &str) -> impl Iterator<Item = char> {
    // NFKC would join these to the word before: 48½ would be 481/2.
    let spaced = text.chars().flat_map(|c| match c {
        '¼'..='¾' | '⅐'..='⅞' => [Some(' '), Some(c)],
        '™' | '℠' => [Some(' '), None],
        '‘' | '’' | '´' | 'ʹ'..='ʿ' | '′' => [None, None],
        _ => [Some(c), None],
    });
    let composed = ComposingNormalizerBorrowed::new_nfkc().normalize_iter(spaced.flatten());
    composed.flat_map(char::to_uppercase).filter_map(|c| {
        let category = CodePointMapData::<GeneralCategory>::new().get(c);
        match category {
            _ if c.is_ascii() => Some(c),
            // In the scripts of India and South-East Asia, marks are the vowels.
            _ if GeneralCategoryGroup::Mark.contains(category) => ('\u{900}'..'\u{1100}').contains(&c).then_some(c),
            GeneralCategory::Format => None,
            _ if c.is_alphanumeric() => folded(c),
            _ => Some(' '),
        }
    })
}

fn folded(letter: char) -> Option<char> {
    /// Sorted pairs of code points. Zero drops the letter.
    static FOLDS: &[u8] = include_bytes!("../../data/names/script_folds.bin");
    let (folds, _) = FOLDS.as_chunks::<8>();
    match folds.binary_search_by_key(&u32::from(letter), |&fold| u64::from_le_bytes(fold) as u32) {
        Ok(at) => char::from_u32((u64::from_le_bytes(folds[at]) >> 32) as u32).filter(|&c| c != '\0'),
        Err(_) => Some(letter),
    }
}

/// Words being appended, with one space between them and none around.
struct Words<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
}

impl<'a> Words<'a> {
    #[inline(always)]
    fn after(out: &'a mut Vec<u8>) -> Self {
        Words { start: out.len(), out }
    }

    #[inline(always)]
    fn push_ascii(&mut self, text: &str) {
        /// Each byte in upper case, as a space if it separates words, or as zero if it is left out.
        const FOLDED: [u8; 256] = {
            let (mut folded, mut byte) = ([b' '; 256], 0_u8);
            while byte < 128 {
                if byte.is_ascii_alphanumeric() {
                    folded[byte as usize] = byte.to_ascii_uppercase();
                } else if matches!(byte, b'\'' | b'`') {
                    folded[byte as usize] = 0;
                }
                byte += 1;
            }
            folded
        };
        let from = self.out.len();
        let mut last = if from > self.start { self.out[from - 1] } else { b' ' };
        self.out.extend_from_slice(text.as_bytes());
        let (added, mut kept) = (&mut self.out[from..], 0);
        for at in 0..added.len() {
            let byte = FOLDED[usize::from(added[at])];
            if byte != 0 && (byte != b' ' || last != b' ') {
                (added[kept], last) = (byte, byte);
                kept += 1;
            }
        }
        self.out.truncate(from + kept);
    }

    #[inline(always)]
    fn finish(self) {
        if self.out.len() > self.start && self.out.last() == Some(&b' ') {
            self.out.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(push: fn(&str, &mut Vec<u8>), cases: &[(&str, &str)]) {
        for (text, expected) in cases {
            let mut out = b"kept ".to_vec();
            push(text, &mut out);
            assert_eq!(String::from_utf8(out).unwrap(), format!("kept {expected}"));
        }
    }

    #[test]
    fn latin_loses_accents_and_punctuation() {
        check(push_words, &[(" O'Dwyer--Lund. ", "ODWYER LUND"), ("O’Neil", "ONEIL"), ("--", ""), ("", "")]);
        check(push_words, &[("Müßig", "MUSSIG"), ("Mu\u{308}l\u{AD}ler", "MULLER"), ("Søren Işık", "SOREN ISIK")]);
        check(push_words, &[("Acme™ ® 🙂", "ACME"), ("48½", "48 1 2"), ("Ｎｇｕｙễｎ", "NGUYEN")]);
    }

    #[test]
    fn other_scripts_are_romanized() {
        check(push_words, &[("Зоран Щукин", "ZORAN SHCHUKIN"), ("Ольга", "OLGA"), ("서울", "SEOUL")]);
        check(push_words, &[("Παπαδόπουλος", "PAPADOPOULOS"), ("Ευάγγελος", "EVANGELOS"), ("Ευθύμης", "EFTHYMIS")]);
        check(
            push_words,
            &[("きょうこ", "KYOKO"), ("ﾊｯﾄﾘ", "HATTORI"), ("いのうえ", "INOUE"), ("シュンイチ", "SHUNICHI")],
        );
        check(push_words, &[("ソニー", "SONI"), ("ファナック", "FANAKKU"), ("١٢٣", "123")]);
    }

    #[test]
    fn own_script_is_evened_out() {
        check(push_script, &[("陳", "陈"), ("ヤマダ・ﾀﾛｳ", "やまだ たろう"), ("Γιώργος", "ΓΙΩΡΓΟΣ")]);
        check(push_script, &[("أَحْمَـد", "احمد"), ("«Пётр» Ltd.", "ПЕТР LTD"), ("\u{1100}\u{1175}\u{11B7}", "김")]);
    }
}
