//! How many different parties hold each value. A party's own duplicates do not make its values common.

use samewise_text::column::TASK_ROWS;
use samewise_text::workers::{Cancelled, Workers};

use super::sets::repeated;
use super::units::Units;
use crate::levels::{Level, Part};
use crate::matcher::Matcher;
use crate::profile::{Frequencies, Profile};

/// A profile keeps a value's frequency only if this many hold it, so that it tells nothing of one person.
const FEWEST_HOLDERS: usize = 5;

/// A file is taken as part of a population this much larger, as it is for the priors. Otherwise what eight colleagues
/// share would count for nothing in a file of eight.
pub const UNSEEN_HOLDERS: f64 = 256.0;

/// The values of one part at one level.
struct Tally {
    part: Part,
    level: Level,
    /// The units that have any.
    holders: usize,
    /// A value's hash and a unit, for the values that several units may hold, sorted.
    entries: Vec<u64>,
}

pub struct Counts {
    tallies: Vec<Tally>,
    units: usize,
}

/// A tally, counted by cluster.
#[derive(Default)]
struct Counted {
    holders: f64,
    frequent: Vec<(u32, f32)>,
    /// Among the holders of the other values: how many there are, and the ordered pairs of them that agree.
    rare_holders: f64,
    rare_agreements: f64,
}

pub struct Census(Vec<(Part, Level, Counted)>);

impl Counts {
    pub fn new(matcher: &Matcher, units: &Units, workers: &Workers) -> Result<Counts, Cancelled> {
        let tasks: Vec<_> = units.by_address.chunks(TASK_ROWS).collect();
        let gathered = workers.map(&tasks, |task| {
            let mut gathered = vec![(0, Vec::new()); Part::COUNT * Level::COUNT];
            for &unit in *task {
                matcher.leveller.for_each_value(units.record(unit), |it| {
                    let (holders, entries): &mut (usize, Vec<u64>) =
                        &mut gathered[it.part as usize * Level::COUNT + it.level as usize];
                    *holders += usize::from(entries.last().is_none_or(|&last| last as u32 != unit));
                    entries.push(u64::from(it.value) << 32 | u64::from(unit));
                });
            }
            gathered
        })?;
        let holders = |cell: usize| gathered.iter().map(|task| task[cell].0).sum();
        let cells: Vec<usize> = (0..Part::COUNT * Level::COUNT).filter(|&cell| holders(cell) > 0).collect();
        let tallies = workers.map(&cells, |&cell| Tally {
            part: Part::ALL[cell / Level::COUNT],
            level: Level::ALL[cell % Level::COUNT],
            holders: holders(cell),
            entries: repeated(gathered.iter().map(|task| task[cell].1.as_slice())),
        })?;
        Ok(Counts { tallies, units: units.len() })
    }

    pub fn has_words(&self) -> bool {
        self.tallies.iter().any(|tally| tally.level == Level::Word)
    }

    /// `clusters` gives each unit the number of one of its cluster's units.
    pub fn by_cluster(&self, clusters: &[u32], workers: &Workers) -> Result<Census, Cancelled> {
        let parties = clusters.iter().zip(0..).filter(|&(&cluster, unit)| cluster == unit).count();
        let count = |tally: &Tally| {
            // A cluster has a value if any of its units does, and the shares of a date or place are of all who have one.
            let holders = (self.holders_of(tally) as f64 * parties as f64 / self.units as f64).max(1.0);
            let mut counted = Counted { holders, rare_holders: holders, ..Counted::default() };
            let mut last_value = vec![0u32; self.units];
            for same in tally.entries.chunk_by(|a, b| a >> 32 == b >> 32).filter(|same| same.len() > 1) {
                let value = (same[0] >> 32) as u32;
                let is_new = |entry: &&u64| {
                    std::mem::replace(&mut last_value[clusters[**entry as u32 as usize] as usize], value) != value
                };
                let count = same.iter().filter(is_new).count();
                if count >= FEWEST_HOLDERS {
                    counted.frequent.push((value, ((count - 1) as f64 / (holders + UNSEEN_HOLDERS)).min(1.0) as f32));
                    counted.rare_holders -= count as f64;
                } else {
                    counted.rare_agreements += (count * (count - 1)) as f64;
                }
            }
            (tally.part, tally.level, counted)
        };
        Ok(Census(workers.map(&self.tallies, count)?))
    }

    fn holders_of(&self, tally: &Tally) -> usize {
        self.tallies.iter().filter(|it| it.part == tally.part).map(|it| it.holders).max().unwrap_or(0)
    }
}

impl Census {
    pub fn frequencies(&self) -> Frequencies {
        let mut values: Vec<_> = self.0.iter().flat_map(|(.., counted)| counted.frequent.iter().copied()).collect();
        values.sort_by_key(|value| value.0);
        let most_holders = self.0.iter().map(|(.., counted)| counted.holders).fold(1.0, f64::max);
        Frequencies { values, most_for_others: (FEWEST_HOLDERS as f64 / (most_holders + UNSEEN_HOLDERS)) as f32 }
    }

    /// Sets `u` for the levels at which a value's rarity counts, to the chance of agreeing on one that is not frequent.
    pub fn set_rare_chances(&self, profile: &mut Profile, shipped: &Profile) {
        for (counted_part, level, counted) in &self.0 {
            let is_area = matches!(counted_part, Part::Postal | Part::City);
            let parts = if is_area { &[Part::Address, Part::Postal, Part::City][..] } else { &[*counted_part][..] };
            for part in parts {
                let Some(chances) = profile.parts.get_mut(part).and_then(|levels| levels.get_mut(level)) else {
                    continue;
                };
                // The shipped chance counts as one agreement.
                let pairs = counted.holders * counted.rare_holders.max(counted.rare_agreements).max(1.0);
                let shipped_pairs = 1.0 / f64::from(shipped.parts[part][level].u);
                let most = FEWEST_HOLDERS as f64 / (counted.holders + UNSEEN_HOLDERS);
                chances.u = ((counted.rare_agreements + 1.0) / (pairs + shipped_pairs)).min(most) as f32;
            }
        }
    }
}
