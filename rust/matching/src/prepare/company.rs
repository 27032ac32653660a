//! A company's name and subname, or the account name of a person.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Reading;
use super::fold::{self, Script};
use super::placeholder::{Field, is_missing};
use super::words::{AND, Gap, Kind, Vocabulary, Word, Words, rows};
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
            let as_a_cell = &translation[..translation.floor_char_boundary(Attribute::Name.max_bytes())];
            translations.entry(key).or_insert(as_a_cell);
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
                self.translations.get(&self.key).inspect(|translation| name.read_latin(translation, (0, 0)));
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
            return self.read_latin(cell, (0, 0));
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
        let legal_ends = (before.len(), after.len());
        let mut text = std::mem::take(&mut self.romanizable);
        text.clear();
        text.extend(before.into_iter().chain([&self.script[bare.clone()]]).chain(after).flat_map(|part| [part, ","]));
        self.read_latin(&text, legal_ends);
        (self.romanizable, self.script_bare) = (text, bare);
    }

    /// `legal_ends` is how many words at the start, and at the end, are already known to be legal forms.
    fn read_latin(&mut self, cell: &str, legal_ends: (usize, usize)) {
        let words = &mut self.words;
        words.read(cell);
        if is_missing(&words.text, Field::Company) {
            words.clear();
        }
        join_initials(words);
        self.typed.clear();
        words.write(&words.list, &mut self.typed);
        WORDS.mark(words);
        words.list.iter_mut().take(legal_ends.0).for_each(|word| word.kind = LEGAL | LEADS);
        words.list.iter_mut().rev().take(legal_ends.1).for_each(|word| word.kind = LEGAL);

        let (list, mut bare) = (&words.list, 0..words.list.len());
        let has_name = |run: &[Word]| run.iter().any(|word| !word.is(NOISE));
        while !bare.is_empty() && list[bare.end - 1].is(LEGAL) && has_name(&list[..bare.end - 1]) {
            bare.end -= 1;
            // The `and` of `Smith & Co` goes with it.
            bare.end -= usize::from(words.standard(&list[bare.end - 1]) == AND);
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
        let tells = |&(at, word): &(usize, &Word)| !(word.is(NOISE) || at > 0 && word.is(LEGAL) && word.len() > 2);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::testing::{check, forms, jumbles};

    /// `~` separates the name from the subname.
    fn read(reading: &Reading, text: &str, wanted: &[Form]) -> String {
        let cells: Vec<_> = [Attribute::Name, Attribute::SubName].into_iter().zip(text.split('~')).collect();
        forms(&cells, wanted, |raw, out| Companies::new(reading).prepare(Party::Entity, raw, out))
    }

    #[test]
    fn legal_forms_come_off_either_end() {
        let cases = [
            ("Acme Co., Limited", "ACME/CO LTD"),
            ("N.V. Acme", "ACME/NV"),
            ("Acme B V", "ACME/BV"),
            ("Vitamin C S.p.A.", "VITAMIN C/SPA"),
            ("Acme GmbH & Co. KG", "ACME/GMBH CO KG"),
            ("Acme, S.A. de C.V.", "ACME/SA CV"),
            ("Acme Sp. z o.o.", "ACME/SPZOO"),
            ("Acme Gesellschaft mit beschränkter Haftung", "ACME/GMBH"),
            ("Danvers Bancorp Inc", "DANVERS BANCORP/INC"),
            ("SAS Institute", "SAS INSTITUTE/"),
            ("The Limited Inc", "THE LTD/INC"),
            ("AB", "AB/"),
            ("Wang Zhu", "WANG ZHU/"),
            ("O.C.", "OC/"),
            ("Acme~Ltd", "ACME/LTD"),
            ("N/A~Acme", "ACME/"),
            ("Self-employed", "/"),
        ];
        check(&cases, |text| read(&Reading::default(), text, &[Form::NameBare, Form::LegalForm]));
    }

    #[test]
    fn each_form_evens_out_more() {
        use Form::*;
        let cases = [
            ("Oracle UK Limited~Reading", "ORACLE UK LIMITED READING/ORACLE UK LTD READING/ORACLE/READING"),
            (
                "The A&B Int'l Mfg",
                "THE A AND B INTL MFG/THE A AND B INTERNATIONAL MANUFACTURING/A B INTERNATIONAL MANUFACTURING/",
            ),
            ("Acme GmbH Berlin", "ACME GMBH BERLIN/ACME GMBH BERLIN/ACME BERLIN/"),
            ("The", "THE/THE/THE/"),
        ];
        let wanted = [Company, CompanyStandard, NameDistilled, SubNameDistilled];
        check(&cases, |text| read(&Reading::default(), text, &wanted));
    }

    #[test]
    fn other_scripts_lose_their_legal_forms_and_can_be_translated() {
        let pairs = [("東芝", "Toshiba Corp"), ("Big Blue Inc", "IBM")];
        let translations = pairs.map(|(name, translation)| (name.into(), translation.into())).into();
        let reading = Reading { translations, ..Reading::default() };
        let cases = [
            ("ООО «Ромашка»", "РОМАШКА/ROMASHKA/OOO"),
            ("Общество с ограниченной ответственностью Ромашка", "РОМАШКА/ROMASHKA/OOO"),
            ("小米有限公司", "小米/XIAOMI/LTD"),
            ("(주)서울", "서울/SEOUL/LTD"),
            ("Δέλτα Α.Ε.", "ΔΕΛΤΑ/DELTA/AE"),
            ("株式会社東芝", "东芝/TOSHIBA/CORP"),
            ("東芝㈱", "东芝/TOSHIBA/CORP"),
            ("big blue", "/IBM/"),
        ];
        check(&cases, |text| read(&reading, text, &[Form::ScriptNameBare, Form::NameBare, Form::LegalForm]));
    }

    #[test]
    fn a_name_always_keeps_a_bare_part() {
        let reading = Reading::default();
        for text in jumbles(" ~ ~.~,~&~A~B~The~Ltd~NV~Co~de~ООО~株式会社~株~東~é", 10_000) {
            let found = read(&reading, &text, &[Form::Company, Form::NameDistilled]);
            assert!(found == "/" || !found.ends_with('/'), "{text:?} gives {found}");
        }
    }
}
