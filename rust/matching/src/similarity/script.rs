//! Comparing names in their own script, character by character.

use smallvec::SmallVec;

/// Two texts of this length have at most 128 distinct characters, which the bytes above ASCII can number.
const MAX_CHARACTERS: usize = 64;

/// Applies a test on bytes to two UTF-8 texts, after giving each of their characters one byte.
pub fn by_character(a: &[u8], b: &[u8], test: impl FnOnce(&[u8], &[u8]) -> bool) -> bool {
    let mut seen = SmallVec::<[char; 2 * MAX_CHARACTERS]>::new();
    let mut narrow = |character: char| {
        if character.is_ascii() {
            return character as u8;
        }
        let number = seen.iter().position(|&known| known == character).unwrap_or(seen.len());
        if number == seen.len() {
            seen.push(character);
        }
        0x80 + number as u8
    };
    let [a, b]: [SmallVec<[u8; MAX_CHARACTERS]>; 2] = [a, b].map(|text| {
        let characters = text.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
        characters.take(MAX_CHARACTERS).map(&mut narrow).collect()
    });
    test(&a, &b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::similarity::within_one_edit;

    #[test]
    fn a_character_of_several_bytes_is_one_edit() {
        assert!(by_character("山田商事".as_bytes(), "山本商事".as_bytes(), within_one_edit));
        assert!(!by_character("山田商事".as_bytes(), "川本商事".as_bytes(), within_one_edit));
    }
}
