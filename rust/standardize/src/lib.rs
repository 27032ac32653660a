//! Byte-exact cleaning: the step functions, the compiler that fuses them, the whole-file screens and exchange keys.

mod compiled;
pub mod exchange;
pub mod field;
mod pipeline;
mod regex;
pub mod screen;
pub mod sightings;
mod steps;
mod tally;

pub use pipeline::{Pipeline, Value};
pub use regex::weighted_size;
pub use tally::Tally;

/// A cell longer than this, or one that a step would grow past it, becomes null and is counted.
pub const MAX_VALUE_BYTES: usize = 8 << 20;
