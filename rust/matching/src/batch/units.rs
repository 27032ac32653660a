//! The distinct records of a run.

use std::ops::Range;

use samewise_text::column::TASK_ROWS;
use samewise_text::workers::{Cancelled, Workers};

use super::Job;
use super::decisions::{self, Decisions};
use super::grouping::Piles;
use crate::record::{Forms, Record};
use crate::table::tasks;

const COPY: u32 = u32::MAX;

/// Rows with the same prepared content are one unit, so a thousand copies cost what one does.
pub struct Units<'a> {
    pub records: Vec<Record<'a>>,
    pub hashes: Vec<u64>,
    pub forms: Forms,
    /// The rows of each unit, one unit after another, and where each unit's start.
    rows: Vec<u32>,
    starts: Vec<u32>,
    input: &'a [Record<'a>],
    /// The unit of which each row is the first, or [`COPY`].
    led_by: Vec<u32>,
    left_rows: Option<u32>,
    /// For a link, whether each unit is from the left file.
    is_left: Vec<bool>,
    pub decisions: Decisions,
}

impl<'a> Units<'a> {
    pub fn new(records: &'a [Record<'a>], job: &Job, workers: &Workers) -> Result<Self, Cancelled> {
        let (ranges, forms) = by_content(records, workers)?;
        let left_rows = job.left_rows.map(|rows| rows as u32);
        let is_left = |row: u32| left_rows.is_some_and(|left| row < left);
        let ranks = decisions::ranks(job.decisions);
        let are_one = |a: &(u64, u32), b: &(u64, u32)| {
            let record = || records[a.1 as usize];
            a.0 == b.0
                && !job.one_to_one
                && !ranks.contains_key(&b.1)
                && is_left(a.1) == is_left(b.1)
                && record() == records[b.1 as usize]
                && !record().differs_from_its_copies()
        };
        let (mut starts, mut hashes) = (Vec::with_capacity(records.len() + 1), Vec::with_capacity(records.len()));
        let mut rows = Vec::with_capacity(records.len());
        for mut range in ranges {
            if !ranks.is_empty() {
                let copies = range.chunk_by_mut(|a, b| a.0 == b.0);
                copies.for_each(|copies| copies.sort_by_key(|(_, row)| (!is_left(*row), ranks.get(row))));
            }
            for (at, entry) in range.iter().enumerate() {
                if at == 0 || !are_one(&range[at - 1], entry) {
                    starts.push((rows.len() + at) as u32);
                    hashes.push(entry.0);
                }
            }
            rows.extend(range.iter().map(|it| it.1));
        }
        let firsts = || starts.iter().map(|&start| rows[start as usize]);
        let led_by = || {
            let mut led_by = vec![COPY; records.len()];
            firsts().zip(0..).for_each(|(row, unit)| led_by[row as usize] = unit);
            (led_by, firsts().map(is_left).collect())
        };
        let (own, (led_by, is_left)) =
            workers.both(records.len(), || firsts().map(|row| records[row as usize]).collect(), led_by);
        starts.push(rows.len() as u32);
        Ok(Units {
            records: own,
            hashes,
            forms,
            rows,
            starts,
            input: records,
            decisions: Decisions::new(job.decisions, |row| led_by[row as usize]),
            led_by,
            left_rows,
            is_left,
        })
    }

    /// The units of these rows, as they lie in memory, for passes whose order does not matter.
    #[inline]
    pub fn in_rows(&self, rows: Range<usize>) -> impl Iterator<Item = (u32, Record<'a>)> {
        self.led_by[rows.clone()].iter().copied().zip(self.input[rows].iter().copied()).filter(|it| it.0 != COPY)
    }

    /// The units of so many distinct contents, and their share of all. The first by hash are a fair sample.
    pub fn sample(&self, contents: usize) -> (&[Record<'a>], f64) {
        let alike = || self.hashes.chunk_by(PartialEq::eq);
        let units = alike().take(contents).map(<[u64]>::len).sum();
        (&self.records[..units], (contents as f64 / alike().count() as f64).min(1.0))
    }

    pub fn row_tasks(&self) -> Vec<Range<usize>> {
        tasks(self.row_count())
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn record(&self, unit: u32) -> Record<'a> {
        self.records[unit as usize]
    }

    #[inline]
    pub fn rows(&self, unit: u32) -> &[u32] {
        &self.rows[self.starts[unit as usize] as usize..self.starts[unit as usize + 1] as usize]
    }

    #[inline]
    pub fn prefetch_rows(&self, unit: u32) {
        samewise_text::prefetch(&self.starts[unit as usize]);
    }

    /// Puts in the rows' order a value for each row of the first unit, then of the second, and so on.
    pub fn by_row(&self, values: Vec<u32>) -> Vec<u32> {
        let mut by_row = vec![0; self.row_count()];
        self.rows.iter().zip(values).for_each(|(&row, value)| by_row[row as usize] = value);
        by_row
    }

    pub fn of_each_row(&self) -> Vec<u32> {
        self.by_row((0..self.len() as u32).flat_map(|unit| std::iter::repeat_n(unit, self.rows(unit).len())).collect())
    }

    /// Blank records have one hash, so they lie together.
    pub fn blank_rows(&self) -> usize {
        let hash = crate::record::blank_hash();
        let first = self.hashes.partition_point(|&other| other < hash);
        let alike = (first..self.len()).take_while(|&unit| self.hashes[unit] == hash);
        alike.filter(|&unit| self.records[unit].is_blank()).map(|unit| self.rows(unit as u32).len()).sum()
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

/// Rows, each after the hash of its content.
type Hashed = Vec<(u64, u32)>;

/// Every row, sorted, in ranges that part no two of one hash, and the forms that they have.
fn by_content(records: &[Record], workers: &Workers) -> Result<(Vec<Hashed>, Forms), Cancelled> {
    // Hashes are even, so their first bits cut the rows into ranges that each sort in cache.
    let bits = records.len().div_ceil(TASK_ROWS).next_power_of_two().ilog2().min(8);
    let tasks: Vec<_> = (0..).step_by(TASK_ROWS).zip(records.chunks(TASK_ROWS)).collect();
    let ranges = workers.map(&tasks, |&(first, task)| {
        let hashed: Vec<_> = task.iter().map(|record| record.content_hash()).zip(first..).collect();
        (
            Piles::new(1 << bits, hashed.iter().map(|&it| (it.0.unbounded_shr(u64::BITS - bits) as usize, it))),
            Forms::of(task),
        )
    })?;
    let sorted = workers.map(&Vec::from_iter(0..1 << bits), |&range: &usize| {
        let mut rows: Vec<_> = ranges.iter().flat_map(|task| task.0.get(range)).copied().collect();
        // Hashes are even, so their upper half leaves next to nothing for the sort that makes sure.
        radsort::sort_by_key(&mut rows, |it| (it.0 >> 32) as u32);
        rows.chunk_by_mut(|a, b| a.0 >> 32 == b.0 >> 32).filter(|it| it.len() > 1).for_each(<[_]>::sort_unstable);
        rows
    })?;
    let forms = ranges.into_iter().fold(Forms::default(), |all, task| all.union(task.1));
    Ok((sorted, forms))
}
