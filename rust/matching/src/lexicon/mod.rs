//! What is known about personal names: the shipped tables, and a profile's own variants.

use crate::prepare::Reading;

pub struct Lexicon {}

impl Lexicon {
    pub fn new(_reading: &Reading) -> Lexicon {
        Lexicon {}
    }

    /// Whether one given name is listed as a nickname or spelling of the other. Symmetric, and never chained.
    pub fn are_variants(&self, _a: &[u8], _b: &[u8]) -> bool {
        false
    }

    /// The share of people with this first name, if it is listed.
    pub fn given_share(&self, _name: &[u8]) -> Option<f32> {
        None
    }

    /// The share of people with this family name, written without spaces, if it is listed.
    pub fn family_share(&self, _name: &[u8]) -> Option<f32> {
        None
    }
}
