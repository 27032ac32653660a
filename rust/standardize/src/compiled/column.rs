//! One thread's share of a column.

use arrow_array::ArrayRef;
use samewise_text::column::{Cells, Task};
use samewise_text::memo::Memo;
use samewise_text::short::Short;

use super::{Growth, Outcome, Runner};
use crate::field::FieldBuilder;
use crate::tally::Tally;

/// How many memo slots are asked for together, so that each is in cache when its turn comes.
const LOOKAHEAD: usize = 32;

pub struct ColumnCleaner {
    field: FieldBuilder,
    memo: Option<Memo>,
}

impl ColumnCleaner {
    pub fn new(splits: bool, rows: usize) -> Self {
        ColumnCleaner { field: FieldBuilder::new(splits), memo: if splits { None } else { Memo::for_rows(rows) } }
    }

    pub fn clean(&mut self, task: &Task, runner: &mut Runner, tally: &mut Tally, growth: &Growth) -> Vec<ArrayRef> {
        self.memo = self.memo.take().and_then(Memo::reviewed);
        for slice in &task.slices {
            let cells = Cells::new(slice).expect("the caller checked the type");
            let first_row = task.first_row + tally.rows as usize;
            let mut pass = Pass { cells: &cells, first_row, runner, tally, growth, field: &mut self.field };
            match &mut self.memo {
                Some(memo) => pass.clean_remembering(memo),
                None => pass.clean_each(),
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
    field: &'a mut FieldBuilder,
}

impl Pass<'_, '_> {
    #[inline(never)]
    fn clean_each(&mut self) {
        for row in 0..self.cells.len() {
            let kept = self.clean_cell(row);
            self.field.end_row(kept);
        }
    }

    #[inline(never)]
    fn clean_remembering(&mut self, memo: &mut Memo) {
        let (mut shorts, mut places) = ([Short::NONE; LOOKAHEAD], [0; LOOKAHEAD]);
        for start in (0..self.cells.len()).step_by(LOOKAHEAD) {
            let count = LOOKAHEAD.min(self.cells.len() - start);
            self.cells.shorts(start, &mut shorts[..count]);
            places.iter_mut().zip(&shorts).for_each(|(place, &cell)| *place = memo.prefetched_place(cell));
            self.clean_run(start, &shorts[..count], &places, memo);
        }
    }

    #[inline(always)]
    fn clean_run(&mut self, start: usize, shorts: &[Short], places: &[usize], memo: &mut Memo) {
        for ((row, &cell), &place) in (start..).zip(shorts).zip(places) {
            if let Some(result) = memo.get(place, cell) {
                self.field.values.push_short(result);
                self.field.end_row(true);
                continue;
            }
            let kept = self.clean_cell(row);
            // Drops and watched cells must reach the tally each time.
            if kept && self.runner.watched == 0 {
                memo.put(place, cell, self.field.values.last_as_short());
            }
            self.field.end_row(kept);
        }
    }

    /// Tells whether anything is left of the cell.
    #[inline(always)]
    fn clean_cell(&mut self, row: usize) -> bool {
        if self.growth.check().is_err() {
            return false;
        }
        let (cell, before) = (self.cells.get(row), self.field.values.byte_len());
        let outcome = self.runner.clean(cell, &mut self.field.values);
        self.growth.count(cell.map_or(0, <[u8]>::len), self.field.values.byte_len() - before);
        let kept = matches!(outcome, Outcome::One | Outcome::Set);
        if !kept {
            self.tally.count_drop(cell.unwrap_or_default(), outcome);
        }
        if self.runner.watched != 0 {
            self.tally.count_watched(self.runner.watched, kept, self.first_row + row);
        }
        kept
    }
}
