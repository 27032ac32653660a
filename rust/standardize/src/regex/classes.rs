//! The named character classes of the dialect.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::props::{ChangesWhenCasemapped, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, CodePointSetData, PropertyNamesLong, PropertyParser};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use samewise_text::unicode::simple_fold;

/// The characters in these ranges. Surrogates are legal in a pattern, but no text holds one.
pub fn from_ranges(ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> ClassUnicode {
    ClassUnicode::new(ranges.into_iter().filter_map(|range| {
        let start = char::from_u32(*range.start()).unwrap_or('\u{E000}');
        let end = char::from_u32(*range.end()).unwrap_or('\u{D7FF}');
        (start <= end).then(|| ClassUnicodeRange::new(start, end))
    }))
}

/// `ClassUnicode::negate` gets two ranges wrong when only the surrogates lie between them.
pub fn complement(class: &ClassUnicode) -> ClassUnicode {
    let starts = std::iter::once(0).chain(class.iter().map(|range| range.end() as u32 + 1));
    let ends = class.iter().map(|range| range.start() as u32).chain([0x110000]);
    from_ranges(starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| start..=end - 1))
}

/// `class` closed under simple case folding.
pub fn in_any_case(mut class: ClassUnicode) -> ClassUnicode {
    /// Each character that folds to another, with that other.
    static FOLDS: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten().filter_map(char::from_u32);
        cased.map(|c| (c, simple_fold(c))).filter(|(c, folded)| c != folded).collect()
    });
    let holds = |class: &ClassUnicode, c: char| {
        let ranges = class.ranges();
        ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
    };
    let only = |c: char| ClassUnicodeRange::new(c, c);
    class.union(&ClassUnicode::new(FOLDS.iter().filter(|fold| holds(&class, fold.0)).map(|fold| only(fold.1))));
    class.union(&ClassUnicode::new(FOLDS.iter().filter(|fold| holds(&class, fold.1)).map(|fold| only(fold.0))));
    class
}

fn ascii(is_member: fn(&u8) -> bool) -> ClassUnicode {
    from_ranges((0..128).filter(is_member).map(|byte| u32::from(byte)..=u32::from(byte)))
}

/// `\d`, `\s` or `\w`, by its letter in either case.
pub fn perl(letter: char) -> Option<ClassUnicode> {
    match letter.to_ascii_lowercase() {
        'd' => posix("digit"),
        'w' => posix("word"),
        's' => Some(ascii(u8::is_ascii_whitespace)),
        _ => None,
    }
}

pub fn posix(name: &str) -> Option<ClassUnicode> {
    Some(ascii(match name {
        "alnum" => u8::is_ascii_alphanumeric,
        "alpha" => u8::is_ascii_alphabetic,
        "ascii" => u8::is_ascii,
        "blank" => |byte| matches!(byte, b' ' | b'\t'),
        "cntrl" => u8::is_ascii_control,
        "digit" => u8::is_ascii_digit,
        "graph" => u8::is_ascii_graphic,
        "lower" => u8::is_ascii_lowercase,
        "print" => |byte| matches!(byte, b' '..=b'~'),
        "punct" => u8::is_ascii_punctuation,
        "space" => |byte| matches!(byte, b'\t'..=b'\r' | b' '),
        "upper" => u8::is_ascii_uppercase,
        "word" => |byte| byte.is_ascii_alphanumeric() || *byte == b'_',
        "xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    }))
}

const BINARY_PROPERTIES: [&str; 15] = [
    "ASCII_Hex_Digit",
    "Alphabetic",
    "Dash",
    "Emoji",
    "Emoji_Component",
    "Emoji_Modifier",
    "Emoji_Modifier_Base",
    "Emoji_Presentation",
    "Extended_Pictographic",
    "Hex_Digit",
    "Lowercase",
    "Math",
    "Quotation_Mark",
    "Terminal_Punctuation",
    "Uppercase",
];

/// `\p{name}`: a short general category, a long script name or a listed property, in exactly that spelling.
pub fn unicode(name: &str) -> Option<ClassUnicode> {
    let categories = CodePointMapData::<GeneralCategory>::new();
    match name {
        "Any" => Some(from_ranges([0..=0x10FFFF])),
        "Ascii" => posix("ascii"),
        "Assigned" => Some(from_ranges(categories.iter_ranges_for_value_complemented(GeneralCategory::Unassigned))),
        _ if name == "White_Space" || BINARY_PROPERTIES.contains(&name) => {
            Some(from_ranges(CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges()))
        }
        _ => {
            let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).filter(|_| name.len() <= 2);
            if let Some(group) = group {
                return Some(from_ranges(categories.iter_ranges_for_group(group)));
            }
            let script = PropertyParser::<Script>::new().get_strict(name)?;
            let class = from_ranges(CodePointMapData::<Script>::new().iter_ranges_for_value(script));
            let is_long_name = PropertyNamesLong::<Script>::new().get(script) == Some(name);
            (is_long_name && !class.ranges().is_empty()).then_some(class)
        }
    }
}
