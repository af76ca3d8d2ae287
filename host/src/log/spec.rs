//! What to read from a log.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::Column;
use super::order::Order;
use crate::text::Encoding;

/// The columns to read, and the keys of the model file that settle what a log leaves open.
#[derive(Debug, Clone, PartialEq)]
pub struct Spec {
    /// One column; or the year, the month and so on; or none, if the rows are a period apart.
    pub time: Vec<Column>,
    /// Seconds between readings.
    pub period: f64,
    /// Of numeric stamps. Without it the header or the size of a Unix stamp decides, else seconds.
    pub unit: Option<TimeUnit>,
    /// `day-first`, `month-first`, `year-first` or a `strptime` pattern.
    pub format: Option<String>,
    /// Values that mean "no reading".
    pub missing: Vec<f64>,
    pub decimal: Option<DecimalMark>,
    pub encoding: Option<Encoding>,
    /// Only the rows with these texts in these columns are read.
    pub only: Vec<(Column, String)>,
    pub columns: Vec<Column>,
    /// For each of the columns, as far as given.
    pub holds: Vec<Hold>,
}

/// Whether an empty cell repeats the last value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// It is a reading, and no input.
    Never,
    No,
    Yes,
}

impl Spec {
    pub fn new(time: impl Into<Column>, period: f64, columns: Vec<Column>) -> Self {
        Self {
            time: vec![time.into()],
            period,
            unit: None,
            format: None,
            missing: vec![],
            decimal: None,
            encoding: None,
            only: vec![],
            columns,
            holds: vec![],
        }
    }

    /// The period. Its limit is far beyond any step between stamps, and safe to multiply.
    pub(super) fn nanoseconds(&self) -> i128 {
        ((self.period * 1e9).round() as i128).clamp(1, 1 << 62)
    }
}

/// The unit of a numeric time column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeUnit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
    Days,
}

/// Each unit with its spellings; the first is the model file's.
const SPELLINGS: [(TimeUnit, &[&str]); 7] = [
    (TimeUnit::Nanoseconds, &["ns", "nsec", "nanos", "nanoseconds"]),
    (TimeUnit::Microseconds, &["us", "µs", "μs", "usec", "micros", "microseconds"]),
    (TimeUnit::Milliseconds, &["ms", "msec", "millis", "milliseconds"]),
    (TimeUnit::Seconds, &["s", "sec", "secs", "seconds"]),
    (TimeUnit::Minutes, &["min", "mins", "minutes"]),
    (TimeUnit::Hours, &["h", "hr", "hours"]),
    (TimeUnit::Days, &["d", "days"]),
];

impl TimeUnit {
    pub fn all() -> impl Iterator<Item = Self> {
        SPELLINGS.into_iter().map(|(unit, _)| unit)
    }

    #[inline]
    pub fn nanoseconds(self) -> i128 {
        const SECOND: u64 = 1_000_000_000;
        [1, 1000, 1_000_000, SECOND, 60 * SECOND, 3600 * SECOND, 86_400 * SECOND][self as usize]
            .into()
    }

    /// The nanoseconds in one unit, as a factor and a power of ten.
    pub(super) fn scientific(self) -> (u32, u32) {
        match self {
            Self::Nanoseconds => (1, 0),
            Self::Microseconds => (1, 3),
            Self::Milliseconds => (1, 6),
            Self::Seconds => (1, 9),
            Self::Minutes => (6, 10),
            Self::Hours => (36, 11),
            Self::Days => (864, 11),
        }
    }

    /// The unit that ends a heading such as `Time [ms]`, `t_us` or `millis`.
    pub fn in_heading(heading: &str) -> Option<Self> {
        // `h:mm` and `y-m-d` describe a format, and `1/100 s` a multiple.
        if heading.contains(|c: char| c == ':' || c.is_ascii_digit()) {
            return None;
        }
        let word = heading.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty())?;
        word.to_lowercase().parse().ok()
    }
}

impl FromStr for TimeUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = SPELLINGS.into_iter().find(|(_, names)| names.contains(&text));
        found.map(|(unit, _)| unit).ok_or_else(|| {
            format!("{text:?} is not a unit of time; use ns, us, ms, s, min, h or d")
        })
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(SPELLINGS[*self as usize].1[0])
    }
}

/// What stands between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }
}

impl FromStr for DecimalMark {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "." => Ok(Self::Point),
            "," => Ok(Self::Comma),
            _ => Err(format!("{text:?} is not a decimal mark; use \".\" or \",\"")),
        }
    }
}

impl fmt::Display for DecimalMark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", char::from(self.byte()))
    }
}

/// Checks a value of `[time] format`.
pub fn check_format(format: &str) -> Result<(), String> {
    if Order::of_format(format).is_some() {
        return Ok(());
    }
    let help = "use \"day-first\", \"month-first\", \"year-first\" or a pattern such as \"%d/%m/%Y %H:%M:%S\"";
    let sample = jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(jiff::tz::TimeZone::UTC);
    match jiff::fmt::strtime::format(format, &sample) {
        Ok(_) if format.contains('%') => Ok(()),
        _ => Err(format!("{format:?} is not a format of dates; {help}")),
    }
}
