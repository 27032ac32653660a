//! American Soundex.

use samewise_text::unicode::push_upper;

use super::{Effect, Params};

/// The digit of each letter. A vowel (`0`) breaks a run of equal digits; H and W (`-`) do not.
const DIGITS: &[u8; 26] = b"0123012-02245501262301-202";

pub fn check_algorithm(params: &Params) -> Result<(), String> {
    match params.text("algorithm")? {
        None | Some("soundex") => Ok(()),
        Some(other) => Err(format!("unknown algorithm {other:?}; the only one is \"soundex\"")),
    }
}

pub fn soundex(value: &str, out: &mut String) -> Effect {
    push_upper(value, out);
    let digit_of = |letter: u8| DIGITS[usize::from(letter - b'A')];
    let mut letters = out.bytes().filter(u8::is_ascii_uppercase);
    let Some(first) = letters.next() else { return Effect::Dropped };
    let (mut code, mut filled, mut previous) = ([first, b'0', b'0', b'0'], 1, digit_of(first));
    for digit in letters.map(digit_of).filter(|&digit| digit != b'-') {
        if digit != previous && digit != b'0' && filled < code.len() {
            code[filled] = digit;
            filled += 1;
        }
        previous = digit;
    }
    out.clear();
    out.extend(code.map(char::from));
    Effect::Rewritten
}
