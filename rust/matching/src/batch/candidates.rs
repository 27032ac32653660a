//! The pairs that share a key. Those of large blocks are never listed: a unit holds a run of the members beside it.

use samewise_text::prefetch;
use samewise_text::workers::{Cancelled, Workers};

use super::grouping::{Dealt, Piles, by_kind, for_each_repeated};
use super::outcome::Block;
use super::units::Units;
use crate::keys::{KeyHasher, KeyMethod, MAX_BLOCK, SORT_FORMS, WINDOW};

/// Pairs are dealt into tasks by their first unit, so many units to each.
const TASK_UNITS: u32 = 512;

#[derive(Clone, Copy, Default)]
struct Run {
    /// The unit's place within its task.
    unit: u16,
    /// If this is 0, `start` is the only partner.
    len: u16,
    start: u32,
}

impl Run {
    /// With its task.
    #[inline]
    fn of(unit: u32, len: usize, start: u32) -> (u32, Run) {
        (unit / TASK_UNITS, Run { unit: (unit % TASK_UNITS) as u16, len: len as u16, start })
    }
}

/// The blocks of one method.
struct Blocks {
    members: Vec<u32>,
    /// By task.
    runs: Piles<Run>,
    largest: usize,
    pairs: u64,
}

pub struct Candidates {
    blocks: Vec<Blocks>,
    names: Vec<String>,
}

impl Candidates {
    pub fn new(methods: &[KeyMethod], units: &Units, workers: &Workers) -> Result<Self, Cancelled> {
        // A key and its unit share one number. Keys that collide only add a few pairs to compare.
        let new_state = || (KeyHasher::new(methods), vec![Vec::new(); methods.len()]);
        let keyed = workers.map_with(&units.row_tasks(), new_state, |(hasher, keyed), rows| {
            let (task, records): (Vec<_>, Vec<_>) = units.in_rows(rows.clone()).unzip();
            keyed.iter_mut().for_each(Vec::clear);
            hasher.for_each(&records, |method, at, hash| keyed[method].push(entry(block_of(hash), task[at])));
            keyed.iter().map(|entries| Dealt::new(entries, units.row_count())).collect()
        })?;
        let blocks = workers.consume(by_kind(keyed, methods.len()), |keyed| {
            let mut builder = Builder::new(MAX_BLOCK, units);
            for_each_repeated(&keyed, |block| builder.add(block));
            drop(keyed);
            builder.finish()
        })?;
        Ok(Candidates { blocks, names: methods.iter().map(KeyMethod::to_string).collect() })
    }

    /// From blocks that were made elsewhere, as sorted entries: whole ones, and stretches of oversized ones.
    pub fn in_blocks(whole: Vec<u64>, stretches: Vec<u64>, units: &Units) -> Self {
        let build = |(entries, largest_whole): (Vec<u64>, usize)| {
            let mut builder = Builder::new(largest_whole, units);
            entries.chunk_by(|a, b| a >> 32 == b >> 32).filter(|it| it.len() > 1).for_each(|block| builder.add(block));
            builder.finish()
        };
        Candidates { blocks: [(whole, MAX_BLOCK), (stretches, 0)].map(build).into(), names: Vec::new() }
    }

    pub fn tasks(units: &Units) -> usize {
        units.len().div_ceil(TASK_UNITS as usize)
    }

    /// Sets `pairs` to those of a task, each once and in order, with the earlier unit first.
    pub fn pairs(&self, task: usize, units: &Units, pairs: &mut Vec<Pair>) {
        pairs.clear();
        for Blocks { members, runs, .. } in &self.blocks {
            runs.get(task).iter().filter(|run| run.len > 0).for_each(|run| prefetch(&members[run.start as usize]));
        }
        for Blocks { members, runs, .. } in &self.blocks {
            for run in runs.get(task) {
                let unit = task as u32 * TASK_UNITS + u32::from(run.unit);
                if run.len == 0 {
                    pairs.push(Pair::new(unit, run.start));
                    continue;
                }
                let partners = members[run.start as usize..][..run.len.into()].iter();
                let later = partners.filter(|&&other| other > unit && units.may_pair(unit, other));
                pairs.extend(later.map(|&other| Pair::new(unit, other)));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
    }

    pub fn blocks(&self) -> Vec<Block> {
        let summarize =
            |(name, it): (&String, &Blocks)| Block { method: name.clone(), largest: it.largest, pairs: it.pairs };
        self.names.iter().zip(&self.blocks).map(summarize).collect()
    }
}

/// Two units in one number, which sorts quickly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair(u64);

impl Pair {
    #[inline]
    fn new(a: u32, b: u32) -> Pair {
        Pair(entry(a, b))
    }

    #[inline]
    pub fn units(self) -> (u32, u32) {
        ((self.0 >> 32) as u32, self.0 as u32)
    }
}

struct Builder<'u> {
    units: &'u Units<'u>,
    /// A larger block is sorted, and compared through a window.
    largest_whole: usize,
    members: Vec<u32>,
    /// Each after its task.
    runs: Vec<(u32, Run)>,
    largest: usize,
    pairs: u64,
    block: Vec<u32>,
}

impl<'u> Builder<'u> {
    fn new(largest_whole: usize, units: &'u Units) -> Self {
        let (members, runs, block) = Default::default();
        Builder { units, largest_whole, members, runs, largest: 0, pairs: 0, block }
    }

    #[inline]
    fn add(&mut self, entries: &[u64]) {
        self.largest = self.largest.max(entries.len());
        // The pairs of so small a block take no more room than runs would, and are read without a cache miss.
        match *entries {
            _ if entries.len() > self.largest_whole => self.add_runs(entries),
            [a, b] => self.add_pair(a, b),
            [a, b, c] => [(a, b), (a, c), (b, c)].into_iter().for_each(|(x, y)| self.add_pair(x, y)),
            _ => self.add_runs(entries),
        }
    }

    #[inline]
    fn add_pair(&mut self, a: u64, b: u64) {
        let (a, b) = (a as u32, b as u32);
        self.pairs += 1;
        if self.units.may_pair(a, b) {
            self.runs.push(Run::of(a.min(b), 0, a.max(b)));
        }
    }

    fn add_runs(&mut self, entries: &[u64]) {
        let Builder { units, block, .. } = self;
        block.clear();
        block.extend(entries.iter().map(|&entry| entry as u32));
        block.sort_unstable();
        block.dedup();
        let is_oversized = block.len() > self.largest_whole;
        if is_oversized {
            block.sort_by_cached_key(|&unit| SORT_FORMS.map(|form| units.record(unit).get(form)));
        }
        let reach = if is_oversized { WINDOW / 2 } else { MAX_BLOCK };
        for (at, &unit) in block.iter().enumerate() {
            // In an oversized block the order is not the units' own, so later partners lie on both sides.
            let (before, after) = (if is_oversized { at.min(reach) } else { 0 }, (block.len() - at - 1).min(reach));
            self.pairs += after as u64;
            if before + after > 0 {
                self.runs.push(Run::of(unit, before + 1 + after, (self.members.len() + at - before) as u32));
            }
        }
        self.members.extend_from_slice(block);
    }

    fn finish(self) -> Blocks {
        let runs = Piles::new(Candidates::tasks(self.units), self.runs.iter().map(|&(task, run)| (task as usize, run)));
        Blocks { members: crate::snug(&self.members), runs, largest: self.largest, pairs: self.pairs }
    }
}

/// The tightest of `methods` under which a large share of the records have one key, if any does.
///
/// No budget of pairs affords such a key, yet it may be all that joins one party's many rows. Its window keeps it linear.
pub fn crowded_method<'m>(methods: &'m [KeyMethod], units: &Units) -> Option<&'m KeyMethod> {
    const SAMPLE: usize = 2000;
    let is_crowded = |method: &&KeyMethod| {
        let mut hashes = Vec::new();
        // The units are in hash order, so the first are a fair sample.
        let sample = &units.records[..units.len().min(SAMPLE)];
        KeyHasher::new(std::slice::from_ref(method)).for_each(sample, |_, _, hash| hashes.push(hash));
        hashes.sort_unstable();
        hashes.chunk_by(|a, b| a == b).any(|block| block.len() > MAX_BLOCK)
    };
    methods.iter().filter(is_crowded).max_by_key(|method| method.name().len())
}

/// The part of a key's hash that names its block.
#[inline]
pub fn block_of(hash: u64) -> u32 {
    (hash >> 32) as u32
}

#[inline]
pub fn entry(block: u32, unit: u32) -> u64 {
    u64::from(block) << 32 | u64::from(unit)
}
