//! A person's names and gender.

mod affixes;
mod name;
mod order;
mod reader;
mod scripts;
#[cfg(test)]
mod tests;

use samewise_text::short::Short;

use super::Reading;
use super::sound::Sounds;
use crate::attribute::{Attribute, Raw};
use crate::lexicon::{Entry, Gender, Lexicon};
use crate::record::{Form, RecordWriter};
use crate::similarity::{alternatives, split_first_word};
use name::{Hints, Part, Text, Word};
use reader::Reader;
use scripts::Scripts;

/// Its buffers are reused, so a record costs no allocation.
pub struct People<'a> {
    reader: Reader<'a>,
    given: Vec<Word>,
    family: Vec<Word>,
    /// The names in the full name's cell, and the family name among them.
    whole: Vec<Word>,
    whole_family: Vec<Word>,
    standard: Vec<u8>,
    sounds: Sounds,
}

impl<'a> People<'a> {
    pub fn new(reading: &'a Reading, lexicon: &'a Lexicon) -> Self {
        let scripts = Scripts::new(&reading.languages, lexicon);
        let reader = Reader { lexicon, scripts, text: Text::default(), hints: Hints::default() };
        let (given, family, whole, whole_family, standard, sounds) = Default::default();
        People { reader, given, family, whole, whole_family, standard, sounds }
    }

    pub fn prepare(&mut self, raw: &Raw, out: &mut RecordWriter) {
        self.read_names(raw);
        if let [family] = &self.family[..] {
            self.sounds.prefetch(self.reader.text.latin(family));
        }
        self.write_given(out);
        self.write_family(out);
        self.write_hints(raw, out);
        self.write_script(out);
    }

    fn read_names(&mut self, raw: &Raw) {
        let [mut first, middle, mut last, mut full] =
            [Attribute::FirstName, Attribute::MiddleName, Attribute::LastName, Attribute::FullName].map(|it| raw[it]);
        // `Lund, Ivo` in the only cell that is filled is a whole name.
        if full.is_empty() && first.is_empty() && last.contains(',') {
            full = std::mem::take(&mut last);
        } else if full.is_empty() && last.is_empty() && first.contains(',') {
            full = std::mem::take(&mut first);
        }
        let reader = &mut self.reader;
        reader.text.0.clear();
        reader.hints = Hints::default();
        reader.read_affix(raw[Attribute::Title], &mut self.whole);
        // In a title's cell, Sr is Señor.
        reader.hints.generation = None;
        if ![first, middle, last].iter().all(|it| Short::of(it.as_bytes()).is_ascii() || it.is_ascii()) {
            reader.scripts.choose_language(last, first);
        }
        reader.read(&[first, middle], Part::Given, &mut self.given);
        reader.read(&[last], Part::Family, &mut self.family);
        if !full.is_empty() {
            self.read_whole(full);
            self.add_what_is_lacking();
        }
        self.reader.read_affix(raw[Attribute::Suffix], &mut self.whole);
        if let ([given], [family]) = (&self.given[..], &self.family[..]) {
            let text = &self.reader.text;
            if matches!((text.latin(given), text.latin(family)), (b"JOHN" | b"JANE", b"DOE") | (b"NA", b"NA")) {
                self.given.clear();
                self.family.clear();
            }
        }
    }

    fn read_whole(&mut self, full: &str) {
        let reader = &mut self.reader;
        if !full.is_ascii() {
            let divided = reader.scripts.divide(full);
            let (family, given) = divided.unwrap_or_default();
            reader.scripts.choose_language(family, given);
            if divided.is_some() {
                reader.read(&[given], Part::Given, &mut self.whole);
                return reader.read(&[family], Part::Family, &mut self.whole_family);
            }
        }
        reader.read(&[full], Part::Whole, &mut self.whole);
        self.whole_family.clear();
        // A lone word with no title is whichever kind of name it more often is.
        if let ([word], None) = (&self.whole[..], reader.hints.gender) {
            let name = reader.text.latin(word);
            if reader.lexicon.given_share(name) > reader.lexicon.family_share(name) {
                return;
            }
        }
        self.whole_family.extend(self.whole.drain(order::family_range(&self.whole, &reader.text)));
    }

    /// The separate fields are trusted over the full name, whose division is a guess.
    fn add_what_is_lacking(&mut self) {
        let text = &self.reader.text;
        let is_in = |words: &[Word], word: &Word| words.iter().any(|other| text.latin(other) == text.latin(word));
        if self.family.is_empty() {
            self.family.extend(self.whole_family.iter().filter(|word| !is_in(&self.given, word)));
            if self.family.is_empty() && !self.whole_family.is_empty() {
                // The given name came last, so the rest is the family name.
                self.family.extend(self.whole.iter().filter(|word| !is_in(&self.given, word)));
            }
        } else if self.given.is_empty() && self.whole.iter().any(|word| is_in(&self.family, word)) {
            self.whole.append(&mut self.whole_family);
        }
        let known = self.given.len();
        if known == 0 || (known == 1 && self.whole.first().is_some_and(|word| is_in(&self.given, word))) {
            let repeats_family = |word: &&Word| is_in(&self.family, word);
            // Only one of the words of Thomas Thomas is the family name.
            let keeps_first = known == 0 && self.whole.len() == 1 && !self.whole_family.is_empty();
            self.given.extend(self.whole.iter().skip(known).filter(|word| keeps_first || !repeats_family(word)));
        }
    }

    fn write_given(&mut self, out: &mut RecordWriter) {
        let Some(&first) = self.given.first() else { return };
        let forms = [Form::Given, Form::GivenStandard];
        self.reader.write_names(&self.given, forms, |entry| entry.given_standard, &mut self.standard, out);
        out.write(Form::GivenSound, |form| self.sounds.push(split_first_word(&self.standard).0, form));
        out.set(Form::GivenReadings, self.reader.text.get(first.readings));
    }

    fn write_family(&mut self, out: &mut RecordWriter) {
        let forms = [Form::Family, Form::FamilyStandard];
        self.reader.write_names(&self.family, forms, |entry| entry.family_standard, &mut self.standard, out);
        out.write(Form::FamilySound, |form| self.sounds.push(&self.standard, form));
        let text = &self.reader.text;
        // The whole name with each reading of its last word that has any.
        let Some(varied) = self.family.iter().rposition(|word| !word.readings.is_empty()) else { return };
        out.write(Form::FamilyReadings, |form| {
            for reading in alternatives(text.get(self.family[varied].readings)) {
                for (at, word) in self.family.iter().enumerate() {
                    form.extend_from_slice(if at == varied { reading } else { text.latin(word) });
                }
                form.push(b'|');
            }
            form.pop();
        });
    }

    fn write_hints(&mut self, raw: &Raw, out: &mut RecordWriter) {
        let supplied = self.reader.stated_gender(raw[Attribute::Gender]);
        let Reader { lexicon, text, hints, .. } = &self.reader;
        if let Some(generation) = hints.generation {
            out.set(Form::Suffix, generation.as_bytes());
        }
        match (hints.birth_order, hints.infant) {
            (Some(order), _) => out.write(Form::Sibling, |form| form.extend(b"TWIN ".iter().chain([&order]))),
            (None, Some(Gender::Male)) => out.set(Form::Sibling, b"BOY"),
            (None, Some(Gender::Female)) => out.set(Form::Sibling, b"GIRL"),
            (None, None) => {}
        }
        let of_name = || {
            // Romanized Han and Hangul only look like the Western names that were counted.
            let first = self.given.first().filter(|word| !scripts::is_syllabic(text.get(word.own_script)))?;
            let name = text.latin(first);
            let standard = || first.entry.given_standard.filter(|_| lexicon.given_share(name).is_none());
            lexicon.gender_of_name(name).or_else(|| lexicon.gender_of_name(standard()?.as_bytes()))
        };
        let Some(gender) = supplied.or(hints.gender).or(hints.infant).or_else(of_name) else { return };
        let letter = if gender == Gender::Male { b'M' } else { b'F' };
        out.set(Form::Gender, &[if supplied.is_some() { letter } else { letter.to_ascii_lowercase() }]);
    }

    fn write_script(&self, out: &mut RecordWriter) {
        let words = self.given.iter().chain(&self.family);
        if words.clone().any(|word| !word.own_script.is_empty()) {
            let spans = words.map(|word| if word.own_script.is_empty() { word.latin } else { word.own_script });
            out.write(Form::Script, |form| push_spaced(spans.map(|span| self.reader.text.get(span)), form));
        }
    }
}

#[inline]
fn push_spaced<'w>(words: impl Iterator<Item = &'w [u8]>, out: &mut Vec<u8>) {
    for (at, word) in words.enumerate() {
        if at > 0 {
            out.push(b' ');
        }
        out.extend_from_slice(word);
    }
}

impl Reader<'_> {
    /// Writes `words` as they are and, if that differs, in their standard forms, which are left in `standard`.
    #[inline]
    fn write_names(
        &self,
        words: &[Word],
        [plain_form, standard_form]: [Form; 2],
        listed: impl Fn(&Entry) -> Option<&'static str>,
        standard: &mut Vec<u8>,
        out: &mut RecordWriter,
    ) {
        out.write(plain_form, |form| push_spaced(words.iter().map(|word| self.text.latin(word)), form));
        let standard_word = |word: &Word| {
            let latin = self.text.latin(word);
            self.lexicon.own_standard(latin).or(listed(word.entry).map(str::as_bytes)).unwrap_or(latin)
        };
        standard.clear();
        match self.lexicon.own_standard(out.get(plain_form)) {
            Some(whole) => standard.extend_from_slice(whole),
            None => push_spaced(words.iter().map(standard_word), standard),
        }
        if standard != out.get(plain_form) {
            out.set(standard_form, standard);
        }
    }
}
