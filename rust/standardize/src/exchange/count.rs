//! How many records can build each key, without building it.
//!
//! An *ordinary* record, with at most one short value a field and no more parts than a split is allowed, cannot pass
//! any limit. It builds a key exactly when it has every element, so one bit an element is enough. The few other
//! records are built.

use std::ops::Range;

use foldhash::HashMap;
use samewise_text::column::TASK_ROWS;
use samewise_text::short::Short;
use samewise_text::texts::Texts;
use samewise_text::workers::{Cancelled, Workers};

use super::element::Candidates;
use super::record::{Built, Record};
use super::{Keys, fuzzy, row_ranges};
use crate::field::Field;

const WORD: usize = u64::BITS as usize;
const MAX_REMEMBERED: usize = 1 << 17;

/// A bit for each element of a [`Group`] that a value gives a candidate, or else [`UNUSUAL`].
type Presence = u8;
const UNUSUAL: Presence = 1 << GROUP_SIZE;
const GROUP_SIZE: usize = Presence::BITS as usize - 1;

impl Keys {
    /// For each key, the records to which a sender's [`Keys::build`] would give a string.
    pub fn count(&self, fields: &[Field], workers: &Workers) -> Result<Vec<usize>, Cancelled> {
        let counts = workers.map_with(
            &row_ranges(fields.first().map_or(0, Field::rows), TASK_ROWS),
            || (Group::all(self), Record::new(self, fields, false)),
            |(groups, record), rows| self.count_rows(fields, rows, groups, record),
        )?;
        Ok((0..self.keys.len()).map(|key| counts.iter().map(|task| task[key]).sum()).collect())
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
        let count_ordinary = |elements: &[usize]| -> usize {
            let with_all = |word: usize| elements.iter().fold(!unusual[word], |all: u64, &it| all & present[it][word]);
            (0..unusual.len()).map(|word| with_all(word).count_ones() as usize).sum()
        };
        let mut counts: Vec<usize> = self.keys.iter().map(|key| count_ordinary(&key.elements)).collect();
        let mut strings = Texts::default();
        for at in (0..rows.len()).filter(|at| unusual[at / WORD] >> (at % WORD) & 1 == 1) {
            record.load(rows.start + at);
            for (key, count) in self.keys.iter().zip(&mut counts) {
                strings.clear();
                *count += usize::from(matches!(record.build(key, &mut strings), Ok(Built::Strings(_))));
            }
        }
        counts
    }
}

/// One bit of each row, 64 rows to a word.
fn rows_with(presence: &[Presence], bit: usize) -> impl Iterator<Item = u64> {
    presence.chunks(WORD).map(move |rows| rows.iter().rfold(0, |word, row| word << 1 | u64::from(row >> bit & 1)))
}

/// Elements of one field, whose transforms run once for each distinct value.
struct Group<'k> {
    field: usize,
    /// Each with its position in the terms.
    elements: Vec<(usize, Candidates<'k>)>,
    has_transform: bool,
    remembered: HashMap<u128, Presence>,
}

impl<'k> Group<'k> {
    fn all(keys: &'k Keys) -> Vec<Self> {
        let mut groups = Vec::new();
        for field in 0..keys.dates.len() {
            let reading: Vec<_> = keys.elements.iter().enumerate().filter(|(_, it)| it.field == field).collect();
            groups.extend(reading.chunks(GROUP_SIZE).map(|elements| Group {
                field,
                elements: elements.iter().map(|&(at, element)| (at, Candidates::new(element))).collect(),
                has_transform: elements.iter().any(|(_, element)| element.has_transform()),
                remembered: HashMap::default(),
            }));
        }
        groups
    }

    fn read(&mut self, keys: &Keys, field: &Field, rows: &Range<usize>) -> Vec<Presence> {
        let mut presence = Vec::with_capacity(rows.len());
        for chunk in &field.chunks {
            presence.extend((rows.start.max(chunk.rows.start)..rows.end.min(chunk.rows.end)).map(|row| {
                let mut values = chunk.get(row);
                match values.next() {
                    None => 0,
                    Some(value) if values.len() > 0 || value.len() > fuzzy::MAX_UNITS => UNUSUAL,
                    Some(value) if !keys.reads(self.field, value) => 0,
                    Some(value) if self.has_transform => self.recall(keys, value, chunk.short(row)),
                    Some(_) => !UNUSUAL,
                }
            }));
        }
        presence
    }

    #[inline]
    fn recall(&mut self, keys: &Keys, value: &str, short: Short) -> Presence {
        self.remembered.get(&short.bits()).copied().unwrap_or_else(|| {
            let presence = self.transform(keys, value);
            if short != Short::NONE && self.remembered.len() < MAX_REMEMBERED {
                self.remembered.insert(short.bits(), presence);
            }
            presence
        })
    }

    #[inline(never)]
    fn transform(&mut self, keys: &Keys, value: &str) -> Presence {
        let mut presence = 0;
        for (bit, (_, candidates)) in self.elements.iter_mut().enumerate() {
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
