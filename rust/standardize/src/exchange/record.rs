//! One record's strings.

use std::borrow::Cow;

use samewise_text::short::Short;
use samewise_text::texts::Texts;
use samewise_text::unicode::nfc;

use super::element::Candidates;
use super::{Fault, Key, Keys, MAX_BYTES, text};
use crate::field::{Chunk, Field};

/// What a record gave for a key.
pub enum Built {
    Strings(usize),
    /// Some element has no candidate.
    Nothing,
    /// There would be too many strings. The reference gives none then, and never some of them.
    SatOut,
}

/// One thread's means of building strings: load a row, and then ask for each key.
pub struct Record<'k> {
    keys: &'k Keys,
    fields: &'k [Field],
    receiver: bool,
    /// By field: the chunk that was last read, and what keys may read of the row.
    read: Vec<(Option<&'k Chunk>, Vec<&'k str>)>,
    /// By element.
    candidates: Vec<Candidates<'k>>,
    /// By element, its candidate if that is all that there is to know: most strings are made of these alone.
    lone: Vec<Short>,
    /// Whether every candidate is ASCII, so that no string needs normalizing.
    is_ascii: bool,
    /// The candidate that each element of a key gives to the current combination.
    picks: Vec<usize>,
    joined: Texts,
    combinations: Texts,
    distinct: Texts,
}

impl<'k> Record<'k> {
    pub fn new(keys: &'k Keys, fields: &'k [Field], receiver: bool) -> Self {
        let candidates = keys.elements.iter().map(Candidates::new).collect();
        let (picks, joined, combinations, distinct) = Default::default();
        let (read, lone) = (vec![(None, Vec::new()); fields.len()], vec![Short::NONE; keys.elements.len()]);
        Record { keys, fields, receiver, read, candidates, lone, is_ascii: true, picks, joined, combinations, distinct }
    }

    pub fn load(&mut self, row: usize) {
        let (keys, fields) = (self.keys, self.fields);
        for (field, (last, values)) in self.read.iter_mut().enumerate() {
            let chunk = last.filter(|last| last.rows.contains(&row)).unwrap_or_else(|| fields[field].chunk_of(row));
            *last = Some(chunk);
            values.clear();
            values.extend(chunk.get(row).filter(|value| keys.reads(field, value)));
        }
        self.is_ascii = true;
        for ((element, candidates), lone) in keys.elements.iter().zip(&mut self.candidates).zip(&mut self.lone) {
            candidates.transform(self.read[element.field].1.iter().copied());
            candidates.expand(self.receiver);
            let is_ascii = candidates.values.is_ascii();
            *lone = if is_ascii { candidates.lone() } else { Short::NONE };
            self.is_ascii &= is_ascii;
        }
    }

    /// Appends the distinct strings of `key` to `out`.
    #[inline(always)]
    pub fn build(&mut self, key: &Key, out: &mut Texts) -> Result<Built, Fault> {
        let parts = key.elements.iter().map(|&element| self.lone[element]);
        if key.swap.is_some() || parts.clone().any(|part| part == Short::NONE) {
            return self.build_any(key, out);
        }
        out.push_joined_shorts(parts);
        Ok(Built::Strings(1))
    }

    #[inline(never)]
    fn build_any(&mut self, key: &Key, out: &mut Texts) -> Result<Built, Fault> {
        let (mut combinations, mut bytes, mut fault) = (1usize, 0, None);
        for candidates in key.elements.iter().map(|&element| &self.candidates[element]) {
            if candidates.is_absent() {
                return Ok(Built::Nothing);
            }
            combinations = combinations.saturating_mul(candidates.values.len());
            bytes += candidates.values.byte_len();
            fault = fault.or(candidates.fault);
        }
        match fault {
            Some(fault) => Err(fault),
            None if combinations > self.keys.most_combinations => Ok(Built::SatOut),
            None if combinations.saturating_mul(bytes) > MAX_BYTES => Err(Fault::TooLarge),
            None if combinations == 1 && self.is_ascii => {
                join(key, |place| self.candidates[key.elements[place]].values.get(0), out);
                Ok(Built::Strings(1))
            }
            None => Ok(self.build_combinations(key, combinations, out)),
        }
    }

    #[inline(never)]
    fn build_combinations(&mut self, key: &Key, count: usize, out: &mut Texts) -> Built {
        let Record { candidates, picks, joined, combinations, distinct, .. } = self;
        let values = |place: usize| &candidates[key.elements[place]].values;
        picks.clear();
        picks.resize(key.elements.len(), 0);
        combinations.clear();
        for _ in 0..count {
            joined.clear();
            join(key, |place| values(place).get(picks[place]), joined);
            let string = text(joined.get(0));
            combinations.push(if self.is_ascii { Cow::Borrowed(string) } else { nfc(string) }.as_bytes());
            // As an odometer turns: the last element varies fastest.
            for (place, pick) in picks.iter_mut().enumerate().rev() {
                *pick += 1;
                if *pick < values(place).len() {
                    break;
                }
                *pick = 0;
            }
        }
        distinct.clear();
        distinct.extend_distinct(combinations);
        if distinct.len() > key.most_strings {
            return Built::SatOut;
        }
        distinct.iter().for_each(|string| out.push(string));
        Built::Strings(distinct.len())
    }
}

/// Appends the candidates at each place of `key` as one string, with no separator.
#[inline(always)]
fn join<'c>(key: &Key, candidate: impl Fn(usize) -> &'c [u8], out: &mut Texts) {
    let exchanged = key.swap.filter(|&(first, second)| sorts_before(candidate(second), candidate(first)));
    out.push_joined((0..key.elements.len()).map(|place| match exchanged {
        Some((first, second)) if place == first => candidate(second),
        Some((first, second)) if place == second => candidate(first),
        _ => candidate(place),
    }));
}

/// JavaScript's order, by UTF-16 unit. It puts U+10000 before U+E000, which the order of bytes does not.
fn sorts_before(left: &[u8], right: &[u8]) -> bool {
    if left.is_ascii() { left < right } else { text(left).encode_utf16().lt(text(right).encode_utf16()) }
}
