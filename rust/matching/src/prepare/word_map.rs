//! A table of words, in which a short one is found without following a pointer.

use foldhash::HashMap;
use samewise_text::short::Short;

#[derive(Default)]
pub struct WordMap<V> {
    short: HashMap<Short, V>,
    long: HashMap<Box<[u8]>, V>,
}

impl<V: Default> WordMap<V> {
    #[inline(always)]
    pub fn get(&self, word: &[u8]) -> Option<&V> {
        match Short::of(word) {
            Short::NONE => self.long.get(word),
            short => self.short.get(&short),
        }
    }

    pub fn get_or_default(&mut self, word: &[u8]) -> &mut V {
        match Short::of(word) {
            Short::NONE => self.long.entry(word.into()).or_default(),
            short => self.short.entry(short).or_default(),
        }
    }

    #[cfg(test)]
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.short.values().chain(self.long.values())
    }
}
