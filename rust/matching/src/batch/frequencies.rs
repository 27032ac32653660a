//! How many different parties hold each value. A party's own duplicates do not make its values common.

use samewise_text::workers::{Cancelled, Workers};

use super::grouping::{Dealt, by_kind, for_each_repeated};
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
    /// A value's hash and a unit, by task.
    entries: Vec<Dealt>,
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
        const CELLS: usize = Part::COUNT * Level::COUNT;
        let new_cells = || vec![(0, Vec::new()); CELLS];
        let gathered =
            workers.map_with(&units.row_tasks(), new_cells, |cells: &mut Vec<(usize, Vec<u64>)>, rows| {
                for (unit, record) in units.in_rows(rows.clone()) {
                    matcher.leveller.for_each_value(record, |it| {
                        let (holders, entries) = &mut cells[it.part as usize * Level::COUNT + it.level as usize];
                        *holders += usize::from(entries.last().is_none_or(|&last| last as u32 != unit));
                        entries.push(u64::from(it.value) << 32 | u64::from(unit));
                    });
                }
                let deal = |(holders, entries): &mut (usize, Vec<u64>)| {
                    let dealt = (*holders > 0).then(|| (*holders, Dealt::new(entries, units.row_count())));
                    *holders = 0;
                    entries.clear();
                    dealt
                };
                cells.iter_mut().map(deal).collect()
            })?;
        let tally = |(cell, tasks): (usize, Vec<Option<(usize, Dealt)>>)| {
            let (holders, entries): (Vec<_>, Vec<_>) = tasks.into_iter().flatten().unzip();
            let (part, level) = (Part::ALL[cell / Level::COUNT], Level::ALL[cell % Level::COUNT]);
            (!entries.is_empty()).then(|| Tally { part, level, holders: holders.iter().sum(), entries })
        };
        let tallies = by_kind(gathered, CELLS).into_iter().enumerate().filter_map(tally).collect();
        Ok(Counts { tallies, units: units.len() })
    }

    /// `clusters` gives each unit the number of one of its cluster's units.
    pub fn by_cluster(&self, clusters: &[u32], workers: &Workers) -> Result<Census, Cancelled> {
        let parties = clusters.iter().zip(0..).filter(|&(&cluster, unit)| cluster == unit).count();
        let count = |tally: &Tally| {
            // A cluster has a value if any of its units does, and the shares of a date or place are of all who have one.
            let holders = (self.holders_of(tally) as f64 * parties as f64 / self.units as f64).max(1.0);
            let mut counted = Counted { holders, rare_holders: holders, ..Counted::default() };
            let mut last_value = vec![0u32; self.units];
            for_each_repeated(&tally.entries, |same| {
                let value = (same[0] >> 32) as u32;
                let is_new = |entry: &&u64| {
                    std::mem::replace(&mut last_value[clusters[**entry as u32 as usize] as usize], value) != value
                };
                let count = same.iter().filter(is_new).count();
                if count >= FEWEST_HOLDERS {
                    counted.frequent.push((value, ((count - 1) as f64 / (holders + UNSEEN_HOLDERS)).min(1.0) as f32));
                    counted.rare_holders -= count as f64;
                } else {
                    counted.rare_agreements += (count * count.saturating_sub(1)) as f64;
                }
            });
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
