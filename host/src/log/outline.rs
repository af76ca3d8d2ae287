//! Finds the columns of a log for which there is no model yet.

use std::io::Cursor;
use std::sync::Arc;

use super::cells::{self, Separator};
use super::column::{Column, RECEIVED};
use super::form::{self, Form};
use super::header::{self, Header};
use super::layout::{self, Row};
use super::lines::Lines;
use super::number;
use super::{DecimalMark, MAX_COLUMNS, MAX_TITLE_LINES, Spec, TimeUnit, named, prefix, stamp};
use crate::failure::{Failure, Result};
use crate::text::utf_8_or_latin_1;

/// The most lines of units and the like between a header and its rows.
const MAX_HEADINGS: usize = 4;
/// So many rows in a run are the readings, and no longer a table of settings.
const ROWS_OF_READINGS: usize = 20;

/// The columns of a log.
#[derive(Debug, Clone)]
pub struct Outline {
    pub headings: Vec<Heading>,
    /// The line of the header, if there is one.
    pub line: Option<u64>,
    /// Whether the header had to be read as Latin-1.
    pub is_latin_1: bool,
}

#[derive(Debug, Clone)]
pub struct Heading {
    /// By its place, where its name is missing, illegible or not its alone.
    pub column: Column,
    /// One of its cells.
    pub example: String,
}

struct Line {
    number: u64,
    text: Vec<u8>,
    /// Its form and its number of cells as a row, and how many of them are data.
    shape: Option<((Form, usize), usize)>,
}

impl Outline {
    /// Of `spec`, only the keys of `[log]` count. A header that names `time` is preferred.
    pub fn of(name: &str, log: Arc<[u8]>, spec: &Spec, time: Option<&str>) -> Result<Self> {
        let mut lines = Vec::new();
        Lines::open(name.to_owned(), Box::new(Cursor::new(log)), spec.encoding)?.preview(
            |number, text| {
                let own = prefix::strip(text);
                if !own.trim_ascii().is_empty() && !cells::is_noise(text) {
                    let row = Form::of_row(text, spec.decimal == Some(DecimalMark::Comma));
                    let shape =
                        row.filter(|_| header::uncommented(own).is_none()).map(|(form, cells)| {
                            let data = form.fit(text, &cells).data;
                            ((form, cells.len()), data)
                        });
                    lines.push(Line { number, text: text.to_vec(), shape });
                }
                number < MAX_TITLE_LINES + 200
            },
        )?;
        let rows = rows(&lines);
        if let Some(outline) = by_names(&lines, rows.len()) {
            return Ok(outline);
        }
        let fullest = rows
            .iter()
            .map(|&at| &lines[at])
            .max_by_key(|line| line.shape.as_ref().map(|shape| shape.1));
        let Some((row, Some(((form, width), _)))) = fullest.map(|row| (row, &row.shape)) else {
            return Err(Failure::input(format!("{name} has no rows of numbers")));
        };
        if *width > MAX_COLUMNS {
            let line = row.number;
            return Err(Failure::input(format!(
                "{name} line {line} has more columns than the limit of {MAX_COLUMNS}"
            )));
        }
        let (line, header, cells) = match header_above(&lines, &rows, row, time) {
            Some((line, header, cells)) => (Some(line), header, cells),
            None => {
                let header = Header::unnamed(form.clone(), *width);
                (None, header.clone(), under(&header, row).unwrap_or_default())
            }
        };
        let is_latin_1 = line.is_some_and(|line| str::from_utf8(&line.text).is_err());
        let heading = |(at, (name, example)): (usize, (&String, String))| {
            let foreign = name.chars().filter(|c| !c.is_ascii()).count();
            let is_illegible = is_latin_1 && foreign > 1 && 2 * foreign >= name.chars().count();
            let is_shared = header.names.iter().filter(|other| *other == name).count() > 1;
            let column = match (at + 1).checked_sub(header.form.offset()) {
                Some(place @ 1..) if name.is_empty() || is_illegible || is_shared => {
                    Column::Place(place)
                }
                _ => name.as_str().into(),
            };
            Heading { column, example }
        };
        let headings = header.names.iter().zip(cells).enumerate().map(heading).collect();
        Ok(Self { headings, line: line.map(|line| line.number), is_latin_1 })
    }
}

impl Heading {
    pub fn has_data(&self) -> bool {
        form::is_datum(self.example.as_bytes())
    }

    pub fn has_stamps(&self) -> bool {
        stamp::is_stamp(self.example.as_bytes())
    }

    pub fn names_a_time(&self) -> bool {
        self.column.name().is_some_and(names_a_time)
    }

    /// Whether it holds a serial monitor's stamps.
    pub fn is_received(&self) -> bool {
        self.column.name() == Some(RECEIVED)
    }
}

/// The lines of the shape that holds the most data.
fn rows(lines: &[Line]) -> Vec<usize> {
    let mut shapes: Vec<(&(Form, usize), usize)> = Vec::new();
    for (shape, data) in lines.iter().filter_map(|line| line.shape.as_ref()) {
        match shapes.iter_mut().find(|(known, _)| *known == shape) {
            Some((_, sum)) => *sum += data,
            None => shapes.push((shape, *data)),
        }
    }
    let usual = shapes.into_iter().max_by_key(|&(_, data)| data).map(|(shape, _)| shape);
    (0..lines.len())
        .filter(|&at| lines[at].shape.as_ref().is_some_and(|(shape, _)| Some(shape) == usual))
        .collect()
}

/// The outline of lines that name their values, unless plain `rows` are clearly more.
fn by_names(lines: &[Line], rows: usize) -> Option<Outline> {
    // Each name, with the lines that have it and those that have data under it.
    let mut names: Vec<(Heading, usize, usize)> = Vec::new();
    for Line { text, .. } in lines {
        for (name, value) in named::pairs(text).unwrap_or_default() {
            let (column, value) = (Column::Named(name), &text[value]);
            let known = names.iter().position(|(heading, ..)| heading.column == column);
            let at = known.unwrap_or(names.len());
            if known.is_none() && at < MAX_COLUMNS {
                names.push((
                    Heading { column, example: utf_8_or_latin_1(value).into_owned() },
                    0,
                    0,
                ));
            }
            if let Some((heading, lines, data)) = names.get_mut(at) {
                *lines += 1;
                *data += usize::from(!heading.is_received() && form::is_datum(value));
            }
        }
    }
    let most =
        names.iter().map(|&(_, _, data)| data).max().filter(|&most| most > 0 && 2 * most > rows)?;
    names.retain(|&(_, lines, _)| lines >= most.min(3));
    Some(Outline {
        headings: names.into_iter().map(|(heading, ..)| heading).collect(),
        line: None,
        is_latin_1: false,
    })
}

/// The cells of `row` under each name, if they are as sound as the row's own.
fn under(header: &Header, row: &Line) -> Option<Vec<String>> {
    let ((own, _), data) = row.shape.as_ref()?;
    let mut times =
        [None].into_iter().chain((header.form.offset()..header.names.len().min(8)).map(Some));
    let Row { cells, groups, .. } =
        times.find_map(|time| Row::under(header, &row.text, time, 0))?;
    let cells: Vec<&[u8]> =
        groups.iter().map(|group| layout::text(&row.text, &cells, group)).collect();
    let found = cells.iter().skip(header.form.offset()).filter(|cell| form::is_datum(cell)).count();
    // One column of decimal commas passes for two.
    let is_sound = match header.form.separator() == own.separator() {
        true => found > 0,
        false => {
            found > *data
                || matches!(cells[header.form.offset()..], [cell] if number::is_number(cell))
        }
    };
    is_sound.then(|| cells.iter().map(|cell| utf_8_or_latin_1(cell).into_owned()).collect())
}

/// The likeliest line of names above the readings, with the cells of `row` under them.
fn header_above<'a>(
    lines: &'a [Line],
    rows: &[usize],
    row: &Line,
    time: Option<&str>,
) -> Option<(&'a Line, Header, Vec<String>)> {
    let runs = || rows.chunk_by(|a, b| a + 1 == *b);
    let readings =
        runs().find(|run| run.len() >= ROWS_OF_READINGS).or(runs().max_by_key(|run| run.len()))?;
    let mut candidates: Vec<(_, (&Line, _, _))> = Vec::new();
    for (at, line) in lines.iter().enumerate().take(readings[0] + 1) {
        let is_next = |other: &Line| other.number + 1 == line.number;
        let around = Surroundings {
            names_above: candidates.last().is_some_and(|(_, (other, ..))| is_next(other)),
            is_row: rows.contains(&at),
            row_above: rows.contains(&at.wrapping_sub(1)) && is_next(&lines[at - 1]),
            row_below: rows.iter().any(|row| (at + 1..=at + 1 + MAX_HEADINGS).contains(row)),
        };
        for header in Header::parse_all(&line.text).unwrap_or_default().into_iter().rev() {
            if let Some(rank) = rank(&header, line, around, time)
                && let Some(cells) = under(&header, row)
            {
                candidates.push((rank, (line, header, cells)));
            }
        }
    }
    candidates.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, best)| best)
}

#[derive(Clone, Copy)]
struct Surroundings {
    names_above: bool,
    is_row: bool,
    row_above: bool,
    row_below: bool,
}

/// Higher for a line that is more likely the names than a title, their groups or their units. None
/// for one that cannot be them.
fn rank(
    header: &Header,
    line: &Line,
    around: Surroundings,
    time: Option<&str>,
) -> Option<([bool; 5], usize)> {
    let names = header.names.get(header.form.offset()..)?;
    let (first, any) =
        (names.first()?, |is: &dyn Fn(&str) -> bool| names.iter().any(|name| is(name)));
    let starts_with_unit = first.parse::<TimeUnit>().is_ok() && !names_a_time(first);
    let has_time = any(&names_a_time) || starts_with_unit;
    let has_data = any(&|name| form::is_datum(name.as_bytes()));
    let has_values = any(&|name| {
        name.split([':', '=']).skip(1).any(|value| form::is_datum(value.trim().as_bytes()))
    });
    let is_comment = header::uncommented(prefix::strip(&line.text)).is_some();
    let is_prose = any(&|name| name.split(' ').count() > 1 + usize::from(has_time))
        || !has_time && header.form.separator() == Separator::Spaces;
    let is_plausible = match has_time {
        // Channels may be numbered.
        true => {
            !has_data
                || names.len() > 2
                    && names_a_time(first)
                    && !any(&|name| stamp::is_stamp(name.as_bytes()))
        }
        false => around.row_below && !(around.is_row || around.row_above || has_data || has_values),
    } && !(is_comment && is_prose);
    let is_asked = time.is_some_and(|time| matches!(header.locate(&[time.into()]), Ok(Some(_))));
    if header::uncommented(first.as_bytes()).is_some() || !is_asked && !is_plausible {
        return None;
    }
    let bracketed = names.iter().filter(|name| name.starts_with(['[', '('])).count();
    let has_units = around.names_above
        && (2 * bracketed >= names.len() || starts_with_unit || first.contains(':'));
    let mut distinct: Vec<_> = names.iter().filter(|name| !name.is_empty()).collect();
    distinct.dedup();
    Some(([is_asked, !has_data, !has_units, !is_comment, has_time], distinct.len()))
}

fn names_a_time(name: &str) -> bool {
    const STEMS: [&str; 13] = [
        "time", "date", "stamp", "zeit", "datum", "temps", "millis", "micros", "epoch", "tick",
        "elapsed", "seconds", "clock",
    ];
    let is_t = matches!(name.split(|c: char| !c.is_alphanumeric()).next(), Some("t" | "ts"));
    is_t || STEMS.iter().any(|stem| name.to_lowercase().contains(stem))
}
