//! Hashes of values. Profiles store them, so they are the same on every platform and in every release.

use samewise_text::short::Short;
use xxhash_rust::xxh3::xxh3_64;

use crate::record::Record;
use crate::similarity::Squashed;

/// The two halves of a product, folded together.
#[inline(always)]
pub fn of_bits(bits: u128) -> u64 {
    let halves = [bits as u64 ^ 0xD6E8_FEB8_6659_FD93, (bits >> 64) as u64 ^ 0xA076_1D64_78BD_642F];
    let product = u128::from(halves[0]) * u128::from(halves[1]);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub fn of(text: &[u8]) -> u64 {
    let short = Short::of(text);
    if short == Short::NONE { xxh3_64(text) } else { of_bits(short.bits()) }
}

/// [`of`] a run of `record`, more quickly.
#[inline(always)]
pub fn within(record: Record, run: &[u8]) -> u64 {
    let short = record.short(run);
    if short == Short::NONE { xxh3_64(run) } else { of_bits(short.bits()) }
}

#[inline(always)]
pub fn without_spaces(record: Record, run: &[u8]) -> u64 {
    let short = record.short(run);
    if short == Short::NONE { of(&Squashed::new(run)) } else { of_bits(short.without_spaces().bits()) }
}

/// The hash of two things in this order. Its upper bits are the best.
#[inline(always)]
pub fn followed(first: u64, second: u64) -> u64 {
    (first.rotate_left(29) ^ second).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_has_one_hash_however_it_is_reached() {
        use crate::record::{Form, RecordWriter, Records};
        for name in ["LUND", "DE LA CRUZ", "VAN DER WESTHUYS", "WOLFE SCHLEGELSTEINHAUSEN"] {
            let (mut writer, mut records) = (RecordWriter::default(), Records::default());
            writer.set(Form::Family, name.as_bytes());
            writer.set(Form::Sketches, &[1; 32]);
            records.push(&mut writer);
            let (record, run) = (records.get(0), records.get(0).get(Form::Family));
            assert_eq!(within(record, run), of(name.as_bytes()));
            assert_eq!(without_spaces(record, run), of(name.replace(' ', "").as_bytes()));
        }
    }
}
