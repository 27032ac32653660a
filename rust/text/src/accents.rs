//! Taking the accents off letters.

use std::sync::LazyLock;

use icu_normalizer::DecomposingNormalizer;

use crate::unicode::nfc;

/// Latin letters with no decomposition, and how they are spelled without them.
fn spelling(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ẞ' => "SS",
        'ß' => "ss",
        'Æ' => "AE",
        'æ' => "ae",
        'Œ' => "OE",
        'œ' => "oe",
        'Þ' => "TH",
        'þ' => "th",
        'Ł' => "L",
        'ł' => "l",
        'Ø' => "O",
        'ø' => "o",
        'Đ' | 'Ð' => "D",
        'đ' | 'ð' => "d",
        _ => return None,
    })
}

/// Latin, Greek and Cyrillic letters lose their accents one at a time, whatever stands beside them.
const TABLED: char = '\u{482}';

static PLAIN_FORMS: LazyLock<Vec<Box<str>>> =
    LazyLock::new(|| ('\0'..=TABLED).map(|c| by_decomposing(c.encode_utf8(&mut [0; 4])).into()).collect());

fn by_decomposing(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in DecomposingNormalizer::new_nfd().normalize(text).chars() {
        match spelling(c) {
            Some(letters) => plain.push_str(letters),
            None if ('\u{300}'..='\u{36F}').contains(&c) => {}
            None => plain.push(c),
        }
    }
    nfc(&plain).into_owned()
}

/// Appends `text` without the marks U+0300 to U+036F, and with letters such as `ß` and `ø` spelled out.
///
/// ```
/// let mut plain = String::new();
/// samewise_text::accents::push_plain("Łódź Groß Yıldız Nguyễn", &mut plain);
/// assert_eq!(plain, "Lodz Gross Yıldız Nguyen");
/// ```
pub fn push_plain(text: &str, out: &mut String) {
    let (start, forms) = (out.len(), &*PLAIN_FORMS);
    for c in text.chars() {
        match forms.get(c as usize).map(|plain| (plain, plain.as_bytes())) {
            // Nearly every form is one byte, so accented letters take the same branch as the others.
            Some((_, &[byte])) => out.push(char::from(byte & 0x7F)),
            Some((plain, _)) => out.push_str(plain),
            None => {
                out.truncate(start);
                return out.push_str(&by_decomposing(text));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_decomposing_for_every_pair() {
        for first in '\0'..=TABLED {
            let text: String = ('\0'..=TABLED).flat_map(|second| [first, second]).collect();
            let mut plain = String::new();
            push_plain(&text, &mut plain);
            assert!(plain == by_decomposing(&text), "{first:?}");
        }
    }
}
