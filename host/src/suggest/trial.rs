//! Cuts the log into the device's windows at one horizon, and keeps a fair sample of them.

use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::{Clock, Cut, Window, Windows};
use sdecert_core::model::{Model as _, Reading};
use sdecert_core::random::Generator;

use crate::failure::{Failure, Result};
use crate::model::{ForecastModel, ForecastSettings, Model};

/// Enough to place a 90th percentile within half a point.
const SAMPLE: usize = 4096;

/// One state's window, and the reading that ended it.
pub type Case = (Window, f32);

/// Compiles `model` for this horizon, whatever settings it has or lacks.
pub fn compile(model: &Model, horizon: u32) -> Result<ForecastModel> {
    let mut model = Model { forecast: Some(ForecastSettings::new(horizon)), ..model.clone() };
    // The compiler wants a tolerance, though the windows do not depend on it.
    model.states.iter_mut().for_each(|state| state.tolerance = Some(1.0));
    model.compile_forecast()
}

pub struct Trial {
    pub horizon: u32,
    /// All the complete windows, sampled or not.
    pub count: u64,
    /// For each subject, its state and its sample.
    pub samples: Vec<(usize, Vec<Case>)>,
    model: Forecast<Vec<u8>>,
    windows: Windows,
    generator: Generator,
}

impl Trial {
    pub fn new(
        model: &Model,
        subjects: &[usize],
        horizon: u32,
        clock: Clock,
        seed: u64,
    ) -> Result<Self> {
        let blob = Blob::parse(compile(model, horizon)?.blob);
        let model = blob.and_then(Blob::forecast).map_err(Failure::input)?;
        Ok(Self {
            horizon,
            count: 0,
            samples: subjects.iter().map(|&state| (state, Vec::new())).collect(),
            windows: Windows::new(model.layout(), clock).map_err(Failure::input)?,
            model,
            generator: Generator::new(seed),
        })
    }

    pub fn push(&mut self, reading: &Reading, interrupted: bool) {
        if interrupted {
            self.windows.interrupt();
        }
        if self.windows.push(&self.model, reading) != Cut::Complete {
            return;
        }
        self.count += 1;
        let slot = self.generator.below(self.count) as usize;
        for (state, sample) in &mut self.samples {
            let Some(case) = self.windows.window(*state).copied().zip(reading.state(*state)) else {
                continue;
            };
            if sample.len() < SAMPLE {
                sample.push(case);
            } else if let Some(old) = sample.get_mut(slot) {
                *old = case;
            }
        }
    }
}
