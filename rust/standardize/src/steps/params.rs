//! Reading a step's parameters. Nothing is coerced, and unknown names are ignored, as in the reference.

use std::cell::Cell;

use samewise_text::unicode::nfc;
use serde_json::{Map, Value};

use crate::regex::{Pattern, Search};

const MAX_PARAMS: usize = 16;

pub struct Params<'a>(Option<&'a Map<String, Value>>, Cell<usize>);

type Result<T> = std::result::Result<T, String>;

impl<'a> Params<'a> {
    pub fn new(params: Option<&'a Value>) -> Result<Self> {
        let Some(params) = params else { return Ok(Params(None, Cell::new(0))) };
        let mapping = params.as_object().ok_or("params must be a mapping; leave it out if there are none")?;
        if mapping.len() > MAX_PARAMS {
            return Err(format!("there are {} params, and at most {MAX_PARAMS} are allowed", mapping.len()));
        }
        if holds_private_key(params) {
            return Err("a param looks like a private key, which must not be in a config".into());
        }
        Ok(Params(Some(mapping), Cell::new(0)))
    }

    fn get<T>(&self, name: &str, kind: &str, read: impl Fn(&'a Value) -> Option<T>) -> Result<Option<T>> {
        let value = self.0.and_then(|params| params.get(name));
        value.map(|value| read(value).ok_or(format!("{name} must be {kind}, not {}", describe(value)))).transpose()
    }

    pub fn text(&self, name: &str) -> Result<Option<&'a str>> {
        self.get(name, "text (in quotes)", Value::as_str)
    }

    pub fn normalized_text(&self, name: &str) -> Result<Option<String>> {
        Ok(self.text(name)?.map(|text| nfc(text).into_owned()))
    }

    pub fn normalized_texts(&self, name: &str) -> Result<Option<Vec<String>>> {
        self.get(name, "a list of text (each in quotes)", |list| {
            list.as_array()?.iter().map(|item| Some(nfc(item.as_str()?).into_owned())).collect()
        })
    }

    /// JavaScript has one kind of number, so `9.0` is whole.
    pub fn integer(&self, name: &str) -> Result<Option<i64>> {
        const LARGEST: f64 = (1u64 << 53) as f64;
        self.get(name, "a whole number", |number| {
            number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < LARGEST).map(|number| number as i64)
        })
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.get(name, "true or false", Value::as_bool)?.unwrap_or(false))
    }

    pub fn pattern(&self, name: &str, search: Search) -> Result<Pattern> {
        let pattern = self.text(name)?.ok_or(format!("{name} is required, and must be an RE2 regular expression"))?;
        Pattern::new(pattern, search)
            .inspect(|pattern| self.1.set(self.1.get() + pattern.compiled_bytes()))
            .map_err(|cause| format!("{name} is not a usable RE2 expression: {cause}"))
    }

    /// The memory of the patterns that have been read.
    pub fn pattern_bytes(&self) -> usize {
        self.1.get()
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => if number.is_f64() { "a number with a fraction" } else { "a number" }.into(),
        Value::String(_) => "text".into(),
        Value::Object(_) => "a mapping".into(),
        Value::Array(items) => match items.iter().find(|item| !item.is_string()) {
            Some(item) => format!("a list that holds {}", describe(item)),
            None => "a list".into(),
        },
    }
}

fn holds_private_key(value: &Value) -> bool {
    match value {
        Value::String(text) => text
            .split("-----BEGIN ")
            .skip(1)
            .any(|block| block.split_once("-----").is_some_and(|(label, _)| label.contains("PRIVATE KEY"))),
        Value::Array(items) => items.iter().any(holds_private_key),
        Value::Object(mapping) => mapping.values().any(holds_private_key),
        _ => false,
    }
}
