//! The host's own count over all the certified windows, which the device could not hold. It is made
//! on the log's numbers, and so also measures what rounding them to f32 did.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use super::result::{Counted, StateFindings};
use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::jobs::Mirror;
use crate::log::{Row, Step};
use crate::output::quantity::shortest;
use crate::output::report::Series;
use crate::reference::forecast::{CAP, Posterior};
use crate::reference::windows::Window;

/// The model has skill if its mean capped error is at most this share of the last reading's.
pub const SKILL: f64 = 0.8;
/// A window is coarse if rounding moved its error by more than this share of the tolerance.
pub const COARSE: f64 = 0.25;
/// The device counts a row of a greater size as a miss.
const LARGEST_ROW: f64 = 1e13;

/// The windows, kept in a temporary file until the posterior is known so that memory stays flat.
///
/// A record is the time, then for each state its two readings, the log's row and the device's.
pub struct Spool {
    file: BufWriter<File>,
    record: Vec<u8>,
    windows: u64,
}

/// The certified stretch of one state, for the page.
#[derive(Default)]
pub struct Traces {
    pub readings: Series,
    pub forecasts: Series,
    pub errors: Series,
}

/// Sums over the windows of one forecaster.
#[derive(Debug, Clone, Copy, Default)]
pub struct Score {
    pub hits: u64,
    capped: f64,
    squares: f64,
}

/// Sums over the windows of one state.
#[derive(Debug, Clone, Copy, Default)]
pub struct Count {
    pub windows: u64,
    pub model: Score,
    pub persistence: Score,
    /// Of a forecaster that has a posterior to draw from.
    pub drawn_misses: Option<f64>,
    /// The hits on which the reading moved by no more than the tolerance.
    pub resting_hits: u64,
    /// The hits that the device could forecast, and that are not coarse.
    pub sure_hits: u64,
    pub coarse: u64,
    /// The most that rounding moved the error of any other window.
    pub rounding: f64,
    /// The size of the largest error.
    pub worst: f64,
    pub last_reading: f64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        let file = BufWriter::with_capacity(1 << 16, tempfile::tempfile().map_err(no_room)?);
        Ok(Self { file, record: Vec::new(), windows: 0 })
    }

    /// Adds the window that `row` has just completed.
    pub fn add(
        &mut self,
        Mirror { logged, rounded, .. }: &Mirror,
        row: &Row,
        subjects: &[Subject],
    ) -> Result<()> {
        self.record.clear();
        let mut put = |value: f64| self.record.extend(value.to_le_bytes());
        put(row.seconds());
        for subject in subjects {
            let (logged, size) = (logged.window(subject.index), subject.dimension());
            let Some(rounded) = rounded.window(subject.index) else { continue };
            [logged.start, logged.end].into_iter().for_each(&mut put);
            logged.features[..size].iter().copied().for_each(&mut put);
            put(logged.change());
            rounded.features()[..size].iter().for_each(|&feature| put(feature.into()));
            put(rounded.change().into());
        }
        self.windows += 1;
        self.file.write_all(&self.record).map_err(no_room)
    }

    /// Scores every window under each state's posterior, and draws the `traces` if there are any.
    pub fn replay(
        self,
        subjects: &[Subject],
        states: &[StateFindings],
        posteriors: &[Posterior],
        traces: &mut [Traces],
    ) -> Result<Vec<Count>> {
        let Self { file, mut record, windows } = self;
        let mut file = file.into_inner().map_err(|error| no_room(error.into_error()))?;
        file.rewind().map_err(no_room)?;
        let mut file = BufReader::with_capacity(1 << 16, file);
        let misprints = |state: &StateFindings| {
            let values = state.parameters.values().filter_map(|value| value.as_f64());
            values.map(|value| shortest(value as f32) - value).collect()
        };
        let misprints: Vec<Vec<f64>> = states.iter().map(misprints).collect();
        let (mut counts, mut values) = (vec![Count::default(); subjects.len()], Vec::new());
        for _ in 0..windows {
            file.read_exact(&mut record).map_err(no_room)?;
            values.clear();
            values.extend(record.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)));
            let (time, mut rest) = (values[0], &values[1..]);
            for (index, (subject, posterior)) in subjects.iter().zip(posteriors).enumerate() {
                let window = Window { start: rest[0], end: rest[1], ..Window::default() };
                let (logged, rounded);
                (logged, rest) = rest[2..].split_at(subject.dimension() + 1);
                (rounded, rest) = rest.split_at(subject.dimension() + 1);

                let (error, tolerance) = (posterior.error(logged), subject.declared_tolerance());
                let printing = misprints[index].iter().zip(logged).map(|(a, b)| (a * b).abs());
                let rounding = (error - posterior.error(rounded)).abs()
                    + printing.sum::<f64>()
                    + window.resolution(tolerance);
                let forecast = rounded.iter().map(|x| x.abs()).sum::<f64>() <= LARGEST_ROW;
                counts[index].add(&window, error, forecast.then_some(rounding), tolerance);
                *counts[index].drawn_misses.get_or_insert(0.0) +=
                    match subject.parameters.is_empty() {
                        true => f64::from(!window.is_hit(error, tolerance)),
                        false => posterior.losses(logged).drawn_miss,
                    };
                if let Some(traces) = traces.get_mut(index) {
                    traces.forecasts.push(time, window.end - error);
                    traces.errors.push(time, error);
                }
            }
        }
        Ok(counts)
    }
}

impl Score {
    /// Tells whether it was a hit.
    fn add(&mut self, window: &Window, error: f64, tolerance: f64) -> bool {
        let hit = window.is_hit(error, tolerance);
        self.hits += u64::from(hit);
        self.capped += error.abs().min(CAP * tolerance);
        self.squares += error * error;
        hit
    }
}

impl Count {
    /// There is no `rounding` where the device made no forecast.
    pub fn add(&mut self, window: &Window, error: f64, rounding: Option<f64>, tolerance: f64) {
        let hit = self.model.add(window, error, tolerance);
        let at_rest = self.persistence.add(window, window.movement(), tolerance);
        self.windows += 1;
        self.resting_hits += u64::from(hit && at_rest);
        (self.worst, self.last_reading) = (self.worst.max(error.abs()), window.end);
        match rounding {
            Some(rounding) if rounding <= COARSE * tolerance => {
                self.sure_hits += u64::from(hit);
                self.rounding = self.rounding.max(rounding);
            }
            Some(_) => self.coarse += 1,
            None => {}
        }
    }

    pub fn counted(&self) -> Counted {
        let (Self { model, persistence, .. }, windows) = (self, self.windows as f64);
        let rms = |score: &Score| Some((score.squares / windows).sqrt()).filter(|x| x.is_finite());
        Counted {
            hit_rate: model.hits as f64 / windows,
            drawn_hit_rate: self.drawn_misses.map(|misses| 1.0 - misses / windows),
            mean_error: model.capped / windows,
            rms_error: rms(model),
            persistence_hit_rate: persistence.hits as f64 / windows,
            persistence_mean_error: persistence.capped / windows,
            persistence_rms_error: rms(persistence),
            skill: has_skill(model.capped, persistence.capped),
        }
    }
}

/// From the capped errors of the model and of the last reading.
pub fn has_skill(model: f64, persistence: f64) -> bool {
    persistence > 0.0 && model <= SKILL * persistence
}

pub fn no_room(error: io::Error) -> Failure {
    let folder = std::env::temp_dir();
    Failure::io(format!(
        "cannot keep the windows in {}: {error}; set TMPDIR to a folder with room",
        folder.display()
    ))
}

/// Draws every reading, not only those that end a window, so that no spike is lost.
pub fn draw_reading(series: &mut Series, row: &Row, value: Option<f64>) {
    if !matches!(row.step, Step::First | Step::Regular) {
        series.gap();
    }
    series.push(row.seconds(), value.unwrap_or(f64::NAN));
}
