//! Looks at the first lines of a file for rows that need no header: those that name their own
//! values, and those whose columns the model gives by place.

use super::cells::{self, Span};
use super::column::{Column, RECEIVED, Wanted};
use super::form::{self, Form};
use super::header::{self, Header};
use super::layout::Layout;
use super::lines::Lines;
use super::{MAX_COLUMNS, MAX_TITLE_LINES, TimeUnit, named, number, prefix};
use crate::failure::Result;

/// So many lines alike are rows, and no longer a title or the stump that a capture starts with.
const ROWS_OF_A_TABLE: usize = 3;

pub enum Opening {
    /// The rows start at this line.
    Rows(u64, Layout),
    /// The names in lines that do name their values, but not all that are wanted.
    OtherNames(u64, Header),
    UnderHeader,
}

pub fn find(lines: &mut Lines, wanted: &Wanted) -> Result<Opening> {
    if wanted.needs_header() { by_name(lines, wanted) } else { by_place(lines, wanted) }
}

fn by_name(lines: &mut Lines, wanted: &Wanted) -> Result<Opening> {
    let header = |names: Vec<String>| Header { form: Form::Named(names.clone()), names };
    let mut all = header(Vec::new());
    let (mut first_named, mut rows, mut has_header) = (None, Vec::new(), false);
    let is_header = |header: &Header| header.locate(&wanted.columns) != Ok(None);
    lines.preview(|number, line| {
        // Spaces part `t = 0` too.
        let is_plain =
            |header: &Header| !header.names.iter().any(|name| name == "=" || name == ":");
        has_header = Header::parse_all(line).map_or(true, |headers| {
            headers.iter().any(|header| is_plain(header) && is_header(header))
        });
        let pairs = named::pairs(line).filter(|_| !has_header).unwrap_or_default();
        if pairs
            .iter()
            .any(|(name, value)| name != RECEIVED && form::is_datum(&line[value.clone()]))
        {
            first_named.get_or_insert(number);
            let own = header(pairs.into_iter().map(|(name, _)| name).take(MAX_COLUMNS).collect());
            let found = own.candidates(&wanted.columns);
            let mut values =
                found.iter().skip(1).take(wanted.values).map(|found| !found.is_empty());
            // With no time, nothing says which lines make up one row.
            let is_row = match wanted.is_timed() {
                true => !found[0].is_empty() && (wanted.values == 0 || values.any(|has| has)),
                false => values.all(|has| has),
            };
            rows.extend(is_row.then_some(number));
            if wanted.is_timed() || is_row || all.names.is_empty() {
                for name in own.names {
                    if all.names.len() < MAX_COLUMNS && !all.names.contains(&name) {
                        all.names.push(name);
                    }
                }
            }
        }
        let is_settled = rows.len() >= ROWS_OF_A_TABLE && is_header(&all);
        !has_header && !is_settled && number <= MAX_TITLE_LINES
    })?;
    let all = header(all.names);
    Ok(match (first_named.filter(|_| !has_header), rows.first(), all.locate(&wanted.columns)) {
        (Some(_), Some(&first), Ok(Some(columns))) => {
            Opening::Rows(first, Layout::new(all, columns))
        }
        (Some(line), _, Ok(None)) => Opening::OtherNames(line, all),
        _ => Opening::UnderHeader,
    })
}

/// The rows of one form and width.
struct Run {
    header: Header,
    first: u64,
    rows: usize,
    /// The lines of text just above the first.
    headings: Vec<Vec<u8>>,
}

fn by_place(lines: &mut Lines, wanted: &Wanted) -> Result<Opening> {
    let (mut runs, mut headings) = (Vec::<Run>::new(), Vec::new());
    lines.preview(|number, line| {
        let text = prefix::strip(line);
        let is_text = !cells::is_noise(line) && !text.trim_ascii().is_empty();
        let row = (is_text && header::uncommented(text).is_none())
            .then(|| Form::of_row(line, wanted.has_decimal_commas))
            .flatten();
        let Some(header) = row.and_then(|(form, cells)| header_for(form, line, &cells, wanted))
        else {
            headings.extend(is_text.then(|| line.to_vec()));
            return number <= MAX_TITLE_LINES;
        };
        let headings = headings.split_off(headings.len().saturating_sub(2));
        let known = runs.iter().position(|run| run.header == header);
        let index = known.unwrap_or(runs.len());
        runs.extend(known.is_none().then_some(Run { header, first: number, rows: 0, headings }));
        runs[index].rows += 1;
        runs[index].rows < ROWS_OF_A_TABLE && number <= MAX_TITLE_LINES
    })?;
    let Some(Run { header, first, headings, .. }) = runs.into_iter().max_by_key(|run| run.rows)
    else {
        return Ok(Opening::UnderHeader);
    };
    let Ok(Some(columns)) = header.locate(&wanted.columns) else { return Ok(Opening::UnderHeader) };
    let above = headings.iter().flat_map(|line| Header::parse_all(line).unwrap_or_default());
    let unit = above
        .filter(|above| above.form == header.form && above.names.len() == header.names.len())
        .find_map(|above| TimeUnit::in_heading(&above.names[columns[0]]));
    let mut layout = Layout::new(header, columns);
    layout.unit = unit;
    Ok(Opening::Rows(first, layout))
}

/// A header of no names, if `cells` have data in the wanted places.
fn header_for(form: Form, line: &[u8], cells: &[Span], wanted: &Wanted) -> Option<Header> {
    let cell = |column: &Column| {
        let index = match column {
            Column::Place(place) => place - 1 + form.offset(),
            Column::Named(_) => form.offset().checked_sub(1)?,
        };
        cells.get(index).map(|cell| &line[cell.clone()])
    };
    let picked: Vec<&[u8]> = wanted.columns.iter().map(cell).collect::<Option<_>>()?;
    let is_value = |cell: &&[u8]| form::is_datum(cell) || number::is_absent(cell);
    let has_time =
        !wanted.is_timed() || number::starts_like_a_number(picked[0]) || form::is_datum(picked[0]);
    let has_value = wanted.values == 0 || picked[1..=wanted.values].iter().any(is_value);
    (has_time && has_value && cells.len() <= MAX_COLUMNS)
        .then(|| Header::unnamed(form, cells.len()))
}
