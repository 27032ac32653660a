//! An address, given as lines, as parts or in one cell.

mod numbers;
mod street;
#[cfg(test)]
mod tests;
mod vocabulary;
mod whereabouts;
mod whole;

use vocabulary::*;
use whole::Locality;

use super::placeholder::{Field, is_missing, is_repeated, without_float_tail};
use super::recall::Recall;
use super::words::{Gap, Kind, Word, Words};
use crate::attribute::{Attribute, Raw};
use crate::record::{Form, RecordWriter};

const LINES: [Attribute; 4] = [Attribute::Address1, Attribute::Address2, Attribute::Address3, Attribute::Address4];
const DISTILLED: [Form; 3] = [Form::Line1Distilled, Form::Line2Distilled, Form::Line3Distilled];
const PLACES: [(Attribute, Form); 5] = [
    (Attribute::City, Form::City),
    (Attribute::SubAdminArea, Form::SubAdminArea),
    (Attribute::AdminArea, Form::AdminArea),
    (Attribute::PostalCode, Form::PostalCode),
    (Attribute::Country, Form::Country),
];

#[derive(Default)]
pub struct Addresses {
    lines: Words,
    /// How many blank lines come before each line that has words.
    blanks: Vec<usize>,
    cell: Words,
    places: [Recall; PLACES.len()],
}

impl Addresses {
    /// Starts to fetch what `prepare` will look up.
    #[inline]
    pub fn prefetch(&self, raw: &Raw) {
        for ((attribute, _), recall) in PLACES.iter().zip(&self.places) {
            recall.prefetch(raw[*attribute].as_bytes());
        }
    }

    pub fn prepare(&mut self, raw: &Raw, out: &mut RecordWriter) {
        self.read_locality(raw, out);
        self.read_lines(raw);
        self.read_whole(raw, out);
        numbers::tidy(&mut self.lines);
        pad_zip_code(out);
        if self.lines.list.is_empty() {
            return;
        }
        numbers::mark_labelled(&mut self.lines);
        let premise = numbers::mark_premise(&mut self.lines, out.get(Form::Country) == b"CA");
        let street = street::mark(&mut self.lines.list, premise);
        self.write_lines(out);

        let words = &self.lines;
        let first_of = |roles: [Kind; 2]| roles.into_iter().find_map(|role| run_of(&words.list, role));
        if let Some(premise) = first_of([IS_PREMISE, IS_BOX]) {
            out.write(Form::Premise, |text| {
                if premise[0].is(IS_BOX) {
                    text.extend_from_slice(b"BOX ");
                }
                words.write(premise, text);
            });
        }
        if let Some(unit) = first_of([IS_UNIT, IS_PART]) {
            out.write(Form::Unit, |text| words.write(unit, text));
        }
        out.write(Form::Whereabouts, |text| whereabouts::write(words, &street, text));
        let street = &words.list[street];
        out.write(Form::Street, |text| words.write(street.iter().filter(|word| !word.is(IS_NOISE)), text));
        out.write(Form::StreetType, |text| words.write(street.iter().filter(|word| word.is(IS_TYPE)), text));
    }

    fn read_locality(&mut self, raw: &Raw, out: &mut RecordWriter) {
        for ((attribute, form), recall) in PLACES.into_iter().zip(&mut self.places) {
            let (cell, words) = (raw[attribute], &mut self.cell);
            if cell.is_empty() {
                continue;
            }
            let push = |text: &mut Vec<u8>| {
                words.read(without_float_tail(cell));
                if matches!(form, Form::City | Form::SubAdminArea) {
                    WORDS.mark(words);
                }
                push_place(form, words, &words.list, text);
            };
            out.write(form, |text| recall.push(cell.as_bytes(), text, push));
        }
    }

    /// Gathers the lines in the order that they would be written.
    fn read_lines(&mut self, raw: &Raw) {
        use Attribute::*;
        self.lines.clear();
        self.blanks.clear();
        let has_parts = [StreetNumber, StreetName, Unit, PoBox].iter().any(|&part| !raw[part].is_empty());
        let street = if raw[StreetName].is_empty() { Address1 } else { StreetName };
        if has_parts {
            self.read_street(without_float_tail(raw[StreetNumber]), raw[street]);
            self.push_labelled("UNIT", UNIT | PART | SIDE, without_float_tail(raw[Unit]));
            self.push_labelled("BOX", BOX, without_float_tail(raw[PoBox]));
        }
        let mut blanks = 0;
        for line in LINES.into_iter().chain([DependentLocality]).filter(|&line| !has_parts || line != street) {
            let before = self.lines.list.len();
            if self.push(raw[line], Gap::Line) {
                let added = self.lines.list[before..].iter().filter(|word| word.gap == Gap::Line).count();
                self.blanks.extend((0..added).map(|_| std::mem::take(&mut blanks)));
            } else if !has_parts {
                blanks += 1;
            }
        }
        WORDS.mark(&mut self.lines);
    }

    /// Takes from a whole address whatever the other columns have not given.
    fn read_whole(&mut self, raw: &Raw, out: &mut RecordWriter) {
        use Attribute::*;
        let others = [City, PostalCode, StreetNumber, StreetName, Unit, PoBox, Address2, Address3, Address4];

        if !raw[FullAddress].is_empty() {
            self.cell.read(raw[FullAddress]);
            if !is_missing(&self.cell.text, Field::Address) {
                WORDS.mark(&mut self.cell);
                let locality = Locality::find(&self.cell);
                take_locality(&mut self.cell, locality, out);
                if self.lines.list.is_empty() {
                    std::mem::swap(&mut self.lines, &mut self.cell);
                    self.blanks.clear();
                }
            }
        } else if !self.lines.list.is_empty() && others.iter().all(|&other| raw[other].is_empty()) {
            // A lone line may be a whole address, but only a postal code or a region proves it.
            let locality = Locality::find(&self.lines);
            if !locality.postal_code.is_empty() || !locality.region.is_empty() {
                take_locality(&mut self.lines, locality, out);
            }
        }
    }

    /// Adds the words of `cell`, unless it is a placeholder, and says whether it did.
    #[inline]
    fn push(&mut self, cell: &str, gap: Gap) -> bool {
        if cell.is_empty() {
            return false;
        }
        let (words, letters) = (self.lines.list.len(), self.lines.text.len());
        self.lines.push(cell, gap);
        let is_kept = !is_missing(&self.lines.text[letters..], Field::Address);
        if !is_kept {
            self.lines.list.truncate(words);
            self.lines.text.truncate(letters);
        }
        is_kept
    }

    /// The number goes where the street's language puts it, unless the street already has it.
    fn read_street(&mut self, number: &str, street: &str) {
        let repeats =
            street.strip_prefix(number).is_some_and(|rest| rest.starts_with([' ', ',']) && rest.trim().contains(' '));
        self.cell.read(street);
        WORDS.mark(&mut self.cell);
        numbers::tidy(&mut self.cell);
        let words = &self.cell.list;
        let number_last = words.get(street::following_type(words).unwrap_or(0)).is_some_and(|it| it.is(NUMBER_LAST));
        let number = if repeats { "" } else { number };
        let (first, second) = if number_last { (street, number) } else { (number, street) };
        let gap = if self.push(first, Gap::Line) { Gap::Space } else { Gap::Line };
        self.push(second, gap);
    }

    /// Adds `cell` as a line, after `label` unless it starts with a word of that `kind`.
    fn push_labelled(&mut self, label: &str, kind: Kind, cell: &str) {
        if cell.is_empty() {
            return;
        }
        self.cell.read(cell);
        if is_missing(&self.cell.text, Field::Address) {
            return;
        }
        WORDS.mark(&mut self.cell);
        numbers::tidy(&mut self.cell);
        let is_labelled = self.cell.list.iter().any(|word| word.is(kind));
        if !is_labelled {
            self.lines.push(label, Gap::Line);
        }
        self.lines.push(cell, if is_labelled { Gap::Line } else { Gap::Space });
    }

    fn write_lines(&self, out: &mut RecordWriter) {
        let words = &self.lines;
        let mut place = 0;
        let lines = words.list.chunk_by(|_, next| next.gap < Gap::Line).enumerate().map(move |(index, line)| {
            place += self.blanks.get(index).unwrap_or(&0) + usize::from(index > 0);
            (place, line)
        });
        out.write(Form::Lines, |text| {
            let mut written = 0;
            for (place, line) in lines.clone() {
                text.extend((written..place).map(|_| b'|'));
                written = place;
                write_line(words, line, text);
            }
        });
        let mut start = 0;
        for (place, line) in lines {
            let is_last = place >= DISTILLED.len() - 1;
            let line = if is_last { &words.list[start..] } else { line };
            let form = DISTILLED[place.min(DISTILLED.len() - 1)];
            out.write(form, |text| words.write(line.iter().filter(|word| !word.is(IS_NOISE)), text));
            if is_last {
                break;
            }
            start += line.len();
        }
    }
}

/// Writes a line, in which `Flat 4`, `Apt 4` and `#4` are all `UNIT 4`.
fn write_line(words: &Words, line: &[Word], text: &mut Vec<u8>) {
    let mut in_unit = false;
    for (at, word) in line.iter().enumerate() {
        if at > 0 {
            text.push(b' ');
        }
        let is_label = word.is(IS_LABEL) && word.is(UNIT);
        if word.is(IS_UNIT) && !in_unit {
            text.extend_from_slice(b"UNIT ");
        }
        text.extend_from_slice(if is_label { b"UNIT" } else { words.standard(word) });
        in_unit = is_label || word.is(IS_UNIT);
    }
}

/// The first run of words that have `role`.
#[inline]
fn run_of(list: &[Word], role: Kind) -> Option<&[Word]> {
    let run = &list[list.iter().position(|word| word.is(role))?..];
    Some(&run[..run.iter().take_while(|word| word.is(role)).count()])
}

/// Writes the parts that no column of their own has given, and breaks what is left into lines.
fn take_locality(words: &mut Words, locality: Locality, out: &mut RecordWriter) {
    let parts = [
        (Form::City, locality.city),
        (Form::AdminArea, locality.region),
        (Form::AdminArea, locality.district),
        (Form::PostalCode, locality.postal_code),
        (Form::Country, locality.country),
    ];
    for (form, range) in parts {
        if out.get(form).is_empty() {
            out.write(form, |text| push_place(form, words, &words.list[range], text));
        }
    }
    let list = &mut words.list;
    list.truncate(locality.lines);
    for at in 1..list.len() {
        let is_lone_number = |at: usize| {
            list[at].has_digit && numbers::previous(list, at).is_none() && numbers::next(list, at).is_none()
        };
        let is_numbered = numbers::next(list, at).is_some_and(|next| next.has_digit || next.is_letter());
        let after_label = list[at - 1].is(UNIT | PART | BOX);
        let starts_unit =
            list[at].is(UNIT | BOX) && is_numbered || list[at].hashed && !after_label && list[0].has_digit;
        // The comma of `12, rue de la Paix` or `Calle Mayor, 5` ends no line.
        if starts_unit || list[at].gap == Gap::Comma && !is_lone_number(at - 1) && !is_lone_number(at) {
            list[at].gap = Gap::Line;
        }
    }
}

fn push_place(form: Form, words: &Words, run: &[Word], text: &mut Vec<u8>) {
    let letters = words.letters(run);
    if form == Form::PostalCode {
        return text.extend_from_slice(postal_code(words, run));
    }
    if is_missing(letters, Field::Address) {
        return;
    }
    let code = match (form, letters) {
        (Form::Country, b"UK") => Some(&b"GB"[..]),
        (Form::Country | Form::AdminArea, [_, _]) => Some(letters),
        (Form::Country, _) => COUNTRIES.get(letters),
        (Form::AdminArea, _) => REGIONS.get(letters),
        _ => None,
    };
    match (code, run) {
        (Some(code), _) => text.extend_from_slice(code),
        // O Fallon is O'Fallon.
        (None, [first, _, ..]) if words.typed(first) == b"O" => {
            text.push(b'O');
            words.write(&run[1..], text);
        }
        (None, _) => words.write(run, text),
    }
}

/// The code without the country of `D-10115` or an empty ZIP+4, and nothing if it is a placeholder.
fn postal_code<'w>(words: &'w Words, run: &[Word]) -> &'w [u8] {
    let code = match run {
        [country, code, ..] if !country.has_digit && country.len() <= 2 && code.gap == Gap::Hyphen => &run[1..],
        _ => run,
    };
    let letters = words.letters(code);
    let letters = letters.strip_suffix(b"0000").filter(|zip| zip.len() == 5).unwrap_or(letters);
    let is_filler = letters.len() > 5 && is_repeated(letters) || is_missing(letters, Field::PostalCode);
    if is_filler || !code.iter().any(|word| word.has_digit) { &[] } else { letters }
}

/// Gives back the leading zeros that a ZIP code loses by being stored as a number.
fn pad_zip_code(out: &mut RecordWriter) {
    const ZERO_STATES: [&[u8]; 9] = [b"CT", b"MA", b"ME", b"NH", b"NJ", b"PR", b"RI", b"VI", b"VT"];
    let code = out.get(Form::PostalCode);
    let len = match code.len() {
        3 | 4 => 5,
        8 => 9,
        _ => return,
    };
    // Brazil's codes have eight digits, and two of its states share these abbreviations.
    let country = out.get(Form::Country);
    let is_american = country == b"US" || country.is_empty() && len == 5;
    if is_american && ZERO_STATES.contains(&out.get(Form::AdminArea)) && code.iter().all(u8::is_ascii_digit) {
        let mut padded = [b'0'; 9];
        padded[len - code.len()..len].copy_from_slice(code);
        out.set(Form::PostalCode, &padded[..len]);
    }
}
