//! `parse_date`.

use std::ops::Range;

use samewise_text::date::{Date, number};
use samewise_text::unicode::nfc;

use super::{Effect, OnAscii, Params, Step};
use crate::regex::{MatchCache, Pattern, Search};

/// Two-digit years from this one up are in the 1900s. A constant, since cleaning reads no clock.
const CENTURY_PIVOT: u32 = 69;

/// Each token of an input format, in priority, with its component (year, month or day) and what it reads.
const INPUT_TOKENS: [(&str, usize, &str); 4] =
    [("YYYY", 0, r"(\d{4})"), ("YY", 0, r"(\d{2})"), ("MM", 1, r"(\d\d?)"), ("DD", 2, r"(\d\d?)")];

/// Each token of an output format, with its place in `YYYYMMDD`.
const OUTPUT_TOKENS: [(&str, Range<usize>); 3] = [("YYYY", 0..4), ("MM", 4..6), ("DD", 6..8)];

enum Output {
    Character(char),
    Digit(usize),
}

pub struct ParseDate {
    input: Pattern,
    /// The group that holds the year, the month and the day: the last of each.
    groups: [Option<usize>; 3],
    output: Vec<Output>,
}

impl ParseDate {
    pub fn new(params: &Params) -> Result<Self, String> {
        let (mut pattern, mut groups, mut group) = (String::from("^"), [None; 3], 0);
        let mut rest = params.text("input_format")?.unwrap_or("MM/DD/YYYY");
        while let Some(c) = rest.chars().next() {
            if let Some(&(token, component, digits)) = INPUT_TOKENS.iter().find(|(token, ..)| rest.starts_with(token)) {
                group += 1;
                groups[component] = Some(group);
                pattern.push_str(digits);
                rest = &rest[token.len()..];
            } else {
                pattern.push_str(&format!(r"\x{{{:X}}}", c as u32));
                rest = &rest[c.len_utf8()..];
            }
        }
        let input = Pattern::new(&(pattern + "$"), Search::First).map_err(|_| "input_format is too long")?;
        Ok(ParseDate { input, groups, output: output(params.text("output_format")?.unwrap_or("YYYYMMDD")) })
    }

    fn read(&self, value: &str, cache: &mut MatchCache) -> Option<Date> {
        let found = self.input.matches(value, cache).next()?;
        let digits = |component: usize| Some(&value.as_bytes()[found.group(self.groups[component]?)?]);
        let year = match digits(0)? {
            short @ [_, _] => number(short) + if number(short) < CENTURY_PIVOT { 2000 } else { 1900 },
            full => number(full),
        };
        Date::new(year, number(digits(1)?), number(digits(2)?))
    }
}

fn output(mut format: &str) -> Vec<Output> {
    let mut output = Vec::new();
    while let Some(c) = format.chars().next() {
        if let Some((token, digits)) = OUTPUT_TOKENS.iter().find(|(token, _)| format.starts_with(token)) {
            output.extend(digits.clone().map(Output::Digit));
            format = &format[token.len()..];
        } else {
            output.push(Output::Character(c));
            format = &format[c.len_utf8()..];
        }
    }
    output
}

impl Step for ParseDate {
    fn apply(&self, value: &str, out: &mut String, cache: &mut MatchCache) -> Effect {
        let Some(date) = self.read(&nfc(value), cache) else { return Effect::Dropped };
        let digits = date.digits();
        for piece in &self.output {
            match *piece {
                Output::Character(c) => out.push(c),
                Output::Digit(at) => out.push(char::from(digits[at] & 0x7F)),
            }
        }
        Effect::Rewritten
    }

    fn on_ascii(&self) -> OnAscii {
        OnAscii::Always
    }
}
