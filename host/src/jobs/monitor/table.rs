//! `monitor --out`: a CSV line for each watched window and for each alarm.
//!
//! The only text in it is the model's own names, which are identifiers and so never a formula.

use std::path::Path;

use super::remote::Report;
use super::subject::Subject;
use crate::failure::Result;
use crate::log::{Labels, Row};
use crate::output::Csv;
use crate::output::quantity::shortest;

const WINDOW_COLUMNS: [&str; 11] = [
    "vouched",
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

pub struct Table<'m> {
    csv: Csv,
    subjects: Vec<Subject<'m>>,
}

impl<'m> Table<'m> {
    pub fn create(path: &Path, subjects: &[Subject<'m>]) -> Result<Self> {
        let tracked = subjects.iter().flat_map(|Subject { state, parameters, .. }| {
            parameters.iter().map(|parameter| format!("{}.{}", state.name, parameter.name))
        });
        let head = ["row", "time", "state", "alarm"].into_iter().chain(WINDOW_COLUMNS);
        let csv = Csv::create(path, head.map(String::from).chain(tracked))?;
        Ok(Self { csv, subjects: subjects.into() })
    }

    pub fn window(
        &mut self,
        index: usize,
        live: &Report,
        vouched: bool,
        row: &Row,
        labels: &Labels,
    ) -> Result<()> {
        let (Subject { state, parameters, .. }, forecast) = (&self.subjects[index], &live.forecast);
        let from = |error: Option<f32>| error.map(|error| forecast.reading - error);
        let tracked = from(forecast.tracked_error);
        let edge = |side: f32| Some(tracked? + side * forecast.half_width?);
        let values = [Some(forecast.reading), from(forecast.error), tracked, edge(-1.0), edge(1.0)];
        let bounded = live.drift.filter(|_| !self.subjects[index].is_sensor());
        let trends = parameters.iter().zip(&live.trends);
        let loose =
            trends.filter(|(_, trend)| !trend.is_some_and(|trend| trend.tracked_is_identified));

        let mut cells = vec![u8::from(vouched).to_string()];
        cells.extend(values.map(|value| cell(value.map(|x| state.origin + shortest(x)))));
        cells.extend([
            u8::from(forecast.covered).to_string(),
            u8::from(forecast.outside_envelope).to_string(),
            cell(live.drift.map(|drift| drift.distance)),
            // The shortest digits of an f32 may lie below it.
            cell(bounded.map(|drift| drift.mean_error_at_most.next_up())),
            loose.map(|(parameter, _)| parameter.name.as_str()).collect::<Vec<_>>().join(" "),
        ]);
        cells.resize(width(&self.subjects[..index]), String::new());
        cells.extend(live.trends.iter().map(|trend| cell(trend.map(|trend| trend.tracked))));
        self.line(index, "", cells, Some(row), labels)
    }

    pub fn alarm(
        &mut self,
        index: usize,
        kind: &str,
        row: Option<&Row>,
        labels: &Labels,
    ) -> Result<()> {
        self.line(index, kind, Vec::new(), row, labels)
    }

    pub fn commit(self) -> Result<()> {
        self.csv.commit()
    }

    fn line(
        &mut self,
        index: usize,
        alarm: &str,
        mut cells: Vec<String>,
        row: Option<&Row>,
        labels: &Labels,
    ) -> Result<()> {
        let time =
            |row: &Row| if labels.calendar { labels.stamp(row) } else { row.seconds().to_string() };
        let (number, time) = (row.map_or(0, |row| row.number), cell(row.map(time)));
        let start =
            [number.to_string(), time, self.subjects[index].state.name.clone(), alarm.into()];
        cells.resize(width(&self.subjects), String::new());
        self.csv.row(start.iter().chain(&cells))
    }
}

/// The columns of a window, and those of these subjects' parameters.
fn width(subjects: &[Subject]) -> usize {
    WINDOW_COLUMNS.len() + subjects.iter().map(|subject| subject.parameters.len()).sum::<usize>()
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
