//! The rows of several files as one stream, with a bounded look ahead.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::cells::Span;
use super::lines::{Lines, Source};
use super::live::{Stop, Stoppable};
use super::summary::Tallies;
use super::table::{Context, Record, Table};
use crate::failure::{Failure, Result};

/// Smaller logs are read before a bar could be.
const BYTES_WORTH_A_BAR: u64 = 4 << 20;

/// A log that is not opened until its turn comes: there may be thousands.
pub enum Input {
    Path(PathBuf),
    Stream(Source),
}

impl Input {
    /// The input that `path` names, its name in messages, and its size if it is a plain file.
    pub fn at(path: &Path) -> Result<(Self, String, Option<u64>)> {
        if path == "-" {
            return Ok((Self::Stream(Box::new(io::stdin())), "standard input".into(), None));
        }
        let metadata = path.metadata().map_err(|error| Failure::unreadable(path, &error))?;
        let name = path.display().to_string().replace(char::is_control, "\u{fffd}");
        Ok((Self::Path(path.into()), name, metadata.is_file().then_some(metadata.len())))
    }

    pub fn open(self) -> io::Result<Source> {
        match self {
            Self::Path(path) => Ok(Box::new(File::open(path)?)),
            Self::Stream(source) => Ok(source),
        }
    }
}

pub struct Feed {
    waiting: VecDeque<Input>,
    wanted: Vec<String>,
    table: Option<Table>,
    pub bar: ProgressBar,
    /// What can end the inputs that are yet to be opened.
    pub stop: Option<Stop>,
}

impl Feed {
    pub fn new(inputs: Vec<Input>, wanted: Vec<String>) -> Self {
        Self { waiting: inputs.into(), wanted, table: None, bar: ProgressBar::hidden(), stop: None }
    }

    /// Draws a bar while reading, if standard error is a terminal.
    pub fn show_progress(&mut self, label: &str, bytes: u64) {
        let template = "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";
        if let (BYTES_WORTH_A_BAR.., Ok(style)) = (bytes, ProgressStyle::with_template(template)) {
            let bar = ProgressBar::new(bytes).with_style(style).with_message(label.to_owned());
            self.bar = bar.with_finish(ProgressFinish::AndClear);
        }
    }

    /// Moves to the next data row, if there is one.
    #[inline(always)]
    pub fn advance(&mut self, tallies: &mut Tallies) -> Result<Option<Record<'_>>> {
        loop {
            if let Some(table) = &mut self.table
                && table.advance(tallies)?
            {
                return Ok(self.table.as_ref().and_then(Table::record));
            }
            let file = tallies.files().len() - self.waiting.len();
            let Some(input) = self.waiting.pop_front() else { return Ok(None) };
            let name = tallies.files()[file].clone();
            let source: Source = match &self.stop {
                Some(stop) => Box::new(Stoppable::new(|| input.open(), stop.clone())),
                None => input.open().map_err(|error| Failure::unreadable(name.as_ref(), &error))?,
            };
            let lines = Lines::open(name, Box::new(self.bar.wrap_read(source)))?;
            self.table = Some(Table::new(lines, file, self.wanted.clone(), self.table.take()));
        }
    }
}

/// Rows that wait for a later one to settle how they are to be read.
#[derive(Default)]
pub struct Backlog {
    rows: VecDeque<(Vec<u8>, Box<[Span]>, Context)>,
    bytes: usize,
}

impl Backlog {
    const MAX_ROWS: usize = 100_000;
    const MAX_BYTES: usize = 20 << 20;

    #[inline]
    pub fn front(&self) -> Option<Record<'_>> {
        self.rows.front().map(|(text, picked, context)| Record { text, picked, context: *context })
    }

    pub fn push(&mut self, record: &Record) {
        let mut text = Vec::with_capacity(record.picked.iter().map(Span::len).sum());
        let copy = |index| {
            let start = text.len();
            text.extend(record.cell(index));
            start..text.len()
        };
        let picked: Box<[Span]> = (0..record.picked.len()).map(copy).collect();
        self.bytes += text.len() + size_of_val(&*picked);
        self.rows.push_back((text, picked, record.context));
    }

    pub fn pop(&mut self) {
        if let Some((text, picked, _)) = self.rows.pop_front() {
            self.bytes -= text.len() + size_of_val(&*picked);
        }
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= Self::MAX_ROWS || self.bytes >= Self::MAX_BYTES
    }
}
