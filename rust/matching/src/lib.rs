//! Finding the records that are the same: prepare, key, compare, calibrate, cluster.

#[macro_use]
mod named;

pub mod attribute;
pub mod batch;
pub mod date_order;
pub mod evaluate;
pub mod fields;
mod hash;
pub mod ids;
pub mod keys;
pub mod levels;
pub mod lexicon;
pub mod matcher;
pub mod output;
pub mod prepare;
pub mod prevailing;
pub mod profile;
pub mod record;
pub mod rules;
pub mod score;
pub mod similarity;
pub mod stored;
pub mod survivors;
pub mod table;
pub mod whole_name;

/// Changes whenever the code or data that makes keys does, so that stored keys are never trusted across a change.
pub const KEYS_VERSION: &str = env!("KEYS_VERSION");

/// A copy with no spare room. The allocator answers `shrink_to_fit` by keeping up to twice what is needed.
fn snug<T: Copy>(items: &[T]) -> Vec<T> {
    items.to_vec()
}
