//! A profile, compiled.

use crate::keys::KeyProfile;
use crate::levels::{Agreement, Agreements, Leveller};
use crate::lexicon::Lexicon;
use crate::prepare::Preparer;
use crate::profile::Profile;
use crate::record::{Form, Forms, Record};
use crate::rules::{self, Comparison, Rule, RuleList};
use crate::score::{Decision, Scorer, matchscore};
use crate::similarity::alternatives;

/// The weight of a pair that identifiers settle, either way.
pub const CERTAIN: f32 = 1000.0;
/// How far a pair's weight moves when an edit to the rules moves its rule's score by one.
const BITS_PER_POINT: f32 = 0.2;

/// What overruled the weight. Identifiers count from 0, and a guard is an index into the profile's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Uid(u8),
    Eid(u8),
    Ieid(u8),
    Guard(u16),
    /// In a batch: a record fits another cluster about as well.
    Ambiguous,
    /// In a batch: the rest of the two clusters disagrees.
    ClustersDisagree,
    /// In a one-to-one link: a record has a better partner.
    Outbid,
    /// In a batch: a reviewer said that they are the same.
    Same,
    /// In a batch: a reviewer said that two members of their clusters are different.
    Different,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub weight: f32,
    pub matchscore: u8,
    pub decision: Decision,
    pub reason: Option<Reason>,
}

/// One comparison's part in a verdict.
pub struct Finding<'m> {
    pub comparison: Comparison,
    pub rule: &'m Rule,
    /// The bits that it gives against the records being unrelated.
    pub evidence: f32,
}

struct Rules {
    comparison: Comparison,
    list: RuleList,
    /// The shipped list, if the profile's is not the same.
    shipped: Option<RuleList>,
}

pub struct Matcher {
    profile: Profile,
    key_profile: KeyProfile,
    pub(crate) lexicon: Lexicon,
    pub(crate) leveller: Leveller,
    pub(crate) scorer: Scorer,
    rules: Vec<Rules>,
    has_edited_rules: bool,
}

impl Matcher {
    pub fn new(profile: Profile) -> Result<Matcher, String> {
        profile.check()?;
        let party = profile.party;
        let mut rules = Vec::new();
        for (&comparison, settings) in &profile.comparisons {
            let shipped = rules::shipped(party, comparison);
            if shipped.is_empty() {
                return Err(format!("the party {} has no comparison {}", party.name(), comparison.name()));
            }
            let list = RuleList::new(party, comparison, &settings.rules)?;
            let shipped =
                (settings.rules != shipped).then(|| RuleList::new(party, comparison, &shipped)).transpose()?;
            rules.extend(settings.enabled.then_some(Rules { comparison, list, shipped }));
        }
        let parts = profile.parts.keys().filter_map(|&part| {
            let comparison = profile.comparison_of(part)?;
            Some((part, matches!(part.comparisons(), [exact, _] if *exact == comparison)))
        });
        Ok(Matcher {
            key_profile: KeyProfile::new(party, &profile.keys)?,
            lexicon: Lexicon::new(&profile.reading),
            leveller: Leveller::new(party, &parts.collect::<Vec<_>>()),
            scorer: Scorer::new(&profile),
            has_edited_rules: rules.iter().any(|it| it.shipped.is_some()),
            rules,
            profile,
        })
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn key_profile(&self) -> &KeyProfile {
        &self.key_profile
    }

    pub fn preparer(&self) -> Preparer<'_> {
        Preparer::new(self.profile.party, &self.profile.reading, &self.lexicon)
    }

    /// Symmetric, and allocates nothing.
    #[inline]
    pub fn compare(&self, a: Record, b: Record) -> Verdict {
        let agreements = self.agreements(a, b);
        self.verdict(identifiers(a, b), &agreements, self.rule_bits(a, b))
    }

    /// The places of the `candidates` that match `driver` or need review, best first. Ties keep their order.
    pub fn rank(&self, driver: Record, candidates: &[Record]) -> Vec<usize> {
        let verdicts = candidates.iter().map(|&candidate| self.compare(driver, candidate)).enumerate();
        let mut kept: Vec<_> = verdicts.filter(|(_, verdict)| verdict.decision != Decision::NoMatch).collect();
        kept.sort_by(|(_, a), (_, b)| b.decision.cmp(&a.decision).then(b.weight.total_cmp(&a.weight)));
        kept.into_iter().map(|(at, _)| at).collect()
    }

    /// The verdict, and the rule of each enabled comparison.
    pub fn explain(&self, a: Record, b: Record) -> (Verdict, impl Iterator<Item = Finding<'_>>) {
        let agreements = self.agreements(a, b);
        let verdict = self.verdict(identifiers(a, b), &agreements, self.rule_bits(a, b));
        let findings = self.rules.iter().map(move |rules| {
            let own = agreements.iter().filter(|it| it.part.comparisons().contains(&rules.comparison));
            let evidence =
                own.fold(self.edit_bits(rules, a, b), |sum, &it| sum + self.scorer.evidence(it).against_unrelated);
            Finding { comparison: rules.comparison, rule: self.rule(&rules.list, a, b), evidence }
        });
        (verdict, findings)
    }

    /// The enabled comparisons, in the order of [`Matcher::explain`].
    pub fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        self.rules.iter().map(|rules| rules.comparison)
    }

    pub fn describe(&self, reason: Reason) -> String {
        let letter = |index: u8| char::from(b'A' + index);
        let party = if self.profile.party == crate::attribute::Party::Entity { 'E' } else { 'I' };
        match reason {
            Reason::Uid(index) => format!("{party}005{} Match UID{}", letter(index), index + 1),
            Reason::Eid(index) => format!("ELIM015{} Eliminate EID{}", letter(index), index + 1),
            Reason::Ieid(index) => format!("ELIM016{} Eliminate IEID{}", letter(index), index + 1),
            Reason::Guard(index) => self.profile.guards[usize::from(index)].name.clone(),
            Reason::Ambiguous => "fits_another_equally".into(),
            Reason::ClustersDisagree => "clusters_disagree".into(),
            Reason::Outbid => "better_partner".into(),
            Reason::Same => "decided_same".into(),
            Reason::Different => "decided_different".into(),
        }
    }

    #[inline]
    pub(crate) fn agreements(&self, a: Record, b: Record) -> Agreements {
        self.leveller.compare(a, b, &self.lexicon, &self.scorer.shares)
    }

    /// Visits the place and the agreements of each pair, more quickly than [`Matcher::agreements`] would give them.
    #[inline]
    pub(crate) fn for_each_agreements(&self, pairs: &[[Record; 2]], mut visit: impl FnMut(usize, &[Agreement])) {
        /// The records of so many pairs stay in the nearest cache.
        const BATCH: usize = 32;
        let mut found: [Agreements; BATCH] = Default::default();
        for start in (0..pairs.len()).step_by(BATCH) {
            self.leveller.compare_all(&pairs[start..], &self.lexicon, &self.scorer.shares, &mut found);
            (start..pairs.len()).zip(&found).for_each(|(at, agreements)| visit(at, agreements));
        }
    }

    #[inline]
    pub(crate) fn verdict(&self, settled: Option<Reason>, agreements: &[Agreement], rule_bits: f32) -> Verdict {
        let (weight, matchscore, decision) = match settled {
            None => return self.verdict_at(self.scorer.weight(agreements) + rule_bits, agreements),
            Some(Reason::Uid(_)) => (CERTAIN, 100, Decision::Match),
            Some(_) => (-CERTAIN, 0, Decision::NoMatch),
        };
        Verdict { weight, matchscore, decision, reason: settled }
    }

    /// The verdict at `weight`, with the guards looking at `agreements`.
    #[inline]
    pub(crate) fn verdict_at(&self, weight: f32, agreements: &[Agreement]) -> Verdict {
        let decision = if agreements.is_empty() { Decision::NoMatch } else { self.scorer.decision(weight) };
        let guard = if decision == Decision::NoMatch { None } else { self.scorer.guard(agreements) };
        let decision = if guard.is_some() { Decision::Review } else { decision };
        Verdict { weight, matchscore: matchscore(weight), decision, reason: guard.map(|it| Reason::Guard(it as u16)) }
    }

    /// What the profile's edits to the rules add to a pair. Rules that are as shipped only explain, and cost no time.
    #[inline]
    pub(crate) fn rule_bits(&self, a: Record, b: Record) -> f32 {
        if self.has_edited_rules { self.rules.iter().map(|rules| self.edit_bits(rules, a, b)).sum() } else { 0.0 }
    }

    #[inline]
    fn edit_bits(&self, rules: &Rules, a: Record, b: Record) -> f32 {
        let Some(shipped) = &rules.shipped else { return 0.0 };
        let points = self.rule(&rules.list, a, b).score - self.rule(shipped, a, b).score;
        points * BITS_PER_POINT * self.profile.comparisons[&rules.comparison].weighting
    }

    fn rule<'m>(&self, list: &'m RuleList, a: Record, b: Record) -> &'m Rule {
        &list.rules()[list.first(a, b, &self.lexicon)]
    }
}

/// A shared UID links whatever else is so. Otherwise an EID that differs, or an IEID that is shared, separates.
#[inline]
pub(crate) fn identifiers(a: Record, b: Record) -> Option<Reason> {
    if !Forms::of_both(a, b).has_any(Form::Uid1, Form::Ieid3) {
        return None;
    }
    let first = |forms: [Form; 3], is_shared: bool| {
        let shares = |form| alternatives(a.get(form)).any(|x| alternatives(b.get(form)).any(|y| x == y));
        forms.iter().position(|&form| a.has(form) && b.has(form) && shares(form) == is_shared).map(|index| index as u8)
    };
    (first(Form::UIDS, true).map(Reason::Uid))
        .or_else(|| first(Form::EIDS, false).map(Reason::Eid))
        .or_else(|| first(Form::IEIDS, true).map(Reason::Ieid))
}
