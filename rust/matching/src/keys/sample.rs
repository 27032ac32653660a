//! Estimating, from a sample of the records, what each method would cost and whom it would reach.

use super::column;
use super::hashes::{self, Key};
use super::noise::{self, Pairs, mix};
use super::parts::Segment;
use super::values::Values;
use super::{KeyMethod, MAX_BLOCK, WINDOW};
use crate::record::Record;

pub const MAX_RECORDS: usize = 30_000;
/// Fewer sampled records than this do not show that their block is oversized, however small the sample's share.
const MIN_OVERSIZED: u32 = 5;
const MAX_EXAMPLES: usize = 128;

/// The distinct records with the lowest content hashes, in the order of those hashes.
pub(super) struct Sample<'a> {
    records: Vec<Record<'a>>,
    /// The file's distinct records for each one here.
    scale: f64,
    /// The file's rows for each of its distinct records.
    copies: f64,
}

/// One segment over the sample.
pub(super) struct Column {
    pub hashes: column::Column,
    agreeing: Pairs,
}

pub(super) struct Estimate<'a> {
    pub method: &'a KeyMethod,
    columns: Vec<&'a Column>,
    /// The pairs that it implies in the whole file.
    pub pairs: f64,
    /// The other records that a record shares a block with, on average. Lower is stronger.
    pub crowding: f64,
    /// The imagined true pairs that it finds.
    pub finds: Pairs,
    /// Some of its pairs, evenly drawn, as rows of the sample.
    pub examples: Vec<[u16; 2]>,
}

impl Estimate<'_> {
    pub fn joins(&self, [a, b]: [u16; 2]) -> bool {
        let agree = |it: &column::Column| it.of(a.into()).any(|hash| it.of(b.into()).any(|other| other == hash));
        self.columns.iter().all(|column| agree(&column.hashes))
    }
}

/// One thread's buffers for counting the keys of a method.
#[derive(Default)]
pub(super) struct Counter {
    keys: Vec<Key>,
    /// An open-addressed table of blocks.
    blocks: Vec<Block>,
    /// For each key: its block, and that block as it was before the key.
    seen: Vec<(u32, Block)>,
}

#[derive(Clone, Copy, Default)]
struct Block {
    tag: u32,
    size: u16,
    last_row: u16,
}

const _: () = assert!(MAX_RECORDS <= u16::MAX as usize);

impl<'a> Sample<'a> {
    pub fn new(records: &[Record<'a>], file_scale: f64) -> Sample<'a> {
        let mut taken = records.to_vec();
        taken.sort_by_key(|record| record.content_hash());
        taken.dedup_by_key(|record| record.content_hash());
        let distinct = taken.len().max(1) as f64;
        taken.truncate(MAX_RECORDS);
        let scale = file_scale * distinct / taken.len().max(1) as f64;
        Sample { records: taken, scale, copies: records.len() as f64 / distinct }
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The two records whose gaps an imagined pair has.
    #[inline]
    fn rows_of(&self, pair: usize) -> [usize; 2] {
        let count = self.records.len().min(noise::PAIRS) as u64;
        let bits = mix(pair as u64 + 1);
        [bits >> 32, bits & 0xFFFF_FFFF].map(|half| ((half * count) >> 32) as usize)
    }

    /// One column for each of `segments`.
    pub fn columns(&self, segments: &[Segment]) -> Vec<Column> {
        let both_have = |pair, form| self.rows_of(pair).iter().all(|&row| self.records[row].has(form));
        let (mut columns, mut values) = (vec![column::Column::default(); segments.len()], Values::default());
        for records in self.records.chunks(column::BATCH_ROWS) {
            column::fill(segments, &mut columns, records, &mut values);
        }
        let column = |(hashes, &segment): (column::Column, _)| Column {
            agreeing: if hashes.is_empty() { Pairs::NONE } else { noise::agreeing(segment, both_have) },
            hashes,
        };
        columns.into_iter().zip(segments).map(column).collect()
    }

    pub fn estimate<'b>(&self, method: &'b KeyMethod, columns: Vec<&'b Column>, counter: &mut Counter) -> Estimate<'b> {
        counter.count(&columns);
        // The other rows in the block of a record that shares it with `size - 1` of the sample.
        let others = |size: u16| (f64::from(size - 1) * self.scale + 1.0) * self.copies - 1.0;
        let is_oversized =
            |size: u16| others(size) >= MAX_BLOCK as f64 && (self.scale == 1.0 || u32::from(size) >= MIN_OVERSIZED);
        let cost = |size: u16| if is_oversized(size) { WINDOW as f64 } else { others(size) / 2.0 };

        let (mut pairs, mut crowding) = (0.0, 0.0);
        // For each of the first rows: its keys, and the sum of their chances of meeting another record of the block.
        let mut reach = vec![(0.0f32, 0.0f32); self.records.len().min(noise::PAIRS)];
        let sizes = || counter.seen.iter().map(|&(slot, before)| (counter.blocks[slot as usize].size, before));
        for ((size, _), &(_, row)) in sizes().zip(&counter.keys) {
            pairs += cost(size);
            crowding += others(size);
            if let Some((keys, chances)) = reach.get_mut(row as usize) {
                *keys += 1.0;
                *chances += if is_oversized(size) { (2.0 * WINDOW as f64 / others(size)) as f32 } else { 1.0 };
            }
        }

        let step = pairs / MAX_EXAMPLES as f64;
        let (mut examples, mut passed) = (Vec::new(), 0.0);
        for ((size, before), &(_, row)) in sizes().zip(&counter.keys).filter(|it| it.0.1.size > 0) {
            passed += cost(size) * f64::from(size) / f64::from(size - 1);
            if passed >= step {
                passed -= step;
                examples.push([before.last_row, row as u16]);
            }
        }

        let reached = Pairs::matching(|pair| {
            let [(keys, chances), (other_keys, _)] = self.rows_of(pair).map(|row| reach[row]);
            other_keys > 0.0 && (pair as f32) * keys < chances * noise::PAIRS as f32
        });
        Estimate {
            method,
            pairs: pairs * self.scale * self.copies,
            crowding: crowding / counter.keys.len().max(1) as f64,
            finds: columns.iter().fold(reached, |finds, column| finds.and(&column.agreeing)),
            columns,
            examples,
        }
    }
}

impl Counter {
    fn count(&mut self, columns: &[&Column]) {
        hashes::combine(0, &Vec::from_iter(columns.iter().map(|column| &column.hashes)), &mut self.keys);
        let mask = (4 * self.keys.len()).next_power_of_two() - 1;
        self.blocks.clear();
        self.blocks.resize(mask + 1, Block::default());
        self.seen.clear();
        for &(hash, row) in &self.keys {
            let (mut slot, tag) = ((hash >> 32) as usize & mask, hash as u32);
            while self.blocks[slot].size > 0 && self.blocks[slot].tag != tag {
                slot = (slot + 1) & mask;
            }
            let before = self.blocks[slot];
            self.blocks[slot] = Block { tag, size: before.size.saturating_add(1), last_row: row as u16 };
            self.seen.push((slot as u32, before));
        }
    }
}
