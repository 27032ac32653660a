//! Reading Arrow text of any layout, in place.

use std::fmt;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BinaryArray, BinaryViewArray, LargeBinaryArray};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;

use crate::unicode::is_js_space;

/// Rows in one task: enough to pay for handing it to a thread, few enough to stay in its cache.
pub const TASK_ROWS: usize = 32_768;

#[derive(Debug)]
pub struct NotText(pub DataType);

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected a column of text, not {}", self.0)
    }
}

/// One array of text. Cells are bytes, since nothing checks UTF-8 on the way in from another library.
pub enum Cells {
    Small(BinaryArray),
    Large(LargeBinaryArray),
    View(BinaryViewArray),
    Dictionary { keys: Vec<usize>, nulls: Option<NullBuffer>, entries: Box<Cells> },
}

impl Cells {
    pub fn new(array: &dyn Array) -> Result<Cells, NotText> {
        Ok(match array.data_type() {
            DataType::Utf8 => Cells::Small(array.as_string::<i32>().clone().into()),
            DataType::LargeUtf8 => Cells::Large(array.as_string::<i64>().clone().into()),
            DataType::Utf8View => Cells::View(array.as_string_view().clone().to_binary_view()),
            DataType::Dictionary(..) => {
                let dictionary = array.as_any_dictionary();
                let entries = Box::new(Cells::new(dictionary.values())?);
                let keys = if entries.is_empty() { vec![0; array.len()] } else { dictionary.normalized_keys() };
                Cells::Dictionary { keys, nulls: dictionary.keys().nulls().cloned(), entries }
            }
            other => return Err(NotText(other.clone())),
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Cells::Small(array) => array.len(),
            Cells::Large(array) => array.len(),
            Cells::View(array) => array.len(),
            Cells::Dictionary { keys, .. } => keys.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        match self {
            Cells::Small(array) => array.is_valid(row).then(|| array.value(row)),
            Cells::Large(array) => array.is_valid(row).then(|| array.value(row)),
            Cells::View(array) => array.is_valid(row).then(|| array.value(row)),
            Cells::Dictionary { keys, nulls, entries } => {
                if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                    None
                } else {
                    entries.entry(keys[row])
                }
            }
        }
    }

    #[inline(never)]
    fn entry(&self, key: usize) -> Option<&[u8]> {
        self.get(key)
    }
}

/// Consecutive rows of a column, which may span several of its chunks.
pub struct Task {
    pub first_row: usize,
    pub slices: Vec<ArrayRef>,
}

/// Cuts a column at every [`TASK_ROWS`], so that columns are cut alike however they were chunked.
pub fn tasks(chunks: &[ArrayRef]) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    let mut row = 0;
    for chunk in chunks {
        let mut start = 0;
        while start < chunk.len() {
            if row % TASK_ROWS == 0 {
                tasks.push(Task { first_row: row, slices: Vec::new() });
            }
            let rows = (TASK_ROWS - row % TASK_ROWS).min(chunk.len() - start);
            tasks[row / TASK_ROWS].slices.push(chunk.slice(start, rows));
            start += rows;
            row += rows;
        }
    }
    tasks
}

/// The first `count` cells that are not blank.
pub fn first_values(chunks: &[ArrayRef], count: usize) -> Result<Vec<String>, NotText> {
    let mut values = Vec::new();
    for chunk in chunks {
        let cells = Cells::new(chunk)?;
        let texts = (0..cells.len()).filter_map(|row| cells.get(row)).map(String::from_utf8_lossy);
        let wanted = count - values.len();
        values.extend(texts.filter(|text| !text.chars().all(is_js_space)).take(wanted).map(String::from));
        if values.len() == count {
            break;
        }
    }
    Ok(values)
}
