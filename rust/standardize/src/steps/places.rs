//! States, ZIP areas and USPS street names.

use std::sync::LazyLock;

use foldhash::HashMap;
use samewise_text::unicode::push_upper;
use samewise_text::words;
use smallvec::SmallVec;

use super::{Effect, rewritten};

static STATE_CODES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    words::STATES.rows().flat_map(|row| row.clone().into_iter().map(move |name| (name, row[0]))).collect()
});

pub fn state_code(value: &str, out: &mut String) -> Effect {
    let code = STATE_CODES.get(value).or_else(|| {
        push_upper(value, out);
        STATE_CODES.get(out.as_str())
    });
    out.clear();
    code.map_or(Effect::Dropped, |code| rewritten(code, out))
}

pub fn zip3(value: &str, out: &mut String) -> Effect {
    let is_zip = value.len() == 5 && value.bytes().all(|byte| byte.is_ascii_digit());
    if is_zip { rewritten(&value[..3], out) } else { Effect::Dropped }
}

/// A directional or a street suffix.
struct Listed {
    name: &'static str,
    abbreviation: &'static str,
    is_directional: bool,
}

static STREET_WORDS: LazyLock<HashMap<u128, Listed>> = LazyLock::new(|| {
    let mut table = HashMap::default();
    for (list, is_directional) in [(words::DIRECTIONALS, true), (words::STREET_SUFFIXES, false)] {
        for row in list.rows() {
            for key in row.iter().filter_map(|form| caseless_key(form)) {
                table.entry(key).or_insert(Listed { name: row[0], abbreviation: row[row.len() - 1], is_directional });
            }
        }
    }
    table
});

/// A short word as one number, the same in any ASCII case.
fn caseless_key(word: &str) -> Option<u128> {
    (word.len() < 16).then(|| word.bytes().fold(1, |key, byte| key << 8 | u128::from(byte.to_ascii_uppercase())))
}

#[derive(Clone, Copy, Default)]
struct Word<'a> {
    text: &'a str,
    listed: Option<&'static Listed>,
}

impl<'a> Word<'a> {
    fn new(text: &'a str) -> Self {
        Word { text, listed: caseless_key(text).and_then(|key| STREET_WORDS.get(&key)) }
    }

    fn directional(self) -> Option<&'static Listed> {
        self.listed.filter(|listed| listed.is_directional)
    }

    /// `NORTH` and `E` as the one directional `NE`.
    fn combined_with(self, second: Word) -> Option<Word<'a>> {
        Some(Word::new(match (self.directional()?.abbreviation, second.directional()?.abbreviation) {
            ("N", "E") => "NE",
            ("N", "W") => "NW",
            ("S", "E") => "SE",
            ("S", "W") => "SW",
            _ => return None,
        }))
    }

    /// Abbreviates the word if it is of this kind, and tells whether it was.
    fn abbreviate(&mut self, is_directional: bool) -> bool {
        let listed = self.listed.filter(|listed| listed.is_directional == is_directional);
        listed.inspect(|listed| self.text = listed.abbreviation).is_some()
    }

    fn spell_out(&mut self) {
        self.text = self.listed.map_or(self.text, |listed| listed.name);
    }
}

pub fn usps_street_name(value: &str, out: &mut String) -> Effect {
    let mut words = SmallVec::<[Word; 8]>::new();
    // Splitting at spaces alone is much the faster, and the default steps leave nothing else.
    if value.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte)) {
        value.split_ascii_whitespace().for_each(|word| words.push(Word::new(word)));
    } else {
        words.extend(value.split_whitespace().map(Word::new));
    }
    if let [first, second, ..] = words[..]
        && let Some(combined) = first.combined_with(second)
    {
        words.remove(0);
        words[0] = combined;
    }
    if let [_, .., first, second] = words[..]
        && let Some(combined) = first.combined_with(second)
    {
        words.truncate(words.len() - 2);
        words.push(combined);
    }
    rewrite_by_position(&mut words);
    for word in &words {
        out.push_str(word.text);
        out.push(' ');
    }
    out.pop();
    Effect::Rewritten
}

fn rewrite_by_position(words: &mut [Word]) {
    let mut end = words.len();
    let has_postdirectional = end > 1 && words[end - 1].abbreviate(true);
    end -= usize::from(has_postdirectional);
    let has_suffix = end > 1 && words[end - 1].abbreviate(false);
    end -= usize::from(has_suffix);
    let has_predirectional = end > 1 && words[0].abbreviate(true);
    match &mut words[usize::from(has_predirectional)..end] {
        [] => {}
        [only] => only.spell_out(),
        [first, .., last] => {
            if has_predirectional && first.directional().is_some() {
                first.spell_out();
            }
            if has_suffix {
                last.spell_out();
            }
        }
    }
}
