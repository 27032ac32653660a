//! Estimating, from a sample of the records, what each method would cost and whom it would reach.

use std::sync::atomic::{AtomicBool, Ordering};

use samewise_text::workers::{Cancelled, Workers};

use super::method::hash_piece;
use super::noise::{self, Pairs, mix};
use super::parts::Segment;
use super::{KeyMethod, KeyScratch, MAX_BLOCK, WINDOW};
use crate::record::{Form, Record};

const MAX_RECORDS: usize = 30_000;
const RECORDS_A_TASK: usize = 1 << 11;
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
    /// The UIDs that any record of the file has, sampled or not.
    pub uids: Vec<Form>,
}

/// The hashes of one segment's pieces, for each record of the sample.
pub(super) struct Column {
    hashes: Vec<u64>,
    starts: Vec<u32>,
    agreeing: Pairs,
}

impl Column {
    #[inline]
    fn of(&self, row: usize) -> &[u64] {
        &self.hashes[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }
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
        self.columns.iter().all(|column| column.of(a.into()).iter().any(|hash| column.of(b.into()).contains(hash)))
    }
}

/// One thread's buffers for counting the keys of a method.
#[derive(Default)]
pub(super) struct Counter {
    keys: Vec<(u64, u16)>,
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
    pub fn new(records: &[Record<'a>], file_scale: f64, workers: &Workers) -> Result<Sample<'a>, Cancelled> {
        let share = MAX_RECORDS as f64 / records.len().max(1) as f64;
        let tasks: Vec<_> = records.chunks(RECORDS_A_TASK).collect();
        let is_held = Form::UIDS.map(|_| AtomicBool::new(false));
        let below = |limit: u64| {
            let hashed = |chunk: &&[Record<'a>]| -> Vec<_> {
                let hashed = chunk.iter().map(|&record| (record.content_hash(), record));
                let taken = hashed.filter(|it| it.0 <= limit).collect();
                // Here, while the records are in cache.
                for (uid, is_held) in Form::UIDS.into_iter().zip(&is_held) {
                    is_held.fetch_or(chunk.iter().any(|record| record.has(uid)), Ordering::Relaxed);
                }
                taken
            };
            let mut taken = workers.map(&tasks, hashed)?.concat();
            taken.sort_unstable_by_key(|it| it.0);
            let rows = taken.len();
            taken.dedup_by_key(|it| it.0);
            Ok((taken, rows))
        };
        let mut limit = (share * u64::MAX as f64) as u64;
        let (mut taken, mut rows) = below(limit)?;
        // A file of a few records, each copied many times, could otherwise leave no sample at all.
        while taken.len() < MAX_RECORDS / 16 && limit < u64::MAX {
            limit = limit.saturating_mul(16);
            (taken, rows) = below(limit)?;
        }
        let copies = rows as f64 / taken.len().max(1) as f64;
        let distinct = taken.len() as f64 * (u64::MAX as f64 / limit as f64);
        taken.truncate(MAX_RECORDS);
        let scale = file_scale * distinct / taken.len().max(1) as f64;
        let uids = Form::UIDS.into_iter().zip(is_held).filter_map(|(uid, held)| held.into_inner().then_some(uid));
        Ok(Sample { uids: uids.collect(), records: taken.into_iter().map(|it| it.1).collect(), scale, copies })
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
        let empty = |_| Column { hashes: Vec::new(), starts: vec![0], agreeing: Pairs::NONE };
        let mut columns: Vec<_> = segments.iter().map(empty).collect();
        let KeyScratch { mut values, mut pieces, .. } = KeyScratch::default();
        for &record in &self.records {
            values.forget();
            for (&segment, column) in segments.iter().zip(&mut columns) {
                pieces.clear();
                values.push_pieces(segment, record, &mut pieces);
                column.hashes.extend(pieces.iter().map(|&piece| hash_piece(&values, piece, 0)));
                column.starts.push(column.hashes.len() as u32);
            }
        }
        for (&segment, column) in segments.iter().zip(&mut columns).filter(|it| !it.1.is_empty()) {
            column.agreeing = noise::agreeing(segment, both_have);
        }
        columns
    }

    pub fn estimate<'b>(&self, method: &'b KeyMethod, columns: Vec<&'b Column>, counter: &mut Counter) -> Estimate<'b> {
        counter.count(&columns, self.records.len());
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
            if let Some((keys, chances)) = reach.get_mut(usize::from(row)) {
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
                examples.push([before.last_row, row]);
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
    fn count(&mut self, columns: &[&Column], rows: usize) {
        self.keys.clear();
        for row in 0..rows {
            let of = |at: usize| columns.get(at).map_or(&[0][..], |column| column.of(row));
            let (seconds, thirds) = (of(1), of(2));
            for first in of(0) {
                for second in seconds {
                    for third in thirds {
                        self.keys.push((first ^ second.rotate_left(21) ^ third.rotate_left(42), row as u16));
                    }
                }
            }
        }
        let mask = (2 * self.keys.len()).next_power_of_two() - 1;
        self.blocks.clear();
        self.blocks.resize(mask + 1, Block::default());
        self.seen.clear();
        for &(hash, row) in &self.keys {
            let (mut slot, tag) = (hash as usize & mask, (hash >> 32) as u32);
            while self.blocks[slot].size > 0 && self.blocks[slot].tag != tag {
                slot = (slot + 1) & mask;
            }
            let before = self.blocks[slot];
            self.blocks[slot] = Block { tag, size: before.size.saturating_add(1), last_row: row };
            self.seen.push((slot as u32, before));
        }
    }
}
