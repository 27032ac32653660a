//! Giving each record at most one partner in the other file.

use super::cluster::{Clusters, TIE_BITS, strongest_first};
use super::edges::Link;
use super::units::Units;
use crate::matcher::{Matcher, Reason};
use crate::score::Decision;

const MOST_LEFTOVER_BITS: f32 = 3.0;
/// Counted as unmatched in each file, so that a small file's luck changes little.
const ASSUMED_LEFTOVERS: f32 = 100.0;

/// For each file, its records that match none, and all of them.
pub type Leftovers = [[usize; 2]; 2];

#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    /// Two partners fit about equally, so it gets neither.
    Torn,
    Taken,
}

/// Links strongest first.
pub fn pair_off(matcher: &Matcher, units: &Units, links: &[Link], leftovers: Option<Leftovers>) -> Clusters {
    let lowest = matcher.scorer.thresholds.matched - leftover_bits(leftovers.unwrap_or_else(|| count(units, links)));
    let is_good = |link: &Link| {
        link.verdict.decision == Decision::Match || (link.verdict.reason.is_none() && link.verdict.weight >= lowest)
    };
    let mut fates = strongest_first(links);
    let mut links_of = vec![smallvec::SmallVec::<[u32; 2]>::new(); units.len()];
    for (at, fate) in (0..).zip(&fates).filter(|(_, fate)| is_good(&fate.link)) {
        links_of[fate.link.a as usize].push(at);
        links_of[fate.link.b as usize].push(at);
    }
    let mut states = vec![State::Free; units.len()];
    for at in 0..fates.len() {
        let link = fates[at].link;
        let ends = [link.a as usize, link.b as usize];
        if !is_good(&link) {
            continue;
        }
        if ends.iter().any(|&unit| states[unit] == State::Taken) {
            fates[at].refused = Some(Reason::Outbid);
            continue;
        }
        let is_rival = |&other: &u32| {
            let rival = fates[other as usize].link;
            other as usize != at
                && rival.verdict.weight >= link.verdict.weight - TIE_BITS
                && [rival.a, rival.b].iter().all(|&unit| states[unit as usize] != State::Taken)
        };
        let torn = ends.map(|unit| states[unit] == State::Torn || links_of[unit].iter().any(is_rival));
        if torn.contains(&true) {
            fates[at].refused = Some(Reason::Ambiguous);
            ends.into_iter().zip(torn).filter(|it| it.1).for_each(|(unit, _)| states[unit] = State::Torn);
        } else {
            fates[at].joined = true;
            ends.into_iter().for_each(|unit| states[unit] = State::Taken);
        }
    }
    Clusters::new(fates, units)
}

/// Two records that have no better partner are, unless they match, both without one. The rarer that is in these files,
/// the more it speaks for the match.
fn leftover_bits(leftovers: Leftovers) -> f32 {
    let [left, right] =
        leftovers.map(|[left_over, all]| (left_over as f32 + ASSUMED_LEFTOVERS) / (all as f32 + ASSUMED_LEFTOVERS));
    (-(left * right).log2()).min(MOST_LEFTOVER_BITS)
}

fn count(units: &Units, links: &[Link]) -> Leftovers {
    let mut is_matched = vec![false; units.len()];
    for link in links.iter().filter(|link| link.verdict.decision == Decision::Match) {
        (is_matched[link.a as usize], is_matched[link.b as usize]) = (true, true);
    }
    [true, false].map(|is_left| {
        let side = || is_matched.iter().zip(0..).filter(|&(_, unit)| units.is_left(unit) == is_left);
        [side().filter(|it| !it.0).count(), side().count()]
    })
}
