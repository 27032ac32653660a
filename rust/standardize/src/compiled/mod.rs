//! Running a step list fast.
//!
//! On ASCII, most steps either map single characters or leave nearly every value alone. So one pass over a value can
//! apply all the maps, as one byte table, while one automaton works out whether any other step would act. Only that
//! step is then run, and the pass repeats for the steps after it. Other text goes a step at a time until it is ASCII.

mod column;
mod detector;
mod growth;
mod runner;
mod shifts;
mod stage;

use std::sync::OnceLock;

pub use column::ColumnCleaner;
pub use detector::Watch;
pub use growth::{Growth, Overgrown};
pub use runner::{Outcome, Runner};

use crate::regex::MatchCache;
use crate::steps::{Effect, Function, OnAscii, Step};
use detector::Detector;

/// What each ASCII byte becomes. `None` deletes it.
type ByteMap = [Option<u8>; 128];

/// A step and its fused form, which is worked out when first needed and then shared by all threads.
pub struct CompiledStep {
    pub function: Function,
    fused: OnceLock<Fused>,
}

enum Fused {
    Map(Box<ByteMap>),
    Guarded(Box<Guard>),
    Opaque,
}

/// Tells whether a step would touch a value, without running it.
struct Guard {
    detector: Detector,
    fires_on_match: bool,
    drops: bool,
}

impl CompiledStep {
    pub fn new(function: Function) -> Self {
        CompiledStep { function, fused: OnceLock::new() }
    }

    fn each(&self) -> Option<&dyn Step> {
        match &self.function {
            Function::Each(step) => Some(&**step),
            _ => None,
        }
    }

    fn fused(&self) -> &Fused {
        self.fused.get_or_init(|| self.each().map_or(Fused::Opaque, fuse))
    }
}

fn fuse(step: &dyn Step) -> Fused {
    let (hir, fires_on_match, drops) = match step.on_ascii() {
        OnAscii::PerCharacter => return Fused::Map(byte_map(step).into()),
        OnAscii::Always => return Fused::Opaque,
        OnAscii::ActsIf(hir) => (hir, true, false),
        OnAscii::DropsIf(hir) => (hir, true, true),
        OnAscii::DropsUnless(hir) => (hir, false, true),
    };
    let guard = Detector::new(&hir).map(|detector| Guard { detector, fires_on_match, drops });
    guard.map_or(Fused::Opaque, |guard| Fused::Guarded(guard.into()))
}

/// Learns a step's table by running it, so that the two cannot differ.
fn byte_map(step: &dyn Step) -> ByteMap {
    let (mut out, mut cache) = (String::new(), MatchCache::default());
    std::array::from_fn(|byte| {
        out.clear();
        match step.apply(char::from(byte as u8).encode_utf8(&mut [0; 4]), &mut out, &mut cache) {
            Effect::Rewritten => out.bytes().next(),
            _ => Some(byte as u8),
        }
    })
}
