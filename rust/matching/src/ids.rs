//! The caller's ids: checking those of records, and carrying those of clusters over from an earlier run.

use std::cmp::Reverse;

use foldhash::HashSet;
use samewise_text::workers::{Cancelled, Workers};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

use crate::batch::{Dealt, Outcome, for_each_repeated};
use crate::record::Record;
use crate::table::TextColumn;

/// Row numbers, rising.
pub struct Faults {
    pub missing: Vec<usize>,
    /// Each row whose id an earlier row has.
    pub repeated: Vec<usize>,
}

pub fn faults(ids: &TextColumn, workers: &Workers) -> Result<Faults, Cancelled> {
    let rows = ids.rows();
    let hashed = ids.map_numbered(workers, |first, cells| {
        let (mut entries, mut missing) = (Vec::with_capacity(cells.len()), Vec::new());
        for (row, cell) in (first..).zip(cells) {
            match cell.trim_ascii() {
                [] => missing.push(row),
                _ => entries.push(xxh3_64(cell) << 32 | row as u64),
            }
        }
        (Dealt::new(&entries, rows), missing)
    })?;
    let (tasks, missing): (Vec<_>, Vec<_>) = hashed.into_iter().unzip();
    // Few ids share even part of a hash, and only those need a closer look.
    let mut doubtful = Vec::new();
    for_each_repeated(&tasks, |entries| doubtful.extend(entries.iter().map(|&entry| entry as u32 as usize)));
    doubtful.sort_unstable();
    let hashes = ids.map_numbered(workers, |first, cells| {
        let [start, end] = [first, first + cells.len()].map(|row| doubtful.partition_point(|&other| other < row));
        Vec::from_iter(doubtful[start..end].iter().map(|&row| xxh3_128(cells[row - first])))
    })?;
    let mut seen = HashSet::default();
    let repeated = doubtful.into_iter().zip(hashes.into_iter().flatten()).filter(|it| !seen.insert(it.1));
    Ok(Faults { missing: missing.concat(), repeated: repeated.map(|it| it.0).collect() })
}

/// Identical rows that are too thin to match are clusters that content cannot tell apart. This deals their cluster
/// ids out by the rows' own `ids`, which start at `first_row`, so that the order of rows does not.
pub fn order_lone_copies(
    outcome: &mut Outcome,
    records: &[Record],
    ids: &TextColumn,
    first_row: usize,
    workers: &Workers,
) -> Result<(), Cancelled> {
    let Outcome { lone_copies, cluster_of_row, cluster_ids, .. } = outcome;
    let own = first_row..first_row + ids.rows();
    let rows: Vec<_> = lone_copies.iter().map(|&row| row as usize).filter(|row| own.contains(row)).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let hashes = ids.map(workers, |cells| cells.iter().map(|id| xxh3_64(id)).collect::<Vec<_>>())?.concat();
    let copy = |row: usize| (records[row].content_hash(), hashes[row - first_row], cluster_of_row[row] as usize);
    let mut lone: Vec<_> = rows.into_iter().map(copy).collect();
    lone.sort_unstable();
    for copies in lone.chunk_by(|a, b| a.0 == b.0).filter(|copies| copies.len() > 1) {
        let mut dealt: Vec<_> = copies.iter().map(|copy| cluster_ids[copy.2]).collect();
        dealt.sort_unstable();
        copies.iter().zip(dealt).for_each(|(copy, id)| cluster_ids[copy.2] = id);
    }
    Ok(())
}

/// The id of a cluster whose first record has this hash, after so many `copies` of it have founded others.
pub fn founded_by(content_hash: u64, copies: u64) -> u64 {
    xxh3_64_with_seed(&content_hash.to_le_bytes(), copies)
}

/// A cluster's id as text, since spreadsheets and JavaScript would round a number of 64 bits.
pub fn spelled(id: u64) -> [u8; 16] {
    std::array::from_fn(|at| b"0123456789abcdef"[(id >> (60 - 4 * at)) as usize & 15])
}

/// Gives clusters the ids of an earlier run. `earlier` has each row's id then, or an empty one.
///
/// An id goes to one cluster: the one with most of its rows, and of those the lowest id. A cluster that gets none
/// keeps its own, changed if the earlier run `used` that for anything.
pub fn carried_over(cluster_of_row: &[u32], cluster_ids: &[u64], earlier: &[&[u8]], used: &[&[u8]]) -> Vec<Vec<u8>> {
    let used: HashSet<&[u8]> = used.iter().copied().collect();
    let held = cluster_of_row.iter().copied().zip(earlier.iter().copied());
    let mut held: Vec<_> = held.filter(|(_, id)| !id.is_empty()).collect();
    held.sort_unstable();
    let mut claims: Vec<_> = held.chunk_by(PartialEq::eq).map(|rows| (Reverse(rows.len()), rows[0])).collect();
    claims.sort_unstable_by_key(|&(rows, (cluster, id))| (rows, id, cluster_ids[cluster as usize]));

    let mut kept = vec![None; cluster_ids.len()];
    let mut given = HashSet::default();
    for (_, (cluster, id)) in claims {
        if kept[cluster as usize].is_none() && given.insert(id) {
            kept[cluster as usize] = Some(id);
        }
    }
    let fresh = |mut id: u64| {
        while used.contains(spelled(id).as_slice()) {
            id = xxh3_64(&id.to_le_bytes());
        }
        spelled(id).to_vec()
    };
    kept.into_iter().zip(cluster_ids).map(|(kept, &own)| kept.map_or_else(|| fresh(own), <[u8]>::to_vec)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_split_the_larger_part_keeps_the_id_and_the_other_cannot_take_it_by_chance() {
        let id = spelled(7);
        let ids = carried_over(&[0, 1, 1], &[7, 8], &[id.as_slice(); 3], &[id.as_slice()]);
        assert_eq!(ids[1], id);
        assert_ne!(ids[0], id);
    }

    #[test]
    fn after_a_merge_the_id_of_most_rows_stays() {
        let earlier = [b"a".as_slice(), b"b", b"b", b""];
        let ids = carried_over(&[0, 0, 0, 1], &[7, 255], &earlier, &[]);
        assert_eq!(ids, [b"b".as_slice(), b"00000000000000ff"]);
    }
}
