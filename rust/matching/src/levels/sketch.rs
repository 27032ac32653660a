//! A form's pairs of neighbouring characters as one number. It shows at once that most forms are nothing alike.

use crate::record::{Form, Record, RecordWriter};
use crate::similarity::split_first_word;

#[derive(Clone, Copy)]
pub struct Sketch(u64);

impl Sketch {
    fn of(form: &[u8]) -> Sketch {
        let bit =
            |before: u8, byte: u8| 1 << ((u32::from(before) << 8 | u32::from(byte)).wrapping_mul(0x9E37_79B1) >> 26);
        let (bits, last) = form.iter().fold((0, b' '), |(bits, before), &byte| (bits | bit(before, byte), byte));
        Sketch(if form.is_empty() { 0 } else { bits | bit(last, b' ') })
    }

    /// False if the two share under a third of the shorter's pairs. A typo or a word more leaves them more than that.
    #[inline(always)]
    pub fn is_like(self, other: Sketch) -> bool {
        3 * (self.0 & other.0).count_ones() >= self.0.count_ones().min(other.0.count_ones()).max(1)
    }
}

#[derive(Clone, Copy)]
pub enum Sketched {
    FirstName,
    Family,
    Street,
    City,
}

impl Sketched {
    #[inline(always)]
    pub fn of(self, record: Record) -> Sketch {
        let bytes = record.get(Form::Sketches).get(self as usize * size_of::<u64>()..).and_then(<[u8]>::first_chunk);
        Sketch(bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes)))
    }

    #[inline(always)]
    pub fn are_alike(self, a: Record, b: Record) -> bool {
        self.of(a).is_like(self.of(b))
    }
}

/// Adds the sketches of the forms that have been written.
pub fn write_sketches(writer: &mut RecordWriter) {
    let first_name = split_first_word(writer.get(Form::Given)).0;
    let forms = [first_name, writer.get(Form::Family), writer.get(Form::Street), writer.get(Form::City)];
    let sketches = forms.map(|form| Sketch::of(form).0.to_le_bytes());
    if forms.iter().any(|form| !form.is_empty()) {
        writer.set(Form::Sketches, sketches.as_flattened());
    }
}
