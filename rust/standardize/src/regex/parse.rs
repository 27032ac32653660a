//! Reading a pattern into a syntax tree.
//!
//! Rust's own parser reads some twenty constructs differently from RE2, so the tree is built here directly.

use regex_syntax::hir::{Capture, Class, ClassUnicode, Dot, Hir, HirKind, Look, Repetition};

use super::classes;

const MAX_COUNT: u32 = 1000;
const MAX_GROUPS: usize = 250;
const MAX_DEPTH: usize = 100;
const MAX_PATTERN_BYTES: usize = 100_000;

pub struct Parsed {
    pub hir: Hir,
    /// The name of each group, if it has one. Group 0 is the whole match.
    pub groups: Vec<Option<String>>,
}

type Result<T> = std::result::Result<T, String>;

pub fn parse(pattern: &str) -> Result<Parsed> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(format!("it is longer than the limit of {MAX_PATTERN_BYTES} bytes"));
    }
    let mut parser = Parser { rest: pattern, flags: Flags::default(), groups: vec![None], depth: 0 };
    let outcome = parser.alternation().and_then(|node| match parser.rest {
        "" => Ok(node.hir),
        _ => Err("a ) has no (".into()),
    });
    let read = pattern[..pattern.len() - parser.rest.len()].chars().count();
    let hir = outcome.map_err(|cause| format!("{cause}, near character {}", read.max(1)))?;
    Ok(Parsed { hir, groups: parser.groups })
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

struct Node {
    hir: Hir,
    /// The largest product of nested counts within.
    copies: u32,
}

impl From<Hir> for Node {
    fn from(hir: Hir) -> Node {
        Node { hir, copies: 1 }
    }
}

fn combine(nodes: Vec<Node>, join: fn(Vec<Hir>) -> Hir) -> Node {
    let copies = nodes.iter().map(|node| node.copies).max().unwrap_or(1);
    Node { hir: join(nodes.into_iter().map(|node| node.hir).collect()), copies }
}

/// `Hir::alternation` would turn `.*?b|.*?a` into `.*?(?:b|a)`, which prefers another match.
/// It leaves the choices alone when one of them is not a sequence.
fn ordered_choice(mut choices: Vec<Hir>) -> Hir {
    let is_sequence = |choice: &Hir| matches!(choice.kind(), HirKind::Concat(_));
    if choices.len() > 1 && choices.iter().all(is_sequence) {
        choices.push(Hir::fail());
    }
    Hir::alternation(choices)
}

struct Parser<'a> {
    rest: &'a str,
    flags: Flags,
    groups: Vec<Option<String>>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }

    fn alternation(&mut self) -> Result<Node> {
        let mut choices = vec![self.sequence()?];
        while self.eat("|") {
            choices.push(self.sequence()?);
        }
        Ok(combine(choices, ordered_choice))
    }

    fn sequence(&mut self) -> Result<Node> {
        let mut items: Vec<Node> = Vec::new();
        let mut just_repeated = false;
        let mut repeats_of_last = 0;
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let Some((min, max)) = self.quantifier()? else {
                let before = items.len();
                self.push_atoms(&mut items)?;
                repeats_of_last *= usize::from(items.len() == before);
                just_repeated = false;
                continue;
            };
            // Flags between two quantifiers let them stack, as in `a*(?i)*`.
            repeats_of_last += 1;
            if just_repeated || repeats_of_last > 2 {
                return Err("a repetition follows a repetition; put the first in (?:...)".into());
            }
            let item = items.pop().ok_or("a repetition has nothing to repeat")?;
            let copies = item.copies * max.unwrap_or(min.max(1));
            if copies > MAX_COUNT {
                return Err(format!("counts may multiply to at most {MAX_COUNT}"));
            }
            let greedy = self.eat("?") == self.flags.lazy;
            let hir = Hir::repetition(Repetition { min, max, greedy, sub: item.hir.into() });
            items.push(Node { hir, copies: copies.max(1) });
            just_repeated = true;
        }
        Ok(combine(items, Hir::concat))
    }

    fn quantifier(&mut self) -> Result<Option<(u32, Option<u32>)>> {
        for (sign, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.eat(sign) {
                return Ok(Some(bounds));
            }
        }
        // Braces that do not hold a well-formed count are ordinary text.
        let Some((min, max, rest)) = counted(self.rest) else { return Ok(None) };
        self.rest = rest;
        if min.max(max.unwrap_or(0)) > MAX_COUNT || max.is_some_and(|max| max < min) {
            return Err(format!("a count must be {{n}}, {{n,}} or {{n,m}} with n <= m <= {MAX_COUNT}"));
        }
        Ok(Some((min, max)))
    }

    /// Pushes one item, or none for flags, or several for `\Q...\E`.
    fn push_atoms(&mut self, items: &mut Vec<Node>) -> Result<()> {
        if self.eat("(") {
            items.extend(self.group()?);
        } else if self.eat(r"\Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            items.extend(quoted.chars().map(|c| Node::from(self.literal(c.into()))));
        } else {
            items.push(self.atom()?.into());
        }
        Ok(())
    }

    fn atom(&mut self) -> Result<Hir> {
        let by_line = self.flags.multi_line;
        let assertions = [
            ("^", if by_line { Look::StartLF } else { Look::Start }),
            ("$", if by_line { Look::EndLF } else { Look::End }),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        if let Some((_, look)) = assertions.into_iter().find(|(sign, _)| self.eat(sign)) {
            return Ok(Hir::look(look));
        }
        if self.eat(".") {
            return Ok(Hir::dot(if self.flags.dot_matches_newline { Dot::AnyChar } else { Dot::AnyCharExceptLF }));
        }
        let class = if self.eat("[") { Some(self.bracketed()?) } else { self.escaped_class()? };
        match class {
            Some(class) => Ok(Hir::class(Class::Unicode(class))),
            None => self.character().map(|code| self.literal(code)),
        }
    }

    fn literal(&self, code: u32) -> Hir {
        Hir::class(Class::Unicode(self.cased(classes::from_ranges([code..=code]), false)))
    }

    /// Case is folded before a class is negated: `(?i)[^k]` matches neither `k` nor `K`.
    fn cased(&self, class: ClassUnicode, negated: bool) -> ClassUnicode {
        let class = if self.flags.ignore_case { classes::in_any_case(class) } else { class };
        if negated { classes::complement(&class) } else { class }
    }

    fn group(&mut self) -> Result<Option<Node>> {
        let outer_flags = self.flags;
        let is_lookaround = ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start));
        let index = if is_lookaround {
            return Err("lookahead and lookbehind are not part of the dialect".into());
        } else if self.eat("?P<") || self.eat("?<") {
            let name = self.group_name()?;
            Some(self.add_group(Some(name))?)
        } else if !self.eat("?") {
            Some(self.add_group(None)?)
        } else if self.flags_open_a_group()? {
            None
        } else {
            return Ok(None);
        };
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("groups are nested past the limit of {MAX_DEPTH}"));
        }
        let Node { mut hir, copies } = self.alternation()?;
        if !self.eat(")") {
            return Err("a ( has no )".into());
        }
        self.depth -= 1;
        self.flags = outer_flags;
        if let Some(index) = index {
            hir = Hir::capture(Capture { index, name: None, sub: hir.into() });
        }
        Ok(Some(Node { hir, copies }))
    }

    fn add_group(&mut self, name: Option<String>) -> Result<u32> {
        if self.groups.len() > MAX_GROUPS {
            return Err(format!("there are more than {MAX_GROUPS} groups; write (?:...) for those that are not read"));
        }
        self.groups.push(name);
        Ok(self.groups.len() as u32 - 1)
    }

    fn group_name(&mut self) -> Result<String> {
        let is_name = |name: &&str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let name = self.until(">").filter(is_name).ok_or("a group's name must be ASCII letters, digits or _")?;
        if self.groups.iter().flatten().any(|taken| taken == name) {
            return Err(format!("two groups are named {name}"));
        }
        Ok(name.to_owned())
    }

    /// Reads the flags of `(?i)` or `(?i:`, and tells which of the two it was.
    fn flags_open_a_group(&mut self) -> Result<bool> {
        let mut on = true;
        let mut dangling_minus = false;
        loop {
            let c = self.next();
            match c {
                Some('i') => self.flags.ignore_case = on,
                Some('m') => self.flags.multi_line = on,
                Some('s') => self.flags.dot_matches_newline = on,
                Some('U') => self.flags.lazy = on,
                Some('-') if on => on = false,
                Some(end @ (':' | ')')) if !dangling_minus => return Ok(end == ':'),
                _ => return Err("(? must be followed by :, a <name> or the flags i, m, s and U".into()),
            }
            dangling_minus = c == Some('-');
        }
    }

    fn bracketed(&mut self) -> Result<ClassUnicode> {
        let negated = self.eat("^");
        let mut members = ClassUnicode::empty();
        // The first member may be a `]`.
        loop {
            members.union(&self.class_member()?);
            if self.eat("]") {
                return Ok(self.cased(members, negated));
            }
        }
    }

    fn class_member(&mut self) -> Result<ClassUnicode> {
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            self.rest = rest;
            let class = classes::posix(name.strip_prefix('^').unwrap_or(name));
            return Ok(self.cased(class.ok_or(format!("[:{name}:] is no POSIX class"))?, name.starts_with('^')));
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(class);
        }
        let first = self.character()?;
        let last = if !self.rest.starts_with("-]") && self.eat("-") { self.character()? } else { first };
        if last < first {
            return Err("a range ends before it starts".into());
        }
        Ok(classes::from_ranges([first..=last]))
    }

    /// Reads `\d`, `\p{..}` or one of their kind, if that comes next.
    fn escaped_class(&mut self) -> Result<Option<ClassUnicode>> {
        let Some(letter) = self.rest.strip_prefix('\\').and_then(|rest| rest.chars().next()) else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        if let Some(class) = classes::perl(letter) {
            self.rest = &self.rest[2..];
            return Ok(Some(self.cased(class, negated)));
        }
        if !(self.eat(r"\p") || self.eat(r"\P")) {
            return Ok(None);
        }
        let name = if self.eat("{") { self.until("}").map(String::from) } else { self.next().map(String::from) };
        let name = name.ok_or(r"\p needs a name, as in \p{L}")?;
        let class = classes::unicode(name.strip_prefix('^').unwrap_or(&name)).ok_or_else(|| {
            format!(r"\p{{{name}}} is unknown; write a category as in \p{{Lu}} or a script as in \p{{Greek}}")
        })?;
        Ok(Some(self.cased(class, negated != name.starts_with('^'))))
    }

    /// Reads one character, plain or escaped, as a code point.
    fn character(&mut self) -> Result<u32> {
        let c = self.next().ok_or("a [ has no ]")?;
        if c != '\\' {
            return Ok(c.into());
        }
        let is_octal = |c: char| c.is_digit(8);
        Ok(match self.next().ok_or("the pattern ends in a backslash")? {
            digit @ '0'..='7' if digit == '0' || self.rest.starts_with(is_octal) => {
                let more = self.rest.chars().take(2).take_while(|&c| is_octal(c)).count();
                let digits = std::iter::once(digit).chain((0..more).filter_map(|_| self.next()));
                digits.fold(0, |code, digit| code * 8 + (digit as u32 - '0' as u32))
            }
            '1'..='9' => return Err("backreferences are not part of the dialect".into()),
            'x' => self.hexadecimal().ok_or(r"\x takes two hex digits, or a code point as in \x{2019}")?,
            'a' => 0x07,
            'f' => 0x0C,
            'n' => 0x0A,
            'r' => 0x0D,
            't' => 0x09,
            'v' => 0x0B,
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => c.into(),
            c => return Err(format!(r"\{c} is not part of the dialect here")),
        })
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        let digits = if self.eat("{") {
            self.until("}")?
        } else {
            let (digits, rest) = self.rest.split_at_checked(2)?;
            self.rest = rest;
            digits
        };
        let code = u32::from_str_radix(digits, 16).ok()?;
        (code <= 0x10FFFF && !digits.starts_with('+')).then_some(code)
    }
}

/// The bounds of a leading `{n}`, `{n,}` or `{n,m}`, and what follows it.
fn counted(text: &str) -> Option<(u32, Option<u32>, &str)> {
    fn integer(text: &str) -> Option<(u32, &str)> {
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let well_formed = digits == "0" || digits.starts_with(|c| c != '0');
        well_formed.then(|| (digits.parse().unwrap_or(u32::MAX), rest))
    }
    let (min, rest) = integer(text.strip_prefix('{')?)?;
    let (max, rest) = match rest.strip_prefix(',') {
        None => (Some(min), rest),
        Some(rest) if rest.starts_with('}') => (None, rest),
        Some(rest) => integer(rest).map(|(max, rest)| (Some(max), rest))?,
    };
    Some((min, max, rest.strip_prefix('}')?))
}
