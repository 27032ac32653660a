//! Comparing the candidates, and keeping those that could be the same or related.

use samewise_text::workers::{Cancelled, Workers};

use super::candidates::{Candidates, Pair};
use super::units::Units;
use crate::levels::Agreement;
use crate::matcher::{Matcher, Reason, Verdict, identifiers};
use crate::score::Scorer;
use crate::snug;

/// A pair this many bits below even odds, of being the same and of being related, is forgotten.
const FORGOTTEN_BITS: f32 = -8.0;
/// Pairs this far below the review threshold still lead to a look at their two clusters.
const LEAD_BITS: f32 = 4.0;

#[derive(Clone, Copy)]
struct Kept {
    a: u32,
    b: u32,
    end: u32,
    rule_bits: f32,
    settled: Option<Reason>,
}

#[derive(Default)]
struct Chunk {
    kept: Vec<Kept>,
    agreements: Vec<Agreement>,
    compared: u64,
}

impl Chunk {
    fn iter(&self) -> impl Iterator<Item = (&Kept, &[Agreement])> {
        self.kept.iter().scan(0, |start, kept| {
            Some((kept, &self.agreements[std::mem::replace(start, kept.end as usize)..kept.end as usize]))
        })
    }
}

pub struct Edges {
    chunks: Vec<Chunk>,
    pub compared: u64,
}

/// A pair of units, scored.
#[derive(Clone, Copy)]
pub struct Link {
    pub a: u32,
    pub b: u32,
    pub verdict: Verdict,
}

impl Link {
    pub fn ends(&self) -> (u32, u32) {
        (self.a, self.b)
    }
}

impl Edges {
    /// `sieve` decides which pairs are kept.
    pub fn new(
        matcher: &Matcher,
        sieve: &Scorer,
        units: &Units,
        candidates: &Candidates,
        workers: &Workers,
    ) -> Result<Edges, Cancelled> {
        let tasks = Vec::from_iter(0..Candidates::tasks(units));
        let chunks = workers.map_with(&tasks, Vec::new, |pairs, &task| {
            candidates.pairs(task, units, pairs);
            compare(pairs, matcher, sieve, units)
        })?;
        Ok(Edges { compared: chunks.iter().map(|chunk| chunk.compared).sum(), chunks })
    }

    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.kept.len()).sum()
    }

    /// The pairs that no identifier settles.
    pub fn open(&self) -> impl Iterator<Item = (u32, u32, &[Agreement])> {
        let all = self.chunks.iter().flat_map(Chunk::iter);
        all.filter(|(kept, _)| kept.settled.is_none()).map(|(kept, agreements)| (kept.a, kept.b, agreements))
    }

    /// The pairs that are worth a look, in the units' order.
    pub fn links(&self, matcher: &Matcher, workers: &Workers) -> Result<Vec<Link>, Cancelled> {
        let lowest = matcher.scorer.thresholds.review - LEAD_BITS;
        Ok(self.picked(matcher, workers, |link| (link.verdict.weight >= lowest).then_some(link))?.concat())
    }

    /// What `pick` takes from each scored pair, in the units' order.
    pub fn picked<T: Send>(
        &self,
        matcher: &Matcher,
        workers: &Workers,
        pick: impl Fn(Link) -> Option<T> + Sync,
    ) -> Result<Vec<Vec<T>>, Cancelled> {
        workers.map(&self.chunks, |chunk| {
            let links = chunk.iter().map(|(kept, agreements)| Link {
                a: kept.a,
                b: kept.b,
                verdict: matcher.verdict(kept.settled, agreements, kept.rule_bits),
            });
            links.filter_map(&pick).collect()
        })
    }
}

fn compare(pairs: &[Pair], matcher: &Matcher, sieve: &Scorer, units: &Units) -> Chunk {
    let mut chunk = Chunk { compared: pairs.len() as u64, ..Chunk::default() };
    let lowest = FORGOTTEN_BITS.min(sieve.thresholds.review - LEAD_BITS);
    let records: Vec<_> =
        pairs.iter().map(|pair| <[u32; 2]>::from(pair.units()).map(|unit| units.record(unit))).collect();
    matcher.for_each_agreements(&records, |at, agreements| {
        let [x, y] = records[at];
        let (settled, rule_bits) = (identifiers(x, y), matcher.rule_bits(x, y));
        let odds = sieve.odds(agreements.iter().map(|&it| sieve.evidence(it)));
        let best = odds.against_unrelated + rule_bits - odds.against_related.min(0.0);
        if settled.map_or(best >= lowest, |reason| matches!(reason, Reason::Uid(_))) {
            let (a, b) = pairs[at].units();
            chunk.agreements.extend_from_slice(agreements);
            chunk.kept.push(Kept { a, b, end: chunk.agreements.len() as u32, rule_bits, settled });
        }
    });
    Chunk { kept: snug(&chunk.kept), agreements: snug(&chunk.agreements), ..chunk }
}
