//! Finding the street among the lines of an address, and its type.

use std::ops::Range;

use super::vocabulary::*;
use crate::prepare::words::{Gap, Word};

/// Marks the type and the noise of each stretch between commas, and returns the stretch that names the street: the one
/// with the house number, or else the first with a type, or else the first.
pub fn mark(list: &mut [Word], premise: Option<usize>) -> Range<usize> {
    let (mut best, mut best_rank, mut start) = (0..0, 0, 0);
    while start < list.len() {
        if list[start].is(TAKEN) {
            start += 1;
            continue;
        }
        let end = start + 1 + list[start + 1..].iter().take_while(|it| it.gap < Gap::Comma && !it.is(TAKEN)).count();
        let (len, is_typed) = mark_stretch(&mut list[start..end]);
        let after = start.checked_sub(1).filter(|&before| list[before].is(IS_PREMISE)).map(|_| list[start].gap);
        let before = list.get(end).filter(|word| word.is(IS_PREMISE)).map(|word| word.gap);
        let touches = |within: Gap| [after, before].iter().flatten().any(|&gap| gap < within);
        let rank = match () {
            _ if touches(Gap::Comma) => 5 + u8::from(is_typed),
            _ if touches(Gap::Line) => 2 + 2 * u8::from(is_typed),
            _ if is_typed => 3,
            // Beside a number that stands alone, other lines name a building or a district.
            _ => u8::from(premise.is_none() && !list.iter().any(|word| word.is(IS_BOX))),
        };
        if rank > best_rank {
            (best, best_rank) = (start..start + len, rank);
        }
        start = end;
    }
    best
}

/// Returns how many of the words belong to the street, and whether it has a type. One word always survives.
fn mark_stretch(words: &mut [Word]) -> (usize, bool) {
    let mut len = words.len();
    let found = following_type(words).or_else(|| (len > 1 && words[0].is(LEADS)).then_some(0));
    if let Some(at) = found {
        words[at].kind |= if words[at].is(KEPT) { IS_TYPE } else { IS_TYPE | IS_NOISE };
        if at == 0 {
            let particles = words[1..len - 1].iter_mut().take_while(|word| word.is(PARTICLE));
            particles.for_each(|word| word.kind |= IS_NOISE);
        } else {
            len = at + 1 + words[at + 1..].iter().take_while(|word| word.is(DIRECTION) || word.has_digit).count();
        }
    }
    for word in words.iter_mut().filter(|word| word.is(ARTICLE)) {
        word.kind |= IS_NOISE;
    }
    if words[..len].iter().all(|word| word.is(IS_NOISE)) {
        words[len - 1].kind &= !IS_NOISE;
    }
    (len, found.is_some())
}

/// The last type that follows a name, as `Road` does in `Earls Court Road`.
pub fn following_type(words: &[Word]) -> Option<usize> {
    (1..words.len()).rev().find(|&at| {
        let (before, word) = (&words[..at], &words[at]);
        if !word.is(FOLLOWS) || before[at - 1].is(PARTICLE) && before[0].is(LEADS) {
            return false;
        }
        let before_name = words.get(at + 1).is_some_and(|after| !after.has_digit && !after.is(DIRECTION | UNIT | PART));
        // Saint and Doctor, in `W St Johns`, `Rue St Denis` and `Main St St Louis`.
        let is_title = before_name
            && matches!(word.standard, Some(b"ST" | b"DR"))
            && (before.iter().any(|word| word.is(TYPE)) && !before[0].is(FOLLOWS)
                || before.iter().all(|word| word.is(DIRECTION | LEADS)));
        !is_title
    })
}
