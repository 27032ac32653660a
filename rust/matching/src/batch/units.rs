//! The distinct records of a run.

use samewise_text::column::TASK_ROWS;
use samewise_text::workers::{Cancelled, Workers};

use super::Job;
use super::decisions::{self, Decisions};
use crate::record::Record;

/// Rows with the same prepared content are one unit, so a thousand copies cost what one does.
pub struct Units<'a> {
    pub records: Vec<Record<'a>>,
    pub hashes: Vec<u64>,
    /// The rows of each unit, one unit after another, and where each unit's start.
    rows: Vec<u32>,
    starts: Vec<u32>,
    /// The units as they lie in memory, for passes whose order does not matter.
    pub by_address: Vec<u32>,
    left_rows: Option<u32>,
    /// For a link, whether each unit is from the left file.
    is_left: Vec<bool>,
    pub decisions: Decisions,
}

impl<'a> Units<'a> {
    pub fn new(records: &[Record<'a>], job: &Job, workers: &Workers) -> Result<Self, Cancelled> {
        let mut order = by_content(records, workers)?;
        let left_rows = job.left_rows.map(|rows| rows as u32);
        let is_left = |row: u32| left_rows.is_some_and(|left| row < left);
        let ranks = decisions::ranks(job.decisions);
        if !ranks.is_empty() {
            let copies = order.chunk_by_mut(|a, b| a.0 == b.0);
            copies.for_each(|copies| copies.sort_by_key(|(_, row)| (!is_left(*row), ranks.get(row))));
        }
        let are_one = |a: &(u64, u32), b: &(u64, u32)| {
            let record = || records[a.1 as usize];
            a.0 == b.0
                && !job.one_to_one
                && !ranks.contains_key(&b.1)
                && is_left(a.1) == is_left(b.1)
                && record() == records[b.1 as usize]
                && !record().differs_from_its_copies()
        };
        let mut units = Units {
            records: Vec::new(),
            hashes: Vec::new(),
            rows: order.iter().map(|it| it.1).collect(),
            starts: vec![0],
            by_address: vec![u32::MAX; records.len()],
            left_rows,
            is_left: Vec::new(),
            decisions: Decisions::default(),
        };
        for same in order.chunk_by(are_one) {
            let (hash, row) = same[0];
            units.by_address[row as usize] = units.len() as u32;
            units.starts.push(units.starts[units.len()] + same.len() as u32);
            units.records.push(records[row as usize]);
            units.hashes.push(hash);
            units.is_left.push(is_left(row));
        }
        units.decisions = Decisions::new(job.decisions, |row| units.by_address[row as usize]);
        units.by_address.retain(|&unit| unit != u32::MAX);
        Ok(units)
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn record(&self, unit: u32) -> Record<'a> {
        self.records[unit as usize]
    }

    pub fn rows(&self, unit: u32) -> &[u32] {
        &self.rows[self.starts[unit as usize] as usize..self.starts[unit as usize + 1] as usize]
    }

    pub fn of_each_row(&self) -> Vec<u32> {
        let mut units = vec![0; self.row_count()];
        (0..self.len() as u32).for_each(|unit| self.rows(unit).iter().for_each(|&row| units[row as usize] = unit));
        units
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn is_link(&self) -> bool {
        self.left_rows.is_some()
    }

    pub fn is_left(&self, unit: u32) -> bool {
        self.is_left[unit as usize]
    }

    #[inline]
    pub fn may_pair(&self, a: u32, b: u32) -> bool {
        if self.is_link() { self.is_left[a as usize] != self.is_left[b as usize] } else { a != b }
    }

    /// How many pairs there would be with no keys.
    pub fn all_pairs(&self) -> f64 {
        let (all, left) = (self.len() as f64, self.is_left.iter().filter(|&&is_left| is_left).count() as f64);
        if self.is_link() { left * (all - left) } else { all * (all - 1.0).max(0.0) / 2.0 }
    }
}

/// Each row with the hash of its content, sorted.
fn by_content(records: &[Record], workers: &Workers) -> Result<Vec<(u64, u32)>, Cancelled> {
    // Hashes are even, so their first bits cut the rows into ranges that each sort in cache.
    let bits = records.len().div_ceil(TASK_ROWS).next_power_of_two().ilog2().min(8);
    let tasks: Vec<_> = (0..).step_by(TASK_ROWS).zip(records.chunks(TASK_ROWS)).collect();
    let ranges = workers.map(&tasks, |&(first, task)| {
        let mut ranges = vec![Vec::new(); 1 << bits];
        for (row, record) in (first..).zip(task) {
            let hash = record.content_hash();
            ranges[hash.unbounded_shr(u64::BITS - bits) as usize].push((hash, row));
        }
        ranges
    })?;
    let sorted = workers.map(&Vec::from_iter(0..1 << bits), |&range: &usize| {
        let mut rows: Vec<_> = ranges.iter().flat_map(|task| &task[range]).copied().collect();
        rows.sort_unstable();
        rows
    })?;
    Ok(sorted.concat())
}
