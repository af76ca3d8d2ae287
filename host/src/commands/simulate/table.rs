//! A simulated log as text, spelled the way its model file says logs are.

use std::io::Write;
use std::path::Path;

use csv::QuoteStyle;
use jiff::{Timestamp, fmt::strtime, tz::TimeZone};

use crate::failure::{Failure, Result};
use crate::log::{DecimalMark, Spec, TimeUnit};
use crate::model::Model;
use crate::output::{Csv, Dialect};

/// Where a log with dates starts: midnight on 1 January 2000.
const FIRST_DATE: i128 = 946_684_800 * 1_000_000_000;

pub struct Table<W: Write> {
    spec: Spec,
    /// For each column of the spec, whether it is the first of its name.
    written: Vec<bool>,
    /// For each column, how far a value may be moved to give it the few digits of an f32.
    slack: Vec<f64>,
    clock: Clock,
    csv: Csv<W>,
}

enum Clock {
    /// One period in the column's unit, and the decimals that keep every stamp apart.
    Count {
        period: f64,
        decimals: usize,
    },
    Dates {
        pattern: String,
    },
}

impl<W: Write> Table<W> {
    pub fn new(model: &Model, out: W, name: &Path) -> Result<Self> {
        let spec = model.log_spec();
        let is_new = |i: usize| {
            spec.columns[i] != spec.time_column && !spec.columns[..i].contains(&spec.columns[i])
        };
        let states = model.states.iter().filter(|state| state.measured).map(|state| {
            let step = state.diffusion * model.time.period.sqrt();
            let radius = model.reconstruct.and_then(|windows| windows.radius);
            let scales = [state.noise, state.tolerance, radius, Some(step)].into_iter().flatten();
            (state.origin, scales.filter(|&scale| scale > 0.0).fold(f64::INFINITY, f64::min))
        });
        let inputs = model.inputs.iter().map(|input| (input.origin, f64::INFINITY));
        let slack = |(origin, finest)| if origin == 0.0 { finest / 100.0 } else { 0.0 };
        // A filter's noise may vary, so its readings keep all their digits.
        let readings = model
            .system
            .as_ref()
            .map_or(states.collect(), |system| vec![(0.0, 0.0); system.sensors.len()]);
        let slack = readings.into_iter().chain(inputs).map(slack).collect();
        let written: Vec<_> = (0..spec.columns.len()).map(is_new).collect();

        let columns = spec.columns.iter().zip(&written).filter(|(_, new)| **new);
        let head = [&spec.time_column].into_iter().chain(columns.map(|(name, _)| name));
        // Bare, another dialect's separator would mislead whoever reads the log.
        let misleads =
            head.clone().chain(&spec.format).any(|text| text.contains([',', ';', '\t', '|']));
        let mut dialect = Dialect::new();
        dialect.quote_style(if misleads { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary });
        dialect.delimiter(if spec.decimal == Some(DecimalMark::Comma) { b';' } else { b',' });
        let mut csv = Csv::new(out, name, dialect.comment(Some(b'#')));
        csv.row(head.map(|name| inert(name)))?;
        Ok(Self { slack, written, clock: Clock::new(&spec), csv, spec })
    }

    pub fn row(&mut self, step: u64, values: &[f64]) -> Result<()> {
        let spell = |number: String| match self.spec.decimal {
            Some(DecimalMark::Comma) => number.replace('.', ","),
            _ => number,
        };
        let time = match &self.clock {
            Clock::Count { period, decimals } => {
                spell(format!("{:.decimals$}", step as f64 * period))
            }
            Clock::Dates { pattern } => inert(&date(pattern, step as f64 * self.spec.period)?),
        };
        let cell = |(index, &value): (usize, &f64)| {
            let is_short = value.abs() * f64::from(f32::EPSILON) < self.slack[index];
            spell(if is_short { format!("{:?}", value as f32) } else { format!("{value:?}") })
        };
        let cells = values.iter().enumerate().filter(|(index, _)| self.written[*index]).map(cell);
        self.csv.row([time].into_iter().chain(cells))
    }

    pub fn finish(self) -> Result<()> {
        self.csv.finish().map(drop)
    }
}

impl Clock {
    fn new(spec: &Spec) -> Self {
        if let Some(pattern) = spec.format.as_ref().filter(|format| format.contains('%')) {
            return Self::Dates { pattern: pattern.clone() };
        }
        let unit = spec.unit.or(TimeUnit::in_heading(&spec.time_column));
        let unit = unit.unwrap_or(TimeUnit::Seconds);
        let period = spec.period * 1e9 / unit.nanoseconds() as f64;
        // As many as the period has, or enough to give it to seven digits.
        let is_enough = |&decimals: &usize| {
            let scaled = period * 10f64.powi(decimals as i32);
            scaled >= 1e6 || (scaled - scaled.round()).abs() < 1e-12 * scaled
        };
        Self::Count { period, decimals: (0..30).find(is_enough).unwrap_or(30) }
    }
}

fn date(pattern: &str, seconds: f64) -> Result<String> {
    // To the microsecond, which hides the binary residue of the period.
    let stamp = Timestamp::from_nanosecond(FIRST_DATE + (seconds * 1e6).round() as i128 * 1000);
    let text =
        stamp.and_then(|stamp| strtime::format(pattern, &stamp.to_zoned_datetime(TimeZone::UTC)));
    text.map_err(|error| {
        Failure::input(format!(
            "cannot write a date {seconds} s on ({error}); ask for fewer --steps"
        ))
    })
}

/// Text that is never a formula in a spreadsheet.
fn inert(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("{guard}{text}")
}
