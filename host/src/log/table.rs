//! Sorts the lines of one file into data rows and the rest.

use super::cells::{self, Separator, Span, SplitError};
use super::endings::Endings;
use super::header::{self, Header};
use super::layout::{Layout, TIME, VALUES};
use super::lines::Lines;
use super::number::starts_like_a_number;
use super::summary::{Cause, Position, Tallies};
use super::{MAX_TITLE_LINES, TimeUnit, quoted, quoted_cell};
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
#[derive(Debug, Clone, Copy)]
pub struct Context {
    pub position: Position,
    pub separator: Separator,
    pub unit: Option<TimeUnit>,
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
    file: usize,
    /// The name of the time, then those of the values.
    wanted: Vec<String>,
    layout: Option<Layout>,
    /// The line most like a header so far, for the message if none is found.
    nearest: Option<(u64, Header)>,
    has_text: bool,
    cells: Vec<Span>,
    picked: Vec<Span>,
    endings: Endings,
}

impl Table {
    /// A file that starts with a data row goes on in the layout of the `previous` one.
    pub fn new(lines: Lines, file: usize, wanted: Vec<String>, previous: Option<Self>) -> Self {
        let layout = previous.and_then(|table| table.layout);
        let (cells, picked) = (Vec::new(), vec![0..0; VALUES + wanted.len() - 1]);
        let endings = Endings::default();
        Self { lines, file, wanted, layout, nearest: None, has_text: false, cells, picked, endings }
    }

    /// Moves to the next data row, counting every line on the way.
    #[inline(always)]
    pub fn advance(&mut self, tallies: &mut Tallies) -> Result<bool> {
        while self.lines.advance()? {
            let fits = self.pick()?;
            let is_plain_row = fits && starts_like_a_number(self.picked_cell(TIME));
            if (is_plain_row || self.classify(fits, tallies)?) && self.is_complete(tallies) {
                return Ok(true);
            }
        }
        // A file with nothing in it costs no reading.
        if self.layout.is_none() && self.has_text {
            return Err(self.no_header(tallies));
        }
        Ok(false)
    }

    /// The row that [`Self::advance`] moved to.
    #[inline]
    pub fn record(&self) -> Option<Record<'_>> {
        let layout @ &Layout { separator, unit, .. } = self.layout.as_ref()?;
        let has_partner = layout.has_partner();
        let context = Context { position: self.position(), separator, unit, has_partner };
        Some(Record { text: self.lines.text(), picked: &self.picked, context })
    }

    fn position(&self) -> Position {
        Position { file: self.file, line: self.lines.number() }
    }

    #[inline]
    fn picked_cell(&self, index: usize) -> &[u8] {
        &self.lines.text()[self.picked[index].clone()]
    }

    /// Whether the line has the shape of a row.
    #[inline(always)]
    fn pick(&mut self) -> Result<bool> {
        let (Some(layout), line) = (&mut self.layout, self.lines.text()) else { return Ok(false) };
        if header::uncommented(line).is_some() {
            return Ok(false);
        }
        match cells::split(line, layout.separator, &mut self.cells) {
            Ok(()) => Ok(layout.pick(line, &self.cells, &mut self.picked)),
            Err(SplitError::Noise) => Ok(false),
            Err(SplitError::OpenQuote) => self.pick_across_lines(),
        }
    }

    #[cold]
    fn pick_across_lines(&mut self) -> Result<bool> {
        let Some(layout) = &mut self.layout else { return Ok(false) };
        let first_line = self.lines.extent();
        for _ in 1..MAX_CELL_LINES {
            if !self.lines.extend()? {
                break;
            }
            let line = self.lines.text();
            match cells::split(line, layout.separator, &mut self.cells) {
                Err(SplitError::OpenQuote) => continue,
                // Rows between two stray quotes must not vanish into a wanted cell.
                Ok(()) if layout.pick(line, &self.cells, &mut self.picked) => {
                    let is_broken =
                        |cell: &Span| line[cell.clone()].iter().any(|b| b"\r\n".contains(b));
                    if !self.picked.iter().any(is_broken) {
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
    fn classify(&mut self, fits: bool, tallies: &mut Tallies) -> Result<bool> {
        let position = self.position();
        if position.line == 1 && !fits {
            self.layout = None;
        }
        let line = self.lines.text();
        let cause = if line.iter().all(|byte| b" \t,;|\"".contains(byte)) {
            Cause::Blank
        } else if cells::is_noise(line) {
            Cause::Noise
        } else if self.adopt_header(tallies)? {
            return Ok(false);
        } else if header::uncommented(self.lines.text()).is_some() {
            Cause::Comment
        } else if fits && self.picked_cell(TIME).iter().any(u8::is_ascii_digit) {
            return Ok(true);
        } else {
            self.cause_of_rejection(fits)
        };
        self.has_text |= cause != Cause::Blank;
        if self.layout.is_none() && position.line > MAX_TITLE_LINES {
            return Err(self.no_header(tallies));
        }
        tallies.count(cause, position, || match (cause, &self.layout) {
            (Cause::WrongCellCount, Some(layout)) => {
                Some(format!("{} under {} names", self.cells.len(), layout.width))
            }
            (Cause::UnreadableTime, _) => Some(quoted_cell(self.lines.text())),
            _ => None,
        });
        Ok(false)
    }

    fn cause_of_rejection(&mut self, fits: bool) -> Cause {
        let line = self.lines.text();
        let Some(layout) = &mut self.layout else { return Cause::Title };
        if cells::split(line, layout.separator, &mut self.cells).is_err() {
            return if self.lines.has_line_end() { Cause::OpenQuote } else { Cause::CutOff };
        }
        let text = |cell: &Span| &line[cell.clone()];
        if !layout.has_rows() && !self.cells.iter().map(text).any(starts_like_a_number) {
            let heading = self.cells.get(layout.time_column()).map(text).unwrap_or_default();
            layout.unit = layout.unit.or(TimeUnit::in_heading(&utf_8_or_latin_1(heading)));
            Cause::Heading
        } else if fits || !layout.has_rows() && self.cells.len() == layout.width {
            Cause::UnreadableTime
        } else if !self.lines.has_line_end() && self.cells.len() < layout.width {
            Cause::CutOff
        } else {
            Cause::WrongCellCount
        }
    }

    /// Takes the line as the header, if it names every wanted column.
    fn adopt_header(&mut self, tallies: &mut Tallies) -> Result<bool> {
        let position = self.position();
        let refuse = |why| Failure::input(format!("{} {why}", tallies.place(position)));
        let headers = match Header::parse_all(self.lines.text()) {
            Err(why) if self.layout.is_none() => return Err(refuse(why)),
            headers => headers.unwrap_or_default(),
        };
        for names in &headers {
            if let Some(columns) = names.locate(&self.wanted).map_err(refuse)? {
                let earlier = self.layout.replace(Layout::new(names, columns));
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
        if self.layout.is_none() {
            let candidates = headers.into_iter().map(|names| (position.line, names));
            let candidates = self.nearest.take().into_iter().chain(candidates);
            self.nearest =
                candidates.min_by_key(|(_, names)| std::cmp::Reverse(names.score(&self.wanted)));
        }
        Ok(false)
    }

    #[cold]
    fn no_header(&self, tallies: &Tallies) -> Failure {
        Failure::input(match &self.nearest {
            Some((line, names)) if names.score(&self.wanted) > (0, false, usize::MAX) => {
                let place = tallies.place(Position { file: self.file, line: *line });
                format!("{place} {}", names.missing_column(&self.wanted))
            }
            _ => {
                let wanted: Vec<String> = self.wanted.iter().map(|name| quoted(name)).collect();
                format!(
                    "{} has no header: none of its first {MAX_TITLE_LINES} lines names the columns \
                     {}. Add such a line, or set `column` in the model file",
                    tallies.place(self.position()).file,
                    wanted.join(", ")
                )
            }
        })
    }

    /// False for a last line that stops inside a wanted cell.
    #[inline]
    fn is_complete(&mut self, tallies: &mut Tallies) -> bool {
        let line = self.lines.text();
        let Some(last) = self.picked.iter().find(|cell| cell.end == line.len()) else {
            return true;
        };
        let last = &line[last.clone()];
        if self.lines.has_line_end() {
            self.endings.add(last);
        } else if self.endings.are_all_longer_than(last) {
            tallies.count(Cause::CutOff, self.position(), || None);
            return false;
        } else if self.endings.are_partly_longer_than(last) {
            tallies.count(Cause::MaybeCutOff, self.position(), || Some(quoted_cell(last)));
        }
        true
    }
}
