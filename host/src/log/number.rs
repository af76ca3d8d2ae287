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
    const EXACT_DIGITS: usize = 15;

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

    /// Parses what most cells hold: a few digits, with at most a minus and the column's own `mark`.
    #[inline(always)]
    pub fn short(cell: &[u8], mark: Option<DecimalMark>) -> Option<Self> {
        let (negative, body) = cell.strip_prefix(b"-").map_or((false, cell), |body| (true, body));
        if body.len().wrapping_sub(1) >= Self::EXACT_DIGITS {
            return None;
        }
        let (mut digits, mut whole) = (0, 0);
        while let Some(digit @ ..10) = body.get(whole).map(|&byte| digit(byte)) {
            (digits, whole) = (10 * digits + digit, whole + 1);
        }
        let fraction = match body.split_at(whole) {
            ([], _) => return None,
            (_, []) => &[][..],
            (_, [byte, fraction @ ..]) => (*byte == mark?.byte()).then_some(fraction)?,
        };
        let (eights, rest) = fraction.as_chunks();
        for &eight in eights {
            digits = 100_000_000 * digits + eight_digits(eight)?;
        }
        for &byte in rest {
            digits = 10 * digits + Some(digit(byte)).filter(|&digit| digit < 10)?;
        }
        let exponent = -(fraction.len() as i32);
        Some(Self { negative, digits, exponent })
    }

    /// Of a [`short`](Self::short) number. Its digits and its power of ten are exact in f64, so
    /// their quotient is rounded correctly.
    #[inline(always)]
    pub fn to_float(self) -> f64 {
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let size =
            self.digits.cast_signed() as f64 / POWERS[self.exponent.unsigned_abs() as usize % 16];
        if self.negative { -size } else { size }
    }

    /// So many `unit`s, to the nearest nanosecond. None beyond 10²⁸ ns, so that sums are safe.
    #[inline(always)]
    pub fn nanoseconds(self, unit: TimeUnit) -> Option<i128> {
        const POWERS: [u128; 29] = {
            let (mut powers, mut at) = ([1; 29], 1);
            while at < powers.len() {
                powers[at] = 10 * powers[at - 1];
                at += 1;
            }
            powers
        };
        if let (false, Ok(count), 0) = (self.negative, u32::try_from(self.digits), self.exponent) {
            return Some(i128::from(count) * unit.nanoseconds());
        }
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

/// Above 9 for any other byte.
#[inline(always)]
fn digit(byte: u8) -> u64 {
    u64::from(byte).wrapping_sub(b'0'.into())
}

/// Joins neighbours within one word: to pairs, to fours, to all eight.
#[inline(always)]
fn eight_digits(bytes: [u8; 8]) -> Option<u64> {
    const EACH: u64 = u64::MAX / 0xff;
    let ones = u64::from_le_bytes(bytes) ^ (0x30 * EACH);
    if (ones | ones.wrapping_add(6 * EACH)) & (0xf0 * EACH) != 0 {
        return None;
    }
    let pairs = (10 * ones + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_ffff_0000_ffff;
    Some(fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff)
}
