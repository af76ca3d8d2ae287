//! Where the wanted cells lie in the rows under one header.

use super::TimeUnit;
use super::cells::{self, Separator, Span};
use super::header::Names;
use super::plain::Plain;
use super::stamp::Written;

/// The places of a row's picked cells: the stamp, its other half, and then the values.
pub const TIME: usize = 0;
pub const PARTNER: usize = 1;
pub const VALUES: usize = 2;

/// A wanted cell of a row.
#[derive(Debug, Clone, Default)]
pub struct Picked {
    pub span: Span,
    /// Its number, where that came for free.
    pub plain: Option<Plain>,
}

impl From<Span> for Picked {
    fn from(span: Span) -> Self {
        Self { span, plain: None }
    }
}

#[derive(Debug, Clone)]
pub struct Layout {
    pub separator: Separator,
    /// The unit that the headings give the time.
    pub unit: Option<TimeUnit>,
    pub width: usize,
    /// The time's column, then those of the values.
    columns: Vec<usize>,
    /// Known once a data row has been seen.
    habits: Option<Habits>,
    /// For each cell of a usual row, its place among the picked. Empty if there is no quick way.
    places: Vec<Option<usize>>,
}

/// What the first data row shows of the others.
#[derive(Debug, Clone, Copy)]
struct Habits {
    /// Cells in a row, for writers that leave out unwanted columns at the end.
    cells: usize,
    /// Extra cells that a stamp takes when spaces part the columns.
    spill: usize,
    /// The column with the date for a time of day, or the reverse.
    partner: Option<usize>,
}

impl Layout {
    pub fn new(header: &Names, columns: Vec<usize>) -> Self {
        let unit = TimeUnit::in_heading(&header.names[columns[0]]);
        Self {
            separator: header.separator,
            unit,
            width: header.names.len(),
            columns,
            habits: None,
            places: vec![],
        }
    }

    pub fn has_rows(&self) -> bool {
        self.habits.is_some()
    }

    #[inline]
    pub fn has_partner(&self) -> bool {
        self.habits.is_some_and(|habits| habits.partner.is_some())
    }

    pub fn time_column(&self) -> usize {
        self.columns[0]
    }

    /// Splits and picks a usual row in one pass. False for anything else, such as a row with quotes.
    #[inline]
    pub fn pick_quickly(&self, line: &[u8], picked: &mut [Picked]) -> bool {
        let Separator::Byte(separator) = self.separator else { return false };
        let offset = |rest: &[u8]| line.len() - rest.len();
        let mut rest = line;
        for (column, &place) in self.places.iter().enumerate() {
            while let [b' ', unpadded @ ..] = rest {
                rest = unpadded;
            }
            let (start, mut plain) = (offset(rest), None);
            if place.is_some() {
                (plain, rest) = Plain::scan(rest, separator);
            }
            let mut span = start..offset(rest);
            if rest.first().is_some_and(|&byte| byte != separator) {
                // Quotes and control characters stop the search, and then fail the test below.
                let is_end = |&byte: &u8| byte == separator || byte <= b'"' && byte != b' ';
                rest = &rest[rest.iter().position(is_end).unwrap_or(rest.len())..];
                (span, plain) = (cells::trimmed(line, start..offset(rest)), None);
            }
            match place {
                Some(place) => picked[place] = Picked { span, plain },
                None if column >= self.width && !span.is_empty() => return false,
                None => {}
            }
            match rest.split_first() {
                Some((&byte, next)) if byte == separator => rest = next,
                _ => return rest.is_empty() && column + 1 == self.places.len(),
            }
        }
        false
    }

    /// Picks the wanted cells of a row. False if it has too few or too many cells, or if a first
    /// row has no digit for a time.
    pub fn pick(&mut self, line: &[u8], cells: &[Span], picked: &mut [Picked]) -> bool {
        if self.habits.is_none() {
            self.habits = self.study(line, cells);
            self.places = self.habits.and_then(|habits| self.places(habits)).unwrap_or_default();
        }
        let Some(Habits { cells: usual, spill, partner }) = self.habits else { return false };
        if cells.len() != usual && !self.is_whole(cells) || self.overflows(cells, spill) {
            return false;
        }
        let time = self.columns[0];
        let cell = |column: usize| cells[column + if column > time { spill } else { 0 }].clone();
        picked[TIME] = (cells[time].start..cells[time + spill].end).into();
        picked[PARTNER] = partner.map_or(0..0, cell).into();
        for (slot, &column) in picked[VALUES..].iter_mut().zip(&self.columns[1..]) {
            *slot = cell(column).into();
        }
        true
    }

    /// Between aligned columns an empty cell leaves no trace, so only the usual count is safe.
    fn is_whole(&self, cells: &[Span]) -> bool {
        self.separator != Separator::Spaces && cells.len() >= self.width
    }

    /// None if one column is wanted twice.
    fn places(&self, habits: Habits) -> Option<Vec<Option<usize>>> {
        let mut places = vec![None; habits.cells];
        let stamp =
            [(TIME, self.columns[0])].into_iter().chain(habits.partner.map(|at| (PARTNER, at)));
        let mut wanted = stamp.chain((VALUES..).zip(self.columns[1..].iter().copied()));
        wanted.all(|(place, column)| places[column].replace(place).is_none()).then_some(places)
    }

    fn overflows(&self, cells: &[Span], spill: usize) -> bool {
        cells.iter().skip(self.width + spill).any(|cell| !cell.is_empty())
    }

    #[cold]
    fn study(&self, line: &[u8], cells: &[Span]) -> Option<Habits> {
        let time = self.columns[0];
        let (spill, needed) = match self.separator {
            Separator::Spaces => (cells.len().checked_sub(self.width)?, self.width),
            Separator::Byte(_) => (0, self.columns.iter().max()? + 1),
        };
        if cells.len() < needed || self.overflows(cells, spill) {
            return None;
        }
        let stamp = &line[cells[time].start..cells[time + spill].end];
        if !stamp.iter().any(u8::is_ascii_digit) || spill > 0 && !stamp.contains(&b':') {
            return None;
        }
        let completes = |&column: &usize| {
            let other = cells.get(column).and_then(|cell| Written::parse(&line[cell.clone()]));
            Written::parse(stamp).zip(other).is_some_and(|(one, other)| one.join(other).is_some())
        };
        let mut neighbours =
            [time + 1, time.wrapping_sub(1)].into_iter().filter(|&at| at < self.width);
        let partner = neighbours.find(completes).filter(|_| spill == 0);
        Some(Habits { cells: cells.len(), spill, partner })
    }
}
