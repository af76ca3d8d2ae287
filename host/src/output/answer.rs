//! The answer on the terminal. Every command's has one shape: the verdict, tables of the figures,
//! what they cover, and an account of the run.

use std::fmt::Display;

use super::layout;

#[derive(Debug)]
pub struct Answer {
    verbose: bool,
    lines: Vec<String>,
}

impl Answer {
    /// The text of the answer that `write` makes.
    pub fn text(verbose: bool, write: impl FnOnce(&mut Self)) -> String {
        let mut answer = Self { verbose, lines: Vec::new() };
        write(&mut answer);
        answer.lines.join("\n").trim_end().to_owned()
    }

    pub fn is_verbose(&self) -> bool {
        self.verbose
    }

    /// Never wrapped: a line that is quoted alone must keep its conditions.
    pub fn verdicts(&mut self, verdicts: impl IntoIterator<Item = String>) {
        self.lines.extend(verdicts);
    }

    /// Each sentence starts a line.
    pub fn say(&mut self, sentences: impl IntoIterator<Item: AsRef<str>>) {
        self.lines.extend(sentences.into_iter().map(|it| layout::wrap(it.as_ref())));
    }

    /// What only `--verbose` says, set apart.
    pub fn explain(&mut self, sentences: impl IntoIterator<Item: AsRef<str>>) {
        for sentence in sentences.into_iter().take(if self.verbose { usize::MAX } else { 0 }) {
            self.gap();
            self.say([sentence]);
            self.gap();
        }
    }

    /// Indented, and never wrapped.
    pub fn list(&mut self, items: impl IntoIterator<Item: Display>) {
        self.lines.extend(items.into_iter().map(|item| format!("  {item}")));
    }

    /// A table without rows is left out.
    pub fn table(&mut self, head: &[impl AsRef<str>], rows: Vec<Vec<String>>) {
        if !rows.is_empty() {
            let head = head.iter().map(|title| title.as_ref().to_owned()).collect();
            self.gap();
            self.lines.push(layout::columns([head].into_iter().chain(rows).collect()));
            self.gap();
        }
    }

    /// One empty line, however often it is asked for.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.lines.push(String::new());
        }
    }

    /// The last lines: what became of the rows, and what would repeat the `run`. They name files
    /// and lines, so they are not wrapped.
    pub fn close(&mut self, tallies: &[&dyn Display], run: impl Display) {
        let tallies: Vec<_> = tallies.iter().map(ToString::to_string).collect();
        let joint = if tallies.iter().any(|tally| tally.contains('\n')) { "\n" } else { "; " };
        self.gap();
        self.lines.extend((!tallies.is_empty()).then(|| tallies.join(joint)));
        self.say([format!("{run}{}", if self.verbose { "" } else { "; --verbose says more" })]);
    }
}
