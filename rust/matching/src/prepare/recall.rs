//! Remembering the forms of values that repeat, such as names and cities.

use samewise_text::memo::Memo;
use samewise_text::short::Short;

/// A few records would not repay a memo's memory.
const CALLS_WITHOUT_MEMO: usize = 512;
const EXPECTED_ROWS: usize = 1 << 16;

/// The results of one function of short text.
#[derive(Default)]
pub struct Recall {
    memo: Option<Memo>,
    calls: usize,
}

impl Recall {
    /// Starts to fetch what is known of `value`.
    #[inline(always)]
    pub fn prefetch(&self, value: &[u8]) {
        if let Some(memo) = &self.memo {
            memo.prefetched_place(Short::of(value));
        }
    }

    /// Appends what `push` would, which must depend on `value` alone.
    #[inline(always)]
    pub fn push(&mut self, value: &[u8], out: &mut Vec<u8>, push: impl FnOnce(&mut Vec<u8>)) {
        let Some(memo) = &mut self.memo else {
            self.calls += 1;
            if self.calls == CALLS_WITHOUT_MEMO {
                self.memo = Memo::for_rows(EXPECTED_ROWS);
            }
            return push(out);
        };
        let value = Short::of(value);
        let place = memo.prefetched_place(value);
        if let Some(known) = memo.get(place, value) {
            return known.push_to(out);
        }
        let start = out.len();
        push(out);
        memo.put(place, value, Short::of(&out[start..]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_value_gives_the_same_form_without_the_work() {
        let (mut recall, mut worked) = (Recall::default(), 0);
        for value in ["", "a", "Leeds", "Newcastle upon Tyne"].iter().cycle().take(8 * CALLS_WITHOUT_MEMO) {
            let mut out = b"before ".to_vec();
            recall.push(value.as_bytes(), &mut out, |out| {
                worked += 1;
                out.extend(value.bytes().rev());
            });
            assert_eq!(out, b"before ".iter().copied().chain(value.bytes().rev()).collect::<Vec<_>>());
        }
        assert!(worked < 3 * CALLS_WITHOUT_MEMO);
    }
}
