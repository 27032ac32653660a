//! From a pair's levels to its weight and decision.
//!
//! Two records are the same, related (a household, colleagues, branches) or unrelated. The weight is log2 of the odds
//! of the first against the other two together.

use crate::levels::{Agreement, Level, Part, Shares};
use crate::profile::{Guard, Profile, Thresholds};

named_enum! {
    Decision { NoMatch = "no_match", Review = "review", Match = "match" }
}

/// One level's chances, as log2.
#[derive(Clone, Copy, Default)]
struct Bits {
    m: f32,
    r: f32,
    u: f32,
    /// 0 for a level that says nothing.
    weighting: f32,
    /// The evidence where no value's rarity counts.
    usual: Evidence,
}

/// The bits by which evidence favours "same" over each of the other two.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub against_unrelated: f32,
    pub against_related: f32,
}

impl Evidence {
    /// The log2 odds against both alternatives together.
    #[inline]
    pub fn weight(self) -> f32 {
        let apart = (self.against_unrelated - self.against_related).abs();
        self.against_unrelated.min(self.against_related) - (1.0 + (-apart).exp2()).log2()
    }
}

pub struct Scorer {
    bits: [[Bits; Level::COUNT]; Part::COUNT],
    pub shares: Shares,
    most_for_others: f32,
    pub prior: f32,
    pub related_prior: f32,
    pub thresholds: Thresholds,
    /// For each guard, whether it yields, and each of its parts with a bit for each level.
    guards: Vec<(bool, Vec<(Part, u32)>)>,
    households: bool,
}

impl Scorer {
    pub fn new(profile: &Profile) -> Scorer {
        let mut scorer = Scorer {
            bits: [[Bits::default(); Level::COUNT]; Part::COUNT],
            shares: profile.frequencies.values.iter().map(|&(value, share)| (value, share.log2())).collect(),
            most_for_others: profile.frequencies.most_for_others.log2(),
            prior: 0.0,
            related_prior: 0.0,
            thresholds: profile.thresholds,
            guards: profile.guards.iter().map(|guard| (guard.yields, conditions(guard))).collect(),
            households: profile.households,
        };
        scorer.load_chances(profile);
        scorer
    }

    /// Takes the priors and each level's chances, and leaves the frequencies.
    pub fn load_chances(&mut self, profile: &Profile) {
        (self.prior, self.related_prior) = (profile.prior, profile.related_prior);
        for (&part, levels) in &profile.parts {
            let weighting = profile.comparison_of(part).map_or(0.0, |it| profile.comparisons[&it].weighting);
            for (&level, chances) in levels.iter().filter(|(level, _)| **level != Level::Implied) {
                let [m, r, u] = [chances.m, chances.r, chances.u].map(f32::log2);
                // A conflict never speaks for a match, so a missing value never scores below it.
                let m = if level.is_conflict() { m.min(u) } else { m };
                self.bits[part as usize][level as usize] = Bits { m, r, u, weighting, usual: Evidence::default() };
                self.bits[part as usize][level as usize].usual = self.evidence_at(part, level, u);
            }
        }
    }

    /// Log2 of the chance that an unrelated record agrees in this way.
    #[inline]
    pub fn chance_bits(&self, agreement: Agreement) -> f32 {
        let usual = self.bits[agreement.part as usize][agreement.level as usize].u;
        if agreement.value == 0 {
            return usual;
        }
        match (self.shares.get(&agreement.value), agreement.listed) {
            (Some(&share), _) => share,
            (None, 0) => usual,
            (None, listed) => usual.max((f32::from(listed) / -4.0).min(self.most_for_others)),
        }
    }

    #[inline]
    pub fn evidence(&self, agreement: Agreement) -> Evidence {
        match agreement {
            Agreement { part, level, value: 0, .. } => self.bits[part as usize][level as usize].usual,
            Agreement { part, level, .. } => self.evidence_at(part, level, self.chance_bits(agreement)),
        }
    }

    #[inline]
    pub fn evidence_at(&self, part: Part, level: Level, chance: f32) -> Evidence {
        let Bits { m, r, weighting, .. } = self.bits[part as usize][level as usize];
        // Relatives agree at least as often as strangers do.
        let related = if level.is_conflict() { r.max(m) } else { r.max(chance) };
        Evidence { against_unrelated: weighting * (m - chance), against_related: weighting * (m - related) }
    }

    /// The log2 odds of "same" against each alternative, priors included.
    #[inline]
    pub fn odds(&self, evidence: impl Iterator<Item = Evidence>) -> Evidence {
        let priors = Evidence { against_unrelated: self.prior, against_related: self.prior - self.related_prior };
        evidence.fold(priors, |sum, it| Evidence {
            against_unrelated: sum.against_unrelated + it.against_unrelated,
            against_related: sum.against_related + it.against_related,
        })
    }

    #[inline]
    pub fn weight(&self, agreements: &[Agreement]) -> f32 {
        self.odds(agreements.iter().map(|&it| self.evidence(it))).weight()
    }

    #[inline]
    pub fn decision(&self, weight: f32) -> Decision {
        match weight {
            _ if weight >= self.thresholds.matched => Decision::Match,
            _ if weight >= self.thresholds.review => Decision::Review,
            _ => Decision::NoMatch,
        }
    }

    /// The index of the first guard that holds.
    pub fn guard(&self, agreements: &[Agreement]) -> Option<usize> {
        let mut levels = [Level::Missing; Part::COUNT];
        agreements.iter().for_each(|it| levels[it.part as usize] = it.level);
        let level = |part: Part| levels[part as usize];
        // Relatives can share a number, as when a child is entered under a parent's. So it does not outweigh a
        // generation, or both another name and another birth date or gender.
        let is_someone_else = || {
            let conflicts = |part| level(part).is_conflict();
            level(Part::Dob) == Level::Generation
                || (conflicts(Part::Given) && (conflicts(Part::Dob) || conflicts(Part::Gender)))
        };
        let shares_a_number = [Part::NationalId, Part::TaxNumber].into_iter().any(|it| level(it) == Level::Exact);
        let gives_way = !self.households || (shares_a_number && !is_someone_else());
        self.guards.iter().position(|(yields, when)| {
            !(*yields && gives_way) && when.iter().all(|&(part, levels)| levels >> level(part) as u32 & 1 == 1)
        })
    }
}

fn conditions(guard: &Guard) -> Vec<(Part, u32)> {
    const _: () = assert!(Level::COUNT <= u32::BITS as usize);
    let bits = |levels: &[Level]| levels.iter().fold(0, |bits, &level| bits | 1 << level as u32);
    guard.when.iter().map(|(&part, levels)| (part, bits(levels))).collect()
}

/// A fixed rising function of the weight. At the shipped thresholds a match starts at 90 and a review at 69.
pub fn matchscore(weight: f32) -> u8 {
    const MIDPOINT: f32 = -7.1;
    const BITS_PER_DOUBLING: f32 = 2.55;
    (100.0 / (1.0 + ((MIDPOINT - weight) / BITS_PER_DOUBLING).exp2())) as u8
}
