//! Many strings in one buffer, which is reused so that no value needs an allocation of its own.

use arrow_array::StringArray;
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};

use crate::short::Short;

/// Callers start a new array before this, which leaves room below Arrow's 32-bit offsets.
pub const FULL_BYTES: usize = 1 << 28;

pub struct Texts {
    /// Initialized past `used`, so that a value can be written in place before it is known to be kept.
    bytes: Vec<u8>,
    used: usize,
    offsets: Vec<i32>,
}

impl Default for Texts {
    fn default() -> Self {
        Texts { bytes: Vec::new(), used: 0, offsets: vec![0] }
    }
}

impl Texts {
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn byte_len(&self) -> usize {
        self.used
    }

    #[inline]
    pub fn is_ascii(&self) -> bool {
        self.bytes[..self.used].is_ascii()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Room for the next value, of which [`Texts::commit`] keeps a part.
    #[inline]
    pub fn spare(&mut self, bytes: usize) -> &mut [u8] {
        let end = self.used + bytes;
        if end > self.bytes.len() {
            self.grow(end);
        }
        &mut self.bytes[self.used..end]
    }

    #[cold]
    fn grow(&mut self, end: usize) {
        self.bytes.resize(end + end / 2 + size_of::<Short>(), 0);
    }

    #[inline]
    pub fn commit(&mut self, bytes: usize) {
        self.used += bytes;
        self.offsets.push(self.used as i32);
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.spare(text.len()).copy_from_slice(text);
        self.commit(text.len());
    }

    /// Appends `parts` as one value.
    #[inline(always)]
    pub fn push_joined<'a>(&mut self, parts: impl Iterator<Item = &'a [u8]>) {
        for part in parts {
            self.spare(part.len()).copy_from_slice(part);
            self.used += part.len();
        }
        self.commit(0);
    }

    /// Appends the first `len` of `bytes`. Copying them all takes no branch on the length.
    #[inline(always)]
    pub fn push_start<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        *self.spare(N).first_chunk_mut().expect("there is room") = *bytes;
        self.commit(len.min(N));
    }

    /// Appends each of `texts`, which must be short, as a value.
    #[inline]
    pub fn extend_shorts(&mut self, texts: &[Short]) {
        self.spare(size_of_val(texts));
        let first = self.offsets.len();
        self.offsets.resize(first + texts.len(), 0);
        let (bytes, offsets, mut end) = (self.bytes.as_mut_slice(), &mut self.offsets[first..], self.used);
        for at in 0..texts.len() {
            let (padded, len) = texts[at].padded();
            *bytes[end..].first_chunk_mut().expect("there is room") = padded;
            end += len;
            offsets[at] = end as i32;
        }
        self.used = end;
    }

    /// Appends the values that lie between `offsets` in `bytes`.
    pub fn extend_between(&mut self, offsets: &[i32], bytes: &[u8]) {
        let run = &bytes[offsets[0] as usize..offsets[offsets.len() - 1] as usize];
        self.spare(run.len()).copy_from_slice(run);
        let shift = self.used as i32 - offsets[0];
        self.offsets.extend(offsets[1..].iter().map(|end| end + shift));
        self.used += run.len();
    }

    /// As [`Texts::push_joined`], with no branch on a part's length: each overwrites the padding of the last.
    #[inline(always)]
    pub fn push_joined_shorts(&mut self, parts: impl ExactSizeIterator<Item = Short>) {
        let (room, mut end) = (self.spare(parts.len() * size_of::<Short>()), 0);
        for (bytes, len) in parts.map(Short::padded) {
            *room[end..].first_chunk_mut().expect("there is room") = bytes;
            end += len;
        }
        self.commit(end);
    }

    #[inline(always)]
    pub fn short(&self, index: usize) -> Short {
        let (start, end) = (self.offsets[index] as usize, self.offsets[index + 1] as usize);
        Short::starting(&self.bytes[start..], end - start)
    }

    /// Appends those of `texts` that it does not repeat, in order.
    pub fn extend_distinct(&mut self, texts: &Texts) {
        const FEW: usize = 16;
        let mut seen = (texts.len() > FEW).then(std::collections::HashSet::new);
        for (index, text) in texts.iter().enumerate() {
            let is_new = match &mut seen {
                Some(seen) => seen.insert(text),
                None => texts.iter().take(index).all(|earlier| earlier != text),
            };
            if is_new {
                self.push(text);
            }
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.used = 0;
        self.offsets.truncate(1);
    }

    /// Copies the values into an array of just their size, and starts again.
    pub fn take_array(&mut self, nulls: Option<NullBuffer>) -> StringArray {
        assert!(i32::try_from(self.used).is_ok(), "an array is ended before its offsets overflow");
        // SAFETY: the offsets start at zero, and each is what `used` had grown to.
        let offsets = unsafe { OffsetBuffer::new_unchecked(self.offsets.clone().into()) };
        let bytes = Buffer::from(&self.bytes[..self.used]);
        let array = if bytes.is_ascii() && nulls.as_ref().is_none_or(|nulls| nulls.len() == self.len()) {
            // SAFETY: the offsets rise to the end of `bytes`, and ASCII is UTF-8 wherever it is cut.
            unsafe { StringArray::new_unchecked(offsets, bytes, nulls) }
        } else {
            StringArray::new(offsets, bytes, nulls)
        };
        self.clear();
        array
    }
}
