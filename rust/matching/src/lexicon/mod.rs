//! What is known about personal names: the shipped tables, and a profile's own variants.

mod readings;
mod table;
mod words;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::prepare::Reading;
use crate::prepare::fold::{cut_words, is_latin, push_script, push_words};
pub(crate) use readings::Listing;
use table::Table;
pub(crate) use words::{Entry, Gender, Role};

/// A share's code, above two bits for the gender.
static GIVEN: Table = Table(include_bytes!("../../data/names/given.bin"));
static FAMILY: Table = Table(include_bytes!("../../data/names/family.bin"));
/// These two are keyed by [`pair_hash`].
static VARIANTS: Table = Table(include_bytes!("../../data/names/variants.bin"));
static LOOKALIKES: Table = Table(include_bytes!("../../data/names/lookalikes.bin"));

/// A standard form stands in for each word of a name, and a record has only so much room.
const MAX_STANDARD_BYTES: usize = 64;

/// Holds a profile's variants. The shipped tables are shared, and read in place.
#[derive(Default)]
pub struct Lexicon {
    /// The groups of variants that each name is in, ascending.
    groups: HashMap<Vec<u8>, Vec<usize>>,
    standards: HashMap<Vec<u8>, Vec<u8>>,
    /// From a name in its own script.
    romanizations: HashMap<Vec<u8>, Vec<u8>>,
}

impl Lexicon {
    /// A name that is in several groups of variants has the standard form of the first.
    pub fn new(reading: &Reading) -> Lexicon {
        let folded = |push: fn(&str, &mut Vec<u8>), name: &str| {
            let mut form = Vec::new();
            push(name, &mut form);
            form
        };
        let mut lexicon = Lexicon::default();
        for (number, group) in reading.variants.iter().enumerate() {
            let Some(first) = group.iter().find(|name| is_latin(name)).or(group.first()) else { continue };
            let mut standard = folded(push_words, first);
            cut_words(&mut standard, MAX_STANDARD_BYTES);
            if standard.is_empty() {
                continue;
            }
            let mut names = vec![standard.clone()];
            for name in group {
                if is_latin(name) {
                    names.push(folded(push_words, name));
                } else {
                    lexicon.romanizations.entry(folded(push_script, name)).or_insert_with(|| standard.clone());
                }
            }
            for name in names {
                lexicon.standards.entry(name.clone()).or_insert_with(|| standard.clone());
                lexicon.groups.entry(name).or_default().push(number);
            }
        }
        lexicon
    }

    /// Whether one given name is listed as a nickname or spelling of the other. Symmetric, and never chained.
    #[inline]
    pub fn are_variants(&self, a: &[u8], b: &[u8]) -> bool {
        VARIANTS.has_pair(pair_hash(a, b)) || (!self.groups.is_empty() && a != b && self.share_a_group(a, b))
    }

    fn share_a_group(&self, a: &[u8], b: &[u8]) -> bool {
        let (Some(a), Some(b)) = (self.groups.get(a), self.groups.get(b)) else { return false };
        let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
        few.iter().any(|group| many.binary_search(group).is_ok())
    }

    /// Whether these are two established given names that a gender or a sound tells apart: Francis and Frances.
    #[inline]
    pub fn are_lookalikes(&self, a: &[u8], b: &[u8]) -> bool {
        LOOKALIKES.has_pair(pair_hash(a, b))
    }

    /// The share of people with this first name, if it is listed. The list is of US births since 1930.
    #[inline]
    pub fn given_share(&self, name: &[u8]) -> Option<f32> {
        GIVEN.get(xxh3_64(name)).map(|value| share(value >> 2))
    }

    /// The share of people with this family name, written without spaces, if it is in the 1990 US census's list.
    #[inline]
    pub fn family_share(&self, name: &[u8]) -> Option<f32> {
        FAMILY.get(xxh3_64(name)).map(share)
    }

    /// The gender of at least 95% of those with this first name.
    #[inline]
    pub(crate) fn gender_of_name(&self, name: &[u8]) -> Option<Gender> {
        match GIVEN.get(xxh3_64(name))? & 3 {
            1 => Some(Gender::Male),
            2 => Some(Gender::Female),
            _ => None,
        }
    }

    /// The gender that a word such as `FEMALE` states.
    pub(crate) fn gender_stated(&self, word: &[u8]) -> Option<Gender> {
        words::GENDERS.get(word).copied()
    }

    #[inline]
    pub(crate) fn entry(&self, word: &[u8]) -> &'static Entry {
        words::ENTRIES.get(word).unwrap_or(&words::UNLISTED)
    }

    /// The standard form that the profile gives a name.
    #[inline]
    pub(crate) fn own_standard(&self, name: &[u8]) -> Option<&[u8]> {
        if self.standards.is_empty() { None } else { self.standards.get(name).map(Vec::as_slice) }
    }

    /// The romanization that the profile gives a name in another script.
    pub(crate) fn own_romanization(&self, name: &[u8]) -> Option<&[u8]> {
        self.romanizations.get(name).map(Vec::as_slice)
    }
}

#[inline]
fn pair_hash(a: &[u8], b: &[u8]) -> u64 {
    xxh3_64(a).wrapping_add(xxh3_64(b))
}

/// Eight codes halve a share. `exp2` is avoided, since its last bit differs between platforms.
#[inline]
fn share(code: u32) -> f32 {
    const EIGHTHS: [f32; 8] = [1.0, 0.917, 0.841, 0.771, 0.708, 0.648, 0.595, 0.545];
    EIGHTHS[code as usize % 8] / (1_u64 << (code / 8)) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_variants(lexicon: &Lexicon, pair: &str) -> bool {
        let (a, b) = pair.split_once(' ').map(|(a, b)| (a.as_bytes(), b.as_bytes())).unwrap();
        assert_eq!(lexicon.are_variants(a, b), lexicon.are_variants(b, a));
        lexicon.are_variants(a, b)
    }

    #[test]
    fn variants_are_not_chained_and_keep_to_one_gender() {
        let lexicon = Lexicon::default();
        for pair in ["BILL WILLIAM", "CHRIS CHRISTINA", "CHRIS CHRISTOPHER", "SASHA ALEKSANDR", "FILIPPE PHILIPPE"] {
            assert!(are_variants(&lexicon, pair), "{pair}");
        }
        for pair in ["CHRISTINA CHRISTOPHER", "BILL ROBERT", "PAUL PAULA", "ZORA ZORAN", "JIM CHAN", "YNGRID INGRID"] {
            assert!(!are_variants(&lexicon, pair), "{pair}");
        }
    }

    #[test]
    fn a_profile_adds_variants() {
        let group = |names: &str| names.split(' ').map(String::from).collect();
        let variants = vec![group("Tavish Tavi"), group("Octavia Tavi"), vec![]];
        let lexicon = Lexicon::new(&Reading { variants, ..Reading::default() });
        assert!(are_variants(&lexicon, "TAVI TAVISH") && are_variants(&lexicon, "TAVI OCTAVIA"));
        assert!(!are_variants(&lexicon, "TAVISH OCTAVIA"));
    }

    #[test]
    fn shares_follow_the_sources() {
        let lexicon = Lexicon::default();
        assert!((0.009..0.011).contains(&lexicon.family_share(b"SMITH").unwrap()));
        assert!((0.01..0.02).contains(&lexicon.given_share(b"JOHN").unwrap()));
        assert!(lexicon.family_share(b"ODWYER").unwrap() < 1e-4);
        assert_eq!(lexicon.given_share(b"QZXV"), None);
    }
}
