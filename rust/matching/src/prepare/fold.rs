//! Any text as upper-case ASCII words.

/// Appends the words of `text`. Apostrophes join (`O'Dwyer` is `ODWYER`), and other punctuation separates.
#[inline]
pub fn push_words(text: &str, out: &mut Vec<u8>) {
    let start = out.len();
    let mut push = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() => out.push(byte.to_ascii_uppercase()),
        b'\'' | b'`' => {}
        _ if out.len() > start && out.last() != Some(&b' ') => out.push(b' '),
        _ => {}
    };
    if text.is_ascii() {
        text.bytes().for_each(&mut push);
    } else {
        text.chars().flat_map(|c| any_ascii::any_ascii_char(c).bytes()).for_each(&mut push);
    }
    if out.len() > start && out.last() == Some(&b' ') {
        out.pop();
    }
}
