//! Preparing one record, for tests.

use crate::attribute::{Attribute, Raw};
use crate::record::{Form, RecordWriter};

/// The `forms` that `prepare` makes of `cells`, separated by slashes.
pub fn forms(cells: &[(Attribute, &str)], forms: &[Form], prepare: impl FnOnce(&Raw, &mut RecordWriter)) -> String {
    let mut out = RecordWriter::default();
    prepare(&cells.iter().copied().collect(), &mut out);
    let texts: Vec<_> = forms.iter().map(|&form| std::str::from_utf8(out.get(form)).unwrap()).collect();
    texts.join("/")
}

/// Checks every case before failing, so that one run shows all that are wrong.
#[track_caller]
pub fn check(cases: &[(&str, &str)], read: impl Fn(&str) -> String) {
    let results = cases.iter().map(|&(cell, expected)| (cell, read(cell), expected));
    let wrong: Vec<_> = results.filter(|(_, found, expected)| found != expected).map(|it| format!("{it:?}")).collect();
    assert!(wrong.is_empty(), "(cell, found, expected):\n{}", wrong.join("\n"));
}

/// Cells made of `pieces` in random order, the same on every run.
pub fn jumbles(pieces: &str, count: u64) -> impl Iterator<Item = String> {
    let pieces: Vec<&str> = pieces.split('~').collect();
    (0..count).map(move |seed| {
        let random = xxhash_rust::xxh3::xxh3_128(&seed.to_le_bytes()).to_le_bytes();
        let chosen = random[1..].iter().take(usize::from(random[0]) % 12);
        chosen.map(|&at| pieces[usize::from(at) % pieces.len()]).collect()
    })
}
