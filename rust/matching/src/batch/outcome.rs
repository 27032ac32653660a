//! What a run found, by row.

use foldhash::HashSet;
use samewise_text::prefetch;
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
    /// The rows that are a cluster by themselves, though another row has the same content.
    pub lone_copies: Vec<u32>,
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
        let mut sizes = vec![Size::default(); units.len()];
        for (unit, &root) in (0..).zip(&clusters.roots) {
            sizes[root as usize].rows += units.rows(unit).len() as u32;
            sizes[root as usize].units += 1;
        }
        let listing = || listed_pairs(matcher, units, clusters, &sizes);
        let (by_row, pairs) =
            workers.both(units.len(), || ByRow::new(matcher, units, &clusters.roots, &sizes), listing);
        let ByRow { lone_copies, cluster_of_row, cluster_ids, cluster_sizes } = by_row;
        let of_unit = |(unit, &root): (u32, &u32)| std::iter::repeat_n(units.rows(root)[0], units.rows(unit).len());
        let component_of_row = units.by_row((0..).zip(components).flat_map(of_unit).collect());
        let blank_rows = units.blank_rows();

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
        let profile = matcher.profile().clone();
        Outcome { lone_copies, cluster_of_row, cluster_ids, component_of_row, pairs, profile, summary }
    }
}

/// Of a cluster, kept at its root.
#[derive(Clone, Copy, Default)]
struct Size {
    rows: u32,
    units: u32,
}

/// How the copies of a unit compare. Those too thin to match are each a cluster, unless another unit joins them.
#[inline]
fn among_copies(matcher: &Matcher, units: &Units, unit: u32) -> Option<Verdict> {
    (units.rows(unit).len() > 1 && !units.is_link()).then(|| matcher.compare(units.record(unit), units.record(unit)))
}

fn is_match(verdict: Verdict) -> bool {
    verdict.decision == Decision::Match
}

struct ByRow {
    lone_copies: Vec<u32>,
    cluster_of_row: Vec<u32>,
    cluster_ids: Vec<u64>,
    cluster_sizes: Vec<(u32, usize)>,
}

impl ByRow {
    fn new(matcher: &Matcher, units: &Units, roots: &[u32], sizes: &[Size]) -> ByRow {
        let (mut cluster_ids, mut sizes_seen, mut lone_copies) = (Vec::new(), Vec::new(), Vec::new());
        let (mut cluster_of_root, mut copies) = (vec![u32::MAX; units.len()], 0);
        // In the units' order. Scattering them afterwards lets many cache misses overlap.
        let mut clusters = Vec::with_capacity(units.row_count());
        for (unit, &root) in roots.iter().enumerate() {
            if let Some(&later) = roots.get(unit + 16) {
                prefetch(&sizes[later as usize]);
                prefetch(&cluster_of_root[later as usize]);
            }
            let (hash, root, rows) = (units.hashes[unit], root as usize, units.rows(unit as u32));
            // Clusters of identical content are told apart by their number.
            let follows_a_copy = unit > 0 && units.hashes[unit - 1] == hash;
            copies = if follows_a_copy { copies } else { 0 };
            let mut new_cluster = |size: u32| {
                cluster_ids.push(ids::founded_by(hash, copies));
                sizes_seen.push(size);
                copies += 1;
                cluster_ids.len() as u32 - 1
            };
            if sizes[root].units > 1 || among_copies(matcher, units, unit as u32).is_some_and(is_match) {
                if cluster_of_root[root] == u32::MAX {
                    cluster_of_root[root] = new_cluster(sizes[root].rows);
                }
                clusters.extend(rows.iter().map(|_| cluster_of_root[root]));
            } else {
                clusters.extend(rows.iter().map(|_| new_cluster(1)));
                if rows.len() > 1 || follows_a_copy || units.hashes.get(unit + 1) == Some(&hash) {
                    lone_copies.extend_from_slice(rows);
                }
            }
        }
        sizes_seen.sort_unstable();
        let cluster_sizes = sizes_seen.chunk_by(PartialEq::eq).map(|same| (same[0], same.len())).collect();
        ByRow { lone_copies, cluster_of_row: units.by_row(clusters), cluster_ids, cluster_sizes }
    }
}

fn listed_pairs(matcher: &Matcher, units: &Units, clusters: &Clusters, sizes: &[Size]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (unit, &root) in (0..).zip(&clusters.roots).filter(|&(unit, _)| units.rows(unit).len() > 1) {
        let (rows, own) = (units.rows(unit), among_copies(matcher, units, unit));
        let linked = sizes[root as usize].units > 1 || own.is_some_and(is_match);
        if let Some(own) = own.filter(|own| linked || own.decision != Decision::NoMatch) {
            let firsts = if sizes[root as usize].rows <= MOST_ROWS_LISTED_IN_FULL { rows.len() } else { 1 };
            for (at, &left) in rows[..firsts].iter().enumerate() {
                pairs.extend(rows[at + 1..].iter().map(|&right| Pair::new(left, right, own, linked, None)));
            }
        }
    }
    // What a reviewer has kept apart needs no review, unless a reviewer has also joined it.
    let roots_of = |ends: [u32; 2]| ends.map(|unit| clusters.roots[unit as usize]);
    let apart = units.decisions.different.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
    let apart: HashSet<_> = apart.map(roots_of).collect();
    for (at, fate @ Fate { link, .. }) in clusters.links.iter().enumerate() {
        if let (Some(later), Some(sooner)) = (clusters.links.get(at + 16), clusters.links.get(at + 8)) {
            for (later, sooner) in [(later.link.a, sooner.link.a), (later.link.b, sooner.link.b)] {
                prefetch(&clusters.roots[later as usize]);
                units.prefetch_rows(later);
                prefetch(&sizes[clusters.roots[sooner as usize] as usize]);
                prefetch(&units.rows(sooner)[0]);
            }
        }
        if link.verdict.reason == Some(Reason::Same) || !apart.contains(&roots_of([link.a, link.b])) {
            list_pairs(fate, units, &clusters.roots, sizes, &mut pairs);
        }
    }
    radsort::sort_by_cached_key(&mut pairs, |pair| u64::from(pair.left) << 32 | u64::from(pair.right));
    pairs
}

fn list_pairs(
    &Fate { link, joined, refused }: &Fate,
    units: &Units,
    roots: &[u32],
    sizes: &[Size],
    pairs: &mut Vec<Pair>,
) {
    let (root_a, root_b) = (roots[link.a as usize], roots[link.b as usize]);
    let linked = root_a == root_b;
    let is_small = sizes[root_a as usize].rows.max(sizes[root_b as usize].rows) <= MOST_ROWS_LISTED_IN_FULL;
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
