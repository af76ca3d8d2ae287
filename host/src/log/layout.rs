//! Where the wanted cells lie in the rows under one header.

use super::TimeUnit;
use super::cells::{Separator, Span};
use super::header::Header;
use super::stamp::CivilStamp;

/// The places of a row's picked cells: the stamp, its other half, and then the values.
pub const TIME: usize = 0;
pub const PARTNER: usize = 1;
pub const VALUES: usize = 2;

#[derive(Debug, Clone)]
pub struct Layout {
    pub separator: Separator,
    /// The unit that the headings give the time.
    pub unit: Option<TimeUnit>,
    pub width: usize,
    /// The time's column, then those of the values.
    columns: Vec<usize>,
    /// Known once a data row has been seen.
    shape: Option<RowShape>,
}

/// What the first data row shows of the others.
#[derive(Debug, Clone, Copy)]
struct RowShape {
    /// Cells in a row, for writers that leave out unwanted columns at the end.
    cells: usize,
    /// Extra cells that a stamp takes when spaces part the columns.
    extra_cells: usize,
    /// The column with the date for a time of day, or the reverse.
    partner: Option<usize>,
}

impl Layout {
    pub fn new(header: &Header, columns: Vec<usize>) -> Self {
        let unit = TimeUnit::in_heading(&header.names[columns[0]]);
        Self { separator: header.separator, unit, width: header.names.len(), columns, shape: None }
    }

    pub fn has_rows(&self) -> bool {
        self.shape.is_some()
    }

    #[inline]
    pub fn has_partner(&self) -> bool {
        self.shape.is_some_and(|shape| shape.partner.is_some())
    }

    pub fn time_column(&self) -> usize {
        self.columns[0]
    }

    /// Picks the wanted cells of a row. False if it has too few or too many cells, or if a first
    /// row has no digit for a time.
    #[inline(always)]
    pub fn pick(&mut self, line: &[u8], cells: &[Span], picked: &mut [Span]) -> bool {
        if self.shape.is_none() {
            self.shape = self.first_shape(line, cells);
        }
        let Some(RowShape { cells: usual, extra_cells, partner }) = self.shape else {
            return false;
        };
        if cells.len() != usual && !self.is_whole(cells) || self.overflows(cells, extra_cells) {
            return false;
        }
        let time = self.columns[0];
        let cell =
            |column: usize| cells[column + if column > time { extra_cells } else { 0 }].clone();
        picked[TIME] = cells[time].start..cells[time + extra_cells].end;
        picked[PARTNER] = partner.map_or(0..0, cell);
        for (slot, &column) in picked[VALUES..].iter_mut().zip(&self.columns[1..]) {
            *slot = cell(column);
        }
        true
    }

    /// Between aligned columns an empty cell leaves no trace, so only the usual count is safe.
    fn is_whole(&self, cells: &[Span]) -> bool {
        self.separator != Separator::Spaces && cells.len() >= self.width
    }

    fn overflows(&self, cells: &[Span], extra_cells: usize) -> bool {
        cells.iter().skip(self.width + extra_cells).any(|cell| !cell.is_empty())
    }

    #[cold]
    fn first_shape(&self, line: &[u8], cells: &[Span]) -> Option<RowShape> {
        let time = self.columns[0];
        let (extra_cells, needed) = match self.separator {
            Separator::Spaces => (cells.len().checked_sub(self.width)?, self.width),
            Separator::Byte(_) => (0, self.columns.iter().max()? + 1),
        };
        if cells.len() < needed || self.overflows(cells, extra_cells) {
            return None;
        }
        let stamp = &line[cells[time].start..cells[time + extra_cells].end];
        if !stamp.iter().any(u8::is_ascii_digit) || extra_cells > 0 && !stamp.contains(&b':') {
            return None;
        }
        let completes = |&column: &usize| {
            let other = cells.get(column).and_then(|cell| CivilStamp::parse(&line[cell.clone()]));
            CivilStamp::parse(stamp)
                .zip(other)
                .is_some_and(|(one, other)| one.join(other).is_some())
        };
        let mut neighbours =
            [time + 1, time.wrapping_sub(1)].into_iter().filter(|&at| at < self.width);
        let partner = neighbours.find(completes).filter(|_| extra_cells == 0);
        Some(RowShape { cells: cells.len(), extra_cells, partner })
    }
}
