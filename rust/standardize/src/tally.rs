//! What a pipeline did to a column, in counts that add up across batches. It holds no values.

use std::collections::BTreeMap;

use samewise_text::unicode::is_js_space;
use serde::Serialize;

use crate::compiled::Outcome;

const LONGEST_SHAPE: usize = 24;

#[derive(Serialize)]
pub struct Tally {
    pub rows: u64,
    /// Cells that were null, or blank and then dropped.
    pub blank: u64,
    pub oversized: u64,
    /// For each step, the shapes of the other cells that it dropped, with their counts.
    pub dropped: Vec<BTreeMap<String, u64>>,
    pub watched: Vec<Watched>,
    #[serde(skip)]
    shape: String,
}

/// The cells that a watched pattern matched.
#[derive(Serialize, Clone, Default)]
pub struct Watched {
    pub kept: u64,
    pub dropped: u64,
    pub first_row: Option<usize>,
}

impl Tally {
    pub(crate) fn new(steps: usize, watches: usize) -> Tally {
        let (dropped, watched) = (vec![BTreeMap::new(); steps], vec![Watched::default(); watches]);
        Tally { rows: 0, blank: 0, oversized: 0, dropped, watched, shape: String::new() }
    }

    #[inline]
    pub(crate) fn count_drop(&mut self, cell: &[u8], outcome: Outcome) {
        match outcome {
            Outcome::DroppedAt(step) if !cell.is_empty() => self.count_shape(&String::from_utf8_lossy(cell), step),
            Outcome::Oversized => self.oversized += 1,
            _ => self.blank += 1,
        }
    }

    fn count_shape(&mut self, cell: &str, step: usize) {
        write_shape(cell.trim_matches(is_js_space), &mut self.shape);
        if self.shape.is_empty() {
            self.blank += 1;
        } else if let Some(count) = self.dropped[step].get_mut(&self.shape) {
            *count += 1;
        } else {
            self.dropped[step].insert(self.shape.clone(), 1);
        }
    }

    #[cold]
    pub(crate) fn count_watched(&mut self, bits: u32, kept: bool, row: usize) {
        for (_, watched) in self.watched.iter_mut().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1) {
            *if kept { &mut watched.kept } else { &mut watched.dropped } += 1;
            watched.first_row.get_or_insert(row);
        }
    }

    /// Adds the tally of later rows.
    pub(crate) fn add(&mut self, later: Tally) {
        self.rows += later.rows;
        self.blank += later.blank;
        self.oversized += later.oversized;
        for (shapes, more) in self.dropped.iter_mut().zip(later.dropped) {
            more.into_iter().for_each(|(shape, count)| *shapes.entry(shape).or_default() += count);
        }
        for (watched, more) in self.watched.iter_mut().zip(later.watched) {
            watched.kept += more.kept;
            watched.dropped += more.dropped;
            watched.first_row = watched.first_row.or(more.first_row);
        }
    }
}

/// `9` for each digit, `A` for a run of ASCII letters and `?` for a run of other text. Punctuation stays.
fn write_shape(cell: &str, shape: &mut String) {
    shape.clear();
    for c in cell.chars() {
        let sign = match c {
            '0'..='9' => '9',
            _ if c.is_ascii_alphabetic() => 'A',
            _ if c.is_ascii_punctuation() => c,
            _ if c.is_whitespace() => ' ',
            _ => '?',
        };
        if shape.len() == LONGEST_SHAPE {
            return shape.push('…');
        }
        if !(matches!(sign, 'A' | '?' | ' ') && shape.ends_with(sign)) {
            shape.push(sign);
        }
    }
}
