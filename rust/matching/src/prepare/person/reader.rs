//! From a record's cells to words.

use samewise_text::short::Short;

use super::affixes;
use super::name::{Follows, Hints, Part, Text, Word};
use super::scripts::Scripts;
use crate::lexicon::{Gender, Lexicon, Role};
use crate::prepare::fold::{is_latin, push_words};

pub struct Reader<'a> {
    pub lexicon: &'a Lexicon,
    pub scripts: Scripts<'a>,
    pub text: Text,
    pub hints: Hints,
}

impl Reader<'_> {
    /// Sets `words` to the names in `cells`.
    pub fn read(&mut self, cells: &[&str], part: Part, words: &mut Vec<Word>) {
        words.clear();
        for cell in cells.iter().filter(|cell| !cell.is_empty()) {
            let before = words.len();
            self.split(cell, part, words);
            // A placeholder is a whole cell, but `Baby` and `Boy` in two cells are read together.
            if affixes::is_blank(&words[before..], &self.text, self.lexicon) {
                words.truncate(before);
            }
        }
        affixes::strip(words, part, &self.text, self.lexicon, &mut self.hints);
    }

    #[inline]
    fn split(&mut self, cell: &str, part: Part, words: &mut Vec<Word>) {
        if let Some(word) = Short::of(cell.as_bytes()).as_upper_case_word() {
            let latin = self.text.add(|text| word.push_to(text));
            return words.push(self.text.word(latin, Follows::Space, self.lexicon));
        }
        let separator = |c: char| match c {
            ',' | '，' | '،' | '、' => Some(Follows::Comma),
            '-' | '‐'..='–' => Some(Follows::Hyphen),
            '/' => Some(Follows::Slash),
            _ => c.is_whitespace().then_some(Follows::Space),
        };
        let (mut follows, mut start) = (Follows::Space, 0);
        for (at, c) in cell.char_indices().chain([(cell.len(), ' ')]) {
            let Some(next) = separator(c) else { continue };
            let (piece, before) = (&cell[start..at], words.len());
            if is_latin(piece) {
                self.text.add_latin(piece, follows, self.lexicon, words);
            } else {
                self.scripts.add(piece, follows, part, &mut self.text, words);
            }
            if words.len() > before || follows == Follows::Space {
                follows = next;
            }
            start = at + c.len_utf8();
        }
    }

    /// Notes what a title's or suffix's own cell says.
    #[inline]
    pub fn read_affix(&mut self, cell: &str, words: &mut Vec<Word>) {
        if cell.is_empty() {
            return;
        }
        words.clear();
        self.split(cell, Part::Given, words);
        for word in words {
            match word.role() {
                Role::Title(gender) => self.hints.gender = self.hints.gender.or(gender),
                Role::Generation(generation) => self.hints.generation = Some(generation),
                _ => {}
            }
        }
    }

    pub fn stated_gender(&mut self, cell: &str) -> Option<Gender> {
        if cell.is_empty() {
            return None;
        }
        self.lexicon.gender_stated(cell.trim().as_bytes()).or_else(|| {
            let folded = self.text.add(|text| push_words(cell, text));
            self.lexicon.gender_stated(self.text.get(folded))
        })
    }
}
