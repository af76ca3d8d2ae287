//! Reads the start of a log, and gives each column a part in the model.

use std::io::Cursor;
use std::sync::Arc;

use super::Args;
use super::column::{Column, rounded};
use crate::failure::{Failure, Result};
use crate::log::{Outline, Reader, Row, Spec, TimeUnit, quoted};
use crate::output::console;

/// The most rows and columns that are looked at.
const ROWS: usize = 20_000;
const COLUMNS: usize = 64;
/// Each input takes two of a drift's eight parameters.
const INPUTS: usize = 2;
/// With fewer rows, `certify` has too few windows to work on.
const LEAST_ROWS: usize = 17;

pub struct Survey {
    /// Its `unit` is set whenever the stamps are numbers.
    pub spec: Spec,
    pub state: Column,
    pub inputs: Vec<Column>,
    /// The other columns of numbers.
    pub others: Vec<Column>,
}

impl Survey {
    pub fn new(args: &Args, log: &[u8]) -> Result<Self> {
        let name = if args.log == *"-" {
            "standard input".to_owned()
        } else {
            args.log.display().to_string()
        };
        let outline = Outline::of(&name, log, args.time.as_deref())?;
        let sample = Sample { name, bytes: log.into() };
        let time = &outline.names[outline.time];
        let mut spec = Spec {
            unit: args.unit,
            format: args.format.clone(),
            decimal: args.decimal,
            ..Spec::new(time, 1.0, vec![])
        };
        spec.period = sample.period(&spec)?;
        let (rows, unit) = sample.read(&spec).map_err(with_flags)?;
        spec.unit = unit;
        if rows.len() < LEAST_ROWS {
            console::warn(format!(
                "certifying needs {LEAST_ROWS} rows, and the log has {}",
                rows.len()
            ));
        }

        let (mut columns, mut refusal) = (Vec::new(), None);
        let headings = outline.names.iter().filter(|&name| name != time && !name.is_empty());
        for heading in headings.take(COLUMNS) {
            match sample.column(&spec, heading) {
                Ok(column) if column.values.iter().all(Option::is_none) => {}
                Ok(column) => columns.push(column),
                // A column of text is no loss, but an open decimal mark is the user's to settle.
                Err(failure) if is_ambiguous(&failure) => return Err(with_flags(failure)),
                Err(failure) => refusal = refusal.or(Some(failure)),
            }
        }
        let state = match &args.state {
            Some(heading) => Some(sample.column(&spec, heading).map_err(with_flags)?),
            None => best(&columns),
        };
        let no_column =
            || Failure::input(format!("{} has no column of numbers beside the time", sample.name));
        let state = state.ok_or_else(|| refusal.unwrap_or_else(no_column))?;
        // By values, since `--state` may spell a heading in its own way.
        columns.retain(|column| column.values != state.values);
        let inputs = take_inputs(&mut columns, &state);
        Ok(Self { spec, state, inputs, others: columns })
    }
}

fn best(columns: &[Column]) -> Option<Column> {
    let ranked = columns.iter().map(|column| (column.rank_as_state(), column));
    ranked
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, column)| column.clone())
}

/// Removes and returns the columns that bear most on the state, if more than chance would.
fn take_inputs(columns: &mut Vec<Column>, state: &Column) -> Vec<Column> {
    let chance = 4.0 / (state.values.len() as f64).sqrt();
    let mut ranked: Vec<(f64, Column)> = (columns.iter())
        .filter(|column| column.is_nearly_whole() && column.ever_falls())
        .map(|column| (column.correlation_with(state), column.clone()))
        .filter(|(correlation, _)| *correlation > chance)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let inputs: Vec<Column> = ranked.into_iter().take(INPUTS).map(|(_, column)| column).collect();
    columns.retain(|column| inputs.iter().all(|input| input.heading != column.heading));
    inputs
}

struct Sample {
    name: String,
    bytes: Arc<[u8]>,
}

impl Sample {
    fn read(&self, spec: &Spec) -> Result<(Vec<Row>, Option<TimeUnit>)> {
        let mut reader = Reader::from_stream(spec, &self.name, Cursor::new(self.bytes.clone()))?;
        Ok((reader.by_ref().take(ROWS).collect::<Result<_>>()?, reader.unit()))
    }

    fn column(&self, spec: &Spec, heading: &str) -> Result<Column> {
        let (rows, _) = self.read(&Spec { columns: vec![heading.to_owned()], ..spec.clone() })?;
        Ok(Column {
            heading: heading.to_owned(),
            values: rows.iter().map(|row| row.value(0)).collect(),
        })
    }

    /// The median step, without the digits that are only jitter.
    fn period(&self, spec: &Spec) -> Result<f64> {
        // The period may be what settles the order of day and month, and hardly depends on it.
        let format = spec.format.clone().or(Some("day-first".to_owned()));
        let read = self.read(spec).or_else(|_| self.read(&Spec { format, ..spec.clone() }));
        let (rows, _) = read.map_err(with_flags)?;
        let mut steps: Vec<i128> =
            rows.windows(2).map(|pair| pair[1].nanoseconds - pair[0].nanoseconds).collect();
        steps.sort_unstable();
        let Some(&median @ 1..) = steps.get(steps.len().saturating_sub(1) / 2) else {
            return Err(Failure::input(format!(
                "{} does not rise from row to row in {}; name the column of the time with --time",
                quoted(&spec.time_column),
                self.name
            )));
        };
        let seconds = median as f64 / 1e9;
        let is_exact = steps[steps.len() / 4] == steps[3 * steps.len() / 4];
        Ok(if is_exact { seconds } else { rounded(seconds, 3) })
    }
}

fn is_ambiguous(failure: &Failure) -> bool {
    failure.to_string().contains("set `decimal =")
}

/// The reader's messages name keys of a model file, and there is none yet.
fn with_flags(failure: Failure) -> Failure {
    match failure {
        Failure::Input(message) if message.contains("model file") => Failure::Input(format!(
            "{message}\n`init` takes these as --time, --state, --unit, --format and --decimal"
        )),
        other => other,
    }
}
