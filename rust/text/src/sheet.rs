//! The rows of an xlsx worksheet, as XML. A library writes the rest of the workbook.

use crate::column::Cells;

/// The rows of `columns` as text cells in one `style`, numbered from `first_row`. An empty cell is left out.
pub fn rows(columns: &[Cells], first_row: usize, style: u32) -> Vec<u8> {
    let openings: Vec<_> = (0..columns.len()).map(|at| format!("<c r=\"{}", column_name(at))).collect();
    let mut out = Vec::new();
    for row in 0..columns.first().map_or(0, Cells::len) {
        let number = first_row + row;
        let after_column_name = format!("{number}\" s=\"{style}\" t=\"inlineStr\"><is>");
        out.extend_from_slice(format!("<row r=\"{number}\">").as_bytes());
        for (column, opening) in columns.iter().zip(&openings) {
            let Some(text) = column.get(row).filter(|text| !text.is_empty()) else { continue };
            let may_be_padded = [text[0], text[text.len() - 1]].iter().any(|end| !end.is_ascii_graphic());
            out.extend_from_slice(opening.as_bytes());
            out.extend_from_slice(after_column_name.as_bytes());
            out.extend_from_slice(if may_be_padded { b"<t xml:space=\"preserve\">" } else { b"<t>" });
            push_escaped(text, &mut out);
            out.extend_from_slice(b"</t></is></c>");
        }
        out.extend_from_slice(b"</row>");
    }
    out
}

/// A to Z, then AA.
fn column_name(at: usize) -> String {
    let mut name = if at < 26 { String::new() } else { column_name(at / 26 - 1) };
    name.push(char::from(b'A' + (at % 26) as u8));
    name
}

fn push_escaped(mut text: &[u8], out: &mut Vec<u8>) {
    while let [byte, rest @ ..] = text {
        let coded = unfit_for_xml(text).or_else(|| looks_coded(text).then_some((u16::from(b'_'), 1)));
        match (coded, byte) {
            (Some((code, _)), _) => out.extend_from_slice(format!("_x{code:04X}_").as_bytes()),
            (_, b'&') => out.extend_from_slice(b"&amp;"),
            (_, b'<') => out.extend_from_slice(b"&lt;"),
            (_, b'>') => out.extend_from_slice(b"&gt;"),
            _ => out.push(*byte),
        }
        text = coded.map_or(rest, |(_, bytes)| &text[bytes..]);
    }
}

/// The code and length of a first character that XML forbids or would change, which a workbook spells as `_x000D_`.
fn unfit_for_xml(text: &[u8]) -> Option<(u16, usize)> {
    match *text {
        [control @ (0..=8 | 11..=31), ..] => Some((control.into(), 1)),
        [0xEF, 0xBF, 0xBE, ..] => Some((0xFFFE, 3)),
        [0xEF, 0xBF, 0xBF, ..] => Some((0xFFFF, 3)),
        _ => None,
    }
}

/// Whether the start of `text`, once written, would be read as such a code.
fn looks_coded(text: &[u8]) -> bool {
    let Some(([b'_', b'x', digits @ ..], rest)) = text.split_first_chunk::<6>() else { return false };
    digits.iter().all(u8::is_ascii_hexdigit) && (rest.starts_with(b"_") || unfit_for_xml(rest).is_some())
}
