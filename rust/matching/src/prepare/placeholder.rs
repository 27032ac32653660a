//! What people write when they have no value.

use std::sync::LazyLock;

use foldhash::HashMap;
use samewise_text::words::{ADDRESS_PLACEHOLDERS, DATE_PLACEHOLDERS, SSN_PLACEHOLDERS, ZIP_PLACEHOLDERS};

use super::words::rows;

/// The kind of value that a placeholder stands in for. Those of `Any` stand in for every kind.
#[derive(Clone, Copy)]
pub enum Field {
    Any = 1,
    Address = 2,
    PostalCode = 4,
    Company = 8,
    Date = 16,
    Number = 32,
    Mailbox = 64,
}

/// The fields that each value, and each outline, is a placeholder in. Nearly all values are cleared by their outline.
struct Placeholders {
    by_value: HashMap<Box<[u8]>, u8>,
    by_outline: [u8; OUTLINES],
}

const OUTLINES: usize = 4096;

#[inline]
fn outline(value: &[u8]) -> usize {
    let byte = |at: usize| usize::from(value[at]);
    (byte(0) * 677 + byte(value.len() / 2) * 131 + byte(value.len() - 1) * 23 + value.len()) % OUTLINES
}

static PLACEHOLDERS: LazyLock<Placeholders> = LazyLock::new(|| {
    let shared = [
        (Field::Any, ADDRESS_PLACEHOLDERS),
        (Field::PostalCode, ZIP_PLACEHOLDERS),
        (Field::Date, DATE_PLACEHOLDERS),
        (Field::Number, SSN_PLACEHOLDERS),
    ];
    let shared = shared.into_iter().flat_map(|(field, list)| list.lines().map(move |value| (field, value)));
    let own = rows(include_str!("../../data/placeholders.txt")).map(|(heading, _, value)| match heading {
        "address" => (Field::Address, value),
        "company" => (Field::Company, value),
        "date" => (Field::Date, value),
        "number" => (Field::Number, value),
        "mailbox" => (Field::Mailbox, value),
        _ => (Field::Any, value),
    });
    let mut all = Placeholders { by_value: HashMap::default(), by_outline: [0; OUTLINES] };
    for (field, value) in shared.chain(own) {
        let value: Box<[u8]> = value.bytes().filter(u8::is_ascii_alphanumeric).collect();
        all.by_outline[outline(&value)] |= field as u8;
        *all.by_value.entry(value).or_default() |= field as u8;
    }
    all
});

/// Whether `value`, in upper case and without spaces or punctuation, is empty, all zeros or a placeholder.
#[inline]
pub fn is_missing(value: &[u8], field: Field) -> bool {
    let (all, applies) = (&*PLACEHOLDERS, |fields: &u8| fields & (field as u8 | Field::Any as u8) != 0);
    value.iter().all(|&byte| byte == b'0')
        || applies(&all.by_outline[outline(value)]) && all.by_value.get(value).is_some_and(applies)
}

/// Whether `value` is one character over and over.
#[inline]
pub fn is_repeated(value: &[u8]) -> bool {
    value.windows(2).all(|pair| pair[0] == pair[1])
}

/// `cell` without the `.0` that a whole number gains by passing through a column of floats.
#[inline]
pub fn without_float_tail(cell: &str) -> &str {
    cell.trim_ascii().strip_suffix(".0").filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(cell)
}
