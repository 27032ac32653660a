//! One segment of many records as hashes. Reading a part at a time keeps branches predictable.

use samewise_text::short::Short;
use xxhash_rust::xxh3::xxh3_64;

use super::KeyMethod;
use super::parts::{Cut, Segment, Source};
use super::runs::{Cuttable, MAX_VALUES, Sink};
use super::values::Values;
use crate::record::{Forms, Record};

/// So many records stay in the nearest cache.
pub(super) const BATCH_ROWS: usize = 128;
/// No piece has this hash.
pub(super) const NO_PIECE: u64 = 0;

/// The hashes of each row's distinct pieces. Most rows have one.
#[derive(Clone, Default)]
pub(super) struct Column {
    pub firsts: Vec<u64>,
    /// Each further piece, after its row.
    pub others: Vec<(u32, u64)>,
}

impl Column {
    pub fn of(&self, row: usize) -> impl Iterator<Item = u64> {
        let others = &self.others[self.others.partition_point(|it| (it.0 as usize) < row)..];
        let others = others.iter().take_while(move |it| it.0 as usize == row).map(|it| it.1);
        std::iter::once(self.firsts[row]).filter(|&hash| hash != NO_PIECE).chain(others)
    }

    pub fn is_empty(&self) -> bool {
        self.firsts.iter().all(|&hash| hash == NO_PIECE)
    }

    pub fn clear(&mut self) {
        self.firsts.clear();
        self.others.clear();
    }

    #[inline(always)]
    fn set<V: Cuttable>(&mut self, row: usize, values: &V, segment: Segment, hash: impl Fn(V::Cut) -> u64) {
        let (mut first, start) = (NO_PIECE, self.others.len());
        values.for_each_cut(
            segment,
            #[inline(always)]
            |piece, second| {
                // A sum, so that the order of a pair does not matter.
                let hash = hash(piece).wrapping_add(second.map_or(0, &hash)) | 1;
                if first == NO_PIECE {
                    first = hash;
                } else if let earlier = &self.others[start..]
                    && hash != first
                    && 1 + earlier.len() < MAX_VALUES
                    && earlier.iter().all(|it| it.1 != hash)
                {
                    self.others.push((row as u32, hash));
                }
            },
        );
        self.firsts[row] = first;
    }
}

/// A short word as the bytes alone, so that cutting it is one mask.
#[derive(Clone, Copy, Default)]
struct Word(u128);

impl Word {
    #[inline(always)]
    fn of(short: Short) -> Word {
        Word(short.bits() & Short::mask(usize::MAX))
    }

    #[inline(always)]
    fn left(self, length: usize) -> Word {
        Word(self.0 & Short::mask(length))
    }

    #[inline(always)]
    fn right(self, length: usize) -> Word {
        let len = size_of::<u128>() - self.0.leading_zeros() as usize / 8;
        Word(self.0 >> (8 * len.saturating_sub(length)))
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        crate::hash::of_bits(self.0)
    }
}

fn hash_of(piece: &[u8]) -> u64 {
    match Short::of(piece) {
        Short::NONE => xxh3_64(piece),
        short => Word::of(short).hash(),
    }
}

/// A part's values where they are few short words, as nearly all are. They are cut and hashed in registers.
struct Words<'r> {
    record: Record<'r>,
    words: [Word; 4],
    sides: [u8; 4],
    /// Past the room in `words` once a value has not fitted.
    count: usize,
}

impl Words<'_> {
    #[inline(always)]
    fn add_short(&mut self, side: u8, word: Short, fits: bool) {
        if fits && self.count < self.words.len() {
            (self.words[self.count], self.sides[self.count]) = (Word::of(word), side);
            self.count += usize::from(!word.is_empty());
        } else {
            self.count = usize::MAX;
        }
    }
}

impl Sink for Words<'_> {
    #[inline(always)]
    fn add(&mut self, side: u8, run: &[u8]) {
        let word = self.record.short(run).without_spaces();
        self.add_short(side, word, word.is_upper_case_word());
    }

    #[inline(always)]
    fn add_word(&mut self, side: u8, word: &[u8]) {
        let word = self.record.short(word);
        self.add_short(side, word, word != Short::NONE);
    }
}

impl Cuttable for Words<'_> {
    type Cut = Word;

    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn side(&self, value: usize) -> u8 {
        self.sides[value]
    }

    #[inline(always)]
    fn left(&self, value: usize, length: usize) -> Word {
        self.words[value].left(length)
    }

    #[inline(always)]
    fn right(&self, value: usize, length: usize) -> Word {
        self.words[value].right(length)
    }
}

/// The segments of `methods`, each once, with those that share their values side by side.
pub(super) fn distinct_segments<'m>(methods: impl IntoIterator<Item = &'m KeyMethod>) -> Vec<Segment> {
    let mut segments: Vec<_> = methods.into_iter().flat_map(KeyMethod::segments).copied().collect();
    segments.sort_by_key(|segment| (segment.shared, segment.index, segment.length));
    segments.dedup();
    segments
}

/// Adds a batch of records, which is not empty, to the column of each segment.
pub(super) fn fill(segments: &[Segment], mut columns: &mut [Column], records: &[Record], values: &mut Values) {
    records.iter().for_each(|record| record.prefetch());
    let forms = Forms::of(records);
    let first_row = columns.first().map_or(0, |column| column.firsts.len());
    columns.iter_mut().for_each(|column| column.firsts.resize(first_row + records.len(), NO_PIECE));
    for segments in segments.chunk_by(|a, b| a.shared == b.shared) {
        let columns = columns.split_off_mut(..segments.len()).expect("a column for each segment");
        if segments[0].needs_either().is_none_or(|[form, other]| forms.has(form) || forms.has(other)) {
            fill_from_one_part(segments, columns, first_row, records, values);
        }
    }
}

fn fill_from_one_part(
    segments: &[Segment],
    columns: &mut [Column],
    first_row: usize,
    records: &[Record],
    values: &mut Values,
) {
    let source = segments[0].part().source;
    // Those are in lower case.
    let may_fit = source != Source::EmailUsers;
    let defers = segments.iter().all(|segment| segment.cut == Cut::Left);
    // The rows of one word, which are cut afterwards with no branch at all.
    let mut lone = [Word::default(); BATCH_ROWS];
    let mut short = Words { record: records[0], words: Default::default(), sides: Default::default(), count: 0 };
    for ((row, &record), lone) in (first_row..).zip(records).zip(&mut lone) {
        (short.record, short.count, short.words[0]) = (record, 0, Word::default());
        let fits = may_fit && source.read_runs(record, &mut short) && short.count <= short.words.len();
        let columns = segments.iter().zip(&mut *columns);
        if fits && defers && short.count <= 1 {
            *lone = short.words[0];
        } else if fits {
            columns.for_each(|(&segment, column)| column.set(row, &short, segment, Word::hash));
        } else {
            let part = values.read_alone(source, record);
            columns.for_each(|(&segment, column)| column.set(row, &part, segment, |it| hash_of(part.all.bytes(it))));
        }
    }
    for (segment, column) in segments.iter().zip(columns).filter(|_| defers) {
        let length = segment.most();
        for (first, word) in column.firsts[first_row..].iter_mut().zip(&lone) {
            *first |= (word.left(length).hash() | 1) * u64::from(word.0 != 0);
        }
    }
}
