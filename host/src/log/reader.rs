//! The stream of rows.

use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::backlog::Backlog;
use super::feed::{Feed, Input};
use super::labels::{self, Labels};
use super::rows::{Row, Rows};
use super::series::Mixed;
use super::summary::{Cause, Place, Summary, Tallies};
use super::{DecimalMark, MAX_WANTED, Spec, TimeUnit};
use crate::failure::{Failure, Result};
use crate::output::console;
use crate::text::utf_8_or_latin_1;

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
    /// The row at which those so far are judged next.
    judged_at: u64,
    /// Whether several series in one table are let through.
    pools: bool,
    watched: bool,
    /// None for a silent reader.
    announced: Option<Announced>,
    ended: bool,
}

/// How many warnings have been printed, and what has been said of the period.
#[derive(Default)]
struct Announced {
    warnings: usize,
    advice: Option<String>,
}

/// What a log has shown of the keys that a model file may leave out.
#[derive(Debug, Clone)]
pub struct Learned {
    /// That of numeric stamps, and whether it is seconds only for want of any sign.
    pub unit: Option<TimeUnit>,
    pub unit_is_assumed: bool,
    pub format: Option<&'static str>,
    pub decimal: Option<DecimalMark>,
    /// The unit in the cells of the first column.
    pub cell_unit: Option<String>,
    pub reversed: bool,
    pub mixed: Option<Mixed>,
}

impl Reader {
    /// Reads `paths` as one log; `-` is standard input.
    pub fn open(spec: &Spec, paths: &[PathBuf]) -> Result<Self> {
        let (mut inputs, mut names, mut bytes) = (vec![], vec![], Some(0));
        for path in paths {
            let (input, name, size) = Input::at(path)?;
            inputs.push((input, size.is_some()));
            names.push(name);
            bytes = bytes.zip(size).map(|(sum, size)| sum + size);
        }
        Self::new(spec, inputs, names, bytes)
    }

    /// Reads a log that is no file; messages call it `name`.
    pub fn from_stream(spec: &Spec, name: &str, log: impl Read + Send + 'static) -> Result<Self> {
        Self::new(spec, vec![(Input::Stream(Box::new(log)), false)], vec![name.to_owned()], None)
    }

    /// Reads `log` as a file would be read.
    pub fn from_bytes(spec: &Spec, name: &str, log: Arc<[u8]>) -> Result<Self> {
        let (size, input) = (log.len() as u64, Input::Stream(Box::new(Cursor::new(log))));
        Self::new(spec, vec![(input, true)], vec![name.to_owned()], Some(size))
    }

    fn new(
        spec: &Spec,
        inputs: Vec<(Input, bool)>,
        names: Vec<String>,
        bytes: Option<u64>,
    ) -> Result<Self> {
        if spec.columns.len() > MAX_WANTED {
            return Err(Failure::input(format!("a model can read at most {MAX_WANTED} columns")));
        }
        Ok(Self {
            feed: Feed::new(inputs, spec),
            backlog: Backlog::default(),
            rows: Rows::new(spec),
            tallies: Tallies::new(names),
            bytes,
            judged_at: ROWS_TO_JUDGE,
            pools: false,
            watched: false,
            announced: None,
            ended: false,
        })
    }

    /// Shows a progress bar on a terminal, and prints the summary's warnings as they arise.
    pub fn announcing(mut self, label: &str) -> Self {
        self.feed.show_progress(label, self.bytes.unwrap_or(0));
        self.announced = Some(Announced::default());
        self
    }

    /// For rows at chosen instants, where gaps and repeats are no flaws.
    pub fn sparse(mut self) -> Self {
        self.rows.sparse = true;
        self
    }

    /// Lets several series in one table through, for [`learned`](Self::learned) to tell of.
    pub fn pooling(mut self) -> Self {
        self.pools = true;
        self
    }

    /// For a watch, where a column without any reading is a fault of the sensor and not of the log.
    pub fn watched(mut self) -> Self {
        self.watched = true;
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

    pub fn learned(&self) -> Learned {
        let Rows { notation, clock, .. } = &self.rows;
        let cell_unit = notation.numerals.unit(0).map(|unit| utf_8_or_latin_1(unit).into_owned());
        Learned {
            unit: clock.unit(),
            unit_is_assumed: notation.assumes_seconds() && !self.calendar(),
            format: notation.orders.settled().map(|order| order.format()),
            decimal: notation.numerals.shown_mark(),
            cell_unit,
            reversed: self.tallies.reversed,
            mixed: self.rows.mixed(&self.feed.wanted.labels, true).map(|(_, mixed)| mixed),
        }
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
        let (mut summary, spec) = (self.account(), &self.feed.spec);
        summary.warnings.extend(self.rows.advice());
        let inferred =
            self.rows.clock.unit().filter(|&unit| spec.unit.is_none() && unit != TimeUnit::Seconds);
        summary.notes.extend(inferred.map(|unit| {
            format!("the stamps were read as {unit}; `unit` under [time] overrides this")
        }));
        let orders = &self.rows.notation.orders;
        if orders.assumes_year_last && orders.settled().is_none() {
            let note =
                "the dates were read with the year last; `format` under [time] overrides this";
            summary.notes.push(note.to_owned());
        }
        if spec.time.is_empty() {
            summary.notes.push(format!(
                "[time] has no `column`, so the rows were taken to be {} s apart",
                spec.period
            ));
        }
        summary
    }

    /// Without what is said of the time.
    fn account(&self) -> Summary {
        let mut summary = self.tallies.summary(self.rows.last.number);
        summary.warnings.extend(self.rows.warnings());
        summary
    }

    /// As [`next`](Iterator::next), without a copy of the row.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<&Row>> {
        if self.ended {
            return Ok(None);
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
        if self.rows.last.number == self.judged_at {
            self.judge()?;
        }
        loop {
            let is_row = if self.backlog.front().is_some() {
                self.settle()?
            } else {
                let more = self.feed.advance(&mut self.tallies)?;
                let Some(record) = more.then(|| self.feed.record()).flatten() else {
                    return Ok(false);
                };
                let read = self.rows.read(&record, &self.feed.wanted.labels, &mut self.tallies);
                read.unwrap_or_else(|_| {
                    self.rows.notation.learn(&record);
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
        let live = !self.rereadable();
        let mut waiting_since = (live && self.announced.is_some()).then(Instant::now);
        self.rows.notation.is_behind = true;
        while let Some(oldest) = self.backlog.front() {
            let ambiguity =
                match self.rows.read(&oldest, &self.feed.wanted.labels, &mut self.tallies) {
                    Ok(is_row) => {
                        self.backlog.pop();
                        self.rows.notation.is_behind = false;
                        return Ok(is_row);
                    }
                    Err(ambiguity) => ambiguity,
                };
            let more = !self.backlog.is_full(ambiguity.patience(live))
                && self.feed.advance(&mut self.tallies)?;
            if !more && self.rows.notation.assume(ambiguity, &self.backlog) {
                continue;
            }
            let question = || {
                let place = self.tallies.place(oldest.context.position);
                format!("{place}: {}", self.rows.notation.explain(ambiguity, &oldest))
            };
            let Some(next) = self.feed.record().filter(|_| more) else {
                return Err(Failure::input(question()));
            };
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
    fn judge(&mut self) -> Result<()> {
        self.refuse_mixed_series(false)?;
        if self.judged_at == ROWS_TO_JUDGE {
            // A file's first rows might advise a period that the rest contradict.
            self.announce(!self.rereadable(), false);
        }
        self.judged_at *= 2;
        Ok(())
    }

    fn refuse_mixed_series(&self, is_whole: bool) -> Result<()> {
        let mixed = self.rows.mixed(&self.feed.wanted.labels, is_whole).filter(|_| !self.pools);
        mixed.map_or(Ok(()), |(file, mixed)| {
            let (file, key) = (&self.tallies.files()[file], mixed.key());
            Err(Failure::input(format!(
                "{file} {mixed}; pick one with `{key}` under [log] in the model file"
            )))
        })
    }

    fn announce(&mut self, advises: bool, is_whole: bool) {
        let Some(mut announced) = self.announced.take() else { return };
        let (warnings, advice) = (self.account().warnings, self.rows.advice().filter(|_| advises));
        self.feed.bar.suspend(|| {
            if warnings.len() > announced.warnings {
                warnings.iter().for_each(console::warn);
                announced.warnings = warnings.len();
            }
            if let Some(advice) = advice.filter(|new| announced.advice.as_ref() != Some(new)) {
                match is_whole {
                    true => console::warn(&advice),
                    false => console::warn(format!(
                        "in the first {} rows, {advice}",
                        self.rows.last.number
                    )),
                }
                announced.advice = Some(advice);
            }
        });
        self.announced = Some(announced);
    }

    /// Refuses a log that gave nothing to work on.
    #[cold]
    fn finish(&mut self) -> Result<()> {
        let summary = self.account();
        let log = match self.tallies.files() {
            [file] => file,
            _ => "the log",
        };
        let others = summary.skipped.iter().find(|tally| tally.cause == Cause::OtherSeries);
        let others = others
            .filter(|_| summary.read == 0)
            .map(|tally| format!("check `where` under [log]; {tally}"));
        let why = others
            .as_ref()
            .or(summary.warnings.first())
            .map_or(String::new(), |why| format!(": {why}"));
        if summary.read == 0 {
            return Err(Failure::input(format!("{log} has no rows of readings{why}")));
        }
        if let Some(column) = self.rows.empty_column() {
            let empty = format!("{log} has no reading under {column}");
            if !self.watched {
                return Err(Failure::input(empty + &why));
            }
            console::warn(empty);
        }
        self.refuse_mixed_series(true)?;
        self.announce(true, true);
        Ok(())
    }
}

/// A wrong period may be why the work stopped short of the log's end.
impl Drop for Reader {
    fn drop(&mut self) {
        if !self.ended && self.rereadable() && self.rows.last.number >= ROWS_TO_JUDGE {
            self.announce(true, false);
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Row>;

    #[inline]
    fn next(&mut self) -> Option<Result<Row>> {
        self.advance().map(Option::<&Row>::copied).transpose()
    }
}
