//! What the targets share. Each input is text, with a line for each argument, so that a finding can be read as it is.

pub mod cleaning;
pub mod matching;

/// The first lines of `input`, and then the rest of it. Those that are absent are empty.
pub fn arguments<const N: usize>(input: &str) -> [&str; N] {
    let mut lines = input.splitn(N, '\n');
    std::array::from_fn(|_| lines.next().unwrap_or(""))
}
