//! Values that are more than bare numbers: the words of a switch, and numbers with a unit.

use std::borrow::Cow;

use super::number;

/// What may part a number from its unit, or one group of digits from the next.
const SPACES: [&[u8]; 4] = [b" ", "\u{a0}".as_bytes(), "\u{202f}".as_bytes(), b"\xa0"];

/// How a cell writes its value.
#[derive(Debug, Clone, PartialEq)]
pub enum Spelt<'a> {
    Bare(Cow<'a, [u8]>),
    WithUnit(Cow<'a, [u8]>, &'a [u8]),
    Switch(bool),
}

pub fn of(cell: &[u8]) -> Option<Spelt<'_>> {
    let cell = unguarded(cell);
    let is = |words: [&[u8]; 2]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if is([b"on", b"true"]) || is([b"off", b"false"]) {
        return Some(Spelt::Switch(is([b"on", b"true"])));
    }
    let whole = ungrouped(cell);
    if number::is_number(&whole) {
        return Some(Spelt::Bare(whole));
    }
    let (digits, unit) = split_unit(cell)?;
    let digits = ungrouped(digits);
    number::is_number(&digits).then_some(Spelt::WithUnit(digits, unit))
}

/// Without the apostrophe that keeps a spreadsheet from seeing a formula.
pub fn unguarded(cell: &[u8]) -> &[u8] {
    cell.strip_prefix(b"'").unwrap_or(cell)
}

/// `1 060,5` and `1'060.5` without the marks between their thousands.
fn ungrouped(cell: &[u8]) -> Cow<'_, [u8]> {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let sign = cell.len() - number::unsigned(cell).1.len();
    let lead = digits(&cell[sign..]);
    let (head, mut rest) = cell.split_at(sign + lead);
    let mut marks = SPACES.into_iter().chain([b"'", "’".as_bytes()]);
    let Some(mark) = marks.find(|mark| (1..=3).contains(&lead) && rest.starts_with(mark)) else {
        return cell.into();
    };
    let mut plain = head.to_vec();
    while let Some(group) = rest.strip_prefix(mark).filter(|group| digits(group) == 3) {
        plain.extend(&group[..3]);
        rest = &group[3..];
    }
    plain.extend(rest);
    plain.into()
}

fn split_unit(cell: &[u8]) -> Option<(&[u8], &[u8])> {
    // With the bytes of the minus sign, and of the marks between thousands.
    let is_numeric = |byte: &&u8| {
        byte.is_ascii_digit() || b"+-.,eE' \xc2\xa0\xe2\x80\xaf\x88\x92\x99".contains(byte)
    };
    let numeric = &cell[..cell.iter().take_while(is_numeric).count()];
    let (digits, rest) = cell.split_at(numeric.iter().rposition(u8::is_ascii_digit)? + 1);
    let unit = SPACES.iter().find_map(|space| rest.strip_prefix(*space)).unwrap_or(rest);
    let unit = unit.trim_ascii_start();
    is_unit(unit).then_some((digits, unit))
}

/// As `V`, `%`, `°C` or `m/s2`, and unlike the rest of `0x1F` or of a date.
pub fn is_unit(text: &[u8]) -> bool {
    let starts = |byte: &u8| {
        *byte != b'x' && byte.is_ascii_alphabetic() || matches!(byte, b'%' | b'*' | 0x80..)
    };
    text.first().is_some_and(starts)
        && text.len() <= 16
        && !text.iter().any(|byte| b",;|:=\t".contains(byte))
        && !text
            .windows(2)
            .any(|pair| pair[1].is_ascii_digit() && matches!(pair[0], b'0'..=b'9' | b' '))
}

/// The one spelling that a column keeps to. Cells in any other are no readings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Spelling {
    #[default]
    Open,
    Bare,
    WithUnit,
    Switch,
}

impl Spelling {
    /// That of nine values in ten, with its unit; or else bare numbers. So damage decides nothing,
    /// and neither does a setting that is sometimes `off`.
    pub fn elect<'a>(cells: impl Iterator<Item = &'a [u8]>) -> (Self, Option<&'a [u8]>) {
        let vote = |spelt| match spelt {
            Spelt::WithUnit(_, unit) => (Self::WithUnit, Some(unit)),
            Spelt::Bare(digits) if !matches!(*digits, [b'0' | b'1']) => (Self::Bare, None),
            _ => (Self::Switch, None),
        };
        let mut votes: Vec<_> = cells.filter_map(of).map(vote).collect();
        votes.sort_by_key(|&(spelling, unit)| (spelling as u8, unit));
        let mut parties = votes.chunk_by(PartialEq::eq);
        parties
            .find(|party| 10 * party.len() >= 9 * votes.len())
            .map_or((Self::Bare, None), |party| party[0])
    }
}
