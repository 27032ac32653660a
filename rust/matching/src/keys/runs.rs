//! The runs of a record that a part's values are made of, and how a length cuts those values.

use super::parts::{Cut, Segment, Source, Text};
use crate::record::{Form, Record};

/// These bound the keys of one record, whatever its cells hold.
pub(super) const MAX_VALUES: usize = 32;
const MAX_WORDS: usize = 8;
/// A shorter word of a family name is a particle, such as `DE`.
const MIN_FAMILY_WORD: usize = 3;

fn alternatives(form: &[u8]) -> impl Iterator<Item = &[u8]> {
    form.split(|&byte| byte == b'|').take(MAX_VALUES)
}

pub(super) fn words(form: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    form.split(|&byte| byte == b' ').filter(|word| !word.is_empty())
}

impl Text {
    #[inline]
    pub fn runs(self, record: Record<'_>) -> impl Iterator<Item = &[u8]> + Clone {
        use Form::*;
        let (first, rest): (_, &[Form]) = match self {
            Text::Of(form) => (record.get(form), &[]),
            Text::Or(form, otherwise) => (record.get_or(form, otherwise), &[]),
            Text::FullCompany if record.has(NameDistilled) => (record.get(NameDistilled), &[SubNameDistilled]),
            Text::FullCompany => (record.get(Company), &[]),
            Text::FullName => (record.get_or(GivenStandard, Given), &[Family]),
            Text::FullAddress if record.has(Line1Distilled) => {
                (record.get(Line1Distilled), &[Line2Distilled, Line3Distilled, City, SubAdminArea, AdminArea])
            }
            Text::FullAddress => (&[], &[]),
        };
        std::iter::once(first).chain(rest.iter().map(move |&form| record.get(form)))
    }

    pub fn words(self, record: Record<'_>) -> impl Iterator<Item = &[u8]> + Clone {
        self.runs(record).flat_map(words).take(MAX_WORDS)
    }
}

/// Takes values that are each one run. Only values of different sides make a pair.
pub(super) trait Sink {
    /// `run` may be empty, and is then no value.
    fn add(&mut self, side: u8, run: &[u8]);

    /// The same, for a run that is known to have only capitals and digits.
    #[inline(always)]
    fn add_word(&mut self, side: u8, word: &[u8]) {
        self.add(side, word);
    }
}

impl Source {
    /// Gives `sink` the values, and returns true, unless they have to be put together.
    #[inline(always)]
    pub fn read_runs(self, record: Record, sink: &mut impl Sink) -> bool {
        match self {
            Source::KnownSound(form) | Source::Whole(Text::Of(form @ Form::PostalCode)) => {
                sink.add_word(0, record.get(form))
            }
            Source::Whole(Text::Of(form)) => sink.add(0, record.get(form)),
            Source::Whole(Text::Or(form, otherwise)) => sink.add(0, record.get_or(form, otherwise)),
            Source::Each(form) => add_each(record, form, 0, sink),
            Source::EachWord(text) => {
                // A lone letter or digit would gather unrelated records.
                (0..).zip(text.words(record).filter(|word| word.len() > 1)).for_each(|(side, it)| sink.add(side, it));
            }
            Source::GivenNames | Source::FamilyNames | Source::BothNames => {
                if !matches!(self, Source::FamilyNames) {
                    add_given_names(record, sink);
                }
                if !matches!(self, Source::GivenNames) {
                    add_family_names(record, sink);
                }
            }
            Source::BothSounds => {
                sink.add_word(0, record.get(Form::GivenSound));
                sink.add_word(1, record.get(Form::FamilySound));
            }
            Source::Date(form, digits) => {
                if let Some(date) = record.get(form).get(..digits)
                    && &date[..4] != b"0000"
                    && date[4..].as_chunks().0.iter().all(|part| part != b"00")
                {
                    sink.add_word(0, date);
                }
            }
            Source::MonthAndDay { with_year } => {
                if let ([century, year, month, day], _) = record.get(Form::Dob).as_chunks::<2>() {
                    let [month, day] = [*month, *day].map(u16::from_be_bytes);
                    let date = [*century, *year, month.min(day).to_be_bytes(), month.max(day).to_be_bytes()];
                    let (whole, without_year) = (date.as_flattened(), date[2..].as_flattened());
                    if &date[2] != b"00" && !(with_year && whole.starts_with(b"0000")) {
                        sink.add_word(0, if with_year { whole } else { without_year });
                    }
                }
            }
            Source::EmailUsers => {
                let mut rest = record.get(Form::Emails);
                for _ in 0..MAX_VALUES {
                    sink.add(0, &rest[..memchr::memchr3(b'@', b'+', b'|', rest).unwrap_or(rest.len())]);
                    let Some(bar) = memchr::memchr(b'|', rest) else { break };
                    rest = &rest[bar + 1..];
                }
            }
            Source::PremiseOrLine if record.has(Form::Premise) => sink.add(0, record.get(Form::Premise)),
            Source::PremiseOrLine => {
                let line = record.get(Form::Line1Distilled);
                sink.add(0, words(line).find(|word| word.iter().any(u8::is_ascii_digit)).unwrap_or(line));
            }
            _ => return false,
        }
        true
    }
}

#[inline(always)]
fn add_given_names(record: Record, sink: &mut impl Sink) {
    sink.add_word(0, record.given_names().0);
    if record.has(Form::GivenStandard) {
        sink.add(0, record.split_first_word(record.get(Form::GivenStandard)).0);
    }
    add_each(record, Form::GivenReadings, 0, sink);
}

#[inline(always)]
fn add_family_names(record: Record, sink: &mut impl Sink) {
    let family = record.get(Form::Family);
    if record.split_first_word(family).1.is_empty() {
        sink.add_word(1, family);
    } else {
        sink.add(1, family);
        words(family).filter(|word| word.len() >= MIN_FAMILY_WORD).take(MAX_WORDS).for_each(|word| sink.add(1, word));
    }
    if record.has(Form::FamilyStandard) {
        sink.add(1, record.get(Form::FamilyStandard));
    }
    add_each(record, Form::FamilyReadings, 1, sink);
}

#[inline(always)]
fn add_each(record: Record, form: Form, side: u8, sink: &mut impl Sink) {
    if !record.has(form) {
        return;
    }
    match record.get(form) {
        one if record.short(one).is_upper_case_word() => sink.add_word(side, one),
        several => alternatives(several).for_each(|it| sink.add(side, it)),
    }
}

/// The values of one part, however they are held.
pub(super) trait Cuttable {
    type Cut: Copy;
    fn count(&self) -> usize;
    fn side(&self, value: usize) -> u8;
    fn left(&self, value: usize, length: usize) -> Self::Cut;
    fn right(&self, value: usize, length: usize) -> Self::Cut;

    /// Visits what `segment` puts in each key. Those may repeat, and a pair is in either order.
    #[inline(always)]
    fn for_each_cut(&self, segment: Segment, mut visit: impl FnMut(Self::Cut, Option<Self::Cut>)) {
        let (values, length) = (0..self.count(), segment.most());
        match segment.cut {
            Cut::Left => values.for_each(|at| visit(self.left(at, length), None)),
            Cut::Right => values.for_each(|at| visit(self.right(at, length), None)),
            Cut::Ends => values.for_each(|at| {
                visit(self.left(at, length), None);
                visit(self.right(at, length), None);
            }),
            Cut::Words => values.take(length).next_back().into_iter().for_each(|at| visit(self.left(at, WHOLE), None)),
            Cut::Pairs => values.for_each(|at| {
                for other in (0..at).filter(|&other| self.side(other) != self.side(at)) {
                    visit(self.left(other, length), Some(self.left(at, length)));
                }
            }),
        }
    }
}

const WHOLE: usize = u16::MAX as usize;
