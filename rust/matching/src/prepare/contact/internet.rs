//! Emails and websites.

use smallvec::SmallVec;

use super::{Alternatives, push_identifier};
use crate::prepare::placeholder::{Field, is_missing};

/// Sites where the path, and not the host, says whose page it is.
const SHARED_HOSTS: &str = include_str!("../../../data/shared_hosts.txt");

fn items(cell: &str) -> impl Iterator<Item = &str> {
    let separates = |byte: u8| matches!(byte, 0..=b' ' | b'|' | b';' | b',' | b'<' | b'>' | b'(' | b')' | b'"');
    // With no early exit, this is done many bytes at a time.
    let is_one = !cell.bytes().fold(false, |any, byte| any | separates(byte));
    let mut start = 0;
    cell.as_bytes().splitn(if is_one { 1 } else { usize::MAX }, move |&byte| separates(byte)).filter_map(move |item| {
        let range = start..start + item.len();
        start = range.end + 1;
        (!item.is_empty()).then(|| &cell[range])
    })
}

fn push_lower_case(text: &str, out: &mut Vec<u8>) {
    if text.is_ascii() {
        let start = out.len();
        out.extend_from_slice(text.as_bytes());
        out[start..].make_ascii_lowercase();
    } else {
        out.extend(any_ascii::any_ascii(text).bytes().filter(|&byte| byte != b'|').map(|it| it.to_ascii_lowercase()));
    }
}

fn is_placeholder(text: &[u8], field: Field) -> bool {
    /// More than any placeholder has.
    const MAX_LETTERS: usize = 32;
    let (mut letters, mut len) = ([0; MAX_LETTERS], 0);
    for byte in text.iter().filter(|byte| byte.is_ascii_alphanumeric()).take(MAX_LETTERS) {
        letters[len] = byte.to_ascii_uppercase();
        len += 1;
    }
    is_missing(&letters[..len], field)
}

pub fn push_emails(cell: &str, list: &mut Alternatives) {
    for item in items(cell) {
        let email = item.get(..7).filter(|it| it.eq_ignore_ascii_case("mailto:")).map_or(item, |_| &item[7..]);
        let is_real = |email: &[u8]| match memchr::memchr(b'@', email) {
            Some(at) => at + 1 < email.len() && !is_placeholder(&email[..at], Field::Mailbox),
            // A cell that has only lost its @ is still evidence.
            None => {
                item.len() == cell.len()
                    && email.len() >= 10
                    && email.contains(&b'.')
                    && !is_placeholder(email, Field::Mailbox)
            }
        };
        list.add(|text| push_lower_case(email.trim_matches(['.', '\'']), text), is_real);
    }
}

/// Calls `visit` with each host, in lower case and without `www.`, and its page if the host is shared.
fn each_site(cell: &str, mut visit: impl FnMut(&str, &str)) {
    for item in items(cell) {
        let mut url: SmallVec<[u8; 128]> = item.bytes().collect();
        url.make_ascii_lowercase();
        let Ok(url) = std::str::from_utf8(&url) else { continue };
        let url = url.split_once("//").filter(|(scheme, _)| !scheme.contains('.')).map_or(url, |parts| parts.1);
        let url = url.split(['?', '#']).next().unwrap_or(url);
        let (host, path) = url.split_once(['/', '\\']).unwrap_or((url, ""));
        let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(host).trim_matches('.');
        let host = match host.split_once('.') {
            Some((first, rest)) if first.trim_end_matches(|c: char| c.is_ascii_digit()) == "www" => rest,
            _ => host,
        };
        let Some((name, _)) = host.split_once('.') else { continue };
        let says_nothing = |text: &str| text.is_ascii() && is_placeholder(text.as_bytes(), Field::Any);
        if says_nothing(host) || says_nothing(name) && psl::domain_str(host) == Some(host) {
            continue;
        }
        let domain = if path.is_empty() { None } else { psl::domain_str(host) };
        let is_shared = domain.is_some_and(|domain| SHARED_HOSTS.lines().any(|shared| shared == domain));
        visit(host, if is_shared { path.trim_matches('/') } else { "" });
    }
}

pub fn push_websites(cell: &str, list: &mut Alternatives) {
    each_site(cell, |host, page| {
        let parts = [host, if page.is_empty() { "" } else { "/" }, page];
        list.add(|text| parts.iter().for_each(|part| push_lower_case(part, text)), |_| true);
    });
}

/// The stem of `shop.oracle.co.uk` is `ORACLE`.
pub fn push_stems(cell: &str, list: &mut Alternatives) {
    each_site(cell, |host, page| {
        let is_number = host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let stem = match page {
            "" if is_number => None,
            "" => psl::domain_str(host).unwrap_or(host).split('.').next(),
            _ => Some(page),
        };
        list.add(|text| push_identifier(stem.unwrap_or_default(), text), |_| true);
    });
}
