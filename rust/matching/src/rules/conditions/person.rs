//! Conditions on personal names.

use super::Pair;
use crate::record::Form::{self, *};
use crate::record::Record;
use crate::similarity::phrase::{AllWords, all_words_in_order, has_few_typos, starts_with};
use crate::similarity::script::by_character;
use crate::similarity::spelling::family_names_fit_unvowelled;
use crate::similarity::{
    alternatives, characters_match, equal_or_typo, equal_without_spaces, split_first_word, within_one_edit, words,
};

const FULL_NAME: &[Form] = &[Given, Family];
const GIVEN: [Form; 3] = [Given, GivenStandard, GivenReadings];
const FAMILY: [Form; 3] = [Family, FamilyStandard, FamilyReadings];

conditions!(NAME {
    "name missing": "The records have neither a given name nor a family name to compare."
        => |pair| !pair.both_have(Given) && !pair.both_have(Family),
    "given name missing": "A record has no given name." => |pair| !pair.both_have(Given),
    "family name missing": "A record has no family name." => |pair| !pair.both_have(Family),
    "other script": "A name is not in Latin letters." => |pair| pair.either_has(Script),
    "sibling conflict": "The markers of unnamed siblings differ: Twin A and Twin B, Baby Boy and Baby Girl."
        => |pair| pair.test(Sibling, siblings_differ),
    "suffix conflict": "The generations differ, as Jr and Sr do. Jr and II do not."
        => |pair| pair.test(Suffix, |a, b| generation(a) != generation(b)),
    "supplied gender conflict": "Both genders were supplied, and they differ."
        => |pair| pair.test(Gender, |a, b| matches!((a, b), (b"M", b"F") | (b"F", b"M"))),
    "derived gender conflict": "The genders differ, and a title or given name gave at least one of them."
        => |pair| pair.test(Gender, |a, b| !a.eq_ignore_ascii_case(b) && (is_derived(a) || is_derived(b))),
    "female": "A record is female, and neither is male." => |pair| has_gender(pair, b"F") && !has_gender(pair, b"M"),
    "male": "A record is male, and neither is female." => |pair| has_gender(pair, b"M") && !has_gender(pair, b"F"),
    "birth date exact": "The dates of birth are equal." => |pair| pair.exact(Dob),
    "script exact": "The names are equal in their own script." => |pair| pair.exact(Script),
    "family name exact": "The family names are equal." => |pair| pair.exact(Family),
    "given name exact": "All the given names are equal." => |pair| pair.exact(Given),
    "standardized given name exact": "The given names have one standard form: Bill and William."
        => |pair| pair.test_or(GivenStandard, Given, equal_without_spaces),
    "given name abbreviated": "One side's given names, as one string, start the other's."
        => |pair| pair.test(Given, starts_with),
    "standardized given name abbreviated": "The same, on the standard forms or the names as written."
        => |pair| pair.test_or(GivenStandard, Given, starts_with) || pair.test(Given, starts_with),
    "standardized first name exact": "The first given names have one standard form, which is no initial."
        => |pair| pair.test_or(GivenStandard, Given, on_first_words(|a, b| a.len() > 1 && a == b)),
    "first name first three": "The first given names start with the same three letters."
        => |pair| pair.test(Given, on_first_words(|a, b| a.len() >= 3 && a.get(..3) == b.get(..3))),
    "first name sounds like": "The standard first names have one metaphone code." => |pair| pair.exact(GivenSound),
    "family name sounds like": "The family names have one metaphone code." => |pair| pair.exact(FamilySound),
    "first name typos": "The first given names have three letters or more, and are at most one edit apart."
        => |pair| pair.test(Given, on_first_words(|a, b| a.len().min(b.len()) >= 3 && within_one_edit(a, b))),
    "family name typos": "The family names are equal but for typos."
        => |pair| pair.test(Family, |a, b| equal_or_typo(a, b) || has_few_typos(a, b)),
    "family name all words": "Each word of one family name is in the other."
        => |pair| pair.test(Family, |a, b| AllWords::of(a, b).exactly),
    "family name shares a word": "The family names share a word of four letters or more."
        => |pair| pair.test(Family, |a, b| words(a).any(|word| word.len() >= 4 && words(b).any(|it| it == word))),
    "given name all words": "Each given name of one side is among the other's."
        => |pair| pair.test(Given, |a, b| AllWords::of(a, b).exactly),
    "given name initials in order": "Each given name of one side is one of the other's or its initial, in order."
        => |pair| pair.test(Given, |a, b| all_words_in_order(a, b, equal_or_initial)),
    "given name similar": "80% of the given names' characters match."
        => |pair| pair.test(Given, |a, b| characters_match(a, b, 80)),
    "first name similar": "80% of the first given names' characters match."
        => |pair| pair.test(Given, on_first_words(|a, b| characters_match(a, b, 80))),
    "given name reading": "The given names share a spelling, a standard form or a romanization."
        => |pair| share_reading(pair, GIVEN, GIVEN),
    "family name reading": "The family names share a spelling, a standard form or a romanization."
        => |pair| share_reading(pair, FAMILY, FAMILY),
    "swapped reading": "Each side's given name shares such a reading with the other's family name."
        => |pair| share_reading(pair, GIVEN, FAMILY) && share_reading(pair, FAMILY, GIVEN),
    "script any order": "In their own script, the names have the same words."
        => |pair| pair.test(Script, |a, b| AllWords::of(a, b).same()),
    "script all words": "In their own script, each of one name's two or more words is in the other."
        => |pair| pair.test(Script, |a, b| has_all_of_several(AllWords::of(a, b))),
    "script typos": "In their own script, the names are equal but for typos."
        => |pair| pair.test(Script, |a, b| by_character(a, b, has_few_typos)),
    "full name all words": "Each of one full name's two or more words is in the other."
        => |pair| has_all_of_several(pair.all_words(FULL_NAME)),
    "full name all words typos": "The full names have the same two or more words, in any order, with typos." => |pair| {
        let all = pair.all_words(FULL_NAME);
        all.with_typos && all.fewer > 1 && all.fewer == all.more
    },
    "standardized full name any order": "The full names have the same two or more words, or standard forms of them."
        => same_standard_words,
    "first name variant": "One first name is a listed nickname or spelling of the other."
        => |pair| pair.test(Given, on_first_words(|a, b| pair.lexicon.are_variants(a, b))),
});

fn on_first_words(test: impl FnOnce(&[u8], &[u8]) -> bool) -> impl FnOnce(&[u8], &[u8]) -> bool {
    |a, b| test(split_first_word(a).0, split_first_word(b).0)
}

/// `BOY` and `TWIN A` may be one child: only markers of one kind can differ.
fn siblings_differ(a: &[u8], b: &[u8]) -> bool {
    let is_sex = |word: &&[u8]| matches!(*word, b"BOY" | b"GIRL");
    let sexes = [a, b].map(|marker| words(marker).find(is_sex));
    let ranks = [a, b].map(|marker| words(marker).rfind(|word| !is_sex(word) && *word != b"TWIN"));
    [sexes, ranks].iter().any(|markers| matches!(markers, [Some(a), Some(b)] if a != b))
}

fn generation(suffix: &[u8]) -> &[u8] {
    if suffix == b"JR" { b"2" } else { suffix }
}

fn is_derived(gender: &[u8]) -> bool {
    matches!(gender, b"m" | b"f")
}

fn has_gender(pair: &Pair, gender: &[u8]) -> bool {
    [pair.a, pair.b].iter().any(|record| record.get(Gender).eq_ignore_ascii_case(gender))
}

fn equal_or_initial(a: &[u8], b: &[u8]) -> bool {
    a == b || (a.len().min(b.len()) == 1 && a[0] == b[0])
}

fn has_all_of_several(all: AllWords) -> bool {
    all.exactly && all.fewer > 1
}

fn share_reading(pair: &Pair, of_a: [Form; 3], of_b: [Form; 3]) -> bool {
    fn readings(record: Record<'_>, forms: [Form; 3]) -> impl Iterator<Item = &[u8]> {
        forms.into_iter().flat_map(move |form| alternatives(record.get(form)))
    }
    readings(pair.a, of_a).any(|a| readings(pair.b, of_b).any(|b| equal_without_spaces(a, b)))
        || ((of_a, of_b) == (FAMILY, FAMILY) && family_names_fit_unvowelled(pair.a, pair.b))
}

fn same_standard_words(pair: &Pair) -> bool {
    let as_written = pair.all_words(FULL_NAME);
    let standardized = || {
        let [a, b] = [pair.a, pair.b].map(|it| [it.get_or(GivenStandard, Given), it.get_or(FamilyStandard, Family)]);
        AllWords::of_forms(a, b).same()
    };
    let is_standardized = pair.either_has(GivenStandard) || pair.either_has(FamilyStandard);
    as_written.fewer > 1 && (as_written.same() || (is_standardized && standardized()))
}
