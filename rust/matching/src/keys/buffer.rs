//! A byte buffer for very short copies, where a call to `memcpy` would cost more than the copy.

use samewise_text::short::Short;

/// A run of up to this many bytes is copied as one block.
const BLOCK: usize = 16;

/// Each byte as it appears in a key, or 0 if it is left out.
const KEPT: [u8; 256] = {
    let mut kept = [0; 256];
    let mut byte = u8::MAX;
    while byte > 0 {
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            kept[byte as usize] = byte.to_ascii_uppercase();
        }
        byte -= 1;
    }
    kept
};

/// Its first `len` bytes are the content, and at least a block of spare ones follows anything that was pushed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    len: usize,
    has_non_ascii: bool,
}

impl Buffer {
    #[inline]
    pub fn clear(&mut self) {
        (self.len, self.has_non_ascii) = (0, false);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn as_slice(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Whether all that `push_kept` has been given is ASCII.
    #[inline]
    pub fn is_ascii(&self) -> bool {
        !self.has_non_ascii
    }

    #[inline(always)]
    fn spare(&mut self, count: usize) -> &mut [u8] {
        let end = self.len + count + BLOCK;
        if self.bytes.len() < end {
            self.bytes.resize(end, 0);
        }
        &mut self.bytes[self.len..end]
    }

    /// Empties the buffer, and lends its room for up to `most` bytes.
    #[inline(always)]
    pub fn writer(&mut self, most: usize) -> Writer<'_> {
        self.clear();
        Writer { bytes: self.spare(most), len: 0 }
    }

    /// Pushes the letters and digits of `run`, in upper case.
    #[inline(always)]
    pub fn push_kept(&mut self, run: &[u8]) {
        let word = Short::of(run);
        if !word.is_upper_case_word() {
            return self.push_sifted(run);
        }
        let (bytes, len) = word.padded();
        self.spare(len)[..bytes.len()].copy_from_slice(&bytes);
        self.len += len;
    }

    fn push_sifted(&mut self, run: &[u8]) {
        let spare = self.spare(run.len());
        let (mut count, mut bits) = (0, 0);
        // No branch, since where the spaces fall cannot be predicted.
        for &byte in run {
            let kept = KEPT[usize::from(byte)];
            spare[count] = kept;
            count += usize::from(kept != 0);
            bits |= byte;
        }
        self.len += count;
        self.has_non_ascii |= !bits.is_ascii();
    }
}

/// Writes into room that is known to be enough, so its length can stay in a register.
pub(super) struct Writer<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.bytes[self.len] = byte;
        self.len += 1;
    }

    #[inline(always)]
    pub fn push_from(&mut self, other: &Buffer, start: usize, end: usize) {
        let count = end - start;
        match other.bytes.get(start..start + BLOCK) {
            Some(block) if count <= BLOCK => self.bytes[self.len..self.len + BLOCK].copy_from_slice(block),
            _ => copy_long(&other.bytes[start..end], &mut self.bytes[self.len..]),
        }
        self.len += count;
    }

    #[inline(always)]
    pub fn finish(self) -> &'a [u8] {
        &self.bytes[..self.len]
    }
}

/// Apart, or the compiler would make both kinds of copy one call to `memcpy`.
#[cold]
#[inline(never)]
fn copy_long(run: &[u8], out: &mut [u8]) {
    out[..run.len()].copy_from_slice(run);
}
