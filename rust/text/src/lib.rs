//! What cleaning and matching both need: Unicode, dates, Arrow text, threads and the specification's word lists.

pub mod accents;
pub mod column;
pub mod csv;
pub mod date;
pub mod json;
pub mod memo;
pub mod sheet;
pub mod short;
pub mod texts;
pub mod unicode;
pub mod words;
pub mod workers;

/// Asks for `item` to be brought into cache, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
