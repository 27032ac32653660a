//! The words of one person's name, while they are sorted into given and family names.

use std::ops::Range;

use crate::lexicon::{Entry, Gender, Lexicon, Role};
use crate::prepare::fold::push_words;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Given,
    Family,
    /// Given and family names in one cell.
    Whole,
}

/// Where some bytes lie in [`Text`].
#[derive(Clone, Copy, Default)]
pub struct Span(u32, u32);

impl Span {
    pub fn new(range: Range<usize>) -> Span {
        Span(range.start as u32, range.end as u32)
    }

    pub fn len(self) -> usize {
        (self.1 - self.0) as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Follows {
    Space,
    Hyphen,
    Slash,
    Comma,
}

#[derive(Clone, Copy)]
pub struct Word {
    pub latin: Span,
    /// Empty if the word is Latin.
    pub own_script: Span,
    /// Other romanizations, separated by `|`.
    pub readings: Span,
    pub entry: &'static Entry,
    pub follows: Follows,
}

impl Word {
    pub fn role(&self) -> Role {
        self.entry.role
    }

    pub fn is_initial(&self) -> bool {
        self.latin.len() == 1 && self.own_script.len() <= 2
    }
}

/// The bytes of all of a record's words.
#[derive(Default)]
pub struct Text(pub Vec<u8>);

impl Text {
    #[inline]
    pub fn get(&self, span: Span) -> &[u8] {
        &self.0[span.0 as usize..span.1 as usize]
    }

    #[inline]
    pub fn latin(&self, word: &Word) -> &[u8] {
        self.get(word.latin)
    }

    /// Where the bytes that `append` adds lie.
    #[inline]
    pub fn add(&mut self, append: impl FnOnce(&mut Vec<u8>)) -> Span {
        let start = self.0.len();
        append(&mut self.0);
        Span::new(start..self.0.len())
    }

    /// The Latin word that lies at `latin`.
    #[inline]
    pub fn word(&self, latin: Span, follows: Follows, lexicon: &Lexicon) -> Word {
        let entry = lexicon.entry(self.get(latin));
        Word { latin, own_script: Span::default(), readings: Span::default(), entry, follows }
    }

    /// Adds the words of a piece of Latin text that has no space.
    #[inline]
    pub fn add_latin(&mut self, piece: &str, mut follows: Follows, lexicon: &Lexicon, words: &mut Vec<Word>) {
        let folded = self.add(|text| push_words(piece, text));
        let mut start = folded.0 as usize;
        let is_one_word = !self.get(folded).contains(&b' ');
        let readings = if is_one_word && !piece.is_ascii() { self.add_spelled_out(piece) } else { Span::default() };
        for word in self.get(folded).split(|&byte| byte == b' ').filter(|word| !word.is_empty()) {
            let latin = Span::new(start..start + word.len());
            words.push(Word { readings, ..self.word(latin, follows, lexicon) });
            start += word.len() + 1;
            follows = Follows::Space;
        }
    }

    /// Müller is also written Mueller, and Åberg Aaberg.
    fn add_spelled_out(&mut self, word: &str) -> Span {
        let added_letter = |c| match c {
            'ä' | 'ö' | 'ü' | 'ø' | 'Ä' | 'Ö' | 'Ü' | 'Ø' | '\u{308}' => Some(b'E'),
            'å' | 'Å' | '\u{30A}' => Some(b'A'),
            _ => None,
        };
        if !word.contains(|c| added_letter(c).is_some()) {
            return Span::default();
        }
        self.add(|text| {
            for piece in word.split_inclusive(|c| added_letter(c).is_some()) {
                push_words(piece, text);
                text.extend(piece.chars().next_back().and_then(added_letter));
            }
        })
    }
}

/// What the words around a name say about its bearer.
#[derive(Default)]
pub struct Hints {
    pub generation: Option<&'static str>,
    pub gender: Option<Gender>,
    /// From Baby Boy or Baby Girl.
    pub infant: Option<Gender>,
    /// From Twin A or Twin 1, as a letter.
    pub birth_order: Option<u8>,
}
