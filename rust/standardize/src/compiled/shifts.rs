//! A byte map as a few ranges that each move by a fixed amount, which the processor applies to many bytes at once.

use super::ByteMap;

/// With more, looking up each byte is as fast.
const MAX_SHIFTS: usize = 4;

struct Shift {
    first: u8,
    count: u8,
    by: u8,
}

pub struct Shifts(Vec<Shift>);

impl Shifts {
    /// There are none for a map that deletes.
    pub fn of(map: &ByteMap) -> Option<Shifts> {
        let mut shifts: Vec<Shift> = Vec::new();
        for (byte, mapped) in (0..).zip(map) {
            match ((*mapped)?.wrapping_sub(byte), shifts.last_mut()) {
                (0, _) => {}
                (by, Some(last)) if last.by == by && last.first + last.count == byte => last.count += 1,
                (by, _) => shifts.push(Shift { first: byte, count: 1, by }),
            }
        }
        (shifts.len() <= MAX_SHIFTS).then_some(Shifts(shifts))
    }

    #[inline(always)]
    pub fn apply<const N: usize>(&self, bytes: &[u8; N]) -> [u8; N] {
        let mut mapped = *bytes;
        for &Shift { first, count, by } in &self.0 {
            for at in 0..N {
                mapped[at] = mapped[at].wrapping_add(if bytes[at].wrapping_sub(first) < count { by } else { 0 });
            }
        }
        mapped
    }
}
