//! A line to its cells.
//!
//! Lines are split one at a time, so that a stray quote in a damaged line costs that line alone.

use std::ops::Range;

use wide::u8x16;

/// Where a cell lies in its line, without quotes or padding.
pub type Span = Range<usize>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    pub const SEMICOLON: Self = Self::Byte(b';');
    /// Commas and spaces come last, since they also stand inside cells.
    pub const ALL: [Self; 5] =
        [Self::Byte(b'\t'), Self::SEMICOLON, Self::Byte(b'|'), Self::Byte(b','), Self::Spaces];

    fn matches(self, byte: u8) -> bool {
        match self {
            Self::Byte(separator) => byte == separator,
            Self::Spaces => matches!(byte, b' ' | b'\t'),
        }
    }
}

/// Why a line has no cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SplitError {
    /// It holds control characters.
    Noise,
    OpenQuote,
    /// It does not name each value once, as the lines around it do.
    Unnamed,
}

pub fn is_noise(line: &[u8]) -> bool {
    line.iter().any(|byte| *byte < b' ' && !matches!(byte, b'\t' | b'\r' | b'\n'))
}

/// Replaces `cells` by those of `line`.
#[inline(always)]
pub fn split(line: &[u8], separator: Separator, cells: &mut Vec<Span>) -> Result<(), SplitError> {
    cells.clear();
    let Separator::Byte(cut) = separator else { return split_and_trim(line, separator, cells) };
    let mut start = 0;
    for offset in (0..line.len()).step_by(16) {
        // The last sixteen bytes may overlap those before.
        let from = offset.min(line.len().saturating_sub(16));
        let bytes =
            u8x16::from_array(line[from..].first_chunk().copied().unwrap_or_else(|| {
                std::array::from_fn(|at| line.get(at).copied().unwrap_or(b'0'))
            }));
        let mut cuts = bytes.simd_eq(u8x16::splat(cut)).to_bitmask();
        // Noise, padding and quotes all sort before `#`. Most lines have none, and need only be cut.
        if bytes.simd_lt(u8x16::splat(b'#')).to_bitmask() & !cuts != 0 {
            return split_and_trim(line, separator, cells);
        }
        cuts >>= offset - from;
        while cuts != 0 {
            let end = offset + cuts.trailing_zeros() as usize;
            cells.push(start..end);
            (start, cuts) = (end + 1, cuts & (cuts - 1));
        }
    }
    cells.push(start..line.len());
    Ok(())
}

fn split_and_trim(
    line: &[u8],
    separator: Separator,
    cells: &mut Vec<Span>,
) -> Result<(), SplitError> {
    cells.clear();
    if is_noise(line) {
        return Err(SplitError::Noise);
    }
    let aligned = separator == Separator::Spaces;
    let is_padding = |byte| matches!(byte, b' ' | b'\t') && (aligned || !separator.matches(byte));
    let find = |from: usize, wanted: &dyn Fn(u8) -> bool| {
        line[from..].iter().position(|&byte| wanted(byte)).map_or(line.len(), |at| from + at)
    };
    let mut at = 0;
    while at <= line.len() {
        let start = find(at, &|byte| !is_padding(byte));
        if aligned && start == line.len() {
            break;
        }
        let close = match line.get(start) {
            Some(b'"') => Some(closing_quote(line, start).ok_or(SplitError::OpenQuote)?),
            _ => None,
        };
        let end = find(close.unwrap_or(start), &|byte| separator.matches(byte));
        let whole = trimmed(line, start..end);
        cells.push(match close {
            Some(close) if close + 1 == whole.end => trimmed(line, start + 1..close),
            _ => whole,
        });
        at = end + 1;
    }
    Ok(())
}

fn closing_quote(line: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr::memchr(b'"', &line[at..])?;
        if line.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

#[inline]
fn trimmed(line: &[u8], span: Span) -> Span {
    let rest = line[span.clone()].trim_ascii_start();
    let start = span.end - rest.len();
    start..start + rest.trim_ascii_end().len()
}
