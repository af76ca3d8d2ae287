//! Numbers with either decimal mark, and with the other mark between thousands.

use super::{DecimalMark, TimeUnit};

const MINUS_SIGN: &[u8] = "\u{2212}".as_bytes();

/// What a cell shows of its decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    None,
    /// As in `0,5`, `1.234,5` or `1.234.567`, all of which show a comma.
    Show(DecimalMark),
    /// As in `1,234`: this mark may be decimal, or stand between thousands.
    Either(DecimalMark),
}

impl Marks {
    pub fn of(cell: &[u8]) -> Self {
        let body = unsigned(cell).1;
        let Some(at) = body.iter().rposition(|byte| matches!(byte, b'.' | b',')) else {
            return Self::None;
        };
        let last = if body[at] == b'.' { DecimalMark::Point } else { DecimalMark::Comma };
        if !is_grouped(body, last.byte()) {
            Self::Show(last)
        } else if at <= 3 {
            Self::Either(last)
        } else {
            Self::Show(last.other())
        }
    }
}

#[inline]
pub fn starts_like_a_number(cell: &[u8]) -> bool {
    matches!(unsigned(cell).1, [b'0'..=b'9', ..] | [b'.' | b',', b'0'..=b'9', ..])
}

/// With either decimal mark.
pub fn is_number(cell: &[u8]) -> bool {
    let mut plain = Vec::new();
    let reads = |mark| {
        normalise(cell, mark, &mut plain);
        Decimal::parse(&plain).is_some()
    };
    Decimal::parse(cell).is_some()
        || starts_like_a_number(cell)
            && [DecimalMark::Comma, DecimalMark::Point].into_iter().any(reads)
}

/// Whether a cell is one of the usual ways to write "no value".
pub fn is_absent(cell: &[u8]) -> bool {
    const WORDS: [&str; 9] = ["", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none"];
    WORDS.iter().any(|word| unsigned(cell).1.eq_ignore_ascii_case(word.as_bytes()))
}

/// Writes `cell` to `plain` with a decimal point and no groups. Misplaced groups leave it empty.
pub fn normalise(cell: &[u8], decimal: DecimalMark, plain: &mut Vec<u8>) {
    plain.clear();
    let (negative, body) = unsigned(cell);
    let (mark, group) = (decimal.byte(), decimal.other().byte());
    let (whole, rest) = body.split_at(body.iter().position(|&b| b == mark).unwrap_or(body.len()));
    let is_misgrouped =
        rest.contains(&group) || whole.contains(&group) && !is_grouped(whole, group);
    if is_misgrouped || matches!(body, [b'+' | b'-', ..]) {
        return;
    }
    plain.extend(negative.then_some(b'-'));
    plain.extend(body.iter().filter(|&&b| b != group).map(|&b| if b == mark { b'.' } else { b }));
}

#[inline]
pub fn unsigned(cell: &[u8]) -> (bool, &[u8]) {
    match cell {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        [0xe2, ..] if cell.starts_with(MINUS_SIGN) => (true, &cell[MINUS_SIGN.len()..]),
        _ => (false, cell),
    }
}

fn is_grouped(digits: &[u8], mark: u8) -> bool {
    let are_digits = |group: &[u8]| group.iter().all(u8::is_ascii_digit);
    let mut groups = digits.split(|&byte| byte == mark);
    groups.next().is_some_and(|lead| {
        matches!(lead, [b'1'..=b'9', ..]) && lead.len() <= 3 && are_digits(lead)
    }) && groups.all(|group| group.len() == 3 && are_digits(group))
}

/// A number kept in decimal, since f64 has too few digits for a Unix stamp with its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Decimal {
    negative: bool,
    /// The first 19 significant digits.
    digits: u64,
    exponent: i32,
}

impl Decimal {
    /// Parses a number with a decimal point and no groups.
    #[inline(always)]
    pub fn parse(cell: &[u8]) -> Option<Self> {
        const FULL: u64 = 10u64.pow(18);
        let (negative, body) = unsigned(cell);
        let mut number = Self { negative, digits: 0, exponent: 0 };
        let mut in_fraction = false;
        for (at, &byte) in body.iter().enumerate() {
            match byte {
                b'0'..=b'9' if number.digits < FULL => {
                    number.digits = 10 * number.digits + u64::from(byte - b'0');
                    number.exponent -= i32::from(in_fraction);
                }
                b'0'..=b'9' => number.exponent += i32::from(!in_fraction),
                b'.' if !in_fraction => in_fraction = true,
                b'e' | b'E' => {
                    let power: i16 = str::from_utf8(&body[at + 1..]).ok()?.parse().ok()?;
                    number.exponent += i32::from(power);
                    break;
                }
                _ => return None,
            }
        }
        starts_like_a_number(cell).then_some(number)
    }

    /// So many `unit`s, to the nearest nanosecond. None beyond 10²⁸ ns, so that sums are safe.
    #[inline]
    pub fn nanoseconds(self, unit: TimeUnit) -> Option<i128> {
        const POWERS: [u128; 29] = {
            let (mut powers, mut at) = ([1; 29], 1);
            while at < powers.len() {
                powers[at] = 10 * powers[at - 1];
                at += 1;
            }
            powers
        };
        let (factor, shift) = unit.scientific();
        let exponent = self.exponent + shift.cast_signed();
        let digits = u128::from(self.digits) * u128::from(factor);
        let size = match POWERS.get(exponent.unsigned_abs() as usize) {
            Some(&power) if exponent >= 0 => digits.checked_mul(power)?,
            Some(&power) => (digits + power / 2) / power,
            None if exponent < 0 || digits == 0 => 0,
            None => return None,
        };
        let size = (size <= POWERS[28]).then_some(size.cast_signed())?;
        Some(if self.negative { -size } else { size })
    }
}
