//! A verdict as the named fields that callers see, declared once for a single pair and for a table of them.

use std::fmt::Write;

use crate::matcher::{Matcher, Reason, Verdict};
use crate::record::Record;
use crate::rules::Category;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Whole,
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Text(Option<&'a str>),
    Whole(i64),
    Number(f64),
}

/// One thread's means of turning pairs into fields.
pub struct Fields<'m> {
    matcher: &'m Matcher,
    whole_scores: bool,
    /// `rulename`, `ruleattributes` and `comparisonresults`.
    lists: [String; 3],
}

impl<'m> Fields<'m> {
    pub fn new(matcher: &'m Matcher) -> Self {
        let mut rules = matcher.comparisons().flat_map(|it| &matcher.profile().comparisons[&it].rules);
        Fields { matcher, whole_scores: rules.all(|rule| rule.score.fract() == 0.0), lists: Default::default() }
    }

    /// In the order of [`Fields::visit`].
    pub fn names(&self) -> Vec<(String, Kind)> {
        use Kind::*;
        let overall = [("matchscore", Whole), ("weight", Number), ("decision", Text), ("reason", Text)];
        let lists = ["rulename", "ruleattributes", "comparisonresults"].map(|name| (name, Text));
        let score = if self.whole_scores { Whole } else { Number };
        let each = [("result", Text), ("score", score), ("category", Text), ("evidence", Number)];
        let named =
            self.matcher.comparisons().flat_map(|it| each.map(|(end, kind)| (it.prefix().to_owned() + end, kind)));
        overall.into_iter().chain(lists).map(|(name, kind)| (name.to_owned(), kind)).chain(named).collect()
    }

    /// Visits each field's value. `settled` replaces the pair's own verdict, as a batch's does.
    pub fn visit(&mut self, a: Record, b: Record, settled: Option<Verdict>, mut visit: impl FnMut(Value)) {
        let (verdict, findings) = self.matcher.explain(a, b);
        let verdict = settled.unwrap_or(verdict);
        self.lists.iter_mut().for_each(String::clear);
        let [rules, attributes, results] = &mut self.lists;
        let mut spans = Vec::with_capacity(16);
        for finding in findings {
            let rule = finding.rule;
            let start = separated(rules, ", ").len();
            rules.extend([&rule.code, " ", &rule.name]);
            if matches!(rule.category, Category::Exact | Category::Fuzzy) {
                let name = finding.comparison.prefix().chars().map(|letter| letter.to_ascii_uppercase());
                separated(attributes, ",").extend(name);
                let _ = write!(separated(results, ", "), "{} {}", finding.comparison.label(), rule.category.name());
            }
            spans.push((start..rules.len(), finding));
        }

        let reason = verdict.reason.map(|reason| self.matcher.describe(reason));
        let by_uid = reason.as_deref().filter(|_| matches!(verdict.reason, Some(Reason::Uid(_))));
        visit(Value::Whole(verdict.matchscore.into()));
        visit(number(verdict.weight));
        let texts = [Some(verdict.decision.name()), reason.as_deref(), by_uid.or(Some(rules))];
        texts.into_iter().chain([Some(&**attributes), Some(results)]).for_each(|text| visit(Value::Text(text)));
        for (span, finding) in spans {
            visit(Value::Text(Some(&rules[span])));
            visit(if self.whole_scores { Value::Whole(finding.rule.score as i64) } else { number(finding.rule.score) });
            visit(Value::Text(Some(finding.rule.category.name())));
            visit(number(finding.evidence));
        }
    }
}

fn separated<'a>(list: &'a mut String, separator: &str) -> &'a mut String {
    if !list.is_empty() {
        list.push_str(separator);
    }
    list
}

/// Rounded, since the further digits of an `f32` are noise. Adding zero turns -0 into 0.
fn number(value: f32) -> Value<'static> {
    Value::Number((f64::from(value) * 1000.0).round() / 1000.0 + 0.0)
}
