//! Short text as one number, which is compared, hashed and copied with no branch on its length.

/// Up to 15 bytes and their count.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Short(u128);

impl Short {
    /// Stands for any text that is not short.
    pub const NONE: Short = Short(0);
    /// Equals no text, and not [`Short::NONE`] either.
    pub(crate) const UNMATCHED: Short = Short(1);
    pub const EMPTY: Short = Short(1 << 120);

    /// The first `len` of `bytes`, provided that there are 16 to read.
    #[inline(always)]
    pub fn starting(bytes: &[u8], len: usize) -> Short {
        match (bytes.first_chunk(), MASKS.get(len)) {
            (Some(&bytes), Some(mask)) => Short(u128::from_le_bytes(bytes) & mask | (len as u128 + 1) << 120),
            _ => Short::NONE,
        }
    }

    /// All of `text`, where nothing beyond it may be read.
    #[inline(always)]
    pub fn of(text: &[u8]) -> Short {
        let len = text.len();
        let [low, high] = match len {
            0 => [0, 0],
            1..4 => [[0, len / 2, len - 1].iter().fold(0, |bits, &at| bits | u64::from(text[at]) << (8 * at)), 0],
            4..16 => {
                let last = up_to_eight(&text[len.saturating_sub(8)..]);
                [up_to_eight(&text[..len.min(8)]), last.unbounded_shr(8 * (16 - len as u32))]
            }
            _ => return Short::NONE,
        };
        Short(u128::from(low) | u128::from(high | (len as u64 + 1) << 56) << 64)
    }

    /// The text in upper case, if it is short and has only ASCII letters and digits.
    #[inline(always)]
    pub fn as_upper_case_word(self) -> Option<Short> {
        let (low, high) = (upper_case(self.0 as u64), upper_case((self.0 >> 64) as u64));
        Some(Short(u128::from(low) | u128::from(high) << 64)).filter(|upper| upper.is_upper_case_word())
    }

    #[inline(always)]
    pub fn is_upper_case_word(self) -> bool {
        let kept = letters_and_digits(self.0 as u64) | letters_and_digits((self.0 >> 64) as u64) >> 1;
        kept.count_ones() + 1 == (self.0 >> 120) as u32
    }

    /// The bits of the first `count` bytes of text.
    #[inline(always)]
    pub fn mask(count: usize) -> u128 {
        MASKS[count.min(MASKS.len() - 1)]
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        (self.0 >> 64) as u64 == (Short::EMPTY.0 >> 64) as u64
    }

    /// The place of the first space, or 16 if there is none.
    #[inline(always)]
    pub fn first_space(self) -> usize {
        let [low, high] = [self.0 as u64, (self.0 >> 64) as u64].map(|half| {
            // A borrow can only mark bytes after a true space.
            let zeroed = half ^ (ONES * u64::from(b' '));
            u128::from(zeroed.wrapping_sub(ONES) & !zeroed & TOP_BITS)
        });
        (low | high << 64).trailing_zeros() as usize / 8
    }

    #[inline(always)]
    pub fn without_spaces(mut self) -> Short {
        while let Some(before) = MASKS.get(self.first_space()) {
            let after = (self.0 & MASKS[15]) >> 8 & !before;
            self = Short(self.0 & before | after | ((self.0 >> 120) - 1) << 120);
        }
        self
    }

    /// Whether the text is short and ASCII.
    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        self != Short::NONE && (self.0 as u64 | (self.0 >> 64) as u64) & TOP_BITS == 0
    }

    /// Appends the text, which must be short.
    #[inline(always)]
    pub fn push_to(self, out: &mut Vec<u8>) {
        let (bytes, len) = self.padded();
        let end = out.len() + len;
        out.extend_from_slice(&bytes);
        out.truncate(end);
    }

    #[inline(always)]
    pub fn bits(self) -> u128 {
        self.0
    }

    /// The text, padded, and its length.
    #[inline(always)]
    pub fn padded(self) -> ([u8; 16], usize) {
        (self.0.to_le_bytes(), (self.0 >> 120) as usize - 1)
    }
}

/// For each length, the bits of the text.
const MASKS: [u128; 16] = {
    let (mut masks, mut len) = ([0; 16], 0);
    while len < 16 {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

const ONES: u64 = u64::MAX / 0xFF;
const TOP_BITS: u64 = ONES * 0x80;

/// Four to eight bytes, in two reads that overlap as much as they must.
#[inline(always)]
fn up_to_eight(bytes: &[u8]) -> u64 {
    let (first, last) = bytes.first_chunk().zip(bytes.last_chunk()).expect("at least four bytes");
    u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (bytes.len() - 4))
}

/// The top bit of each byte that is in this range of ASCII.
#[inline(always)]
fn within(bytes: u64, first: u8, last: u8) -> u64 {
    let low = bytes & !TOP_BITS;
    (low + ONES * u64::from(0x80 - first)) & !(low + ONES * u64::from(0x7F - last)) & !bytes & TOP_BITS
}

#[inline(always)]
fn upper_case(bytes: u64) -> u64 {
    bytes ^ within(bytes, b'a', b'z') >> 2
}

#[inline(always)]
fn letters_and_digits(upper: u64) -> u64 {
    within(upper, b'A', b'Z') | within(upper, b'0', b'9')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_packed_alike_with_or_without_bytes_after_it() {
        let text = b"abcdefghijklmnopq";
        (0..=text.len()).for_each(|len| assert!(Short::of(&text[..len]) == Short::starting(text, len), "{len}"));
    }

    #[test]
    fn spaces_are_found_and_closed_up() {
        for text in ["", " ", "A", "A B", "! \u{e9}!  ", "ABCDEFG IJKLMN ", "ABCDEFGH JKLMNO"].map(str::as_bytes) {
            let short = Short::of(text);
            assert_eq!(short.first_space(), text.iter().position(|&it| it == b' ').unwrap_or(16));
            let closed: Vec<u8> = text.iter().copied().filter(|&it| it != b' ').collect();
            assert!(short.without_spaces() == Short::of(&closed));
        }
        assert!(Short::NONE.without_spaces() == Short::NONE);
    }

    #[test]
    fn a_word_has_only_letters_and_digits() {
        for (at, byte) in (0..15).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
            let mut text = *b"azAZ09azAZ09azA";
            text[at] = byte;
            let expected = byte.is_ascii_alphanumeric().then(|| Short::of(&text.to_ascii_uppercase()));
            assert!(Short::of(&text).as_upper_case_word() == expected, "{byte} at {at}");
            assert_eq!(Short::of(&text).is_ascii(), byte.is_ascii());
        }
        assert!(Short::NONE.as_upper_case_word().is_none());
    }
}
