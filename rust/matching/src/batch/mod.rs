//! Matching a whole file, or two: candidates, calibration, clusters.
//!
//! Every stage works on the distinct records in the order of their content, so row order cannot change a result.

mod calibrate;
mod candidates;
mod cluster;
mod decisions;
mod edges;
mod frequencies;
mod grouping;
mod one_to_one;
mod outcome;
mod pooled;
mod sets;
pub mod spread;
mod units;

use samewise_text::workers::{Cancelled, Workers};

pub use decisions::Decided;
pub(crate) use grouping::{Dealt, for_each_repeated};
pub use one_to_one::Leftovers;
pub use outcome::{Block, Outcome, Pair, Summary};

use crate::attribute::Party;
use crate::keys::{self, KeyMethod, KeySettings};
use crate::matcher::Matcher;
use crate::profile::Profile;
use crate::record::Record;
use candidates::Candidates;
use edges::{Edges, Link};
use frequencies::Counts;
use outcome::Work;
use units::Units;

/// The pairs that are compared: so many a record, but never fewer in all than a small file can afford.
const PAIRS_A_RECORD: u64 = 2;
const FEWEST_PAIRS: u64 = 1_000_000;
/// For each round of calibration, the pairs that it draws. Each round counts frequencies by the clusters of the one
/// before, and the first by those of the shipped profile, which was made for large files. With fewer pairs in the last,
/// the luck of the draw at rare levels shows in the result.
const ROUNDS: &[usize] = &[60_000, 60_000, 480_000];
const ROUNDS_IN_A_LARGE_FILE: &[usize] = &[120_000];
const LARGE_FILE: usize = 80_000;

#[derive(Clone, Copy, Default)]
pub struct Job<'a> {
    /// For a link, how many of the records are the left file's. Only pairs across the two are then compared.
    pub left_rows: Option<usize>,
    pub one_to_one: bool,
    /// Whether to adapt the profile to these records.
    pub calibrate: bool,
    /// In an order that does not depend on the rows'.
    pub decisions: &'a [Decided],
    /// For a part of a one-to-one link, those of the whole.
    pub leftovers: Option<Leftovers>,
}

pub fn run(matcher: &Matcher, records: &[Record], job: &Job, workers: &Workers) -> Result<Outcome, Cancelled> {
    let units = Units::new(records, job, workers)?;
    let mut profile = matcher.profile().clone();
    let methods = key_methods(matcher, &mut profile, &units, job, 1.0, workers)?;
    let candidates = Candidates::new(&methods, &units, workers)?;
    settle(profile, &units, candidates, job, workers)
}

/// Compares the candidates, and makes the clusters.
fn settle(
    profile: Profile,
    units: &Units,
    candidates: Candidates,
    job: &Job,
    workers: &Workers,
) -> Result<Outcome, Cancelled> {
    let blocks = candidates.blocks();
    let (matcher, edges) = if job.calibrate && profile.party != Party::Address {
        calibrated(profile, units, candidates, workers)?
    } else {
        let matcher = compiled(profile);
        let edges = Edges::new(&matcher, &matcher.scorer, units, &candidates, workers)?;
        drop(candidates);
        (matcher, edges)
    };
    let links = edges.links(&matcher, workers)?;
    let work = Work::new(edges.compared, blocks, &links);
    drop(edges);
    conclude(&matcher, units, links, work, job, workers)
}

fn conclude(
    matcher: &Matcher,
    units: &Units,
    mut links: Vec<Link>,
    work: Work,
    job: &Job,
    workers: &Workers,
) -> Result<Outcome, Cancelled> {
    units.decisions.overrule(&mut links);
    let components = cluster::components(links.iter().map(Link::ends), units);
    let clusters = if job.one_to_one {
        one_to_one::pair_off(matcher, units, &links, job.leftovers)
    } else {
        cluster::cluster(matcher, units, links, &components, workers)?
    };
    Ok(Outcome::new(matcher, units, &clusters, &components, work, workers))
}

/// What `take` makes of a run under each of `matchers`, which differ only in their thresholds. Pairs are compared once.
pub fn run_each<T>(
    matchers: &[&Matcher],
    records: &[Record],
    job: &Job,
    workers: &Workers,
    take: impl Fn(Outcome) -> Result<T, Cancelled>,
) -> Result<Vec<T>, Cancelled> {
    let review = |matcher: &Matcher| matcher.scorer.thresholds.review;
    let Some(loosest) = matchers.iter().min_by(|a, b| review(a).total_cmp(&review(b))) else { return Ok(Vec::new()) };
    let units = Units::new(records, job, workers)?;
    let candidates = Candidates::new(loosest.key_profile().methods(), &units, workers)?;
    let edges = Edges::new(loosest, &loosest.scorer, &units, &candidates, workers)?;
    drop(candidates);
    let run = |matcher: &&Matcher| {
        let links = edges.links(matcher, workers)?;
        let work = Work::new(edges.compared, Vec::new(), &links);
        take(conclude(matcher, &units, links, work, job, workers)?)
    };
    matchers.iter().map(run).collect()
}

/// The rows from `new_rows` on that one of the rows before would be linked to in a run, for better or worse.
pub fn reached(
    matcher: &Matcher,
    records: &[Record],
    new_rows: usize,
    workers: &Workers,
) -> Result<Vec<u32>, Cancelled> {
    let units = Units::new(records, &Job { left_rows: Some(new_rows), ..Job::default() }, workers)?;
    let candidates = Candidates::new(matcher.key_profile().methods(), &units, workers)?;
    let links = Edges::new(matcher, &matcher.scorer, &units, &candidates, workers)?.links(matcher, workers)?;
    // A copy needs no key.
    let copies = (1..units.len() as u32).filter(|&unit| units.hashes[unit as usize - 1] == units.hashes[unit as usize]);
    let ends = links.iter().flat_map(|link| [link.a, link.b]).chain(copies);
    Ok(ends.filter(|&unit| !units.is_left(unit)).map(|unit| units.rows(unit)[0]).collect())
}

fn compiled(profile: Profile) -> Matcher {
    Matcher::new(profile).expect("calibration keeps a profile valid")
}

/// Chooses keys for these records, and records them in `profile`, unless the caller has chosen.
///
/// They are a fair sample of a file that is `scale` times as large.
fn key_methods(
    matcher: &Matcher,
    profile: &mut Profile,
    units: &Units,
    job: &Job,
    scale: f64,
    workers: &Workers,
) -> Result<Vec<KeyMethod>, Cancelled> {
    if job.calibrate && !profile.keys.legacy && profile.keys.profile == KeySettings::default().profile {
        // In a link about half of a key's pairs lie within one file, and cost next to nothing.
        let budget = (PAIRS_A_RECORD * (scale * units.len() as f64) as u64).max(FEWEST_PAIRS)
            << u32::from(job.left_rows.is_some());
        let mut settings = profile.keys.clone();
        let is_compared = |part| profile.comparison_of(part).is_some();
        let mut customs = crate::levels::Part::ALL[crate::levels::Part::CustomString1 as usize..].iter();
        for (is_keyed, &part) in settings.custom_strings.iter_mut().chain(&mut settings.custom_dates).zip(&mut customs)
        {
            *is_keyed |= is_compared(part);
        }
        let (sample, share) = units.sample(keys::SAMPLED_RECORDS);
        let file = (scale / share, units.forms);
        let mut chosen = keys::choose(profile.party, &settings, sample, file, budget, workers)?;
        let crowded = candidates::crowded_method(matcher.key_profile().methods(), units);
        chosen.extend(crowded.filter(|method| chosen.iter().all(|it| it.name() != method.name())).cloned());
        if !chosen.is_empty() {
            let encoded = chosen.iter().zip(1..).map(|(method, priority)| format!("{method}^{priority}"));
            profile.keys.profile = encoded.collect::<Vec<_>>().join("|");
            return Ok(chosen);
        }
    }
    Ok(matcher.key_profile().methods().to_vec())
}

fn calibrated(
    shipped: Profile,
    units: &Units,
    candidates: Candidates,
    workers: &Workers,
) -> Result<(Matcher, Edges), Cancelled> {
    let mut matcher = compiled(shipped.clone());
    let find_edges = |matcher: &Matcher, profile: &Profile, candidates: &Candidates| {
        Edges::new(matcher, &calibrate::lenient(profile, units), units, candidates, workers)
    };
    let mut edges = find_edges(&matcher, &shipped, &candidates)?;
    // Levels of word overlap change with the frequencies. Without any, counting can have the candidates' memory.
    let compared_again = Some(candidates).filter(|_| matcher.leveller.weighs_words(units.forms));
    let counts = Counts::new(&matcher, units, workers)?;
    let rounds = if units.len() < LARGE_FILE { ROUNDS } else { ROUNDS_IN_A_LARGE_FILE };
    for (round, &drawn) in rounds.iter().enumerate() {
        let provisional = cluster::provisional(&edges, &matcher, units, workers)?;
        let census = counts.by_cluster(&provisional, workers)?;
        let mut profile = Profile { frequencies: census.frequencies(), ..matcher.profile().clone() };
        matcher = compiled(profile.clone());
        calibrate::estimate_chances(&mut profile, &shipped, &matcher, units, &provisional, drawn, workers)?;
        census.set_rare_chances(&mut profile, &shipped);
        if let Some(candidates) = &compared_again {
            drop(edges);
            edges = find_edges(&matcher, &profile, candidates)?;
        }
        calibrate::fit(&mut profile, &shipped, &edges, units, round == 0, workers)?;
        matcher = compiled(profile);
    }
    Ok((matcher, edges))
}
