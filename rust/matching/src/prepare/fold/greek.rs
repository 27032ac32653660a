//! Greek as passports romanize it (ELOT 743), where some letters depend on their neighbours.

/// `word` is in upper case, without accents.
pub fn romanize(word: &[char], out: &mut Vec<u8>) {
    let mut rest = word;
    while let [letter, after @ ..] = rest {
        let before = word[..word.len() - rest.len()].last();
        let (latin, letters) = match (before, letter, after.first()) {
            (Some('Ο'), 'Υ', _) => ("U", 1),
            (Some('Α' | 'Ε' | 'Η'), 'Υ', None | Some('Θ' | 'Κ' | 'Ξ' | 'Π' | 'Σ' | 'Τ' | 'Φ' | 'Χ' | 'Ψ')) => {
                ("F", 1)
            }
            (Some('Α' | 'Ε' | 'Η'), 'Υ', _) => ("V", 1),
            (_, 'Γ', Some('Γ' | 'Ξ' | 'Χ')) => ("N", 1),
            (None, 'Μ', Some('Π')) => ("B", 2),
            _ => (any_ascii::any_ascii_char(*letter), 1),
        };
        out.extend(latin.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_uppercase()));
        rest = &rest[letters..];
    }
}
