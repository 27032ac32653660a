//! A byte buffer for very short copies, where a call to `memcpy` would cost more than the copy.

/// A run of up to this many bytes is copied as one block.
const BLOCK: usize = 32;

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

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.spare(1)[0] = byte;
        self.len += 1;
    }

    #[inline(always)]
    pub fn push_from(&mut self, other: &Buffer, start: usize, end: usize) {
        let count = end - start;
        let spare = self.spare(count);
        match other.bytes.get(start..start + BLOCK) {
            Some(block) if count <= BLOCK => spare[..BLOCK].copy_from_slice(block),
            _ => spare[..count].copy_from_slice(&other.bytes[start..end]),
        }
        self.len += count;
    }

    /// Pushes the letters and digits of `run`, in upper case.
    #[inline]
    pub fn push_kept(&mut self, run: &[u8]) {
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
