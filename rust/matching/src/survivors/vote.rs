//! Choosing one row's value among a cluster's. Every tie is broken by the values themselves.

use std::cmp::Reverse;
use std::ops::Range;

use super::reader::{Grade, OtherName, Reader, push_folded};
use super::{Field, rank};

/// A value is counted by what it means, by its text without case or spacing, and as it was typed.
const MEANING: usize = 0;
const FOLDED: usize = 1;
const TYPED: usize = 2;
/// Ends each cell of a field. UTF-8 never has it.
const END: u8 = 0xFF;

struct Candidate {
    /// Its place among the cluster's rows.
    member: usize,
    grade: Grade,
    parts: usize,
    texts: [Range<usize>; 3],
    votes: [usize; 3],
}

/// Its buffers are reused, so a cluster costs no allocation.
#[derive(Default)]
pub struct Vote {
    candidates: Vec<Candidate>,
    text: Vec<u8>,
}

impl Vote {
    /// Returns the row that supplies `field`, and adds one to `held` for each row that has the same value.
    pub fn winner(
        &mut self,
        reader: &mut Reader,
        field: &Field,
        other_name: Option<OtherName>,
        rows: &[u32],
        held: &mut [u32],
    ) -> u32 {
        self.gather(field, rows);
        let Some(first) = self.candidates.first() else { return rows[0] };
        let typed = |it: &Candidate| &self.text[it.texts[TYPED].clone()];
        if self.candidates.iter().all(|other| typed(other) == typed(first)) {
            self.candidates.iter().for_each(|it| held[it.member] += 1);
            return rows[first.member];
        }
        self.read(reader, field, other_name, rows);
        self.count();

        let text = |it: &Candidate, form: usize| &self.text[it.texts[form].clone()];
        let standing = |it: &Candidate| {
            (it.grade, rank(field.ranks, rows[it.member]), it.votes[MEANING], it.parts, it.votes[FOLDED])
        };
        let tie_break = |it: &Candidate| {
            let typed = text(it, TYPED);
            (completeness(text(it, FOLDED)), it.votes[TYPED], neatness(typed), Reverse((typed, it.member)))
        };
        let best = self
            .candidates
            .iter()
            .max_by(|a, b| standing(a).cmp(&standing(b)).then_with(|| tie_break(a).cmp(&tie_break(b))));
        let best = best.expect("there are several");
        let alike = self.candidates.iter().filter(|it| text(it, MEANING) == text(best, MEANING));
        alike.for_each(|it| held[it.member] += 1);
        rows[best.member]
    }

    /// Makes a candidate of each row that is not blank.
    fn gather(&mut self, field: &Field, rows: &[u32]) {
        self.candidates.clear();
        self.text.clear();
        for (member, &row) in rows.iter().enumerate() {
            let (start, mut is_blank) = (self.text.len(), true);
            for cell in field.columns.iter().map(|column| column.cell(row)) {
                is_blank &= cell.trim_ascii().is_empty();
                self.text.extend_from_slice(cell);
                self.text.push(END);
            }
            if !is_blank {
                let texts = [0..0, 0..0, start..self.text.len()];
                self.candidates.push(Candidate { member, grade: Grade::Placeholder, parts: 0, texts, votes: [0; 3] });
            }
        }
    }

    fn read(&mut self, reader: &mut Reader, field: &Field, other_name: Option<OtherName>, rows: &[u32]) {
        for candidate in &mut self.candidates {
            let (row, start) = (rows[candidate.member], self.text.len());
            candidate.grade = reader.grade(field, row, &mut self.text);
            if let Some(other) = other_name.filter(|_| candidate.grade == Grade::Whole) {
                candidate.grade = reader.grade_beside(field, other, row);
            }
            candidate.parts = reader.parts(field, row);
            let middle = self.text.len();
            for column in &field.columns {
                push_folded(column.cell(row), &mut self.text);
                self.text.push(END);
            }
            candidate.texts[FOLDED] = middle..self.text.len();
            candidate.texts[MEANING] = if start < middle { start..middle } else { middle..self.text.len() };
        }
    }

    fn count(&mut self) {
        let texts = |it: &Candidate| it.texts.clone().map(|span| &self.text[span]);
        self.candidates.sort_unstable_by_key(texts);
        for form in [MEANING, FOLDED, TYPED] {
            for alike in self.candidates.chunk_by_mut(|a, b| texts(a)[..=form] == texts(b)[..=form]) {
                let votes = alike.len();
                alike.iter_mut().for_each(|it| it.votes[form] = votes);
            }
        }
    }
}

/// The letters and digits, and then the bytes, so that José is more complete than Jose, and O'Dwyer than ODwyer.
fn completeness(folded: &[u8]) -> (usize, usize) {
    let starts_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || (0xC0..END).contains(byte);
    (folded.iter().filter(starts_letter).count(), folded.len())
}

/// No stray spaces, then mixed case before lower case (for an email, after it) before capitals, then the most spaces.
fn neatness(typed: &[u8]) -> (bool, bool, bool, usize) {
    let is_tidy = |cell: &[u8]| cell.trim_ascii() == cell && !cell.windows(2).any(|pair| pair == b"  ");
    let chars = || typed.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    let (has_lower, has_upper) = (chars().any(char::is_lowercase), chars().any(char::is_uppercase));
    let is_email = typed.contains(&b'@');
    (typed.split(|&byte| byte == END).all(is_tidy), has_lower, has_upper != is_email, chars().count())
}
