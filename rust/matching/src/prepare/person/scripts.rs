//! Names that are not Latin: where a Chinese, Japanese or Korean one divides, and how each word is romanized.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::name::{Follows, Part, Span, Text, Word};
use crate::lexicon::{Lexicon, Listing};
use crate::prepare::Language;
use crate::prepare::fold::{LongVowels, Script, push_script, push_words_with};
use crate::similarity::alternatives;

/// "Unknown" and "anonymous", as `push_script` writes them. Romanized, they could be names.
const PLACEHOLDERS: [&str; 9] = ["不明", "不详", "未知", "匿名", "无名氏", "미상", "불명", "مجهول", "غيرمعروف"];
/// Forms of address that follow a name.
const HONORIFICS: [&str; 6] = ["先生", "女士", "小姐", "様", "さん", "님"];
/// "Servant of", which makes one name with the next word, with or without a space.
const ABD: &str = "عبد";
const ARABIC_ARTICLE: &str = "ال";
/// How Koreans usually spell what the official romanization writes otherwise. The first that fits applies.
const KOREAN_SPELLINGS: [(&str, &str); 5] =
    [("YEONG", "YOUNG"), ("HUI", "HEE"), ("EO", "U"), ("SU", "SOO"), ("JU", "JOO")];

/// The memo starts afresh when it holds this many words.
const MEMO_WORDS: usize = 1 << 15;

pub struct Scripts<'a> {
    languages: &'a [Language],
    lexicon: &'a Lexicon,
    /// Whether this record's Han is read as Japanese first.
    japanese: bool,
    own: Vec<u8>,
    listed: Vec<u8>,
    readings: Readings,
    /// Where the readings of a word lie in `remembered`, by a hash of the word and its context.
    memo: HashMap<u128, Span>,
    remembered: Text,
}

fn as_text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap_or_default()
}

fn script_of(word: &str) -> Script {
    word.chars().map(Script::of).find(|&script| script != Script::Latin).unwrap_or(Script::Latin)
}

fn is_east_asian(letter: char) -> bool {
    matches!(Script::of(letter), Script::Han | Script::Hangul | Script::Kana)
}

/// Whether a word in its own script is Han, Hangul or kana.
#[inline]
pub fn is_syllabic(word: &[u8]) -> bool {
    !word.is_empty() && as_text(word).starts_with(is_east_asian)
}

impl<'a> Scripts<'a> {
    pub fn new(languages: &'a [Language], lexicon: &'a Lexicon) -> Self {
        let (own, listed, readings, memo, remembered) = Default::default();
        Scripts { languages, lexicon, japanese: false, own, listed, readings, memo, remembered }
    }

    fn reads(&self, language: Language) -> bool {
        self.languages.contains(&language)
    }

    /// The family and given names of a whole name in Han, Hangul or kana, where the family name comes first. A Western
    /// name in those scripts is divided by dots, and keeps its order.
    pub fn divide<'c>(&mut self, cell: &'c str) -> Option<(&'c str, &'c str)> {
        let cell = cell.trim();
        if cell.contains(['・', '･']) || !cell.chars().all(|c| is_east_asian(c) || c.is_whitespace()) {
            return None;
        }
        let cell = HONORIFICS.iter().find_map(|word| cell.strip_suffix(word)).unwrap_or(cell).trim_end();
        if let Some(divided) = cell.split_once(char::is_whitespace) {
            return Some(divided);
        }
        let letters = cell.chars().count();
        let after = |count: usize| cell.split_at(cell.char_indices().nth(count).map_or(cell.len(), |(at, _)| at));
        let family_letters = match script_of(cell) {
            _ if PLACEHOLDERS.contains(&self.normalize(cell)) => letters,
            Script::Hangul => 1 + usize::from(letters > 3 && self.lists(Listing::KoreanFamily, after(2).0)),
            Script::Han if letters > 2 && self.lists(Listing::ChineseFamily, after(2).0) => 2,
            Script::Han if letters > 2 && self.lists(Listing::JapaneseFamily, cell) => letters,
            Script::Han => {
                let lengths = (1..letters.min(5)).rev();
                let mut known = |count, both: bool| {
                    let (family, given) = after(count);
                    self.lists(Listing::JapaneseFamily, family) && (!both || self.lists(Listing::JapaneseGiven, given))
                };
                // Chinese names seldom have four characters, and Japanese family names mostly have two.
                let sure = lengths.clone().find(|&count| known(count, true));
                let long = || lengths.clone().find(|&count| count > 1 && known(count, false)).unwrap_or(2);
                sure.or((letters > 3).then(long)).unwrap_or(1)
            }
            _ => letters,
        };
        Some(after(family_letters))
    }

    /// Decides from both names whether their Han is Japanese.
    pub fn choose_language(&mut self, family: &str, given: &str) {
        let (family, given) = (family.trim(), given.trim());
        let has_kana = family.chars().chain(given.chars()).any(|c| Script::of(c) == Script::Kana || c == '々');
        let is_han = |name: &str| script_of(name) == Script::Han;
        self.japanese = self.reads(Language::Japanese)
            && (has_kana
                || !self.reads(Language::Chinese)
                || if is_han(family) {
                    !self.lists(Listing::ChineseFamily, family)
                } else {
                    is_han(given) && given.chars().count() > 1 && self.lists(Listing::JapaneseGiven, given)
                });
    }

    fn normalize(&mut self, text: &str) -> &str {
        self.own.clear();
        push_script(text, &mut self.own);
        as_text(&self.own)
    }

    fn lists(&mut self, listing: Listing, name: &str) -> bool {
        self.enables(listing) && listing.has(self.normalize(name))
    }

    fn enables(&self, listing: Listing) -> bool {
        match listing {
            Listing::ChineseFamily => self.reads(Language::Chinese),
            Listing::KoreanFamily => self.reads(Language::Korean),
            Listing::JapaneseFamily | Listing::JapaneseGiven | Listing::Japanese => self.reads(Language::Japanese),
            Listing::Word => true,
        }
    }

    /// Adds the words of a piece of text that has no space.
    pub fn add(&mut self, piece: &str, mut follows: Follows, part: Part, text: &mut Text, words: &mut Vec<Word>) {
        let lexicon = self.lexicon;
        let mut own = std::mem::take(&mut self.own);
        own.clear();
        if let Some(servant) = words.pop_if(|word| text.get(word.own_script) == ABD.as_bytes()) {
            own.extend_from_slice(ABD.as_bytes());
            follows = servant.follows;
        }
        push_script(piece, &mut own);
        for word in as_text(&own).split(' ').filter(|word| !PLACEHOLDERS.contains(word)) {
            let mut readings = self.readings_of(word, part).splitn(2, |&byte| byte == b'|');
            let (Some(latin @ [_, ..]), others) = (readings.next(), readings.next()) else { continue };
            let mut add = |bytes: &[u8]| text.add(|text| text.extend_from_slice(bytes));
            // Romanized, 德 and 도 would be taken for particles.
            let entry = Some(lexicon.entry(latin));
            let entry = entry.filter(|entry| !word.starts_with(is_east_asian) || entry.given_standard.is_some());
            words.push(Word {
                latin: add(latin),
                own_script: if word.is_ascii() { Span::default() } else { add(word.as_bytes()) },
                readings: add(others.unwrap_or_default()),
                entry: entry.unwrap_or(lexicon.entry(b"")),
                follows: std::mem::replace(&mut follows, Follows::Space),
            });
        }
        self.own = own;
    }

    fn readings_of(&mut self, word: &str, part: Part) -> &[u8] {
        let key = xxh3_128_with_seed(word.as_bytes(), 2 * part as u64 + u64::from(self.japanese));
        if let Some(&known) = self.memo.get(&key) {
            return self.remembered.get(known);
        }
        if self.memo.len() == MEMO_WORDS {
            self.memo.clear();
            self.remembered.0.clear();
        }
        self.romanize(word, part);
        self.memo.insert(key, self.remembered.add(|text| text.extend_from_slice(&self.readings.0)));
        &self.readings.0
    }

    /// Sets `self.readings`.
    fn romanize(&mut self, word: &str, part: Part) {
        self.readings.0.clear();
        if let Some(own) = self.lexicon.own_romanization(word.as_bytes()) {
            self.readings.add(|out| out.extend(own.iter().filter(|&&byte| byte != b' ')));
        }
        let is_family = part == Part::Family;
        let script = script_of(word);
        let language = match script {
            Script::Arabic => Some(Language::Arabic),
            Script::Cyrillic => Some(Language::Russian),
            Script::Greek => Some(Language::Greek),
            Script::Hangul => Some(Language::Korean),
            Script::Kana => Some(Language::Japanese),
            Script::Han => Some(Language::Chinese),
            Script::Latin | Script::Other => None,
        };
        let is_read = language.is_some_and(|language| self.reads(language));
        match script {
            Script::Han => {
                if self.japanese {
                    self.add_japanese(word, is_family);
                }
                if is_family {
                    self.add_listed(Listing::ChineseFamily, word);
                }
                self.readings.add_literal(word);
                if !self.japanese {
                    self.add_japanese(word, is_family);
                }
            }
            Script::Hangul if is_family => self.add_listed(Listing::KoreanFamily, word),
            _ => {}
        }
        if is_read {
            self.add_listed(Listing::Word, word);
        }
        if let Some(bare) = word.strip_prefix(ARABIC_ARTICLE).filter(|_| is_read && self.readings.0.is_empty()) {
            self.add_listed_after("AL", Listing::Word, bare);
        }
        self.readings.add_literal(word);
        if script == Script::Hangul && is_read {
            self.readings.add_usual_korean(word);
        }
    }

    fn add_japanese(&mut self, word: &str, is_family: bool) {
        self.add_listed(if is_family { Listing::JapaneseFamily } else { Listing::JapaneseGiven }, word);
        self.add_listed(Listing::Japanese, word);
    }

    fn add_listed(&mut self, listing: Listing, word: &str) {
        self.add_listed_after("", listing, word);
    }

    fn add_listed_after(&mut self, prefix: &str, listing: Listing, word: &str) {
        let Some(listed) = listing.readings(word).filter(|_| self.enables(listing)) else { return };
        self.listed.clear();
        self.listed.extend(listed);
        for reading in as_text(&self.listed).split('|') {
            self.readings.add_after(prefix, if reading.is_empty() { word } else { reading });
        }
    }
}

/// Distinct romanizations without spaces, separated by `|`, likeliest first.
#[derive(Default)]
struct Readings(Vec<u8>);

impl Readings {
    fn add(&mut self, append: impl FnOnce(&mut Vec<u8>)) {
        let end = self.0.len();
        if end > 0 {
            self.0.push(b'|');
        }
        let start = self.0.len();
        append(&mut self.0);
        self.0.retain(|&byte| byte != b' ');
        let (known, added) = self.0.split_at(start);
        if added.is_empty() || alternatives(known).any(|reading| reading == added) {
            self.0.truncate(end);
        }
    }

    fn add_literal(&mut self, word: &str) {
        self.add_after("", word);
    }

    fn add_after(&mut self, prefix: &str, word: &str) {
        let spellings = [LongVowels::Short, LongVowels::Spelled];
        for long_vowels in spellings.into_iter().take(if word.contains(['う', 'お']) { 2 } else { 1 }) {
            self.add(|out| {
                out.extend_from_slice(prefix.as_bytes());
                push_words_with(word, long_vowels, out);
            });
        }
    }

    fn add_usual_korean(&mut self, word: &str) {
        self.add(|out| {
            for syllable in word.chars() {
                let start = out.len();
                push_words_with(syllable.encode_utf8(&mut [0; 4]), LongVowels::Short, out);
                let official = as_text(&out[start..]);
                let found = KOREAN_SPELLINGS.iter().find_map(|&(from, to)| Some((official.find(from)?, from, to)));
                if let Some((at, from, to)) = found {
                    out.splice(start + at..start + at + from.len(), to.bytes());
                } else if official == "U" {
                    out.splice(start.., *b"WOO");
                }
            }
        });
    }
}
