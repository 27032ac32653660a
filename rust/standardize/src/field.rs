//! A cleaned column: `string`, or `list<string>` if its pipeline splits.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, StringArray};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field as ArrowField};
use samewise_text::column::NotText;
use samewise_text::short::Short;
use samewise_text::texts::{FULL_BYTES, Texts};

fn list_item() -> Arc<ArrowField> {
    Arc::new(ArrowField::new_list_field(DataType::Utf8, true))
}

pub fn data_type(is_list: bool) -> DataType {
    if is_list { DataType::List(list_item()) } else { DataType::Utf8 }
}

/// Builds a field a row at a time: push the row's values to `values`, then end the row.
#[derive(Default)]
pub(crate) struct FieldBuilder {
    pub values: Texts,
    is_list: bool,
    rows: usize,
    list_ends: Vec<i32>,
    null_rows: Vec<usize>,
    chunks: Vec<ArrayRef>,
}

impl FieldBuilder {
    pub fn new(is_list: bool) -> Self {
        FieldBuilder { is_list, ..Default::default() }
    }

    #[inline(always)]
    pub fn end_row(&mut self, has_value: bool) {
        if !has_value {
            self.null_rows.push(self.rows);
        }
        if self.is_list {
            self.list_ends.push(self.values.len() as i32);
        } else if !has_value {
            self.values.commit(0);
        }
        self.advance(1);
    }

    /// Ends rows of a field that is not a list. Each has pushed one value, which is empty for those in `nulls`.
    #[inline]
    pub fn end_rows(&mut self, rows: usize, nulls: impl Iterator<Item = usize>) {
        nulls.for_each(|at| self.null_rows.push(self.rows + at));
        self.advance(rows);
    }

    #[inline(always)]
    fn advance(&mut self, rows: usize) {
        self.rows += rows;
        if self.values.byte_len() > FULL_BYTES {
            self.end_chunk();
        }
    }

    fn end_chunk(&mut self) {
        let nulls = (!self.null_rows.is_empty()).then(|| {
            let mut valid = BooleanBufferBuilder::new(self.rows);
            valid.append_n(self.rows, true);
            self.null_rows.drain(..).for_each(|row| valid.set_bit(row, false));
            NullBuffer::new(valid.finish())
        });
        self.chunks.push(if self.is_list {
            let offsets = OffsetBuffer::new(std::iter::once(0).chain(self.list_ends.drain(..)).collect());
            Arc::new(ListArray::new(list_item(), offsets, Arc::new(self.values.take_array(None)), nulls))
        } else {
            Arc::new(self.values.take_array(nulls))
        });
        self.rows = 0;
    }

    pub fn take_chunks(&mut self) -> Vec<ArrayRef> {
        self.end_chunk();
        std::mem::take(&mut self.chunks)
    }
}

/// A field, for reading.
pub struct Field {
    pub(crate) chunks: Vec<Chunk>,
    pub(crate) is_list: bool,
}

pub(crate) struct Chunk {
    pub array: ArrayRef,
    pub rows: Range<usize>,
    lists: Option<ListArray>,
    values: StringArray,
}

impl Field {
    pub fn new(arrays: &[ArrayRef], data_type: &DataType) -> Result<Field, NotText> {
        let mut chunks: Vec<Chunk> = Vec::new();
        for array in arrays.iter().filter(|array| !array.is_empty()) {
            let lists = array.as_list_opt::<i32>().cloned();
            let values = lists.as_ref().map_or(array, ListArray::values).as_string_opt().cloned();
            let values = values.ok_or_else(|| NotText(data_type.clone()))?;
            let first_row = chunks.last().map_or(0, |last| last.rows.end);
            chunks.push(Chunk { array: array.clone(), rows: first_row..first_row + array.len(), lists, values });
        }
        Ok(Field { chunks, is_list: matches!(data_type, DataType::List(_)) })
    }

    pub fn rows(&self) -> usize {
        self.chunks.last().map_or(0, |last| last.rows.end)
    }

    /// The values of a row: none if it is null.
    #[inline]
    pub(crate) fn get(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.chunk_of(row).get(row)
    }

    #[inline]
    pub(crate) fn chunk_of(&self, row: usize) -> &Chunk {
        &self.chunks[self.chunks.partition_point(|chunk| chunk.rows.end <= row)]
    }
}

impl Chunk {
    pub fn is_ascii(&self) -> bool {
        self.values.value_data().is_ascii()
    }

    /// The value of a row that has one, if it is short. A list, and a few values at the end, count as long.
    #[inline(always)]
    pub fn short(&self, row: usize) -> Short {
        if self.lists.is_some() {
            return Short::NONE;
        }
        let (offsets, at) = (self.values.offsets(), row - self.rows.start);
        Short::starting(&self.values.value_data()[offsets[at] as usize..], (offsets[at + 1] - offsets[at]) as usize)
    }

    /// The values, if each row has at most one.
    pub fn single_values(&self) -> Option<&StringArray> {
        self.lists.is_none().then_some(&self.values)
    }

    /// Calls `visit` with each value, after its row and its place in that row.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, u32, &[u8])) {
        let (offsets, bytes, nulls) = (self.values.value_offsets(), self.values.value_data(), self.array.nulls());
        let lists = self.lists.as_ref().map(ListArray::value_offsets);
        for (at, row) in self.rows.clone().enumerate() {
            if nulls.is_none_or(|nulls| nulls.is_valid(at)) {
                let members = lists.map_or(at..at + 1, |lists| lists[at] as usize..lists[at + 1] as usize);
                for (member, index) in (0..).zip(members) {
                    visit(row, member, &bytes[offsets[index] as usize..offsets[index + 1] as usize]);
                }
            }
        }
    }

    /// As [`Field::get`], for one of this chunk's rows.
    #[inline(always)]
    pub fn get(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        let at = row - self.rows.start;
        let members = match &self.lists {
            Some(lists) if lists.is_valid(at) => lists.offsets()[at] as usize..lists.offsets()[at + 1] as usize,
            Some(_) => 0..0,
            None => at..at + usize::from(self.values.is_valid(at)),
        };
        members.map(|member| self.values.value(member))
    }
}
