//! The named tests that rules are made of. Each list runs from cheap to dear, the order in which a rule tries them.

/// Declares a list from rows of `"name": "description" => test`.
macro_rules! conditions {
    ($list:ident { $($name:literal: $description:literal => $holds:expr),* $(,)? }) => {
        pub const $list: &[super::Condition] =
            &[$(super::Condition { name: $name, description: $description, holds: $holds }),*];
        const _: () = assert!($list.len() <= u64::BITS as usize);
    };
}

mod address;
mod company;
mod date;
mod person;
mod value;

use std::cell::OnceCell;

use super::Comparison;
use crate::attribute::Party;
use crate::lexicon::Lexicon;
use crate::record::{Form, Record};
use crate::similarity::equal_without_spaces;
use crate::similarity::phrase::{AllWords, joined};

pub struct Condition {
    pub name: &'static str,
    pub description: &'static str,
    pub(super) holds: fn(&Pair) -> bool,
}

/// What the rules of a comparison can test. Empty if the party has no such comparison.
pub fn conditions(party: Party, comparison: Comparison) -> &'static [Condition] {
    match comparison {
        _ if !comparison.belongs_to(party) => &[],
        Comparison::Name if party == Party::Individual => person::NAME,
        Comparison::Name => company::NAME,
        Comparison::Address => address::ADDRESS,
        Comparison::AccountName => company::ACCOUNT_NAME,
        Comparison::Dob => date::DATE,
        Comparison::Website => value::WEBSITE,
        Comparison::Phone => value::PHONE,
        Comparison::Email => value::EMAIL,
        _ => match comparison.custom() {
            Some(custom) if custom.is_date => date::DATE,
            Some(_) => value::CUSTOM_STRING,
            None => value::IDENTIFIER,
        },
    }
}

/// The form read by those conditions that several comparisons share.
pub(super) fn compared_form(comparison: Comparison) -> Form {
    match (comparison, comparison.custom()) {
        (_, Some(custom)) if custom.is_date => Form::CUSTOM_DATES[custom.slot],
        (_, Some(custom)) => Form::CUSTOM_STRINGS[custom.slot],
        (Comparison::NationalId, _) => Form::NationalIds,
        (Comparison::TaxNumber, _) => Form::TaxNumbers,
        (Comparison::VatNumber, _) => Form::VatNumbers,
        _ => Form::Dob,
    }
}

pub(super) struct Pair<'a> {
    a: Record<'a>,
    b: Record<'a>,
    form: Form,
    lexicon: &'a Lexicon,
    all_words: OnceCell<AllWords>,
}

impl<'a> Pair<'a> {
    #[inline]
    pub(super) fn new(a: Record<'a>, b: Record<'a>, form: Form, lexicon: &'a Lexicon) -> Self {
        Pair { a, b, form, lexicon, all_words: OnceCell::new() }
    }

    #[inline]
    fn both_have(&self, form: Form) -> bool {
        self.a.has(form) && self.b.has(form)
    }

    #[inline]
    fn either_has(&self, form: Form) -> bool {
        self.a.has(form) || self.b.has(form)
    }

    /// False if either side lacks the form.
    #[inline]
    fn test(&self, form: Form, test: impl FnOnce(&[u8], &[u8]) -> bool) -> bool {
        self.both_have(form) && test(self.a.get(form), self.b.get(form))
    }

    /// Tests `form`, for which `otherwise` stands in where it is empty.
    #[inline]
    fn test_or(&self, form: Form, otherwise: Form, test: impl FnOnce(&[u8], &[u8]) -> bool) -> bool {
        let (a, b) = (self.a.get_or(form, otherwise), self.b.get_or(form, otherwise));
        !a.is_empty() && !b.is_empty() && test(a, b)
    }

    fn test_joined(&self, forms: &[Form], test: impl FnOnce(&[u8], &[u8]) -> bool) -> bool {
        let [a, b] = [self.a, self.b].map(|record| joined(forms.iter().map(|&form| record.get(form))));
        !a.is_empty() && !b.is_empty() && test(&a, &b)
    }

    #[inline]
    fn exact(&self, form: Form) -> bool {
        self.test(form, equal_without_spaces)
    }

    #[inline]
    fn conflict(&self, form: Form) -> bool {
        self.test(form, |a, b| !equal_without_spaces(a, b))
    }

    /// Equal, or missing on both sides.
    #[inline]
    fn same(&self, form: Form) -> bool {
        !self.either_has(form) || self.exact(form)
    }

    /// The answer is kept for the list's other conditions, so all of them must pass the same `forms`.
    fn all_words(&self, forms: &[Form]) -> AllWords {
        let texts = |record: Record<'a>| forms.iter().map(move |&form| record.get(form));
        *self.all_words.get_or_init(|| AllWords::of_forms(texts(self.a), texts(self.b)))
    }
}
