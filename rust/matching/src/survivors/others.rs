//! The phones or emails of a cluster that its merged record would otherwise lose.
//!
//! Matching sets aside whatever might not identify one party. Here only repeats and plain placeholders are left out.

use std::cmp::Reverse;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Column;
use super::reader::{Reader, push_folded, without_leading_zeros};
use crate::attribute::Attribute;
use crate::prepare::placeholder::{Field, is_missing, is_repeated, without_float_tail};
use crate::similarity::alternatives;

/// These say that there is no email, at any host.
const NO_MAILBOXES: [&[u8]; 3] = [b"NONE", b"NOEMAIL", b"NOMAIL"];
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
    /// Returns the items that add a value, in the order of their text. `columns` come with the rows chosen for them.
    pub fn find<'c>(
        &mut self,
        reader: &mut Reader,
        attribute: Attribute,
        columns: impl Iterator<Item = (&'c Column, u32)> + Clone,
        rows: &[u32],
    ) -> impl Iterator<Item = String> {
        let mut prepared = |item| if attribute == Attribute::Phone { phones(reader, item) } else { emails(item) };
        let mut rest = SmallVec::<[(&str, Prepared); 4]>::new();
        for (column, chosen) in columns.clone() {
            let cells = rows.iter().map(|&row| column.cell(row)).filter(|&cell| cell != column.cell(chosen));
            rest.extend(cells.flat_map(items).map(|item| (item, prepared(item))));
        }
        if !rest.is_empty() {
            self.kept.clear();
            // One huge cluster must not make every later `clear` slow.
            self.kept.shrink_to(16);
            for item in columns.flat_map(|(column, chosen)| items(column.cell(chosen))) {
                self.keep(&prepared(item));
            }
            // Of several spellings, the fullest is kept.
            rest.sort_unstable_by_key(|(item, form)| (Reverse(form.len()), *item));
            rest.retain(|(_, form)| self.keep(form));
            rest.sort_unstable_by_key(|(item, _)| *item);
        }
        rest.into_iter().map(|(item, _)| item.to_owned())
    }

    /// Notes the values of one item, and says whether any is new.
    fn keep(&mut self, form: &[u8]) -> bool {
        let mut adds = false;
        for value in alternatives(form).filter(|value| !value.is_empty()) {
            let (value, common) = match value.iter().all(u8::is_ascii_digit) {
                true => (without_leading_zeros(value), last_digits(value)),
                false => (value, value),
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

/// A list's items reach the kernel joined by `|`.
fn items(cell: &[u8]) -> impl Iterator<Item = &str> {
    let text = cell.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    text.split('|').map(str::trim).filter(|item| !item.is_empty())
}

fn last_digits(number: &[u8]) -> &[u8] {
    &number[number.len().saturating_sub(SHARED_DIGITS)..]
}

/// The numbers that matching reads, and as one more value what it leaves: an extension, letters, an unlikely number.
fn phones(reader: &mut Reader, item: &str) -> Prepared {
    let mut form = Prepared::from(reader.phones(item));
    let text = any_ascii::any_ascii(without_float_tail(item)).replace("(0)", "");
    let digits: Prepared = text.bytes().filter(u8::is_ascii_digit).collect();
    let is_filler = |digits: &[u8]| is_repeated(digits) || is_missing(digits, Field::Number);
    if is_filler(digits.strip_prefix(b"1").unwrap_or(&digits)) && form.is_empty() {
        return form;
    }
    // Beside a whole number, letters are a remark.
    let is_dialled = |byte: &u8| byte.is_ascii_digit() || byte.is_ascii_alphabetic() && digits.len() < NATIONAL_DIGITS;
    let mut rest: Prepared = text.bytes().filter(is_dialled).map(|byte| byte.to_ascii_lowercase()).collect();
    for number in alternatives(&form) {
        if let Some(at) = memchr::memmem::find(&rest, number) {
            rest.drain(at..at + number.len());
        }
    }
    if !rest.is_empty() {
        let number = Prepared::from(last_digits(&form));
        form.extend([b"|", number.as_slice(), b"x", &rest].concat());
    }
    form
}

fn emails(item: &str) -> Prepared {
    let mut form = Vec::new();
    for word in item.split(|c: char| c.is_whitespace() || ";,:<>\"".contains(c)) {
        if word.split_once('@').is_some_and(|(mailbox, host)| !is_placeholder(mailbox, host)) {
            form.push(b'|');
            push_folded(word.as_bytes(), &mut form);
        }
    }
    // A person can still read `ann at lund.org`.
    if !item.contains('@') && item.rsplit_once('.').is_some_and(|(_, ending)| ending.len() > 1) {
        push_folded(item.as_bytes(), &mut form);
    }
    form.into()
}

/// `na@na.com` is one, but `na@lund.org` may be Nina's.
fn is_placeholder(mailbox: &str, host: &str) -> bool {
    let [mailbox, host] = [mailbox, host.split('.').next().unwrap_or(host)].map(|part| -> Prepared {
        let letters = part.bytes().filter(|byte| !byte.is_ascii_punctuation());
        letters.map(|byte| byte.to_ascii_uppercase()).collect()
    });
    mailbox.is_empty()
        || host.is_empty()
        || NO_MAILBOXES.contains(&mailbox.as_slice())
        || is_missing(&mailbox, Field::Mailbox) && is_missing(&host, Field::Mailbox)
}
