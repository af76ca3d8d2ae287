//! Finds the header of a log whose columns nobody has named yet.

use super::cells::{self, Separator};
use super::header::{self, Header};
use super::lines::Lines;
use super::number::starts_like_a_number;
use super::stamp::CivilStamp;
use super::{MAX_TITLE_LINES, TimeUnit};
use crate::failure::{Failure, Result};
use crate::text::utf_8_or_latin_1;

/// The most lines of units and the like between a header and its rows.
const MAX_HEADINGS: usize = 4;
/// So many lines of numbers in a row are a table, and no longer a list of settings.
const ROWS_OF_A_TABLE: usize = 3;

/// The columns of a log.
#[derive(Debug, Clone)]
pub struct Outline {
    pub names: Vec<String>,
    /// The column that most likely holds the time.
    pub time: usize,
}

impl Outline {
    /// Looks for a line of names, among them `time` if given, that stands above rows of numbers.
    pub fn of(name: &str, log: &[u8], time: Option<&str>) -> Result<Self> {
        let mut source =
            Lines::open(name.to_owned(), Box::new(std::io::Cursor::new(log.to_vec())))?;
        let mut lines = Vec::new();
        while source.number() < MAX_TITLE_LINES + 20 && source.advance()? {
            if !source.text().trim_ascii().is_empty() && !cells::is_noise(source.text()) {
                lines.push((source.number(), source.text().to_vec()));
            }
        }
        let mut best: Option<(Self, _)> = None;
        let mut first_row = lines.len();
        for (index, (number, line)) in lines.iter().enumerate() {
            if index >= first_row {
                break;
            }
            let headers = Header::parse_all(line)
                .map_err(|why| Failure::input(format!("{name} line {number} {why}")))?;
            let found = headers.into_iter().find_map(|header| {
                let (skipped, row) = rows_under(&header, &lines[index + 1..])?;
                let time = match time {
                    Some(time) => header.locate(&[time.to_owned()]).ok()??[0],
                    None => likely_time(&header.names, &row),
                };
                Some((Self { names: header.names, time }, index + 1 + skipped))
            });
            if let Some((outline, row)) = found {
                let rank = (outline.rank(), header::uncommented(line).is_none());
                first_row = first_row.min(row);
                best = best.filter(|(_, best)| *best > rank).or(Some((outline, rank)));
            }
        }
        best.map(|(outline, _)| outline).ok_or_else(|| {
            let with =
                time.map_or(String::new(), |time| format!(", {} among them,", super::quoted(time)));
            Failure::input(format!(
                "{name} has no line of column names{with} above rows with a time and a number"
            ))
        })
    }

    /// Higher for a line that is more likely the names than their groups or their units.
    fn rank(&self) -> (bool, bool, usize) {
        let time = &self.names[self.time];
        let is_unit = time.parse::<TimeUnit>().is_ok()
            || !time.starts_with(char::is_alphabetic)
            || time.contains(':');
        (names_a_time(time), !is_unit, self.names.iter().filter(|name| !name.is_empty()).count())
    }
}

/// If rows as wide as `header` soon follow: the lines before the first, and its cells.
fn rows_under(header: &Header, below: &[(u64, Vec<u8>)]) -> Option<(usize, Vec<String>)> {
    let width = header.names.len();
    let is_row = |cells: &[String]| cells.iter().filter(|cell| is_datum(cell)).count() >= 2;
    if width < 2 || 2 * header.names.iter().filter(|name| is_datum(name)).count() >= width {
        return None;
    }
    let as_row = |(_, line): &(u64, Vec<u8>)| {
        let mut spans = Vec::new();
        cells::split(line, header.separator, &mut spans).ok()?;
        let cells: Vec<String> =
            spans.into_iter().map(|span| utf_8_or_latin_1(&line[span]).into_owned()).collect();
        let surplus = cells.iter().skip(width).filter(|cell| !cell.is_empty()).count();
        // Between spaces, a date and its time of day are two cells under one name.
        let has_spaced_stamp = header.separator == Separator::Spaces && line.contains(&b':');
        (is_row(&cells) && (surplus == 0 || has_spaced_stamp && surplus <= 4)).then_some(cells)
    };
    (0..below.len().min(MAX_HEADINGS + 1)).find_map(|skipped| {
        let mut rows = below[skipped..].iter().take(ROWS_OF_A_TABLE).map(as_row);
        let first = rows.next()??;
        rows.all(|row| row.is_some()).then_some((skipped, first))
    })
}

fn is_datum(cell: &str) -> bool {
    starts_like_a_number(cell.as_bytes()) || CivilStamp::parse(cell.as_bytes()).is_some()
}

fn likely_time(names: &[String], row: &[String]) -> usize {
    let is_stamp = |cell: &String| CivilStamp::parse(cell.as_bytes()).is_some();
    let stamp = row.iter().take(names.len()).position(is_stamp);
    stamp.or_else(|| names.iter().position(|name| names_a_time(name))).unwrap_or(0)
}

fn names_a_time(name: &str) -> bool {
    const STEMS: [&str; 10] =
        ["time", "date", "stamp", "zeit", "datum", "temps", "millis", "micros", "epoch", "tick"];
    let is_t = name.split(|c: char| !c.is_alphanumeric()).next() == Some("t");
    is_t || STEMS.iter().any(|stem| name.to_lowercase().contains(stem))
}
