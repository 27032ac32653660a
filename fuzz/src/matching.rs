//! Taking a pair of records through preparation, keys and comparison.

use std::sync::LazyLock;

use samewise_matching::attribute::{Attribute, Party};
use samewise_matching::fields::Fields;
use samewise_matching::keys::{KeyHasher, KeyMethod, KeyScratch};
use samewise_matching::lexicon::Lexicon;
use samewise_matching::matcher::Matcher;
use samewise_matching::profile::Profile;
use samewise_matching::record::Records;
use samewise_matching::rules::Comparison;
use samewise_matching::table::read_one;
use samewise_matching::whole_name;

/// The default profile, with a custom string and a custom date compared as well.
pub fn matcher(party: Party) -> &'static Matcher {
    static MATCHERS: LazyLock<Vec<Matcher>> = LazyLock::new(|| {
        let build = |&party| {
            let mut profile = Profile::shipped(party, "default").unwrap();
            for comparison in [Comparison::CustomString1Fuzzy, Comparison::CustomDate1Fuzzy] {
                profile.comparisons.entry(comparison).and_modify(|settings| settings.enabled = true);
            }
            Matcher::new(profile).unwrap()
        };
        Party::ALL.iter().map(build).collect()
    });
    &MATCHERS[party as usize]
}

/// Each row has tabs between its cells, which are those of `attributes` in turn.
pub fn prepare(party: Party, attributes: &[Attribute], rows: &[&str]) -> Records {
    let (mut preparer, mut records) = (matcher(party).preparer(), Records::default());
    for (row, day_first) in rows.iter().zip([None, Some(true)]) {
        let cells = attributes.iter().copied().zip(row.split('\t')).filter(|cell| cell.0.belongs_to(party));
        read_one(cells.collect(), day_first, |raw| preparer.prepare(raw, &mut records));
    }
    records
}

/// Every key is text, hashes agree where keys do, and the order of a pair does not change its verdict.
pub fn check_pair(party: Party, attributes: &[Attribute], rows: [&str; 2]) {
    let (matcher, records) = (matcher(party), prepare(party, attributes, &rows));
    let (a, b) = (records.get(0), records.get(1));
    let mut scratch = KeyScratch::default();
    let methods = KeyMethod::all(party);
    let mut hashes = vec![[Vec::new(), Vec::new()]; methods.len()];
    KeyHasher::new(methods).for_each(&[a, b], |method, row, hash| hashes[method][row].push(hash));
    for (method, hashes) in methods.iter().zip(hashes) {
        let mut keys = Vec::new();
        for record in [a, b] {
            method.for_each_key(record, &mut scratch, |key| keys.push(str::from_utf8(key).unwrap().to_owned()));
        }
        assert_eq!(first_places(&keys), first_places(&hashes.concat()), "{method}");
    }
    let verdict = matcher.compare(a, b);
    assert!(verdict.weight.is_finite());
    assert_eq!(verdict, matcher.compare(b, a));
    Fields::new(matcher).visit(a, b, None, |_| ());
    assert!(whole_name::similarity(party, a, b, &Lexicon::default()) <= 100);
}

fn first_places<T: PartialEq>(items: &[T]) -> Vec<Option<usize>> {
    items.iter().map(|item| items.iter().position(|other| other == item)).collect()
}
