//! The primary code of Lawrence Philips's double metaphone.

use super::recall::Recall;

/// Letters past this many are not encoded.
const MAX_LETTERS: usize = 120;
/// Blanks on each side of the letters, so that a rule may look past either end.
const MARGIN: usize = 8;

/// Appends the primary code of a form, at its full length and with the spaces left out.
pub fn push_sound(form: &[u8], out: &mut Vec<u8>) {
    let mut word = Word { letters: [0; MAX_LETTERS + 2 * MARGIN], len: 0, at: 0 };
    for letter in form.iter().filter(|byte| byte.is_ascii_alphabetic()).take(MAX_LETTERS) {
        word.letters[MARGIN + word.len] = letter.to_ascii_uppercase();
        word.len += 1;
    }
    word.at = usize::from(word.has(0, &["GN", "KN", "PN", "WR", "PS"]));
    while word.at < word.len {
        let (code, letters) = word.next_sound();
        code.bytes().for_each(|byte| out.push(byte));
        word.at += letters;
    }
}

/// [`push_sound`], for one thread that meets the same forms again and again.
#[derive(Default)]
pub struct Sounds(Recall);

impl Sounds {
    #[inline]
    pub fn prefetch(&self, form: &[u8]) {
        self.0.prefetch(form);
    }

    #[inline]
    pub fn push(&mut self, form: &[u8], out: &mut Vec<u8>) {
        self.0.push(form, out, |out| push_sound(form, out));
    }
}

/// A code, and how many letters it stands for.
type Sound = (&'static str, usize);

/// Offsets count from `at`, the letter being encoded.
struct Word {
    letters: [u8; MAX_LETTERS + 2 * MARGIN],
    len: usize,
    at: usize,
}

impl Word {
    #[inline(always)]
    fn from(&self, offset: isize) -> &[u8] {
        &self.letters[(MARGIN + self.at).wrapping_add_signed(offset)..]
    }

    #[inline(always)]
    fn has(&self, offset: isize, any: &[&str]) -> bool {
        any.iter().any(|text| self.from(offset).starts_with(text.as_bytes()))
    }

    #[inline(always)]
    fn is(&self, offset: isize, any: &str) -> bool {
        any.bytes().any(|letter| letter == self.from(offset)[0])
    }

    #[inline(always)]
    fn is_vowel(&self, offset: isize) -> bool {
        self.is(offset, "AEIOUY")
    }

    fn starts(&self, text: &str) -> bool {
        self.letters[MARGIN..].starts_with(text.as_bytes())
    }

    fn ends(&self, any: &[&str]) -> bool {
        any.iter().any(|text| self.letters[..MARGIN + self.len].ends_with(text.as_bytes()))
    }

    fn letters_after(&self) -> usize {
        self.len - self.at - 1
    }

    fn is_slavic_or_germanic(&self) -> bool {
        let letters = &self.letters[MARGIN..MARGIN + self.len];
        letters.contains(&b'W') || letters.contains(&b'K') || letters.windows(2).any(|pair| pair == b"CZ")
    }

    /// `code` for this letter, and for the next too if it is one of `absorbed`.
    #[inline(always)]
    fn absorbing(&self, code: &'static str, absorbed: &str) -> Sound {
        (code, 1 + usize::from(self.is(1, absorbed)))
    }

    #[inline(always)]
    fn next_sound(&self) -> Sound {
        let first = self.at == 0;
        match self.from(0)[0] {
            b'B' => self.absorbing("P", "B"),
            b'C' => self.c(),
            b'D' if self.is(1, "G") && self.is(2, "IEY") => ("J", 3),
            b'D' if self.is(1, "G") => ("TK", 2),
            b'D' => self.absorbing("T", "TD"),
            b'F' => self.absorbing("F", "F"),
            b'G' => self.g(),
            b'H' if (first || self.is_vowel(-1)) && self.is_vowel(1) => ("H", 2),
            b'H' => ("", 1),
            b'J' => self.j(),
            b'K' => self.absorbing("K", "K"),
            b'L' => self.absorbing("L", "L"),
            b'M' if self.has(-1, &["UMB"]) && (self.letters_after() == 1 || self.has(2, &["ER"])) => ("M", 2),
            b'M' => self.absorbing("M", "M"),
            b'N' => self.absorbing("N", "N"),
            b'P' if self.is(1, "H") => ("F", 2),
            b'P' => self.absorbing("P", "PB"),
            b'Q' => self.absorbing("K", "Q"),
            b'R' if self.is_french_final_r() => ("", 1),
            b'R' => self.absorbing("R", "R"),
            b'S' => self.s(),
            b'T' => self.t(),
            b'V' => self.absorbing("F", "V"),
            b'W' if self.is(1, "R") => ("R", 2),
            b'W' if first && (self.is_vowel(1) || self.is(1, "H")) => ("A", 1),
            b'W' if self.has(0, &["WICZ", "WITZ"]) && !self.starts("SCH") => ("TS", 4),
            b'W' => ("", 1),
            b'X' if first => ("S", 1),
            b'X' if self.letters_after() == 0 && self.has(-2, &["AU", "OU"]) => ("", 1),
            b'X' => self.absorbing("KS", "CX"),
            b'Z' if self.is(1, "H") => ("J", 2),
            b'Z' => self.absorbing("S", "Z"),
            _ => (if first { "A" } else { "" }, 1),
        }
    }

    fn is_french_final_r(&self) -> bool {
        self.letters_after() == 0
            && self.has(-2, &["IE"])
            && !self.has(-4, &["ME", "MA"])
            && !self.is_slavic_or_germanic()
    }

    fn c(&self) -> Sound {
        let germanic_ach = self.at > 1
            && self.has(-1, &["ACH"])
            && !self.is_vowel(-2)
            && (!self.is(2, "IE") || self.has(-2, &["BACHER", "MACHER"]));
        match self.from(1)[0] {
            _ if germanic_ach || self.has(0, &["CHIA"]) => ("K", 2),
            _ if self.at == 0 && self.starts("CAESAR") => ("S", 2),
            b'H' => (if self.is_hard_ch() { "K" } else { "X" }, 2),
            b'Z' if !self.has(-2, &["WICZ"]) => ("S", 2),
            b'C' if self.has(1, &["CIA"]) => ("X", 3),
            b'C' if !(self.at == 1 && self.starts("M")) => match self.is(2, "IEH") && !self.has(2, &["HU"]) {
                true if (self.at == 1 && self.starts("A")) || self.has(-1, &["UCCEE", "UCCES"]) => ("KS", 3),
                true => ("X", 3),
                false => ("K", 2),
            },
            b'K' | b'G' | b'Q' => ("K", 2),
            b'I' | b'E' | b'Y' => ("S", 2),
            b'C' if !self.is(2, "EI") => ("K", 2),
            _ => ("K", 1),
        }
    }

    fn is_hard_ch(&self) -> bool {
        let greek = self.has(1, &["HARAC", "HARIS", "HOR", "HYM", "HIA", "HEM"]) && !self.starts("CHORE");
        (if self.at == 0 { greek } else { self.has(0, &["CHAE"]) || self.starts("MC") })
            || self.starts("SCH")
            || self.has(-2, &["ORCHES", "ARCHIT", "ORCHID"])
            || self.is(2, "TS")
            || ((self.at == 0 || self.is(-1, "AOUE")) && (self.is(2, "LRNMBHFVW") || self.letters_after() == 1))
    }

    fn g(&self) -> Sound {
        if self.is(1, "H") {
            return (self.gh(), 2);
        }
        if self.is(1, "N") {
            let after_first_vowel = self.at == 1 && self.is_vowel(-1);
            let silent = !after_first_vowel && !self.has(2, &["EY"]) && !self.is_slavic_or_germanic();
            return (if silent { "N" } else { "KN" }, 2);
        }
        let hard_start = || self.has(1, &["Y", "ES", "EP", "EB", "EL", "EY", "IB", "IL", "IN", "IE", "EI", "ER"]);
        let hard_ger = || {
            self.has(1, &["ER", "Y"])
                && !["DANGER", "RANGER", "MANGER"].iter().any(|word| self.starts(word))
                && !self.is(-1, "EI")
                && !self.has(-1, &["RGY", "OGY"])
        };
        if self.has(1, &["LI"]) && !self.is_slavic_or_germanic() {
            ("KL", 2)
        } else if (self.at == 0 && hard_start()) || hard_ger() {
            ("K", 2)
        } else if self.is(1, "EIY") || self.has(-1, &["AGGI", "OGGI"]) {
            (if self.starts("SCH") || self.has(1, &["ET"]) { "K" } else { "J" }, 2)
        } else {
            self.absorbing("K", "G")
        }
    }

    fn gh(&self) -> &'static str {
        match self.at {
            0 if self.is(2, "I") => "J",
            _ if !self.is_vowel(-1) => "K",
            _ if self.is(-2, "BHD") || self.is(-3, "BHD") || self.is(-4, "BH") => "",
            _ if self.is(-1, "U") && self.is(-3, "CGLRT") => "F",
            _ if self.is(-1, "I") => "",
            _ => "K",
        }
    }

    fn j(&self) -> Sound {
        if self.has(0, &["JOSE"]) {
            return (if self.len == 4 { "H" } else { "J" }, 1);
        }
        let sounded = self.at == 0
            || self.letters_after() == 0
            || (self.is_vowel(-1) && self.is(1, "AO") && !self.is_slavic_or_germanic())
            || !(self.is(1, "LTKSNMBZ") || self.is(-1, "SKL"));
        self.absorbing(if sounded { "J" } else { "" }, "J")
    }

    fn s(&self) -> Sound {
        match self.from(1)[0] {
            b'L' if self.is(-1, "IY") => ("", 1),
            b'U' if self.at == 0 && self.starts("SUGAR") => ("X", 1),
            b'H' => (if self.has(1, &["HEIM", "HOEK", "HOLM", "HOLZ"]) { "S" } else { "X" }, 2),
            b'I' if self.is(2, "OA") => ("S", 3),
            b'C' if self.is(2, "H") => (if self.has(3, &["OO", "UY", "ED", "EM"]) { "SK" } else { "X" }, 3),
            b'C' => (if self.is(2, "IEY") { "S" } else { "SK" }, 3),
            _ if self.letters_after() == 0 && self.ends(&["AIS", "OIS"]) => ("", 1),
            _ => self.absorbing("S", "SZ"),
        }
    }

    fn t(&self) -> Sound {
        if self.has(1, &["ION", "IA", "CH"]) {
            ("X", 3)
        } else if self.has(1, &["H", "TH"]) {
            (if self.has(2, &["OM", "AM"]) || self.starts("SCH") { "T" } else { "0" }, 2)
        } else {
            self.absorbing("T", "TD")
        }
    }
}

#[cfg(test)]
mod tests {
    use rphonetic::{DoubleMetaphone, Encoder};

    use super::*;

    fn sound(form: &str) -> String {
        let mut out = Vec::new();
        push_sound(form.as_bytes(), &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn codes_are_uncapped_and_ignore_spaces() {
        assert_eq!(sound("SMITH"), "SM0");
        assert_eq!(sound("ORACLE CAM 2"), "ARKLKM");
        assert_eq!(sound(""), "");
        assert_eq!(sound(&"BA".repeat(500)).len(), MAX_LETTERS / 2);
    }

    #[test]
    fn agrees_with_the_port_of_commons_codec() {
        let pieces = "A E I O U Y B C D F G H J K L M N P Q R S T V W X Z CH SCH GH GN CC CZ WICZ WITZ TH ER IER UMB \
                      JOSE ACH MC AU OU HEIM SUGAR CAESAR ORCH ARCHIT DANGER GGI LI TION UCCE ARAC ORE AIS EY OO ME";
        let pieces: Vec<&str> = pieces.split_whitespace().collect();
        let oracle = DoubleMetaphone::new(None);
        let mut differences = Vec::new();
        for seed in 0..60_000_u64 {
            let picks = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()).to_le_bytes();
            let picks = picks.iter().take(1 + seed as usize % 5);
            let word: String = picks.map(|&pick| pieces[usize::from(pick) % pieces.len()]).collect();
            // The port departs from the algorithm near a word's start, and takes any VAN for the particle.
            let is_early = |letters| word.find(letters).is_some_and(|at| at < 2);
            if ["CHS", "CHT", "IER", "VAN", "VON"].into_iter().any(is_early) {
                continue;
            }
            let (ours, theirs) = (sound(&word), oracle.encode(&word));
            if ours != theirs {
                differences.push((word, ours, theirs));
            }
        }
        differences.sort_by_key(|(word, ..)| word.len());
        assert!(
            differences.is_empty(),
            "{} such as {:?}",
            differences.len(),
            &differences[..differences.len().min(30)]
        );
    }
}
