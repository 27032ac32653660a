//! Results of short cells, remembered for the length of one call. Most columns repeat themselves.

use crate::prefetch;
use crate::short::Short;

/// A larger memo misses the cache too often, and starting with a smaller one costs more than it saves.
const MAX_SLOTS: usize = 1 << 17;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Slot {
    cell: Short,
    result: Short,
}

const VACANT: Slot = Slot { cell: Short::UNMATCHED, result: Short::NONE };

/// A cell has one slot, and takes it from whatever was there.
pub struct Memo {
    slots: Vec<Slot>,
    index_bits: u32,
    hits: usize,
    misses: usize,
}

impl Memo {
    /// A small column gets none: it would not repay the memory.
    pub fn for_rows(rows: usize) -> Option<Memo> {
        let slots = (rows / 4).next_power_of_two().min(MAX_SLOTS);
        (slots >= 256).then(|| Memo { slots: vec![VACANT; slots], index_bits: slots.ilog2(), hits: 0, misses: 0 })
    }

    #[inline(always)]
    pub fn prefetched_place(&self, cell: Short) -> usize {
        let bits = cell.bits();
        let mixed = (bits as u64 ^ ((bits >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(29))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let place = (mixed >> (u64::BITS - self.index_bits)) as usize;
        prefetch(&self.slots[place]);
        place
    }

    #[inline(always)]
    pub fn get(&mut self, place: usize, cell: Short) -> Option<Short> {
        let slot = self.slots[place];
        let is_hit = slot.cell == cell;
        self.hits += usize::from(is_hit);
        is_hit.then_some(slot.result)
    }

    /// Looks up at most 64 cells, and gives those that it found as bits. The other results mean nothing.
    #[inline]
    pub fn get_all(&mut self, cells: &[Short], places: &[usize], results: &mut [Short]) -> u64 {
        let (mut found, slots) = (0, self.slots.as_slice());
        let (places, results) = (&places[..cells.len()], &mut results[..cells.len()]);
        for at in (0..cells.len()).rev() {
            let slot = &slots[places[at]];
            results[at] = slot.result;
            found = found << 1 | u64::from(slot.cell == cells[at]);
        }
        self.hits += found.count_ones() as usize;
        found
    }

    #[inline(always)]
    pub fn put(&mut self, place: usize, cell: Short, result: Short) {
        self.misses += 1;
        if cell != Short::NONE && result != Short::NONE {
            self.slots[place] = Slot { cell, result };
        }
    }

    /// False for a column that has turned out not to repeat.
    pub fn pays(&self) -> bool {
        self.hits * 8 >= self.misses
    }
}
