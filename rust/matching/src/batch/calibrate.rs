//! Estimating a profile's chances from the records, with no labels.
//!
//! `u` is counted on pairs drawn by content hash. Then EM shares the candidates out among three classes: same, related
//! and unrelated. Its priors are over all pairs, with those that share no key taken as unrelated, so a pair's class
//! does not depend on which key found it.

use samewise_text::workers::{Cancelled, Workers};

use super::edges::Edges;
use super::frequencies::UNSEEN_HOLDERS;
use super::units::Units;
use crate::attribute::Party;
use crate::levels::{Agreement, Level, Part, level_of};
use crate::matcher::Matcher;
use crate::profile::Profile;
use crate::score::Scorer;

const FITTED_PAIRS: usize = 40_000;
const TASK_PAIRS: usize = 4000;
const ITERATIONS: usize = 12;

/// How many pairs the shipped chances count as.
const SHIPPED_SAME_PAIRS: f64 = 40.0;
const SHIPPED_RELATED_PAIRS: f64 = 100.0;
/// The priors start from one pair of each kind in this many, which keeps a file of twenty rows careful.
const SHIPPED_ALL_PAIRS: f64 = UNSEEN_HOLDERS * UNSEEN_HOLDERS / 2.0;
/// Were "same" free to disagree on what tells the related apart, it would come to mean "same household" or "same
/// chain". So `m` at such a level stays within this many times the shipped one. People's names and dates slip more.
const MOST_PERSONAL_DRIFT: f32 = 12.0;
const MOST_ENTITY_DRIFT: f32 = 1.0;
/// Before anything is fitted, any disagreement is allowed this chance, so that no noisy match is forgotten.
const LENIENT_CHANCE: f32 = 0.1;

const FEWEST_RECORDS_WITHOUT_HOUSEHOLDS: usize = 500;
const SURELY_CONNECTED_BITS: f32 = 5.0;
const FEWEST_SEEMING_TWINS: f64 = 10.0;

type Cells = [[f64; Level::COUNT]; Part::COUNT];
const NO_CELLS: Cells = [[0.0; Level::COUNT]; Part::COUNT];

/// What defines the related class. Its `r` is not fitted.
#[derive(Clone, Copy, PartialEq)]
enum Related {
    /// They have their own given names and birth dates.
    Relatives,
    /// They are somewhere else.
    Branches,
    /// With no address to go by, they are firms of other names that have something in common, such as a trade.
    Peers,
}

impl Related {
    fn differ_in(self, part: Part) -> bool {
        use Part::*;
        match self {
            Related::Relatives => matches!(part, Given | Middle | Order | Gender | Dob | Suffix),
            Related::Branches => matches!(part, Address | Postal | City),
            Related::Peers => part == Company,
        }
    }

    /// How far `m` may rise above the shipped chance.
    fn most_drift(self, part: Part, level: Level) -> f32 {
        let is_apart = match part {
            Part::Company => matches!(level, Level::Slight | Level::Different),
            Part::Address => level >= Level::Postal || matches!(level, Level::Near | Level::OtherNumber),
            _ => level.is_conflict(),
        };
        match self {
            Related::Relatives if self.differ_in(part) && is_apart => MOST_PERSONAL_DRIFT,
            Related::Branches | Related::Peers if is_apart && (part == Part::Company || self.differ_in(part)) => {
                MOST_ENTITY_DRIFT
            }
            _ => f32::MAX,
        }
    }
}

/// Sets `u` from about so many `pairs` of units that lie some way apart in hash order, and in different clusters.
pub fn estimate_chances(
    profile: &mut Profile,
    shipped: &Profile,
    matcher: &Matcher,
    units: &Units,
    clusters: &[u32],
    pairs: usize,
    workers: &Workers,
) -> Result<(), Cancelled> {
    // A few units met many times stay in cache, but too few would not show the file.
    let drawn = units.len().min(pairs / 8);
    let offsets: Vec<usize> = (1..drawn.div_ceil(2).min(pairs / drawn.max(1) + 1)).collect();
    let counts = workers.map(&offsets, |offset| {
        let mut cells = NO_CELLS;
        let apart = (0..drawn).map(|a| [a, (a + offset) % drawn]).filter(|&[a, b]| clusters[a] != clusters[b]);
        let pairs: Vec<_> = apart.map(|pair| pair.map(|unit| units.records[unit])).collect();
        matcher.for_each_agreements(&pairs, |_, agreements| {
            agreements.iter().for_each(|it| cells[it.part as usize][it.level as usize] += 1.0);
        });
        cells
    })?;
    for (&part, levels) in &mut profile.parts {
        let count = |level: Level| counts.iter().map(|cells| cells[part as usize][level as usize]).sum::<f64>();
        let total: f64 = Level::ALL.iter().map(|&level| count(level)).sum();
        for (&level, chances) in levels {
            // The shipped chance counts as one occurrence, which matters only for a level too rare to be drawn.
            let usual = f64::from(shipped.parts[&part][&level].u);
            chances.u = ((count(level) + 1.0) / (total + 1.0 / usual)).min(1.0) as f32;
        }
    }
    Ok(())
}

fn hopeful_prior(units: &Units) -> f32 {
    ((units.len() as f64 + 1.0) / (units.all_pairs() + SHIPPED_ALL_PAIRS)).log2() as f32
}

/// A scorer under which every pair that calibration might come to favour does fairly well.
pub fn lenient(profile: &Profile, units: &Units) -> Scorer {
    let mut profile = profile.clone();
    profile.prior = profile.prior.max(hopeful_prior(units));
    profile.related_prior = profile.prior;
    for (_, chances) in profile.parts.values_mut().flatten().filter(|(level, _)| level.is_conflict()) {
        chances.m = chances.m.max(LENIENT_CHANCE);
    }
    Scorer::new(&profile)
}

/// A sample of the candidates.
struct Sample<'e> {
    tasks: Vec<Task<'e>>,
    /// How many candidates each stands for.
    scale: f64,
}

impl<'e> Sample<'e> {
    fn pairs(&self) -> impl Iterator<Item = &'e [Agreement]> {
        self.tasks.iter().flat_map(|task| task.pairs.iter().copied())
    }
}

/// Some pairs, with each agreement's chance looked up once.
struct Task<'e> {
    pairs: &'e [&'e [Agreement]],
    chances: Vec<f32>,
}

/// Fits the priors, `m`, and `r` for what relatives may share, with the shipped chances as pseudo-counts.
pub fn fit(
    profile: &mut Profile,
    shipped: &Profile,
    edges: &Edges,
    units: &Units,
    is_first: bool,
    workers: &Workers,
) -> Result<(), Cancelled> {
    if is_first {
        profile.prior = hopeful_prior(units) - 2.0;
        profile.related_prior = profile.prior + shipped.related_prior - shipped.prior;
    }
    let mut scorer = Scorer::new(profile);
    let stride = edges.len().div_ceil(FITTED_PAIRS).max(1);
    let pairs: Vec<_> = edges.open().step_by(stride).map(|(.., agreements)| agreements).collect();
    let chances = |pairs: &[&[Agreement]]| pairs.iter().copied().flatten().map(|&it| scorer.chance_bits(it)).collect();
    let tasks =
        workers.map(&Vec::from_iter(pairs.chunks(TASK_PAIRS)), |&pairs| Task { pairs, chances: chances(pairs) })?;
    let sample = Sample { tasks, scale: stride as f64 };
    let has = |part| sample.pairs().any(|pair| level_of(pair, part) != Level::Missing);
    let related_class = match profile.party {
        Party::Individual => Related::Relatives,
        _ if [Part::Address, Part::Postal, Part::City].into_iter().any(has) => Related::Branches,
        _ => Related::Peers,
    };
    if related_class == Related::Peers {
        profile.parts.get_mut(&Part::Company).into_iter().flatten().for_each(|(_, chances)| chances.r = chances.u);
    }

    for _ in 0..ITERATIONS {
        scorer.load_chances(profile);
        let (mut totals, mut cells) = ([0.0; 2], [NO_CELLS; 2]);
        for (own_totals, own) in workers.map(&sample.tasks, |task| expect(task, sample.scale, &scorer))? {
            let sums = totals.iter_mut().chain(cells.as_flattened_mut().as_flattened_mut());
            sums.zip(own_totals.iter().chain(own.as_flattened().as_flattened())).for_each(|(sum, own)| *sum += own);
        }
        let [same, related] = totals;
        let prior = |pairs: f64| {
            let share = ((pairs + 1.0) / (units.all_pairs() + SHIPPED_ALL_PAIRS)).min(0.5);
            (share / (1.0 - share)).log2() as f32
        };
        // The tight keys of a large file pass most relatives by, which must not be taken to mean that there are none.
        (profile.prior, profile.related_prior) = (prior(same), prior(related).max(shipped.related_prior));
        maximize(profile, shipped, &cells, related_class);
    }
    profile.households = has_households(&sample, &scorer, units);
    Ok(())
}

/// The expected number of same and of related pairs, in all and at each level.
fn expect(task: &Task, scale: f64, scorer: &Scorer) -> ([f64; 2], [Cells; 2]) {
    let (mut totals, mut cells) = ([0.0; 2], [NO_CELLS; 2]);
    let mut chances = task.chances.iter();
    for pair in task.pairs {
        let odds = scorer
            .odds(pair.iter().zip(&mut chances).map(|(it, &chance)| scorer.evidence_at(it.part, it.level, chance)));
        let [unrelated, related] =
            [odds.against_unrelated, odds.against_related].map(|bits| f64::from(-bits).min(500.0).exp2());
        let same = scale / (1.0 + unrelated + related);
        for (class, share) in [same, same * related].into_iter().enumerate() {
            totals[class] += share;
            pair.iter().for_each(|it| cells[class][it.part as usize][it.level as usize] += share);
        }
    }
    (totals, cells)
}

fn maximize(profile: &mut Profile, shipped: &Profile, [same, related]: &[Cells; 2], related_class: Related) {
    let blend = |cells: &[f64], level: Level, shipped: f32, shipped_pairs: f64| {
        let total: f64 = cells.iter().sum();
        ((cells[level as usize] + shipped_pairs * f64::from(shipped)) / (total + shipped_pairs)).clamp(1e-9, 1.0) as f32
    };
    for (&part, levels) in &mut profile.parts {
        for (&level, chances) in levels {
            let usual = shipped.parts[&part][&level];
            let most = usual.m * related_class.most_drift(part, level);
            chances.m = blend(&same[part as usize], level, usual.m, SHIPPED_SAME_PAIRS).min(most);
            if !related_class.differ_in(part) {
                chances.r = blend(&related[part as usize], level, usual.r, SHIPPED_RELATED_PAIRS);
            }
        }
    }
}

/// Whether pairs that look like twins are to be taken for twins.
///
/// Twins are few among relatives. Where such pairs outnumber the relatives, and family names go as wrong, they are
/// mistakes.
fn has_households(sample: &Sample, scorer: &Scorer, units: &Units) -> bool {
    let (mut twins, mut relatives, mut wrong_family_names) = (0.0, 0.0, 0.0);
    for pair in sample.pairs() {
        let shared = pair.iter().filter(|it| !Related::Relatives.differ_in(it.part)).map(|&it| scorer.evidence(it));
        let is_connected = scorer.odds(shared).against_unrelated > SURELY_CONNECTED_BITS;
        match [Part::Given, Part::Family, Part::Dob].map(|part| level_of(pair, part)) {
            [Level::Different, _, Level::Exact | Level::FirstJanuary] if is_connected => twins += sample.scale,
            [Level::Different, _, Level::Near | Level::Different | Level::Generation] if is_connected => {
                relatives += sample.scale;
            }
            [Level::Exact, Level::Different, Level::Exact] => wrong_family_names += sample.scale,
            _ => {}
        }
    }
    let are_mistakes = twins >= FEWEST_SEEMING_TWINS && twins > 1.5 * relatives && wrong_family_names > twins / 10.0;
    units.len() < FEWEST_RECORDS_WITHOUT_HOUSEHOLDS || !are_mistakes
}
