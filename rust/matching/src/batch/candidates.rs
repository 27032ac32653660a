//! The pairs that share a key. They are never listed: each unit holds runs of the units that follow it in a block.

use samewise_text::column::TASK_ROWS;
use samewise_text::prefetch;
use samewise_text::workers::{Cancelled, Workers};

use super::outcome::Block;
use super::units::Units;
use crate::keys::{self, KeyMethod, KeyScratch, MAX_BLOCK, SORT_FORMS, WINDOW};

#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    len: u16,
    method: u16,
}

pub struct Candidates {
    /// For each method, the units of its blocks.
    members: Vec<Vec<u32>>,
    runs: Vec<Run>,
    first_run: Vec<u32>,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Blocks {
    members: Vec<u32>,
    /// For each member, how many after it are its partners.
    partners: Vec<u8>,
    /// For members of an oversized block, how many before it are in its window.
    earlier: Vec<(u32, u8)>,
    largest: usize,
}

impl Candidates {
    pub fn new(methods: &[KeyMethod], units: &Units, workers: &Workers) -> Result<Self, Cancelled> {
        let tasks: Vec<_> = units.by_address.chunks(TASK_ROWS).collect();
        // A key and its unit share one number. Keys that collide only add a few pairs to compare.
        let keyed = workers.map_with(&tasks, KeyScratch::default, |scratch, task| {
            let mut keyed = vec![Vec::new(); methods.len()];
            for &unit in *task {
                let entry = |hash: u64| entry(block_of(hash), unit);
                keys::for_each_hash(methods, units.record(unit), scratch, |at, hash| keyed[at].push(entry(hash)));
            }
            keyed.iter_mut().for_each(Vec::shrink_to_fit);
            keyed
        })?;
        let blocks = workers.map(&Vec::from_iter(0..methods.len()), |&method| {
            blocks(super::sets::repeated(keyed.iter().map(|task| task[method].as_slice())), MAX_BLOCK, units)
        })?;
        drop(keyed);
        Ok(Candidates::of(blocks, methods, units))
    }

    /// From blocks that were made elsewhere, as sorted entries: whole ones, and stretches of oversized ones.
    pub fn in_blocks(whole: Vec<u64>, stretches: Vec<u64>, units: &Units) -> Self {
        Candidates::of(vec![blocks(whole, MAX_BLOCK, units), blocks(stretches, 0, units)], &[], units)
    }

    fn of(blocks: Vec<Blocks>, methods: &[KeyMethod], units: &Units) -> Self {
        let mut first_run = vec![0u32; units.len() + 2];
        let each_run = |visit: &mut dyn FnMut(u32, Run)| {
            for (method, blocks) in (0..).zip(&blocks) {
                for ((after, &unit), &len) in (1..).zip(&blocks.members).zip(&blocks.partners).filter(|it| *it.1 > 0) {
                    visit(unit, Run { start: after, len: len.into(), method });
                }
                for &(at, len) in &blocks.earlier {
                    visit(blocks.members[at as usize], Run { start: at - u32::from(len), len: len.into(), method });
                }
            }
        };
        each_run(&mut |unit, _| first_run[unit as usize + 2] += 1);
        (1..first_run.len()).for_each(|at| first_run[at] += first_run[at - 1]);
        let mut runs = vec![Run::default(); first_run[units.len() + 1] as usize];
        each_run(&mut |unit, run| {
            runs[first_run[unit as usize + 1] as usize] = run;
            first_run[unit as usize + 1] += 1;
        });
        let summarize = |(method, blocks): (&KeyMethod, &Blocks)| Block {
            method: method.to_string(),
            largest: blocks.largest,
            pairs: blocks.partners.iter().map(|&count| u64::from(count)).sum(),
        };
        let summaries = methods.iter().zip(&blocks).map(summarize).collect();
        Candidates { members: blocks.into_iter().map(|it| it.members).collect(), runs, first_run, blocks: summaries }
    }

    fn runs(&self, unit: u32) -> &[Run] {
        &self.runs[self.first_run[unit as usize] as usize..self.first_run[unit as usize + 1] as usize]
    }

    /// Asks early for the memory that [`Candidates::partners`] will read.
    #[inline]
    pub fn prefetch(&self, unit: u32) {
        self.runs(unit).iter().for_each(|run| prefetch(&self.members[usize::from(run.method)][run.start as usize]));
    }

    /// Sets `partners` to the later units that share a key with `unit`, each once.
    #[inline]
    pub fn partners(&self, unit: u32, units: &Units, partners: &mut Vec<u32>) {
        partners.clear();
        for run in self.runs(unit) {
            let members = &self.members[usize::from(run.method)][run.start as usize..][..run.len.into()];
            partners.extend(members.iter().filter(|&&other| other > unit && units.may_pair(unit, other)));
        }
        partners.sort_unstable();
        partners.dedup();
    }

    pub fn into_blocks(self) -> Vec<Block> {
        self.blocks
    }
}

/// The tightest of `methods` under which a large share of the records have one key, if any does.
///
/// No budget of pairs affords such a key, yet it may be all that joins one party's many rows. Its window keeps it linear.
pub fn crowded_method<'m>(methods: &'m [KeyMethod], units: &Units) -> Option<&'m KeyMethod> {
    const SAMPLE: usize = 2000;
    let mut scratch = KeyScratch::default();
    let is_crowded = |method: &&KeyMethod| {
        let mut hashes = Vec::new();
        // The units are in hash order, so the first are a fair sample.
        for &record in units.records.iter().take(SAMPLE) {
            method.for_each_hash(record, &mut scratch, |hash| hashes.push(hash));
        }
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

fn blocks(entries: Vec<u64>, largest_whole: usize, units: &Units) -> Blocks {
    let mut blocks = Blocks::default();
    for block in entries.chunk_by(|a, b| a >> 32 == b >> 32).filter(|block| block.len() > 1) {
        let start = blocks.members.len();
        blocks.members.extend(block.iter().map(|&entry| entry as u32));
        blocks.largest = blocks.largest.max(block.len());
        let reach = if block.len() > largest_whole { WINDOW / 2 } else { MAX_BLOCK };
        blocks.partners.extend((0..block.len()).rev().map(|after| after.min(reach) as u8));
        if block.len() > largest_whole {
            blocks.members[start..].sort_by_cached_key(|&unit| SORT_FORMS.map(|form| units.record(unit).get(form)));
            // The order is no longer the units' own, so a unit's later partners lie on both sides of it.
            blocks.earlier.extend((1..block.len()).map(|before| ((start + before) as u32, before.min(reach) as u8)));
        }
    }
    blocks
}
