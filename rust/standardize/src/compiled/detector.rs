//! A pattern as an automaton that is fed ASCII one byte at a time.

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;
use regex_syntax::hir::Hir;

use crate::regex::{self, Pattern, Search};

/// A pattern that needs more is run by the regex engine instead.
const MAX_BYTES: usize = 1 << 20;

pub struct Detector(dense::DFA<Vec<u32>>);

/// How far a detector has got with a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Progress {
    Reading(StateID),
    Settled { matched: bool },
}

impl Detector {
    pub fn new(hir: &Hir) -> Option<Detector> {
        let config = thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_BYTES));
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&regex::for_ascii(hir)).ok()?;
        let config = dense::Config::new()
            .start_kind(StartKind::Unanchored)
            .accelerate(false)
            .dfa_size_limit(Some(MAX_BYTES))
            .determinize_size_limit(Some(MAX_BYTES));
        dense::Builder::new().configure(config).build_from_nfa(&nfa).ok().map(Detector)
    }

    pub fn start(&self) -> Progress {
        self.progress(self.0.start_state(&start::Config::new()).expect("an unanchored start was built"))
    }

    pub fn advance(&self, progress: Progress, byte: u8) -> Progress {
        match progress {
            Progress::Reading(state) => self.progress(self.0.next_state(state, byte)),
            settled => settled,
        }
    }

    /// Whether the pattern has matched, if the value ends here.
    pub fn matched(&self, progress: Progress) -> bool {
        match progress {
            Progress::Reading(state) => self.0.is_match_state(self.0.next_eoi_state(state)),
            Progress::Settled { matched } => matched,
        }
    }

    fn progress(&self, state: StateID) -> Progress {
        let matched = self.0.is_match_state(state);
        if matched || self.0.is_dead_state(state) { Progress::Settled { matched } } else { Progress::Reading(state) }
    }
}

/// A pattern whose matches among the raw cells are counted, in the pass that cleans them.
pub struct Watch {
    pub(super) pattern: Pattern,
    pub(super) detector: Detector,
}

impl Watch {
    pub fn new(pattern: &str) -> Result<Watch, String> {
        let pattern = Pattern::new(pattern, Search::First)?;
        Ok(Watch { detector: Detector::new(pattern.hir()).ok_or("a watched pattern is too large")?, pattern })
    }
}
