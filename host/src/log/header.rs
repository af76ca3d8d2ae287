//! Finds the wanted columns in a line of names.

use super::cells::{Separator, Span};
use super::column::{Column, RECEIVED, Wanted};
use super::form::Form;
use super::{MAX_COLUMNS, prefix, quoted};
use crate::text::utf_8_or_latin_1;

/// One way to read a line as the names of columns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub form: Form,
    pub names: Vec<String>,
}

impl Header {
    /// Every way to read `line`. An error if it has too many columns.
    pub fn parse_all(line: &[u8]) -> Result<Vec<Self>, String> {
        // A byte-order mark is left midway when files are joined.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let own =
            prefix::split(line).map(|(_, start)| (&line[start..], Form::Prefixed as fn(_) -> _));
        let (mut headers, mut spans) = (Vec::new(), Vec::new());
        for (line, form) in own.into_iter().chain([(line, Form::Plain as _)]) {
            for line in uncommented(line).into_iter().chain([line]) {
                for separator in Separator::ALL {
                    // A lone name is the same under every separator.
                    if Form::Plain(separator).split(line, &mut spans).is_err()
                        || spans.len() < 2 && separator != Separator::Spaces
                    {
                        continue;
                    }
                    if spans.len() > MAX_COLUMNS {
                        return Err(format!("has more columns than the limit of {MAX_COLUMNS}"));
                    }
                    if separator == Separator::Spaces {
                        // Names hold spaces: either two part them, or a unit in brackets follows one.
                        let close = |last: &Span, next: &Span| next.start == last.end + 1;
                        let unit = |_: &Span, next: &Span| {
                            matches!(line.get(next.start), Some(b'[' | b'('))
                        };
                        headers.push(Self::new(line, form(separator), &joined(&spans, close)));
                        spans = joined(&spans, unit);
                    }
                    headers.push(Self::new(line, form(separator), &spans));
                }
            }
        }
        Ok(headers)
    }

    fn new(line: &[u8], form: Form, spans: &[Span]) -> Self {
        let name = |span: &Span| utf_8_or_latin_1(&line[span.clone()]).replace("\"\"", "\"");
        let mut header = Self::unnamed(form, 0);
        header.names.extend(spans.iter().map(name));
        while header.names.pop_if(|name| name.is_empty()).is_some() {}
        header
    }

    /// For rows of so many cells, whose columns have only places.
    pub fn unnamed(form: Form, cells: usize) -> Self {
        let mut names = vec![RECEIVED.to_owned(); form.offset()];
        names.resize(cells.max(names.len()), String::new());
        Self { form, names }
    }

    /// For each wanted column, those that bear its name: exactly, or else but for case and spaces.
    pub fn candidates(&self, wanted: &[Column]) -> Vec<Vec<usize>> {
        let folded_names: Vec<String> = self.names.iter().map(|name| folded(name)).collect();
        let offset = self.form.offset();
        // The device's own names come before that of a serial monitor's stamp.
        let among = |columns: std::ops::Range<usize>, name: &str| {
            let exact: Vec<usize> = columns.clone().filter(|&at| self.names[at] == name).collect();
            // With the columns `t` and `T` wanted, neither may stand in for the other.
            let name = folded(name);
            let is_like =
                |&at: &usize| folded_names[at] == name && !is_among(wanted, &self.names[at]);
            if exact.is_empty() { columns.filter(is_like).collect() } else { exact }
        };
        let find = |column: &Column| match column {
            Column::Place(place) => vec![place - 1 + offset],
            Column::Named(name) => match among(offset..self.names.len(), name) {
                own if own.is_empty() => among(0..offset, name),
                own => own,
            },
        };
        wanted.iter().map(find).collect()
    }

    /// Where each wanted column is, if all are there. An error if one is there twice.
    pub fn locate(&self, wanted: &[Column]) -> Result<Option<Vec<usize>>, String> {
        let candidates = self.candidates(wanted);
        if candidates.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        let only = |(column, found): (&Column, Vec<usize>)| match found[..] {
            [at] => Ok(at),
            _ => {
                let [one, other] = [0, 1].map(|i| found[i] + 1 - self.form.offset());
                Err(format!(
                    "has {column} in both columns {one} and {other}; rename one of them, or give its place, as in `column = {one}`"
                ))
            }
        };
        wanted.iter().zip(candidates).map(only).collect::<Result<_, _>>().map(Some)
    }

    /// Higher for a line that is more likely the header that was meant.
    pub fn score(&self, wanted: &[Column]) -> (usize, bool, usize) {
        let found = wanted.iter().zip(self.candidates(wanted));
        let found =
            found.filter(|(column, found)| column.name().is_some() && !found.is_empty()).count();
        let own = &self.names[self.form.offset()..];
        let words = own.iter().filter(|name| name.starts_with(char::is_alphabetic)).count();
        let is_named = matches!(self.form, Form::Named(_));
        (found, is_named || self.form.separator() != Separator::Spaces && words > 1, words)
    }

    /// Names the first wanted column that is absent, and the cure.
    pub fn missing_column(&self, wanted: &Wanted) -> String {
        const LISTED: usize = 30;
        let absent = self.candidates(&wanted.columns).iter().position(Vec::is_empty).unwrap_or(0);
        let name = wanted.columns[absent].name().unwrap_or_default();
        let similarity = |other: &String| {
            let other: String = folded(other).chars().take(200).collect();
            strsim::jaro_winkler(&folded(name), &other)
        };
        let hint = (self.names.iter().filter(|other| !is_among(&wanted.columns, other)))
            .map(|other| (similarity(other), other))
            .filter(|(similarity, _)| *similarity > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(String::new(), |(_, other)| format!(" Did you mean {}?", quoted(other)));
        let listed: Vec<String> = self.names.iter().take(LISTED).map(|name| quoted(name)).collect();
        let key = if absent + wanted.texts.len() < wanted.columns.len() {
            "`column`"
        } else {
            "the key in `where`"
        };
        let has = |field: &str| self.names.iter().any(|name| folded(name) == field);
        let otherwise = match wanted.is_time(absent) {
            true if has("year") && has("month") => {
                ", or to a list of them from the year down, as in `column = [\"Year\", \"Month\", \"Day\"]`"
            }
            true => {
                ". If the log has no time, remove `column` from [time]: the rows are then `period` apart"
            }
            false => "",
        };
        format!(
            "has no column {}.{hint} Set {key} in the model file to one of {}{}{otherwise}",
            quoted(name),
            listed.join(", "),
            if self.names.len() > LISTED { ", …" } else { "" }
        )
    }
}

fn is_among(columns: &[Column], name: &str) -> bool {
    columns.iter().any(|column| column.name() == Some(name))
}

/// What follows the mark of a comment, if `line` is one.
#[inline]
pub fn uncommented(line: &[u8]) -> Option<&[u8]> {
    match line {
        [b'#' | b'%', rest @ ..] | [b'/', b'/', rest @ ..] => Some(rest),
        _ => None,
    }
}

fn joined(spans: &[Span], belongs: impl Fn(&Span, &Span) -> bool) -> Vec<Span> {
    let mut joined: Vec<Span> = Vec::new();
    for span in spans {
        match joined.last_mut() {
            Some(last) if belongs(last, span) => last.end = span.end,
            _ => joined.push(span.clone()),
        }
    }
    joined
}

/// Without case, spaces, or the apostrophe that keeps a spreadsheet from seeing a formula.
fn folded(name: &str) -> String {
    let name = name.strip_prefix('\'').unwrap_or(name);
    name.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}
