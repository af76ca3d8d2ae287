//! Finds the wanted columns in a line of names.

use super::cells::{self, Separator, Span};
use super::{MAX_COLUMNS, quoted};
use crate::text::utf_8_or_latin_1;

/// One way to read a line as the names of columns.
#[derive(Debug, Clone)]
pub struct Header {
    pub separator: Separator,
    pub names: Vec<String>,
}

impl Header {
    /// Every way to read `line`. An error if it has too many columns.
    pub fn parse_all(line: &[u8]) -> Result<Vec<Self>, String> {
        // A byte-order mark is left midway when files are joined.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let mut headers = Vec::new();
        let mut spans = Vec::new();
        for line in uncommented(line).into_iter().chain([line]) {
            for separator in Separator::ALL {
                if cells::split(line, separator, &mut spans).is_err() {
                    continue;
                }
                // A lone name is the same under every separator.
                if spans.len() < 2 && separator != Separator::Spaces {
                    continue;
                }
                if spans.len() > MAX_COLUMNS {
                    return Err(format!("has more columns than the limit of {MAX_COLUMNS}"));
                }
                if separator == Separator::Spaces {
                    // Names hold spaces: either two part them, or a unit in brackets follows one.
                    let close = |last: &Span, next: &Span| next.start == last.end + 1;
                    let unit =
                        |_: &Span, next: &Span| matches!(line.get(next.start), Some(b'[' | b'('));
                    headers.push(Self::new(line, separator, &joined(&spans, close)));
                    spans = joined(&spans, unit);
                }
                headers.push(Self::new(line, separator, &spans));
            }
        }
        Ok(headers)
    }

    fn new(line: &[u8], separator: Separator, spans: &[Span]) -> Self {
        let name = |span: &Span| utf_8_or_latin_1(&line[span.clone()]).replace("\"\"", "\"");
        let mut names: Vec<String> = spans.iter().map(name).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        Self { separator, names }
    }

    /// For each wanted name, the columns that bear it: exactly, or else but for case and spaces.
    fn candidates(&self, wanted: &[String]) -> Vec<Vec<usize>> {
        let folded_names: Vec<String> = self.names.iter().map(|name| folded(name)).collect();
        let columns = || 0..self.names.len();
        // With the columns `t` and `T` wanted, neither may stand in for the other.
        let is_free = |at: usize| !wanted.contains(&self.names[at]);
        let find = |name: &String| {
            let exact: Vec<usize> = columns().filter(|&at| self.names[at] == *name).collect();
            if !exact.is_empty() {
                return exact;
            }
            let name = folded(name);
            columns().filter(|&at| folded_names[at] == name && is_free(at)).collect()
        };
        wanted.iter().map(find).collect()
    }

    /// The column of each wanted name, if all are there. An error if one is there twice.
    pub fn locate(&self, wanted: &[String]) -> Result<Option<Vec<usize>>, String> {
        let candidates = self.candidates(wanted);
        if candidates.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        let only = |(name, found): (&String, Vec<usize>)| match found[..] {
            [column] => Ok(column),
            _ => Err(format!(
                "has {} in both columns {} and {}; rename one of them",
                quoted(name),
                found[0] + 1,
                found[1] + 1
            )),
        };
        wanted.iter().zip(candidates).map(only).collect::<Result<_, _>>().map(Some)
    }

    /// Higher for a line that is more likely the header that was meant.
    pub fn score(&self, wanted: &[String]) -> (usize, bool, usize) {
        let found = self.candidates(wanted).iter().filter(|found| !found.is_empty()).count();
        let words = self.names.iter().filter(|name| name.starts_with(char::is_alphabetic)).count();
        (found, self.separator != Separator::Spaces && words > 1, words)
    }

    /// Names the first wanted column that is absent, and the cure.
    pub fn missing_column(&self, wanted: &[String]) -> String {
        const LISTED: usize = 30;
        let absent = self.candidates(wanted).iter().position(Vec::is_empty).unwrap_or(0);
        let name = &wanted[absent];
        let similarity = |other: &String| {
            let other: String = folded(other).chars().take(200).collect();
            strsim::jaro_winkler(&folded(name), &other)
        };
        let hint = (self.names.iter().filter(|other| !wanted.contains(other)))
            .map(|other| (similarity(other), other))
            .filter(|(similarity, _)| *similarity > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(String::new(), |(_, other)| format!(" Did you mean {}?", quoted(other)));
        let listed: Vec<String> = self.names.iter().take(LISTED).map(|name| quoted(name)).collect();
        format!(
            "has no column {}.{hint} Set `column` in the model file to one of {}{}",
            quoted(name),
            listed.join(", "),
            if self.names.len() > LISTED { ", …" } else { "" }
        )
    }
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
