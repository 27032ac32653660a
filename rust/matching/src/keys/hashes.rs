//! Keys as hashes. A hash is the same on every platform, and differs from method to method.

use smallvec::SmallVec;

use super::KeyMethod;
use super::column::{BATCH_ROWS, Column, NO_PIECE, distinct_segments, fill};
use super::method::MAX_SEGMENTS;
use super::parts::Segment;
use super::values::Values;
use crate::hash;
use crate::record::Record;

/// A key's hash, and the place of its record.
pub(super) type Key = (u64, u32);

/// Sets `keys` to each way of taking one piece of a row from every column. Every row's first key comes before the others.
pub(super) fn combine(seed: u64, columns: &[&Column], keys: &mut Vec<Key>) {
    match *columns {
        [a] => combine_exactly(seed, [a], keys),
        [a, b] => combine_exactly(seed, [a, b], keys),
        [a, b, c] => combine_exactly(seed, [a, b, c], keys),
        _ => unreachable!("a method has one to {MAX_SEGMENTS} segments"),
    }
}

fn combine_exactly<const N: usize>(seed: u64, columns: [&Column; N], keys: &mut Vec<Key>) {
    let rows = columns[0].firsts.len();
    let firsts = columns.map(|column| &column.firsts[..rows]);
    let key = |pieces: [u64; N]| pieces.into_iter().fold(seed, hash::followed);
    let has_key = |row: usize| firsts.iter().fold(true, |all, column| all & (column[row] != NO_PIECE));
    keys.resize(rows, (0, 0));
    let mut len = 0;
    for row in 0..rows {
        // Written even for a row with no key, since which rows those are cannot be predicted.
        keys[len] = (key(firsts.map(|column| column[row])), row as u32);
        len += usize::from(has_key(row));
    }
    keys.truncate(len);

    let mut rest = columns.map(|column| column.others.as_slice());
    while let Some(row) = rest.iter().filter_map(|others| Some(others.first()?.0)).min() {
        let others: [_; N] = std::array::from_fn(|at| {
            let own;
            (own, rest[at]) = rest[at].split_at(rest[at].iter().take_while(|it| it.0 == row).count());
            own
        });
        let mut taken = [0; N];
        while let Some(turning) = (0..N).rfind(|&at| taken[at] < others[at].len()).filter(|_| has_key(row as usize)) {
            taken = std::array::from_fn(|at| if at > turning { 0 } else { taken[at] + usize::from(at == turning) });
            let piece = |at: usize| taken[at].checked_sub(1).map_or(firsts[at][row as usize], |it| others[at][it].1);
            keys.push((key(std::array::from_fn(piece)), row));
        }
    }
}

/// One thread's means of hashing the keys of some methods. It reads a part that they share once.
pub struct KeyHasher<'m> {
    methods: &'m [KeyMethod],
    segments: Vec<Segment>,
    /// For each method, the places of its segments.
    places: Vec<SmallVec<[usize; MAX_SEGMENTS]>>,
    columns: Vec<Column>,
    values: Values,
    keys: Vec<Key>,
}

impl<'m> KeyHasher<'m> {
    pub fn new(methods: &'m [KeyMethod]) -> Self {
        let segments = distinct_segments(methods);
        let place = |own: &Segment| segments.iter().position(|it| it == own);
        let places = methods.iter().map(|method| method.segments().iter().filter_map(place).collect()).collect();
        let columns = vec![Column::default(); segments.len()];
        KeyHasher { methods, segments, places, columns, values: Values::default(), keys: Vec::new() }
    }

    /// Visits the place of the method, the place of the record and the hash, for each distinct key.
    ///
    /// The keys of one record and method come in the order of their text forms.
    #[inline]
    pub fn for_each(&mut self, records: &[Record], mut visit: impl FnMut(usize, usize, u64)) {
        for (first, records) in (0..).step_by(BATCH_ROWS).zip(records.chunks(BATCH_ROWS)) {
            self.columns.iter_mut().for_each(Column::clear);
            fill(&self.segments, &mut self.columns, records, &mut self.values);
            for (at, (method, places)) in self.methods.iter().zip(&self.places).enumerate() {
                let columns: SmallVec<[_; MAX_SEGMENTS]> = places.iter().map(|&place| &self.columns[place]).collect();
                combine(method.seed(), &columns, &mut self.keys);
                self.keys.iter().for_each(|&(hash, row)| visit(at, first + row as usize, hash));
            }
        }
    }
}
