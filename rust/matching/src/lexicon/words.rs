//! The short word lists: what a word does in a name, and its standard form.

use std::sync::LazyLock;

use foldhash::HashMap;
use samewise_text::words::{FIRST_NAME_PLACEHOLDERS, NAME_PLACEHOLDERS, TITLES, WordList};

use crate::prepare::word_map::WordMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gender {
    Male,
    Female,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Name,
    /// Dropped before a name.
    Title(Option<Gender>),
    /// A real name too, so it is dropped only after an ordinal or before `OF`.
    Rank,
    /// Dropped before `OF`, with the relative's name.
    Kin,
    /// Dropped anywhere.
    Nothing,
    /// Dropped when it is the whole cell.
    Blank,
    /// Stands for a child who has no name yet.
    Infant(Option<Gender>),
    Generation(&'static str),
    /// Dropped after a name.
    Credential,
    /// Starts another name for the same person.
    Alias,
    /// Belongs to the family name that follows.
    Particle,
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub role: Role,
    pub given_standard: Option<&'static str>,
    pub family_standard: Option<&'static str>,
}

pub static UNLISTED: Entry = Entry { role: Role::Name, given_standard: None, family_standard: None };

/// The first word of each line, with each of the others.
fn pairs(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = WordList(list).lines().filter_map(|line| line.split_once(' '));
    lines.flat_map(|(head, words)| words.split(' ').map(move |word| (head, word)))
}

fn role(name: &'static str) -> Role {
    match name {
        "title" => Role::Title(None),
        "male_title" => Role::Title(Some(Gender::Male)),
        "female_title" => Role::Title(Some(Gender::Female)),
        "rank" => Role::Rank,
        "kin" => Role::Kin,
        "nothing" => Role::Nothing,
        "blank" => Role::Blank,
        "infant" => Role::Infant(None),
        "boy" => Role::Infant(Some(Gender::Male)),
        "girl" => Role::Infant(Some(Gender::Female)),
        "credential" => Role::Credential,
        "alias" => Role::Alias,
        "particle" => Role::Particle,
        generation => Role::Generation(generation),
    }
}

pub static ENTRIES: LazyLock<WordMap<Entry>> = LazyLock::new(|| {
    let mut entries = WordMap::<Entry>::default();
    let placeholders = NAME_PLACEHOLDERS.lines().chain(FIRST_NAME_PLACEHOLDERS.lines());
    let roles = (placeholders.map(|word| ("nothing", word)))
        .chain(TITLES.lines().map(|word| ("title", word)))
        .chain(pairs(include_str!("../../data/names/words.txt")));
    for (name, word) in roles {
        entries.get_or_default(word.to_ascii_uppercase().as_bytes()).role = role(name);
    }
    for (standard, word) in pairs(include_str!("../../data/names/given_standard.txt")) {
        entries.get_or_default(word.as_bytes()).given_standard = Some(standard);
    }
    for (standard, word) in pairs(include_str!("../../data/names/spellings.txt")) {
        let entry = entries.get_or_default(word.as_bytes());
        (entry.given_standard, entry.family_standard) = (Some(standard), Some(standard));
    }
    entries
});

/// Keyed by folded words, or by the text itself where folding would confuse two.
pub static GENDERS: LazyLock<HashMap<&[u8], Gender>> = LazyLock::new(|| {
    let gender = |letter| if letter == "M" { Gender::Male } else { Gender::Female };
    pairs(include_str!("../../data/names/genders.txt"))
        .map(|(letter, word)| (word.as_bytes(), gender(letter)))
        .collect()
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_role_in_the_list_is_known() {
        for (name, _) in pairs(include_str!("../../data/names/words.txt")) {
            assert!(role(name) != Role::Generation(name) || ["JR", "SR", "2", "3", "4"].contains(&name), "{name}");
        }
    }

    #[test]
    fn a_standard_form_has_no_standard_form() {
        for standard in ENTRIES.values().filter_map(|entry| entry.given_standard) {
            assert_eq!(ENTRIES.get(standard.as_bytes()).and_then(|entry| entry.given_standard), None);
        }
    }
}
