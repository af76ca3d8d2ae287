//! A mistake in a model file: where it is, what it is, and how to mend it.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub type Checked<T> = Result<T, Diagnostic>;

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
pub struct Diagnostic {
    span: Option<Span>,
    message: String,
    help: String,
}

impl Diagnostic {
    pub fn at(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span: Some(span), message: message.into(), help: help.into() }
    }

    /// A mistake that has no line, such as a missing table.
    pub fn in_file(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span: None, message: message.into(), help: help.into() }
    }

    /// Adds a second cure.
    pub fn or(self, help: &str) -> Self {
        Self { help: format!("{}\nor {help}", self.help), ..self }
    }

    /// `file:line:column: message`, the offending text underlined, and the help.
    pub fn render(&self, file: &str, text: &str) -> String {
        let place = self.span.map_or(String::new(), |span| {
            let before = &text[..text.floor_char_boundary(span.start)];
            let lead = before.rsplit('\n').next().unwrap_or_default();
            format!(":{}:{}", before.matches('\n').count() + 1, lead.chars().count() + 1)
        });
        let underlined = self.span.map(|Span { start, end }| {
            let span = text.floor_char_boundary(start)..text.floor_char_boundary(end);
            Snippet::source(text).annotation(AnnotationKind::Primary.span(span))
        });
        let title =
            Level::ERROR.no_name().primary_title(format!("{file}{place}: {}", self.message));
        let report = title.elements(underlined).element(Level::HELP.message(&self.help));
        let rendered = Renderer::plain().render(&[report]);
        rendered.replace(|c| c != '\n' && is_unprintable(c), "\u{fffd}")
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
