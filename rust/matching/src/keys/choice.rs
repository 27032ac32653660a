//! Choosing the methods for one file: those that find the most true pairs within a budget of comparisons.

use samewise_text::workers::{Cancelled, Workers};

use super::column::distinct_segments;
use super::noise::Pairs;
use super::sample::{Counter, Estimate, Sample};
use super::{KeyMethod, KeySettings};
use crate::attribute::Party;
use crate::record::{Form, Forms, Record};

const MAX_METHODS: usize = 24;
/// A method must find this many imagined pairs that no other does.
const MIN_GAIN: u32 = 3;
/// In a large file each method takes a noticeable time, and must find one imagined pair in a thousand.
const MIN_GAIN_IN_A_LARGE_FILE: u32 = 8;
const LARGE_FILE: f64 = 500_000.0;
/// What a pair costs when another chosen method also implies it: it is recognized, and not compared again.
const REPEAT_COST: f64 = 0.2;
const SEGMENTS_A_TASK: usize = 12;

/// The methods to use on `records`, strongest first. Of `settings`, only the keyed custom attributes matter.
///
/// They imply about `pair_budget` distinct pairs at most, with oversized blocks windowed. The exceptions are a UID that
/// any record has, which is always keyed, and a budget that no method fits, which still gets one.
///
/// `records` are a fair sample of a file that is `scale` times as large, and has these `forms`.
pub fn choose(
    party: Party,
    settings: &KeySettings,
    records: &[Record],
    (scale, forms): (f64, Forms),
    pair_budget: u64,
    workers: &Workers,
) -> Result<Vec<KeyMethod>, Cancelled> {
    let sample = Sample::new(records, scale);
    if sample.is_empty() {
        return Ok(Vec::new());
    }
    let (uids, mut methods): (Vec<_>, Vec<_>) = settings.candidates(party).partition(|method| method.is_uid());
    methods.retain(|method| !method.segments().iter().any(|segment| segment.is_slow()));

    let segments = distinct_segments(methods.iter().copied());
    let tasks: Vec<_> = segments.chunks(SEGMENTS_A_TASK).collect();
    let columns: Vec<_> = workers.map(&tasks, |segments| sample.columns(segments))?.into_iter().flatten().collect();
    let columns_of = |method: &KeyMethod| -> Vec<_> {
        let pairs = || segments.iter().zip(&columns);
        method.segments().iter().filter_map(|own| pairs().find(|it| it.0 == own)).map(|it| it.1).collect()
    };
    methods.retain(|method| columns_of(method).iter().all(|column| !column.hashes.is_empty()));
    let estimates =
        workers.map_with(&methods, Counter::default, |counter, it| sample.estimate(it, columns_of(it), counter))?;

    let min_gain = if scale * (records.len() as f64) < LARGE_FILE { MIN_GAIN } else { MIN_GAIN_IN_A_LARGE_FILE };
    let mut chosen = select(&estimates, pair_budget.max(1) as f64, min_gain);
    chosen.sort_by(|a, b| a.crowding.total_cmp(&b.crowding).then_with(|| a.method.name().cmp(b.method.name())));
    let uids = uids.into_iter().filter(|uid| Form::UIDS.iter().any(|&form| forms.has(form) && uid.reads(form)));
    Ok(uids.chain(chosen.iter().map(|estimate| estimate.method)).cloned().collect())
}

/// A method that may be chosen, and how the chosen ones overlap it.
struct Candidate<'a> {
    estimate: &'a Estimate<'a>,
    /// For each of its example pairs, how many other chosen methods imply it too.
    repeats: Vec<u8>,
    /// What it added to the cost when it was chosen.
    paid: Option<f64>,
    is_subsumed: bool,
}

impl Candidate<'_> {
    fn cost(&self) -> f64 {
        let repeated = self.repeats.iter().filter(|&&count| count > 0).count();
        self.estimate.pairs * (1.0 - (1.0 - REPEAT_COST) * repeated as f64 / self.repeats.len().max(1) as f64)
    }
}

/// Greedy maximum coverage of the imagined pairs, under a limit on both pairs and methods.
fn select<'a>(estimates: &'a [Estimate<'a>], budget: f64, min_gain: u32) -> Vec<&'a Estimate<'a>> {
    let new = |estimate: &'a Estimate| Candidate {
        estimate,
        repeats: vec![0; estimate.examples.len()],
        paid: None,
        is_subsumed: false,
    };
    let mut candidates: Vec<_> = estimates.iter().map(new).collect();
    let mut chosen: Vec<usize> = Vec::new();
    let found_by = |chosen: &[usize], except: Option<usize>| {
        chosen.iter().filter(|&&at| Some(at) != except).fold(Pairs::NONE, |all, &at| all.or(&estimates[at].finds))
    };
    while chosen.len() < MAX_METHODS {
        let found = found_by(&chosen, None);
        let left = budget - candidates.iter().filter_map(|it| it.paid).sum::<f64>();
        let best = |left: f64| {
            let open = candidates.iter().enumerate().filter(|(_, it)| it.paid.is_none() && !it.is_subsumed);
            let worth = open.filter_map(|(at, it)| {
                let (gain, cost) = (it.estimate.finds.count_outside(&found), it.cost());
                let spent = cost / budget + 1.0 / MAX_METHODS as f64;
                (gain >= min_gain && cost <= left).then(|| (f64::from(gain) / spent, at))
            });
            worth.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|(_, at)| at)
        };
        let Some(next) = best(left).or_else(|| chosen.is_empty().then(|| best(f64::INFINITY))?) else { break };
        candidates[next].paid = Some(candidates[next].cost());
        chosen.push(next);
        count_repeats(&mut candidates, next, 1);

        let adds_little =
            |chosen: &[usize], at: usize| estimates[at].finds.count_outside(&found_by(chosen, Some(at))) < min_gain;
        while let Some(place) = chosen.iter().position(|&at| adds_little(&chosen, at)) {
            let subsumed = chosen.remove(place);
            let paid = candidates[subsumed].paid.take().unwrap_or_default();
            candidates[subsumed].is_subsumed = true;
            count_repeats(&mut candidates, subsumed, -1);
            // The pairs that it paid for are mostly still compared, now by the method that replaced it.
            let refund = REPEAT_COST * candidates[subsumed].estimate.pairs;
            if let Some(next) = &mut candidates[next].paid {
                *next += (paid - refund).max(0.0);
            }
        }
    }
    chosen.into_iter().map(|at| &estimates[at]).collect()
}

fn count_repeats(candidates: &mut [Candidate], changed: usize, by: i8) {
    let changed = candidates[changed].estimate;
    for candidate in candidates.iter_mut().filter(|it| it.paid.is_none() && !it.is_subsumed) {
        for (count, &pair) in candidate.repeats.iter_mut().zip(&candidate.estimate.examples) {
            if changed.joins(pair) {
                *count = count.saturating_add_signed(by);
            }
        }
    }
}
