//! All that a command prints or writes. It knows nothing of models, logs or devices.

mod answer;
pub mod console;
mod csv;
mod file;
pub mod layout;
mod paths;
pub mod quantity;
pub mod report;
mod result;

use std::path::PathBuf;

use serde::Serialize;

use crate::failure::Result;
pub use answer::Answer;
pub use csv::{Csv, Dialect};
pub use file::{File, is_descriptor, unwritable, write};
pub use paths::{is_stream, keep_apart, spare};
use report::Page;
pub use result::{FORMAT, Run, json, say_json};

/// The flags of a command that has a result.
#[derive(Debug, clap::Args)]
#[group(id = "output_options")]
pub struct Options {
    /// Print one JSON object; with a certificate, it holds the evidence that `verify` checks
    #[arg(long)]
    pub json: bool,
    /// Put every figure into words, with its conditions
    #[arg(long)]
    pub verbose: bool,
    /// Write a self-contained page with pictures
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

impl Options {
    /// Opens the page before the work, so that a bad path costs none. `kind` is the command's name.
    pub fn prepare(&self, kind: &'static str) -> Result<Output> {
        let page = self.report.as_deref().map(File::create).transpose()?;
        Ok(Output { kind, json: self.json, verbose: self.verbose, page, aside: false })
    }
}

/// Where a result is due.
pub struct Output {
    kind: &'static str,
    pub json: bool,
    verbose: bool,
    page: Option<File>,
    aside: bool,
}

impl Output {
    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    /// Sends the text to standard error, since standard output carries a CSV.
    pub fn aside(self) -> Self {
        Self { aside: true, ..self }
    }

    /// Prints the result, then the warnings, and writes the page. One's failure loses no other.
    pub fn show(
        self,
        result: &impl Serialize,
        warnings: &[String],
        answer: impl FnOnce(&mut Answer),
        page: impl FnOnce() -> Page,
    ) -> Result<()> {
        let text = || Answer::text(self.verbose, answer);
        let said = if self.json {
            say_json(self.kind, result)
        } else if self.aside {
            (!console::is_closed()).then(text).into_iter().for_each(console::remark);
            Ok(())
        } else {
            console::say(text())
        };
        warnings.iter().for_each(console::warn);
        said.and(self.page.map_or(Ok(()), |file| file.finish(page().render()?.as_bytes())))
    }
}
