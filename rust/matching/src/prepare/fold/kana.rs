//! Kana in Hepburn romanization.

#[derive(Clone, Copy, PartialEq)]
pub enum LongVowels {
    /// As on a passport: さとう is SATO.
    Short,
    /// As typed on a keyboard: SATOU.
    Spelled,
}

/// `word` is in hiragana.
pub fn romanize(word: &[char], long_vowels: LongVowels, out: &mut Vec<u8>) {
    let start = out.len();
    for (at, &kana) in word.iter().enumerate() {
        let written = &out[start..];
        let lengthens = match kana {
            // Before え it starts a word of its own, as in Inoue.
            'う' => matches!(written.last(), Some(b'O' | b'U')) && word.get(at + 1) != Some(&'え'),
            'お' => written.last() == Some(&b'O') && at + 1 < word.len(),
            _ => false,
        };
        if matches!(kana, 'ー' | 'っ') || (lengthens && long_vowels == LongVowels::Short) {
            continue;
        }
        let mut latin = any_ascii::any_ascii_char(kana).as_bytes();
        if "ゃゅょぁぃぅぇぉ".contains(kana) && !written.is_empty() {
            // A small kana replaces the vowel before it.
            let is_lone_u = word[at - 1] == 'う';
            out.pop();
            if is_lone_u {
                out.push(b'W');
            } else if matches!(out[start..], [.., b'S' | b'C', b'H'] | [.., b'J']) {
                latin = latin.strip_prefix(b"y").unwrap_or(latin);
            }
        } else if at > 0 && word[at - 1] == 'っ' {
            let doubled = latin.first().filter(|first| first.is_ascii_alphabetic());
            out.extend(doubled.map(|&first| if first == b'c' { b'T' } else { first.to_ascii_uppercase() }));
        }
        out.extend(latin.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase));
    }
}
