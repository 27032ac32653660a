//! The reference bounds the patterns of a key's transform by what its own engine compiles them to.

use regex_syntax::hir::{Hir, HirKind};

use super::parse;

/// The instructions of the compiled pattern, times one more than its groups.
///
/// Engines factor alternatives in their own ways, so only the largest is counted: the result may be too low.
///
/// ```
/// use samewise_standardize::weighted_size;
/// assert_eq!([r"a", r"^1(\d{10})$", r"a{998}"].map(weighted_size), [Ok(3), Ok(34), Ok(1000)]);
/// ```
pub fn weighted_size(pattern: &str) -> Result<usize, String> {
    const FAIL_AND_MATCH: usize = 2;
    let parsed = parse::parse(pattern)?;
    Ok((instructions(&parsed.hir) + FAIL_AND_MATCH).saturating_mul(parsed.groups.len()))
}

fn instructions(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Empty => 0,
        HirKind::Class(_) | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().count(),
        HirKind::Capture(group) => instructions(&group.sub) + 2,
        HirKind::Concat(parts) => parts.iter().map(instructions).sum(),
        HirKind::Alternation(choices) => choices.iter().map(instructions).max().unwrap_or(0),
        HirKind::Repetition(repeat) => {
            let (copies, branches) = repeat.max.map_or((repeat.min.max(1), 1), |max| (max, max - repeat.min));
            instructions(&repeat.sub) * copies as usize + branches as usize
        }
    }
}
