//! Reading Arrow text of any layout, in place.

use std::fmt;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, BinaryArray, BinaryViewArray, GenericBinaryArray, LargeBinaryArray, OffsetSizeTrait,
};
use arrow_buffer::NullBuffer;
use arrow_buffer::bit_chunk_iterator::BitChunks;
use arrow_data::{ByteView, MAX_INLINE_VIEW_LEN};
use arrow_schema::DataType;

use crate::short::Short;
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
                let (keys, nulls) = if entries.is_empty() {
                    (vec![0; array.len()], Some(NullBuffer::new_null(array.len())))
                } else {
                    (dictionary.normalized_keys(), dictionary.keys().nulls().cloned())
                };
                Cells::Dictionary { keys, nulls, entries }
            }
            other => return Err(NotText(other.clone())),
        })
    }

    #[inline]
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
        self.window(row).map(|(bytes, len)| &bytes[..len])
    }

    /// The cell, if it is short. Null, and a few cells at the end of a buffer, count as long.
    #[inline(always)]
    pub fn short(&self, row: usize) -> Short {
        self.window(row).map_or(Short::NONE, |(bytes, len)| Short::starting(bytes, len))
    }

    /// [`Cells::short`] for up to 64 rows, without asking for each how the array is laid out.
    ///
    /// Gives the null rows as bits. What is written for those means nothing.
    #[inline]
    pub fn shorts(&self, first_row: usize, shorts: &mut [Short]) -> u64 {
        let nulls = match self {
            Cells::Small(array) => offset_shorts(array, first_row, shorts),
            Cells::Large(array) => offset_shorts(array, first_row, shorts),
            Cells::View(array) => {
                for (row, (&view, short)) in (first_row..).zip(array.views()[first_row..].iter().zip(&mut *shorts)) {
                    *short = match view as u32 {
                        len @ ..=MAX_INLINE_VIEW_LEN => Short::starting(&(view >> 32).to_le_bytes(), len as usize),
                        _ => self.short(row),
                    };
                }
                array.nulls()
            }
            Cells::Dictionary { .. } => {
                (first_row..).zip(&mut *shorts).for_each(|(row, short)| *short = self.short(row));
                return (0..shorts.len())
                    .fold(0, |bits, at| bits | u64::from(self.get(first_row + at).is_none()) << at);
            }
        };
        nulls.map_or(0, |nulls| {
            let bits = BitChunks::new(nulls.validity(), nulls.offset() + first_row, shorts.len());
            !bits.iter_padded().next().unwrap_or(0) & !u64::MAX.unbounded_shl(shorts.len() as u32)
        })
    }

    /// Visits what [`Cells::window`] gives for these rows, with null as empty, and asks only once for the layout.
    #[inline(always)]
    pub fn for_each_window<'a>(&'a self, rows: Range<usize>, mut visit: impl FnMut(&'a [u8], usize)) {
        match self {
            Cells::Small(array) => {
                let (bytes, nulls) = (array.value_data(), array.nulls());
                for (row, bounds) in rows.clone().zip(array.offsets()[rows.start..].windows(2)) {
                    let len = (bounds[1] - bounds[0]) as usize;
                    visit(&bytes[bounds[0] as usize..], len * usize::from(is_valid(nulls, row)));
                }
            }
            _ => {
                for row in rows {
                    let (bytes, len) = self.window(row).unwrap_or_default();
                    visit(bytes, len);
                }
            }
        }
    }

    /// The cell with whatever follows it in its buffer, and its length.
    #[inline(always)]
    pub fn window(&self, row: usize) -> Option<(&[u8], usize)> {
        match self {
            Cells::Small(array) => offset_window(array, row),
            Cells::Large(array) => offset_window(array, row),
            Cells::View(array) => is_valid(array.nulls(), row).then(|| {
                let view = ByteView::from(array.views()[row]);
                let bytes = match view.length {
                    ..=MAX_INLINE_VIEW_LEN => &array.views().inner()[row * size_of::<u128>() + size_of::<u32>()..],
                    _ => &array.data_buffers()[view.buffer_index as usize][view.offset as usize..],
                };
                (bytes, view.length as usize)
            }),
            Cells::Dictionary { keys, nulls, entries } => {
                if is_valid(nulls.as_ref(), row) {
                    entries.entry(keys[row])
                } else {
                    None
                }
            }
        }
    }

    #[inline(never)]
    fn entry(&self, key: usize) -> Option<(&[u8], usize)> {
        self.window(key)
    }

    /// The bytes of all the cells, where they lie in one run. It may hold other bytes too.
    pub fn contiguous(&self) -> Option<&[u8]> {
        match self {
            Cells::Small(array) => {
                Some(&array.value_data()[array.offsets()[0] as usize..array.offsets()[array.len()] as usize])
            }
            _ => None,
        }
    }
}

#[inline(always)]
fn is_valid(nulls: Option<&NullBuffer>, row: usize) -> bool {
    nulls.is_none_or(|nulls| nulls.is_valid(row))
}

#[inline(always)]
fn offset_shorts<'a, O: OffsetSizeTrait>(
    array: &'a GenericBinaryArray<O>,
    first_row: usize,
    shorts: &mut [Short],
) -> Option<&'a NullBuffer> {
    let bytes = array.value_data();
    for (bounds, short) in array.offsets()[first_row..].windows(2).zip(shorts) {
        *short = Short::starting(&bytes[bounds[0].as_usize()..], (bounds[1] - bounds[0]).as_usize());
    }
    array.nulls()
}

#[inline(always)]
fn offset_window<O: OffsetSizeTrait>(array: &GenericBinaryArray<O>, row: usize) -> Option<(&[u8], usize)> {
    let (start, end) = (array.offsets()[row].as_usize(), array.offsets()[row + 1].as_usize());
    is_valid(array.nulls(), row).then(|| (&array.value_data()[start..], end - start))
}

/// Consecutive rows of a column, which may span several of its chunks.
pub struct Task {
    pub first_row: usize,
    pub slices: Vec<ArrayRef>,
}

/// Cuts a column into tasks of [`TASK_ROWS`], or fewer where cells are long, however it was chunked.
pub fn tasks(chunks: &[ArrayRef]) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    let (mut row, mut room) = (0, 0);
    for chunk in chunks {
        let mut start = 0;
        while start < chunk.len() {
            if room == 0 {
                tasks.push(Task { first_row: row, slices: Vec::new() });
                room = TASK_ROWS;
            }
            let most = room.min(chunk.len() - start);
            let weight = row_weight(&chunk.slice(start, most));
            let rows = room.div_ceil(weight).min(most);
            tasks.last_mut().expect("one was just pushed").slices.push(chunk.slice(start, rows));
            room = room.saturating_sub(rows * weight);
            start += rows;
            row += rows;
        }
    }
    tasks
}

/// How many ordinary rows each row of `array` counts for, judged from a few. Ctrl-C is seen only between tasks.
fn row_weight(array: &ArrayRef) -> usize {
    const SAMPLES: usize = 8;
    const ORDINARY_BYTES: usize = 128;
    let Ok(cells) = Cells::new(array) else { return 1 };
    let bytes: usize = (0..SAMPLES).filter_map(|at| cells.get(at * cells.len() / SAMPLES)).map(<[u8]>::len).sum();
    1 + bytes / SAMPLES / ORDINARY_BYTES
}

/// Whether the cells lie in one run of UTF-8, and part no character.
pub fn is_utf8_throughout(chunk: &ArrayRef) -> bool {
    fn check<O: OffsetSizeTrait>(array: &GenericBinaryArray<O>) -> bool {
        let [first, last] = [0, array.len()].map(|at| array.offsets()[at].as_usize());
        let bytes = &array.value_data()[first..last];
        let parts_none = |text: &str| array.offsets().iter().all(|at| text.is_char_boundary(at.as_usize() - first));
        bytes.is_ascii() || simdutf8::basic::from_utf8(bytes).is_ok_and(parts_none)
    }
    match Cells::new(chunk) {
        Ok(Cells::Small(array)) => check(&array),
        Ok(Cells::Large(array)) => check(&array),
        _ => false,
    }
}

/// The most bytes that any cell has.
pub fn longest_cell(chunks: &[ArrayRef]) -> Result<usize, NotText> {
    let mut longest = 0;
    for chunk in chunks {
        Cells::new(chunk)?.for_each_window(0..chunk.len(), |_, len| longest = longest.max(len));
    }
    Ok(longest)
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
