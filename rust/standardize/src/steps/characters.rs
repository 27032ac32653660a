//! Steps that delete, replace or re-case characters.

use samewise_text::{accents, unicode};

use super::{Effect, rewritten};

pub const UNTRIMMED: &str = "^[[:space:]]|[[:space:]]$";
pub const UNSQUASHED: &str = r"[\t-\r]|  ";

pub fn trim_whitespace(value: &str, out: &mut String) -> Effect {
    let trimmed = value.trim_matches(unicode::is_js_space);
    if trimmed.len() == value.len() { Effect::Unchanged } else { rewritten(trimmed, out) }
}

pub fn squash_spaces(value: &str, out: &mut String) -> Effect {
    // Every other White_Space character is below U+0020, or starts with one of these bytes.
    let may_be_other_space = |byte: u8| (byte < b' ') | (byte == 0xC2) | (0xE1..=0xE3).contains(&byte);
    let mut last = 0;
    let mut may_change = |byte: u8| may_be_other_space(byte) | ([std::mem::replace(&mut last, byte), byte] == *b"  ");
    if !value.bytes().fold(false, |found, byte| found | may_change(byte)) {
        return Effect::Unchanged;
    }
    let mut after_space = false;
    for c in value.chars() {
        let is_space = c.is_whitespace();
        if !(is_space && after_space) {
            out.push(if is_space { ' ' } else { c });
        }
        after_space = is_space;
    }
    Effect::Rewritten
}

fn remove(value: &str, out: &mut String, unwanted: impl Fn(char) -> bool) -> Effect {
    out.extend(value.chars().filter(|&c| !unwanted(c)));
    Effect::Rewritten
}

pub fn remove_non_ascii(value: &str, out: &mut String) -> Effect {
    remove(value, out, |c| !c.is_ascii())
}

pub fn remove_punctuation(value: &str, out: &mut String) -> Effect {
    remove(value, out, |c| c.is_ascii_punctuation())
}

pub fn remove_dashes(value: &str, out: &mut String) -> Effect {
    remove(value, out, |c| c == '-')
}

pub fn replace_separators(value: &str, out: &mut String) -> Effect {
    out.extend(value.chars().map(|c| match c {
        '-' | '\'' | '&' | '/' | '\\' | '_' => ' ',
        '\u{2018}' | '\u{2019}' | '\u{201B}' | '\u{2BC}' | '\u{FF07}' => ' ',
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{FE58}' | '\u{FE63}' | '\u{FF0D}' => ' ',
        c => c,
    }));
    Effect::Rewritten
}

pub fn remove_accents(value: &str, out: &mut String) -> Effect {
    accents::push_plain(value, out);
    Effect::Rewritten
}

pub fn to_upper_case(value: &str, out: &mut String) -> Effect {
    unicode::push_upper(value, out);
    Effect::Rewritten
}

pub fn to_lower_case(value: &str, out: &mut String) -> Effect {
    unicode::push_lower(value, out);
    Effect::Rewritten
}
