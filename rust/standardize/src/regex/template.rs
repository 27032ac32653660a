//! Replacement templates: `$1`, `$<name>`, `$&`, `` $` ``, `$'` and `$$`. Anything else is text.

use super::Match;

#[derive(PartialEq)]
enum Piece {
    Text(String),
    Group(usize),
    Before,
    After,
}

pub struct Template(Vec<Piece>);

impl Template {
    /// `groups` holds the pattern's group names, with the whole match first.
    pub fn new(template: &str, groups: &[Option<String>]) -> Template {
        let mut pieces = Vec::new();
        let mut rest = template;
        while !rest.is_empty() {
            let (piece, length) = first_piece(rest, groups);
            match (pieces.last_mut(), piece) {
                (Some(Piece::Text(text)), Piece::Text(more)) => text.push_str(&more),
                (_, piece) => pieces.push(piece),
            }
            rest = &rest[length..];
        }
        Template(pieces)
    }

    /// The replacement, if it is the same for every match.
    pub fn constant(&self) -> Option<&str> {
        match self.0.as_slice() {
            [] => Some(""),
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }

    pub fn last_group(&self) -> usize {
        self.0.iter().map(|piece| if let Piece::Group(index) = piece { *index } else { 0 }).max().unwrap_or(0)
    }

    /// The replacement for one match in `text`, piece by piece.
    #[inline]
    pub fn expand<'a>(&'a self, text: &'a str, found: Match<'a>) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(move |piece| match piece {
            Piece::Text(literal) => literal,
            Piece::Group(index) => found.group(*index).map_or("", |range| &text[range]),
            Piece::Before => &text[..found.range().start],
            Piece::After => &text[found.range().end..],
        })
    }
}

/// The piece that starts `template`, and its length there.
fn first_piece(template: &str, groups: &[Option<String>]) -> (Piece, usize) {
    let literal = |length: usize| (Piece::Text(template[..length].to_owned()), length);
    match template.as_bytes() {
        [b'$', b'$', ..] => (Piece::Text("$".into()), 2),
        [b'$', b'&', ..] => (Piece::Group(0), 2),
        [b'$', b'`', ..] => (Piece::Before, 2),
        [b'$', b'\'', ..] => (Piece::After, 2),
        [b'$', b'1'..=b'9', ..] => {
            let digits = template[1..].bytes().take_while(u8::is_ascii_digit);
            let numbers = digits.scan(0, |number, digit| {
                *number = *number * 10 + usize::from(digit - b'0');
                (*number < groups.len()).then_some(*number)
            });
            numbers.zip(2..).last().map_or_else(|| literal(2), |(group, length)| (Piece::Group(group), length))
        }
        [b'$', b'<', ..] => {
            let Some(end) = template.find(['>', ' ']) else { return literal(template.len()) };
            let group = groups.iter().position(|name| name.as_deref() == Some(&template[2..end]));
            match group {
                Some(group) if template[end..].starts_with('>') => (Piece::Group(group), end + 1),
                _ => literal(end + 1),
            }
        }
        [b'$', ..] => literal(1),
        _ => literal(template.find('$').unwrap_or(template.len())),
    }
}
