//! Finding a value that most rows of a column hold, which is often a default that somebody typed.

use samewise_text::workers::{Cancelled, Workers};

use crate::table::TextColumn;

/// How many rows hold one value, if three in five do and it is not blank.
pub fn rows(column: &TextColumn, workers: &Workers) -> Result<Option<usize>, Cancelled> {
    // A majority vote (Boyer and Moore), in which such a value ends a fifth of the rows ahead.
    let votes = column.map(workers, |cells| {
        let (value, lead) = majority(cells.map(|cell| (cell, 1)));
        (value.to_vec(), lead)
    })?;
    let (value, lead) = majority(votes.iter().map(|(value, lead)| (value.as_slice(), *lead)));
    if value.trim_ascii().is_empty() || 5 * lead < column.rows() {
        return Ok(None);
    }
    let rows: usize = column.map(workers, |cells| cells.filter(|&cell| cell == value).count())?.into_iter().sum();
    Ok((5 * rows >= 3 * column.rows()).then_some(rows))
}

fn majority<'a>(votes: impl Iterator<Item = (&'a [u8], usize)>) -> (&'a [u8], usize) {
    votes.fold((&[], 0), |(leader, lead), (value, count)| match () {
        _ if value == leader => (leader, lead + count),
        _ if count > lead => (value, count - lead),
        _ => (leader, lead - count),
    })
}
