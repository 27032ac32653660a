//! Finding a pattern's matches.
//!
//! Where a pattern matches depends only on a value's *shape*: which of the pattern's classes each character is in.
//! A column has few shapes, so the engine runs once a shape and the positions are remembered.

use std::ops::Range;

use foldhash::HashMap;
use regex_automata::util::captures::Captures;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::{classes, parse};

const MAX_COMPILED_BYTES: usize = 32 << 20;
const MAX_SHAPES: usize = 4096;
/// Marks a byte that is not ASCII, and so has no place in a shape.
const NO_KIND: u8 = 0x80;
const ABSENT: Span = (u32::MAX, u32::MAX);

type Span = (u32, u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    First,
    All,
}

pub struct Pattern {
    hir: Hir,
    groups: Vec<Option<String>>,
    /// The groups whose positions are kept.
    width: usize,
    search: Search,
    regex: meta::Regex,
    /// Bytes of one kind are alike to the pattern.
    kinds: [u8; 256],
    kind_bits: u32,
    longest_shape: usize,
}

/// One thread's working memory for one pattern.
#[derive(Default)]
pub struct MatchCache {
    engine: Option<Box<(meta::Cache, Captures)>>,
    shapes: HashMap<u128, Range<u32>>,
    /// The groups of each match of each remembered shape, and after them those of the last other value.
    spans: Vec<Span>,
    remembered: usize,
}

#[derive(Clone, Copy)]
pub struct Match<'c>(&'c [Span]);

impl Match<'_> {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0[0].0 as usize..self.0[0].1 as usize
    }

    /// Where a group matched, if it took part.
    #[inline]
    pub fn group(self, index: usize) -> Option<Range<usize>> {
        self.0.get(index).filter(|&&span| span != ABSENT).map(|&(start, end)| start as usize..end as usize)
    }
}

impl Pattern {
    pub fn new(pattern: &str, search: Search) -> Result<Pattern, String> {
        let parse::Parsed { hir, groups } = parse::parse(pattern)?;
        // Values are short, so literal searches gain nothing, and the plain engines are the best proven.
        let config = meta::Config::new().auto_prefilter(false).dfa(false).nfa_size_limit(Some(MAX_COMPILED_BYTES));
        // `\B` also holds between the bytes of a character. The engine's own way round that takes quadratic time.
        let config = config.utf8_empty(false);
        let regex = meta::Builder::new().configure(config).build_from_hir(&hir);
        let regex = regex.map_err(|_| format!("it compiles to more than the limit of {MAX_COMPILED_BYTES} bytes"))?;
        let kinds = byte_kinds(&hir);
        let kind_bits = kinds[..128].iter().max().map_or(1, |last| last.max(&1).ilog2() + 1);
        let longest_shape = ((u128::BITS - 1) / kind_bits) as usize;
        Ok(Pattern { hir, width: groups.len(), groups, search, regex, kinds, kind_bits, longest_shape })
    }

    /// Keeps no positions for the groups after `last`.
    pub fn reading_up_to(self, last: usize) -> Pattern {
        Pattern { width: self.width.min(last + 1), ..self }
    }

    pub fn compiled_bytes(&self) -> usize {
        self.regex.memory_usage()
    }

    pub fn hir(&self) -> &Hir {
        &self.hir
    }

    pub fn groups(&self) -> &[Option<String>] {
        &self.groups
    }

    pub fn is_match(&self, text: &str, cache: &mut MatchCache) -> bool {
        let (engine, _) = self.engine(&mut cache.engine);
        match self.regex.search_half_with(engine, &Input::new(text).earliest(true)) {
            Some(end) => text.is_char_boundary(end.offset()) || self.matches(text, cache).next().is_some(),
            None => false,
        }
    }

    #[inline]
    pub fn matches<'c>(&self, text: &str, cache: &'c mut MatchCache) -> impl Iterator<Item = Match<'c>> + use<'c> {
        let shape = self.shape(text.as_bytes());
        let spans = match shape.and_then(|shape| cache.shapes.get(&shape)) {
            Some(known) => known.start as usize..known.end as usize,
            None => self.run_engine(text, shape, cache),
        };
        let (mut rest, width) = (&cache.spans[spans], self.width);
        std::iter::from_fn(move || rest.split_off(..width).map(Match))
    }

    #[inline]
    fn shape(&self, text: &[u8]) -> Option<u128> {
        if text.len() > self.longest_shape {
            return None;
        }
        // The leading 1 keeps shapes of different lengths apart.
        let (mut shape, mut seen) = (1u128, 0);
        for &byte in text {
            let kind = self.kinds[byte as usize];
            shape = shape << (self.kind_bits & 7) | u128::from(kind);
            seen |= kind;
        }
        (seen & NO_KIND == 0).then_some(shape)
    }

    fn engine<'c>(&self, slot: &'c mut Option<Box<(meta::Cache, Captures)>>) -> &'c mut (meta::Cache, Captures) {
        slot.get_or_insert_with(|| Box::new((self.regex.create_cache(), self.regex.create_captures())))
    }

    #[inline(never)]
    fn run_engine(&self, text: &str, shape: Option<u128>, cache: &mut MatchCache) -> Range<usize> {
        if cache.shapes.len() >= MAX_SHAPES {
            cache.shapes.clear();
            cache.remembered = 0;
        }
        cache.spans.truncate(cache.remembered);
        let (engine, captures) = self.engine(&mut cache.engine);
        let mut from = 0;
        while from <= text.len() {
            self.regex.search_captures_with(engine, &Input::new(text).range(from..), captures);
            let Some(found) = captures.get_match() else { break };
            if !text.is_char_boundary(found.start()) {
                from = found.start() + 1;
                continue;
            }
            let groups = (0..self.width).map(|group| captures.get_group(group));
            cache.spans.extend(groups.map(|span| span.map_or(ABSENT, |span| (span.start as u32, span.end as u32))));
            if self.search == Search::First {
                break;
            }
            // As in JavaScript, an empty match straight after another match counts.
            let step = if found.is_empty() { text[found.end()..].chars().next().map_or(1, char::len_utf8) } else { 0 };
            from = found.end() + step;
        }
        let spans = cache.remembered..cache.spans.len();
        if let Some(shape) = shape {
            cache.shapes.insert(shape, spans.start as u32..spans.end as u32);
            cache.remembered = spans.end;
        }
        spans
    }
}

/// Numbers the ASCII bytes so that two share a number only if no part of `hir` tells them apart.
fn byte_kinds(hir: &Hir) -> [u8; 256] {
    let mut sets = Vec::new();
    collect_sets(hir, &mut sets);
    sets.sort_unstable();
    sets.dedup();
    let mut kinds = [NO_KIND; 256];
    let mut first_of_kind: Vec<usize> = Vec::new();
    for (byte, kind) in kinds.iter_mut().enumerate().take(128) {
        let alike = |&other: &usize| sets.iter().all(|set| (set >> byte ^ set >> other) & 1 == 0);
        *kind = first_of_kind.iter().position(alike).unwrap_or_else(|| {
            first_of_kind.push(byte);
            first_of_kind.len() - 1
        }) as u8;
    }
    kinds
}

/// Each set of ASCII bytes that `hir` tests for, as a bit mask.
fn collect_sets(hir: &Hir, sets: &mut Vec<u128>) {
    fn mask(codes: impl Iterator<Item = u32>) -> u128 {
        codes.take_while(|&code| code < 128).fold(0, |mask, code| mask | 1 << code)
    }
    match hir.kind() {
        HirKind::Literal(literal) => sets.extend(literal.0.iter().map(|&byte| mask([byte.into()].into_iter()))),
        HirKind::Class(Class::Unicode(class)) => {
            sets.push(mask(class.iter().flat_map(|range| range.start() as u32..=range.end() as u32)));
        }
        HirKind::Class(Class::Bytes(class)) => {
            sets.push(mask(class.iter().flat_map(|range| range.start().into()..=range.end().into())));
        }
        HirKind::Look(Look::StartLF | Look::EndLF) => sets.push(1 << b'\n'),
        HirKind::Look(Look::WordAscii | Look::WordAsciiNegate) => {
            classes::posix("word").into_iter().for_each(|word| collect_sets(&Hir::class(Class::Unicode(word)), sets));
        }
        kind => kind.subs().iter().for_each(|sub| collect_sets(sub, sets)),
    }
}
