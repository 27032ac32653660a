//! Which words of a whole name are the family name.

use std::ops::Range;

use super::name::{Follows, Text, Word};
use crate::lexicon::Role;

/// Those that most people in Vietnam have.
const VIETNAMESE_FAMILY_NAMES: &str = "NGUYEN TRAN LE PHAM HOANG HUYNH PHAN VU VO DANG BUI DO HO NGO DUONG LY";

/// The family name's place among `words`, which are all names. A lone word is a family name.
pub fn family_range(words: &[Word], text: &Text) -> Range<usize> {
    let Some((last, before)) = words.split_last() else { return 0..0 };
    if let Some(comma) = words[1..].iter().position(|word| word.follows == Follows::Comma) {
        return 0..comma + 1;
    }
    // Lund I M
    if last.is_initial() && !words[0].is_initial() {
        return 0..words.iter().position(Word::is_initial).unwrap_or(1);
    }
    // Иванов Иван Петрович
    let is_patronymic = |word: &Word| {
        let endings = ["ОВИЧ", "ЕВИЧ", "ЬИЧ", "ВНА", "ИЧНА"];
        endings.iter().any(|ending| text.get(word.own_script).ends_with(ending.as_bytes()))
    };
    if before.len() == 2 && is_patronymic(last) && !is_patronymic(&before[1]) {
        return 0..1;
    }
    // Nguyen Thi Lan
    let is_vietnamese_family =
        |word: &Word| VIETNAMESE_FAMILY_NAMES.split(' ').any(|it| it.as_bytes() == text.latin(word));
    if before.len() >= 2
        && matches!(text.latin(&words[1]), b"THI" | b"VAN")
        && is_vietnamese_family(&words[0])
        && !is_vietnamese_family(last)
    {
        return 0..1;
    }
    let mut start = before.len();
    // A first word stays a given name, as in Van Morrison, unless another particle follows it.
    let is_particle = |at: usize| words[at].role() == Role::Particle;
    while start > 0
        && (words[start].follows == Follows::Hyphen || (is_particle(start - 1) && (start > 1 || is_particle(1))))
    {
        start -= 1;
    }
    start..words.len()
}
