//! Choosing, for each cluster, the rows whose values go into its one merged record.

mod answers;
mod members;
pub mod moments;
mod others;
mod reader;
mod vote;

use std::cmp::Reverse;
use std::ops::Range;

use samewise_text::column::Cells;
use samewise_text::workers::{Cancelled, Workers};

use crate::attribute::Attribute;
use crate::lexicon::Lexicon;
use crate::profile::Profile;
use crate::table::TASK_ROWS;
pub use answers::Question;
pub use members::Members;
use others::Others;
use reader::{OtherName, Reader};
use vote::Vote;

pub struct Column {
    /// How its cells are read, if as more than text.
    pub attribute: Option<Attribute>,
    pub cells: Cells,
    /// For dates, the order on the left and on the right, in place of the profile's.
    pub day_first: [Option<bool>; 2],
}

/// For each row, how much a rule favours it. Without a rule, all rows are equal.
pub type Ranks<'a> = Option<&'a [i64]>;

/// Columns that are taken together, from one row.
pub struct Field<'a> {
    pub columns: Vec<Column>,
    pub ranks: Ranks<'a>,
    pub question: Question,
}

impl Field<'_> {
    fn attribute(&self) -> Option<Attribute> {
        self.columns.first()?.attribute
    }
}

pub struct Job<'a> {
    pub members: &'a Members,
    pub fields: &'a [Field<'a>],
    /// The rule for the surviving record.
    pub ranks: Ranks<'a>,
    pub profile: &'a Profile,
}

/// Lists, as their lengths and all of their items.
#[derive(Default)]
pub struct Lists<Item = u64> {
    pub lengths: Vec<u64>,
    pub items: Vec<Item>,
}

impl<Item> Lists<Item> {
    fn push(&mut self, items: impl IntoIterator<Item = Item>) {
        let before = self.items.len();
        self.items.extend(items);
        self.lengths.push((self.items.len() - before) as u64);
    }
}

/// What was chosen for a run of clusters. Each vector and each set of lists has an entry for each cluster.
#[derive(Default)]
pub struct Choices {
    /// For each field, the row that supplies it, or none where yes/no answers disagree.
    pub rows: Vec<Vec<Option<u32>>>,
    pub survivors: Vec<u32>,
    /// The row that would survive among the left rows alone, and among the right.
    pub side_survivors: [Vec<Option<u32>>; 2],
    /// The left rows and the right rows, in the order of their ids.
    pub members: [Lists; 2],
    /// The fields whose answers disagree.
    pub conflicts: Lists,
    /// The phones and the emails that were not chosen.
    pub others: [Lists<String>; 2],
}

pub fn choose(job: &Job, workers: &Workers) -> Result<Vec<Choices>, Cancelled> {
    let holds_answers = workers.map(job.fields, answers::holds_answers)?;
    let lexicon = Lexicon::new(&job.profile.reading);
    let clusters = job.members.clusters();
    let starts = (0..clusters.max(1)).step_by(TASK_ROWS);
    let tasks: Vec<_> = starts.map(|start| start..clusters.min(start + TASK_ROWS)).collect();
    let new_chooser = || Chooser {
        job,
        holds_answers: &holds_answers,
        reader: Reader::new(job.profile, &lexicon, job.members.left_rows),
        vote: Vote::default(),
        others: Others::default(),
    };
    workers.map_with(&tasks, new_chooser, |chooser, clusters| chooser.choose(clusters.clone()))
}

struct Chooser<'a> {
    job: &'a Job<'a>,
    holds_answers: &'a [bool],
    reader: Reader<'a>,
    vote: Vote,
    others: Others,
}

impl Chooser<'_> {
    fn choose(&mut self, clusters: Range<usize>) -> Choices {
        let Job { members, fields, .. } = *self.job;
        let clusters: Vec<_> = clusters.map(|cluster| members.of(cluster)).collect();
        let mut out = Choices { rows: vec![Vec::new(); fields.len()], ..Choices::default() };
        // For each member of each cluster in turn, how many of the chosen values it holds.
        let mut held = vec![0; clusters.iter().map(|rows| rows.len()).sum()];

        let place_of = |attribute| fields.iter().position(|field| field.attribute() == Some(attribute));
        let names = place_of(Attribute::FirstName).zip(place_of(Attribute::LastName));
        for (at, field) in fields.iter().enumerate() {
            let other = names.and_then(|(a, b)| [(a, b), (b, a)].into_iter().find(|it| it.0 == at)).map(|it| it.1);
            let mut rest = held.as_mut_slice();
            let choose = |(cluster, &rows): (usize, &&[u32])| {
                let held = rest.split_off_mut(..rows.len()).expect("there is a count for each member");
                let other = other
                    .map(|it| OtherName { field: &fields[it], chosen: out.rows[it].get(cluster).and_then(|&row| row) });
                match rows {
                    &[only] => Some(only),
                    _ if self.holds_answers[at] && answers::disagree(&field.columns[0], rows) => None,
                    _ => Some(self.vote.winner(&mut self.reader, field, other, rows, held)),
                }
            };
            out.rows[at] = clusters.iter().enumerate().map(choose).collect();
        }

        for (attribute, lists) in [Attribute::Phone, Attribute::Email].into_iter().zip(&mut out.others) {
            let kind = fields.iter().zip(&out.rows).filter(|(field, _)| field.attribute() == Some(attribute));
            let kind: Vec<_> = kind.map(|(field, chosen)| (&field.columns[0], chosen)).collect();
            for (cluster, rows) in clusters.iter().enumerate() {
                let columns = kind.iter().map(|(column, chosen)| (*column, chosen[cluster].unwrap_or(rows[0])));
                lists.push(self.others.find(&mut self.reader, attribute, columns, rows));
            }
        }

        let mut rest = held.as_slice();
        for (cluster, rows) in clusters.iter().enumerate() {
            self.push_members(rows, rest.split_off(..rows.len()).expect("there is a count for each member"), &mut out);
            out.conflicts.push((0..fields.len()).filter(|&at| out.rows[at][cluster].is_none()).map(|at| at as u64));
        }
        out
    }

    fn push_members(&self, rows: &[u32], held: &[u32], out: &mut Choices) {
        let best = |among: Range<usize>| {
            let merit = |&at: &usize| (rank(self.job.ranks, rows[at]), held[at], Reverse(at));
            among.max_by_key(merit).map(|at| rows[at])
        };
        out.survivors.push(best(0..rows.len()).expect("no cluster is empty"));
        let on_left = rows.partition_point(|&row| row < self.job.members.left_rows);
        for (side, among) in [0..on_left, on_left..rows.len()].into_iter().enumerate() {
            out.members[side].push(rows[among.clone()].iter().map(|&row| row.into()));
            out.side_survivors[side].push(best(among));
        }
    }
}

fn rank(ranks: Ranks, row: u32) -> i64 {
    ranks.map_or(0, |ranks| ranks[row as usize])
}

impl Column {
    #[inline]
    fn cell(&self, row: u32) -> &[u8] {
        self.cells.get(row as usize).unwrap_or_default()
    }
}
