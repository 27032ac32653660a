//! Records and keys as a store keeps them.
//!
//! A record is stored as it was typed, in a JSON object of attributes, so that any later release can prepare it again.

use std::collections::BTreeMap;

use samewise_text::workers::{Cancelled, Workers};

use crate::attribute::{Attribute, Raw};
use crate::keys::{KeyHasher, MAX_BLOCK, SORT_FORMS};
use crate::matcher::Matcher;
use crate::record::{Record, Records};
use crate::table::TASK_ROWS;

pub fn text(raw: &Raw) -> String {
    let values = Attribute::ALL.iter().map(|&it| (it, raw[it])).filter(|(_, value)| !value.is_empty());
    serde_json::to_string(&BTreeMap::from_iter(values)).expect("text is plain data")
}

/// Prepares what [`text`] wrote. `None` if one of `texts` is something else.
pub fn prepare<T: AsRef<str> + Sync>(
    matcher: &Matcher,
    texts: &[T],
    workers: &Workers,
) -> Result<Option<Vec<Records>>, Cancelled> {
    let tasks: Vec<_> = texts.chunks(TASK_ROWS).collect();
    let parts = workers.map_with(
        &tasks,
        || matcher.preparer(),
        |preparer, texts| {
            let mut records = Records::default();
            for text in *texts {
                let values: BTreeMap<Attribute, String> = serde_json::from_str(text.as_ref()).ok()?;
                preparer.prepare(&values.iter().map(|(&it, value)| (it, value.as_str())).collect(), &mut records);
            }
            Some(records)
        },
    )?;
    Ok(parts.into_iter().collect())
}

/// The hash of each key with its record's number, sorted. Copies always meet, as they do in a batch.
pub fn keys(matcher: &Matcher, records: &[Record], workers: &Workers) -> Result<Vec<[i64; 2]>, Cancelled> {
    let tasks: Vec<_> = (0..).step_by(TASK_ROWS).zip(records.chunks(TASK_ROWS)).collect();
    let new_hasher = || KeyHasher::new(matcher.key_profile().methods());
    let parts = workers.map_with(&tasks, new_hasher, |hasher, &(first, records)| {
        // Six bytes take less room than eight, and keys that collide only add a pair to compare.
        let entry = |at: usize, hash: u64| [hash as i64 >> 16, (first + at) as i64];
        let filled = records.iter().enumerate().filter(|(_, record)| !record.is_blank());
        let mut entries: Vec<_> = filled.map(|(at, record)| entry(at, record.content_hash())).collect();
        hasher.for_each(records, |_, at, hash| entries.push(entry(at, hash)));
        entries
    })?;
    let mut entries = parts.concat();
    entries.sort_unstable();
    entries.dedup();
    Ok(entries)
}

/// Of sorted `entries`, the keys that make an oversized block.
pub fn crowded(entries: &[[i64; 2]]) -> Vec<i64> {
    entries.chunk_by(|a, b| a[0] == b[0]).filter(|block| block.len() > MAX_BLOCK).map(|block| block[0][0]).collect()
}

/// Text that sorts as a batch sorts an oversized block.
pub fn place(record: Record) -> String {
    format!("{}\u{1}{:016x}", SORT_FORMS.map(|form| record.text(form)).join("\u{1}"), record.content_hash())
}
