//! Lines that name each value: `time:0,temp:22.1`, `t=0 temp=22.1`, or a JSON object.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::cells::{self, Span};
use super::column::RECEIVED;
use super::number::starts_like_a_number;
use super::stamp::CivilStamp;
use super::{header, prefix};
use crate::text::utf_8_or_latin_1;

/// Each name with the cell of its value, in the line's order.
pub type Pairs = Vec<(String, Span)>;

const DELIMITERS: &[u8] = b",;|\t";

pub fn pairs(line: &[u8]) -> Option<Pairs> {
    let (stamp, start) = prefix::split(line).unwrap_or_default();
    if cells::is_noise(line) || header::uncommented(&line[start..]).is_some() {
        return None;
    }
    let mut pairs = match line[start..].trim_ascii_start() {
        // Firmware prints `nan` in what is otherwise JSON.
        [b'{', ..] => json(line, start).or_else(|| {
            let open = start + memchr::memchr(b'{', &line[start..])?;
            let inner = line.trim_ascii_end().strip_suffix(b"}")?;
            memchr::memchr2(b'{', b'}', &inner[open + 1..])
                .is_none()
                .then(|| labelled(inner, open + 1))?
        })?,
        _ => labelled(line, start)?,
    };
    if !stamp.is_empty() {
        pairs.retain(|(name, _)| name != RECEIVED);
        pairs.insert(0, (RECEIVED.to_owned(), stamp));
    }
    Some(pairs)
}

fn json(line: &[u8], start: usize) -> Option<Pairs> {
    let text = line[start..].trim_ascii_end();
    let object: BTreeMap<String, &RawValue> =
        serde_json::from_slice(text.strip_suffix(b",").unwrap_or(text)).ok()?;
    let pair = |(name, value): (String, &RawValue)| {
        let at = value.get().as_ptr().addr() - line.as_ptr().addr();
        (name, trimmed(line, at..at + value.get().len()))
    };
    let mut pairs: Pairs = object.into_iter().map(pair).collect();
    pairs.sort_by_key(|(_, value)| value.start);
    Some(pairs)
}

/// Between two marks stand a value and the next name.
fn labelled(line: &[u8], start: usize) -> Option<Pairs> {
    let mut marks = memchr::memchr2_iter(b':', b'=', &line[start..]).map(|at| start + at);
    let first = marks.find(|&at| ends_a_name(&line[start..at], &line[at..]))?;
    let lead = trimmed(line, start..first);
    let is_bare = line[lead.clone()].first().is_some_and(starts_a_name)
        && !line[lead.clone()].iter().any(|byte| DELIMITERS.contains(byte));
    let mut name = if is_bare { lead.start } else { next_name(line, lead.clone())? }..first;

    let mut pairs = Pairs::new();
    let before = trimmed(line, lead.start..name.start);
    match &line[before.clone()] {
        text if CivilStamp::parse(text).is_some() => pairs.push((RECEIVED.to_owned(), before)),
        text if starts_like_a_number(text) || text.iter().any(|b| DELIMITERS.contains(b)) => {
            return None;
        }
        _ => {}
    }
    let mut push = |name: Span, end: usize| {
        let value = trimmed(line, name.end + 1..end);
        pairs.push((utf_8_or_latin_1(&line[trimmed(line, name)]).into_owned(), value));
    };
    let mut previous = first;
    for mark in marks {
        let piece = std::mem::replace(&mut previous, mark) + 1..mark;
        if ends_a_name(&line[piece.clone()], &line[mark..])
            && let Some(next) = next_name(line, piece)
        {
            push(std::mem::replace(&mut name, next..mark), next);
        }
    }
    push(name, line.len());
    Some(pairs)
}

/// False for the colons in a time of day.
fn ends_a_name(before: &[u8], from_mark: &[u8]) -> bool {
    let word = before.rsplit(|byte| b" :>".contains(byte) || DELIMITERS.contains(byte)).next();
    !matches!(from_mark, [b':', b'0'..=b'9', ..]) || !word.is_some_and(starts_like_a_number)
}

/// Where the name that ends `piece` starts: after the last delimiter, or else the last two spaces,
/// or else the last space.
fn next_name(line: &[u8], piece: Span) -> Option<usize> {
    let after = |is_gap: &dyn Fn(usize) -> bool| {
        (piece.start + 1..piece.end).rev().find(|&at| {
            let next = line[at..piece.end].iter().take(8).find(|&&byte| byte != b' ');
            is_gap(at - 1) && next.is_some_and(starts_a_name)
        })
    };
    after(&|at| DELIMITERS.contains(&line[at]))
        .or_else(|| after(&|at| at > piece.start && line[at - 1..=at] == *b"  "))
        .or_else(|| after(&|at| b" >".contains(&line[at])))
}

fn starts_a_name(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'"' | 0x80..)
}

/// Without padding, delimiters or quotes. It stays where it was even if nothing is left.
fn trimmed(line: &[u8], span: Span) -> Span {
    let is_padding = |byte: &&u8| b" \"".contains(byte) || DELIMITERS.contains(byte);
    let start = span.start + line[span.clone()].iter().take_while(is_padding).count();
    start..span.end - line[start..span.end].iter().rev().take_while(is_padding).count()
}
