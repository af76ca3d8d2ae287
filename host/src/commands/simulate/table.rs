//! A simulated log as text, spelled the way its model file says logs are.

use std::io::Write;
use std::path::Path;

use csv::QuoteStyle;
use jiff::{Timestamp, fmt::strtime, tz::TimeZone};

use crate::failure::{Failure, Result};
use crate::log::{Column, DecimalMark, Spec, TimeUnit};
use crate::model::Model;
use crate::output::{Csv, Dialect, unwritable};

/// Where a log with dates starts: midnight on 1 January 2000.
const FIRST_DATE: i128 = 946_684_800 * 1_000_000_000;

pub struct Table<W: Write> {
    spec: Spec,
    /// What each column of the log holds.
    cells: Vec<Cell>,
    /// For each column of the spec, how far a value may be moved to give it the few digits of an f32.
    slack: Vec<f64>,
    clocks: Vec<Clock>,
    csv: Csv<W>,
}

#[derive(Clone, Copy)]
enum Cell {
    Time(usize),
    Value(usize),
    /// The text that `where` asks for.
    Label(usize),
    Empty,
}

/// The names and contents of the columns: those with a place at it, and the others in the first
/// that are free.
fn arrange(spec: &Spec) -> (Vec<String>, Vec<Cell>) {
    let mut wanted: Vec<(&Column, Cell)> = (spec.time.iter().zip((0..).map(Cell::Time)))
        .chain(spec.columns.iter().zip((0..).map(Cell::Value)))
        .chain(spec.only.iter().map(|(column, _)| column).zip((0..).map(Cell::Label)))
        .collect();
    wanted.sort_by_key(|(column, _)| column.name().is_some());
    let mut places: Vec<Option<(&Column, Cell)>> = Vec::new();
    for (column, cell) in wanted {
        let at = match column {
            _ if places.iter().flatten().any(|(taken, _)| *taken == column) => continue,
            Column::Place(place) => place - 1,
            Column::Named(_) => places.iter().position(Option::is_none).unwrap_or(places.len()),
        };
        places.resize(places.len().max(at + 1), None);
        places[at] = Some((column, cell));
    }
    let column = |(at, place): (usize, Option<(&Column, Cell)>)| {
        let name = place.and_then(|(column, _)| column.name());
        let name = name.map_or_else(|| Column::Place(at + 1).to_string(), str::to_owned);
        (name, place.map_or(Cell::Empty, |(_, cell)| cell))
    };
    places.into_iter().enumerate().map(column).unzip()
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
    pub fn new(model: &Model, mut out: W, name: &Path) -> Result<Self> {
        let spec = model.log_spec();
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

        let (head, cells) = arrange(&spec);
        if spec.encoding.is_some() {
            // The mark overrules the model's `encoding`.
            out.write_all("\u{feff}".as_bytes()).map_err(|error| unwritable(name, &error))?;
        }
        // Bare, another dialect's separator would mislead whoever reads the log.
        let misleads =
            head.iter().chain(&spec.format).any(|text| text.contains([',', ';', '\t', '|']));
        let mut dialect = Dialect::new();
        dialect.quote_style(if misleads { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary });
        dialect.delimiter(if spec.decimal == Some(DecimalMark::Comma) { b';' } else { b',' });
        let mut csv = Csv::new(out, name, dialect.comment(Some(b'#')));
        csv.row(head.iter().map(|name| inert(name)))?;
        Ok(Self { slack, cells, clocks: Clock::all(&spec), csv, spec })
    }

    pub fn row(&mut self, step: u64, values: &[f64]) -> Result<()> {
        let spell = |number: String| match self.spec.decimal {
            Some(DecimalMark::Comma) => number.replace('.', ","),
            _ => number,
        };
        let text = |cell: &Cell| {
            Ok(match *cell {
                Cell::Time(field) => match &self.clocks[field] {
                    Clock::Count { period, decimals } => {
                        spell(format!("{:.decimals$}", step as f64 * period))
                    }
                    Clock::Dates { pattern } => {
                        inert(&date(pattern, step as f64 * self.spec.period)?)
                    }
                },
                Cell::Value(index) => {
                    let value = values[index];
                    let is_short = value.abs() * f64::from(f32::EPSILON) < self.slack[index];
                    spell(if is_short {
                        format!("{:?}", value as f32)
                    } else {
                        format!("{value:?}")
                    })
                }
                Cell::Label(index) => inert(&self.spec.only[index].1),
                Cell::Empty => String::new(),
            })
        };
        let cells: Vec<String> = self.cells.iter().map(text).collect::<Result<_>>()?;
        self.csv.row(cells)
    }

    pub fn finish(self) -> Result<()> {
        self.csv.finish().map(drop)
    }
}

impl Clock {
    /// One for each column of the time.
    fn all(spec: &Spec) -> Vec<Self> {
        let patterns: &[&str] = match spec.time.len() {
            0 | 1 => return vec![Self::new(spec)],
            2 if spec.period < 28.0 * 86_400.0 => &["%F", "%T%.f"],
            _ => &["%Y", "%m", "%d", "%H", "%M", "%S%.f"],
        };
        patterns.iter().map(|&pattern| Self::Dates { pattern: pattern.to_owned() }).collect()
    }

    fn new(spec: &Spec) -> Self {
        if let Some(pattern) = spec.format.as_ref().filter(|format| format.contains('%')) {
            return Self::Dates { pattern: pattern.clone() };
        }
        let unit =
            spec.unit.or(spec.time.first().and_then(Column::name).and_then(TimeUnit::in_heading));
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
