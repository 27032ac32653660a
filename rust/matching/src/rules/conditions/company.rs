//! Conditions on company names and account names.

use std::cell::RefCell;

use super::Pair;
use crate::prepare::sound::push_sound;
use crate::record::Form::{self, *};
use crate::similarity::phrase::{
    AllWords, all_words_in_order, contains_acronym, has_few_typos, is_acronym, share_substring, shorter_first,
    starts_with,
};
use crate::similarity::script::by_character;
use crate::similarity::{characters_match, equal_or_typo, equal_without_spaces, words};

const BARE: &[Form] = &[NameBare, SubNameBare];
const SCRIPT_BARE: &[Form] = &[ScriptNameBare, ScriptSubNameBare];

conditions!(NAME {
    "name missing": "A record has no name." => |pair| !pair.both_have(Company),
    "subname conflict": "Both have a subname, and they differ." => |pair| pair.conflict(SubNameBare),
    "legal form conflict": "Both have a legal form, and they differ." => |pair| pair.conflict(LegalForm),
    "script exact": "The full names are equal in their own script." => |pair| pair.exact(Script),
    "full name exact": "The full names (name and subname) are equal." => |pair| pair.exact(Company),
    "standardized full name exact": "They are equal once abbreviations and legal forms are standardized."
        => |pair| standard(pair, equal_without_spaces),
    "bare name exact": "The names are equal, without subnames or suffixes." => |pair| pair.exact(NameBare),
    "script bare name exact": "The same, in their own script." => |pair| pair.exact(ScriptNameBare),
    "bare name starts with": "One such name starts the other, with whole words or at least six letters."
        => |pair| pair.test(NameBare, starts_with_words),
    "script bare name starts with": "In their own script, one starts the other, with at least two characters."
        => |pair| pair.test(ScriptNameBare, |a, b| by_character(a, b, |a, b| a.len().min(b.len()) > 1 && starts_with(a, b))),
    "distilled name first token": "The distilled names start with the same word."
        => |pair| distilled(pair, |a, b| words(a).next() == words(b).next()),
    "distilled name first three": "The distilled names start with the same three characters."
        => |pair| distilled(pair, |a, b| a.len() >= 3 && a.get(..3) == b.get(..3)),
    "numbers conflict": "Both full names hold digits, and they differ." => |pair| pair.test(Company, |a, b| {
        digits(a).next().is_some() && digits(b).next().is_some() && digits(a).ne(digits(b))
    }),
    "bare full name exact": "The full names are equal without suffixes."
        => |pair| pair.test_joined(BARE, equal_without_spaces),
    "script bare full name exact": "The same, in their own script." => |pair| script_bare(pair, equal_without_spaces),
    "standardized full name acronym": "One standardized full name is the initials of the other."
        => |pair| standard(pair, is_acronym),
    "bare full name acronym": "The same, without suffixes." => |pair| pair.test_joined(BARE, is_acronym),
    "bare full name contains acronym": "One is the other with a run of words replaced by its initials."
        => |pair| pair.test_joined(BARE, contains_acronym),
    "distilled name shares a token": "The distilled names share a word of two characters or more."
        => |pair| distilled(pair, |a, b| words(a).any(|word| word.len() > 1 && words(b).any(|it| it == word))),
    "bare full name any order": "Without suffixes, the full names have the same words."
        => |pair| pair.all_words(BARE).same(),
    "bare full name all words typos": "Without suffixes, each word of one is in the other, with typos."
        => |pair| pair.all_words(BARE).with_typos,
    "full name all words typos": "Each word of one standardized full name is in the other, with typos."
        => |pair| standard(pair, |a, b| AllWords::of(a, b).with_typos),
    "script any order": "In their own script, the full names have the same words."
        => |pair| pair.test(Script, |a, b| AllWords::of(a, b).same()),
    "script all words": "In their own script, each word of one full name is in the other."
        => |pair| pair.test(Script, |a, b| AllWords::of(a, b).exactly),
    "script bare full name any order": "In their own script and without suffixes, they have the same words."
        => |pair| script_bare(pair, |a, b| AllWords::of(a, b).same()),
    "script bare full name all words typos": "Likewise, each word of one is in the other, with typos."
        => |pair| script_bare(pair, |a, b| AllWords::of(a, b).with_typos),
    "script typos": "In their own script, the full names are equal but for typos."
        => |pair| pair.test(Script, |a, b| by_character(a, b, has_few_typos)),
    "script bare full name typos": "The same, without suffixes." => |pair| script_bare(pair, has_few_typos),
    "full name typos": "The standardized full names are equal but for typos." => |pair| standard(pair, has_few_typos),
    "bare full name typos": "The same, without suffixes." => |pair| pair.test_joined(BARE, has_few_typos),
    "bare full name similar": "Without suffixes, 80% of the full names' characters match."
        => |pair| pair.test_joined(BARE, |a, b| characters_match(a, b, 80)),
    "bare name loose typos": "Without subnames or suffixes, 65% of the characters match."
        => |pair| pair.test(NameBare, |a, b| characters_match(a, b, 65)),
    "distilled name common substring 12": "The distilled names share a run of 12 characters."
        => |pair| distilled(pair, |a, b| share_substring(a, b, 12)),
    "distilled name common substring 6": "The distilled names share a run of 6 characters."
        => |pair| distilled(pair, |a, b| share_substring(a, b, 6)),
    "bare full name sounds like": "Without suffixes, the full names have one metaphone code and the same digits."
        => |pair| pair.test_joined(BARE, sound_alike),
});

conditions!(ACCOUNT_NAME {
    "missing": "A record has no account name." => |pair| !pair.both_have(Company),
    "exact": "The standardized names are equal." => |pair| standard(pair, equal_without_spaces),
    "bare name exact": "They are equal without suffixes." => |pair| pair.exact(NameBare),
    "acronym": "One is the initials of the other, with or without suffixes."
        => |pair| standard(pair, is_acronym) || pair.test(NameBare, is_acronym),
    "typos": "They are equal but for typos." => |pair| standard(pair, has_few_typos),
    "all words": "Each word of one is in the other." => |pair| standard(pair, |a, b| AllWords::of(a, b).exactly),
    "all words typos": "The same, with typos." => |pair| standard(pair, |a, b| AllWords::of(a, b).with_typos),
    "all words in order": "Each word of one is in the other, in the same order."
        => |pair| standard(pair, |a, b| all_words_in_order(a, b, |a, b| a == b)),
    "all words in order typos": "The same, with typos."
        => |pair| standard(pair, |a, b| all_words_in_order(a, b, equal_or_typo)),
});

fn standard(pair: &Pair, test: impl FnOnce(&[u8], &[u8]) -> bool) -> bool {
    pair.test_or(CompanyStandard, Company, test)
}

fn distilled(pair: &Pair, test: impl FnOnce(&[u8], &[u8]) -> bool) -> bool {
    pair.test_or(NameDistilled, NameBare, test)
}

fn script_bare(pair: &Pair, test: impl FnOnce(&[u8], &[u8]) -> bool) -> bool {
    pair.both_have(ScriptNameBare) && pair.test_joined(SCRIPT_BARE, |a, b| by_character(a, b, test))
}

/// A short start must end with a word, since `ART` is no shortening of `ARTHUR`.
fn starts_with_words(a: &[u8], b: &[u8]) -> bool {
    starts_with(a, b) && {
        let (start, whole) = shorter_first(a, b);
        start.len() >= 6 || whole.get(start.len()).is_none_or(|&next| next == b' ')
    }
}

fn digits(form: &[u8]) -> impl Iterator<Item = &u8> {
    form.iter().filter(|byte| byte.is_ascii_digit())
}

fn sound_alike(a: &[u8], b: &[u8]) -> bool {
    thread_local!(static CODES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    digits(a).eq(digits(b))
        && CODES.with_borrow_mut(|codes| {
            codes.clear();
            push_sound(a, codes);
            let first = codes.len();
            push_sound(b, codes);
            codes[..first] == codes[first..]
        })
}
