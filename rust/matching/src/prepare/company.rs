//! A company's name and subname, or the account name of a person.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Reading;
use super::fold::{self, Script};
use super::placeholder::{Field, is_missing};
use super::words::{Gap, Kind, Vocabulary, Word, Words, rows};
use crate::attribute::{Attribute, Party, Raw};
use crate::record::{Form, RecordWriter};

const LEGAL: Kind = 1;
const LEADS: Kind = 1 << 1;
const NOISE: Kind = 1 << 2;

fn listed() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    rows(include_str!("../../data/company_words.txt")).chain(rows(include_str!("../../data/legal_forms.txt")))
}

static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    // A short form in another script is some other word once romanized: 株 is also the surname Zhu.
    let romanizable = listed().filter(|row| fold::is_latin(row.2) || row.2.chars().count() >= 12);
    Vocabulary::new(romanizable, &[("legal", LEGAL), ("leads", LEADS), ("noise", NOISE)])
});

/// Legal forms in their own scripts, without spaces: the standard form, and whether it may start a name.
static SCRIPT_FORMS: LazyLock<HashMap<Vec<u8>, (&str, bool)>> = LazyLock::new(|| {
    let mut forms = HashMap::default();
    for (heading, standard, spelling) in listed().filter(|row| row.0.starts_with("legal")) {
        let mut key = Vec::new();
        fold::push_script(spelling, &mut key);
        key.retain(|&byte| byte != b' ');
        forms.entry(key).or_insert((standard, heading.ends_with("leads") || !spelling.is_ascii()));
    }
    forms
});

pub struct Companies<'a> {
    /// By [`Name::key`].
    translations: HashMap<Vec<u8>, &'a str>,
    name: Name,
    subname: Name,
    key: Vec<u8>,
}

impl<'a> Companies<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        let (mut name, mut translations) = (Name::default(), HashMap::default());
        for (original, translation) in &reading.translations {
            let mut key = Vec::new();
            name.read(original);
            name.key(&mut key);
            translations.entry(key).or_insert(translation.as_str());
        }
        translations.remove(&[][..]);
        Companies { translations, name, subname: Name::default(), key: Vec::new() }
    }

    pub fn prepare(&mut self, party: Party, raw: &Raw, out: &mut RecordWriter) {
        let cells = match party {
            Party::Entity => [raw[Attribute::Name], raw[Attribute::SubName]],
            _ => [raw[Attribute::AccountName], ""],
        };
        if cells.iter().all(|cell| cell.is_empty()) {
            return;
        }
        for (name, cell) in [&mut self.name, &mut self.subname].into_iter().zip(cells) {
            name.read(cell);
            if !self.translations.is_empty() {
                name.key(&mut self.key);
                self.translations.get(&self.key).inspect(|translation| name.read_latin(translation));
            }
        }
        if self.name.words.list.is_empty() {
            std::mem::swap(&mut self.name, &mut self.subname);
        }
        // The name may not be only a legal form, but a subname may.
        if self.subname.words.list.iter().all(|word| word.is(LEGAL)) {
            self.subname.bare = 0..0;
        }
        let names = [&self.name, &self.subname];
        let mut write_both = |form: Form, append: fn(&Name, &mut Vec<u8>)| {
            out.write(form, |text| push_spaced(names, append, text));
        };
        if party == Party::Entity {
            write_both(Form::Script, |name, text| text.extend_from_slice(name.script.as_bytes()));
        }
        write_both(Form::Company, |name, text| text.extend_from_slice(&name.typed));
        write_both(Form::CompanyStandard, |name, text| name.words.write(&name.words.list, text));
        write_both(Form::LegalForm, |name, text| name.words.write(name.legal_forms(), text));
        let forms = [
            [Form::NameBare, Form::NameDistilled, Form::ScriptNameBare],
            [Form::SubNameBare, Form::SubNameDistilled, Form::ScriptSubNameBare],
        ];
        for (name, [bare, distilled, script]) in names.into_iter().zip(forms) {
            out.write(bare, |text| name.words.write(name.bare(), text));
            out.write(distilled, |text| name.words.write(name.distilled(), text));
            if party == Party::Entity {
                out.set(script, name.script[name.script_bare.clone()].as_bytes());
            }
        }
    }
}

/// Appends what `append` gives for each name, with a space between if both give something.
fn push_spaced([name, subname]: [&Name; 2], append: fn(&Name, &mut Vec<u8>), text: &mut Vec<u8>) {
    let start = text.len();
    append(name, text);
    let end = text.len();
    append(subname, text);
    if start < end && end < text.len() {
        text.insert(end, b' ');
    }
}

#[derive(Default)]
struct Name {
    words: Words,
    /// The words before they were standardized.
    typed: Vec<u8>,
    /// The words between the legal forms.
    bare: Range<usize>,
    /// Empty if the name is Latin.
    script: String,
    script_bare: Range<usize>,
    romanizable: String,
}

impl Name {
    fn read(&mut self, cell: &str) {
        self.script.clear();
        self.script_bare = 0..0;
        if fold::is_latin(cell) {
            return self.read_latin(cell);
        }
        let mut script = std::mem::take(&mut self.script).into_bytes();
        fold::push_script(cell, &mut script);
        self.script = String::from_utf8(script).unwrap_or_default();

        let (mut bare, mut before, mut after) =
            (0..self.script.len(), SmallVec::<[_; 4]>::new(), SmallVec::<[_; 4]>::new());
        while let Some((rest, form)) = script_form(&self.script[bare.clone()], End::Last) {
            bare.end = bare.start + rest;
            after.insert(0, form);
        }
        while let Some((rest, form)) = script_form(&self.script[bare.clone()], End::First) {
            bare.start = bare.end - rest;
            before.push(form);
        }
        let mut text = std::mem::take(&mut self.romanizable);
        text.clear();
        text.extend(before.into_iter().chain([&self.script[bare.clone()]]).chain(after).flat_map(|part| [part, ","]));
        self.read_latin(&text);
        (self.romanizable, self.script_bare) = (text, bare);
    }

    fn read_latin(&mut self, cell: &str) {
        let words = &mut self.words;
        words.read(cell);
        if is_missing(&words.text, Field::Company) {
            words.clear();
        }
        join_initials(words);
        self.typed.clear();
        words.write(&words.list, &mut self.typed);
        WORDS.mark(words);

        let (list, mut bare) = (&words.list, 0..words.list.len());
        let has_name = |run: &[Word]| run.iter().any(|word| !word.is(NOISE));
        while !bare.is_empty() && list[bare.end - 1].is(LEGAL) && has_name(&list[..bare.end - 1]) {
            bare.end -= 1;
            // The `and` of `Smith & Co` goes with it.
            bare.end -= usize::from(words.standard(&list[bare.end - 1]) == b"AND");
        }
        while bare.len() > 1 && list[bare.start].is(LEADS) && has_name(&list[bare.start + 1..bare.end]) {
            bare.start += 1;
        }
        self.bare = bare;
    }

    fn bare(&self) -> &[Word] {
        &self.words.list[self.bare.clone()]
    }

    fn legal_forms(&self) -> impl Iterator<Item = &Word> {
        let list = &self.words.list;
        list[..self.bare.start].iter().chain(&list[self.bare.end..]).filter(|word| word.is(LEGAL))
    }

    /// Leaves out noise, and a legal form within the name, as in `Acme GmbH Berlin`, unless nothing would be left.
    fn distilled(&self) -> impl Iterator<Item = &Word> {
        let tells = |&(at, word): &(usize, &Word)| !word.is(NOISE) && !(at > 0 && word.is(LEGAL) && word.len() > 2);
        let words = self.bare().iter().enumerate();
        let keeps_all = !words.clone().any(|word| tells(&word));
        words.filter(move |word| keeps_all || tells(word)).map(|(_, word)| word)
    }

    /// Sets `key` to what finds this name among the translations, whatever its legal form and spacing.
    fn key(&self, key: &mut Vec<u8>) {
        key.clear();
        match self.script.as_str() {
            "" => self.words.write(self.bare(), key),
            script => key.extend_from_slice(script[self.script_bare.clone()].as_bytes()),
        }
        key.retain(|&byte| byte != b' ');
    }
}

/// `B V` is `BV`, and `J. P. Morgan` is `JP MORGAN`.
fn join_initials(words: &mut Words) {
    let (mut at, mut in_run) = (0, false);
    while let Some([word, next]) = words.list.get(at..at + 2) {
        in_run = (in_run || word.is_letter()) && next.is_letter() && next.gap < Gap::Comma;
        if in_run { words.join(at) } else { at += 1 }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    First,
    Last,
}

/// The longest legal form at one end of `name`, and how many bytes are left without it. It is never the whole name.
fn script_form(name: &str, end: End) -> Option<(usize, &'static str)> {
    const MAX_FORM_BYTES: usize = 256;
    let is_unspaced = |c: char| matches!(Script::of(c), Script::Han | Script::Hangul | Script::Kana);
    let cuts = name.char_indices().skip(1).filter_map(|(at, c)| {
        let (head, tail) = (&name[..at], &name[at..]);
        let (form, rest) = if end == End::First { (head, tail.trim_start()) } else { (tail, head) };
        // One character, such as the 株 of (株), is a legal form only when it stands apart.
        let may_cut = c == ' '
            || (is_unspaced(c) || head.ends_with(is_unspaced)) && !head.ends_with(' ') && form.chars().nth(1).is_some();
        if !may_cut || form.len() > MAX_FORM_BYTES {
            return None;
        }
        let key: SmallVec<[u8; MAX_FORM_BYTES]> = form.bytes().filter(|&byte| byte != b' ').collect();
        let &(standard, leads) = SCRIPT_FORMS.get(key.as_slice())?;
        (leads || end == End::Last).then_some((rest.len(), standard))
    });
    cuts.min_by_key(|cut| cut.0)
}
