//! Cells as words that remember the punctuation between them, and the tables that say what a word is.

use foldhash::HashMap;

use super::fold::{self, Script};
use super::word_map::WordMap;

/// What stands before a word. Of several marks, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Gap {
    Dot,
    Space,
    Hyphen,
    Slash,
    Comma,
    Line,
}

/// Flags, whose meaning is each [`Vocabulary`]'s own.
pub type Kind = u32;

#[derive(Clone, Copy)]
pub struct Word {
    pub start: usize,
    pub end: usize,
    pub gap: Gap,
    /// Whether `#` stands before it.
    pub hashed: bool,
    pub has_digit: bool,
    pub kind: Kind,
    pub standard: Option<&'static [u8]>,
}

impl Word {
    #[inline]
    pub fn is(&self, kind: Kind) -> bool {
        self.kind & kind != 0
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    #[inline]
    pub fn is_letter(&self) -> bool {
        self.len() == 1 && !self.has_digit
    }
}

pub const AND: &[u8] = b"AND";

/// Each letter and digit in upper case, and zero for any other byte.
const UPPER_CASE: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = if byte.is_ascii_alphanumeric() { byte.to_ascii_uppercase() } else { 0 };
        byte += 1;
    }
    table
};

/// The words' letters lie end to end in upper-case ASCII, so a phrase is a slice and joining two words copies nothing.
#[derive(Default)]
pub struct Words {
    pub text: Vec<u8>,
    pub list: Vec<Word>,
    transliterated: Vec<u8>,
}

impl Words {
    pub fn clear(&mut self) {
        self.text.clear();
        self.list.clear();
    }

    /// Replaces the words with those of `cell`.
    #[inline]
    pub fn read(&mut self, cell: &str) {
        self.clear();
        self.push(cell, Gap::Line);
    }

    /// Adds the words of `cell`. Apostrophes join, as do the dots of `S.p.A.`, and `&` is `AND`.
    pub fn push(&mut self, cell: &str, gap: Gap) {
        if cell.is_ascii() {
            return self.push_ascii(cell.as_bytes(), gap);
        }
        let mut ascii = std::mem::take(&mut self.transliterated);
        ascii.clear();
        let mut rest = cell;
        while let Some(c) = rest.chars().next() {
            // Greek and kana are not romanized a letter at a time.
            let run = rest.find(|c| !matches!(Script::of(c), Script::Greek | Script::Kana)).unwrap_or(rest.len());
            let read;
            (read, rest) = rest.split_at(run.max(c.len_utf8()));
            match c {
                _ if run > 0 => fold::push_words(read, &mut ascii),
                'º' | 'ª' | '°' if ascii.last().is_some_and(u8::is_ascii_digit) => ascii.push(b'.'),
                '°' => ascii.push(b'o'),
                '™' | '®' | '©' => ascii.push(b' '),
                '½' => ascii.extend_from_slice(b" 1/2"),
                _ => ascii.extend_from_slice(any_ascii::any_ascii_char(c).as_bytes()),
            }
        }
        self.push_ascii(&ascii, gap);
        self.transliterated = ascii;
    }

    fn push_ascii(&mut self, cell: &[u8], first_gap: Gap) {
        let (mut gap, mut hashed, mut after_letter, mut at) = (first_gap, false, false, 0);
        let mut end = self.text.len();
        self.text.resize(end + AND.len() * cell.len(), 0);
        let text = &mut self.text[..];
        while let Some(&byte) = cell.get(at) {
            if UPPER_CASE[usize::from(byte)] == 0 && byte != b'&' {
                let mark = match byte {
                    b'.' => Gap::Dot,
                    b'-' => Gap::Hyphen,
                    b'/' | b'\\' => Gap::Slash,
                    b',' | b';' | b'(' | b')' => Gap::Comma,
                    b'\n' | b'\r' | b'|' => Gap::Line,
                    _ => Gap::Space,
                };
                gap = if mark > gap { mark } else { gap };
                hashed |= byte == b'#';
                at += 1;
                continue;
            }
            let (start, mut has_digit) = (end, false);
            if byte == b'&' {
                end += AND.len();
                text[start..end].copy_from_slice(AND);
                at += 1;
            } else {
                for &byte in &cell[at..] {
                    match UPPER_CASE[usize::from(byte)] {
                        0 if byte != b'\'' && byte != b'`' => break,
                        0 => {}
                        upper => {
                            has_digit |= upper <= b'9';
                            text[end] = upper;
                            end += 1;
                        }
                    }
                    at += 1;
                }
            }
            let word = Word { start, end, gap, hashed, has_digit, kind: 0, standard: None };
            match self.list.last_mut() {
                Some(last) if after_letter && gap == Gap::Dot && word.is_letter() => last.end = word.end,
                _ => self.list.push(word),
            }
            (gap, hashed, after_letter) = (Gap::Dot, false, word.is_letter());
        }
        self.text.truncate(end);
    }

    #[inline]
    pub fn typed(&self, word: &Word) -> &[u8] {
        &self.text[word.start..word.end]
    }

    #[inline]
    pub fn standard(&self, word: &Word) -> &[u8] {
        word.standard.unwrap_or_else(|| self.typed(word))
    }

    /// The letters of a run of words, without spaces.
    #[inline]
    pub fn letters(&self, run: &[Word]) -> &[u8] {
        run.first().zip(run.last()).map_or(&[], |(first, last)| &self.text[first.start..last.end])
    }

    /// Makes one unlisted word of the word at `at` and the next.
    pub fn join(&mut self, at: usize) {
        let next = self.list.remove(at + 1);
        let word = &mut self.list[at];
        *word = Word { end: next.end, has_digit: word.has_digit | next.has_digit, kind: 0, standard: None, ..*word };
    }

    /// Appends the standard forms of `words`, with spaces between them.
    #[inline]
    pub fn write<'w>(&self, words: impl IntoIterator<Item = &'w Word>, out: &mut Vec<u8>) {
        let start = out.len();
        for word in words {
            if out.len() > start {
                out.push(b' ');
            }
            out.extend_from_slice(self.standard(word));
        }
    }
}

#[derive(Default)]
struct Entry {
    standard: Option<Box<[u8]>>,
    kind: Kind,
    /// How many further words the longest phrase that starts with this word has.
    followers: usize,
}

/// Words and phrases, each with a kind and a standard form. The first listing of each is the one that counts.
#[derive(Default)]
pub struct Vocabulary {
    words: WordMap<Entry>,
    phrases: WordMap<Entry>,
}

/// The `(heading, standard form, spelling)` rows of a list. Under a `[heading]`, a line is either
/// `STANDARD: spelling, spelling`, or words that stand for themselves. With `=` for the colon, the standard form is not
/// itself one of the spellings.
pub fn rows(list: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut heading = "";
    let lines = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        let Some(name) = line.strip_prefix('[') else { return Some((heading, line)) };
        heading = name.trim_end_matches(']');
        None
    });
    lines.flat_map(|(heading, line)| {
        let (standard, spellings) =
            line.split_once([':', '=']).map_or((None, line), |(first, rest)| (Some(first), rest));
        let spellings = standard.filter(|_| line.contains(':')).into_iter().chain(spellings.split(',').map(str::trim));
        spellings.map(move |spelling| (heading, standard.unwrap_or(spelling), spelling))
    })
}

impl Vocabulary {
    /// From [`rows`], whose headings are made of the names in `kinds`.
    pub fn new<'a>(rows: impl Iterator<Item = (&'a str, &'a str, &'a str)>, kinds: &[(&str, Kind)]) -> Vocabulary {
        let (mut vocabulary, mut words) = (Vocabulary::default(), Words::default());
        for (heading, standard, spelling) in rows {
            words.read(spelling);
            let Some((first, followers)) = words.list.split_first() else { continue };
            let first = vocabulary.words.get_or_default(words.typed(first));
            first.followers = first.followers.max(followers.len());
            let entry = match followers {
                [] => first,
                _ => vocabulary.phrases.get_or_default(&words.text),
            };
            if entry.standard.is_none() {
                let named = |name| kinds.iter().find(|kind| kind.0 == name).expect("a list's headings name kinds").1;
                entry.kind = heading.split_whitespace().map(named).fold(0, |all, kind| all | kind);
                entry.standard = Some(standard.as_bytes().into());
            }
        }
        vocabulary
    }

    /// Gives one word its kind and standard form, and returns how many more words a phrase might take.
    #[inline]
    pub fn mark_word(&'static self, text: &[u8], word: &mut Word) -> usize {
        let Some(entry) = self.words.get(&text[word.start..word.end]) else { return 0 };
        (word.kind, word.standard) = (entry.kind, entry.standard.as_deref());
        entry.followers
    }

    /// Marks every word, after making one word of each listed phrase. No phrase crosses a comma.
    pub fn mark(&'static self, words: &mut Words) {
        let Words { text, list, .. } = words;
        let mut at = 0;
        while let Some(word) = list.get_mut(at) {
            let followers = if word.has_digit { 0 } else { self.mark_word(text, word) };
            let reach = list[at + 1..].iter().take(followers).take_while(|word| word.gap < Gap::Comma).count();
            let phrase = |last: usize| Some((last, self.phrases.get(&text[list[at].start..list[last].end])?));
            if let Some((last, entry)) = (at + 1..=at + reach).rev().find_map(phrase) {
                let (end, standard) = (list[last].end, entry.standard.as_deref());
                list[at] = Word { end, kind: entry.kind, standard, ..list[at] };
                list.drain(at + 1..=last);
            }
            at += 1;
        }
    }
}

/// Whole names, whatever their spacing, and the code of each.
pub struct Codes(HashMap<Box<[u8]>, &'static str>);

impl Codes {
    /// From `(code, name)` pairs. The first listing of a name counts.
    pub fn new(pairs: impl Iterator<Item = (&'static str, &'static str)>) -> Codes {
        let (mut codes, mut words) = (HashMap::default(), Words::default());
        for (code, name) in pairs {
            words.read(name);
            codes.entry(words.text.as_slice().into()).or_insert(code);
        }
        Codes(codes)
    }

    #[inline]
    pub fn get(&self, letters: &[u8]) -> Option<&'static [u8]> {
        self.0.get(letters).map(|code| code.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;

    static LIST: LazyLock<Vocabulary> =
        LazyLock::new(|| Vocabulary::new(rows("[a]\nNE: north east\nEST\n[]\nE: east, est\n"), &[("a", 1)]));

    fn standard(cell: &str) -> String {
        let (mut words, mut out) = (Words::default(), Vec::new());
        words.read(cell);
        LIST.mark(&mut words);
        words.write(&words.list, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn punctuation_joins_or_separates() {
        assert_eq!(standard(" O'Neil&Söhne S.p.A., 3º"), "ONEIL AND SOHNE SPA 3");
    }

    #[test]
    fn the_longest_phrase_and_the_first_listing_win() {
        assert_eq!(standard("North-East east est"), "NE E EST");
        assert_eq!(standard("north\neast"), "NORTH E");
    }
}
