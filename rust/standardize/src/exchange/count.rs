//! How many records can build each key, without building it.
//!
//! An *ordinary* record, with at most one short value a field and no more parts than a split is allowed, cannot pass
//! any limit. It builds a key exactly when it has every element, so one bit an element is enough. The few other
//! records are built.

use std::ops::Range;

use samewise_text::column::TASK_ROWS;
use samewise_text::memo::Memo;
use samewise_text::short::Short;
use samewise_text::texts::Texts;
use samewise_text::workers::{Cancelled, Workers};

use super::element::Candidates;
use super::record::{Built, Record};
use super::{Keys, fuzzy, row_ranges};
use crate::field::{Chunk, Field};

const WORD: usize = u64::BITS as usize;
/// How many rows before its turn a value's slot in the memo is asked for.
const LOOKAHEAD: usize = 8;

/// A bit for each element of a [`Group`] that a value gives a candidate, or else [`UNUSUAL`].
type Presence = u8;
const UNUSUAL: Presence = 1 << GROUP_SIZE;
const GROUP_SIZE: usize = Presence::BITS as usize - 1;

impl Keys {
    /// For each key, the records to which a sender's [`Keys::build`] would give a string. One more count follows
    /// those: the records to which it would give a string for any key.
    pub fn count(&self, fields: &[Field], workers: &Workers) -> Result<Vec<usize>, Cancelled> {
        let rows = fields.first().map_or(0, Field::rows);
        let counts = workers.map_with(
            &row_ranges(rows, TASK_ROWS),
            || (Group::all(self, rows), Record::new(self, fields, false)),
            |(groups, record), rows| self.count_rows(fields, rows, groups, record),
        )?;
        Ok((0..=self.keys.len()).map(|key| counts.iter().map(|task| task[key]).sum()).collect())
    }

    fn count_rows(
        &self,
        fields: &[Field],
        rows: &Range<usize>,
        groups: &mut [Group],
        record: &mut Record,
    ) -> Vec<usize> {
        let mut present = vec![Vec::new(); self.elements.len()];
        let mut unusual = vec![0; rows.len().div_ceil(WORD)];
        for group in groups {
            let presence = group.read(self, &fields[group.field], rows);
            for (bit, &(element, _)) in group.elements.iter().enumerate() {
                present[element] = rows_with(&presence, bit).collect();
            }
            unusual.iter_mut().zip(rows_with(&presence, GROUP_SIZE)).for_each(|(all, these)| *all |= these);
        }
        let mut linkable = vec![0; unusual.len()];
        let mut count_ordinary = |elements: &[usize]| -> usize {
            let mut count = 0;
            for (word, linkable) in linkable.iter_mut().enumerate() {
                let with_all = elements.iter().fold(!unusual[word], |all: u64, &it| all & present[it][word]);
                *linkable |= with_all;
                count += with_all.count_ones() as usize;
            }
            count
        };
        let mut counts: Vec<usize> = self.keys.iter().map(|key| count_ordinary(&key.elements)).collect();

        let mut strings = Texts::default();
        for at in (0..rows.len()).filter(|at| unusual[at / WORD] >> (at % WORD) & 1 == 1) {
            record.load(rows.start + at);
            for (key, count) in self.keys.iter().zip(&mut counts) {
                strings.clear();
                if let Ok(Built::Strings(_)) = record.build(key, &mut strings) {
                    *count += 1;
                    linkable[at / WORD] |= 1 << (at % WORD);
                }
            }
        }
        counts.push(linkable.iter().map(|word| word.count_ones() as usize).sum());
        counts
    }
}

/// One bit of each row, 64 rows to a word. `presence` fills its last word.
fn rows_with(presence: &[Presence], bit: usize) -> impl Iterator<Item = u64> {
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let gathered = move |eight: &[u8; 8]| {
        (u64::from_le_bytes(*eight) >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    let words = presence.as_chunks::<WORD>().0.iter();
    words.map(move |rows| rows.as_chunks().0.iter().rfold(0, |word, eight| word << 8 | gathered(eight)))
}

/// Elements of one field, whose transforms are remembered for the values that repeat.
struct Group<'k> {
    field: usize,
    /// Each with its position in the terms.
    elements: Vec<(usize, Candidates<'k>)>,
    has_transform: bool,
    memo: Option<Memo>,
}

impl<'k> Group<'k> {
    fn all(keys: &'k Keys, rows: usize) -> Vec<Self> {
        let mut groups = Vec::new();
        for field in 0..keys.dates.len() {
            let reading: Vec<_> = keys.elements.iter().enumerate().filter(|(_, it)| it.field == field).collect();
            groups.extend(reading.chunks(GROUP_SIZE).map(|elements| {
                let has_transform = elements.iter().any(|(_, element)| element.has_transform());
                let elements = elements.iter().map(|&(at, element)| (at, Candidates::new(element))).collect();
                Group { field, elements, has_transform, memo: has_transform.then(|| Memo::for_rows(rows)).flatten() }
            }));
        }
        groups
    }

    fn read(&mut self, keys: &Keys, field: &Field, rows: &Range<usize>) -> Vec<Presence> {
        self.memo = self.memo.take().filter(Memo::pays);
        let padded = rows.len().next_multiple_of(WORD);
        let mut presence = Vec::with_capacity(padded);
        for chunk in &field.chunks {
            presence.extend((rows.start.max(chunk.rows.start)..rows.end.min(chunk.rows.end)).map(|row| {
                let mut values = chunk.get(row);
                match values.next() {
                    None => 0,
                    Some(value) if values.len() > 0 || value.len() > fuzzy::MAX_UNITS => UNUSUAL,
                    Some(value) if !keys.reads(self.field, value) => 0,
                    Some(value) if self.has_transform => self.recall(keys, value, chunk, row),
                    Some(_) => !UNUSUAL,
                }
            }));
        }
        presence.resize(padded, 0);
        presence
    }

    #[inline]
    fn recall(&mut self, keys: &Keys, value: &str, chunk: &Chunk, row: usize) -> Presence {
        let Some(memo) = &mut self.memo else { return Self::transform(&mut self.elements, keys, value) };
        memo.prefetched_place(chunk.short((row + LOOKAHEAD).min(chunk.rows.end - 1)));
        let short = chunk.short(row);
        let place = memo.prefetched_place(short);
        if let Some(known) = memo.get(place, short) {
            return known.padded().0[0];
        }
        let presence = Self::transform(&mut self.elements, keys, value);
        memo.put(place, short, Short::of(&[presence]));
        presence
    }

    #[inline(never)]
    fn transform(elements: &mut [(usize, Candidates)], keys: &Keys, value: &str) -> Presence {
        let mut presence = 0;
        for (bit, (_, candidates)) in elements.iter_mut().enumerate() {
            candidates.transform(std::iter::once(value));
            let Candidates { values, fault, .. } = &*candidates;
            if fault.is_some() || values.len() > keys.split_width || values.byte_len() > fuzzy::MAX_UNITS {
                return UNUSUAL;
            }
            presence |= Presence::from(!values.is_empty()) << bit;
        }
        presence
    }
}
