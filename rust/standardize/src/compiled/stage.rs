//! One pass over an ASCII value for a run of steps.
//!
//! The automaton is the product of the steps' detectors, each of which sees the value through the maps before it.
//! The whole product could be huge, so only the states that the data reaches are built.

use foldhash::HashMap;

use super::detector::{Detector, Progress, Watch};
use super::shifts::Shifts;
use super::{ByteMap, CompiledStep, Fused, Guard};

const MAX_STATES: usize = 16_384;
const MAX_GUARDS: usize = 32;

/// A state's row holds a transition for each ASCII byte, and then these.
const NOT_ASCII: usize = 128;
/// Leads back to the same state, for a value that has ended while others are still being read.
const PAST_END: usize = 129;
const VERDICT: usize = 130;
const WATCHED: usize = 131;
const ROW: usize = 132;

/// The row of zeros that every transition leads to until it is learned. It leads only to itself.
const UNKNOWN: u32 = 0;
const START: u32 = ROW as u32;

/// A verdict is a step's index and one of these.
const KEEP: u32 = 1;
const DROP: u32 = 2;
const RUN_LAST: u32 = 3;
const RUN_EARLIER: u32 = 4;
const KIND_BITS: u32 = 3;

/// How many values are read side by side, and the longest that can be.
pub const LANES: usize = 8;
pub const LANE_BYTES: usize = 64;

/// A value with whatever follows it, and its length.
pub type Window<'a> = (&'a [u8; LANE_BYTES], u8);

pub enum Verdict {
    /// The result is the first `len` bytes of the output.
    Keep {
        len: usize,
    },
    Drop {
        step: usize,
    },
    /// This step must run, on the first `len` bytes of the output.
    Run {
        step: usize,
        len: usize,
    },
    /// The value is not ASCII, or the automaton is full.
    Unfit,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(align(4))]
struct ByteEntry {
    column: u8,
    mapped: u8,
    kept: u8,
}

type ByteTable = [ByteEntry; 256];

fn byte_table(map: &ByteMap) -> Box<ByteTable> {
    Box::new(std::array::from_fn(|byte| {
        let mapped = map.get(byte).copied().flatten();
        ByteEntry { column: byte.min(NOT_ASCII) as u8, mapped: mapped.unwrap_or(0), kept: mapped.is_some().into() }
    }))
}

struct GuardedStep<'p> {
    step: usize,
    guard: &'p Guard,
    /// The maps that come before the step.
    view: Box<ByteTable>,
    /// Whether the maps after the step change nothing, so that a scan leaves just what the step is given.
    sees_last: bool,
}

pub struct Stage<'p> {
    guards: Vec<GuardedStep<'p>>,
    watches: &'p [Watch],
    map: ByteMap,
    table: Box<ByteTable>,
    /// The verdict when no guard fires.
    otherwise: u32,
    rows: Vec<u32>,
    /// Each state's progress in the guards, then in the watches.
    states: Vec<Box<[Progress]>>,
    row_of: HashMap<Box<[Progress]>, u32>,
}

impl<'p> Stage<'p> {
    /// Fuses the steps from `first` up to one that must always run, or that splits or coalesces.
    pub fn new(steps: &'p [CompiledStep], first: usize, watches: &'p [Watch]) -> Self {
        let mut map: ByteMap = std::array::from_fn(|byte| Some(byte as u8));
        let (mut guards, mut otherwise) = (Vec::new(), KEEP);
        for (step, compiled) in steps.iter().enumerate().skip(first).take_while(|(_, step)| step.each().is_some()) {
            match compiled.fused() {
                Fused::Map(next) => map = map.map(|byte| next[usize::from(byte?)]),
                Fused::Guarded(guard) if guards.len() < MAX_GUARDS => {
                    guards.push(GuardedStep { step, guard, view: byte_table(&map), sees_last: false });
                }
                _ => {
                    otherwise = (step as u32) << KIND_BITS | RUN_LAST;
                    break;
                }
            }
        }
        let table = byte_table(&map);
        guards.iter_mut().for_each(|guarded| guarded.sees_last = guarded.view == table);
        let (rows, states) = (vec![UNKNOWN; ROW], vec![Box::default()]);
        let mut stage = Stage { guards, watches, map, table, otherwise, rows, states, row_of: HashMap::default() };
        stage.add_state(stage.detectors().map(Detector::start).collect());
        stage
    }

    /// Maps `value` into `out`, which is as long. Also gives the watches that match, as bits.
    #[inline(always)]
    pub fn scan(&mut self, value: &[u8], out: &mut [u8]) -> (Verdict, u32) {
        let (rows, table) = (self.rows.as_slice(), &*self.table);
        let (mut state, mut len) = (START as usize, 0);
        for &byte in value {
            let entry = &table[usize::from(byte)];
            out[len] = entry.mapped;
            len += usize::from(entry.kept);
            // SAFETY: a state is the start of a row, and a column is less than `ROW`. Adding the column first takes
            // it out of the chain from one state to the next, which is what this loop waits for.
            state = unsafe { *rows.as_ptr().add(usize::from(entry.column)).add(state) } as usize;
        }
        if state == UNKNOWN as usize {
            state = self.learn(value) as usize;
        }
        let verdict = self.rows[state + VERDICT];
        let index = (verdict >> KIND_BITS) as usize;
        let verdict = match verdict & ((1 << KIND_BITS) - 1) {
            KEEP => Verdict::Keep { len },
            DROP => Verdict::Drop { step: index },
            RUN_LAST => Verdict::Run { step: index, len },
            RUN_EARLIER => self.guards[index].map_again(value, out),
            _ => Verdict::Unfit,
        };
        (verdict, self.rows[state + WATCHED])
    }

    /// The maps as shifts, if they have that form and no step must always run.
    pub fn shifts(&self) -> Option<Shifts> {
        Shifts::of(&self.map).filter(|_| self.otherwise == KEEP)
    }

    /// Tells, as bits, which values need nothing but the maps, not even a watch's count.
    ///
    /// A lone scan waits for each state before it can look up the next. These fill each other's waits, and all read as
    /// far as the longest, so that no branch depends on the other lengths.
    #[inline(always)]
    pub fn scan_together(&self, values: &[Window; LANES], columns: &mut [[u8; LANE_BYTES]; LANES]) -> u64 {
        let mut longest = 0;
        for lane in 0..LANES {
            columns[lane] = columns_of(values[lane]);
            longest = longest.max(values[lane].1);
        }
        let (rows, mut states) = (self.rows.as_slice(), [START; LANES]);
        #[allow(clippy::needless_range_loop)] // `at` is a place within each lane
        for at in 0..usize::from(longest).min(LANE_BYTES) {
            for lane in 0..LANES {
                // SAFETY: a state is the start of a row, and a column is less than `ROW`.
                states[lane] = unsafe { *rows.get_unchecked((states[lane] + u32::from(columns[lane][at])) as usize) };
            }
        }
        let mut done = 0;
        for (lane, &state) in states.iter().enumerate() {
            let state = state as usize;
            done |= u64::from((rows[state + VERDICT] == KEEP) & (rows[state + WATCHED] == 0)) << lane;
        }
        done
    }

    fn detectors(&self) -> impl Iterator<Item = &'p Detector> {
        let guards = self.guards.iter().map(|guarded| &guarded.guard.detector);
        guards.chain(self.watches.iter().map(|watch| &watch.detector))
    }

    /// Walks `value` again, building the transitions that were missing.
    #[inline(never)]
    fn learn(&mut self, value: &[u8]) -> u32 {
        if !value.is_ascii() {
            return UNKNOWN;
        }
        let mut state = START;
        for &byte in value {
            let transition = state as usize + usize::from(byte);
            if self.rows[transition] == UNKNOWN {
                if self.states.len() >= MAX_STATES {
                    return UNKNOWN;
                }
                let next = self.advance(&self.states[state as usize / ROW], byte);
                self.rows[transition] = self.row_of.get(&next).copied().unwrap_or_else(|| self.add_state(next));
            }
            state = self.rows[transition];
        }
        state
    }

    fn advance(&self, state: &[Progress], byte: u8) -> Box<[Progress]> {
        let mut next: Box<[Progress]> = state.into();
        let (in_guards, in_watches) = next.split_at_mut(self.guards.len());
        let mut fired = false;
        for (progress, GuardedStep { guard, view, .. }) in in_guards.iter_mut().zip(&self.guards) {
            let entry = view[usize::from(byte)];
            if fired {
                // An earlier step is sure to act, so states that differ only here can be one.
                *progress = Progress::Settled { matched: false };
            } else if entry.kept == 1 {
                *progress = guard.detector.advance(*progress, entry.mapped);
            }
            fired |= *progress == Progress::Settled { matched: guard.fires_on_match };
        }
        for (progress, watch) in in_watches.iter_mut().zip(self.watches) {
            *progress = watch.detector.advance(*progress, byte);
        }
        next
    }

    fn add_state(&mut self, state: Box<[Progress]>) -> u32 {
        let matched: Vec<bool> = self.detectors().zip(&state).map(|(detector, &at)| detector.matched(at)).collect();
        let fired = self.guards.iter().zip(&matched).position(|(it, &matched)| it.guard.fires_on_match == matched);
        let row = self.rows.len();
        self.rows.resize(row + ROW, UNKNOWN);
        self.rows[row + PAST_END] = row as u32;
        self.rows[row + VERDICT] = match fired {
            Some(index) if self.guards[index].guard.drops => (self.guards[index].step as u32) << KIND_BITS | DROP,
            Some(index) if self.guards[index].sees_last => (self.guards[index].step as u32) << KIND_BITS | RUN_LAST,
            Some(index) => (index as u32) << KIND_BITS | RUN_EARLIER,
            None => self.otherwise,
        };
        self.rows[row + WATCHED] = matched[self.guards.len()..].iter().rfold(0, |bits, &on| bits << 1 | u32::from(on));
        self.states.push(state.clone());
        self.row_of.insert(state, row as u32);
        row as u32
    }
}

#[inline(always)]
fn columns_of((bytes, len): Window) -> [u8; LANE_BYTES] {
    /// From `LANE_BYTES - len` on, it is zero for a value's bytes and `PAST_END` after them.
    static ENDS: [[u8; LANE_BYTES]; 2] = [[0; LANE_BYTES], [PAST_END as u8; LANE_BYTES]];
    let ends = &ENDS.as_flattened()[LANE_BYTES - usize::from(len)..];
    let mut columns: [u8; LANE_BYTES] = *ends.first_chunk().expect("a lane fits after any start");
    for at in 0..LANE_BYTES {
        columns[at] = columns[at].max(bytes[at].min(NOT_ASCII as u8));
    }
    columns
}

impl GuardedStep<'_> {
    #[inline]
    fn map_again(&self, value: &[u8], out: &mut [u8]) -> Verdict {
        let mut len = 0;
        for &byte in value {
            let entry = self.view[usize::from(byte)];
            out[len] = entry.mapped;
            len += usize::from(entry.kept);
        }
        Verdict::Run { step: self.step, len }
    }
}
