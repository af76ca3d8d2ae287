//! The stream of rows.

use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::feed::{Backlog, Feed, Input};
use super::labels::{self, Labels};
use super::rows::{Row, Rows};
use super::summary::{Place, Summary, Tallies};
use super::{MAX_WANTED, Spec, TimeUnit, quoted};
use crate::failure::{Failure, Result};
use crate::output::console;

/// After this many rows, what is wrong with most of them is worth a warning.
const ROWS_TO_JUDGE: u64 = 64;
/// After this long, a user who watches a live stream is told why nothing comes.
const PATIENCE: Duration = Duration::from_secs(3);

/// The rows of one or more logs, in constant memory. It ends after the first error.
pub struct Reader {
    pub(super) feed: Feed,
    backlog: Backlog,
    rows: Rows,
    tallies: Tallies,
    /// Of all inputs, if they are plain files.
    bytes: Option<u64>,
    declares_unit: bool,
    /// The warnings printed so far; None for a silent reader.
    announced: Option<usize>,
    ended: bool,
}

impl Reader {
    /// Reads `paths` as one log; `-` is standard input.
    pub fn open(spec: &Spec, paths: &[PathBuf]) -> Result<Self> {
        let (mut inputs, mut names, mut bytes) = (vec![], vec![], Some(0));
        for path in paths {
            let (input, name, size) = Input::at(path)?;
            inputs.push(input);
            names.push(name);
            bytes = bytes.zip(size).map(|(sum, size)| sum + size);
        }
        Self::new(spec, inputs, names, bytes)
    }

    /// Reads a log that is no file; messages call it `name`.
    pub fn from_stream(spec: &Spec, name: &str, log: impl Read + Send + 'static) -> Result<Self> {
        Self::new(spec, vec![Input::Stream(Box::new(log))], vec![name.to_owned()], None)
    }

    fn new(
        spec: &Spec,
        inputs: Vec<Input>,
        names: Vec<String>,
        bytes: Option<u64>,
    ) -> Result<Self> {
        if spec.columns.len() > MAX_WANTED {
            return Err(Failure::input(format!("a model can read at most {MAX_WANTED} columns")));
        }
        let wanted = [&spec.time_column].into_iter().chain(&spec.columns);
        Ok(Self {
            feed: Feed::new(inputs, wanted.map(|name| name.trim().to_owned()).collect()),
            backlog: Backlog::default(),
            rows: Rows::new(spec),
            tallies: Tallies::new(names),
            bytes,
            declares_unit: spec.unit.is_some(),
            announced: None,
            ended: false,
        })
    }

    /// Shows a progress bar on a terminal, and prints the summary's warnings as they arise.
    pub fn announcing(mut self, label: &str) -> Self {
        self.feed.show_progress(label, self.bytes.unwrap_or(0));
        self.announced = Some(0);
        self
    }

    /// For rows at chosen instants, where gaps and repeats are no flaws.
    pub fn sparse(mut self) -> Self {
        self.rows.sparse = true;
        self
    }

    /// Whether opening the same paths again gives the same rows.
    pub fn rereadable(&self) -> bool {
        self.bytes.is_some()
    }

    /// Whether the stamps count from 1970. Known after the first row.
    pub fn calendar(&self) -> bool {
        self.rows.clock.is_calendar()
    }

    /// The unit in which numeric stamps are read. Known after the first row.
    pub fn unit(&self) -> Option<TimeUnit> {
        self.rows.clock.unit()
    }

    /// A row's stamp in words.
    pub fn stamp(&self, nanoseconds: i128) -> String {
        labels::in_words(nanoseconds, self.calendar())
    }

    /// A stamp as a cell of a CSV: the date, or the exact seconds.
    pub fn time(&self, nanoseconds: i128) -> String {
        if self.calendar() {
            return self.stamp(nanoseconds);
        }
        let (sign, size) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
        let seconds = format!("{sign}{}.{:09}", size / 1_000_000_000, size % 1_000_000_000);
        seconds.trim_end_matches('0').trim_end_matches('.').into()
    }

    pub fn place(&self, row: &Row) -> Place {
        self.tallies.place(row.position)
    }

    pub fn labels(&self) -> Labels {
        Labels::new(self.tallies.files(), self.calendar())
    }

    /// The account of the lines so far.
    pub fn summary(&self) -> Summary {
        let mut summary = self.tallies.summary(self.rows.last.number);
        summary.warnings.extend(self.rows.clock.disagreement().filter(|_| !self.rows.sparse));
        let inferred = self.unit().filter(|&unit| !self.declares_unit && unit != TimeUnit::Seconds);
        summary.notes.extend(inferred.map(|unit| {
            format!("the stamps were read as {unit}; `unit` under [time] overrides this")
        }));
        summary
    }

    /// As [`next`](Iterator::next), without a copy of the row.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<&Row>> {
        if self.ended {
            return Ok(None);
        }
        if self.rows.last.number == ROWS_TO_JUDGE {
            self.announce();
        }
        let ending = match self.read_row() {
            Ok(true) => return Ok(Some(&self.rows.last)),
            Ok(false) => self.finish(),
            Err(failure) => Err(failure),
        };
        self.ended = true;
        self.feed.bar.finish_and_clear();
        ending.map(|()| None)
    }

    #[inline]
    fn read_row(&mut self) -> Result<bool> {
        loop {
            let is_row = if self.backlog.front().is_some() {
                self.settle()?
            } else {
                let Some(record) = self.feed.advance(&mut self.tallies)? else { return Ok(false) };
                self.rows.read(&record, &mut self.tallies).unwrap_or_else(|_| {
                    self.backlog.push(&record);
                    false
                })
            };
            if is_row {
                return Ok(true);
            }
        }
    }

    /// Reads the oldest waiting row, looking ahead until the log itself removes the ambiguity.
    #[cold]
    fn settle(&mut self) -> Result<bool> {
        let mut waiting_since =
            self.announced.filter(|_| !self.rereadable()).map(|_| Instant::now());
        while let Some(oldest) = self.backlog.front() {
            let ambiguity = match self.rows.read(&oldest, &mut self.tallies) {
                Ok(is_row) => {
                    self.backlog.pop();
                    return Ok(is_row);
                }
                Err(ambiguity) => ambiguity,
            };
            let next =
                if self.backlog.is_full() { None } else { self.feed.advance(&mut self.tallies)? };
            let question = || {
                format!(
                    "{}: {}",
                    self.tallies.place(oldest.context.position),
                    ambiguity.explain(&oldest)
                )
            };
            let Some(next) = next else { return Err(Failure::input(question())) };
            if waiting_since.take_if(|since| since.elapsed() > PATIENCE).is_some() {
                console::warn(format!(
                    "rows are held back until a later one decides: {}",
                    question()
                ));
            }
            self.rows.notation.learn(&next);
            self.backlog.push(&next);
        }
        Ok(false)
    }

    #[cold]
    fn announce(&mut self) {
        let Some(already) = self.announced else { return };
        let warnings = self.summary().warnings;
        if warnings.len() > already {
            self.feed.bar.suspend(|| warnings.iter().for_each(console::warn));
            self.announced = Some(warnings.len());
        }
    }

    /// Refuses a log that gave nothing to work on.
    #[cold]
    fn finish(&mut self) -> Result<()> {
        let summary = self.summary();
        let log = match self.tallies.files() {
            [file] => file,
            _ => "the log",
        };
        let why = summary.warnings.first().map_or(String::new(), |warning| format!(": {warning}"));
        if summary.read == 0 {
            return Err(Failure::input(format!("{log} has no rows of readings{why}")));
        }
        if let Some(name) = self.rows.empty_column() {
            return Err(Failure::input(format!(
                "{log} has no reading under {}{why}",
                quoted(name)
            )));
        }
        self.announce();
        Ok(())
    }
}

impl Iterator for Reader {
    type Item = Result<Row>;

    #[inline]
    fn next(&mut self) -> Option<Result<Row>> {
        self.advance().map(Option::<&Row>::copied).transpose()
    }
}
