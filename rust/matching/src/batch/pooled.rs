//! Judging two clusters on what their members say together.

use crate::levels::{Agreement, Agreements, Level, Part};
use crate::matcher::{Matcher, Verdict};
use crate::record::Record;

/// Guards look at a conflict if this share of the pairs have it, even though another pair agrees.
const PREVAILING_SHARE: f32 = 0.75;

#[derive(Clone, Copy)]
struct Pool {
    best: Agreement,
    /// Vague agreement ranks below any definite level: `J` must not bridge John and Jane.
    rank: (bool, f32),
    pairs: u16,
    conflicts: u16,
    conflict: Level,
}

pub struct Judgement {
    pub verdict: Verdict,
    /// Whether the two cannot be one party, as opposed to merely having little in common.
    pub conflicts: bool,
}

/// Scores each part by its best pair of members, so that one cluster's values make up for the other's gaps and slips.
pub fn judge(matcher: &Matcher, left: &[Record], right: &[Record]) -> Judgement {
    let mut pools: [Option<Pool>; Part::COUNT] = [None; Part::COUNT];
    let mut rule_bits = f32::MIN;
    for (&a, &b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
        rule_bits = rule_bits.max(matcher.rule_bits(a, b));
        for &found in matcher.agreements(a, b).iter() {
            let is_area = matches!(found.part, Part::Postal | Part::City);
            let bits = matcher.scorer.evidence(found).against_unrelated;
            let rank = (!found.level.is_vague() || found.part == Part::Gender, bits);
            let pool = pools[if is_area { Part::Address } else { found.part } as usize].get_or_insert(Pool {
                best: found,
                rank,
                pairs: 0,
                conflicts: 0,
                conflict: Level::Different,
            });
            if rank > pool.rank {
                (pool.best, pool.rank) = (found, rank);
            }
            pool.pairs += 1;
            if found.level.is_conflict() {
                (pool.conflicts, pool.conflict) = (pool.conflicts + 1, found.level);
            }
        }
    }
    choose_name_order(&mut pools);

    let (mut scored, mut guarded) = (Agreements::default(), Agreements::default());
    for pool in pools.iter().flatten() {
        scored.push(pool.best);
        let prevails = f32::from(pool.conflicts) >= PREVAILING_SHARE * f32::from(pool.pairs);
        guarded.push(if prevails { Agreement::plain(pool.best.part, pool.conflict) } else { pool.best });
    }
    // The more pairs there are to choose from, the likelier that some agree by chance.
    let choice_bits = ((left.len() * right.len()) as f32).log2() * crate::tune("CHOICE", 0.5);
    let tells_apart = |part| matches!(part, Part::Given | Part::Dob | Part::NationalId | Part::Suffix | Part::Company);
    Judgement {
        verdict: matcher.verdict(None, &scored, rule_bits - choice_bits, &guarded),
        conflicts: guarded
            .iter()
            .any(|it| tells_apart(it.part) && (it.level.is_conflict() || it.level == Level::Lookalike)),
    }
}

/// Names count either as they stand or as swapped, whichever agrees better, and never both ways.
fn choose_name_order(pools: &mut [Option<Pool>; Part::COUNT]) {
    let bits = |part: Part| pools[part as usize].map(|pool| pool.rank.1);
    let Some(order) = pools[Part::Order as usize].filter(|pool| pool.best.level != Level::Implied) else { return };
    let straight = [bits(Part::Given), bits(Part::Family)];
    if straight.iter().all(Option::is_none) || order.rank.1 > straight.iter().flatten().sum() {
        (pools[Part::Given as usize], pools[Part::Family as usize]) = (None, None);
    } else {
        let best = Agreement::plain(Part::Order, Level::Implied);
        pools[Part::Order as usize] = Some(Pool { best, ..order });
    }
}
