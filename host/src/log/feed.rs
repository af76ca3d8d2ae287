//! The rows of several files as one stream, with a bounded look ahead.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::backlog::Stack;
use super::column::Wanted;
use super::lines::{Lines, Source};
use super::live::{Stop, Stoppable};
use super::summary::Tallies;
use super::table::{Record, Table};
use super::{Spec, direction};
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
    /// Each with whether it ends, and so can be read from its end.
    waiting: VecDeque<(Input, bool)>,
    pub spec: Spec,
    pub wanted: Wanted,
    table: Option<Table>,
    /// Rows of the table that come before its next.
    ahead: Option<Stack>,
    pub bar: ProgressBar,
    /// What can end the inputs that are yet to be opened.
    pub stop: Option<Stop>,
}

impl Feed {
    pub fn new(inputs: Vec<(Input, bool)>, spec: &Spec) -> Self {
        Self {
            waiting: inputs.into(),
            spec: spec.clone(),
            wanted: Wanted::new(spec),
            table: None,
            ahead: None,
            bar: ProgressBar::hidden(),
            stop: None,
        }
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
    pub fn advance(&mut self, tallies: &mut Tallies) -> Result<bool> {
        loop {
            if let Some(ahead) = &mut self.ahead {
                if ahead.advance().map_err(direction::unspooled)? {
                    return Ok(true);
                }
                self.ahead = None;
            }
            if let Some(table) = &mut self.table
                && table.advance(&mut self.wanted, tallies)?
            {
                return Ok(true);
            }
            if !self.open_next(tallies)? {
                return Ok(false);
            }
        }
    }

    /// The row that [`Self::advance`] moved to.
    #[inline(always)]
    pub fn record(&self) -> Option<Record<'_>> {
        match &self.ahead {
            Some(ahead) => ahead.record(),
            None => self.table.as_ref().map(Table::record),
        }
    }

    #[cold]
    fn open_next(&mut self, tallies: &mut Tallies) -> Result<bool> {
        let file = tallies.files().len() - self.waiting.len();
        let Some((input, ends)) = self.waiting.pop_front() else { return Ok(false) };
        if self.wanted.columns.len() == self.wanted.texts.len() {
            return Err(Failure::input("the model reads no column of a log, not even the time"));
        }
        let name = tallies.files()[file].clone();
        let source: Source = match &self.stop {
            Some(stop) => Box::new(Stoppable::new(|| input.open(), stop.clone())),
            None => input.open().map_err(|error| Failure::unreadable(name.as_ref(), &error))?,
        };
        let lines = Lines::open(name, Box::new(self.bar.wrap_read(source)), self.spec.encoding)?;
        let table = Table::new(lines, file, &self.wanted, self.table.take())?;
        let table = self.table.insert(table);
        if ends && self.wanted.is_timed() {
            self.ahead =
                Some(direction::oldest_first(table, &self.spec, &mut self.wanted, tallies)?);
        }
        Ok(true)
    }
}
