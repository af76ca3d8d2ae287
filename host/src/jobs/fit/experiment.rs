//! One log in memory, since a fit passes over it hundreds of times.

use crate::failure::Result;
use crate::log::{Place, Reader, Summary};
use crate::model::Equations;

pub struct Experiment {
    pub summary: Summary,
    pub calendar: bool,
    file: String,
    sensors: usize,
    width: usize,
    /// Each row's line and time, and the seconds since the row before.
    stamps: Vec<(u64, f64, f64)>,
    /// Each row's readings, then its inputs.
    values: Vec<f64>,
}

/// One row, with every value less its origin.
pub struct Sample<'a> {
    pub seconds: f64,
    /// Since the row before: 0 in the first, and negative if the clock stepped back.
    pub elapsed: f64,
    /// NaN for a sensor that was not read.
    pub readings: &'a [f64],
    /// An empty cell repeats the last value.
    pub inputs: &'a [f64],
}

impl Experiment {
    /// Leaves out the rows before every input has had a value, as a device does.
    pub fn read(equations: &Equations, mut reader: Reader) -> Result<Self> {
        let origins = equations.model.origins();
        let (sensors, width) = (equations.sensors.len(), origins.len());
        let (mut stamps, mut values, mut file) = (Vec::new(), Vec::new(), String::new());
        let (mut held, mut last) = (vec![f64::NAN; width], None);
        while let Some(row) = reader.next().transpose()? {
            for (index, (held, origin)) in held.iter_mut().zip(&origins).enumerate() {
                let otherwise = if index < sensors { f64::NAN } else { *held };
                *held = row.value(index).map_or(otherwise, |value| value - origin);
            }
            if held[sensors..].iter().all(|input| !input.is_nan()) {
                let elapsed =
                    last.replace(row.nanoseconds).map_or(0, |last| row.nanoseconds - last);
                let place = reader.place(&row);
                stamps.push((place.line, row.seconds(), elapsed as f64 / 1e9));
                values.extend(&held);
                file = place.file;
            }
        }
        Ok(Self {
            summary: reader.summary(),
            calendar: reader.calendar(),
            file,
            sensors,
            width,
            stamps,
            values,
        })
    }

    pub fn samples(&self) -> impl ExactSizeIterator<Item = Sample<'_>> {
        (0..self.stamps.len()).map(|row| self.sample(row))
    }

    pub fn sample(&self, row: usize) -> Sample<'_> {
        let (_, seconds, elapsed) = self.stamps[row];
        let (readings, inputs) =
            self.values[row * self.width..][..self.width].split_at(self.sensors);
        Sample { seconds, elapsed, readings, inputs }
    }

    pub fn readings(&self) -> usize {
        self.samples().flat_map(|sample| sample.readings).filter(|y| !y.is_nan()).count()
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn place(&self, row: usize) -> Place {
        Place { file: self.file.clone(), line: self.stamps[row].0 }
    }
}
