//! Dates, phones, emails, websites, identifiers and custom values.

mod date;
mod internet;
mod phone;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::placeholder::{Field, is_missing, is_repeated, without_float_tail};
use super::{CustomType, Reading, fold};
use crate::attribute::{Attribute, Raw};
use crate::record::{Form, RecordWriter};

/// Of one custom string once it is folded, so that all six leave room in a record for what follows them.
const MAX_CUSTOM_BYTES: usize = 4000;

pub struct Contacts<'a> {
    reading: &'a Reading,
    text: Vec<u8>,
    items: Vec<Range<usize>>,
}

impl<'a> Contacts<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Contacts { reading, text: Vec::new(), items: Vec::new() }
    }

    pub fn prepare(&mut self, raw: &Raw, out: &mut RecordWriter) {
        use Attribute::*;
        let reading = self.reading;
        let from_columns = || date::from_columns(raw[DobYear], raw[DobMonth], raw[DobDay], reading);
        if let Some(digits) = date::read(raw[Dob], reading).or_else(from_columns) {
            out.set(Form::Dob, &digits);
        }
        write(out, Form::Phones, raw[Phone], phone::push_all);
        write(out, Form::Emails, raw[Email], internet::push_emails);
        write(out, Form::Websites, raw[Website], internet::push_websites);
        write(out, Form::WebsiteStems, raw[Website], internet::push_stems);
        write(out, Form::NationalIds, raw[NationalIdNumber], push_issued_numbers);
        write(out, Form::TaxNumbers, raw[TaxNumber], push_issued_numbers);
        write(out, Form::VatNumbers, raw[VatNumber], push_issued_numbers);
        if !raw.has_any(Uid1, CustomDate3) {
            return;
        }
        for (index, &form) in [Form::UIDS, Form::EIDS, Form::IEIDS].as_flattened().iter().enumerate() {
            write(out, form, raw[Uid1.plus(index)], push_ids);
        }
        for (index, form) in Form::CUSTOM_STRINGS.into_iter().enumerate() {
            let kind = reading.custom_types[index];
            write(out, form, raw[CustomString1.plus(index)], |cell, list| self.push_custom(cell, kind, list));
        }
        for (index, form) in Form::CUSTOM_DATES.into_iter().enumerate() {
            if let Some(digits) = date::read(raw[CustomDate1.plus(index)], reading) {
                out.set(form, &digits);
            }
        }
    }

    fn push_custom(&mut self, cell: &str, kind: CustomType, list: &mut Alternatives) {
        let Contacts { text, items, .. } = self;
        text.clear();
        items.clear();
        for item in cell.split(['|', ';']).flat_map(|part| part.split("**")) {
            let start = text.len();
            push_identifier(without_float_tail(item), text);
            if is_missing(&text[start..], Field::Any) {
                continue;
            }
            if kind == CustomType::Text {
                text.truncate(start);
                fold::push_words(without_float_tail(item), text);
            }
            fold::cut_words(text, MAX_CUSTOM_BYTES);
            items.extend((start < text.len()).then_some(start..text.len()));
        }
        items.sort_unstable_by_key(|item| &text[item.clone()]);
        items.dedup_by_key(|item| &text[item.clone()]);
        for item in items.drain(..) {
            list.separate();
            list.text.extend_from_slice(&text[item]);
        }
    }
}

/// The alternatives of one form, as they are written.
struct Alternatives<'a> {
    text: &'a mut Vec<u8>,
    start: usize,
}

impl Alternatives<'_> {
    #[inline]
    fn separate(&mut self) {
        if self.text.len() > self.start {
            self.text.push(b'|');
        }
    }

    /// Adds what `append` writes, provided that it is new and that `is_real` holds for it.
    #[inline]
    fn add(&mut self, append: impl FnOnce(&mut Vec<u8>), is_real: impl FnOnce(&[u8]) -> bool) {
        let end = self.text.len();
        self.separate();
        let start = self.text.len();
        append(self.text);
        let (earlier, value) = (&self.text[self.start..end], &self.text[start..]);
        if value.is_empty() || !is_real(value) || earlier.split(|&byte| byte == b'|').any(|other| other == value) {
            self.text.truncate(end);
        }
    }
}

#[inline]
fn write(out: &mut RecordWriter, form: Form, cell: &str, push: impl FnOnce(&str, &mut Alternatives)) {
    if !cell.is_empty() {
        out.write(form, |text| push(cell, &mut Alternatives { start: text.len(), text }));
    }
}

/// Appends the letters and digits of `value`, in upper-case ASCII.
#[inline]
fn push_identifier(value: &str, out: &mut Vec<u8>) {
    let plain = |byte: u8| byte.is_ascii_alphanumeric().then(|| byte.to_ascii_uppercase());
    if value.is_ascii() {
        out.extend(value.bytes().filter_map(plain));
    } else {
        let letters = value.chars().filter(|c| c.is_alphanumeric());
        out.extend(letters.flat_map(|c| any_ascii::any_ascii_char(c).bytes()).filter_map(plain));
    }
}

/// A caller's own identifiers may be short or sequential, so only words for nothing and zeros are missing.
fn push_ids(cell: &str, list: &mut Alternatives) {
    for id in cell.split('|') {
        list.add(|text| push_identifier(id, text), |id| !is_missing(id, Field::Any));
    }
}

/// National, tax and VAT numbers. One that is masked, as in `XXX-XX-1234`, identifies nobody.
fn push_issued_numbers(cell: &str, list: &mut Alternatives) {
    for number in cell.split('|').filter(|number| !number.contains("**")) {
        list.add(
            |text| push_identifier(without_float_tail(number), text),
            |number| {
                number.iter().any(|byte| matches!(byte, b'1'..=b'9'))
                    && !number.starts_with(b"XXX")
                    && !is_repeated(number)
                    && !is_missing(number, Field::Number)
            },
        );
    }
}
