//! Sorts the lines of one file into data rows and the rest.

use serde::{Deserialize, Serialize};

use super::cells::{self, Separator, Span, SplitError};
use super::column::{TIME, VALUES, Wanted};
use super::endings::Endings;
use super::form::{ABSENT, Form};
use super::header::{self, Header};
use super::layout::Layout;
use super::lines::Lines;
use super::number::starts_like_a_number;
use super::opening::{self, Opening};
use super::summary::{Cause, Position, Tallies};
use super::{MAX_TITLE_LINES, TimeUnit, named, prefix, quoted_cell, spelling};
use crate::failure::{Failure, Result};
use crate::text::utf_8_or_latin_1;

/// The most lines that one quoted cell may span.
const MAX_CELL_LINES: usize = 16;

/// The wanted cells of a data row, as text.
#[derive(Debug, Clone, Copy)]
pub struct Record<'a> {
    pub text: &'a [u8],
    pub picked: &'a [Span],
    pub context: Context,
}

/// Where a record comes from.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Context {
    pub position: Position,
    /// As [`Tallies::breaks`] stood.
    pub breaks: u64,
    pub unit: Option<TimeUnit>,
    pub has_semicolons: bool,
    /// Whether the stamp takes two columns.
    pub has_partner: bool,
}

impl<'a> Record<'a> {
    #[inline]
    pub fn cell(&self, index: usize) -> &'a [u8] {
        &self.text[self.picked[index].clone()]
    }
}

pub struct Table {
    lines: Lines,
    layout: Option<Layout>,
    /// For rows that need no header: their first line, and their layout until that is reached.
    opening: Option<(u64, Option<Layout>)>,
    /// Whether some rows may be of another series.
    chooses: bool,
    /// That of the last row.
    context: Context,
    /// The line most like a header so far, for the message if none is found.
    nearest: Option<(u64, Header)>,
    has_text: bool,
    /// What the lines above suggest, if no header is found.
    hint: &'static str,
    cells: Vec<Span>,
    picked: Vec<Span>,
    endings: Endings,
}

impl Table {
    /// A file that starts with a data row goes on in the layout of the `previous` one.
    pub fn new(
        mut lines: Lines,
        file: usize,
        wanted: &Wanted,
        previous: Option<Self>,
    ) -> Result<Self> {
        let previous = previous.filter(|table| table.opening.is_none());
        let (mut layout, picked) =
            previous.map_or((None, Vec::new()), |table| (table.layout, table.picked));
        lines.preview(|_, line| {
            let offset = usize::from(prefix::split(line).is_some());
            layout.take_if(|layout| layout.form.offset() != offset);
            let is_named = named::pairs(line).is_some_and(|pairs| pairs.len() > offset + 1);
            layout.take_if(|_| is_named && !starts_like_a_number(prefix::strip(line)));
            false
        })?;
        let (opening, nearest) =
            match layout.is_none().then(|| opening::find(&mut lines, wanted)).transpose()? {
                Some(Opening::Rows(line, layout)) => (Some((line, Some(layout))), None),
                Some(Opening::OtherNames(line, names)) => (None, Some((line, names))),
                Some(Opening::UnderHeader) | None => (None, None),
            };
        let position = Position { file, line: 0 };
        let mut table = Self {
            lines,
            layout,
            chooses: !wanted.texts.is_empty() || opening.is_some(),
            opening,
            context: Context {
                position,
                breaks: 0,
                unit: None,
                has_semicolons: false,
                has_partner: false,
            },
            nearest,
            has_text: false,
            hint: "",
            cells: Vec::new(),
            picked,
            endings: Endings::default(),
        };
        table.take_context();
        Ok(table)
    }

    fn take_context(&mut self) {
        if let Some(layout) = &self.layout {
            let has_semicolons = layout.form.separator() == Separator::SEMICOLON;
            let (unit, has_partner) = (layout.unit, layout.has_partner());
            self.context = Context { unit, has_semicolons, has_partner, ..self.context };
        }
    }

    /// Moves to the next data row, counting every line on the way.
    #[inline(always)]
    pub fn advance(&mut self, wanted: &mut Wanted, tallies: &mut Tallies) -> Result<bool> {
        while self.lines.advance()? {
            self.context.position.line = self.lines.number();
            let fits = self.pick(wanted)?;
            let is_plain_row = fits && starts_like_a_number(self.picked_cell(TIME));
            if (is_plain_row || self.classify(fits, wanted, tallies)?)
                && (!self.chooses || self.is_chosen(wanted, tallies))
                && self.is_complete(wanted, tallies)
            {
                self.context.breaks = tallies.breaks;
                return Ok(true);
            }
        }
        // A file with nothing in it costs no reading.
        if self.layout.is_none() && self.has_text {
            return Err(self.no_header(wanted, tallies));
        }
        Ok(false)
    }

    /// The row that [`Self::advance`] moved to.
    #[inline]
    pub fn record(&self) -> Record<'_> {
        Record { text: self.lines.text(), picked: &self.picked, context: self.context }
    }

    #[inline]
    fn picked_cell(&self, index: usize) -> &[u8] {
        &self.lines.text()[self.picked[index].clone()]
    }

    fn is_named(&self) -> bool {
        self.layout.as_ref().is_some_and(|layout| matches!(layout.form, Form::Named(_)))
    }

    /// Whether the line has the shape of a row.
    #[inline(always)]
    fn pick(&mut self, wanted: &mut Wanted) -> Result<bool> {
        if !self.layout.as_ref().is_some_and(Layout::has_rows) {
            self.begin(wanted);
        }
        let (Some(layout), line) = (&self.layout, self.lines.text()) else { return Ok(false) };
        if header::uncommented(line).is_some() {
            return Ok(false);
        }
        match layout.form.split(line, &mut self.cells) {
            Ok(()) => Ok(layout.pick(&self.cells, &mut self.picked)),
            Err(SplitError::OpenQuote) => self.pick_across_lines(wanted),
            Err(_) => Ok(false),
        }
    }

    /// Tries the line as the first row.
    #[cold]
    fn begin(&mut self, wanted: &mut Wanted) {
        if let Some((first, layout @ Some(_))) = &mut self.opening
            && self.lines.number() >= *first
        {
            self.layout = layout.take();
        }
        let line = self.lines.text();
        if let Some(layout) =
            self.layout.as_mut().filter(|_| header::uncommented(prefix::strip(line)).is_none())
        {
            layout.begin(line, wanted, &mut self.picked);
            self.take_context();
        }
    }

    #[cold]
    fn pick_across_lines(&mut self, wanted: &mut Wanted) -> Result<bool> {
        let first_line = self.lines.extent();
        for _ in 1..MAX_CELL_LINES {
            if !self.lines.extend()? {
                break;
            }
            if !self.layout.as_ref().is_some_and(Layout::has_rows) {
                self.begin(wanted);
            }
            let (Some(layout), line) = (&self.layout, self.lines.text()) else { break };
            match layout.form.split(line, &mut self.cells) {
                Err(SplitError::OpenQuote) => continue,
                // Rows between two stray quotes must not vanish into a wanted cell.
                Ok(()) if layout.pick(&self.cells, &mut self.picked) => {
                    let is_broken =
                        |cell: &Span| line[cell.clone()].iter().any(|b| b"\r\n".contains(b));
                    if !self.picked[..wanted.slots()].iter().any(is_broken) {
                        return Ok(true);
                    }
                }
                _ => {}
            }
            break;
        }
        self.lines.shrink_to(first_line);
        Ok(false)
    }

    /// Counts a line that is no plain row. True if it may be a row after all.
    #[cold]
    fn classify(&mut self, fits: bool, wanted: &Wanted, tallies: &mut Tallies) -> Result<bool> {
        let position = self.context.position;
        if position.line == 1 && !fits && self.opening.is_none() {
            self.layout = None;
        }
        let line = prefix::strip(self.lines.text());
        // With no time to show a gap, a row of empty cells must keep its place.
        let is_row_anyway =
            fits && (self.is_named() || !wanted.is_timed() && !line.trim_ascii().is_empty());
        let is_comment = header::uncommented(line).is_some();
        let cause = if !is_row_anyway && line.iter().all(|byte| b" \t,;|\"".contains(byte)) {
            Cause::Blank
        } else if cells::is_noise(line) {
            Cause::Noise
        } else if self.opening.is_none()
            && wanted.needs_header()
            && self.adopt_header(wanted, tallies)?
        {
            return Ok(false);
        } else if is_comment {
            Cause::Comment
        } else if fits && (is_row_anyway || self.picked_cell(TIME).iter().any(u8::is_ascii_digit)) {
            return Ok(true);
        } else {
            self.cause_of_rejection(fits)
        };
        self.has_text |= cause != Cause::Blank;
        if self.layout.is_none() && self.opening.is_none() && position.line > MAX_TITLE_LINES {
            return Err(self.no_header(wanted, tallies));
        }
        tallies.count(cause, position, || match (cause, &self.layout) {
            (Cause::WrongCellCount, Some(layout)) if !self.is_named() => {
                let [cells, names] = [self.cells.len(), layout.width()]
                    .map(|all| all.saturating_sub(layout.form.offset()));
                Some(format!("{cells} under {names} names"))
            }
            (Cause::WrongCellCount | Cause::UnreadableTime, _) => {
                Some(quoted_cell(self.lines.text()))
            }
            _ => None,
        });
        Ok(false)
    }

    fn cause_of_rejection(&mut self, fits: bool) -> Cause {
        let (line, is_ended) = (self.lines.text(), self.lines.has_line_end());
        let Some(layout) = &mut self.layout else { return Cause::Title };
        match layout.form.split(line, &mut self.cells) {
            Err(_) if !is_ended => return Cause::CutOff,
            // Firmware talks between its readings.
            Err(SplitError::Unnamed) if !prefix::strip(line).iter().any(u8::is_ascii_digit) => {
                return Cause::Comment;
            }
            Err(SplitError::Unnamed) => return Cause::WrongCellCount,
            Err(_) => return Cause::OpenQuote,
            Ok(()) => {}
        }
        let text = |cell: &Span| &line[cell.clone()];
        let mut own = self.cells.iter().skip(layout.form.offset());
        if !layout.has_rows() && !own.any(|cell| starts_like_a_number(text(cell))) {
            let heading = self.cells.get(layout.time_column()).map(text).unwrap_or_default();
            layout.unit = layout.unit.or(TimeUnit::in_heading(&utf_8_or_latin_1(heading)));
            Cause::Heading
        } else if fits || !layout.has_rows() && self.cells.len() == layout.width() {
            Cause::UnreadableTime
        } else if !is_ended && self.cells.len() < layout.width() {
            Cause::CutOff
        } else {
            Cause::WrongCellCount
        }
    }

    /// Takes the line as the header, if it names every wanted column.
    fn adopt_header(&mut self, wanted: &Wanted, tallies: &mut Tallies) -> Result<bool> {
        let position = self.context.position;
        let refuse = |why| Failure::input(format!("{} {why}", tallies.place(position)));
        let headers = match Header::parse_all(self.lines.text()) {
            Err(why) if self.layout.is_none() => return Err(refuse(why)),
            headers => headers.unwrap_or_default(),
        };
        for names in &headers {
            if let Some(columns) = names.locate(&wanted.columns).map_err(refuse)? {
                let earlier = self.layout.replace(Layout::new(names.clone(), columns));
                if earlier.is_some() && position.line > 1 {
                    tallies.count(Cause::Heading, position, || None);
                }
                return Ok(true);
            }
        }
        // The first line of a later file is a row or a header, or else that file needs its own.
        if position.line == 1 {
            self.layout = None;
        }
        let has_names = matches!(self.nearest, Some((_, Header { form: Form::Named(_), .. })));
        if self.layout.is_none() && !(has_names && named::pairs(self.lines.text()).is_some()) {
            self.hint = hint(self.lines.text()).unwrap_or(self.hint);
            let candidates = headers.into_iter().map(|names| (position.line, names));
            let candidates = self.nearest.take().into_iter().chain(candidates);
            self.nearest =
                candidates.min_by_key(|(_, names)| std::cmp::Reverse(names.score(&wanted.columns)));
        }
        Ok(false)
    }

    #[cold]
    fn no_header(&self, wanted: &Wanted, tallies: &Tallies) -> Failure {
        let mut columns: Vec<String> = wanted.columns.iter().map(ToString::to_string).collect();
        columns.dedup();
        let (file, columns) = (tallies.place(self.context.position).file, columns.join(", "));
        let message = match &self.nearest {
            Some((line, names)) if names.score(&wanted.columns) > (0, false, usize::MAX) => {
                format!("{file} line {line} {}", names.missing_column(wanted))
            }
            _ if wanted.needs_header() => format!(
                "{file} has no header: none of its first {MAX_TITLE_LINES} lines names the columns \
                 {columns}. Add such a line, or give each `column` in the model file by its place, \
                 as in `column = 1`"
            ),
            _ => format!(
                "{file} has no row with data in {columns} among its first {MAX_TITLE_LINES} lines"
            ),
        };
        Failure::input(message + self.hint)
    }

    /// False for a row that `where` leaves out, and for a line that names only other values.
    fn is_chosen(&self, wanted: &Wanted, tallies: &mut Tallies) -> bool {
        let columns = wanted.columns.iter().zip(1..wanted.slots()).rev();
        let other = (wanted.texts.iter().rev().zip(columns))
            .find(|(text, (_, slot))| !is_text(self.picked_cell(*slot), text));
        let is_absent = |slot: usize| self.picked[slot] == ABSENT;
        let values = VALUES..VALUES + wanted.values.max(1);
        let names_others = self.is_named()
            && if wanted.values == 0 { is_absent(TIME) } else { values.into_iter().all(is_absent) };
        if other.is_some() || names_others {
            let detail = || {
                other.map(|(_, (column, slot))| {
                    format!("{} under {column}", quoted_cell(self.picked_cell(slot)))
                })
            };
            tallies.count(Cause::OtherSeries, self.context.position, detail);
        }
        other.is_none() && !names_others
    }

    /// False for a last line that stops inside a wanted cell.
    #[inline(always)]
    fn is_complete(&mut self, wanted: &Wanted, tallies: &mut Tallies) -> bool {
        let (line, position) = (self.lines.text(), self.context.position);
        let picked = &self.picked[..VALUES + wanted.values];
        let Some(last) = picked.iter().rfind(|cell| cell.end == line.len()) else { return true };
        let last = &line[last.clone()];
        if self.lines.has_line_end() {
            self.endings.add(last);
            return true;
        }
        if self.endings.are_all_longer_than(last)
            || self.is_named() && picked[VALUES..].contains(&ABSENT)
        {
            tallies.count(Cause::CutOff, position, || None);
            return false;
        } else if self.endings.are_partly_longer_than(last) {
            tallies.count(Cause::MaybeCutOff, position, || Some(quoted_cell(last)));
        }
        true
    }
}

fn is_text(cell: &[u8], text: &str) -> bool {
    [cell, spelling::unguarded(cell)].into_iter().any(|cell| utf_8_or_latin_1(cell) == text)
}

fn hint(title: &[u8]) -> Option<&'static str> {
    match title.trim_ascii() {
        [b'[', b'{', ..] | [b'{'] => Some("\nJSON is read with one object on each line, as `jq -c '.[]'` writes it"),
        _ => str::from_utf8(title).is_err().then_some(
            "\nIts text is not UTF-8, and was read as Latin-1. If that is wrong, set `encoding` under \
             [log] in the model file, such as \"gbk\", \"shift_jis\" or \"windows-1251\"",
        ),
    }
}
