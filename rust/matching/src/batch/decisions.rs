//! What a reviewer said of pairs of rows.

use foldhash::{HashMap, HashSet};

use super::edges::Link;
use crate::matcher::{CERTAIN, Reason, Verdict};
use crate::score::Decision;

#[derive(Clone, Copy)]
pub struct Decided {
    pub rows: [u32; 2],
    pub same: bool,
}

/// Above a shared UID, so that a reviewer's links are made first.
const SAME: Verdict =
    Verdict { weight: CERTAIN + 1.0, matchscore: 100, decision: Decision::Match, reason: Some(Reason::Same) };

/// The same by unit. A decided row is a unit of its own, since its copies may be other people.
#[derive(Default)]
pub struct Decisions {
    same: Vec<[u32; 2]>,
    pub different: Vec<[u32; 2]>,
    /// For a unit, its places in `different`.
    apart: HashMap<u32, Vec<u32>>,
}

/// For each decided row, a number from 1 that orders it among its copies.
pub fn ranks(decided: &[Decided]) -> HashMap<u32, usize> {
    let rows: Vec<_> = decided.iter().flat_map(|it| it.rows).collect();
    rows.into_iter().enumerate().map(|(at, row)| (row, at + 1)).collect()
}

impl Decisions {
    pub fn new(decided: &[Decided], unit_of: impl Fn(u32) -> u32) -> Decisions {
        let pairs = |same: bool| {
            let ends = decided.iter().filter(|it| it.same == same).map(|it| it.rows.map(&unit_of));
            let mut pairs: Vec<_> = ends.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]).collect();
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        };
        let mut decisions = Decisions { same: pairs(true), different: pairs(false), apart: HashMap::default() };
        for (at, ends) in (0..).zip(&decisions.different) {
            ends.iter().for_each(|&unit| decisions.apart.entry(unit).or_default().push(at));
        }
        decisions
    }

    /// Two clusters whose members have a number in common must stay apart.
    pub fn apart(&self, unit: u32) -> &[u32] {
        self.apart.get(&unit).map_or(&[], Vec::as_slice)
    }

    /// Replaces the links of decided pairs. Where a pair is called both, different holds.
    pub fn overrule(&self, links: &mut Vec<Link>) {
        let decided: HashSet<_> = self.same.iter().chain(&self.different).collect();
        if !decided.is_empty() {
            links.retain(|link| !decided.contains(&[link.a, link.b]));
        }
        let same = self.same.iter().filter(|ends| self.different.binary_search(ends).is_err());
        links.extend(same.map(|&[a, b]| Link { a, b, verdict: SAME }));
    }
}
