//! Key analysis: measuring every method on every record, and recommending the best of each group.

use std::cmp::Reverse;

use samewise_text::workers::{Cancelled, Workers};
use serde::{Deserialize, Serialize};

use super::noise::{self, Pairs};
use super::{KeyHasher, KeyMethod, KeyProfile, KeyScratch, KeySettings, MAX_BLOCK};
use crate::attribute::Party;
use crate::record::Record;

const TOP_VALUES: usize = 20;
/// The pairs for each keyed record that halve a method's score.
const HALVING_PAIRS: f64 = 5.0;
/// The best method of a group is left out if it scores less than this share of the best of all.
const MIN_SHARE_OF_BEST: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub records: u64,
    /// The recommended profile, encoded. It is empty if no record has a usable key.
    pub profile: String,
    /// Each method that made a key, group by group.
    pub report: Vec<MethodReport>,
    /// The commonest keys of each method. They hold personal data, and must stay out of logs.
    pub top_values: Vec<TopValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodReport {
    pub method: String,
    pub group: String,
    /// The share of records that have a key.
    pub coverage: f64,
    /// Distinct keys over all keys.
    pub diversity: f64,
    pub largest_block: u64,
    pub pairs_implied: u64,
    /// From 0 to 100.
    pub score: f64,
    pub chosen: bool,
    pub priority: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopValue {
    pub method: String,
    pub value: String,
    pub count: u64,
}

/// Of `settings`, only the keyed custom attributes matter. The result does not depend on the order of `records`.
pub fn analyze(
    party: Party,
    settings: &KeySettings,
    records: &[Record],
    workers: &Workers,
) -> Result<Analysis, Cancelled> {
    let methods: Vec<_> = settings.candidates(party).collect();
    let measured = workers.map_with(&methods, Default::default, |(scratch, keys), &method| {
        measure(method, records, scratch, keys).map(|(report, top)| (method, report, top))
    })?;
    let mut measured: Vec<_> = measured.into_iter().flatten().collect();

    let best = measured.iter().map(|it| it.1.score).fold(0.0, f64::max);
    let mut chosen: Vec<_> = measured
        .chunk_by(|a, b| a.1.group == b.1.group)
        .filter_map(|group| group.iter().min_by(|a, b| b.1.score.total_cmp(&a.1.score)))
        .filter(|(method, report, _)| method.is_uid() || report.score > MIN_SHARE_OF_BEST * best)
        .map(|(method, report, _)| (*method, report.pairs_implied as f64 / report.coverage))
        .collect();
    chosen.sort_by(|a, b| b.0.is_uid().cmp(&a.0.is_uid()).then(a.1.total_cmp(&b.1)));
    let profile = KeyProfile::from_methods(chosen.into_iter().map(|it| it.0.clone()).collect());
    for (method, report, _) in &mut measured {
        report.priority = profile.methods().iter().position(|it| it == *method).map(|at| profile.priorities()[at]);
        report.chosen = report.priority.is_some();
    }
    let (report, top_values): (_, Vec<_>) = measured.into_iter().map(|(_, report, top)| (report, top)).unzip();
    Ok(Analysis { records: records.len() as u64, profile: profile.encoded(), report, top_values: top_values.concat() })
}

/// `None` if no record has a key. `keys` is a buffer of hashes and their rows.
fn measure(
    method: &KeyMethod,
    records: &[Record],
    scratch: &mut KeyScratch,
    keys: &mut Vec<(u64, usize)>,
) -> Option<(MethodReport, Vec<TopValue>)> {
    keys.clear();
    let mut hasher = KeyHasher::new(std::slice::from_ref(method));
    let mut is_keyed = vec![false; records.len()];
    hasher.for_each(records, |_, row, hash| {
        is_keyed[row] = true;
        keys.push((hash, row));
    });
    let keyed = is_keyed.into_iter().filter(|&it| it).count();
    keys.sort_unstable_by_key(|key| key.0);

    let (mut blocks, mut pairs, mut usable_keys) = (0u64, 0u64, 0);
    // Ties go to the lower hash, which no order of rows can change.
    let mut top: Vec<&[(u64, usize)]> = Vec::new();
    for block in keys.chunk_by(|a, b| a.0 == b.0) {
        let size = block.len() as u64;
        blocks += 1;
        pairs += size * (size - 1) / 2;
        usable_keys += if block.len() <= MAX_BLOCK { size } else { 0 };
        if top.get(TOP_VALUES - 1).is_none_or(|least| block.len() > least.len()) {
            top.insert(top.partition_point(|other| other.len() >= block.len()), block);
            top.truncate(TOP_VALUES);
        }
    }

    let coverage = keyed as f64 / records.len() as f64;
    let usable = usable_keys as f64 / keys.len() as f64;
    let economy = HALVING_PAIRS / (HALVING_PAIRS + pairs as f64 / keyed as f64);
    let report = MethodReport {
        method: method.to_string(),
        group: method.group().into(),
        coverage,
        diversity: blocks as f64 / keys.len() as f64,
        largest_block: top.first()?.len() as u64,
        pairs_implied: pairs,
        score: 100.0 * coverage * usable * tolerance(method) * economy,
        chosen: false,
        priority: None,
    };
    let mut top_values: Vec<_> = top
        .into_iter()
        .map(|block| TopValue {
            method: method.to_string(),
            value: key_with_hash(method, records[block[0].1], block[0].0, scratch),
            count: block.len() as u64,
        })
        .collect();
    top_values.sort_by_cached_key(|top| (Reverse(top.count), top.value.clone()));
    Some((report, top_values))
}

/// The share of imagined true pairs, with no field missing, that share a key.
fn tolerance(method: &KeyMethod) -> f64 {
    let agreeing = method.segments().iter().map(|&segment| noise::agreeing(segment, |_, _| true));
    let found = agreeing.reduce(|a, b| a.and(&b)).map_or(0, |found| found.count_outside(&Pairs::NONE));
    f64::from(found) / noise::PAIRS as f64
}

fn key_with_hash(method: &KeyMethod, record: Record, hash: u64, scratch: &mut KeyScratch) -> String {
    let (mut hashes, mut keys) = (Vec::new(), Vec::new());
    KeyHasher::new(std::slice::from_ref(method)).for_each(&[record], |_, _, hash| hashes.push(hash));
    method.for_each_key(record, scratch, |key| keys.push(String::from_utf8_lossy(key).into_owned()));
    hashes.into_iter().zip(keys).find(|it| it.0 == hash).map(|it| it.1).unwrap_or_default()
}
