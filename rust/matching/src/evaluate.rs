//! Counting how a run's clusters agree with labels.

use samewise_text::workers::{Cancelled, Workers};

use crate::keys::{KeyHasher, KeyMethod};
use crate::table::Prepared;

/// An entity's missed pairs are looked at one by one up to this many, and beyond it estimated from that many.
const MOST_EXAMINED: u64 = 100_000;

/// Rows are numbered through both tables of a link, in which only pairs across the two count.
pub enum Labels {
    /// Each row's entity. A row with none is left out.
    Entities(Vec<Option<u32>>),
    /// All of the true pairs.
    TruePairs(Vec<(u32, u32)>),
    /// Some pairs, with whether each is true. Others are left out.
    Judged(Vec<((u32, u32), bool)>),
}

/// Rows, each after its label.
type Rows<K> = [(K, u32)];

/// Counts of pairs.
#[derive(Debug, Default, PartialEq)]
pub struct Counts {
    pub found: u64,
    pub true_pairs: u64,
    pub correct: u64,
    /// True pairs that were not found and share no key.
    pub shared_no_key: u64,
}

/// Returns a test of whether two rows share a key.
pub fn key_test(methods: &[KeyMethod], table: &Prepared) -> impl FnMut(u32, u32) -> bool {
    let (mut hasher, mut keys) = (KeyHasher::new(methods), [Vec::new(), Vec::new()]);
    move |a, b| {
        keys.iter_mut().for_each(Vec::clear);
        hasher.for_each(&[a, b].map(|row| table.get(row as usize)), |_, row, key| keys[row].push(key));
        keys[0].iter().any(|key| keys[1].contains(key))
    }
}

pub struct Clusters<'a> {
    pub of_row: &'a [u32],
    pub left_rows: Option<usize>,
}

impl Clusters<'_> {
    /// `new_key_test` gives each thread a test of whether two rows share a key.
    pub fn score<T: FnMut(u32, u32) -> bool>(
        &self,
        labels: &Labels,
        new_key_test: impl Fn() -> T + Sync,
        workers: &Workers,
    ) -> Result<Counts, Cancelled> {
        match labels {
            Labels::Entities(entities) => self.against_entities(entities, new_key_test, workers),
            Labels::TruePairs(pairs) => {
                let counts = self.against_pairs(pairs.iter().map(|&pair| (pair, true)), new_key_test());
                Ok(Counts { found: self.pairs_within(&mut self.of_row.iter().zip(0..).collect::<Vec<_>>()), ..counts })
            }
            Labels::Judged(pairs) => Ok(self.against_pairs(pairs.iter().copied(), new_key_test())),
        }
    }

    fn together(&self, a: u32, b: u32) -> bool {
        self.of_row[a as usize] == self.of_row[b as usize]
    }

    /// The rows of a group that may be the first of a pair, and those that may be the second.
    fn sides<'a, K>(&self, group: &'a Rows<K>) -> (&'a Rows<K>, &'a Rows<K>) {
        self.left_rows.map_or((group, group), |left| group.split_at(group.partition_point(|it| (it.1 as usize) < left)))
    }

    /// Sorts `rows`, and counts the pairs that have one label.
    fn pairs_within<K: Ord>(&self, rows: &mut [(K, u32)]) -> u64 {
        rows.sort_unstable();
        let pairs = |group: &[(K, u32)]| match (self.left_rows, self.sides(group)) {
            (None, _) => group.len() as u64 * (group.len() as u64 - 1) / 2,
            (Some(_), (left, right)) => left.len() as u64 * right.len() as u64,
        };
        rows.chunk_by(|a, b| a.0 == b.0).map(pairs).sum()
    }

    fn against_entities<T: FnMut(u32, u32) -> bool>(
        &self,
        entities: &[Option<u32>],
        new_key_test: impl Fn() -> T + Sync,
        workers: &Workers,
    ) -> Result<Counts, Cancelled> {
        let mut by_entity: Vec<_> = entities.iter().zip(0..).filter_map(|(&it, row)| Some((it?, row))).collect();
        let cluster = |row: u32| self.of_row[row as usize];
        let found = self.pairs_within(&mut by_entity.iter().map(|it| (cluster(it.1), it.1)).collect::<Vec<_>>());
        let true_pairs = self.pairs_within(&mut by_entity);
        let groups: Vec<_> = by_entity.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1).collect();
        let tasks: Vec<_> = groups.chunks(1024).collect();
        let counted = workers.map_with(&tasks, new_key_test, |share_key, groups| {
            let counts = groups.iter().map(|group| {
                let mut rows: Vec<_> = group.iter().map(|it| (cluster(it.1), it.1)).collect();
                let correct = self.pairs_within(&mut rows);
                let missed = self.pairs_within(&mut group.to_vec()) - correct;
                (correct, if missed == 0 { 0 } else { self.keyless(group, missed, share_key) })
            });
            counts.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1))
        })?;
        let (correct, shared_no_key) = (counted.iter().map(|it| it.0).sum(), counted.iter().map(|it| it.1).sum());
        Ok(Counts { found, true_pairs, correct, shared_no_key })
    }

    fn keyless(&self, entity: &[(u32, u32)], missed: u64, share_key: &mut impl FnMut(u32, u32) -> bool) -> u64 {
        let (firsts, seconds) = self.sides(entity);
        let (width, all) = (seconds.len() as u64, firsts.len() as u64 * seconds.len() as u64);
        let (mut examined, mut keyless) = (0u128, 0u128);
        for at in (0..all).step_by(all.div_ceil(MOST_EXAMINED) as usize) {
            let (a, b) = (firsts[(at / width) as usize].1, seconds[(at % width) as usize].1);
            if a < b && !self.together(a, b) {
                examined += 1;
                keyless += u128::from(!share_key(a, b));
            }
        }
        (u128::from(missed) * keyless).checked_div(examined).unwrap_or(0) as u64
    }

    fn against_pairs(
        &self,
        pairs: impl Iterator<Item = ((u32, u32), bool)>,
        mut share_key: impl FnMut(u32, u32) -> bool,
    ) -> Counts {
        let mut pairs: Vec<_> = pairs.map(|((a, b), is_true)| (a.min(b), a.max(b), is_true)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut counts = Counts::default();
        for (a, b, is_true) in pairs.into_iter().filter(|pair| pair.0 != pair.1) {
            let is_found = self.together(a, b);
            counts.found += u64::from(is_found);
            counts.true_pairs += u64::from(is_true);
            counts.correct += u64::from(is_true && is_found);
            counts.shared_no_key += u64::from(is_true && !is_found && !share_key(a, b));
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only rows 0 and 2 share a key.
    fn score(left_rows: Option<usize>, labels: Labels) -> [u64; 4] {
        let clusters = Clusters { of_row: &[0, 0, 1, 0, 1], left_rows };
        let counts = clusters.score(&labels, || |a, b| (a, b) == (0, 2), &Workers::new(None, &|| Ok(()))).unwrap();
        [counts.found, counts.true_pairs, counts.correct, counts.shared_no_key]
    }

    #[test]
    fn unlabelled_rows_and_pairs_within_one_side_are_left_out() {
        let entities = || Labels::Entities(vec![Some(7), Some(7), Some(7), Some(8), None]);
        assert_eq!(score(None, entities()), [3, 3, 1, 1]);
        assert_eq!(score(Some(2), entities()), [2, 2, 0, 1]);
    }

    #[test]
    fn listed_pairs_count_once_in_either_order() {
        assert_eq!(score(None, Labels::TruePairs(vec![(1, 0), (0, 1), (1, 2)])), [4, 2, 1, 1]);
        assert_eq!(score(None, Labels::Judged(vec![((0, 1), true), ((2, 4), false), ((0, 2), true)])), [2, 2, 1, 0]);
    }
}
