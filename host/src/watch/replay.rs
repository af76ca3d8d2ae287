//! The host's own count over all the certified windows, which the device could not hold.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use sdecert_core::forecast::Windows;

use super::result::Replay;
use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::log::{Row, Step};
use crate::reference::forecast::{CAP, Losses, Posterior};
use crate::report::Series;

/// The model has skill if its mean capped error is at most this share of the last reading's.
pub const SKILL: f64 = 0.8;

/// The windows, kept in a temporary file until the posterior is known so that memory stays flat.
///
/// A record is the time, then for each state its reading, its movement and its row.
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

impl Spool {
    pub fn new() -> Result<Self> {
        let file = BufWriter::with_capacity(1 << 16, tempfile::tempfile().map_err(no_room)?);
        Ok(Self { file, record: Vec::new(), windows: 0 })
    }

    /// Adds the window that `row` has just completed.
    pub fn add(&mut self, windows: &Windows, row: &Row, subjects: &[Subject]) -> Result<()> {
        self.record.clear();
        self.record.extend(row.seconds().to_le_bytes());
        for subject in subjects {
            let Some(window) = windows.window(subject.index) else { continue };
            let mut put = |value: f32| self.record.extend(value.to_le_bytes());
            put(row.value(subject.index).unwrap_or(0.0) as f32);
            put(window.movement());
            window.features()[..subject.dimension()].iter().copied().for_each(&mut put);
            put(window.change());
        }
        self.windows += 1;
        self.file.write_all(&self.record).map_err(no_room)
    }

    /// Scores every window under each state's posterior, and draws the `traces` if there are any.
    pub fn replay(
        self,
        subjects: &[Subject],
        posteriors: &[Posterior],
        traces: &mut [Traces],
    ) -> Result<Vec<Replay>> {
        let Self { file, mut record, windows } = self;
        let mut file = file.into_inner().map_err(|error| no_room(error.into_error()))?;
        file.rewind().map_err(no_room)?;
        let mut file = BufReader::with_capacity(1 << 16, file);
        let mut means = vec![(Losses::default(), Losses::default()); subjects.len()];
        let mut values = Vec::new();
        for _ in 0..windows {
            file.read_exact(&mut record).map_err(no_room)?;
            let Some((&time, floats)) = record.split_first_chunk() else { continue };
            values.clear();
            values.extend(
                floats.as_chunks().0.iter().map(|&bytes| f64::from(f32::from_le_bytes(bytes))),
            );
            let mut rest = &values[..];
            for (index, (subject, posterior)) in subjects.iter().zip(posteriors).enumerate() {
                let (reading, movement, row) =
                    (rest[0], rest[1], &rest[2..subject.dimension() + 3]);
                rest = &rest[subject.dimension() + 3..];
                means[index].0.add(posterior.losses(row));
                means[index].1.add(persistence(movement, reading, subject.tolerance));
                if let Some(traces) = traces.get_mut(index) {
                    let (time, error) = (f64::from_le_bytes(time), posterior.error(row));

                    traces.forecasts.push(time, reading - error);
                    traces.errors.push(time, error);
                }
            }
        }
        let summarise = |((model, last), subject): ((Losses, Losses), &Subject)| Replay {
            hit_rate: 1.0 - model.miss,
            drawn_hit_rate: 1.0 - model.drawn_miss,
            mean_error: model.error * subject.tolerance,
            persistence_hit_rate: 1.0 - last.miss,
            persistence_mean_error: last.error * subject.tolerance,
            skill: last.error > 0.0 && model.error <= SKILL * last.error,
        };
        Ok(means.into_iter().zip(subjects).map(summarise).collect())
    }
}

/// The losses of repeating the last reading. A quantised sensor often moves by exactly the
/// tolerance, and the benefit of that doubt goes to this rival, not to the model.
pub fn persistence(movement: f64, reading: f64, tolerance: f64) -> Losses {
    let rounding = f64::from(f32::EPSILON) * (reading.abs() + 2.0 * tolerance);
    let miss = if movement.abs() <= tolerance + rounding { 0.0 } else { 1.0 };
    Losses { miss, error: (movement.abs() / tolerance).min(CAP), ..Losses::default() }
}

fn no_room(error: io::Error) -> Failure {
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
