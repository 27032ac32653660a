//! Finding the records that are the same: prepare, key, compare, calibrate, cluster.

#[macro_use]
mod named;

pub mod attribute;
pub mod keys;
pub mod lexicon;
pub mod prepare;
pub mod record;
pub mod rules;
pub mod similarity;
