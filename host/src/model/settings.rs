//! The tables of a model file that hold settings and no equations.

use super::diagnostic::{Checked, Diagnostic};
use super::rounding::{MAX_CONFIDENCE, MAX_COVERAGE};
use super::table::{self, Entry, Table};
use crate::log;

/// The most steps, slots or wakes that the device counts.
const MOST: u32 = 1 << 20;

#[derive(Debug, Clone)]
pub struct Time {
    /// One; or the year, the month and so on; or none, if the rows are a period apart.
    pub columns: Vec<log::Column>,
    /// The seconds between readings.
    pub period: f64,
    pub unit: Option<log::TimeUnit>,
    pub format: Option<String>,
}

impl Time {
    /// Of the finest decimal clock on which a period is at most a million ticks.
    pub fn nanoseconds_a_tick(&self) -> u32 {
        let coarse_enough = |tick: &u32| self.period * 1e9 / f64::from(*tick) <= 1e6;
        (0..9).map(|power| 10u32.pow(power)).find(coarse_enough).unwrap_or(1_000_000_000)
    }
}

#[derive(Debug, Clone)]
pub struct LogSettings {
    /// Values that mean "no reading".
    pub missing: Vec<f64>,
    pub decimal: Option<log::DecimalMark>,
    #[cfg(feature = "cli")]
    pub encoding: Option<crate::text::Encoding>,
    /// The table `where`.
    pub only: Vec<(log::Column, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ForecastSettings {
    pub horizon: u32,
    pub reservoir: u32,
    pub audit: u32,
    pub confidence: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MonitorSettings {
    pub coverage: f64,
    pub block: u32,
    pub run_length: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReconstructSettings {
    pub steps: u32,
    pub wakes: u32,
    pub audit: u32,
    pub confidence: f64,
    pub radius: Option<f64>,
}

impl Time {
    pub(super) fn read(entry: Entry) -> Checked<Self> {
        let table = entry.table(&table::TIME)?;
        let columns = table.optional("column", |column| match column.items() {
            items if (1..=6).contains(&items.len()) => {
                items.into_iter().map(Entry::column).collect()
            }
            _ => Err(column.refuse(
                "one to six columns",
                "list the year, month, day, hour, minute and second, as far as the log has them",
            )),
        })?;
        let period = table.required("period", "the seconds between readings: period = 1.0")?;
        if !(1e-9..=1e9).contains(&period.number()?) {
            let help = "give the time between readings in seconds, whatever the column's unit";
            return Err(period.refuse("from 1e-9 to 1e9", help));
        }
        Ok(Self {
            columns: columns.unwrap_or_default(),
            period: period.number()?,
            unit: table.optional("unit", |unit| log_setting(unit, str::parse))?,
            format: table.optional("format", |format| log_setting(format, checked_format))?,
        })
    }
}

impl LogSettings {
    pub(super) fn read(table: &Table) -> Checked<Self> {
        let missing = table.get("missing").map(Entry::items).unwrap_or_default();
        let only = table.optional("where", Entry::names)?.unwrap_or_default();
        let condition = |entry: &Entry| {
            let is_count =
                !entry.is_text() && entry.written().bytes().all(|byte| byte.is_ascii_digit());
            let text = if is_count { entry.written() } else { entry.text()? };
            Ok((log::Column::from_key(entry.key), text.to_owned()))
        };
        Ok(Self {
            missing: missing.into_iter().map(Entry::number).collect::<Checked<_>>()?,
            decimal: table.optional("decimal", |mark| log_setting(mark, str::parse))?,
            #[cfg(feature = "cli")]
            encoding: table
                .optional("encoding", |label| log_setting(label, crate::text::encoding))?,
            only: only.entries().iter().map(condition).collect::<Checked<_>>()?,
        })
    }
}

/// Only the command reads logs, and knows the formats of their dates.
fn checked_format(text: &str) -> Result<String, String> {
    #[cfg(feature = "cli")]
    log::check_format(text)?;
    Ok(text.to_owned())
}

/// Text that the log reader judges.
fn log_setting<T>(entry: Entry, judge: impl FnOnce(&str) -> Result<T, String>) -> Checked<T> {
    let message = format!("this `{}` is not understood", entry.key);
    judge(entry.text()?).map_err(|help| Diagnostic::at(entry.span, message, help))
}

impl ForecastSettings {
    /// The defaults, for forecasts `horizon` steps ahead.
    pub fn new(horizon: u32) -> Self {
        Self { horizon, reservoir: 1024, audit: 512, confidence: DEFAULT_CONFIDENCE }
    }

    pub(super) fn read(entry: Entry) -> Checked<Self> {
        let table = entry.table(&table::FORECAST)?;
        let horizon = table.required("horizon", "the steps that a forecast spans: horizon = 5")?;
        let defaults = Self::new(horizon.count(1..=MOST)?);
        Ok(Self {
            reservoir: count(&table, "reservoir", 8, MOST, defaults.reservoir)?,
            audit: count(&table, "audit", 0, MOST, defaults.audit)?,
            confidence: confidence(&table)?,
            ..defaults
        })
    }
}

impl MonitorSettings {
    pub(super) fn read(table: &Table) -> Checked<Self> {
        Ok(Self {
            coverage: table.optional("coverage", |entry| entry.share(MAX_COVERAGE))?.unwrap_or(0.9),
            block: count(table, "block", 1, 1 << 16, 4)?,
            run_length: count(table, "run_length", 2, u32::MAX, 10_000)?,
        })
    }
}

impl ReconstructSettings {
    pub(super) fn read(entry: Entry) -> Checked<Self> {
        let table = entry.table(&table::RECONSTRUCT)?;
        let steps = table.required("steps", "the instants in a window: steps = 1000")?;
        let wakes = table.required("wakes", "the readings that the fit sees: wakes = 49")?;
        let (steps, wakes) = (steps.count(2..=MOST)?, wakes.count(1..=MOST)?);
        Ok(Self {
            steps,
            wakes,
            audit: count(&table, "audit", 0, MOST, wakes)?,
            confidence: confidence(&table)?,
            radius: table.optional("radius", Entry::positive)?,
        })
    }
}

const DEFAULT_CONFIDENCE: f64 = 0.95;

fn confidence(table: &Table) -> Checked<f64> {
    let given = table.optional("confidence", |entry| entry.share(MAX_CONFIDENCE))?;
    Ok(given.unwrap_or(DEFAULT_CONFIDENCE))
}

fn count(table: &Table, key: &str, least: u32, most: u32, default: u32) -> Checked<u32> {
    Ok(table.optional(key, |entry| entry.count(least..=most))?.unwrap_or(default))
}
