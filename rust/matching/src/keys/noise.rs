//! A model of how two records of one party differ, which tells the true pairs that a method would find.
//!
//! It is a fixed list of imagined pairs. Its rates are assumed, not fitted, and higher than most files have: only the
//! ranking of methods matters, and that is decided by the hard pairs.

use super::parts::{Cut, Segment, Source, Text};
use crate::record::Form::{self, *};

pub(super) const PAIRS: usize = 8192;

/// For each field: its usual length, and the percentages of pairs in which it has a typo or is another value.
#[rustfmt::skip]
const ERRORS: &[(&[Form], u8, u8, u8)] = &[
    (&[Given], 6, 25, 10),
    (&[Family, Script], 7, 22, 10),
    (&[Dob, CustomDate1, CustomDate2, CustomDate3], 8, 22, 6),
    (&[Company, SubNameDistilled], 14, 40, 8),
    (&[Premise], 3, 10, 5),
    (&[Street, Line2Distilled], 8, 25, 5),
    (&[City, AdminArea], 8, 15, 5),
    (&[PostalCode], 6, 15, 5),
    (&[Phones], 10, 15, 25),
    (&[Emails], 20, 25, 20),
    (&[WebsiteStems, NationalIds, TaxNumbers, VatNumbers], 9, 15, 8),
    (&Form::CUSTOM_STRINGS, 12, 25, 20),
];
const ADDRESS: [Form; 5] = [Premise, Street, Line2Distilled, City, PostalCode];
const MOVED_PERCENT: u8 = 20;
/// Errors come together: in this share of pairs, each is twice as likely.
const CARELESS_PERCENT: u8 = 40;
const SWAPPED_NAMES_PERCENT: u8 = 5;
const USUAL_EMAIL_USER: u8 = 9;

/// A set of the imagined pairs.
#[derive(Clone, PartialEq)]
pub(super) struct Pairs([u64; PAIRS / 64]);

impl Pairs {
    pub const NONE: Pairs = Pairs([0; PAIRS / 64]);

    pub fn matching(mut holds: impl FnMut(usize) -> bool) -> Pairs {
        Pairs(std::array::from_fn(|word| (0..64).fold(0, |bits, bit| bits | u64::from(holds(word * 64 + bit)) << bit)))
    }

    pub fn and(&self, other: &Pairs) -> Pairs {
        Pairs(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn or(&self, other: &Pairs) -> Pairs {
        Pairs(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn count_outside(&self, other: &Pairs) -> u32 {
        self.0.iter().zip(other.0).map(|(own, other)| (own & !other).count_ones()).sum()
    }
}

/// SplitMix64's finalizer.
#[inline]
pub(super) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// Four fixed percentiles for one question about one pair.
fn draw(pair: usize, question: u8) -> [u8; 4] {
    let bits = mix((pair as u64 + 1) << 8 | u64::from(question));
    [0, 16, 32, 48].map(|shift| (((bits >> shift & 0xFFFF) * 100) >> 16) as u8)
}

/// The imagined pairs whose two records share a piece of `segment`. `both_have` says which fields a pair has.
pub(super) fn agreeing(segment: Segment, both_have: impl Fn(usize, Form) -> bool) -> Pairs {
    let part = segment.part();
    Pairs::matching(|pair| {
        let [moved, swapped, ..] = draw(pair, u8::MAX);
        let survives = |field, skipped| {
            !(moved < MOVED_PERCENT && ADDRESS.contains(&field)) && survives_errors(segment, pair, field, skipped)
        };
        let name = |field| both_have(pair, field) && survives(field, 0);
        match (part.source, part.field) {
            (Source::BothNames, _) if part.cut == Cut::Left => name(Given) || name(Family),
            (Source::BothNames | Source::BothSounds | Source::EachWordSound(Text::FullName), _) => {
                name(Given) && name(Family)
            }
            (_, Given | Family) if swapped < SWAPPED_NAMES_PERCENT => false,
            (_, Line1Distilled) => survives(Premise, 0) && survives(Street, 3),
            (_, field) => survives(field, 0),
        }
    })
}

/// Whether the errors of `field` leave the segment as it was. `skipped` characters of its value precede the field.
fn survives_errors(segment: Segment, pair: usize, field: Form, skipped: u8) -> bool {
    let Some(&(_, usual, typo, replaced)) = ERRORS.iter().find(|row| row.0.contains(&field)) else { return true };
    let [kind, place, luck, _] = draw(pair, field as u8);
    let [_, _, careless, _] = draw(pair, u8::MAX);
    let kind = if careless < CARELESS_PERCENT { kind / 2 } else { kind };
    if kind < replaced || kind >= replaced + typo {
        return kind >= replaced;
    }
    let part = segment.part();
    let length = if segment.length == 0 { u32::from(u16::MAX) } else { segment.length.into() };
    let at = u32::from(usual) * u32::from(place) / 100;
    let (is_after, is_before) = (at + u32::from(skipped) >= length, at + length < usual.into());
    let is_cut_off = match part.cut {
        Cut::Left | Cut::Pairs => is_after,
        Cut::Right => is_before,
        Cut::Ends => is_after || is_before,
        Cut::Words => at / 6 >= length,
    };
    // `luck` is shared, so a source that forgives more forgives all that a stricter one does.
    match part.source {
        Source::Date(_, digits) => at as usize >= digits,
        Source::MonthAndDay { with_year } => {
            if at < 4 {
                !with_year
            } else {
                luck < 25
            }
        }
        Source::EmailUsers => is_cut_off || at >= USUAL_EMAIL_USER.into(),
        Source::GivenNames | Source::FamilyNames | Source::BothNames => is_cut_off || luck < 15,
        Source::EachWord(_) | Source::EachWordSound(_) => {
            let whole_words = if part.cut == Cut::Pairs { 40 } else { 75 };
            luck < whole_words || (luck < whole_words + 20 && at / 2 >= length)
        }
        Source::Acronym(_) => (70..95).contains(&luck),
        Source::Each(_) if Form::CUSTOM_STRINGS.contains(&field) => is_cut_off || luck < 60,
        Source::KnownSound(_) | Source::BothSounds => at > 0 && (luck >= 65 || 2 * at >= 3 * length),
        _ if segment.is_slow() => at > 0 && (luck >= 65 || 2 * at >= 3 * length),
        _ => is_cut_off,
    }
}
