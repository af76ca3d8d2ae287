//! A simulated log as text, spelled the way its model file says logs are.

use std::fmt::Write;

use jiff::{Timestamp, fmt::strtime, tz::TimeZone};

use crate::failure::{Failure, Result};
use crate::log::{DecimalMark, Spec, TimeUnit};
use crate::model::Model;

/// Where a log with dates starts: midnight on 1 January 2000.
const FIRST_DATE: i128 = 946_684_800 * 1_000_000_000;

pub struct Table {
    spec: Spec,
    /// For each column of the spec, whether it is the first of its name.
    written: Vec<bool>,
    /// For each column, how far a value may be moved to give it the few digits of an f32.
    slack: Vec<f64>,
    clock: Clock,
    separator: char,
    line: String,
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

impl Table {
    pub fn new(model: &Model) -> Self {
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
        Self {
            slack: states.chain(inputs).map(slack).collect(),
            written: (0..spec.columns.len()).map(is_new).collect(),
            clock: Clock::new(&spec),
            separator: if spec.decimal == Some(DecimalMark::Comma) { ';' } else { ',' },
            line: String::new(),
            spec,
        }
    }

    pub fn header(&self) -> String {
        let columns = self.spec.columns.iter().zip(&self.written).filter(|(_, new)| **new);
        let names = [&self.spec.time_column].into_iter().chain(columns.map(|(name, _)| name));
        names.map(|name| cell(name)).collect::<Vec<_>>().join(&self.separator.to_string()) + "\n"
    }

    pub fn row(&mut self, step: u64, values: &[f64]) -> Result<&str> {
        self.line.clear();
        let mut numbers = 0;
        // Writing to a string cannot fail.
        match &self.clock {
            Clock::Count { period, decimals } => {
                let _ = write!(self.line, "{:.decimals$}", step as f64 * period);
            }
            Clock::Dates { pattern } => {
                self.line += &cell(&date(pattern, step as f64 * self.spec.period)?);
                numbers = self.line.len();
            }
        }
        for (index, &value) in values.iter().enumerate().filter(|(i, _)| self.written[*i]) {
            let _ = if value.abs() * f64::from(f32::EPSILON) < self.slack[index] {
                write!(self.line, "{}{:?}", self.separator, value as f32)
            } else {
                write!(self.line, "{}{value:?}", self.separator)
            };
        }
        if self.separator == ';' {
            let respelled = self.line[numbers..].replace('.', ",");
            self.line.replace_range(numbers.., &respelled);
        }
        self.line.push('\n');
        Ok(&self.line)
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

/// Text that stays text: quoted where it must be, and never a formula in a spreadsheet.
fn cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    if text.contains([',', ';', '"', '\t', '|', '\n', '\r']) || text.starts_with('#') {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
