//! Comparing runs of words. Every test is symmetric, and an empty side never passes.

use smallvec::SmallVec;

use super::{Squashed, edits, equal_or_typo};

/// Words past this many are not read.
pub const MAX_WORDS: usize = 32;
const MAX_JOINED_BYTES: usize = 128;

pub type Words<'a> = SmallVec<[&'a [u8]; MAX_WORDS]>;
pub type Joined = SmallVec<[u8; MAX_JOINED_BYTES]>;

#[inline]
pub fn word_list<'a>(forms: impl IntoIterator<Item = &'a [u8]>) -> Words<'a> {
    let mut list = Words::new();
    push_words(forms, &mut list);
    list
}

#[inline]
fn push_words<'a>(forms: impl IntoIterator<Item = &'a [u8]>, list: &mut Words<'a>) {
    for form in forms {
        let mut start = 0;
        while start < form.len() && list.len() < MAX_WORDS {
            let rest = &form[start..];
            let length = rest.iter().position(|&byte| byte == b' ' || byte == b'|').unwrap_or(rest.len());
            if length > 0 {
                list.push(&rest[..length]);
            }
            start += length + 1;
        }
    }
}

/// The start of several forms, with a space between them.
pub fn joined<'a>(forms: impl IntoIterator<Item = &'a [u8]>) -> Joined {
    let mut text = Joined::new();
    for form in forms.into_iter().filter(|form| !form.is_empty()) {
        if (1..MAX_JOINED_BYTES).contains(&text.len()) {
            text.push(b' ');
        }
        text.extend_from_slice(&form[..form.len().min(MAX_JOINED_BYTES - text.len())]);
    }
    text
}

/// Ties go by content, so that the answer is the same either way round.
#[inline]
pub fn shorter_first<'a, T: Ord>(a: &'a [T], b: &'a [T]) -> (&'a [T], &'a [T]) {
    if (a.len(), a) <= (b.len(), b) { (a, b) } else { (b, a) }
}

/// Whether each word of the side with fewer has a word of its own on the other side, in any order.
#[derive(Clone, Copy)]
pub struct AllWords {
    pub exactly: bool,
    pub with_typos: bool,
    pub fewer: usize,
    pub more: usize,
}

impl AllWords {
    pub fn of(a: &[u8], b: &[u8]) -> AllWords {
        AllWords::of_forms([a], [b])
    }

    #[inline]
    pub fn of_forms<'a, Forms: IntoIterator<Item = &'a [u8]>>(a: Forms, b: Forms) -> AllWords {
        // Filled in place, since moving a list copies half a kilobyte.
        let (mut words_a, mut words_b) = (Words::new(), Words::new());
        push_words(a, &mut words_a);
        push_words(b, &mut words_b);
        AllWords::of_lists(&words_a, &words_b)
    }

    fn of_lists(a: &Words, b: &Words) -> AllWords {
        let (fewer, more) = shorter_first(a, b);
        let mut all = AllWords { exactly: false, with_typos: false, fewer: fewer.len(), more: more.len() };
        let (mut taken, mut unpaired) = (0u32, 0u32);
        let free = |taken: u32| (0..more.len()).filter(move |at| taken >> at & 1 == 0);
        // Equal words pair first, so that a typo cannot take a word that another needs.
        for (index, &word) in fewer.iter().enumerate() {
            match free(taken).find(|&at| word.len() == more[at].len() && word.iter().eq(more[at])) {
                Some(at) => taken |= 1 << at,
                None if more.iter().any(|other| is_typo(word, other)) => unpaired |= 1 << index,
                None => return all,
            }
        }
        for index in (0..fewer.len()).filter(|index| unpaired >> index & 1 == 1) {
            let Some(at) = free(taken).find(|&at| is_typo(fewer[index], more[at])) else { return all };
            taken |= 1 << at;
        }
        all.with_typos = !fewer.is_empty();
        all.exactly = all.with_typos && unpaired == 0;
        all
    }

    /// The same words, whatever their order.
    pub fn same(self) -> bool {
        self.exactly && self.fewer == self.more
    }
}

/// One edit leaves the first or the last letter of four alone, which rules out most pairs at once.
#[inline]
fn is_typo(a: &[u8], b: &[u8]) -> bool {
    (a.first() == b.first() || a.last() == b.last()) && equal_or_typo(a, b)
}

/// Whether each word of the side with fewer `fits` a word of the other, in the same order.
pub fn all_words_in_order(a: &[u8], b: &[u8], fits: impl Fn(&[u8], &[u8]) -> bool) -> bool {
    let (a, b) = (word_list([a]), word_list([b]));
    let (fewer, more) = shorter_first(&a, &b);
    let mut more = more.iter();
    !fewer.is_empty() && fewer.iter().all(|word| more.any(|other| fits(word, other)))
}

/// Whether at least `percent` of the distinct words of the side with fewer are on the other side.
pub fn shares_words(a: &Words, b: &Words, percent: usize) -> bool {
    let count = |list: &Words, within: &Words| {
        (0..list.len()).filter(|&at| !list[..at].contains(&list[at]) && within.contains(&list[at])).count()
    };
    let shared = count(a, b);
    shared > 0 && shared * 100 >= percent * count(a, a).min(count(b, b))
}

/// Whether one is the start of the other, or equal to it.
#[inline]
pub fn starts_with(a: &[u8], b: &[u8]) -> bool {
    !a.is_empty() && !b.is_empty() && a.iter().zip(b).all(|(x, y)| x == y)
}

/// At most two edits, and at least 80% of the characters matching, spaces aside.
pub fn has_few_typos(a: &[u8], b: &[u8]) -> bool {
    let (a, b) = (Squashed::new(a), Squashed::new(b));
    !a.is_empty() && edits(&a, &b, (a.len().max(b.len()) / 5).min(2)).is_some()
}

/// Whether both hold the same run of `length` characters, spaces aside.
pub fn share_substring(a: &[u8], b: &[u8], length: usize) -> bool {
    let (a, b) = (Squashed::new(a), Squashed::new(b));
    a.windows(length).any(|run| b.windows(length).any(|other| run[0] == other[0] && run == other))
}

fn spells_initials(acronym: &[&[u8]], spelled_out: &[&[u8]]) -> bool {
    spelled_out.len() > 1
        && spelled_out.iter().any(|word| word.len() > 1)
        && acronym.iter().copied().flatten().eq(spelled_out.iter().map(|word| &word[0]))
}

/// Whether one is the initials of the other's two or more words.
pub fn is_acronym(a: &[u8], b: &[u8]) -> bool {
    a.first() == b.first() && {
        let (a, b) = (word_list([a]), word_list([b]));
        spells_initials(&a, &b) || spells_initials(&b, &a)
    }
}

/// Whether one is the other with a run of words replaced by its initials.
pub fn contains_acronym(a: &[u8], b: &[u8]) -> bool {
    a.first() == b.first() && {
        let (a, b) = (word_list([a]), word_list([b]));
        let before = a.iter().zip(&b).take_while(|(x, y)| x == y).count();
        let (a, b) = (&a[before..], &b[before..]);
        let after = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x == y).count();
        let (a, b) = (&a[..a.len() - after], &b[..b.len() - after]);
        spells_initials(a, b) || spells_initials(b, a)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_pairs_only_once() {
        assert!(!AllWords::of(b"ANNA ANNA", b"ANNA MARIA LUND").with_typos);
        assert!(AllWords::of(b"MARIE MARIA", b"MARIA DARIA MARI").with_typos);
        assert!(!AllWords::of(b"", b"MARIA").with_typos);
    }

    #[test]
    fn an_acronym_stands_for_several_words() {
        assert!(is_acronym(b"N R", b"NORTH RAIL"));
        assert!(!is_acronym(b"N", b"NORTH"));
        assert!(contains_acronym(b"ALDER NR GROUP", b"ALDER NORTH RAIL GROUP"));
        assert!(!contains_acronym(b"ALDER NR GROUP", b"ALDER NORTH RAIL TRUST"));
    }

    #[test]
    fn long_input_stays_on_the_stack() {
        let long = b"AB ".repeat(200);
        assert!(!joined([&long[..], &long[..]]).spilled() && !word_list([&long[..]]).spilled());
    }
}
