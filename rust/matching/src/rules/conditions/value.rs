//! Conditions on phones, emails, websites, identifiers and custom strings.

use std::cmp::Ordering;

use super::Pair;
use crate::record::Form::{self, *};
use crate::similarity::{alternatives, equal_without_spaces, within_one_edit};

conditions!(PHONE {
    "missing": "A record has no phone." => |pair| !pair.both_have(Phones),
    "exact": "A number of each has the same digits." => |pair| any(pair, Phones, |a, b| a == b),
    "last 7 digits": "A number of each ends in the same seven digits."
        => |pair| any(pair, Phones, |a, b| a.last_chunk::<7>().is_some_and(|end| b.ends_with(end))),
    "typos": "A number of each is at most one edit from the other." => |pair| any(pair, Phones, one_edit),
});

conditions!(EMAIL {
    "missing": "A record has no email." => |pair| !pair.both_have(Emails),
    "exact": "An address of each is the same." => |pair| any(pair, Emails, |a, b| a == b),
    "user exact": "An address of each is the same before the @."
        => |pair| any(pair, Emails, |a, b| user_and_domain(a).0 == user_and_domain(b).0),
    "domain exact": "An address of each is the same from the @ on."
        => |pair| any(pair, Emails, |a, b| user_and_domain(a).1 == user_and_domain(b).1),
    "typos": "An address of each is at most one edit from the other." => |pair| any(pair, Emails, one_edit),
});

conditions!(WEBSITE {
    "missing": "A record has no website." => |pair| !pair.both_have(Websites),
    "exact": "A host of each is the same." => |pair| any(pair, Websites, |a, b| a == b),
    "stem exact": "A host of each has the same stem: alder.co.uk and alder.com."
        => |pair| any(pair, WebsiteStems, |a, b| a == b),
    "stem typos": "A stem of each is at most one edit from the other." => |pair| any(pair, WebsiteStems, one_edit),
});

conditions!(IDENTIFIER {
    "missing": "A record has no such number." => |pair| !pair.both_have(pair.form),
    "exact": "A number of each is the same." => |pair| any(pair, pair.form, |a, b| a == b),
    "typos": "A number of each is at most one edit from the other." => |pair| any(pair, pair.form, one_edit),
});

conditions!(CUSTOM_STRING {
    "missing": "A record has no value." => |pair| !pair.both_have(pair.form),
    "exact": "The values, or the whole lists, are equal." => |pair| pair.test(pair.form, equal_without_spaces),
    "list": "Both have a value, and at least one is a list, such as `A**B**C`."
        => |pair| pair.test(pair.form, |a, b| a.contains(&b'|') || b.contains(&b'|')),
    "one edit": "The values are at most one edit apart." => |pair| pair.test(pair.form, one_edit),
    "shares an item": "An item is in both lists. A single value is a list of one."
        => |pair| pair.test(pair.form, share_item),
    "any order": "The values have the same words."
        => |pair| pair.both_have(pair.form) && pair.all_words(&[pair.form]).same(),
    "all words": "Each word of one is in the other."
        => |pair| pair.both_have(pair.form) && pair.all_words(&[pair.form]).exactly,
    "all words typos": "The same, with typos."
        => |pair| pair.both_have(pair.form) && pair.all_words(&[pair.form]).with_typos,
});

#[inline]
fn any(pair: &Pair, form: Form, test: impl Fn(&[u8], &[u8]) -> bool) -> bool {
    pair.test(form, |a, b| alternatives(a).any(|a| alternatives(b).any(|b| test(a, b))))
}

/// One edit says little about a value of under four characters, so those must be equal.
fn one_edit(a: &[u8], b: &[u8]) -> bool {
    if a.len().max(b.len()) < 4 { a == b } else { within_one_edit(a, b) }
}

fn user_and_domain(email: &[u8]) -> (&[u8], &[u8]) {
    email.split_at(email.iter().rposition(|&byte| byte == b'@').unwrap_or(email.len()))
}

/// Lists are sorted, so one pass over each is enough.
fn share_item(a: &[u8], b: &[u8]) -> bool {
    let (mut a, mut b) = (alternatives(a).peekable(), alternatives(b).peekable());
    while let (Some(x), Some(y)) = (a.peek(), b.peek()) {
        match x.cmp(y) {
            Ordering::Less => a.next(),
            Ordering::Greater => b.next(),
            Ordering::Equal => return true,
        };
    }
    false
}
