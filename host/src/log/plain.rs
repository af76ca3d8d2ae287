//! The quick way to read a number.

use super::DecimalMark;
use super::number::Decimal;

/// A number of the commonest form, `-12.5`, read while its line is being split.
#[derive(Debug, Clone, Copy)]
pub struct Plain {
    pub number: Decimal,
    /// Whether this mark is indeed decimal is for the notation to say.
    pub mark: Option<DecimalMark>,
}

impl Plain {
    /// Reads the start of `text` for as long as the form holds, and returns what is left.
    #[inline]
    pub fn scan(text: &[u8], separator: u8) -> (Option<Self>, &[u8]) {
        let body = text.strip_prefix(b"-").unwrap_or(text);
        let (digits, rest) = append_digits(0, body);
        let whole = body.len() - rest.len();
        let (mark, fraction) = match rest {
            [b'.', fraction @ ..] => (Some(DecimalMark::Point), fraction),
            [b',', fraction @ ..] if separator != b',' => (Some(DecimalMark::Comma), fraction),
            _ => (None, rest),
        };
        let (digits, rest) =
            if mark.is_some() { append_digits(digits, fraction) } else { (digits, rest) };
        let decimals = fraction.len() - rest.len();
        let number =
            Decimal { negative: body.len() < text.len(), digits, exponent: -(decimals as i32) };
        ((whole > 0 && whole + decimals <= 19).then_some(Self { number, mark }), rest)
    }

    /// The nearest f64, if digits and scale are exact as floats so that one division finds it.
    #[inline]
    pub fn to_f64(self) -> Option<f64> {
        const SCALES: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let Decimal { negative, digits, exponent } = self.number;
        let size = digits.cast_signed() as f64 / SCALES.get(exponent.unsigned_abs() as usize)?;
        (digits < 1 << 53).then_some(if negative { -size } else { size })
    }
}

/// Appends the digits that start `text` to those of `value`, which wraps after 19.
#[inline]
fn append_digits(mut value: u64, mut text: &[u8]) -> (u64, &[u8]) {
    while let Some((four, rest)) = text.split_first_chunk() {
        let digits = u32::from_le_bytes(*four) ^ 0x3030_3030;
        // A byte above 9 has its top bit set, or sets it when 118 is added.
        if (digits | digits.wrapping_add(0x7676_7676)) & 0x8080_8080 != 0 {
            break;
        }
        let pairs = (10 * digits + (digits >> 8)) & 0x00ff_00ff;
        let all = 100 * (pairs & 0xff) + (pairs >> 16);
        (value, text) = (value.wrapping_mul(10_000).wrapping_add(all.into()), rest);
    }
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        (value, text) = (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), rest);
    }
    (value, text)
}
