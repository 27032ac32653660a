//! Reading the values of parts from a record, and cutting them to length.

use super::buffer::{Buffer, Writer};
use super::parts::{Cut, PARTS, Segment, Source, Text};
use crate::prepare::sound::Sounds;
use crate::record::{Form, Record};

/// These bound the keys of one record, whatever its cells hold.
const MAX_VALUES: usize = 32;
const MAX_WORDS: usize = 8;
/// The characters that stand in for a metaphone code where a custom string has none.
const SOUNDLESS_LENGTH: usize = 8;
const ACRONYM_LENGTHS: std::ops::RangeInclusive<usize> = 2..=6;
/// A shorter word of a family name is a particle, such as `DE`.
const MIN_FAMILY_WORD: usize = 3;

/// A run of [`Values::text`].
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline(always)]
    fn first_bytes(self, count: usize) -> Span {
        Span { end: self.end.min(self.start + count as u32), ..self }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy)]
struct Value {
    span: Span,
    is_ascii: bool,
    /// Only values of different sides make a pair.
    side: u8,
}

/// What a segment puts in one key. The second span is empty unless it is a pair.
pub(super) type Piece = [Span; 2];

/// One thread's buffers for making keys. They are reused, so a record costs no allocation.
#[derive(Default)]
pub struct KeyScratch {
    pub(super) values: Values,
    pub(super) pieces: Vec<Piece>,
    pub(super) key: Buffer,
}

/// The uncut values of the parts that have been read from the current record.
pub(super) struct Values {
    text: Buffer,
    values: Vec<Value>,
    states: [State; PARTS.len()],
    /// Where the values of each part that has been read are in `values`.
    ranges: [(u16, u16); PARTS.len()],
    side: u8,
    spoken: Vec<u8>,
    sound: Vec<u8>,
    sounds: Sounds,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unread,
    /// It has one value, in ASCII, as most parts do.
    Simple,
    Other,
}

impl Default for Values {
    fn default() -> Self {
        let ranges = [(0, 0); PARTS.len()];
        Values {
            text: Buffer::default(),
            values: Vec::new(),
            states: [State::Unread; PARTS.len()],
            ranges,
            side: 0,
            spoken: Vec::new(),
            sound: Vec::new(),
            sounds: Sounds::default(),
        }
    }
}

fn alternatives(form: &[u8]) -> impl Iterator<Item = &[u8]> {
    form.split(|&byte| byte == b'|').take(MAX_VALUES)
}

fn words(form: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    form.split(|&byte| byte == b' ').filter(|word| !word.is_empty())
}

impl Text {
    #[inline]
    fn runs(self, record: Record<'_>) -> impl Iterator<Item = &[u8]> + Clone {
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

    fn words(self, record: Record<'_>) -> impl Iterator<Item = &[u8]> + Clone {
        self.runs(record).flat_map(words).take(MAX_WORDS)
    }
}

impl Values {
    /// Must be called before each new record.
    #[inline]
    pub fn forget(&mut self) {
        self.text.clear();
        self.values.clear();
        self.states.fill(State::Unread);
    }

    #[inline]
    pub fn bytes(&self, span: Span) -> &[u8] {
        &self.text.as_slice()[span.start as usize..span.end as usize]
    }

    /// No span is longer.
    #[inline]
    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    /// Adds `mark` and the text of `span` to `key`.
    #[inline(always)]
    pub fn copy(&self, mark: u8, span: Span, key: &mut Writer) {
        key.push(mark);
        key.push_from(&self.text, span.start as usize, span.end as usize);
    }

    /// The part's state, once it has been read.
    #[inline(always)]
    fn state(&mut self, segment: Segment, record: Record) -> State {
        let index = usize::from(segment.shared);
        if self.states[index] == State::Unread {
            let (start, part) = (self.values.len(), segment.part());
            self.read(part.source, record);
            self.ranges[index] = (start as u16, self.values.len() as u16);
            let is_simple = matches!(self.values[start..], [Value { is_ascii: true, .. }]);
            self.states[index] = if is_simple { State::Simple } else { State::Other };
        }
        self.states[index]
    }

    /// The only piece of `segment`, if it is simple to find.
    #[inline(always)]
    pub fn simple_piece(&mut self, segment: Segment, record: Record) -> Option<Piece> {
        if self.state(segment, record) != State::Simple || segment.part().cut != Cut::Left {
            return None;
        }
        let value = &self.values[usize::from(self.ranges[usize::from(segment.shared)].0)];
        Some([value.span.first_bytes(segment.most()), Span::default()])
    }

    /// Appends the distinct pieces of `segment`. There are none if the record lacks it.
    #[inline(always)]
    pub fn push_pieces(&mut self, segment: Segment, record: Record, pieces: &mut Vec<Piece>) {
        self.state(segment, record);
        let (index, part, length) = (usize::from(segment.shared), segment.part(), segment.most());
        let values = &self.values[self.ranges[index].0.into()..self.ranges[index].1.into()];
        match (values, part.cut) {
            ([], _) => {}
            ([value], Cut::Left) => pieces.push([self.left(value, length), Span::default()]),
            ([value], Cut::Right) => pieces.push([self.right(value, length), Span::default()]),
            _ => self.cut(values, part.cut, length, pieces),
        }
    }

    fn cut(&self, values: &[Value], cut: Cut, length: usize, pieces: &mut Vec<Piece>) {
        let start = pieces.len();
        let mut push = |first: Span, second: Span| {
            let is_same =
                |old: &Piece| self.bytes(old[0]) == self.bytes(first) && self.bytes(old[1]) == self.bytes(second);
            if pieces.len() - start < MAX_VALUES && !pieces[start..].iter().any(is_same) {
                pieces.push([first, second]);
            }
        };
        let none = Span::default();
        for (at, value) in values.iter().enumerate() {
            match cut {
                Cut::Left => push(self.left(value, length), none),
                Cut::Right => push(self.right(value, length), none),
                Cut::Ends => {
                    push(self.left(value, length), none);
                    push(self.right(value, length), none);
                }
                Cut::Words if at + 1 == length.min(values.len()) => push(value.span, none),
                Cut::Words => {}
                Cut::Pairs => {
                    for other in values[..at].iter().filter(|other| other.side != value.side) {
                        let (a, b) = (self.left(other, length), self.left(value, length));
                        if self.bytes(a).iter().le(self.bytes(b)) { push(a, b) } else { push(b, a) }
                    }
                }
            }
        }
    }

    fn char_starts(&self, span: Span) -> impl DoubleEndedIterator<Item = u32> {
        (span.start..span.end).filter(|&at| self.text.as_slice()[at as usize] & 0xC0 != 0x80)
    }

    #[inline]
    fn left(&self, &Value { span, is_ascii, .. }: &Value, length: usize) -> Span {
        if is_ascii {
            return span.first_bytes(length);
        }
        Span { end: self.char_starts(span).nth(length).unwrap_or(span.end), ..span }
    }

    fn right(&self, &Value { span, is_ascii, .. }: &Value, length: usize) -> Span {
        let start =
            if is_ascii { span.end.checked_sub(length as u32) } else { self.char_starts(span).nth_back(length - 1) };
        Span { start: start.map_or(span.start, |start| start.max(span.start)), ..span }
    }

    fn read(&mut self, source: Source, record: Record) {
        let start = self.text.len();
        self.side = 0;
        match source {
            Source::Whole(Text::Of(form)) => self.add(record.get(form)),
            Source::Whole(Text::Or(form, otherwise)) => self.add(record.get_or(form, otherwise)),
            Source::Whole(text) => self.add_all(text.runs(record)),
            Source::WholeOrBlank(text) => {
                self.add_all(text.runs(record));
                if self.text.len() == start {
                    self.values.push(Value { span: Span::default(), is_ascii: true, side: 0 });
                }
            }
            Source::WithoutDigits(text) => {
                self.add_all(text.runs(record).flat_map(|run| run.split(u8::is_ascii_digit)))
            }
            Source::Each(form) => self.add_each(record.get(form)),
            Source::EachWord(text) => {
                // A lone letter or digit would gather unrelated records.
                for word in text.words(record).filter(|word| word.len() > 1) {
                    self.add(word);
                    self.side += 1;
                }
            }
            Source::LeadingWords(text) => {
                for word in text.runs(record).flat_map(words).take(MAX_VALUES) {
                    self.text.push_kept(word);
                    self.close(start);
                }
            }
            Source::KnownSound(form) => self.add(record.get(form)),
            Source::Sound(text) => self.add_sound(text.runs(record)),
            Source::SoundOrText(text) => {
                self.add_sound(text.runs(record));
                if self.text.len() == start {
                    self.add_all(text.runs(record));
                    if self.text.len() > start {
                        let last = self.values.len() - 1;
                        self.values[last].span = self.left(&self.values[last], SOUNDLESS_LENGTH);
                    }
                }
            }
            Source::FirstWordSound(text) => self.add_sound(text.words(record).take(1)),
            Source::EachWordSound(text) => {
                for word in text.words(record) {
                    self.add_sound([word]);
                    self.side += 1;
                }
            }
            Source::Acronym(text) => {
                let words = text.words(record);
                let is_lone = words.clone().count() == 1;
                let letters = words.map(|word| if is_lone { word } else { &word[..1] });
                if ACRONYM_LENGTHS.contains(&letters.clone().map(<[u8]>::len).sum()) {
                    self.add_all(letters);
                }
            }
            Source::GivenNames => self.add_given_names(record),
            Source::FamilyNames => self.add_family_names(record),
            Source::BothNames => {
                self.add_given_names(record);
                self.side = 1;
                self.add_family_names(record);
            }
            Source::BothSounds => {
                self.add(record.get(Form::GivenSound));
                self.side = 1;
                self.add(record.get(Form::FamilySound));
            }
            Source::Date(form, digits) => {
                if let Some(date) = record.get(form).get(..digits)
                    && &date[..4] != b"0000"
                    && date[4..].chunks(2).all(|part| part != b"00")
                {
                    self.add(date);
                }
            }
            Source::MonthAndDay { with_year } => {
                if let ([century, year, month, day], _) = record.get(Form::Dob).as_chunks::<2>() {
                    let [first, second] = if u16::from_be_bytes(*month) <= u16::from_be_bytes(*day) {
                        [month, day]
                    } else {
                        [day, month]
                    };
                    let date = [*century, *year, *first, *second];
                    let (whole, without_year) = (date.as_flattened(), date[2..].as_flattened());
                    if first != b"00" && !(with_year && whole.starts_with(b"0000")) {
                        self.add(if with_year { whole } else { without_year });
                    }
                }
            }
            Source::EmailUsers => {
                for email in alternatives(record.get(Form::Emails)) {
                    self.add_all(email.split(|byte| matches!(byte, b'@' | b'+')).take(1));
                }
            }
            Source::PremiseOrLine if record.has(Form::Premise) => self.add(record.get(Form::Premise)),
            Source::PremiseOrLine => {
                let line = record.get(Form::Line1Distilled);
                self.add(words(line).find(|word| word.iter().any(u8::is_ascii_digit)).unwrap_or(line));
            }
        }
    }

    fn add_given_names(&mut self, record: Record) {
        for form in [Form::Given, Form::GivenStandard] {
            self.add(words(record.get(form)).next().unwrap_or_default());
        }
        self.add_each(record.get(Form::GivenReadings));
    }

    fn add_family_names(&mut self, record: Record) {
        let family = record.get(Form::Family);
        let start = self.text.len();
        self.add(family);
        if self.text.len() - start < family.len() {
            words(family).filter(|word| word.len() >= MIN_FAMILY_WORD).take(MAX_WORDS).for_each(|word| self.add(word));
        }
        self.add(record.get(Form::FamilyStandard));
        self.add_each(record.get(Form::FamilyReadings));
    }

    #[inline]
    fn add_each(&mut self, form: &[u8]) {
        if form.is_empty() {
            return;
        }
        match memchr::memchr(b'|', form) {
            None => self.add(form),
            Some(_) => alternatives(form).for_each(|it| self.add(it)),
        }
    }

    fn add_sound<'a>(&mut self, runs: impl IntoIterator<Item = &'a [u8]>) {
        self.spoken.clear();
        runs.into_iter().for_each(|run| self.spoken.extend_from_slice(run));
        if !self.spoken.is_empty() {
            let mut sound = std::mem::take(&mut self.sound);
            sound.clear();
            self.sounds.push(&self.spoken, &mut sound);
            self.add(&sound);
            self.sound = sound;
        }
    }

    #[inline(always)]
    fn add(&mut self, run: &[u8]) {
        if !run.is_empty() {
            let start = self.text.len();
            self.text.push_kept(run);
            self.close(start);
        }
    }

    #[inline]
    fn add_all<'a>(&mut self, runs: impl IntoIterator<Item = &'a [u8]>) {
        let start = self.text.len();
        runs.into_iter().for_each(|run| self.text.push_kept(run));
        self.close(start);
    }

    /// Makes a value of the text from `start` on, unless there is none.
    #[inline(always)]
    fn close(&mut self, start: usize) {
        if self.text.len() > start {
            let span = Span { start: start as u32, end: self.text.len() as u32 };
            self.values.push(Value { span, is_ascii: self.text.is_ascii(), side: self.side });
        }
    }
}
