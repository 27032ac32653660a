//! Titles before a name and suffixes after it.

use std::sync::LazyLock;

use samewise_text::unicode::{is_js_space, is_letter_or_number};
use samewise_text::words;

use super::characters::{UNSQUASHED, UNTRIMMED};
use super::{Effect, OnAscii, acts_if};

static TITLES: LazyLock<Vec<&str>> = LazyLock::new(|| words::TITLES.lines().collect());
static SUFFIXES: LazyLock<Vec<&str>> = LazyLock::new(|| words::SUFFIXES.lines().collect());

pub fn on_ascii() -> OnAscii {
    let (titles, suffixes) = (TITLES.join("|"), SUFFIXES.join("|").replace('.', r"\."));
    acts_if(&format!(r"(?i){UNTRIMMED}|{UNSQUASHED}|^(?:{titles})[. ]| (?:{suffixes})\.?,?$"))
}

pub fn remove_affixes(value: &str, out: &mut String) -> Effect {
    let mut rest = value.trim_matches(is_js_space);
    // An affix goes only if a word with a letter or number is left, so the value is never emptied.
    while let Some((first, others)) = rest.split_once(is_js_space)
        && is_listed(without(first, '.'), &TITLES)
        && others.contains(is_letter_or_number)
    {
        rest = others.trim_start_matches(is_js_space);
    }
    if let Some((title, name)) = rest.split_once('.')
        && name.starts_with(is_letter_or_number)
        && TITLES.iter().any(|listed| title.chars().map(fold_case).eq(listed.chars()))
    {
        rest = name;
    }
    while let Some((others, last)) = rest.rsplit_once(is_js_space)
        && is_listed(without(without(last, ','), '.'), &SUFFIXES)
        && others.chars().rev().any(is_letter_or_number)
    {
        rest = others.trim_end_matches(is_js_space);
    }
    for word in rest.split(is_js_space).filter(|word| !word.is_empty()) {
        out.push_str(word);
        out.push(' ');
    }
    out.pop();
    Effect::Rewritten
}

fn is_listed(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn without(word: &str, last: char) -> &str {
    word.strip_suffix(last).unwrap_or(word)
}

/// The reference finds a joined title with a Unicode regex, to which the long s is an s.
fn fold_case(c: char) -> char {
    if c == 'ſ' { 's' } else { c.to_ascii_lowercase() }
}
