//! The known romanizations of names in other scripts.

use std::sync::LazyLock;

use fst::raw::Fst;

/// A set of lines: a `Listing`'s letter, a name as `push_script` writes it, a tab, and its readings.
static READINGS: LazyLock<Fst<&[u8]>> = LazyLock::new(|| {
    Fst::new(&include_bytes!("../../data/names/readings.fst")[..]).expect("the shipped table is a valid set")
});

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Listing {
    ChineseFamily = b'c',
    KoreanFamily = b'k',
    JapaneseFamily = b'f',
    JapaneseGiven = b'g',
    /// Japanese names that may be given or family.
    Japanese = b'j',
    /// Any other name, Western ones in any script included.
    Word = b'w',
}

impl Listing {
    /// The bytes of a name's readings, likeliest first and separated by `|`. Japanese ones are in kana, and an empty
    /// one stands for the letter-by-letter romanization.
    pub fn readings(self, name: &str) -> Option<impl Iterator<Item = u8>> {
        let table = &*READINGS;
        let mut node = table.root();
        for byte in [self as u8].into_iter().chain(name.bytes()).chain([b'\t']) {
            node = table.node(node.transition_addr(node.find_input(byte)?));
        }
        Some(std::iter::from_fn(move || {
            let step = node.transitions().next().filter(|step| step.inp != b'\n')?;
            node = table.node(step.addr);
            Some(step.inp)
        }))
    }

    pub fn has(self, name: &str) -> bool {
        self.readings(name).is_some()
    }
}
