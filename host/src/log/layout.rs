//! Where the wanted cells lie in the rows under one header.

use super::cells::{Separator, Span};
use super::column::{Column, PARTNER, TIME, Wanted};
use super::form::{self, ABSENT, Form};
use super::grouping::{self, Group};
use super::header::Header;
use super::stamp::CivilStamp;
use super::{TimeUnit, prefix, series};

#[derive(Debug, Clone)]
pub struct Layout {
    /// That of the rows, which may have a prefix that their header lacks.
    pub form: Form,
    /// The unit that the headings give the time.
    pub unit: Option<TimeUnit>,
    header: Header,
    /// The header's column for each that is wanted.
    columns: Vec<usize>,
    /// Known once a data row has been seen.
    shape: Option<RowShape>,
}

/// What the first data row shows of the others.
#[derive(Debug, Clone)]
struct RowShape {
    /// Cells in a row, for writers that leave out unwanted columns at the end.
    usual: usize,
    /// Cells under the header's names.
    named: usize,
    /// Each slot that is filled, with its first and last cell.
    picks: Vec<[usize; 3]>,
    /// Whether a neighbour has the date for a time of day, or the reverse.
    has_partner: bool,
}

impl Layout {
    pub fn new(mut header: Header, columns: Vec<usize>) -> Self {
        let needed = columns.iter().max().map_or(1, |last| last + 1);
        header.names.resize(header.names.len().max(needed), String::new());
        let unit = columns.first().and_then(|&time| TimeUnit::in_heading(&header.names[time]));
        Self { form: header.form.clone(), unit, header, columns, shape: None }
    }

    pub fn has_rows(&self) -> bool {
        self.shape.is_some()
    }

    #[inline]
    pub fn has_partner(&self) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.has_partner)
    }

    pub fn width(&self) -> usize {
        self.header.names.len()
    }

    pub fn time_column(&self) -> usize {
        self.columns[0]
    }

    /// Picks the wanted cells of a row. False if it has too few or too many.
    #[inline(always)]
    pub fn pick(&self, cells: &[Span], picked: &mut [Span]) -> bool {
        let Some(RowShape { usual, named, picks, .. }) = &self.shape else { return false };
        // Between aligned columns an empty cell leaves no trace, so only the usual count is safe.
        let is_whole = || self.form.separator() != Separator::Spaces && cells.len() >= *named;
        if cells.len() != *usual && !is_whole() || overflows(cells, *named) {
            return false;
        }
        for &[slot, first, last] in picks {
            picked[slot] = cells[first].start..cells[last].end;
        }
        true
    }

    /// Takes `line` for the first row, if it can be one.
    #[cold]
    pub fn begin(&mut self, line: &[u8], wanted: &mut Wanted, picked: &mut Vec<Span>) {
        let time = wanted.is_timed().then_some(self.columns[0]);
        let needed = self.columns.iter().max().map_or(0, |last| last + 1);
        let Some(Row { form, cells, groups }) = Row::under(&self.header, line, time, needed) else {
            return;
        };
        let text =
            |column: usize| groups.get(column).map_or(&[][..], |group| text(line, &cells, group));
        let is_row = match time {
            Some(time) => text(time).iter().any(u8::is_ascii_digit),
            None => (form.offset()..groups.len()).any(|column| form::is_datum(text(column))),
        };
        if !is_row && !matches!(form, Form::Named(_)) {
            return;
        }
        let partner =
            time.filter(|&time| wanted.fields == 1 && groups[time].start() == groups[time].end());
        let partner = partner.and_then(|time| {
            let stamp = CivilStamp::parse(text(time))?;
            let completes = |&column: &usize| {
                CivilStamp::parse(text(column)).is_some_and(|other| stamp.join(other).is_some())
            };
            // A serial monitor's clock is not the device's.
            let own = |column: &usize| time.min(*column) >= self.header.form.offset();
            [time + 1, time.wrapping_sub(1)].into_iter().filter(own).find(completes)
        });
        let slots = [TIME].into_iter().chain(PARTNER + 1..).zip(self.columns.iter().copied());
        let mut slots: Vec<_> = slots.chain(partner.map(|column| (PARTNER, column))).collect();
        let offset = self.header.form.offset();
        for (column, name) in self.header.names.iter().enumerate().skip(offset) {
            let is_free = !self.columns.contains(&column);
            if is_free && series::may_be_label(name, text(column)) {
                let label = match name.is_empty() {
                    true => Column::Place(column + 1 - offset),
                    false => name.as_str().into(),
                };
                let known = wanted.labels.iter().position(|known| *known == label);
                let index = known.unwrap_or(wanted.labels.len());
                if index < series::MAX_COLUMNS {
                    wanted.labels.extend(known.is_none().then_some(label));
                    slots.push((wanted.slots() + index, column));
                }
            }
        }
        *picked = vec![ABSENT; wanted.slots() + wanted.labels.len()];
        let pick =
            |(slot, column): (usize, usize)| [slot, *groups[column].start(), *groups[column].end()];
        self.shape = Some(RowShape {
            usual: cells.len(),
            named: groups.last().map_or(0, |last| last.end() + 1),
            picks: slots.into_iter().map(pick).collect(),
            has_partner: partner.is_some(),
        });
        self.form = form;
    }
}

/// A line, as a row under a header.
pub struct Row {
    pub form: Form,
    pub cells: Vec<Span>,
    /// One for each name. The last may lie beyond the cells.
    pub groups: Vec<Group>,
}

impl Row {
    /// None if the line has too many cells, or lacks one of the first `needed` columns.
    pub fn under(header: &Header, line: &[u8], time: Option<usize>, needed: usize) -> Option<Self> {
        let gains_prefix = matches!(header.form, Form::Plain(_)) && prefix::split(line).is_some();
        let prefixed = gains_prefix.then(|| Form::Prefixed(header.form.separator()));
        prefixed.into_iter().chain([header.form.clone()]).find_map(|form| {
            let (width, mut cells) = (header.names.len(), Vec::new());
            form.split(line, &mut cells).ok()?;
            // A header that was typed above a capture may name the monitor's stamp, or not.
            let skipped = match form == header.form {
                true if matches!(form, Form::Named(_)) => 0,
                true => usize::from(grouping::has_row_name(line, &cells, width)),
                false => cells.len().checked_sub(width)?.min(1),
            };
            let groups = match form.separator() {
                Separator::Spaces => {
                    grouping::between_spaces(line, &cells[skipped..], width, time)?
                }
                Separator::Byte(_) => (0..width).map(|column| column..=column).collect(),
            };
            let shift = |group: Group| skipped + group.start()..=skipped + group.end();
            let groups: Vec<Group> = groups.into_iter().map(shift).collect();
            let fits =
                cells.len() >= skipped + needed && !overflows(&cells, groups.last()?.end() + 1);
            fits.then_some(Self { form, cells, groups })
        })
    }
}

/// Empty where the row ends before the group.
pub fn text<'a>(line: &'a [u8], cells: &[Span], group: &Group) -> &'a [u8] {
    cells.get(*group.end()).map_or(&[], |last| &line[cells[*group.start()].start..last.end])
}

#[inline(always)]
fn overflows(cells: &[Span], named: usize) -> bool {
    cells.len() > named && cells[named..].iter().any(|cell| !cell.is_empty())
}
