//! The forms of line that give a plain table's cells.

use super::cells::{self, Separator, Span, SplitError};
use super::number::starts_like_a_number;
use super::{named, prefix, spelling, stamp};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Form {
    Plain(Separator),
    /// A serial monitor's stamp is the first cell, which is empty in a line that has none.
    Prefixed(Separator),
    /// There is a cell for each of these names, which is [`ABSENT`] if the line lacks it.
    Named(Vec<String>),
}

pub const ABSENT: Span = 0..0;

/// How well a line's cells pass for a row.
#[derive(Clone, Copy)]
pub struct Fit {
    pub data: usize,
    /// Whether a cell seems to hold several, or part of one.
    pub is_miscut: bool,
}

impl Form {
    /// The form of a row that stands under no header, with its cells.
    pub fn of_row(line: &[u8], has_decimal_commas: bool) -> Option<(Self, Vec<Span>)> {
        let form = if prefix::split(line).is_some() { Self::Prefixed } else { Self::Plain };
        let readings = Separator::ALL.into_iter().filter_map(|separator| {
            let (form, mut cells) = (form(separator), Vec::new());
            form.split(line, &mut cells).ok()?;
            let cuts_numbers =
                has_decimal_commas && separator == Separator::Byte(b',') && !line.contains(&b'"');
            let parts = separator == Separator::Spaces || cells.len() > form.offset() + 1;
            let fit = form.fit(line, &cells);
            (parts && !cuts_numbers && fit.data > 0).then_some((fit.is_miscut, form, cells))
        });
        readings.min_by_key(|(is_miscut, ..)| *is_miscut).map(|(_, form, cells)| (form, cells))
    }

    pub fn fit(&self, line: &[u8], cells: &[Span]) -> Fit {
        let cells = cells.iter().skip(self.offset()).map(|cell| &line[cell.clone()]);
        let is_spaced = self.separator() == Separator::Spaces;
        let is_miscut = |cell: &[u8]| {
            let is_joined = is_spaced && cell.iter().any(|byte| b",;|".contains(byte));
            cell.ends_with(b",") || (is_joined || starts_like_a_number(cell)) && !is_datum(cell)
        };
        Fit {
            data: cells.clone().filter(|cell| is_datum(cell)).count(),
            is_miscut: cells.into_iter().any(is_miscut),
        }
    }

    #[inline]
    pub fn separator(&self) -> Separator {
        match *self {
            Self::Plain(separator) | Self::Prefixed(separator) => separator,
            Self::Named(_) => Separator::Byte(b','),
        }
    }

    /// The cells before the one in the first place.
    pub fn offset(&self) -> usize {
        usize::from(matches!(self, Self::Prefixed(_)))
    }

    /// Replaces `cells` by those of `line`.
    #[inline(always)]
    pub fn split(&self, line: &[u8], cells: &mut Vec<Span>) -> Result<(), SplitError> {
        match self {
            Self::Plain(separator) => cells::split(line, *separator, cells),
            Self::Prefixed(separator) => split_prefixed(line, *separator, cells),
            Self::Named(names) => split_named(line, names, cells),
        }
    }
}

fn split_prefixed(
    line: &[u8],
    separator: Separator,
    cells: &mut Vec<Span>,
) -> Result<(), SplitError> {
    let (stamp, start) = prefix::split(line).unwrap_or_default();
    cells::split(&line[start..], separator, cells)?;
    cells.iter_mut().for_each(|cell| *cell = start + cell.start..start + cell.end);
    cells.insert(0, stamp);
    Ok(())
}

fn split_named(line: &[u8], names: &[String], cells: &mut Vec<Span>) -> Result<(), SplitError> {
    cells.clear();
    cells.resize(names.len(), ABSENT);
    let mut next = 0;
    for (name, value) in named::pairs(line).ok_or(SplitError::Unnamed)? {
        // Most lines have their names in the same order.
        let mut places = (next..names.len()).chain(0..next);
        let Some(index) = places.find(|&index| names[index] == name) else { continue };
        next = index + 1;
        // Two lines have run together.
        if std::mem::replace(&mut cells[index], value) != ABSENT {
            return Err(SplitError::Unnamed);
        }
    }
    Ok(())
}

/// Whether a cell holds a value or a stamp, in any spelling.
pub fn is_datum(cell: &[u8]) -> bool {
    spelling::of(cell).is_some() || stamp::is_stamp(cell)
}
