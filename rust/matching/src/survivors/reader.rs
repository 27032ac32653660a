//! What a row's cells are worth, and what they say, as matching reads them.

use samewise_text::unicode::{nfc, simple_fold};

use super::{Column, Field};
use crate::attribute::{Attribute, Party, Raw};
use crate::date_order::NumericDate;
use crate::lexicon::Lexicon;
use crate::prepare::placeholder::{self, is_missing};
use crate::prepare::{Preparer, fold};
use crate::profile::Profile;
use crate::record::{Form, Record, Records};
use crate::similarity::alternatives;

/// A phone's digits without the code of its country, in the longest common plans.
const NATIONAL_DIGITS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Placeholder,
    /// An address without a street, a date without its day, or a first and a family name that are swapped.
    Partial,
    Whole,
}

/// For a first name the family name, and the other way round.
#[derive(Clone, Copy)]
pub struct OtherName<'a> {
    pub field: &'a Field<'a>,
    /// The row that supplies it, if that is settled.
    pub chosen: Option<u32>,
}

pub struct Reader<'a> {
    person: Preparer<'a>,
    /// It reads addresses, phones, emails and dates as well, whatever the party is.
    company: Preparer<'a>,
    prepared: Records,
    scratch: Vec<u8>,
    left_rows: u32,
}

impl<'a> Reader<'a> {
    pub fn new(profile: &'a Profile, lexicon: &'a Lexicon, left_rows: u32) -> Self {
        let [person, company] =
            [Party::Individual, Party::Entity].map(|it| Preparer::new(it, &profile.reading, lexicon));
        Reader { person, company, prepared: Records::default(), scratch: Vec::new(), left_rows }
    }

    /// Of several columns for one attribute, the first that is filled speaks for all.
    pub fn prepare<'c>(&mut self, columns: impl IntoIterator<Item = &'c Column>, row: u32) -> Record<'_> {
        let mut spelled = String::new();
        let (mut raw, mut date) = (Raw::default(), None);
        for column in columns {
            let Some(attribute) = column.attribute.filter(|&it| raw[it].is_empty()) else { continue };
            let cell = column.cell(row).trim_ascii();
            raw.set(attribute, cell.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
            let day_first = column.day_first[usize::from(row >= self.left_rows)].filter(|_| date.is_none());
            if day_first.and_then(|it| NumericDate::find(cell)?.spell(it, &mut spelled)).is_some() {
                date = Some(attribute);
            }
        }
        if let Some(attribute) = date {
            raw.set(attribute, &spelled);
        }
        let is_name = raw.has_any(Attribute::FirstName, Attribute::FullName) || !raw[Attribute::AccountName].is_empty();
        self.prepared = Records::default();
        if is_name { &mut self.person } else { &mut self.company }.prepare(&raw, &mut self.prepared);
        self.prepared.get(0)
    }

    pub fn phones(&mut self, text: &str) -> &[u8] {
        let mut raw = Raw::default();
        raw.set(Attribute::Phone, text);
        self.prepared = Records::default();
        self.company.prepare(&raw, &mut self.prepared);
        self.prepared.get(0).get(Form::Phones)
    }

    /// Grades cells that are not all blank. Where one value has several layouts, as a date, a phone and a street do,
    /// it appends the `meaning` that they share.
    pub fn grade(&mut self, field: &Field, row: u32, meaning: &mut Vec<u8>) -> Grade {
        use Attribute::*;
        let usable = |is_usable| if is_usable { Grade::Whole } else { Grade::Placeholder };
        let attribute = match field.attribute() {
            Some(attribute) if !is_plain_text(attribute) => attribute,
            _ => return usable(field.columns.iter().any(|column| is_value(column.cell(row), &mut self.scratch))),
        };
        let record = self.prepare(&field.columns, row);
        let mut by_form = |form| {
            meaning.extend_from_slice(record.get(form));
            usable(record.has(form))
        };
        match attribute {
            FirstName | MiddleName | LastName | FullName => usable(has_name(record)),
            AccountName | Name | SubName => usable(record.has(Form::Company) || record.has(Form::Script)),
            Dob | DobYear | DobMonth | DobDay => match by_form(Form::Dob) {
                Grade::Whole if record.get(Form::Dob).ends_with(b"00") => Grade::Partial,
                grade => grade,
            },
            CustomDate1 | CustomDate2 | CustomDate3 => {
                usable(Form::CUSTOM_DATES.into_iter().any(|form| record.has(form)))
            }
            Email => by_form(Form::Emails),
            Website => by_form(Form::Websites),
            NationalIdNumber => by_form(Form::NationalIds),
            TaxNumber => by_form(Form::TaxNumbers),
            VatNumber => by_form(Form::VatNumbers),
            Phone => {
                for digits in alternatives(record.get(Form::Phones)).map(without_leading_zeros) {
                    meaning.extend_from_slice(&digits[digits.len().saturating_sub(NATIONAL_DIGITS)..]);
                }
                usable(record.has(Form::Phones))
            }
            _ if attribute < Address1 => usable(!record.is_blank()),
            _ if record.has(Form::Lines) => by_form(Form::Lines),
            _ if PLACES.into_iter().any(|form| record.has(form)) => Grade::Partial,
            _ => Grade::Placeholder,
        }
    }

    /// Grades a first or family name again, beside the row's other one.
    pub fn grade_beside(&mut self, field: &Field, other: OtherName, row: u32) -> Grade {
        let (name, others) = (field.columns[0].cell(row).trim_ascii(), &other.field.columns[0]);
        let is_like = |row| name.eq_ignore_ascii_case(others.cell(row).trim_ascii());
        match () {
            // John Doe is a placeholder, though John is not.
            _ if !has_name(self.prepare(field.columns.iter().chain(&other.field.columns), row)) => Grade::Placeholder,
            _ if other.chosen.is_some_and(is_like) && !is_like(row) => Grade::Partial,
            _ => Grade::Whole,
        }
    }

    /// How many of the cells hold a value.
    pub fn parts(&mut self, field: &Field, row: u32) -> usize {
        match field.columns.as_slice() {
            [_] => 1,
            columns => columns.iter().filter(|column| is_value(column.cell(row), &mut self.scratch)).count(),
        }
    }
}

const PLACES: [Form; 5] = [Form::City, Form::SubAdminArea, Form::AdminArea, Form::PostalCode, Form::Country];

fn is_plain_text(attribute: Attribute) -> bool {
    use Attribute::*;
    matches!(attribute, Title | Suffix | Gender) || (CustomString1..=CustomString6).contains(&attribute)
}

fn has_name(record: Record) -> bool {
    [Form::Given, Form::Family, Form::Script].into_iter().any(|form| record.has(form))
}

pub fn without_leading_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

/// Whether a cell of no particular kind is neither blank nor a placeholder.
pub fn is_value(cell: &[u8], scratch: &mut Vec<u8>) -> bool {
    /// Placeholders for a name, but real values for a status. So is zero for an amount.
    const STATUSES: [&[u8]; 3] = [b"PENDING", b"DECLINED", b"REFUSED"];
    const MAX_PLACEHOLDER_BYTES: usize = 64;
    let cell = cell.trim_ascii();
    if cell.len() > MAX_PLACEHOLDER_BYTES {
        return true;
    }
    let text = String::from_utf8_lossy(cell);
    // A tick or a star says something, though a dash does not.
    if !text.chars().any(char::is_alphanumeric) {
        return text.chars().any(|c| !c.is_whitespace() && !"-–—_.,/?'\"()[]{}".contains(c));
    }
    scratch.clear();
    fold::push_words(&text, scratch);
    scratch.retain(|&byte| byte != b' ');
    scratch.starts_with(b"0") || STATUSES.contains(&scratch.as_slice()) || !is_missing(scratch, placeholder::Field::Any)
}

/// Appends `cell` without what case and spacing add.
pub fn push_folded(cell: &[u8], out: &mut Vec<u8>) {
    if cell.is_ascii() {
        return out.extend(cell.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase));
    }
    let text = String::from_utf8_lossy(cell);
    for c in nfc(&text).chars().filter(|c| !c.is_whitespace()) {
        out.extend_from_slice(simple_fold(c).to_ascii_lowercase().encode_utf8(&mut [0; 4]).as_bytes());
    }
}
