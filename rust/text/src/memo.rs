//! Results of short cells, remembered for the length of one call. Most columns repeat themselves.

use crate::prefetch;
use crate::short::Short;

const FIRST_SLOTS: usize = 1 << 14;
const MAX_SLOTS: usize = 1 << 18;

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
    evictions: usize,
}

impl Memo {
    /// A small column gets none: it would not repay the memory.
    pub fn for_rows(rows: usize) -> Option<Memo> {
        let slots = (rows / 4).next_power_of_two().min(FIRST_SLOTS);
        (slots >= 256).then(|| Memo::with_slots(slots))
    }

    fn with_slots(slots: usize) -> Memo {
        Memo { slots: vec![VACANT; slots], index_bits: slots.ilog2(), hits: 0, misses: 0, evictions: 0 }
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
            self.evictions += usize::from(self.slots[place].cell != VACANT.cell);
            self.slots[place] = Slot { cell, result };
        }
    }

    /// The memo for the next task: a larger one if this is crowded, and none for a column that does not repeat.
    pub fn reviewed(self) -> Option<Memo> {
        if self.hits * 8 < self.misses {
            return None;
        }
        if self.evictions < self.slots.len() / 4 || self.slots.len() >= MAX_SLOTS {
            return Some(self);
        }
        let mut larger = Memo::with_slots(self.slots.len() * 4);
        for slot in self.slots.into_iter().filter(|slot| slot.cell != VACANT.cell) {
            let place = larger.prefetched_place(slot.cell);
            larger.slots[place] = slot;
        }
        Some(Memo { hits: self.hits, misses: self.misses, ..larger })
    }
}
