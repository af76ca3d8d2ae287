//! A mistake in a model file: where it is, what it is, and how to mend it.

use std::ops::Range;

pub type Checked<T> = Result<T, Mistake>;

/// A stretch of bytes in the file's text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub fn to(self, later: Self) -> Self {
        Self { start: self.start, end: later.end }
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Self { start, end }
    }
}

#[derive(Debug, Clone)]
pub struct Mistake {
    span: Option<Span>,
    what: String,
    cure: String,
}

impl Mistake {
    pub fn at(span: Span, what: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { span: Some(span), what: what.into(), cure: cure.into() }
    }

    /// A mistake that has no line, such as a missing table.
    pub fn in_file(what: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { span: None, what: what.into(), cure: cure.into() }
    }

    /// The message, with the offending text underlined.
    pub fn render(&self, file: &str, text: &str) -> String {
        let [file, what, cure] = [file, &self.what, &self.cure].map(printable);
        let Some(span) = self.span else {
            return format!("{file}: {what}\n  help: {cure}");
        };
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let line = before.matches('\n').count() + 1;
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let tail = after.lines().next().unwrap_or_default();
        let column = lead.chars().count() + 1;

        const CONTEXT: usize = 60;
        let lead = match lead.char_indices().nth_back(CONTEXT) {
            Some((cut, _)) => format!("…{}", printable(&lead[cut..])),
            None => printable(lead),
        };
        let tail = printable(&shortened(tail, 2 * CONTEXT));
        let indent = " ".repeat(lead.chars().count());
        let marks = "^".repeat(span.of(text).chars().count().min(tail.chars().count()).max(1));
        format!(
            "{file}:{line}:{column}: {what}\n{line:>5} | {lead}{tail}\n      \
             | {indent}{marks}\n  help: {cure}"
        )
    }
}

/// A user's text in backticks, cut to a length that a message can carry.
pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 60))
}

/// "did you mean …?" for the closest of `known`, or else a list of them, called `kind`.
pub fn suggestion<'a>(word: &str, kind: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match closest(word, &known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => format!("there are no {kind}"),
        None => format!("the {kind} are {}", shortened(&known.join(", "), 200)),
    }
}

fn closest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = shortened(word, 64).to_lowercase();
    let distances = known.iter().map(|&name| {
        let lower = name.to_lowercase();
        let longer = lower.chars().count().max(word.chars().count());
        let distance = strsim::osa_distance(&word, &lower);
        let abbreviates = word.len() >= 3 && lower.starts_with(&word);
        (name, distance, abbreviates || distance <= (longer + 1) / 3)
    });
    distances.filter(|&(.., near)| near).min_by_key(|&(_, distance, _)| distance).map(|best| best.0)
}

fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// Whether a terminal would act on this character, or reorder the text around it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces one character by one, so that the underline stays in place.
fn printable(text: &str) -> String {
    let shown = |c| match c {
        '\t' | '\n' => ' ',
        c if is_unprintable(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(shown).collect()
}
