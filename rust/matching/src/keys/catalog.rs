//! The key groups, types and profiles of `catalog.toml`.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;

use super::method::{KeyMethod, segments};
use crate::attribute::{Attribute, Party};
use crate::record::Form;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Catalog {
    pub strict: String,
    pub typical: String,
    pub loose: String,
    pub levels: [String; 3],
    groups: Vec<(String, Vec<String>)>,
    #[serde(default)]
    custom_string: Vec<String>,
    #[serde(default)]
    custom_date: Vec<String>,
}

pub(super) fn of(party: Party) -> &'static Catalog {
    static CATALOGS: LazyLock<BTreeMap<Party, Catalog>> =
        LazyLock::new(|| toml::from_str(include_str!("catalog.toml")).expect("the catalog is valid"));
    &CATALOGS[&party]
}

/// Every key type of `party`, group by group, at each of its listed lengths.
pub(super) fn methods(party: Party) -> &'static [KeyMethod] {
    static METHODS: [OnceLock<Vec<KeyMethod>>; Party::COUNT] = [const { OnceLock::new() }; Party::COUNT];
    METHODS[party as usize].get_or_init(|| {
        let catalog = of(party);
        let fixed = catalog.groups.iter().map(|(group, types)| (group.as_str(), types, 0));
        let custom = |first: Attribute, count, types| (0..count).map(move |at| (first.plus(at).name(), types, at + 1));
        let strings = custom(Attribute::CustomString1, Form::CUSTOM_STRINGS.len(), &catalog.custom_string);
        let dates = custom(Attribute::CustomDate1, Form::CUSTOM_DATES.len(), &catalog.custom_date);
        let mut methods = Vec::new();
        for (group, types, number) in fixed.chain(strings).chain(dates) {
            for name in types.iter().flat_map(|lengths| lengths.split(' ')) {
                let segments = segments(party, &name.replace('#', &number.to_string()));
                methods.push(KeyMethod::new(group, segments.expect("the catalog names only known parts")));
            }
        }
        methods
    })
}
