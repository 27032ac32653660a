//! Taking out of a cell the words that are not names.

use smallvec::SmallVec;

use super::name::{Follows, Hints, Part, Text, Word};
use crate::lexicon::{Lexicon, Role};

/// Leaves only the names in `words`, and notes what the rest said.
#[inline]
pub fn strip(words: &mut Vec<Word>, part: Part, text: &Text, lexicon: &Lexicon, hints: &mut Hints) {
    let is_plain = |word: &Word| word.role() == Role::Name && text.latin(word)[0].is_ascii_alphabetic();
    // As the last letters of s/o and M.D. do.
    let ends_abbreviation = |word: &Word| matches!(text.latin(word), b"O" | b"D" | b"M");
    if words.iter().all(is_plain) && !words.iter().skip(1).any(ends_abbreviation) {
        return;
    }
    let mut cell = Cell { words, part, text, lexicon, hints };
    cell.cut_descriptions();
    cell.take_infant_words();
    // Child is a family name, and Son a given name too.
    let stands_in = |word: &Word| word.role() == Role::Kin && part == Part::Given && text.latin(word) != b"SON";
    cell.remove(|word| word.role() == Role::Nothing || stands_in(word));
    cell.take_titles();
    cell.take_suffixes();
    cell.remove(|word| ordinal(text.latin(word)) || !text.latin(word).iter().any(u8::is_ascii_alphabetic));
}

/// Whether the words of one cell are a placeholder, such as `N/A` or `Not known`.
#[inline]
pub fn is_blank(words: &[Word], text: &Text, lexicon: &Lexicon) -> bool {
    match words {
        [word] => word.role() == Role::Blank,
        [n, a] if a.follows == Follows::Slash => [text.latin(n), text.latin(a)] == [b"N", b"A"],
        _ => joined_role(words, text, lexicon) == Role::Blank,
    }
}

/// The role of some words when they are written as one, as `PH D` is.
fn joined_role(words: &[Word], text: &Text, lexicon: &Lexicon) -> Role {
    let mut joined = SmallVec::<[u8; 64]>::new();
    words.iter().for_each(|word| joined.extend_from_slice(text.latin(word)));
    lexicon.entry(&joined).role
}

fn ordinal(word: &[u8]) -> bool {
    matches!(word, [b'0'..=b'9', .., b'S', b'T'] | [b'0'..=b'9', .., b'N' | b'R', b'D'] | [b'0'..=b'9', .., b'T', b'H'])
        && word[..word.len() - 2].iter().all(u8::is_ascii_digit)
}

struct Cell<'a> {
    words: &'a mut Vec<Word>,
    part: Part,
    text: &'a Text,
    lexicon: &'a Lexicon,
    hints: &'a mut Hints,
}

impl<'a> Cell<'a> {
    fn latin(&self, at: usize) -> &'a [u8] {
        self.words.get(at).map_or(&[], |word| self.text.latin(word))
    }

    fn role(&self, at: usize) -> Option<Role> {
        self.words.get(at).map(Word::role)
    }

    fn follows(&self, at: usize) -> Option<Follows> {
        self.words.get(at).map(|word| word.follows)
    }

    /// How many names the cell must keep for a word that is also a name to be taken as something else.
    fn fewest_names(&self) -> usize {
        if self.part == Part::Whole { 2 } else { 1 }
    }

    /// A comma before a removed word passes to the next.
    fn remove_at(&mut self, at: usize) {
        if let (Follows::Comma, Some(next)) = (self.words.remove(at).follows, self.words.get_mut(at)) {
            next.follows = Follows::Comma;
        }
    }

    fn remove(&mut self, unwanted: impl Fn(&Word) -> bool) {
        while let Some(at) = self.words.iter().position(&unwanted) {
            self.remove_at(at);
        }
    }

    /// Cuts `3rd Earl of Mar`, `son of Ivo`, `s/o Ivo` and `née Lund`, none of which is this person's name.
    fn cut_descriptions(&mut self) {
        for at in 0..self.words.len() {
            let is_rank = |at| matches!(self.role(at), Some(Role::Rank | Role::Nothing | Role::Title(_)));
            let is_kin = matches!(self.role(at), Some(Role::Kin | Role::Infant(_)));
            let numbered_rank = ordinal(self.latin(at)) && is_rank(at + 1);
            let cut = if numbered_rank && at == 0 && self.latin(2) != b"OF" {
                // In 3rd Earl Russell, what follows is all the name there is.
                self.words.drain(..2);
                return;
            } else if self.latin(at + 1) == b"OF" && (is_rank(at) || is_kin) {
                at + usize::from(matches!(self.role(at), Some(Role::Infant(_))))
            } else if numbered_rank
                || (self.latin(at + 1) == b"O"
                    && self.follows(at + 1) == Some(Follows::Slash)
                    && self.latin(at).len() == 1)
                || (self.role(at) == Some(Role::Alias) && self.part != Part::Given && at >= self.fewest_names())
            {
                at
            } else {
                continue;
            };
            return self.words.truncate(cut);
        }
    }

    fn take_infant_words(&mut self) {
        while let Some(at) = self.words.iter().position(|word| matches!(word.role(), Role::Infant(_))) {
            // Baby, Boy and Male are family names too.
            let is_family =
                self.part == Part::Family || (self.part == Part::Whole && at > 0 && at + 1 == self.words.len());
            let after_comma = self.follows(at) == Some(Follows::Comma);
            if is_family && !after_comma && matches!(self.latin(at), b"BABY" | b"BOY" | b"MALE") {
                return;
            }
            if let Some(Role::Infant(Some(gender))) = self.role(at) {
                self.hints.infant = Some(gender);
            }
            self.remove_at(at);
            let order = match self.latin(at) {
                [letter @ b'A'..=b'D'] => *letter,
                [digit @ b'1'..=b'4'] => digit - b'1' + b'A',
                b"ONE" | b"I" => b'A',
                b"TWO" | b"II" => b'B',
                _ => continue,
            };
            self.hints.birth_order = Some(order);
            self.remove_at(at);
        }
    }

    /// Titles come first, or after the comma of `Lund, Dr Ivo`.
    fn take_titles(&mut self) {
        let mut at = 0;
        while at < self.words.len() {
            let is_last = at + 1 == self.words.len();
            let after_comma = self.follows(at) == Some(Follows::Comma);
            // Lord, Judge and Bishop are family names where nothing else could be.
            let may_be_title = match self.part {
                _ if at > 0 => after_comma,
                Part::Given => true,
                Part::Family => !is_last && self.follows(1) == Some(Follows::Space),
                Part::Whole => self.follows(1) != Some(Follows::Comma),
            };
            match self.role(at) {
                Some(Role::Title(gender)) if may_be_title => self.hints.gender = self.hints.gender.or(gender),
                // Before a name, Sr is Señor or Sister.
                _ if at == 0 && !is_last && self.latin(0) == b"SR" => {}
                _ => {
                    at += 1;
                    continue;
                }
            }
            self.remove_at(at);
        }
    }

    /// Suffixes come last, or before the comma of `Lund Jr, Ivo`.
    fn take_suffixes(&mut self) {
        let mut at = self.words.len();
        while at > 0 {
            at -= 1;
            if self.follows(at + 1).is_some_and(|follows| follows != Follows::Comma) {
                continue;
            }
            let has_names = self.words.len() > self.fewest_names() && at > 0;
            let takes_credentials = has_names && self.part != Part::Given;
            match self.words[at].role() {
                // Junior and Senior are names too, as Jr and Sr are not.
                Role::Generation(generation) if has_names || (at > 0 && self.latin(at).len() <= 3) => {
                    self.hints.generation = Some(generation);
                }
                Role::Credential if takes_credentials => {}
                _ if takes_credentials
                    && at > self.fewest_names()
                    && self.words[at].is_initial()
                    && self.words[..at - 1].iter().all(|word| word.follows != Follows::Comma)
                    && joined_role(&self.words[at - 1..=at], self.text, self.lexicon) == Role::Credential =>
                {
                    self.remove_at(at);
                    at -= 1;
                }
                _ => continue,
            }
            self.remove_at(at);
        }
    }
}
