//! Every string of every record, as Arrow columns.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int16Array, Int64Array};
use samewise_text::texts::{FULL_BYTES, Texts};
use samewise_text::workers::{Cancelled, Workers};

use super::record::{Built, Record};
use super::{Keys, Refusal, row_ranges};
use crate::field::Field;

/// A row gives dozens of strings, so a task has far fewer rows than one of cleaning.
const TASK_ROWS: usize = 2048;

/// The chunks of three columns, with an entry a string, ordered by row and then by key.
#[derive(Default)]
pub struct Batch {
    pub rows: Vec<ArrayRef>,
    pub keys: Vec<ArrayRef>,
    pub strings: Vec<ArrayRef>,
    /// For each key, the records that sat it out.
    pub sat_out: Vec<usize>,
}

impl Keys {
    /// Builds the strings of `fields`, whose rows are numbered from `first_row`. The earliest refusal is the one given.
    pub fn build(
        &self,
        fields: &[Field],
        first_row: usize,
        receiver: bool,
        workers: &Workers,
    ) -> Result<Result<Batch, Refusal>, Cancelled> {
        let built = workers.map_with(
            &row_ranges(fields.first().map_or(0, Field::rows), TASK_ROWS),
            || (Record::new(self, fields, receiver), Chunk::default()),
            |(record, chunk), rows| self.build_rows(rows.clone(), first_row, record, chunk),
        )?;
        Ok(built.into_iter().try_fold(self.new_batch(), |mut all, batch| {
            let batch = batch?;
            all.rows.extend(batch.rows);
            all.keys.extend(batch.keys);
            all.strings.extend(batch.strings);
            all.sat_out.iter_mut().zip(batch.sat_out).for_each(|(total, count)| *total += count);
            Ok(all)
        }))
    }

    fn build_rows(
        &self,
        rows: Range<usize>,
        first_row: usize,
        record: &mut Record,
        chunk: &mut Chunk,
    ) -> Result<Batch, Refusal> {
        let mut batch = self.new_batch();
        for row in rows {
            record.load(row);
            let row = first_row + row;
            for (key, terms) in self.keys.iter().enumerate() {
                match record.build(terms, &mut chunk.strings).map_err(|fault| Refusal { row, key, fault })? {
                    Built::Nothing => {}
                    Built::SatOut => batch.sat_out[key] += 1,
                    Built::Strings(count) => {
                        for _ in 0..count {
                            chunk.rows.push(row as i64);
                            chunk.keys.push(key as i16);
                        }
                        if chunk.strings.byte_len() > FULL_BYTES {
                            chunk.move_to(&mut batch);
                        }
                    }
                }
            }
        }
        chunk.move_to(&mut batch);
        Ok(batch)
    }

    fn new_batch(&self) -> Batch {
        Batch { sat_out: vec![0; self.keys.len()], ..Batch::default() }
    }
}

/// Buffers that a thread reuses from task to task.
#[derive(Default)]
struct Chunk {
    rows: Vec<i64>,
    keys: Vec<i16>,
    strings: Texts,
}

impl Chunk {
    fn move_to(&mut self, batch: &mut Batch) {
        batch.rows.push(Arc::new(Int64Array::from_iter_values(self.rows.drain(..))));
        batch.keys.push(Arc::new(Int16Array::from_iter_values(self.keys.drain(..))));
        batch.strings.push(Arc::new(self.strings.take_array(None)));
    }
}
