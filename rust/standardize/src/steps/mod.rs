//! The 23 step functions. Each is written once, for any text, and says what it amounts to on ASCII.

mod affixes;
mod characters;
mod date;
mod params;
mod patterns;
mod places;
mod soundex;
mod values;

use regex_syntax::hir::Hir;
use serde_json::Value;

use crate::regex::{self, MatchCache};
use params::Params;
pub use patterns::Split;

/// What a step did with one value.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Unchanged,
    /// The result is in the output buffer, which the step was given empty.
    Rewritten,
    Dropped,
}

/// What a step amounts to on ASCII text. The compiler fuses steps by this alone.
pub enum OnAscii {
    /// Each character becomes at most one ASCII character, whatever stands beside it.
    PerCharacter,
    /// The value is unchanged unless this matches.
    ActsIf(Hir),
    DropsIf(Hir),
    DropsUnless(Hir),
    Always,
}

pub trait Step: Send + Sync {
    fn apply(&self, value: &str, out: &mut String, cache: &mut MatchCache) -> Effect;
    fn on_ascii(&self) -> OnAscii;
}

/// Most steps see one value at a time. Two change how many values there are.
pub enum Function {
    Each(Box<dyn Step>),
    Split(Box<Split>),
    Coalesce(Option<String>),
}

/// A step without parameters.
struct Plain(fn(&str, &mut String) -> Effect, fn() -> OnAscii);

impl Step for Plain {
    fn apply(&self, value: &str, out: &mut String, _: &mut MatchCache) -> Effect {
        self.0(value, out)
    }

    fn on_ascii(&self) -> OnAscii {
        self.1()
    }
}

fn each(step: impl Step + 'static) -> Result<Function, String> {
    Ok(Function::Each(Box::new(step)))
}

fn per_character(apply: fn(&str, &mut String) -> Effect) -> Result<Function, String> {
    each(Plain(apply, || OnAscii::PerCharacter))
}

fn always(apply: fn(&str, &mut String) -> Effect) -> Result<Function, String> {
    each(Plain(apply, || OnAscii::Always))
}

fn acts_if(pattern: &str) -> OnAscii {
    OnAscii::ActsIf(regex::own(pattern))
}

type Builder = fn(&Params) -> Result<Function, String>;

const FUNCTIONS: [(&str, Builder); 23] = [
    ("coalesce", |params| Ok(Function::Coalesce(params.normalized_text("default")?))),
    ("extract_regex", |params| each(patterns::Extract::new(params)?)),
    ("filter_regex", |params| each(patterns::Filter::new(params)?)),
    ("null_if", |params| each(values::NullIf::new(params)?)),
    ("pad_left", |params| each(values::PadLeft::new(params)?)),
    ("parse_date", |params| each(date::ParseDate::new(params)?)),
    ("phonetic", |params| soundex::check_algorithm(params).and_then(|()| always(soundex::soundex))),
    ("remove_accents", |_| per_character(characters::remove_accents)),
    ("remove_affixes", |_| each(Plain(affixes::remove_affixes, affixes::on_ascii))),
    ("remove_dashes", |_| per_character(characters::remove_dashes)),
    ("remove_non_ascii", |_| per_character(characters::remove_non_ascii)),
    ("remove_punctuation", |_| per_character(characters::remove_punctuation)),
    ("replace_regex", |params| each(patterns::Replace::new(params)?)),
    ("replace_separators_with_spaces", |_| per_character(characters::replace_separators)),
    ("split_on", |params| Ok(Function::Split(Box::new(Split::new(params)?)))),
    ("squash_spaces", |_| each(Plain(characters::squash_spaces, || acts_if(characters::UNSQUASHED)))),
    ("state_code", |_| always(places::state_code)),
    ("substring", |params| each(values::Substring::new(params)?)),
    ("to_lower_case", |_| per_character(characters::to_lower_case)),
    ("to_upper_case", |_| per_character(characters::to_upper_case)),
    ("trim_whitespace", |_| each(Plain(characters::trim_whitespace, || acts_if(characters::UNTRIMMED)))),
    ("usps_street_name", |_| always(places::usps_street_name)),
    ("zip3", |_| always(places::zip3)),
];

/// Builds the step at `index` of a list, and gives the bytes that its patterns take.
///
/// An error names the step, the cause and what is allowed.
pub fn build(index: usize, step: &Value) -> Result<(Function, usize), String> {
    let place = format!("step {}", index + 1);
    let Some((keys, name)) = step.as_object().zip(step["function"].as_str()) else {
        return Err(format!("{place}: a step must be a mapping with a function, such as {{function: to_upper_case}}"));
    };
    let Some((_, builder)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
        let known = FUNCTIONS.map(|(known, _)| known).join(", ");
        return Err(format!("{place}: unknown function {name:?}; the functions are {known}"));
    };
    let function = match keys.keys().find(|key| !["function", "params"].contains(&key.as_str())) {
        Some(key) => Err(format!("unknown key {key:?}; a step has only function and params")),
        None => Params::new(keys.get("params")).and_then(|params| Ok((builder(&params)?, params.pattern_bytes()))),
    };
    function.map_err(|cause| format!("{place} ({name}): {cause}"))
}

fn rewritten(text: &str, out: &mut String) -> Effect {
    out.push_str(text);
    Effect::Rewritten
}

fn keep_if(keep: bool) -> Effect {
    if keep { Effect::Unchanged } else { Effect::Dropped }
}
