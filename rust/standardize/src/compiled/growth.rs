//! How much longer than their cells a column's results may be. One value's limit alone allows 8 MiB for every row.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const FREE_BYTES: usize = 1024;
const FREE_FACTOR: usize = 16;
const MAX_EXCESS_BYTES: usize = 256 << 20;

/// What the threads' results have taken beyond their allowances. A sum, so their order cannot change the verdict.
#[derive(Default)]
pub struct Growth(AtomicUsize);

impl Growth {
    #[inline(always)]
    pub fn count(&self, cell_bytes: usize, result_bytes: usize) {
        if result_bytes > FREE_BYTES {
            self.0.fetch_add((result_bytes - FREE_BYTES).saturating_sub(FREE_FACTOR * cell_bytes), Relaxed);
        }
    }

    #[inline(always)]
    pub fn check(&self) -> Result<(), Overgrown> {
        if self.0.load(Relaxed) > MAX_EXCESS_BYTES { Err(Overgrown) } else { Ok(()) }
    }
}

#[derive(Debug)]
pub struct Overgrown;

impl fmt::Display for Overgrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = MAX_EXCESS_BYTES >> 20;
        write!(f, "the steps lengthen a column by more than the limit of {most} MiB; check replace_regex and pad_left")
    }
}
