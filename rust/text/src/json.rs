//! JSON text, which pyarrow reads but does not write.

use crate::column::Cells;

/// One column of a table that is written as objects.
pub struct Member {
    pub key: String,
    pub cells: Cells,
    /// The cells are JSON already, and not strings to be quoted.
    pub is_spelled: bool,
}

/// Each row as an object with every key, and a line feed.
pub fn lines(members: &[Member]) -> Vec<u8> {
    let openings: Vec<_> = members.iter().enumerate().map(|(at, member)| opening(at == 0, &member.key)).collect();
    let rows = members.first().map_or(0, |member| member.cells.len());
    let around_cells = openings.iter().map(|opening| opening.len() + b"null".len()).sum::<usize>() + b"}\n".len();
    let in_cells: usize = members.iter().filter_map(|member| member.cells.contiguous()).map(<[u8]>::len).sum();
    let mut out = Vec::with_capacity(rows * around_cells + in_cells);
    for row in 0..rows {
        for (member, opening) in members.iter().zip(&openings) {
            out.extend_from_slice(opening);
            match member.cells.get(row) {
                None => out.extend_from_slice(b"null"),
                Some(json) if member.is_spelled => out.extend_from_slice(json),
                Some(text) => push_string(text, &mut out),
            }
        }
        out.extend_from_slice(b"}\n");
    }
    out
}

fn opening(is_first: bool, key: &str) -> Vec<u8> {
    let mut out = vec![if is_first { b'{' } else { b',' }];
    push_string(key.as_bytes(), &mut out);
    out.push(b':');
    out
}

/// Escapes only what JSON requires, as Python's `json.dumps` does with `ensure_ascii=False`.
fn push_string(mut text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    while let Some(at) = text.iter().position(|&byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.extend_from_slice(&text[..at]);
        match b"\"\\\x08\x0c\n\r\t".iter().position(|&byte| byte == text[at]) {
            Some(short) => out.extend_from_slice(&[b'\\', b"\"\\bfnrt"[short]]),
            None => out.extend_from_slice(format!("\\u{:04x}", text[at]).as_bytes()),
        }
        text = &text[at + 1..];
    }
    out.extend_from_slice(text);
    out.push(b'"');
}
