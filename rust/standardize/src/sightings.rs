//! The shared-value screen for a file that is read in parts.
//!
//! Each part gives its values, with who holds them, as packed records in buckets. Equal values fall in one bucket, so
//! the buckets can wait on disk and be decided one at a time.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::{FixedState, RandomState};
use samewise_text::workers::{Cancelled, Workers};

use crate::field::Field;
use crate::screen::{Drops, People, Sighting, are_more_people_than, for_each_value, frequent, part};

const BUCKETS: usize = 128;
// UTF-8 has neither byte.
const END_OF_MEMBER: u8 = 0xFE;
const END_OF_NAME: u8 = 0xFF;

/// Returns the records of each bucket. A record is a value and then a person, each after its length.
pub fn observe(field: &Field, people: &People, workers: &Workers) -> Result<Vec<Vec<u8>>, Cancelled> {
    let hasher = FixedState::default();
    let observed = workers.map(&field.chunks, |chunk| {
        let expected = chunk.rows.len() * 48 / BUCKETS;
        let mut buckets: Vec<Vec<u8>> = (0..BUCKETS).map(|_| Vec::with_capacity(expected)).collect();
        let mut person = Vec::new();
        for row in chunk.rows.clone() {
            person.clear();
            push_part(&mut person, people.first_names, row);
            person.push(END_OF_NAME);
            push_part(&mut person, people.birth_dates, row);
            for value in chunk.get(row) {
                let bucket = &mut buckets[(hasher.hash_one(value) >> 32) as usize % BUCKETS];
                push_sized(bucket, value.as_bytes());
                push_sized(bucket, &person);
            }
        }
        buckets
    })?;
    Ok((0..BUCKETS).map(|at| Vec::from_iter(observed.iter().map(|chunk| chunk[at].as_slice())).concat()).collect())
}

fn push_part(person: &mut Vec<u8>, field: Option<&Field>, row: usize) {
    for member in part(field, row) {
        person.extend_from_slice(member.as_bytes());
        person.push(END_OF_MEMBER);
    }
}

fn push_sized(records: &mut Vec<u8>, bytes: &[u8]) {
    match u8::try_from(bytes.len()) {
        Ok(length) if length < u8::MAX => records.push(length),
        _ => {
            records.push(u8::MAX);
            records.extend_from_slice(&(bytes.len() as u64).to_le_bytes());
        }
    }
    records.extend_from_slice(bytes);
}

/// What [`push_sized`] put at the start of `records`, and the rest.
fn split_sized(records: &[u8]) -> (&[u8], &[u8]) {
    match records[0] {
        u8::MAX => {
            let (length, rest) = records[1..].split_first_chunk().expect("a length follows its mark");
            rest.split_at(u64::from_le_bytes(*length) as usize)
        }
        length => records[1..].split_at(length.into()),
    }
}

/// The values that more than `limit` people hold, given all the records of a bucket.
pub fn decide(records: &[u8], limit: usize) -> Vec<Box<[u8]>> {
    let hasher = RandomState::default();
    let (mut sightings, mut rest) = (Vec::new(), records);
    while !rest.is_empty() {
        let (value, person) = split_sized(rest);
        sightings.push(Sighting { hash: hasher.hash_one(value) as u32, member: 0, row: records.len() - rest.len() });
        rest = split_sized(person).1;
    }
    sightings = frequent(std::iter::once(sightings.as_slice()), limit);

    let value = |sighting: &Sighting| split_sized(&records[sighting.row..]).0;
    let person = |sighting: &Sighting| {
        let person = split_sized(split_sized(&records[sighting.row..]).1).0;
        let at = person.iter().position(|&byte| byte == END_OF_NAME).expect("every person has the mark");
        (&person[..at], &person[at + 1..])
    };
    let (mut shared, mut persons) = (Vec::new(), Vec::new());
    for_each_value(&mut sightings, limit, value, |holders| {
        if are_more_people_than(limit, holders.iter().map(person), &mut persons) {
            shared.push(value(&holders[0]).into());
        }
    });
    shared
}

/// The values that a screen drops.
#[derive(Default)]
pub struct SharedValues(pub HashSet<Box<[u8]>>);

impl SharedValues {
    /// Where they are in one part.
    pub fn drops(&self, field: &Field, workers: &Workers) -> Result<Drops, Cancelled> {
        let drops = workers.map(&field.chunks, |chunk| {
            let mut drops = Vec::new();
            chunk.for_each(|row, member, value| drops.extend(self.0.contains(value).then_some((row, member))));
            drops
        })?;
        Ok(Drops(drops.concat()))
    }
}
