//! A key profile: the methods in use, with their priorities.

use serde::{Deserialize, Serialize};

use super::{KeyMethod, KeyScratch, catalog};
use crate::attribute::Party;
use crate::named::unknown;
use crate::record::{Form, Record};

/// Each named profile, with its methods for a custom string and a custom date. `#` is the attribute's number.
const NAMED: [(&str, [&str; 2]); 3] =
    [("strict", ["CL#0", "CX#0"]), ("typical", TYPICAL_CUSTOM), ("loose", ["CM#8", "CY#0"])];
const TYPICAL_CUSTOM: [&str; 2] = ["CL#10", "CN#0"];

const MAX_METHODS: usize = 1000;

/// The part of a profile that says which keys are made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KeySettings {
    /// `strict`, `typical`, `loose`, or methods and priorities such as `GNW1FNL0^11|PNR6^14`.
    pub profile: String,
    /// Which custom attributes are keyed.
    pub custom_strings: [bool; 6],
    pub custom_dates: [bool; 3],
    /// Use `cluster_level` in place of all the above.
    pub legacy: bool,
    pub cluster_level: u8,
}

impl Default for KeySettings {
    fn default() -> Self {
        KeySettings {
            profile: "typical".into(),
            custom_strings: [false; 6],
            custom_dates: [false; 3],
            legacy: false,
            cluster_level: 2,
        }
    }
}

impl KeySettings {
    /// Each custom attribute, and whether it is keyed.
    fn custom(&self) -> impl Iterator<Item = (Form, bool)> {
        let strings = Form::CUSTOM_STRINGS.into_iter().zip(self.custom_strings);
        let dates = Form::CUSTOM_DATES.into_iter().zip(self.custom_dates);
        strings.chain(dates).map(|(form, is_keyed)| (form, is_keyed && !self.legacy))
    }

    /// The listed methods of `party`, without those of custom attributes that are not keyed.
    pub(super) fn candidates(&self, party: Party) -> impl Iterator<Item = &'static KeyMethod> {
        KeyMethod::all(party).iter().filter(|method| self.custom().all(|(form, keyed)| keyed || !method.reads(form)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyProfile {
    methods: Vec<KeyMethod>,
    priorities: Vec<u32>,
}

impl KeyProfile {
    pub fn new(party: Party, settings: &KeySettings) -> Result<KeyProfile, String> {
        let catalog = catalog::of(party);
        let level = settings.cluster_level;
        let levels = catalog.levels.get(..level.into()).filter(|levels| !levels.is_empty());
        let levels = levels.ok_or_else(|| format!("the cluster level must be 1, 2 or 3, not {level}"))?;
        let name = settings.profile.trim().to_ascii_lowercase();
        let encoded = match name.as_str() {
            _ if settings.legacy => levels.join("|"),
            "strict" => catalog.strict.clone(),
            "typical" => catalog.typical.clone(),
            "loose" => format!("{}|{}", catalog.typical, catalog.loose),
            // Every method has a length.
            _ if !name.contains(|c: char| c.is_ascii_digit()) => {
                return Err(unknown("key profile", &settings.profile, NAMED.map(|(name, _)| name)));
            }
            _ => settings.profile.clone(),
        };
        let mut profile = KeyProfile::default();
        for entry in encoded.split('|').filter(|entry| !entry.trim().is_empty()) {
            profile.add(party, entry)?;
        }
        if party != Party::Address {
            let custom = NAMED.iter().find(|(known, _)| *known == name).map_or(TYPICAL_CUSTOM, |(_, custom)| *custom);
            for (forms, method) in [&Form::CUSTOM_STRINGS[..], &Form::CUSTOM_DATES].into_iter().zip(custom) {
                for (number, &form) in (1..).zip(forms) {
                    let is_keyed = settings.custom().any(|it| it == (form, true));
                    if is_keyed && !profile.methods.iter().any(|method| method.reads(form)) {
                        profile.add(party, &method.replace('#', &u8::to_string(&number)))?;
                    }
                }
            }
        }
        Ok(profile)
    }

    /// The profile of `methods`, which are strongest first, with priorities from 1.
    pub fn from_methods(methods: Vec<KeyMethod>) -> KeyProfile {
        KeyProfile { priorities: (1..).take(methods.len()).collect(), methods }
    }

    /// Adds `METHOD^PRIORITY`. A method with no priority comes after all that are there.
    fn add(&mut self, party: Party, entry: &str) -> Result<(), String> {
        let (name, priority) = entry.split_once('^').map_or((entry, None), |(name, priority)| (name, Some(priority)));
        let method = KeyMethod::parse(party, name)?;
        let priority = match priority {
            None => self.priorities.last().map_or(1, |last| last.saturating_add(1)),
            Some(text) => text.trim().parse().map_err(|_| {
                format!("the priority of key method {method} must be a whole number, as in {method}^10, not {text:?}")
            })?,
        };
        if self.methods.contains(&method) {
            return Err(format!("key method {method} is in the key profile twice"));
        }
        if self.methods.len() == MAX_METHODS {
            return Err(format!("a key profile may have at most {MAX_METHODS} methods"));
        }
        let place = self.priorities.partition_point(|&other| other <= priority);
        self.methods.insert(place, method);
        self.priorities.insert(place, priority);
        Ok(())
    }

    /// Strongest first. Methods of one priority keep the order in which they were written.
    pub fn methods(&self) -> &[KeyMethod] {
        &self.methods
    }

    /// One for each method. Lower is stronger.
    pub fn priorities(&self) -> &[u32] {
        &self.priorities
    }

    pub fn encoded(&self) -> String {
        let entries =
            self.methods.iter().zip(&self.priorities).map(|(method, priority)| format!("{method}^{priority}"));
        entries.collect::<Vec<_>>().join("|")
    }

    /// Visits the priority and UTF-8 text of each distinct key of `record`, strongest first.
    pub fn for_each_key(&self, record: Record, scratch: &mut KeyScratch, mut visit: impl FnMut(u32, &[u8])) {
        scratch.values.forget();
        for (method, &priority) in self.methods.iter().zip(&self.priorities) {
            method.keys(record, scratch, |key| visit(priority, key));
        }
    }
}
