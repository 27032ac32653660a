//! The RE2 dialect, as the reference's engine reads it.

mod classes;
mod parse;
mod pattern;
mod size;
mod template;

pub use pattern::{Match, MatchCache, Pattern, Search};
pub use size::weighted_size;
pub use template::Template;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

/// The syntax tree of a pattern that this crate wrote itself.
pub fn own(pattern: &str) -> Hir {
    parse::parse(pattern).expect("a built-in pattern parses").hir
}

/// `hir` for ASCII text alone, and without groups. Its automaton is far smaller.
pub fn for_ascii(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7F')]);
            ascii.intersect(class);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Capture(group) => for_ascii(&group.sub),
        HirKind::Repetition(repeat) => Hir::repetition(Repetition { sub: for_ascii(&repeat.sub).into(), ..*repeat }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(for_ascii).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.iter().map(for_ascii).collect()),
        _ => hir.clone(),
    }
}
