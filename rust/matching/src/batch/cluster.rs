//! From scored pairs to clusters that one bad pair cannot chain together.

use foldhash::{HashMap, HashSet};
use samewise_text::workers::{Cancelled, Workers};
use smallvec::{SmallVec, smallvec};

use super::edges::{Edges, Link};
use super::pooled::{Judgement, judge};
use super::sets::Sets;
use super::units::Units;
use crate::levels::Level;
use crate::matcher::{Matcher, Reason, Verdict, identifiers};
use crate::record::{Form, Record};
use crate::score::Decision;

/// The members that speak for a cluster.
const SPEAKERS: usize = 6;
/// A rival within this many bits fits about equally.
pub const TIE_BITS: f32 = 1.0;
/// Sam is as good a name for Samantha as for Samuel, though only one is a listed nickname and so weighs more.
const SHORT_NAME_TIE_BITS: f32 = 8.0;
const SHORT_FORMS: [Level; 4] = [Level::Variant, Level::Abbreviated, Level::Initial, Level::Lookalike];
/// Nearer the threshold, conflicts that each pair can bear may add up to too much.
const UNANIMOUS_BITS: f32 = 8.0;
const MOST_RIVALS: usize = 4;
const TASK_LINKS: usize = 1024;
/// Rows that are counted as one party between rounds of calibration must be at least this sure.
const PROVISIONAL_BITS: f32 = 3.0;

pub struct Clusters {
    /// For each unit, a unit of its cluster that is the same for all of them.
    pub roots: Vec<u32>,
    pub links: Vec<Fate>,
}

impl Clusters {
    pub fn new(links: Vec<Fate>, units: &Units) -> Self {
        Clusters { roots: components(links.iter().filter(|it| it.joined).map(|it| it.link.ends()), units), links }
    }
}

/// A link, and what became of it.
#[derive(Clone, Copy)]
pub struct Fate {
    pub link: Link,
    pub joined: bool,
    pub refused: Option<Reason>,
}

pub fn strongest_first(links: &[Link]) -> Vec<Fate> {
    let mut fates: Vec<_> = links.iter().map(|&link| Fate { link, joined: false, refused: None }).collect();
    fates.sort_by(|x, y| y.link.verdict.weight.total_cmp(&x.link.verdict.weight));
    fates
}

/// For each unit, a unit that is the same for all that `links` connect.
pub fn components(links: impl Iterator<Item = (u32, u32)>, units: &Units) -> Vec<u32> {
    let mut sets = Sets::new(units.len());
    for (a, b) in links {
        let (a, b) = (sets.root(a), sets.root(b));
        if a != b {
            sets.join(a, b);
        }
    }
    sets.into_roots()
}

/// Rough clusters, good enough to count frequencies by.
pub fn provisional(edges: &Edges, matcher: &Matcher, units: &Units, workers: &Workers) -> Result<Vec<u32>, Cancelled> {
    let is_sure = |link: Link| link.verdict.decision == Decision::Match && link.verdict.weight >= PROVISIONAL_BITS;
    let sure = edges.picked(matcher, workers, |link| is_sure(link).then_some(link.ends()))?;
    Ok(components(sure.into_iter().flatten(), units))
}

pub fn cluster(
    matcher: &Matcher,
    units: &Units,
    mut links: Vec<Link>,
    component: &[u32],
    workers: &Workers,
) -> Result<Clusters, Cancelled> {
    // No decision reaches beyond a connected component, so each task takes some whole ones.
    let of = |link: &Link| component[link.a as usize];
    radsort::sort_by_cached_key(&mut links, of);
    let mut tasks = Vec::new();
    let mut rest = links.as_slice();
    while !rest.is_empty() {
        let last = of(&rest[TASK_LINKS.min(rest.len()) - 1]);
        tasks.extend(rest.split_off(..rest.partition_point(|link| of(link) <= last)));
    }
    let fates = workers.map(&tasks, |links| {
        let (mut fates, mut doubtful) = (Vec::with_capacity(links.len()), Vec::new());
        for links in links.chunk_by(|a, b| of(a) == of(b)) {
            if is_unanimous(links, matcher) {
                let hub = links[0].a;
                fates.extend(links.iter().map(|&link| Fate {
                    link,
                    joined: link.a == hub || link.b == hub,
                    refused: None,
                }));
            } else {
                doubtful.extend_from_slice(links);
            }
        }
        fates.extend(Merger::new(matcher, units, &doubtful).run());
        fates
    })?;
    Ok(Clusters::new(fates.concat(), units))
}

/// Whether a component is one match, or every two of its units match beyond doubt. Most are, and need no pooling.
fn is_unanimous(links: &[Link], matcher: &Matcher) -> bool {
    let is_sure = |link: &Link| link.verdict.weight >= matcher.scorer.thresholds.matched + UNANIMOUS_BITS;
    let has_every_pair = || {
        let mut ends: SmallVec<[u32; 32]> = links.iter().flat_map(|link| [link.a, link.b]).collect();
        ends.sort_unstable();
        ends.dedup();
        ends.len() * (ends.len() - 1) / 2 == links.len()
    };
    links.iter().all(|link| link.verdict.decision == Decision::Match)
        && (links.len() == 1 || (links.iter().all(is_sure) && has_every_pair()))
}

/// Merges strongest first. Within it, units are numbered from 0.
struct Merger<'a> {
    matcher: &'a Matcher,
    fates: Vec<Fate>,
    ends: Vec<(u32, u32)>,
    /// For each unit, its links, strongest first.
    links_of: Vec<SmallVec<[u32; 4]>>,
    sets: Sets,
    speakers: Vec<SmallVec<[Record<'a>; 2]>>,
    /// The members with an EID or an IEID, which hold for the whole cluster.
    eliminators: Vec<Vec<Record<'a>>>,
    /// For the few clusters that have any, their members' numbers from `Decisions::apart`.
    apart: HashMap<u32, HashSet<u32>>,
    /// The clusters in which a reviewer has joined two records.
    vouched: HashSet<u32>,
    records: Vec<Record<'a>>,
}

impl<'a> Merger<'a> {
    fn new(matcher: &'a Matcher, units: &Units<'a>, links: &[Link]) -> Self {
        let fates = strongest_first(links);
        let (mut numbers, mut members) = (HashMap::default(), Vec::new());
        let mut number = |unit: u32| {
            *numbers.entry(unit).or_insert_with(|| {
                members.push(unit);
                members.len() as u32 - 1
            })
        };
        let ends: Vec<_> = fates.iter().map(|fate| (number(fate.link.a), number(fate.link.b))).collect();
        let records: Vec<_> = members.iter().map(|&unit| units.record(unit)).collect();
        records.iter().for_each(|record| record.prefetch());
        let mut links_of = vec![SmallVec::new(); records.len()];
        for (at, &(a, b)) in (0..).zip(&ends) {
            links_of[a as usize].push(at);
            links_of[b as usize].push(at);
        }
        let eliminates = |record: &Record| Form::EIDS.iter().chain(&Form::IEIDS).any(|&form| record.has(form));
        let apart = numbers.iter().map(|(&unit, &number)| (number, units.decisions.apart(unit)));
        Merger {
            apart: apart.filter(|it| !it.1.is_empty()).map(|(at, it)| (at, it.iter().copied().collect())).collect(),
            matcher,
            fates,
            ends,
            links_of,
            sets: Sets::new(records.len()),
            speakers: records.iter().map(|&record| smallvec![record]).collect(),
            eliminators: records.iter().map(|&record| Some(record).into_iter().filter(eliminates).collect()).collect(),
            vouched: HashSet::default(),
            records,
        }
    }

    fn run(mut self) -> Vec<Fate> {
        // What two clusters were refused for stands until either grows. A later pass sees them grown.
        let mut refusals = HashMap::default();
        for _ in 0..2 {
            for at in 0..self.fates.len() {
                let (a, b) = (self.sets.root(self.ends[at].0), self.sets.root(self.ends[at].1));
                if a == b {
                    continue;
                }
                let state = |root| (root, self.sets.size(root));
                let key = (state(a.min(b)), state(a.max(b)));
                let refusal = refusals.get(&key).copied().or_else(|| self.refusal(at, a, b));
                self.fates[at].refused = refusal;
                match refusal {
                    Some(reason) => drop(refusals.insert(key, reason)),
                    None => self.join(at, a, b),
                }
            }
        }
        self.fates
    }

    /// Why the clusters at the two ends of a link stay apart, if they do.
    fn refusal(&mut self, at: usize, a: u32, b: u32) -> Option<Reason> {
        let own = self.fates[at].link.verdict;
        if self.are_decided_apart(a, b) {
            return Some(Reason::Different);
        }
        if matches!(own.reason, Some(Reason::Uid(_) | Reason::Same)) {
            return None;
        }
        let are_single = self.sets.size(a) == 1 && self.sets.size(b) == 1;
        let verdict = if are_single { own } else { self.judge(a, b).verdict };
        if verdict.decision != Decision::Match {
            return verdict.reason.or(Some(Reason::ClustersDisagree));
        }
        let (x, y) = self.ends[at];
        let is_torn = self.fits_a_rival(x, at, [a, b], verdict) || self.fits_a_rival(y, at, [b, a], verdict);
        is_torn.then_some(Reason::Ambiguous)
    }

    fn are_decided_apart(&self, a: u32, b: u32) -> bool {
        self.apart.get(&a).zip(self.apart.get(&b)).is_some_and(|(a, b)| !a.is_disjoint(b))
    }

    fn judge(&self, a: u32, b: u32) -> Judgement {
        let mut judgement = judge(self.matcher, &self.speakers[a as usize], &self.speakers[b as usize]);
        let (left, right) = (&self.eliminators[a as usize], &self.eliminators[b as usize]);
        let mut reasons = left.iter().flat_map(|&x| right.iter().filter_map(move |&y| identifiers(x, y)));
        let decided = self.are_decided_apart(a, b).then_some(Reason::Different);
        if let Some(reason) = decided.or_else(|| reasons.find(|reason| !matches!(reason, Reason::Uid(_)))) {
            judgement =
                Judgement { verdict: self.matcher.verdict(Some(reason), &[], 0.0), conflicts: true, ..judgement };
        }
        judgement
    }

    /// Whether the cluster of `unit` fits another about as well as `target`, where those two cannot be one party.
    fn fits_a_rival(&mut self, unit: u32, at: usize, [own, target]: [u32; 2], verdict: Verdict) -> bool {
        let lowest = self.fates[at].link.verdict.weight - SHORT_NAME_TIE_BITS;
        let (a, b) = self.ends[at];
        let is_vouched = self.vouched.contains(&own);
        // A decision takes a row out from among its copies, and only another decision can keep them from it.
        let are_copies =
            (is_vouched || self.vouched.contains(&target)) && self.records[a as usize] == self.records[b as usize];
        let mut rivals = SmallVec::<[u32; MOST_RIVALS]>::new();
        for &other in &self.links_of[unit as usize] {
            if self.fates[other as usize].link.verdict.weight < lowest || rivals.len() == MOST_RIVALS {
                break;
            }
            let (x, y) = self.ends[other as usize];
            let rival = self.sets.root(if x == unit { y } else { x });
            // The rival then fits only the other record of the decision, and the reviewer has accepted their conflict.
            let is_accepted = is_vouched && self.fates[other as usize].link.verdict.decision != Decision::Match;
            if (are_copies || is_accepted) && !self.are_decided_apart(target, rival) {
                continue;
            }
            if rival != own && rival != target && !rivals.contains(&rival) {
                rivals.push(rival);
            }
        }
        rivals.into_iter().any(|rival| {
            let between = self.judge(target, rival);
            between.conflicts && between.verdict.decision != Decision::Match && {
                let fit = self.judge(own, rival);
                let is_short = |judgement: &Judgement| SHORT_FORMS.contains(&judgement.given);
                if between.given != Level::Exact && is_short(&fit) && is_short(&self.judge(own, target)) {
                    fit.verdict.decision != Decision::NoMatch
                        && fit.verdict.weight >= verdict.weight - SHORT_NAME_TIE_BITS
                } else {
                    fit.verdict.decision == Decision::Match && fit.verdict.weight >= verdict.weight - TIE_BITS
                }
            }
        })
    }

    fn join(&mut self, at: usize, a: u32, b: u32) {
        self.fates[at].joined = true;
        let (kept, merged) = self.sets.join(a, b);
        if self.vouched.remove(&merged) || self.fates[at].link.verdict.reason == Some(Reason::Same) {
            self.vouched.insert(kept);
        }
        if let Some(apart) = self.apart.remove(&merged) {
            self.apart.entry(kept).or_default().extend(apart);
        }
        let (kept, merged) = (kept as usize, merged as usize);
        let newcomers = std::mem::take(&mut self.speakers[merged]);
        let speakers = &mut self.speakers[kept];
        speakers.extend(newcomers);
        if speakers.len() > SPEAKERS {
            // By hash, so that they are a fair sample, but a lone Jr or Twin A must not be outvoted.
            speakers.sort_by_cached_key(|it| (!it.has(Form::Suffix) && !it.has(Form::Sibling), it.content_hash()));
            speakers.truncate(SPEAKERS);
        }
        let ids = |record: Record<'a>| [Form::EIDS, Form::IEIDS].map(|forms| forms.map(|form| record.get(form)));
        for record in std::mem::take(&mut self.eliminators[merged]) {
            if !self.eliminators[kept].iter().any(|&known| ids(known) == ids(record)) {
                self.eliminators[kept].push(record);
            }
        }
    }
}
