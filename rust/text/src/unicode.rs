//! Normalization, case and character sets.
//!
//! The tables come from ICU4X and not from `std`, so the Rust release that builds a wheel cannot change a byte.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::ComposingNormalizer;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// The Unicode release of the pinned tables.
pub const VERSION: &str = "17.0";

/// The first byte of U+0300. Text below it is already in NFC.
const FIRST_COMBINING_LEAD: u8 = 0xCC;

#[inline]
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || text.bytes().all(|byte| byte < FIRST_COMBINING_LEAD) {
        Cow::Borrowed(text)
    } else {
        ComposingNormalizer::new_nfc().normalize(text)
    }
}

/// Appends the full, locale-free upper case of `text`.
pub fn push_upper(text: &str, out: &mut String) {
    let start = out.len();
    if text.is_ascii() {
        out.push_str(text);
        out[start..].make_ascii_uppercase();
    } else {
        out.push_str(&CaseMapper::new().uppercase_to_string(text, &LanguageIdentifier::UNKNOWN));
    }
}

/// Appends the full, locale-free lower case of `text`.
pub fn push_lower(text: &str, out: &mut String) {
    let start = out.len();
    if text.is_ascii() {
        out.push_str(text);
        out[start..].make_ascii_lowercase();
    } else {
        out.push_str(&CaseMapper::new().lowercase_to_string(text, &LanguageIdentifier::UNKNOWN));
    }
}

pub fn simple_fold(c: char) -> char {
    CaseMapper::new().simple_fold(c)
}

/// What JavaScript trims: White_Space with U+FEFF and without U+0085.
#[inline]
pub fn is_js_space(c: char) -> bool {
    c == '\u{FEFF}' || (c.is_whitespace() && c != '\u{85}')
}

/// General categories L and N, which are narrower than `char::is_alphanumeric`.
#[inline]
pub fn is_letter_or_number(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number).contains(category)
}

/// The length in UTF-16 code units, in which the reference measures text.
#[inline]
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_are_those_of_the_stated_version() {
        let categories = CodePointMapData::<GeneralCategory>::new();
        let unassigned: u32 =
            categories.iter_ranges_for_value(GeneralCategory::Unassigned).map(|r| r.end() - r.start() + 1).sum();
        assert_eq!((VERSION, unassigned), ("17.0", 814_730));
    }
}
