//! The four steps that take a regular expression. Each looks at the NFC form of its input.

use regex_syntax::hir::{Hir, HirKind};
use samewise_text::texts::Texts;
use samewise_text::unicode::nfc;

use super::{Effect, OnAscii, Params, Step, keep_if, rewritten};
use crate::MAX_VALUE_BYTES;
use crate::regex::{MatchCache, Pattern, Search, Template};

pub struct Filter(Pattern);

impl Filter {
    pub fn new(params: &Params) -> Result<Self, String> {
        params.pattern("pattern", Search::First).map(Filter)
    }
}

impl Step for Filter {
    fn apply(&self, value: &str, _: &mut String, cache: &mut MatchCache) -> Effect {
        keep_if(self.0.is_match(&nfc(value), cache))
    }

    fn on_ascii(&self) -> OnAscii {
        OnAscii::DropsUnless(self.0.hir().clone())
    }
}

pub struct Extract(Pattern);

impl Extract {
    pub fn new(params: &Params) -> Result<Self, String> {
        params.pattern("pattern", Search::First).map(Extract)
    }
}

impl Step for Extract {
    fn apply(&self, value: &str, out: &mut String, cache: &mut MatchCache) -> Effect {
        let value = nfc(value);
        match self.0.matches(&value, cache).next().map(|found| found.group(1).unwrap_or(found.range())) {
            Some(picked) if !picked.is_empty() => rewritten(&value[picked], out),
            _ => Effect::Dropped,
        }
    }

    fn on_ascii(&self) -> OnAscii {
        OnAscii::Always
    }
}

pub struct Replace {
    pattern: Pattern,
    template: Template,
}

impl Replace {
    pub fn new(params: &Params) -> Result<Self, String> {
        let pattern = params.pattern("pattern", Search::All)?;
        let template = Template::new(&params.normalized_text("replacement")?.unwrap_or_default(), pattern.groups());
        Ok(Replace { pattern: pattern.reading_up_to(template.last_group()), template })
    }
}

impl Step for Replace {
    fn apply(&self, value: &str, out: &mut String, cache: &mut MatchCache) -> Effect {
        let value = nfc(value);
        let mut copied = 0;
        for found in self.pattern.matches(&value, cache) {
            out.push_str(&value[copied..found.range().start]);
            copied = found.range().end;
            for piece in self.template.expand(&value, found) {
                out.push_str(piece);
                if out.len() > MAX_VALUE_BYTES {
                    return Effect::Dropped;
                }
            }
        }
        rewritten(&value[copied..], out)
    }

    fn on_ascii(&self) -> OnAscii {
        let hir = self.pattern.hir();
        let per_character = match (self.template.constant(), hir.kind()) {
            (Some(""), HirKind::Repetition(run)) => run.min == 1 && is_one_character(&run.sub),
            (Some(replacement), _) => replacement.len() <= 1 && is_one_character(hir),
            (None, _) => false,
        };
        if per_character { OnAscii::PerCharacter } else { OnAscii::ActsIf(hir.clone()) }
    }
}

fn is_one_character(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Class(_) => true,
        HirKind::Literal(literal) => literal.0.len() == 1,
        _ => false,
    }
}

pub struct Split {
    delimiter: Pattern,
    include_original: bool,
}

impl Split {
    pub fn new(params: &Params) -> Result<Self, String> {
        let delimiter = params.pattern("delimiter", Search::All)?.reading_up_to(0);
        if delimiter.is_match("", &mut MatchCache::default()) {
            return Err("delimiter matches the empty string; write + in place of * or ?".into());
        }
        Ok(Split { delimiter, include_original: params.flag("include_original")? })
    }

    /// Appends the parts of `value`, or the value itself if it has fewer than two.
    pub fn apply(&self, value: &str, out: &mut Texts, cache: &mut MatchCache) {
        let value = nfc(value);
        let delimiters = self.delimiter.matches(&value, cache).map(|found| found.range());
        let mut start = 0;
        let mut parts = delimiters
            .chain(std::iter::once(value.len()..value.len()))
            .map(|delimiter| &value[std::mem::replace(&mut start, delimiter.end)..delimiter.start])
            .filter(|part| !part.is_empty());
        let Some(first_two) = parts.next().zip(parts.next()) else { return out.push(value.as_bytes()) };
        if self.include_original {
            out.push(value.as_bytes());
        }
        <[&str; 2]>::from(first_two).into_iter().chain(parts).for_each(|part| out.push(part.as_bytes()));
    }
}
