//! Exchange keys: the strings that two parties hash and compare.
//!
//! For one record, each element turns its field's values into candidates, and each key joins one candidate of each of
//! its elements, in every combination. An element that several keys share is worked out once.

mod build;
mod count;
mod element;
mod fuzzy;
mod record;

use serde::Deserialize;

pub use build::Batch;
use element::Element;
use fuzzy::Fuzzy;

/// Bounds one record's strings for one key, which keeps every buffer below Arrow's 32-bit offsets.
const MAX_BYTES: usize = 64 << 20;

/// Linkage terms that the caller has checked, with positions in place of names.
#[derive(Deserialize)]
pub struct Terms {
    /// For each field, whether it is a date of birth.
    dates: Vec<bool>,
    elements: Vec<ElementTerms>,
    keys: Vec<Key>,
    /// What a key's width allows for each split.
    split_width: usize,
    most_combinations: usize,
}

#[derive(Deserialize)]
struct ElementTerms {
    field: usize,
    transform: Vec<serde_json::Value>,
    fuzzy: Option<Fuzzy>,
}

#[derive(Deserialize)]
struct Key {
    elements: Vec<usize>,
    /// Two places in `elements`, the earlier first.
    swap: Option<(usize, usize)>,
    /// A record with more strings than this sits the key out.
    most_strings: usize,
}

/// Compiled terms. Their methods take one cleaned column for each field, all of one length.
pub struct Keys {
    dates: Vec<bool>,
    elements: Vec<Element>,
    keys: Vec<Key>,
    split_width: usize,
    most_combinations: usize,
}

impl Keys {
    pub fn new(terms: Terms) -> Result<Keys, String> {
        let Terms { dates, elements, keys, split_width, most_combinations } = terms;
        let elements = elements.iter().map(Element::new).collect::<Result<_, _>>()?;
        Ok(Keys { dates, elements, keys, split_width, most_combinations })
    }

    /// Whether a key may read this value of a field. A filler date, `YYYY0101`, stands for an unknown day.
    #[inline]
    fn reads(&self, field: usize, value: &str) -> bool {
        let is_filler = |date: &[u8]| date.len() == 8 && date.ends_with(b"0101") && date.iter().all(u8::is_ascii_digit);
        !(self.dates[field] && is_filler(value.as_bytes()))
    }
}

/// What is wrong with a record that refuses the whole run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    LongForStep,
    LongForFuzzy,
    NotEightDigits,
    TooLarge,
}

#[derive(Debug)]
pub struct Refusal {
    pub row: usize,
    pub key: usize,
    pub fault: Fault,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Fault::LongForStep => write!(f, "a transform meets a value of over {} characters", element::MAX_UNITS),
            Fault::LongForFuzzy => write!(f, "a fuzzy element has a value of over {} characters", fuzzy::MAX_UNITS),
            Fault::NotEightDigits => write!(f, "a fuzzy date is not the eight digits of YYYYMMDD"),
            Fault::TooLarge => write!(f, "its strings could take over {} MiB", MAX_BYTES >> 20),
        }
    }
}

/// Every buffer in this module is filled from `str`s alone.
#[inline]
fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).expect("only text was pushed")
}

fn row_ranges(rows: usize, each: usize) -> Vec<std::ops::Range<usize>> {
    (0..rows).step_by(each).map(|start| start..rows.min(start + each)).collect()
}
