//! One thread's share of a column.

use std::ops::Range;

use arrow_array::ArrayRef;
use samewise_text::column::{Cells, Task};
use samewise_text::memo::Memo;
use samewise_text::short::Short;
use samewise_text::texts::{FULL_BYTES, Texts};

use super::shifts::Shifts;
use super::stage::{LANE_BYTES, LANES};
use super::{Growth, Outcome, Runner};
use crate::MAX_VALUE_BYTES;
use crate::field::FieldBuilder;
use crate::tally::Tally;

/// The rows that go through the memo together. A set of them is the bits of one number.
const BLOCK: usize = u64::BITS as usize;
// A chunk ends only between blocks. Decoding or normalizing can treble the length of a value.
const _: () = assert!(FULL_BYTES + BLOCK * 3 * MAX_VALUE_BYTES < i32::MAX as usize);

pub struct ColumnCleaner {
    field: FieldBuilder,
    memo: Option<Memo>,
}

impl ColumnCleaner {
    pub fn new(splits: bool, rows: usize) -> Self {
        ColumnCleaner { field: FieldBuilder::new(splits), memo: if splits { None } else { Memo::for_rows(rows) } }
    }

    pub fn clean(&mut self, task: &Task, runner: &mut Runner, tally: &mut Tally, growth: &Growth) -> Vec<ArrayRef> {
        self.memo = self.memo.take().filter(Memo::pays);
        let shifts = runner.shifts();
        for slice in &task.slices {
            let cells = Cells::new(slice).expect("the caller checked the type");
            let first_row = task.first_row + tally.rows as usize;
            let mut pass = Pass { cells: &cells, first_row, runner, tally, growth };
            match (&mut self.memo, &shifts) {
                (Some(memo), _) => pass.clean_remembering(memo, &mut self.field),
                (None, Some(shifts)) => pass.clean_in_lanes(shifts, &mut self.field),
                (None, None) => pass.clean_each(0..cells.len(), &mut self.field),
            }
            tally.rows += cells.len() as u64;
        }
        self.field.take_chunks()
    }
}

struct Pass<'a, 'p> {
    cells: &'a Cells,
    first_row: usize,
    runner: &'a mut Runner<'p>,
    tally: &'a mut Tally,
    growth: &'a Growth,
}

impl Pass<'_, '_> {
    #[inline(never)]
    fn clean_each(&mut self, rows: Range<usize>, field: &mut FieldBuilder) {
        for row in rows {
            let kept = self.clean_cell(row, &mut field.values);
            field.end_row(kept);
        }
    }

    #[inline(never)]
    fn clean_in_lanes(&mut self, shifts: &Shifts, field: &mut FieldBuilder) {
        let (cells, mut columns) = (self.cells, [[0; LANE_BYTES]; LANES]);
        let end = cells.len() - cells.len() % LANES;
        for start in (0..end).step_by(LANES) {
            let (mut values, mut fits) = ([(&[0; LANE_BYTES], 0); LANES], 0);
            for (lane, value) in values.iter_mut().enumerate() {
                if let Some((bytes, len @ ..=LANE_BYTES)) = cells.window(start + lane)
                    && let Some(window) = bytes.first_chunk()
                {
                    *value = (window, len as u8);
                    fits |= 1 << lane;
                }
            }
            let done = fits & self.runner.first_stage().scan_together(&values, &mut columns);
            for (lane, &(bytes, len)) in values.iter().enumerate() {
                let mut kept = true;
                if done >> lane & 1 == 1 {
                    field.values.push_start(&shifts.apply(bytes), len.into());
                } else {
                    kept = self.clean_cell(start + lane, &mut field.values);
                }
                field.end_row(kept);
            }
        }
        self.clean_each(end..cells.len(), field);
    }

    /// Takes each block in stages, so that no branch depends on whether a row is null or remembered.
    #[inline(never)]
    fn clean_remembering(&mut self, memo: &mut Memo, field: &mut FieldBuilder) {
        let (mut cells, mut results) = ([Short::NONE; BLOCK], [Short::NONE; BLOCK]);
        let (mut places, mut fresh) = ([0; BLOCK], Texts::default());
        let empty_is_blank = !is_kept(self.runner.clean(Some(b""), &mut fresh)) && self.runner.watched == 0;
        for start in (0..self.cells.len()).step_by(BLOCK) {
            let count = BLOCK.min(self.cells.len() - start);
            let (cells, results) = (&mut cells[..count], &mut results[..count]);
            let mut blank = self.cells.shorts(start, cells);
            let mut empty = 0;
            for at in (0..count).rev() {
                // The slots are asked for together, so that each is in cache when its turn comes.
                places[at] = memo.prefetched_place(cells[at]);
                empty = empty << 1 | u64::from(cells[at].is_empty());
            }
            blank |= if empty_is_blank { empty } else { 0 };
            self.tally.blank += u64::from(blank.count_ones());
            let missed = !(memo.get_all(cells, &places, results) | blank) & u64::MAX >> (BLOCK - count);

            fresh.clear();
            let (mut dropped, mut watched, mut long) = (0, 0, 0);
            for at in ones(missed) {
                dropped |= u64::from(!self.clean_cell(start + at, &mut fresh)) << at;
                watched |= u64::from(self.runner.watched != 0) << at;
            }
            let kept = missed & !dropped;
            for (index, at) in ones(kept).enumerate() {
                results[at] = fresh.short(index);
                long |= u64::from(results[at] == Short::NONE) << at;
                // Watched cells, like drops, must reach the tally each time.
                if watched >> at & 1 == 0 {
                    memo.put(places[at], cells[at], results[at]);
                }
            }
            ones(blank | dropped).for_each(|at| results[at] = Short::EMPTY);

            let mut next = 0;
            for at in ones(long) {
                field.values.extend_shorts(&results[next..at]);
                field.values.push(fresh.get((kept & !(u64::MAX << at)).count_ones() as usize));
                next = at + 1;
            }
            field.values.extend_shorts(&results[next..]);
            field.end_rows(count, ones(blank | dropped));
        }
    }

    /// Appends what is left of the cell to `out`, and tells whether anything is.
    #[inline(always)]
    fn clean_cell(&mut self, row: usize, out: &mut Texts) -> bool {
        if self.growth.check().is_err() {
            return false;
        }
        let (cell, before) = (self.cells.get(row), out.byte_len());
        let outcome = self.runner.clean(cell, out);
        self.growth.count(cell.map_or(0, <[u8]>::len), out.byte_len() - before);
        let kept = is_kept(outcome);
        if !kept {
            self.tally.count_drop(cell.unwrap_or_default(), outcome);
        }
        if self.runner.watched != 0 {
            self.tally.count_watched(self.runner.watched, kept, self.first_row + row);
        }
        kept
    }
}

#[inline(always)]
fn is_kept(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::One | Outcome::Set)
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
