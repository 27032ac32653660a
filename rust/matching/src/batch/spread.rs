//! The stages of a run, for an engine that spreads the records over machines and does the grouping between them.

use foldhash::HashMap;
use samewise_text::workers::{Cancelled, Workers};

use super::candidates::{Candidates, block_of, entry};
use super::edges::Edges;
use super::sets::Sets;
use super::units::Units;
use super::{Job, Outcome, key_methods, settle};
use crate::keys::KeyHasher;
use crate::matcher::Matcher;
use crate::profile::Profile;
use crate::record::Record;
use crate::score::Decision;

/// The profile with the keys that a run would choose for a file `scale` times as large as this fair sample of it.
pub fn with_keys(
    matcher: &Matcher,
    sample: &[Record],
    job: &Job,
    scale: f64,
    workers: &Workers,
) -> Result<Profile, Cancelled> {
    let mut profile = matcher.profile().clone();
    key_methods(matcher, &mut profile, &Units::new(sample, job, workers)?, job, scale, workers)?;
    Ok(profile)
}

/// Each row with each of its blocks, which are numbered alike everywhere.
pub fn blocks(matcher: &Matcher, records: &[Record]) -> Vec<[u64; 2]> {
    let mut found = Vec::new();
    KeyHasher::new(matcher.key_profile().methods()).for_each(records, |method, row, hash| {
        found.push([row as u64, (method as u64) << 32 | u64::from(block_of(hash))]);
    });
    found.sort_unstable();
    found.dedup();
    found
}

/// The two rows of each link within a block, and whether they match.
///
/// `blocks` has each row's, and is negative for a stretch of an oversized one. Rows are in the order of the input.
pub fn links(
    matcher: &Matcher,
    records: &[Record],
    left_rows: Option<usize>,
    blocks: &[i64],
    workers: &Workers,
) -> Result<Vec<([u32; 2], bool)>, Cancelled> {
    // The caller has set copies aside, so no two rows are to be one unit.
    let units = Units::new(records, &Job { left_rows, one_to_one: true, ..Job::default() }, workers)?;
    let (mut numbers, mut entries) = (HashMap::default(), [Vec::new(), Vec::new()]);
    for (&block, unit) in blocks.iter().zip(units.of_each_row()) {
        let next = numbers.len() as u32;
        entries[usize::from(block < 0)].push(entry(*numbers.entry(block).or_insert(next), unit));
    }
    entries.iter_mut().for_each(|entries| entries.sort_unstable());
    let [whole, stretches] = entries;
    let candidates = Candidates::in_blocks(whole, stretches, &units);
    let links = Edges::new(matcher, &matcher.scorer, &units, &candidates, workers)?.links(matcher, workers)?;
    Ok(links
        .iter()
        .map(|it| ([it.a, it.b].map(|unit| units.rows(unit)[0]), it.verdict.decision == Decision::Match))
        .collect())
}

/// Each end of `edges`, with the least that they connect it to.
pub fn components(edges: &[[i64; 2]]) -> Vec<[i64; 2]> {
    let mut ends = edges.concat();
    ends.sort_unstable();
    ends.dedup();
    let mut sets = Sets::new(ends.len());
    for edge in edges {
        let [a, b] = edge.map(|end| sets.root(ends.partition_point(|&other| other < end) as u32));
        if a != b {
            sets.join(a, b);
        }
    }
    let mut least = HashMap::default();
    ends.iter().zip(sets.into_roots()).map(|(&end, root)| [end, *least.entry(root).or_insert(end)]).collect()
}

/// A run over whole components, with all copies of their records, in which only the rows of `links` are compared.
pub fn cluster(
    matcher: &Matcher,
    records: &[Record],
    job: &Job,
    links: &[[u32; 2]],
    workers: &Workers,
) -> Result<Outcome, Cancelled> {
    let units = Units::new(records, job, workers)?;
    let unit_of = units.of_each_row();
    let entries = (0..).zip(links).flat_map(|(block, rows)| rows.map(|row| entry(block, unit_of[row as usize])));
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable();
    settle(matcher.profile().clone(), &units, Candidates::in_blocks(entries, Vec::new(), &units), job, workers)
}
