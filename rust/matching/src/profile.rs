//! The whole configuration of matching, as it is saved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::attribute::Party;
use crate::keys::KeySettings;
use crate::levels::{Level, Part};
use crate::named::unknown;
use crate::prepare::Reading;
use crate::rules::{self, Comparison, Rule};

pub const FORMAT: u32 = 1;
pub const SHIPPED_NAMES: [&str; 2] = ["default", "name-only"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub format: u32,
    pub party: Party,
    pub keys: KeySettings,
    pub reading: Reading,
    pub comparisons: BTreeMap<Comparison, ComparisonSettings>,
    pub parts: BTreeMap<Part, Levels>,
    pub guards: Vec<Guard>,
    /// Log2 of the odds that two records are the same, and that they are related, before any evidence.
    pub prior: f32,
    pub related_prior: f32,
    /// False if calibration found almost none. Guards that yield then do.
    pub households: bool,
    pub thresholds: Thresholds,
    pub frequencies: Frequencies,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ComparisonSettings {
    pub enabled: bool,
    pub weighting: f32,
    pub rules: Vec<Rule>,
}

pub type Levels = BTreeMap<Level, Chances>;

/// The chance of a level for two records of one party, of related ones, and of unrelated ones.
/// Where a value's rarity counts, `u` is for a value that is not frequent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chances {
    pub m: f32,
    pub r: f32,
    pub u: f32,
}

/// Caps a pair at review, and keeps two clusters apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    pub name: String,
    pub because: String,
    /// It holds when each of these parts has one of its levels.
    pub when: BTreeMap<Part, Vec<Level>>,
    /// Whether it gives way to an agreeing personal identifier, and to a file without households.
    #[serde(default)]
    pub yields: bool,
}

/// Weights, in bits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thresholds {
    #[serde(rename = "match")]
    pub matched: f32,
    pub review: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frequencies {
    /// The hash of each value that many people hold, and their share of all.
    pub values: Vec<(u32, f32)>,
    /// A name that is not among them has at most this share, whatever the shipped tables say.
    pub most_for_others: f32,
}

/// What a shipped file states. The rules and the parts that all parties share are kept apart.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shipped {
    prior: f32,
    related_prior: f32,
    thresholds: Thresholds,
    /// Each part, and the name of its table in `levels.toml`.
    parts: BTreeMap<Part, String>,
    #[serde(default)]
    guards: Vec<Guard>,
}

impl Profile {
    pub fn shipped(party: Party, name: &str) -> Result<Profile, String> {
        let text = match (name, party) {
            ("default", Party::Individual) => include_str!("../data/profiles/individual.toml"),
            ("default", Party::Entity) => include_str!("../data/profiles/entity.toml"),
            ("default", Party::Address) => include_str!("../data/profiles/address.toml"),
            ("name-only", Party::Address) => return Err("addresses have no name-only profile".into()),
            ("name-only", _) => include_str!("../data/profiles/name-only.toml"),
            _ => return Err(unknown("profile", name, SHIPPED_NAMES)),
        };
        let shipped: Shipped = toml::from_str(text).expect("a shipped profile parses");
        let tables: BTreeMap<String, BTreeMap<Level, [f32; 3]>> =
            toml::from_str(include_str!("../data/profiles/levels.toml")).expect("the shipped levels parse");
        let levels =
            |table: &String| tables[table].iter().map(|(&level, &[m, r, u])| (level, Chances { m, r, u })).collect();
        let parts: BTreeMap<Part, Levels> = shipped.parts.iter().map(|(&part, table)| (part, levels(table))).collect();
        let comparisons = Comparison::ALL.iter().filter_map(|&comparison| {
            let rules = rules::shipped(party, comparison);
            let enabled =
                comparison < Comparison::CustomString1Exact && parts.keys().any(|it| it.comparisons() == [comparison]);
            (!rules.is_empty()).then_some((comparison, ComparisonSettings { enabled, weighting: 1.0, rules }))
        });
        let keys = if name == "name-only" { "loose" } else { "typical" };
        Ok(Profile {
            format: FORMAT,
            party,
            keys: KeySettings { profile: keys.into(), ..KeySettings::default() },
            reading: Reading::default(),
            comparisons: comparisons.collect(),
            parts,
            guards: shipped.guards,
            prior: shipped.prior,
            related_prior: shipped.related_prior,
            households: true,
            thresholds: shipped.thresholds,
            frequencies: Frequencies { values: Vec::new(), most_for_others: 1.0 },
        })
    }

    /// The enabled comparison that switches `part` on, if any.
    pub fn comparison_of(&self, part: Part) -> Option<Comparison> {
        part.comparisons().iter().copied().find(|it| self.comparisons.get(it).is_some_and(|it| it.enabled))
    }

    pub fn check(&self) -> Result<(), String> {
        if self.format != FORMAT {
            return Err(format!("this profile has format {}, and this release reads format {FORMAT}", self.format));
        }
        for &part in Part::ALL {
            let is_enabled = |it: &Comparison| self.comparisons.get(it).is_some_and(|it| it.enabled);
            if let [exact, fuzzy] = part.comparisons()
                && is_enabled(exact)
                && is_enabled(fuzzy)
            {
                return Err(format!("{} and {} are both enabled; enable only one", exact.name(), fuzzy.name()));
            }
        }
        if let Some((it, _)) = self.comparisons.iter().find(|(_, it)| !(it.weighting > 0.0 && it.weighting <= 1000.0)) {
            return Err(format!("the weighting of {} must be above 0 and at most 1000", it.name()));
        }
        let is_chance = |chance: f32| chance > 0.0 && chance <= 1.0;
        for (part, levels) in &self.parts {
            if let Some((level, _)) = levels.iter().find(|(_, it)| ![it.m, it.r, it.u].into_iter().all(is_chance)) {
                return Err(format!("m, r and u of {}.{} must be above 0 and at most 1", part.name(), level.name()));
            }
        }
        let Frequencies { values, most_for_others } = &self.frequencies;
        if !values.iter().map(|value| value.1).chain([*most_for_others]).all(is_chance) {
            return Err("each frequency must be above 0 and at most 1".into());
        }
        let Thresholds { matched, review } = self.thresholds;
        if ![self.prior, self.related_prior, matched, review].iter().all(|bits| bits.abs() <= 200.0) || review > matched
        {
            return Err("priors and thresholds must be within 200 bits of 0, with review no higher than match".into());
        }
        Ok(())
    }
}
