//! Steps that cut, pad or drop a value. Lengths are in UTF-16 code units, as in the reference.

use foldhash::HashSet;
use regex_syntax::hir::{Dot, Hir, Look, Repetition};
use samewise_text::unicode::{nfc, utf16_len};

use super::{Effect, OnAscii, Params, Step, keep_if, rewritten};
use crate::regex::MatchCache;

const MAX_PAD_LENGTH: i64 = 1_000_000;

fn whole_value(hir: Hir) -> Hir {
    Hir::concat(vec![Hir::look(Look::Start), hir, Hir::look(Look::End)])
}

/// Matches a value whose length is within the bounds.
fn length_between(min: u32, max: Option<u32>) -> Hir {
    whole_value(Hir::repetition(Repetition { min, max, greedy: true, sub: Hir::dot(Dot::AnyChar).into() }))
}

pub struct NullIf(HashSet<String>);

impl NullIf {
    pub fn new(params: &Params) -> Result<Self, String> {
        match (params.normalized_text("value")?, params.normalized_texts("values")?) {
            (Some(_), Some(_)) => Err("give value or values, not both".into()),
            (value, values) => Ok(NullIf(value.into_iter().chain(values.into_iter().flatten()).collect())),
        }
    }
}

impl Step for NullIf {
    fn apply(&self, value: &str, _: &mut String, _: &mut MatchCache) -> Effect {
        keep_if(!self.0.contains(&*nfc(value)))
    }

    fn on_ascii(&self) -> OnAscii {
        OnAscii::DropsIf(whole_value(Hir::alternation(self.0.iter().map(|v| Hir::literal(v.as_bytes())).collect())))
    }
}

pub struct PadLeft {
    length: usize,
    filler: char,
}

impl PadLeft {
    pub fn new(params: &Params) -> Result<Self, String> {
        let length = params.integer("length")?.filter(|length| (1..=MAX_PAD_LENGTH).contains(length));
        let length = length.ok_or(format!("length is required, and must be from 1 to {MAX_PAD_LENGTH}"))? as usize;
        let filler = params.normalized_text("char")?.unwrap_or_else(|| "0".into());
        let filler = filler.chars().next().filter(|_| utf16_len(&filler) == 1);
        Ok(PadLeft { length, filler: filler.ok_or("char must be one character, no higher than U+FFFF")? })
    }
}

impl Step for PadLeft {
    fn apply(&self, value: &str, out: &mut String, _: &mut MatchCache) -> Effect {
        out.extend(std::iter::repeat_n(self.filler, self.length.saturating_sub(utf16_len(value))));
        rewritten(value, out)
    }

    fn on_ascii(&self) -> OnAscii {
        OnAscii::ActsIf(length_between(0, Some(self.length as u32 - 1)))
    }
}

pub struct Substring {
    start: i64,
    length: i64,
}

impl Substring {
    /// A missing parameter is no error: like a zero, it reads nothing.
    pub fn new(params: &Params) -> Result<Self, String> {
        Ok(Substring { start: params.integer("start")?.unwrap_or(0), length: params.integer("length")?.unwrap_or(0) })
    }
}

impl Step for Substring {
    fn apply(&self, value: &str, out: &mut String, _: &mut MatchCache) -> Effect {
        let units = utf16_len(value) as i64;
        let from = if self.start > 0 { self.start - 1 } else { (units + self.start).max(0) };
        let to = match from + self.length {
            to if to < 0 => units + to,
            to => to.min(units),
        };
        if self.start == 0 || from >= to {
            return Effect::Dropped;
        }
        let (from, to) = (from as usize, to as usize);
        if units as usize == value.len() {
            return rewritten(&value[from..to], out);
        }
        // Half a surrogate pair becomes U+FFFD, as it does when JavaScript encodes it.
        let kept = char::decode_utf16(value.encode_utf16().take(to).skip(from));
        out.extend(kept.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)));
        Effect::Rewritten
    }

    fn on_ascii(&self) -> OnAscii {
        match u16::try_from(self.length) {
            Ok(length @ 1..) if self.start == 1 => {
                let (empty, longer) = (length_between(0, Some(0)), length_between(u32::from(length) + 1, None));
                OnAscii::ActsIf(Hir::alternation(vec![empty, longer]))
            }
            _ => OnAscii::Always,
        }
    }
}
