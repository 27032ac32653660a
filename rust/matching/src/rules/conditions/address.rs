//! Conditions on addresses, shared by all three parties.

use super::Pair;
use crate::record::Form::{self, *};
use crate::similarity::phrase::{AllWords, share_substring, shares_words, starts_with, word_list};
use crate::similarity::{characters_match, equal_without_spaces, words};

const ADDRESS_WORDS: &[Form] = &[Line1Distilled, Line2Distilled, Line3Distilled, City, SubAdminArea, AdminArea];
const PLACES: [Form; 3] = [City, SubAdminArea, AdminArea];

conditions!(ADDRESS {
    "lines missing": "A record has no address line." => |pair| !pair.both_have(Lines),
    "no postal code": "Neither record has a postal code." => |pair| !pair.either_has(PostalCode),
    "subpremise missing": "A record has no subpremise." => |pair| !pair.both_have(Unit),
    "address missing": "No line, city or postal code is on both sides, and no area or country differs." => |pair| {
        ![Lines, City, PostalCode].iter().any(|&form| pair.both_have(form))
            && ![AdminArea, Country].iter().any(|&form| pair.conflict(form))
    },
    "postal code exact": "The postal codes are equal." => |pair| pair.exact(PostalCode),
    "postal code starts with": "One postal code starts the other, or equals it."
        => |pair| pair.test(PostalCode, starts_with),
    "postal code conflict": "Both have a postal code, and they differ." => |pair| pair.conflict(PostalCode),
    "premise exact": "The house numbers, or the PO boxes, are equal." => |pair| pair.exact(Premise),
    "premise conflict": "Both have one, and they differ." => |pair| pair.conflict(Premise),
    "subpremise exact": "The flat, unit or suite numbers are equal." => |pair| pair.exact(Unit),
    "subpremise same": "They are equal, or neither record has one." => |pair| pair.same(Unit),
    "subpremise conflict": "Both have one, and they differ." => |pair| pair.conflict(Unit),
    "country exact": "The countries are equal." => |pair| pair.exact(Country),
    "country conflict": "Both have a country, and they differ." => |pair| pair.conflict(Country),
    "city exact": "The cities are equal." => |pair| pair.exact(City),
    "city conflict": "Both have a city, and they differ." => |pair| pair.conflict(City),
    "street exact": "The street names are equal, without their types." => |pair| pair.exact(Street),
    "address exact": "The standardized lines, city and areas are equal, and the countries do not differ."
        => |pair| pair.exact(Lines) && PLACES.iter().all(|&form| pair.same(form)) && !pair.conflict(Country),
    "address 1 distilled exact": "The distilled first lines are equal." => |pair| pair.exact(Line1Distilled),
    "address 2 distilled same": "The distilled second lines are equal, or both blank."
        => |pair| pair.same(Line2Distilled),
    "address 2 conflict": "Both have a distilled second line, and they differ." => |pair| pair.conflict(Line2Distilled),
    "address 1 exact": "The standardized first lines are equal."
        => |pair| pair.test(Lines, |a, b| !line(a, 0).is_empty() && equal_without_spaces(line(a, 0), line(b, 0))),
    "address 2 same": "The standardized second lines are equal, or both blank."
        => |pair| equal_without_spaces(line(pair.a.get(Lines), 1), line(pair.b.get(Lines), 1)),
    "address 1 first word": "The distilled first lines have the same first word without a digit."
        => |pair| pair.test(Line1Distilled, |a, b| first_name_word(a).is_some_and(|it| first_name_word(b) == Some(it))),
    "address 1 all words": "Each word of one distilled first line is in the other."
        => |pair| pair.test(Line1Distilled, |a, b| AllWords::of(a, b).exactly),
    "address 1 all words typos": "The same, with typos."
        => |pair| pair.test(Line1Distilled, |a, b| AllWords::of(a, b).with_typos),
    "address 1 common substring 7": "The distilled first lines share a run of 7 characters."
        => |pair| pair.test(Line1Distilled, |a, b| share_substring(a, b, 7)),
    "address all words": "Both have a line, and each address word of one is in the other."
        => |pair| pair.both_have(Lines) && pair.all_words(ADDRESS_WORDS).exactly,
    "address all words typos": "The same, with typos."
        => |pair| pair.both_have(Lines) && pair.all_words(ADDRESS_WORDS).with_typos,
    "address most words": "Both have a line, and share 60% of the shorter side's words, street types included."
        => most_words,
    "address similar": "Both have a line, and 65% of the address words' characters match."
        => |pair| pair.both_have(Lines) && pair.test_joined(ADDRESS_WORDS, |a, b| a == b || characters_match(a, b, 65)),
});

fn line(lines: &[u8], index: usize) -> &[u8] {
    lines.split(|&byte| byte == b'|').nth(index).unwrap_or_default()
}

fn first_name_word(line: &[u8]) -> Option<&[u8]> {
    words(line).find(|word| !word.iter().any(u8::is_ascii_digit))
}

fn most_words(pair: &Pair) -> bool {
    pair.both_have(Lines) && {
        let [a, b] = [pair.a, pair.b].map(|it| word_list([Lines].into_iter().chain(PLACES).map(|form| it.get(form))));
        shares_words(&a, &b, 60)
    }
}
