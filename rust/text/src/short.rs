//! Short text as one number, which is compared, hashed and copied with no branch on its length.

/// Up to 15 bytes and their count.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Short(u128);

impl Short {
    /// Stands for any text that is not short.
    pub const NONE: Short = Short(0);

    /// The first `len` of `bytes`, provided that there are 16 to read.
    #[inline(always)]
    pub fn starting(bytes: &[u8], len: usize) -> Short {
        /// For each length, the bits of the text.
        const MASKS: [u128; 16] = {
            let (mut masks, mut len) = ([0; 16], 0);
            while len < 16 {
                masks[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            masks
        };
        match (bytes.first_chunk(), MASKS.get(len)) {
            (Some(&bytes), Some(mask)) => Short(u128::from_le_bytes(bytes) & mask | (len as u128 + 1) << 120),
            _ => Short::NONE,
        }
    }

    #[inline(always)]
    pub fn bits(self) -> u128 {
        self.0
    }

    /// The text, padded, and its length.
    #[inline(always)]
    pub fn padded(self) -> ([u8; 16], usize) {
        (self.0.to_le_bytes(), (self.0 >> 120) as usize - 1)
    }
}
