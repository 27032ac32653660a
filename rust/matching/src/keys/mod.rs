//! Keys, which decide the pairs that are compared: two records meet when they share one.
//!
//! A *part* is a value read from a record, a *type* is a list of parts, a *method* is a type with a length for each
//! part, and a *profile* is a list of methods with priorities.

mod analysis;
mod buffer;
mod catalog;
mod choice;
mod column;
mod hashes;
mod method;
mod noise;
mod parts;
mod profile;
mod runs;
mod sample;
mod values;

pub use analysis::{Analysis, MethodReport, TopValue, analyze};
pub use choice::choose;
pub use hashes::KeyHasher;
pub use method::KeyMethod;
pub use profile::{KeyProfile, KeySettings};
pub(crate) use sample::MAX_RECORDS as SAMPLED_RECORDS;
pub use values::KeyScratch;

use crate::record::Form;

/// A block of more records than this is not compared in full: each record meets only [`WINDOW`] that follow it.
pub const MAX_BLOCK: usize = 100;
pub const WINDOW: usize = 20;
/// An oversized block is sorted by these, so that a window over it holds the likeliest partners.
pub const SORT_FORMS: [Form; 7] =
    [Form::Family, Form::Given, Form::NameBare, Form::Dob, Form::Street, Form::Premise, Form::Unit];
