//! Two replays of the certified windows: of the linearised forecaster, which the bounds cover, and
//! of the full model at the certified parameters, which they do not.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};

use sdecert_core::monitor::Linearised;
use serde::{Deserialize, Serialize};

use super::FilterFindings;
use crate::failure::Result;
use crate::jobs::confused;
use crate::jobs::monitor::replay::{Count, Traces, no_room};
use crate::jobs::monitor::result::StateFindings;
use crate::jobs::monitor::subject::Subject;
use crate::log::Row;
use crate::reference::filter::{Filter, System};
use crate::reference::forecast::Posterior;
use crate::reference::nearest;
use crate::reference::windows::Window;
use crate::reference::written::Written;

/// One row of the log, with the windows that the device closed at it.
#[derive(Serialize, Deserialize)]
pub struct Record {
    nanoseconds: i128,
    /// The sensors, then the inputs.
    values: Vec<Option<f64>>,
    pub windows: Vec<(usize, Linearised)>,
}

impl Record {
    pub fn new(row: &Row, width: usize) -> Self {
        let values = (0..width).map(|index| row.value(index)).collect();
        Self { nanoseconds: row.nanoseconds, values, windows: Vec::new() }
    }
}

/// The rows, kept in a temporary file until the posterior is known so that memory stays flat.
pub struct Spool {
    file: BufWriter<File>,
    rows: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile().map_err(no_room)?), rows: 0 })
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        self.rows += 1;
        postcard::to_io(record, &mut self.file).map(drop).map_err(|e| no_room(io::Error::other(e)))
    }

    pub fn replay(
        self,
        subjects: &[Subject],
        states: &mut [StateFindings],
        posteriors: &[Posterior],
        filter: &FilterFindings,
        traces: &mut [Traces],
    ) -> Result<()> {
        let mut file = self.file.into_inner().map_err(|error| no_room(error.into_error()))?;
        for (index, (subject, state)) in subjects.iter().zip(states).enumerate() {
            let certified = state.parameters.values().filter_map(|value| value.as_f64());
            let noise_levels = filter.learned.iter().skip(subject.parameters.len());
            let values = certified.chain(noise_levels.map(|level| level.value));
            let system = Written::new(subject.model, values).ok_or_else(confused)?;
            let mut sensor = Sensor::new(subject, &posteriors[index], system);

            file.rewind().map_err(no_room)?;
            let mut records = BufReader::new(&file);
            for _ in 0..self.rows {
                let (record, _) = postcard::from_io((&mut records, &mut [0; 256][..]))
                    .map_err(|error| no_room(io::Error::other(error)))?;
                sensor.push(&record, traces.get_mut(index));
            }
            sensor.conclude(state)?;
        }
        Ok(())
    }
}

/// One sensor's replays.
struct Sensor<'a> {
    subject: &'a Subject<'a>,
    posterior: &'a Posterior,
    system: Written<'a>,
    /// The full model's filter, and its copy from the opening of the window.
    filter: Filter<Written<'a>>,
    forecast: Option<Filter<Written<'a>>>,
    inputs: Vec<Option<f64>>,
    last: Option<i128>,
    start: Option<f64>,
    made: Count,
    linearised: Count,
    full: Count,
}

impl<'a> Sensor<'a> {
    fn new(subject: &'a Subject, posterior: &'a Posterior, system: Written<'a>) -> Self {
        Self {
            subject,
            posterior,
            filter: Filter::new(system.clone()),
            system,
            forecast: None,
            inputs: vec![None; subject.model.inputs.len()],
            last: None,
            start: None,
            made: Count::default(),
            linearised: Count::default(),
            full: Count::default(),
        }
    }

    fn push(&mut self, record: &Record, traces: Option<&mut Traces>) {
        let (readings, inputs) = record.values.split_at(record.values.len() - self.inputs.len());
        let Some(inputs) = self.predict(record.nanoseconds, inputs) else { return };
        for (sensor, reading) in readings.iter().enumerate() {
            reading.map(|reading| self.filter.correct(sensor, reading, &inputs));
        }
        if !self.filter.mean().iter().all(|x| x.abs() < 1e15) {
            self.restart();
        }

        let index = self.subject.index;
        let closed = record.windows.iter().find(|(sensor, _)| *sensor == index);
        let opens = closed.is_some() || self.start.is_none();
        let Some(end) = readings[index].filter(|_| opens) else { return };
        let forecast = self.forecast.replace(self.filter.clone());
        if let Some((start, (_, closed))) = self.start.replace(end).zip(closed)
            && closed.sampled
        {
            let reads = |copy: Filter<_>| self.system.sensors(copy.mean(), &inputs)[index][0];
            let near = |value| nearest(value, end, self.subject.state.wrap);
            let (start, full) = (near(start), end - near(forecast.map_or(f64::NAN, reads)));
            let made = self.score(&Window { start, end, ..Window::default() }, closed, full);
            if let Some(traces) = traces {
                let time = record.nanoseconds as f64 / 1e9;
                traces.forecasts.push(time, end - made);
                traces.errors.push(time, made);
            }
        }
    }

    /// Moves both filters on, and returns the inputs once each has had a value.
    fn predict(&mut self, now: i128, inputs: &[Option<f64>]) -> Option<Vec<f64>> {
        let held = inputs.iter().zip(&self.inputs).map(|(new, old)| new.or(*old)).collect();
        let from = std::mem::replace(&mut self.inputs, held);
        let to: Vec<f64> = self.inputs.iter().copied().collect::<Option<_>>()?;
        let Some(last) = self.last.replace(now) else { return Some(to) };
        let from: Vec<f64> = from.into_iter().flatten().collect();
        let between = Written::between(self.subject.model, &from, &to);
        let seconds = (now - last) as f64 / 1e9;
        self.forecast.take_if(|forecast| !forecast.predict(seconds, between));
        if !self.filter.predict(seconds, between) {
            self.restart();
        }
        Some(to)
    }

    fn restart(&mut self) {
        (self.filter, self.forecast) = (Filter::new(self.system.clone()), None);
    }

    /// Counts a certified window, and returns the error of the forecast that the device made.
    fn score(&mut self, window: &Window, closed: &Linearised, full: f64) -> f64 {
        let (tolerance, size) = (self.subject.declared_tolerance(), self.subject.dimension());
        let (made, row) = match closed.row {
            Some((error, slopes, change)) => {
                let row = slopes[..size].iter().chain([&change]).map(|&x| f64::from(x));
                (error.into(), row.collect())
            }
            None => (f64::NAN, [vec![0.0; size], vec![f64::INFINITY]].concat()),
        };
        self.made.add(window, made, Some(0.0), tolerance);
        self.full.add(window, full, Some(0.0), tolerance);
        self.linearised.add(window, self.posterior.error(&row), Some(0.0), tolerance);
        *self.linearised.drawn_misses.get_or_insert(0.0) += self.posterior.losses(&row).drawn_miss;
        made
    }

    fn conclude(self, state: &mut StateFindings) -> Result<()> {
        if self.made.windows != state.windows {
            return Err(confused());
        }
        state.add_replay(self.linearised.counted());
        (state.count, state.full_model) = (Some(self.made), Some(self.full.counted()));
        Ok(())
    }
}
