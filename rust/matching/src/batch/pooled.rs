//! Judging two clusters on what their members say together.

use crate::attribute::Party;
use crate::levels::{Agreement, Agreements, Level, Part, level_of};
use crate::matcher::{Matcher, Verdict};
use crate::record::Record;
use crate::score::Evidence;

/// Guards look at a conflict if this share of the pairs have it, even though another pair agrees.
const PREVAILING_SHARE: f32 = 0.75;

/// One part, over the pairs of members that have it.
#[derive(Clone, Copy)]
struct Pool {
    best: Agreement,
    best_bits: f32,
    /// The sums of the pairs' odds against unrelated, and against related.
    odds: [f64; 2],
    pairs: f32,
    conflicts: f32,
    conflict: Level,
}

impl Pool {
    fn new(first: Agreement) -> Pool {
        Pool { best: first, best_bits: f32::MIN, odds: [0.0; 2], pairs: 0.0, conflicts: 0.0, conflict: first.level }
    }

    fn add(&mut self, found: Agreement, evidence: Evidence) {
        // Vague agreement counts only where there is nothing definite: `J` must not bridge John and Jane.
        match (self.best.is_vague(), found.is_vague()) {
            (false, true) => return,
            (true, false) => *self = Pool::new(found),
            _ => {}
        }
        if evidence.against_unrelated > self.best_bits {
            (self.best, self.best_bits) = (found, evidence.against_unrelated);
        }
        self.odds[0] += f64::from(evidence.against_unrelated).exp2();
        self.odds[1] += f64::from(evidence.against_related).exp2();
        self.pairs += 1.0;
        if found.level.is_conflict() {
            (self.conflicts, self.conflict) = (self.conflicts + 1.0, found.level);
        }
    }

    /// Any member's value may be the true one, so the odds are averaged. One agreement then outweighs several slips,
    /// but counts for less than if all agreed.
    fn evidence(&self) -> Evidence {
        let [against_unrelated, against_related] = self.odds.map(|sum| (sum / f64::from(self.pairs)).log2() as f32);
        Evidence { against_unrelated, against_related }
    }

    fn prevailing(&self) -> Agreement {
        let prevails = self.conflicts >= PREVAILING_SHARE * self.pairs;
        if prevails { Agreement::plain(self.best.part, self.conflict) } else { self.best }
    }
}

pub struct Judgement {
    pub verdict: Verdict,
    /// Whether the two cannot be one party, as opposed to merely having little in common.
    pub conflicts: bool,
    pub given: Level,
}

/// Scores each part over all pairs of members, so that one member's values make up for another's gaps and slips.
pub fn judge(matcher: &Matcher, left: &[Record], right: &[Record]) -> Judgement {
    let mut pools: [Option<Pool>; Part::COUNT] = [None; Part::COUNT];
    let mut rule_bits = 0.0;
    for (&a, &b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
        rule_bits += matcher.rule_bits(a, b) / (left.len() * right.len()) as f32;
        for &found in matcher.agreements(a, b).iter() {
            let part = if matches!(found.part, Part::Postal | Part::City) { Part::Address } else { found.part };
            pools[part as usize].get_or_insert(Pool::new(found)).add(found, matcher.scorer.evidence(found));
        }
    }
    choose_name_order(&mut pools);

    let mut prevailing = Agreements::default();
    pools.iter().flatten().for_each(|pool| prevailing.push(pool.prevailing()));
    let weight = matcher.scorer.odds(pools.iter().flatten().map(Pool::evidence)).weight() + rule_bits;
    let tells_apart = |part| matches!(part, Part::Given | Part::Dob | Part::NationalId | Part::Suffix | Part::Company);
    let is_other_unit =
        matcher.profile().party == Party::Address && level_of(&prevailing, Part::Address) == Level::OtherUnit;
    let differs = |level: Level| level.is_conflict() || level == Level::Lookalike;
    Judgement {
        verdict: matcher.verdict_at(weight, &prevailing),
        conflicts: is_other_unit || prevailing.iter().any(|it| tells_apart(it.part) && differs(it.level)),
        given: level_of(&prevailing, Part::Given),
    }
}

/// Names count either as they stand or as swapped, whichever agrees better, and never both ways.
fn choose_name_order(pools: &mut [Option<Pool>; Part::COUNT]) {
    let bits = |part: Part| pools[part as usize].map(|pool| pool.evidence().against_unrelated);
    let is_swapped = pools[Part::Order as usize].is_some_and(|pool| pool.best.level != Level::Implied);
    let straight = [bits(Part::Given), bits(Part::Family)];
    if !is_swapped || straight.iter().all(Option::is_none) {
        return;
    }
    if bits(Part::Order) > Some(straight.iter().flatten().sum()) {
        (pools[Part::Given as usize], pools[Part::Family as usize]) = (None, None);
    } else {
        let mut implied = Pool::new(Agreement::plain(Part::Order, Level::Implied));
        implied.add(implied.best, Evidence::default());
        pools[Part::Order as usize] = Some(implied);
    }
}
