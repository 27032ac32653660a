//! An element's candidates: its field's values, transformed and then expanded.
//!
//! A transform is not a `Pipeline`. It normalizes nothing first, and it bounds the value between any two steps, so its
//! steps cannot be fused.

use samewise_text::short::Short;
use samewise_text::texts::Texts;
use samewise_text::unicode::utf16_len;

use super::{ElementTerms, Fault, Fuzzy, MAX_BYTES, text};
use crate::regex::MatchCache;
use crate::steps::{self, Effect, Function, Step};

pub const MAX_UNITS: usize = 4096;

pub struct Element {
    pub field: usize,
    steps: Vec<Function>,
    fuzzy: Option<Fuzzy>,
}

impl Element {
    pub fn new(terms: &ElementTerms) -> Result<Element, String> {
        let steps = terms.transform.iter().enumerate().map(|(index, step)| steps::build(index, step).map(|it| it.0));
        Ok(Element { field: terms.field, steps: steps.collect::<Result<_, _>>()?, fuzzy: terms.fuzzy })
    }

    pub fn has_transform(&self) -> bool {
        !self.steps.is_empty()
    }
}

/// One thread's candidates for one element, a record at a time.
pub struct Candidates<'k> {
    pub values: Texts,
    /// It counts only if the record has the key's other elements too.
    pub fault: Option<Fault>,
    element: &'k Element,
    caches: Vec<MatchCache>,
    /// One value on its way through the steps, which a split makes a set.
    members: Texts,
    results: Texts,
    rewritten: String,
}

impl<'k> Candidates<'k> {
    pub fn new(element: &'k Element) -> Self {
        let caches = element.steps.iter().map(|_| MatchCache::default()).collect();
        let (values, members, results, rewritten) = Default::default();
        Candidates { values, fault: None, element, caches, members, results, rewritten }
    }

    /// Replaces the candidates with `values` as the transform leaves them.
    #[inline]
    pub fn transform<'v>(&mut self, values: impl Iterator<Item = &'v str>) {
        self.values.clear();
        self.fault = None;
        for value in values {
            if self.element.has_transform() {
                self.fault = self.fault.or(self.transform_one(value).err());
            } else {
                self.values.push(value.as_bytes());
            }
        }
        if self.values.len() > 1 {
            std::mem::swap(&mut self.values, &mut self.results);
            self.merge_results();
        }
    }

    #[inline]
    pub fn expand(&mut self, receiver: bool) {
        let Some(fuzzy) = self.element.fuzzy.filter(|fuzzy| fuzzy.is_expanded_by(receiver)) else { return };
        self.results.clear();
        for value in self.values.iter() {
            self.fault = self.fault.or(fuzzy.expand(text(value), &mut self.results).err());
            if self.results.byte_len() > MAX_BYTES {
                self.fault = Some(Fault::TooLarge);
                break;
            }
        }
        self.merge_results();
    }

    #[inline]
    pub fn is_absent(&self) -> bool {
        self.values.is_empty() && self.fault.is_none()
    }

    /// The candidate, if it is the only one and is short and sound.
    #[inline]
    pub fn lone(&mut self) -> Short {
        if self.values.len() != 1 || self.fault.is_some() {
            return Short::NONE;
        }
        // A short is read with the bytes that follow it.
        self.values.spare(size_of::<Short>());
        self.values.short(self.values.len() - 1)
    }

    fn transform_one(&mut self, value: &str) -> Result<(), Fault> {
        let Candidates { values, element, caches, members, results, rewritten, .. } = self;
        check_length(value.as_bytes())?;
        // Most transforms are one step that gives one value, which needs no set.
        if let [Function::Each(step)] = &element.steps[..] {
            let Some(result) = result_of(&**step, value, rewritten, &mut caches[0]) else { return Ok(()) };
            check_size(result.len() + values.byte_len())?;
            check_length(result.as_bytes())?;
            values.push(result.as_bytes());
            return Ok(());
        }
        members.clear();
        members.push(value.as_bytes());
        for (step, cache) in element.steps.iter().zip(caches) {
            results.clear();
            for member in members.iter().map(text) {
                match step {
                    Function::Each(step) => {
                        if let Some(result) = result_of(&**step, member, rewritten, cache) {
                            results.push(result.as_bytes());
                        }
                    }
                    Function::Split(split) => split.apply(member, results, cache),
                    Function::Coalesce(_) => results.push(member.as_bytes()),
                }
                check_size(results.byte_len() + values.byte_len())?;
            }
            if let (Function::Coalesce(Some(default)), true) = (step, results.is_empty()) {
                results.push(default.as_bytes());
            }
            results.iter().try_for_each(check_length)?;
            members.clear();
            members.extend_distinct(results);
        }
        members.iter().for_each(|member| values.push(member));
        Ok(())
    }

    fn merge_results(&mut self) {
        self.values.clear();
        self.values.extend_distinct(&self.results);
    }
}

#[inline(always)]
fn result_of<'v>(step: &dyn Step, value: &'v str, out: &'v mut String, cache: &mut MatchCache) -> Option<&'v str> {
    out.clear();
    match step.apply(value, out, cache) {
        Effect::Unchanged => Some(value),
        Effect::Rewritten => Some(out),
        Effect::Dropped => None,
    }
}

#[inline]
fn check_size(bytes: usize) -> Result<(), Fault> {
    if bytes > MAX_BYTES { Err(Fault::TooLarge) } else { Ok(()) }
}

#[inline]
fn check_length(value: &[u8]) -> Result<(), Fault> {
    // No character has more units than bytes.
    if value.len() > MAX_UNITS && utf16_len(text(value)) > MAX_UNITS { Err(Fault::LongForStep) } else { Ok(()) }
}
