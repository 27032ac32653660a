//! What the words of an address can be.

use std::sync::LazyLock;

use samewise_text::words::{DIRECTIONALS, STATES, STREET_SUFFIXES};

use crate::prepare::words::{Codes, Kind, Vocabulary, rows};

// What a word can be, as `address_words.txt` explains.
pub const FOLLOWS: Kind = 1;
pub const LEADS: Kind = 1 << 1;
pub const NUMBERED: Kind = 1 << 2;
pub const NUMBER_LAST: Kind = 1 << 3;
pub const JOINED: Kind = 1 << 4;
pub const UNIT: Kind = 1 << 5;
pub const PART: Kind = 1 << 6;
pub const FLOOR: Kind = 1 << 7;
pub const SIDE: Kind = 1 << 8;
pub const BOX: Kind = 1 << 9;
pub const NUMBER_SIGN: Kind = 1 << 10;
pub const DIRECTION: Kind = 1 << 11;
pub const ARTICLE: Kind = 1 << 12;
pub const PARTICLE: Kind = 1 << 13;
pub const ORDINAL: Kind = 1 << 14;
pub const KEPT: Kind = 1 << 15;
pub const POSITION: Kind = 1 << 23;
pub const HOUSE: Kind = 1 << 24;
pub const TYPE: Kind = FOLLOWS | LEADS;

// What it turns out to be in one address.
pub const IS_PREMISE: Kind = 1 << 16;
pub const IS_UNIT: Kind = 1 << 17;
pub const IS_PART: Kind = 1 << 18;
pub const IS_BOX: Kind = 1 << 19;
/// The word that announces a unit, a part or a box.
pub const IS_LABEL: Kind = 1 << 20;
pub const IS_TYPE: Kind = 1 << 21;
/// Distilling leaves it out.
pub const IS_NOISE: Kind = 1 << 22;
/// It has no place in the street's name.
pub const TAKEN: Kind = IS_PREMISE | IS_UNIT | IS_PART | IS_BOX | IS_LABEL;

const KINDS: &[(&str, Kind)] = &[
    ("follows", FOLLOWS),
    ("leads", LEADS),
    ("numbered", NUMBERED),
    ("number_last", NUMBER_LAST),
    ("joined", JOINED),
    ("unit", UNIT),
    ("part", PART),
    ("floor", FLOOR),
    ("side", SIDE),
    ("box", BOX),
    ("number_sign", NUMBER_SIGN),
    ("direction", DIRECTION),
    ("article", ARTICLE),
    ("particle", PARTICLE),
    ("ordinal", ORDINAL),
    ("kept", KEPT),
    ("position", POSITION),
    ("house", HOUSE),
];

const WORD_LIST: &str = include_str!("../../../data/address_words.txt");
const REGION_LIST: &str = include_str!("../../../data/regions.txt");

pub static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    let own: Vec<_> = rows(WORD_LIST).collect();
    let directions = DIRECTIONALS.rows().flat_map(|row| [("direction", row[1], row[0]), ("direction", row[1], row[1])]);
    let suffixes = STREET_SUFFIXES.rows().flat_map(|row| {
        // Names stay whole, since MILL survives a typo better than ML does.
        let listed = own.iter().find(|listed| listed.2.eq_ignore_ascii_case(row[0]));
        let (heading, standard) = listed.map_or(("", row[0]), |listed| (listed.0, listed.1));
        row.into_iter().map(move |spelling| (heading, standard, spelling))
    });
    Vocabulary::new(own.iter().copied().chain(directions).chain(suffixes), KINDS)
});

/// The endings that are street types, as in `Hauptstraße` and `Hauptstr.`
pub static ENDINGS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let joined = rows(WORD_LIST).filter(|(heading, _, spelling)| heading.ends_with("joined") && *spelling != "ST");
    joined.map(|row| row.2).chain(["STR"]).map(|ending| ending.to_ascii_uppercase().into_bytes()).collect()
});

pub static REGIONS: LazyLock<Codes> = LazyLock::new(|| {
    let states = STATES.rows().flat_map(|row| row.clone().into_iter().map(move |name| (row[0], name)));
    Codes::new(states.chain(rows(REGION_LIST).filter(|row| row.0 != "countries").map(|row| (row.1, row.2))))
});

pub static COUNTRIES: LazyLock<Codes> = LazyLock::new(|| {
    let informal = rows(REGION_LIST).filter(|row| row.0 == "countries");
    Codes::new(informal.chain(rows(include_str!("../../../data/countries.txt"))).map(|row| (row.1, row.2)))
});
