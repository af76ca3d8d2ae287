//! `monitor --out`: a CSV line for each watched window and for each alarm.
//!
//! The only text in it is the model's own names, which are identifiers and so never a formula.

use std::fmt::{Display, Write as _};
use std::io::Write as _;
use std::path::Path;

use sdecert_firmware::watch::Live;

use super::subject::Subject;
use crate::atomic;
use crate::failure::Result;
use crate::log::{Reader, Row};
use crate::quantity::shortest;

const WINDOW_COLUMNS: [&str; 10] = [
    "reading",
    "forecast",
    "tracked",
    "low",
    "high",
    "covered",
    "outside_envelope",
    "drift",
    "tracked_mean_error_at_most",
    "unidentified",
];

/// One subject's part of the table.
struct Columns {
    state: String,
    origin: f64,
    parameters: Vec<String>,
    /// How many parameter columns stand before its own.
    before: usize,
}

pub struct Table {
    file: atomic::File,
    line: String,
    subjects: Vec<Columns>,
    parameters: usize,
}

impl Table {
    pub fn create(path: &Path, subjects: &[Subject]) -> Result<Self> {
        let line = format!("row,time,state,alarm,{}", WINDOW_COLUMNS.join(","));
        let mut table =
            Self { file: atomic::File::create(path)?, line, subjects: Vec::new(), parameters: 0 };
        for Subject { state, parameters, .. } in subjects {
            let names = parameters.iter().map(|parameter| parameter.name.clone()).collect();
            table.subjects.push(Columns {
                state: state.name.clone(),
                origin: state.origin,
                parameters: names,
                before: table.parameters,
            });
            table.parameters += parameters.len();
            for parameter in parameters {
                table.cell(Some(format_args!("{}.{}", state.name, parameter.name)));
            }
        }
        table.end_line()?;
        Ok(table)
    }

    pub fn window(&mut self, index: usize, live: &Live, row: &Row, reader: &Reader) -> Result<()> {
        self.start_line(index, "", row, reader);
        let forecast = &live.forecast;
        let from = |error: Option<f32>| error.map(|error| forecast.reading - error);
        let tracked = from(forecast.tracked_error);
        let edge = |side: f32| Some(tracked? + side * forecast.half_width?);
        for value in [Some(forecast.reading), from(forecast.error), tracked, edge(-1.0), edge(1.0)]
        {
            self.cell(value.map(|value| self.subjects[index].origin + shortest(value)));
        }
        self.cell(Some(u8::from(forecast.covered)));
        self.cell(Some(u8::from(forecast.outside_envelope)));
        self.cell(live.drift.map(|drift| drift.distance));
        // The shortest digits of an f32 may lie below it.
        self.cell(live.drift.map(|drift| drift.mean_error_at_most.next_up()));
        let Columns { ref parameters, before, .. } = self.subjects[index];
        let trends = parameters.iter().zip(&live.trends);
        let loose =
            trends.filter(|(_, trend)| !trend.is_some_and(|trend| trend.tracked_is_identified));
        let unidentified: Vec<_> = loose.map(|(name, _)| name.as_str()).collect();
        self.cell(Some(unidentified.join(" ")));
        for column in 0..self.parameters {
            let trend = column.checked_sub(before).and_then(|own| *live.trends.get(own)?);
            self.cell(trend.map(|trend| trend.tracked));
        }
        self.end_line()
    }

    pub fn alarm(&mut self, index: usize, kind: &str, row: &Row, reader: &Reader) -> Result<()> {
        self.start_line(index, kind, row, reader);
        self.line.push_str(&",".repeat(WINDOW_COLUMNS.len() + self.parameters));
        self.end_line()
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit()
    }

    fn start_line(&mut self, index: usize, alarm: &str, row: &Row, reader: &Reader) {
        let time = if reader.calendar() {
            reader.stamp(row.nanoseconds)
        } else {
            row.seconds().to_string()
        };
        self.line = format!("{},{time},{},{alarm}", row.number, self.subjects[index].state);
    }

    fn cell(&mut self, value: Option<impl Display>) {
        self.line.push(',');
        if let Some(value) = value {
            write!(self.line, "{value}").expect("a String takes any text");
        }
    }

    fn end_line(&mut self) -> Result<()> {
        writeln!(self.file, "{}", self.line).map_err(|error| self.file.failure(&error))
    }
}
