//! The shipped rules, read from their data files.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Category, Comparison, Rule};
use crate::attribute::{Attribute, Party, Raw};

/// Two records on which a rule is the first to hold.
#[derive(Deserialize)]
pub struct Example(BTreeMap<Attribute, Values>);

#[derive(Deserialize)]
#[serde(untagged)]
enum Values {
    Shared(String),
    Each([String; 2]),
}

impl Example {
    /// Each attribute, with its value in the two records.
    pub fn values(&self) -> impl Iterator<Item = (Attribute, [&str; 2])> {
        self.0.iter().map(|(&attribute, values)| match values {
            Values::Shared(value) => (attribute, [value.as_str(); 2]),
            Values::Each([a, b]) => (attribute, [a.as_str(), b.as_str()]),
        })
    }

    pub fn records(&self) -> [Raw<'_>; 2] {
        [0, 1].map(|side| self.values().map(|(attribute, values)| (attribute, values[side])).collect())
    }
}

#[derive(Deserialize)]
struct File {
    rules: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    code: String,
    name: String,
    category: Category,
    score: f32,
    when: Vec<String>,
    /// Left out of a custom attribute's exact comparison.
    #[serde(default)]
    fuzzy_only: bool,
    example: Example,
}

macro_rules! data {
    ($name:literal) => {
        include_str!(concat!("../../data/rules/", $name, ".toml"))
    };
}

/// A comparison's file, with any blanks filled in.
fn text(party: Party, comparison: Comparison) -> String {
    let identifier = |letter: &str, name: &str| {
        data!("identifier")
            .replace("{letter}", letter)
            .replace("{name}", name)
            .replace("{attribute}", comparison.name())
    };
    if let Some(custom) = comparison.custom() {
        let file = if custom.is_date { data!("custom_date") } else { data!("custom_string") };
        return file.replace("{n}", &(custom.slot + 1).to_string());
    }
    match (party, comparison) {
        (Party::Address, _) => data!("address").into(),
        (Party::Individual, Comparison::Name) => data!("individual_name").into(),
        (Party::Individual, Comparison::Address) => data!("individual_address").into(),
        (Party::Individual, Comparison::Phone) => data!("individual_phone").into(),
        (Party::Entity, Comparison::Name) => data!("entity_name").into(),
        (Party::Entity, Comparison::Address) => data!("entity_address").into(),
        (Party::Entity, Comparison::Phone) => data!("entity_phone").into(),
        (_, Comparison::AccountName) => data!("account_name").into(),
        (_, Comparison::Dob) => data!("dob").into(),
        (_, Comparison::Website) => data!("website").into(),
        (_, Comparison::Email) => data!("email").into(),
        (_, Comparison::NationalId) => identifier("I", "National Id number"),
        (_, Comparison::TaxNumber) => identifier("T", "Tax number"),
        _ => identifier("V", "VAT number"),
    }
}

/// The shipped rules of a comparison, in order. Empty if the party has no such comparison.
pub fn shipped(party: Party, comparison: Comparison) -> Vec<Rule> {
    shipped_with_examples(party, comparison).into_iter().map(|(rule, _)| rule).collect()
}

pub fn shipped_with_examples(party: Party, comparison: Comparison) -> Vec<(Rule, Example)> {
    if !comparison.belongs_to(party) {
        return Vec::new();
    }
    let file: File = toml::from_str(&text(party, comparison)).expect("the tests read every shipped file");
    let is_fuzzy = comparison.custom().is_some_and(|custom| custom.is_fuzzy);
    let split = |Row { code, name, category, score, when, example, .. }| {
        (Rule { code, name, category, score, when, enabled: true }, example)
    };
    file.rules.into_iter().filter(|row| is_fuzzy || !row.fuzzy_only).map(split).collect()
}
