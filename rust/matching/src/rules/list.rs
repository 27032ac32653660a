//! Rules compiled to bit masks over a comparison's conditions.

use foldhash::HashSet;

use super::conditions::{Condition, Pair, compared_form, conditions};
use super::{Comparison, Rule};
use crate::attribute::Party;
use crate::lexicon::Lexicon;
use crate::named::unknown;
use crate::record::{Form, Record};

/// Conditions, one bit each, as true or as false.
#[derive(Clone, Copy, Default)]
struct Terms {
    yes: u64,
    no: u64,
}

impl Terms {
    fn parse(entry: &str, conditions: &[Condition]) -> Result<Terms, String> {
        let mut terms = Terms::default();
        for term in entry.split(" or ").map(str::trim) {
            let (name, side) = match term.strip_prefix("not ") {
                Some(name) => (name.trim(), &mut terms.no),
                None => (term, &mut terms.yes),
            };
            let names = conditions.iter().map(|condition| condition.name);
            *side |= 1 << names.clone().position(|it| it == name).ok_or_else(|| unknown("condition", name, names))?;
        }
        Ok(terms)
    }

    fn mentioned(self) -> u64 {
        self.yes | self.no
    }

    fn agrees_with_any(self, known: Terms) -> bool {
        self.yes & known.yes | self.no & known.no != 0
    }

    fn contradicts(self, known: Terms) -> bool {
        self.yes & known.no | self.no & known.yes != 0
    }
}

struct Compiled {
    index: usize,
    /// Every one of these must hold.
    all: Terms,
    /// And one of each of these.
    choices: Vec<Terms>,
}

impl Compiled {
    fn new(index: usize, rule: &Rule, conditions: &[Condition]) -> Result<Compiled, String> {
        if !(-100.0..=100.0).contains(&rule.score) {
            return Err("its score must be from -100 to 100".into());
        }
        let mut compiled = Compiled { index, all: Terms::default(), choices: Vec::new() };
        for entry in &rule.when {
            let terms = Terms::parse(entry, conditions)?;
            if terms.yes.count_ones() + terms.no.count_ones() == 1 {
                compiled.all = Terms { yes: compiled.all.yes | terms.yes, no: compiled.all.no | terms.no };
            } else {
                compiled.choices.push(terms);
            }
        }
        Ok(compiled)
    }
}

/// What has been found out about one pair.
struct Findings<'a> {
    pair: Pair<'a>,
    conditions: &'static [Condition],
    known: Terms,
}

impl Findings<'_> {
    /// Tests the cheapest condition of `terms` that is still open. False if there is none.
    #[inline]
    fn test_next(&mut self, terms: Terms) -> bool {
        let open = terms.mentioned() & !self.known.mentioned();
        if open == 0 {
            return false;
        }
        let at = open.trailing_zeros();
        let holds = (self.conditions[at as usize].holds)(&self.pair);
        self.known.yes |= u64::from(holds) << at;
        self.known.no |= u64::from(!holds) << at;
        true
    }

    #[inline]
    fn all_hold(&mut self, terms: Terms) -> bool {
        while !terms.contradicts(self.known) {
            if !self.test_next(terms) {
                return true;
            }
        }
        false
    }

    fn any_holds(&mut self, terms: Terms) -> bool {
        while !terms.agrees_with_any(self.known) {
            if !self.test_next(terms) {
                return false;
            }
        }
        true
    }
}

/// One comparison's rules, compiled.
pub struct RuleList {
    rules: Vec<Rule>,
    /// The enabled rules before `otherwise`.
    compiled: Vec<Compiled>,
    /// The first enabled rule that has no conditions.
    otherwise: usize,
    conditions: &'static [Condition],
    form: Form,
}

impl RuleList {
    /// Refuses an unknown condition, a repeated code, and a list under which some pair would get no rule.
    pub fn new(party: Party, comparison: Comparison, rules: &[Rule]) -> Result<RuleList, String> {
        let what = comparison.name();
        if !comparison.belongs_to(party) {
            return Err(format!("{} records have no {what} comparison", party.name()));
        }
        let conditions = conditions(party, comparison);
        let (mut compiled, mut codes) = (Vec::new(), HashSet::default());
        for (index, rule) in rules.iter().enumerate() {
            if !codes.insert(&rule.code) {
                return Err(format!("the {what} comparison has two rules with the code {}", rule.code));
            }
            let rule =
                Compiled::new(index, rule, conditions).map_err(|why| format!("{what} rule {}: {why}", rule.code));
            compiled.push(rule?);
        }
        let otherwise = rules.iter().position(|rule| rule.enabled && rule.when.is_empty()).ok_or_else(|| {
            format!(
                "some pairs would get no {what} rule; keep its last rule enabled, or end with one that has when = []"
            )
        })?;
        compiled.retain(|rule| rule.index < otherwise && rules[rule.index].enabled);
        Ok(RuleList { rules: rules.to_vec(), compiled, otherwise, conditions, form: compared_form(comparison) })
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The index of the first enabled rule that holds. Symmetric, and allocates nothing.
    pub fn first(&self, a: Record, b: Record, lexicon: &Lexicon) -> usize {
        let pair = Pair::new(a, b, self.form, lexicon);
        let mut findings = Findings { pair, conditions: self.conditions, known: Terms::default() };
        let holds = |rule: &&Compiled| {
            findings.all_hold(rule.all) && rule.choices.iter().all(|&choice| findings.any_holds(choice))
        };
        self.compiled.iter().find(holds).map_or(self.otherwise, |rule| rule.index)
    }
}
