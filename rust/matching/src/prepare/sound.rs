//! Double metaphone.

use rphonetic::{DoubleMetaphone, Encoder};

/// Appends the primary code of a form, at its full length and with the spaces left out.
pub fn push_sound(form: &[u8], out: &mut Vec<u8>) {
    let letters: String = form.iter().filter(|byte| byte.is_ascii_alphabetic()).map(|&byte| char::from(byte)).collect();
    out.extend_from_slice(DoubleMetaphone::new(None).encode(&letters).as_bytes());
}
