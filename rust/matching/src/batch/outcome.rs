//! What a run found, by row.

use std::collections::BTreeMap;

use foldhash::HashSet;
use samewise_text::workers::Workers;
use serde::Serialize;

use super::cluster::{Clusters, Fate};
use super::edges::Link;
use super::units::Units;
use crate::ids;
use crate::matcher::{Matcher, Reason, Verdict};
use crate::profile::Profile;
use crate::score::{Decision, matchscore};

/// A cluster of more rows lists only the pairs that connect it.
const MOST_ROWS_LISTED_IN_FULL: u32 = 30;

pub struct Outcome {
    pub cluster_of_row: Vec<u32>,
    /// For each cluster, a hash of one member's content.
    pub cluster_ids: Vec<u64>,
    /// For each row, one row of its connected component. No decision about a row looks beyond that.
    pub component_of_row: Vec<u32>,
    /// Whether any two rows have the same content.
    pub has_copies: bool,
    pub pairs: Vec<Pair>,
    pub profile: Profile,
    pub summary: Summary,
}

/// Two rows, the lower first. `decision` is never `NoMatch`.
#[derive(Clone, Copy)]
pub struct Pair {
    pub left: u32,
    pub right: u32,
    pub weight: f32,
    pub decision: Decision,
    /// Whether the two ended in one cluster.
    pub linked: bool,
    pub reason: Option<Reason>,
}

#[derive(Serialize)]
pub struct Summary {
    pub rows: usize,
    pub distinct_records: usize,
    pub blank_rows: usize,
    #[serde(flatten)]
    work: Work,
    pub clusters: usize,
    pub largest_cluster: u32,
    pub linked_pairs: usize,
    pub review_pairs: usize,
    /// Of those, the pairs whose record fits another about equally.
    pub ties: usize,
    pub households: bool,
    /// Each size, rising, with the clusters that have it.
    pub cluster_sizes: Vec<(u32, usize)>,
    /// The matchscores at which a review and a match start.
    pub score_thresholds: [u8; 2],
}

/// What was compared. It counts distinct records, and not their copies.
#[derive(Serialize)]
pub(super) struct Work {
    compared_pairs: u64,
    blocks: Vec<Block>,
    /// The pairs at each matchscore, without those that are dismissed as far below review.
    scores: Vec<u64>,
    dismissed_pairs: u64,
}

/// A key method, its largest block, and the pairs that it made.
#[derive(Serialize)]
pub struct Block {
    pub method: String,
    pub largest: usize,
    pub pairs: u64,
}

impl Work {
    pub fn new(compared_pairs: u64, blocks: Vec<Block>, links: &[Link]) -> Work {
        let mut scores = vec![0; 101];
        links.iter().for_each(|link| scores[usize::from(link.verdict.matchscore)] += 1);
        Work { compared_pairs, blocks, scores, dismissed_pairs: compared_pairs - links.len() as u64 }
    }
}

impl Outcome {
    pub(super) fn new(
        matcher: &Matcher,
        units: &Units,
        clusters: &Clusters,
        components: &[u32],
        work: Work,
        workers: &Workers,
    ) -> Self {
        let mut sizes = Sizes { rows: vec![0; units.len()], units: vec![0; units.len()] };
        for (unit, &root) in (0..).zip(&clusters.roots) {
            sizes.rows[root as usize] += units.rows(unit).len() as u32;
            sizes.units[root as usize] += 1;
        }
        let listing = || {
            let blank = units.by_address.iter().filter(|&&unit| units.record(unit).is_blank());
            (listed_pairs(matcher, units, clusters, &sizes), blank.map(|&unit| units.rows(unit).len()).sum())
        };
        let (by_row, (pairs, blank_rows)) =
            workers.both(units.len(), || ByRow::new(matcher, units, &clusters.roots, components, &sizes), listing);
        let ByRow { cluster_of_row, component_of_row, cluster_ids, cluster_sizes } = by_row;

        let count = |is_counted: fn(&Pair) -> bool| pairs.iter().filter(|pair| is_counted(pair)).count();
        let summary = Summary {
            rows: units.row_count(),
            distinct_records: units.len(),
            blank_rows,
            work,
            clusters: cluster_ids.len(),
            largest_cluster: cluster_sizes.last().map_or(1, |largest| largest.0),
            linked_pairs: count(|pair| pair.linked),
            review_pairs: count(|pair| !pair.linked),
            ties: count(|pair| pair.reason == Some(Reason::Ambiguous)),
            households: matcher.profile().households,
            cluster_sizes,
            score_thresholds: [matcher.scorer.thresholds.review, matcher.scorer.thresholds.matched].map(matchscore),
        };
        let has_copies = units.len() < units.row_count() || units.hashes.windows(2).any(|it| it[0] == it[1]);
        let profile = matcher.profile().clone();
        Outcome { has_copies, cluster_of_row, cluster_ids, component_of_row, pairs, profile, summary }
    }
}

/// Of each cluster, at its root.
struct Sizes {
    rows: Vec<u32>,
    units: Vec<u32>,
}

/// How the copies of a unit compare, and whether they are one cluster. Those too thin to match each have their own.
fn among_copies(matcher: &Matcher, units: &Units, unit: u32, units_in_cluster: u32) -> (Option<Verdict>, bool) {
    let has_copies = units.rows(unit).len() > 1 && !units.is_link();
    let own = has_copies.then(|| matcher.compare(units.record(unit), units.record(unit)));
    (own, units_in_cluster > 1 || own.is_some_and(|own| own.decision == Decision::Match))
}

struct ByRow {
    cluster_of_row: Vec<u32>,
    component_of_row: Vec<u32>,
    cluster_ids: Vec<u64>,
    cluster_sizes: Vec<(u32, usize)>,
}

impl ByRow {
    fn new(matcher: &Matcher, units: &Units, roots: &[u32], components: &[u32], sizes: &Sizes) -> ByRow {
        let (mut cluster_of_row, mut component_of_row) = (vec![0; units.row_count()], vec![0; units.row_count()]);
        let (mut cluster_ids, mut cluster_sizes) = (Vec::new(), BTreeMap::new());
        let (mut cluster_of_root, mut copies) = (vec![u32::MAX; units.len()], 0);
        for (unit, &root) in (0..).zip(roots) {
            let (hash, root) = (units.hashes[unit as usize], root as usize);
            // Clusters of identical content are told apart by their number.
            copies = if unit > 0 && units.hashes[unit as usize - 1] == hash { copies } else { 0 };
            let mut new_cluster = |size: u32| {
                cluster_ids.push(ids::founded_by(hash, copies));
                *cluster_sizes.entry(size).or_default() += 1;
                copies += 1;
                cluster_ids.len() as u32 - 1
            };
            let (_, holds_together) = among_copies(matcher, units, unit, sizes.units[root]);
            if holds_together && cluster_of_root[root] == u32::MAX {
                cluster_of_root[root] = new_cluster(sizes.rows[root]);
            }
            for &row in units.rows(unit) {
                cluster_of_row[row as usize] = if holds_together { cluster_of_root[root] } else { new_cluster(1) };
                component_of_row[row as usize] = units.rows(components[unit as usize])[0];
            }
        }
        ByRow { cluster_of_row, component_of_row, cluster_ids, cluster_sizes: Vec::from_iter(cluster_sizes) }
    }
}

fn listed_pairs(matcher: &Matcher, units: &Units, clusters: &Clusters, sizes: &Sizes) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (unit, &root) in (0..).zip(&clusters.roots).filter(|&(unit, _)| units.rows(unit).len() > 1) {
        let (rows, (own, linked)) = (units.rows(unit), among_copies(matcher, units, unit, sizes.units[root as usize]));
        if let Some(own) = own.filter(|own| linked || own.decision != Decision::NoMatch) {
            let firsts = if sizes.rows[root as usize] <= MOST_ROWS_LISTED_IN_FULL { rows.len() } else { 1 };
            for (at, &left) in rows[..firsts].iter().enumerate() {
                pairs.extend(rows[at + 1..].iter().map(|&right| Pair::new(left, right, own, linked, None)));
            }
        }
    }
    // What a reviewer has kept apart needs no review, unless a reviewer has also joined it.
    let roots_of = |ends: [u32; 2]| ends.map(|unit| clusters.roots[unit as usize]);
    let apart = units.decisions.different.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
    let apart: HashSet<_> = apart.map(roots_of).collect();
    for fate @ Fate { link, .. } in &clusters.links {
        if link.verdict.reason == Some(Reason::Same) || !apart.contains(&roots_of([link.a, link.b])) {
            list_pairs(fate, units, &clusters.roots, &sizes.rows, &mut pairs);
        }
    }
    pairs.sort_unstable_by_key(|pair| u64::from(pair.left) << 32 | u64::from(pair.right));
    pairs
}

fn list_pairs(
    &Fate { link, joined, refused }: &Fate,
    units: &Units,
    roots: &[u32],
    rows_in: &[u32],
    pairs: &mut Vec<Pair>,
) {
    let (root_a, root_b) = (roots[link.a as usize], roots[link.b as usize]);
    let linked = root_a == root_b;
    let is_small = rows_in[root_a as usize].max(rows_in[root_b as usize]) <= MOST_ROWS_LISTED_IN_FULL;
    if !joined && (link.verdict.decision == Decision::NoMatch || (linked && !is_small)) {
        return;
    }
    for (at_a, &a) in units.rows(link.a).iter().enumerate() {
        // In a link the copies of a record are connected only through the other file.
        let partners = match () {
            _ if is_small || (at_a == 0 && joined && units.is_link()) => usize::MAX,
            _ => usize::from(at_a == 0 || (joined && units.is_link())),
        };
        pairs.extend(units.rows(link.b).iter().take(partners).map(|&b| Pair::new(a, b, link.verdict, linked, refused)));
    }
}

impl Pair {
    fn new(a: u32, b: u32, verdict: Verdict, linked: bool, refused: Option<Reason>) -> Pair {
        let is_overruled = !linked && verdict.decision == Decision::Match;
        Pair {
            left: a.min(b),
            right: a.max(b),
            weight: verdict.weight,
            decision: if is_overruled { Decision::Review } else { verdict.decision.max(Decision::Review) },
            linked,
            reason: if is_overruled || (!linked && refused == Some(Reason::Ambiguous)) {
                refused
            } else {
                verdict.reason
            },
        }
    }
}
