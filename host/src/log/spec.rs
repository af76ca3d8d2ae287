//! What to read from a log.

use super::order::Order;
use super::{Column, DecimalMark, TimeUnit};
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
