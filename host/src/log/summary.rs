//! The account of every line that was not a clean row.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What was wrong with a line, or why it is no row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Noise,
    OpenQuote,
    WrongCellCount,
    CutOff,
    UnreadableTime,
    MissingValue,
    NotANumber,
    Gap,
    RepeatedStamp,
    BackwardStep,
    Wrap,
    MaybeCutOff,
    Title,
    Heading,
    OtherSeries,
    Comment,
    Blank,
}

/// What becomes of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Treatment {
    Dropped,
    Delivered,
    Skipped,
}

impl Cause {
    const COUNT: usize = Self::Blank as usize + 1;

    fn meaning(self) -> (Treatment, &'static str) {
        match self {
            Self::Noise => (Treatment::Dropped, "binary noise"),
            Self::OpenQuote => (Treatment::Dropped, "a quote that is never closed"),
            Self::WrongCellCount => (Treatment::Dropped, "the wrong number of cells"),
            Self::CutOff => (Treatment::Dropped, "a cut-off last line"),
            Self::UnreadableTime => (Treatment::Dropped, "an unreadable time"),
            Self::MissingValue => (Treatment::Delivered, "a missing value"),
            Self::NotANumber => (Treatment::Delivered, "a value that is not a number"),
            Self::Gap => (Treatment::Delivered, "a gap"),
            Self::RepeatedStamp => (Treatment::Delivered, "a repeated stamp"),
            Self::BackwardStep => (Treatment::Delivered, "the clock steps back"),
            Self::Wrap => (Treatment::Delivered, "the clock wraps (undone)"),
            Self::MaybeCutOff => (Treatment::Delivered, "a last line that may be cut off"),
            Self::Title => (Treatment::Skipped, "above the header"),
            Self::Heading => (Treatment::Skipped, "units or another header"),
            Self::OtherSeries => (Treatment::Skipped, "a row of another series"),
            Self::Comment => (Treatment::Skipped, "a comment"),
            Self::Blank => (Treatment::Skipped, "blank"),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.meaning().1)
    }
}

/// A line of a file, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub file: String,
    pub line: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} line {}", self.file, self.line)
    }
}

/// How many lines had one cause, and where the first was.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub cause: Cause,
    pub count: u64,
    pub first: Place,
    /// What was seen at the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = if self.count > 1 { "first " } else { "" };
        write!(f, "{} × {}, {first}at {}", self.count, self.cause, self.first)?;
        self.detail.iter().try_for_each(|detail| write!(f, " ({detail})"))
    }
}

/// What a log held: the `rows` key of a result.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Rows delivered.
    pub read: u64,
    /// Lines that may have been rows, and were not delivered.
    pub dropped: u64,
    pub dropped_by_cause: Vec<Tally>,
    /// Rows that were delivered with a flaw.
    pub irregular: Vec<Tally>,
    /// Lines that were never rows.
    pub skipped: Vec<Tally>,
    /// What puts the whole run in doubt.
    pub warnings: Vec<String>,
    /// What the reader inferred.
    pub notes: Vec<String>,
}

impl Summary {
    /// Every tally, with what became of its lines.
    pub fn tallies(&self) -> impl Iterator<Item = (&'static str, &Tally)> {
        [("dropped", &self.dropped_by_cause), ("kept", &self.irregular), ("skipped", &self.skipped)]
            .into_iter()
            .flat_map(|(treatment, tallies)| tallies.iter().map(move |tally| (treatment, tally)))
    }
}

/// Of several logs that were read apart.
impl std::iter::Sum for Summary {
    fn sum<I: Iterator<Item = Self>>(logs: I) -> Self {
        logs.fold(Self::default(), |all, log| Self {
            read: all.read + log.read,
            dropped: all.dropped + log.dropped,
            dropped_by_cause: [all.dropped_by_cause, log.dropped_by_cause].concat(),
            irregular: [all.irregular, log.irregular].concat(),
            skipped: [all.skipped, log.skipped].concat(),
            warnings: [all.warnings, log.warnings].concat(),
            notes: [all.notes, log.notes].concat(),
        })
    }
}

/// Leaves out the warnings, which belong before the result.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows read, {} dropped", self.read, self.dropped)?;
        self.tallies().try_for_each(|(treatment, tally)| write!(f, "\n  {treatment}: {tally}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}

/// A [`Place`] that is cheap to copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub file: usize,
    pub line: u64,
}

/// The running counts behind a [`Summary`].
pub struct Tallies {
    files: Vec<String>,
    by_cause: [Option<Tally>; Cause::COUNT],
    /// The dropped lines and the further headers: where rows may have been lost.
    pub breaks: u64,
    /// Whether a file was read from its end.
    pub reversed: bool,
}

impl Tallies {
    pub fn new(files: Vec<String>) -> Self {
        Self { files, by_cause: Default::default(), breaks: 0, reversed: false }
    }

    pub fn files(&self) -> &[String] {
        &self.files
    }

    pub fn place(&self, position: Position) -> Place {
        Place { file: self.files[position.file].clone(), line: position.line }
    }

    pub fn count(
        &mut self,
        cause: Cause,
        position: Position,
        detail: impl FnOnce() -> Option<String>,
    ) {
        self.breaks +=
            u64::from(cause == Cause::Heading || cause.meaning().0 == Treatment::Dropped);
        if let Some(tally) = &mut self.by_cause[cause as usize] {
            tally.count += 1;
        } else {
            let tally = Tally { cause, count: 1, first: self.place(position), detail: detail() };
            self.by_cause[cause as usize] = Some(tally);
        }
    }

    /// The counts, with the warnings that follow from them alone.
    pub fn summary(&self, read: u64) -> Summary {
        let all = || self.by_cause.iter().flatten();
        let treated = |treatment| -> Vec<Tally> {
            all().filter(|tally| tally.cause.meaning().0 == treatment).cloned().collect()
        };
        let dropped_by_cause = treated(Treatment::Dropped);
        let dropped = dropped_by_cause.iter().map(|tally| tally.count).sum();
        let worst =
            dropped_by_cause.iter().max_by_key(|tally| tally.count).filter(|_| dropped > read);
        let warn = |tally: &Tally| {
            let help = help(tally.cause);
            format!("most lines cannot be used: {tally}{help}")
        };
        let spoils_most = |tally: &&Tally| {
            matches!(tally.cause, Cause::NotANumber | Cause::BackwardStep)
                && 2 * tally.count >= read
        };
        let warnings = worst.into_iter().chain(all().filter(spoils_most)).map(warn).collect();
        let (irregular, skipped) = (treated(Treatment::Delivered), treated(Treatment::Skipped));
        let reversed = "a file with the newest row first was read from its end";
        let notes = self.reversed.then(|| reversed.to_owned()).into_iter().collect();
        Summary { read, dropped, dropped_by_cause, irregular, skipped, warnings, notes }
    }
}

/// What to do about a cause that spoils a whole log.
fn help(cause: Cause) -> &'static str {
    match cause {
        Cause::WrongCellCount => {
            "; each row needs one cell for each name, and a decimal comma needs quotes or another separator"
        }
        Cause::UnreadableTime => {
            "; set `format` under [time] in the model file to a pattern such as \"%d/%m/%Y %H:%M:%S\""
        }
        Cause::NotANumber => {
            "; a cell must hold a number, alone or with the one unit of its column, and with the mark that `decimal` under [log] gives, if any"
        }
        Cause::BackwardStep => {
            "; sort the rows from oldest to newest, or name the file, since a stream cannot be read from its end"
        }
        _ => "",
    }
}
