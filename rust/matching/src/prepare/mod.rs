//! Turning a record as it was typed into the forms that are compared. No value is an error.

mod address;
mod company;
mod contact;
pub mod fold;
mod person;
pub(crate) mod placeholder;
mod recall;
pub mod sound;
#[cfg(test)]
mod testing;
pub(crate) mod word_map;
pub(crate) mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::attribute::{Party, Raw};
use crate::levels::write_sketches;
use crate::lexicon::Lexicon;
use crate::record::{RecordWriter, Records};

named_enum! {
    /// The scripts whose names are read with their own tables. Latin always is.
    Language {
        Arabic = "arabic", Chinese = "chinese", Greek = "greek", Japanese = "japanese", Korean = "korean",
        Russian = "russian",
    }
}

named_enum! {
    CustomType { Text = "text", Identifier = "identifier" }
}

/// The part of a profile that says how values are read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    pub languages: Vec<Language>,
    /// Groups of personal names that stand for each other, in any script. The first of each is the standard form.
    pub variants: Vec<Vec<String>>,
    /// Company names, in any script, and the name that each is read as.
    pub translations: BTreeMap<String, String>,
    pub custom_types: [CustomType; 6],
    /// How a date that fits both orders is read. With dots it is always day-first.
    pub day_first: bool,
    pub latest_birth_year: u16,
}

impl Default for Reading {
    fn default() -> Self {
        Reading {
            languages: Language::ALL.to_vec(),
            variants: Vec::new(),
            translations: BTreeMap::new(),
            custom_types: [CustomType::Text; 6],
            day_first: false,
            latest_birth_year: 2030,
        }
    }
}

/// One thread's means of preparing records.
pub struct Preparer<'a> {
    party: Party,
    person: person::People<'a>,
    company: company::Companies<'a>,
    address: address::Addresses,
    contact: contact::Contacts<'a>,
    writers: Vec<RecordWriter>,
}

impl<'a> Preparer<'a> {
    pub fn new(party: Party, reading: &'a Reading, lexicon: &'a Lexicon) -> Self {
        Preparer {
            party,
            person: person::People::new(reading, lexicon),
            company: company::Companies::new(reading),
            address: address::Addresses::default(),
            contact: contact::Contacts::new(reading),
            writers: Vec::new(),
        }
    }

    pub fn prepare(&mut self, raw: &Raw, out: &mut Records) {
        self.prepare_all(&[raw], out);
    }

    /// Each stage runs over all the rows, since the code of one fits the processor's caches and that of all does not.
    pub fn prepare_all(&mut self, rows: &[&Raw], out: &mut Records) {
        let Preparer { party, person, company, address, contact, writers } = self;
        writers.resize_with(writers.len().max(rows.len()), RecordWriter::default);
        let mut each = |stage: &mut dyn FnMut(&Raw, &mut RecordWriter)| {
            rows.iter().zip(&mut *writers).for_each(|(raw, writer)| stage(raw, writer));
        };
        rows.iter().for_each(|raw| address.prefetch(raw));
        if *party == Party::Individual {
            each(&mut |raw, writer| person.prepare(raw, writer));
        }
        if *party != Party::Address {
            each(&mut |raw, writer| company.prepare(*party, raw, writer));
        }
        each(&mut |raw, writer| address.prepare(raw, writer));
        if *party != Party::Address {
            each(&mut |raw, writer| contact.prepare(raw, writer));
        }
        each(&mut |_, writer| {
            write_sketches(writer);
            out.push(writer);
        });
    }
}
