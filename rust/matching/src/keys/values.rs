//! Reading the values of parts from a record, and cutting them to length.

use super::buffer::{Buffer, Writer};
use super::parts::{Cut, PARTS, Segment, Source};
use super::runs::{Cuttable, MAX_VALUES, Sink, words};
use crate::prepare::sound::Sounds;
use crate::record::Record;
use crate::similarity::equal;

/// The characters that stand in for a metaphone code where a custom string has none.
const SOUNDLESS_LENGTH: usize = 8;
const ACRONYM_LENGTHS: std::ops::RangeInclusive<usize> = 2..=6;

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
        if self.state(segment, record) != State::Simple || segment.cut != Cut::Left {
            return None;
        }
        let value = &self.values[usize::from(self.ranges[usize::from(segment.shared)].0)];
        Some([value.span.first_bytes(segment.most()), Span::default()])
    }

    /// Appends the distinct pieces of `segment`. There are none if the record lacks it.
    #[inline(always)]
    pub fn push_pieces(&mut self, segment: Segment, record: Record, pieces: &mut Vec<Piece>) {
        self.state(segment, record);
        let (first, end) = self.ranges[usize::from(segment.shared)];
        let start = pieces.len();
        Part { all: self, values: &self.values[first.into()..end.into()] }.for_each_cut(
            segment,
            #[inline(always)]
            |a, b| {
                let piece = match b {
                    Some(b) if self.bytes(a).iter().gt(self.bytes(b)) => [b, a],
                    _ => [a, b.unwrap_or_default()],
                };
                let is_same = |old: &Piece| (0..2).all(|at| equal(self.bytes(old[at]), self.bytes(piece[at])));
                if pieces.len() - start < MAX_VALUES && !pieces[start..].iter().any(is_same) {
                    pieces.push(piece);
                }
            },
        );
    }

    /// Reads one part, and forgets any other.
    pub fn read_alone(&mut self, source: Source, record: Record) -> Part<'_> {
        self.text.clear();
        self.values.clear();
        self.read(source, record);
        Part { all: self, values: &self.values }
    }

    fn char_starts(&self, span: Span) -> impl DoubleEndedIterator<Item = u32> {
        (span.start..span.end).filter(|&at| self.text.as_slice()[at as usize] & 0xC0 != 0x80)
    }

    #[inline(always)]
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
        if source.read_runs(record, self) {
            return;
        }
        match source {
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
            Source::LeadingWords(text) => {
                for word in text.runs(record).flat_map(words).take(MAX_VALUES) {
                    self.text.push_kept(word);
                    self.close(start);
                }
            }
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
            _ => unreachable!("its values are runs"),
        }
    }

    fn add_sound<'a>(&mut self, runs: impl IntoIterator<Item = &'a [u8]>) {
        self.spoken.clear();
        runs.into_iter().for_each(|run| self.spoken.extend_from_slice(run));
        if !self.spoken.is_empty() {
            let mut sound = std::mem::take(&mut self.sound);
            sound.clear();
            self.sounds.push(&self.spoken, &mut sound);
            self.add(self.side, &sound);
            self.sound = sound;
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

impl Sink for Values {
    #[inline(always)]
    fn add(&mut self, side: u8, run: &[u8]) {
        if !run.is_empty() {
            let start = self.text.len();
            self.side = side;
            self.text.push_kept(run);
            self.close(start);
        }
    }
}

/// The values of one part that has been read.
pub(super) struct Part<'v> {
    pub all: &'v Values,
    values: &'v [Value],
}

impl Cuttable for Part<'_> {
    type Cut = Span;

    #[inline(always)]
    fn count(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn side(&self, value: usize) -> u8 {
        self.values[value].side
    }

    #[inline(always)]
    fn left(&self, value: usize, length: usize) -> Span {
        self.all.left(&self.values[value], length)
    }

    #[inline(always)]
    fn right(&self, value: usize, length: usize) -> Span {
        self.all.right(&self.values[value], length)
    }
}
