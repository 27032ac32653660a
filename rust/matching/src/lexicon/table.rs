//! Tables of hashes, read in place with one cache miss.

const VALUE_BITS: u32 = 10;
const VALUE_MASK: u32 = (1 << VALUE_BITS) - 1;

/// Half-full, open-addressed slots of 32 bits: a fingerprint above a value, or zero. The keys are not kept, so about
/// one look-up in a million finds a key that is not there.
pub struct Table(pub &'static [u8]);

impl Table {
    /// A table of pairs has more of the hash as the value.
    #[inline]
    pub fn has_pair(&self, hash: u64) -> bool {
        self.get(hash) == Some(hash as u32 & VALUE_MASK)
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<u32> {
        let (slots, _) = self.0.as_chunks::<4>();
        let fingerprint = hash as u32 >> VALUE_BITS | 1;
        let mut at = (((hash >> 32) * slots.len() as u64) >> 32) as usize;
        loop {
            match u32::from_le_bytes(slots[at]) {
                0 => return None,
                slot if slot >> VALUE_BITS == fingerprint => return Some(slot & VALUE_MASK),
                _ => at = if at + 1 == slots.len() { 0 } else { at + 1 },
            }
        }
    }
}
