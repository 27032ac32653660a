//! The phones or emails of a cluster that its merged record would otherwise lose.

use std::cmp::Reverse;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Column;
use super::reader::{Reader, without_leading_zeros};
use crate::attribute::Attribute;
use crate::record::Form;
use crate::similarity::alternatives;

/// Matching ignores these because they identify nobody, but mail to them arrives.
const SHARED_MAILBOXES: &str = "info admin office sales support help service contact enquiries inquiries reception \
                                accounts billing postmaster webmaster kontakt contacto contato";
/// A phone with fewer digits has no area code.
const NATIONAL_DIGITS: usize = 9;
/// Every spelling of one phone ends in so many of the same digits.
const SHARED_DIGITS: usize = 6;

/// Alternatives, separated by `|`.
type Prepared = SmallVec<[u8; 32]>;

#[derive(Default)]
pub struct Others {
    /// The values that the merged record has so far, by what all spellings of each have in common.
    kept: HashMap<Prepared, SmallVec<[Prepared; 1]>>,
}

impl Others {
    /// Returns the cells that add a value, in the order of their text. `columns` come with the rows chosen for them.
    pub fn find<'c>(
        &mut self,
        reader: &mut Reader,
        attribute: Attribute,
        columns: impl Iterator<Item = (&'c Column, u32)> + Clone,
        rows: &[u32],
    ) -> impl Iterator<Item = u64> {
        let mut rest = SmallVec::<[(&[u8], Prepared, u64); 4]>::new();
        for (at, (column, chosen)) in columns.clone().enumerate() {
            for &row in rows.iter().filter(|&&row| row != chosen) {
                let cell = column.cell(row);
                if !cell.is_empty() && cell != column.cell(chosen) {
                    rest.push((cell, prepared(reader, column, row), (at * column.cells.len()) as u64 + u64::from(row)));
                }
            }
        }
        if !rest.is_empty() {
            self.kept.clear();
            // One huge cluster must not make every later `clear` slow.
            self.kept.shrink_to(16);
            for (column, chosen) in columns {
                self.keep(attribute, &prepared(reader, column, chosen));
            }
            // Of several spellings, the fullest is kept.
            rest.sort_unstable_by_key(|(cell, form, _)| (Reverse(form.len()), *cell));
            rest.retain(|(_, form, _)| self.keep(attribute, form));
            rest.sort_unstable_by_key(|(cell, ..)| *cell);
        }
        rest.into_iter().map(|(.., place)| place)
    }

    /// Notes the values of one cell, and says whether any is new.
    fn keep(&mut self, attribute: Attribute, form: &[u8]) -> bool {
        let mut adds = false;
        for value in alternatives(form).filter(|value| !value.is_empty()) {
            let (value, common) = match attribute {
                Attribute::Phone => (without_leading_zeros(value), &value[value.len().saturating_sub(SHARED_DIGITS)..]),
                _ => (value, value),
            };
            let alike = self.kept.entry(common.into()).or_default();
            // A country code adds nothing to a number, but an area code does.
            if !alike.iter().any(|kept| kept.ends_with(value) || kept.len() >= NATIONAL_DIGITS && value.ends_with(kept))
            {
                alike.push(value.into());
                adds = true;
            }
        }
        adds
    }
}

fn prepared(reader: &mut Reader, column: &Column, row: u32) -> Prepared {
    let record = reader.prepare([column], row);
    if column.attribute == Some(Attribute::Phone) {
        return record.get(Form::Phones).into();
    }
    let mut emails = Prepared::from(record.get(Form::Emails));
    for email in column.cell(row).split(|byte| b" |;,<>".contains(byte)) {
        let mailbox = memchr::memchr(b'@', email).map_or(&[][..], |at| &email[..at]);
        if SHARED_MAILBOXES.split(' ').any(|shared| shared.as_bytes().eq_ignore_ascii_case(mailbox)) {
            emails.push(b'|');
            emails.extend(email.iter().map(u8::to_ascii_lowercase));
        }
    }
    emails
}
