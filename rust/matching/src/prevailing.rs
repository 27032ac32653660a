//! Finding a value that most rows of a column hold, which is often a default that somebody typed.

use samewise_text::workers::{Cancelled, Workers};

use crate::hash;
use crate::similarity::equal;
use crate::table::TextColumn;

/// How many rows hold one value, if three in five do and it is not blank.
pub fn rows(column: &TextColumn, workers: &Workers) -> Result<Option<usize>, Cancelled> {
    if !may_prevail(column) {
        return Ok(None);
    }
    // A majority vote (Boyer and Moore), in which such a value ends a fifth of the rows ahead.
    let votes = column.map(workers, |cells| {
        let (value, lead) = majority(cells.iter().map(|&cell| (cell, 1)));
        (value.to_vec(), lead)
    })?;
    let (value, lead) = majority(votes.iter().map(|(value, lead)| (value.as_slice(), *lead)));
    if value.trim_ascii().is_empty() || 5 * lead < column.rows() {
        return Ok(None);
    }
    let rows: usize =
        column.map(workers, |cells| cells.iter().filter(|&&cell| cell == value).count())?.into_iter().sum();
    Ok((5 * rows >= 3 * column.rows()).then_some(rows))
}

/// False if no value has even a third of a few rows from all over the column, which spares most columns the count.
fn may_prevail(column: &TextColumn) -> bool {
    const PLACES: usize = 256;
    if column.rows() < PLACES * PLACES {
        return true;
    }
    let row = |place: usize| hash::of(&place.to_le_bytes()) as usize % column.rows();
    let mut values: Vec<_> = (0..PLACES).map(|place| column.hash_at(row(place))).collect();
    values.sort_unstable();
    values.chunk_by(PartialEq::eq).any(|same| 3 * same.len() >= PLACES)
}

fn majority<'a>(votes: impl Iterator<Item = (&'a [u8], usize)>) -> (&'a [u8], usize) {
    votes.fold((&[], 0), |(leader, lead), (value, count)| match () {
        _ if equal(value, leader) => (leader, lead + count),
        _ if count > lead => (value, count - lead),
        _ => (leader, lead - count),
    })
}
