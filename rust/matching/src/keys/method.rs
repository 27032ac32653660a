//! A key method, such as `FNM4PNL7`, and the keys that it makes.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use super::buffer::Buffer;
use super::catalog;
use super::parts::Segment;
use super::values::{KeyScratch, Piece, Values};
use crate::attribute::Party;
use crate::named::unknown;
use crate::record::{Form, Record};

pub(super) const MAX_SEGMENTS: usize = 3;

/// A key type with a length for each of its parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyMethod {
    name: String,
    /// The name again, as keys start with it.
    prefix: Buffer,
    group: &'static str,
    segments: Vec<Segment>,
    seed: u64,
    /// Passes over most records that have no key, without reading them.
    needs_either: Option<[Form; 2]>,
}

impl KeyMethod {
    /// Accepts any key type of `party` at any lengths. The error names the nearest valid method.
    pub fn parse(party: Party, name: &str) -> Result<KeyMethod, String> {
        let known = catalog::methods(party);
        let method = segments(party, &name.trim().to_ascii_uppercase()).and_then(|segments| {
            let parts = || segments.iter().map(|segment| segment.index);
            let same_type = known.iter().find(|it| it.segments.iter().map(|segment| segment.index).eq(parts()))?;
            Some(KeyMethod::new(same_type.group, segments))
        });
        let what = || format!("{} key method", party.name());
        method.ok_or_else(|| unknown(&what(), name, known.iter().map(KeyMethod::name)))
    }

    pub(super) fn new(group: &'static str, segments: Vec<Segment>) -> KeyMethod {
        assert!(segments.len() <= MAX_SEGMENTS, "no key type has more parts");
        let name: String = segments.iter().map(|it| format!("{}{}", it.part().code, it.length)).collect();
        let mut prefix = Buffer::default();
        prefix.push_kept(name.as_bytes());
        let needs_either = segments.iter().find_map(|segment| segment.needs_either());
        KeyMethod { prefix, seed: xxh3_64(name.as_bytes()), name, group, segments, needs_either }
    }

    /// Every key type of `party`, at the lengths that analysis tries.
    pub fn all(party: Party) -> &'static [KeyMethod] {
        catalog::methods(party)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn group(&self) -> &'static str {
        self.group
    }

    pub(super) fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub(super) fn seed(&self) -> u64 {
        self.seed
    }

    pub(super) fn reads(&self, field: Form) -> bool {
        self.segments.iter().any(|segment| segment.part().field == field)
    }

    /// Whether it is a whole unique identifier, which always links.
    pub fn is_uid(&self) -> bool {
        matches!(self.segments[..], [Segment { length: 0, .. }]) && Form::UIDS.iter().any(|&uid| self.reads(uid))
    }

    /// Visits each distinct key, as UTF-8 such as `FNM4PNL7^SM0^0777771`.
    pub fn for_each_key(&self, record: Record, scratch: &mut KeyScratch, visit: impl FnMut(&[u8])) {
        scratch.values.forget();
        self.keys(record, scratch, visit);
    }

    /// As `for_each_key`, reusing the values that `scratch` has read from this same record.
    #[inline]
    pub(super) fn keys(&self, record: Record, scratch: &mut KeyScratch, mut visit: impl FnMut(&[u8])) {
        let KeyScratch { values, pieces, key } = scratch;
        self.combine(
            record,
            values,
            pieces,
            #[inline(always)]
            |values, pieces| {
                let mut key = key.writer(self.prefix.len() + 2 * MAX_SEGMENTS * (1 + values.text_len()));
                key.push_from(&self.prefix, 0, self.prefix.len());
                for &[first, second] in pieces {
                    values.copy(b'^', first, &mut key);
                    if !second.is_empty() {
                        values.copy(b'+', second, &mut key);
                    }
                }
                visit(key.finish());
            },
        );
    }

    /// Visits each way of taking one piece from every segment.
    #[inline]
    fn combine(
        &self,
        record: Record,
        values: &mut Values,
        pieces: &mut Vec<Piece>,
        mut visit: impl FnMut(&Values, &[Piece]),
    ) {
        if self.needs_either.is_some_and(|[form, other]| !record.has(form) && !record.has(other)) {
            return;
        }
        let (count, mut simple) = (self.segments.len(), [Piece::default(); MAX_SEGMENTS]);
        let mut found = 0;
        while found < count
            && let Some(piece) = values.simple_piece(self.segments[found], record)
        {
            simple[found] = piece;
            found += 1;
        }
        if found == count {
            return visit(values, &simple[..count]);
        }
        pieces.clear();
        let mut bounds = [0; MAX_SEGMENTS + 1];
        for (at, &segment) in self.segments.iter().enumerate() {
            values.push_pieces(segment, record, pieces);
            if pieces.len() == bounds[at] {
                return;
            }
            bounds[at + 1] = pieces.len();
        }
        if pieces.len() == count {
            return visit(values, pieces);
        }
        let mut places = bounds;
        loop {
            let taken: [Piece; MAX_SEGMENTS] = std::array::from_fn(|at| pieces[places[at.min(count - 1)]]);
            visit(values, &taken[..count]);
            let Some(turning) = (0..count).rfind(|&at| places[at] + 1 < bounds[at + 1]) else { return };
            places[turning] += 1;
            places[turning + 1..].copy_from_slice(&bounds[turning + 1..]);
        }
    }
}

impl fmt::Display for KeyMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.name)
    }
}

/// Splits a name into codes of three characters, each followed by its length.
pub(super) fn segments(party: Party, mut name: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    while !name.is_empty() {
        let (code, rest) = name.split_at_checked(Segment::CODE_LENGTH)?;
        let (length, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        segments.push(Segment::new(party, code, length.parse().ok()?)?);
        name = rest;
    }
    Some(segments)
}
