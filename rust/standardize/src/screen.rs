//! The rules that read more than one value: shared values, and a first name beside a listed last name.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;

use arrow_array::{Array, ArrayRef, StringArray};
use foldhash::HashSet;
use samewise_text::column::TASK_ROWS;
use samewise_text::unicode::nfc;
use samewise_text::workers::{Cancelled, Workers};
use smallvec::SmallVec;

use crate::field::{Chunk, Field, FieldBuilder};

/// Values to take out of a field, in order: each as its row and its place among that row's values.
pub struct Drops(pub(crate) Vec<(usize, u32)>);

/// The two fields that tell people apart. Either may be absent from the file.
pub struct People<'a> {
    pub first_names: Option<&'a Field>,
    pub birth_dates: Option<&'a Field>,
}

/// One value in one row.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sighting {
    pub hash: u32,
    pub member: u32,
    pub row: usize,
}

/// Finds the values that more than `limit` people hold.
pub fn shared_values(field: &Field, people: &People, limit: usize, workers: &Workers) -> Result<Drops, Cancelled> {
    // Equal values fall in one partition, which is small enough to be counted in cache.
    let partitions = field.rows().div_ceil(TASK_ROWS).clamp(1, 1024).next_power_of_two();
    let hasher = foldhash::fast::RandomState::default();
    let observed = workers.map(&field.chunks, |chunk| observe(chunk, partitions, &hasher))?;
    let decided = workers.map(&Vec::from_iter(0..partitions), |&partition| {
        let frequent = frequent(observed.iter().map(|chunk| chunk[partition].as_slice()), limit);
        decide(frequent, field, people, limit)
    })?;
    let mut drops = decided.concat();
    drops.sort_unstable();
    Ok(Drops(drops))
}

fn observe(chunk: &Chunk, partitions: usize, hasher: &impl BuildHasher) -> Vec<Vec<Sighting>> {
    let expected = chunk.rows.len() / partitions;
    let mut observed: Vec<_> = (0..partitions).map(|_| Vec::with_capacity(expected + expected / 8)).collect();
    chunk.for_each(|row, member, value| {
        let mut state = hasher.build_hasher();
        state.write(value);
        let hash = state.finish();
        observed[(hash >> 32) as usize & (partitions - 1)].push(Sighting { hash: hash as u32, member, row });
    });
    observed
}

/// Every sighting of a value on more rows than `limit`, and a few others.
pub(crate) fn frequent<'a>(sightings: impl Iterator<Item = &'a [Sighting]> + Clone, limit: usize) -> Vec<Sighting> {
    let slots = (sightings.clone().map(<[_]>::len).sum::<usize>() * 8).next_power_of_two();
    let slot = |sighting: &Sighting| sighting.hash as usize & (slots - 1);
    let mut counts = vec![0u8; slots];
    sightings.clone().flatten().for_each(|it| counts[slot(it)] = counts[slot(it)].saturating_add(1));
    let fewest = u8::try_from(limit.saturating_add(1)).unwrap_or(u8::MAX);
    let mut frequent = Vec::new();
    sightings.flatten().filter(|it| counts[slot(it)] >= fewest).for_each(|it| frequent.push(*it));
    frequent
}

fn decide(mut sightings: Vec<Sighting>, field: &Field, people: &People, limit: usize) -> Vec<(usize, u32)> {
    let value = |sighting: &Sighting| field.get(sighting.row).nth(sighting.member as usize);
    let (mut drops, mut persons) = (Vec::new(), Vec::new());
    for_each_value(&mut sightings, limit, value, |holders| {
        let person = |it: &Sighting| (part(people.first_names, it.row), part(people.birth_dates, it.row));
        if are_more_people_than(limit, holders.iter().map(person), &mut persons) {
            drops.extend(holders.iter().map(|sighting| (sighting.row, sighting.member)));
        }
    });
    drops
}

/// Calls `visit` with the sightings of each value that has more than `limit`.
pub(crate) fn for_each_value<V: Ord>(
    sightings: &mut [Sighting],
    limit: usize,
    value: impl Fn(&Sighting) -> V,
    mut visit: impl FnMut(&[Sighting]),
) {
    sightings.sort_unstable_by_key(|sighting| sighting.hash);
    for same_hash in sightings.chunk_by_mut(|a, b| a.hash == b.hash).filter(|group| group.len() > limit) {
        // The hash only brings rows together. The values themselves decide.
        let first = value(&same_hash[0]);
        if same_hash[1..].iter().all(|other| value(other) == first) {
            visit(same_hash);
            continue;
        }
        same_hash.sort_unstable_by_key(&value);
        same_hash.chunk_by(|a, b| value(a) == value(b)).filter(|group| group.len() > limit).for_each(&mut visit);
    }
}

/// A first name or birth date: empty if missing, sorted if a split gave several.
type Part<'a> = SmallVec<[&'a str; 1]>;

pub(crate) fn part(field: Option<&Field>, row: usize) -> Part<'_> {
    let Some(mut values) = field.map(|field| field.get(row)) else { return Part::new() };
    if values.len() <= 1 {
        return values.next().map_or_else(Part::new, |value| Part::from_buf([value]));
    }
    let mut part: Part = values.collect();
    part.sort_unstable();
    part
}

/// Whether `holders` are more than `limit` people. `persons` is working memory.
pub(crate) fn are_more_people_than<T, P: Ord + Hash + Deref<Target = [T]>>(
    limit: usize,
    holders: impl Iterator<Item = (P, P)>,
    persons: &mut Vec<(P, P)>,
) -> bool {
    persons.clear();
    // Merging as they come keeps the list short for one person's many rows, and settles a filler within its first few.
    let mut merge_at = 64;
    for holder in holders {
        persons.push(holder);
        if persons.len() == merge_at {
            merge(persons);
            // Only complete records are sure to count: a later one can absorb two that lack a part.
            if persons.iter().filter(is_complete).count() > limit {
                return true;
            }
            merge_at = merge_at.max(2 * persons.len());
        }
    }
    merge(persons);
    count_people(persons) > limit
}

fn merge<P: Ord>(persons: &mut Vec<P>) {
    persons.sort_unstable();
    persons.dedup();
}

fn is_complete<T, P: Deref<Target = [T]>>((name, date): &&(P, P)) -> bool {
    !name.is_empty() && !date.is_empty()
}

/// A record that lacks a part is the same person as any complete record that agrees with the rest of it.
fn count_people<T, P: Ord + Hash + Deref<Target = [T]>>(persons: &[(P, P)]) -> usize {
    let complete = || persons.iter().filter(is_complete);
    let mut people = complete().count();
    if people < persons.len() {
        let (names, dates): (HashSet<_>, HashSet<_>) = complete().map(|(name, date)| (name, date)).unzip();
        let stands_alone = |(name, date): &&(P, P)| match (name.is_empty(), date.is_empty()) {
            (false, true) => !names.contains(name),
            (true, false) => !dates.contains(date),
            _ => false,
        };
        people += persons.iter().filter(stands_alone).count();
    }
    people.max(1)
}

/// Finds the `listed` values of `field` in the rows where `last_names` holds one of `listed_last_names`.
pub fn beside_last_names(
    field: &Field,
    listed: &[String],
    last_names: &Field,
    listed_last_names: &[String],
    workers: &Workers,
) -> Result<Drops, Cancelled> {
    let normalized = |list: &[String]| list.iter().map(|text| nfc(text).into_owned()).collect::<HashSet<_>>();
    let (listed, listed_last_names) = (normalized(listed), normalized(listed_last_names));
    // Most names differ from every listed one in their length or their first byte.
    let sketch = |name: &[u8]| (name.len() % 32) << 5 | name.first().map_or(0, |byte| usize::from(byte % 32));
    let mut is_sketched = [false; 1 << 10];
    listed_last_names.iter().for_each(|name| is_sketched[sketch(name.as_bytes())] = true);
    let drops = workers.map(&last_names.chunks, |chunk| {
        let (is_ascii, mut rows) = (chunk.is_ascii(), Vec::new());
        chunk.for_each(|row, _, name| {
            let may_be_listed = !is_ascii || is_sketched[sketch(name)];
            if may_be_listed && listed_last_names.contains(&*nfc(&String::from_utf8_lossy(name))) {
                rows.push(row);
            }
        });
        rows.dedup();
        let rows = rows.into_iter();
        let values = rows.flat_map(|row| (0..).zip(field.get(row)).map(move |(member, value)| ((row, member), value)));
        values.filter(|(_, value)| listed.contains(&*nfc(value))).map(|(place, _)| place).collect::<Vec<_>>()
    })?;
    Ok(Drops(drops.concat()))
}

impl Drops {
    /// Every value that `field` has in the rows of these drops.
    pub fn same_rows_of(&self, field: &Field) -> Drops {
        let rows = self.0.chunk_by(|a, b| a.0 == b.0).map(|drops| drops[0].0);
        Drops(rows.flat_map(|row| (0..field.get(row).len() as u32).map(move |member| (row, member))).collect())
    }

    /// The field without these values, and the number of rows that this left null.
    ///
    /// The buffers are rebuilt: a value that was only marked null would still be written to an Arrow file.
    pub fn mask(&self, field: &Field, workers: &Workers) -> Result<(Vec<ArrayRef>, usize), Cancelled> {
        let masked = workers.map_with(
            &field.chunks,
            || FieldBuilder::new(field.is_list),
            |builder, chunk| {
                let first_at = |row: usize| self.0.partition_point(|drop| drop.0 < row);
                mask_chunk(chunk, &self.0[first_at(chunk.rows.start)..first_at(chunk.rows.end)], builder)
            },
        )?;
        let emptied = masked.iter().map(|(_, emptied)| emptied).sum();
        Ok((masked.into_iter().flat_map(|(chunks, _)| chunks).collect(), emptied))
    }
}

fn mask_chunk(chunk: &Chunk, drops: &[(usize, u32)], builder: &mut FieldBuilder) -> (Vec<ArrayRef>, usize) {
    if drops.is_empty() {
        return (vec![chunk.array.clone()], 0);
    }
    if let Some(values) = chunk.single_values() {
        return mask_rows(values, drops.iter().map(|(row, _)| row - chunk.rows.start), builder);
    }
    let (mut drops, mut emptied) = (drops.iter().peekable(), 0);
    for row in chunk.rows.clone() {
        let (values, mut has_value) = (chunk.get(row), false);
        let had_value = values.len() > 0;
        for (member, value) in (0..).zip(values) {
            if drops.next_if_eq(&&(row, member)).is_none() {
                builder.values.push(value.as_bytes());
                has_value = true;
            }
        }
        emptied += usize::from(had_value && !has_value);
        builder.end_row(has_value);
    }
    (builder.take_chunks(), emptied)
}

/// Copies the values between `rows` a run at a time, and makes those rows null.
fn mask_rows(
    values: &StringArray,
    rows: impl Iterator<Item = usize>,
    builder: &mut FieldBuilder,
) -> (Vec<ArrayRef>, usize) {
    let mut nulls: Vec<usize> = rows.filter(|&row| values.is_valid(row)).collect();
    let mut next = 0;
    for &row in &nulls {
        builder.values.extend_between(&values.offsets()[next..=row], values.value_data());
        builder.values.commit(0);
        next = row + 1;
    }
    builder.values.extend_between(&values.offsets()[next..], values.value_data());
    let emptied = nulls.len();
    values.nulls().into_iter().for_each(|valid| nulls.extend((!valid.inner()).set_indices()));
    builder.end_rows(values.len(), nulls.into_iter());
    (builder.take_chunks(), emptied)
}
