//! Cuts the log into the device's windows at one horizon, and keeps a fair sample of them in
//! the log's own numbers.

use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::{Cut, Windows};
use sdecert_core::model::{Model as _, Reading};
use sdecert_core::random::Generator;

use crate::failure::{Failure, Result};
use crate::jobs::Encoder;
use crate::log::Row;
use crate::model::{ForecastModel, ForecastSettings, Model};
use crate::output::quantity::Span;
use crate::reference::windows::{self as logged, Window};

/// Enough to place a 90th percentile within half a point.
const SAMPLE: usize = 4096;

/// Compiles `model` for this horizon, whatever settings it has or lacks.
pub fn compile(model: &Model, horizon: u32) -> Result<ForecastModel> {
    let mut model = Model { forecast: Some(ForecastSettings::new(horizon)), ..model.clone() };
    // The compiler wants a tolerance, though the windows do not depend on it.
    model.states.iter_mut().for_each(|state| state.tolerance = Some(1.0));
    model.compile_forecast()
}

pub struct Trial<'m> {
    pub horizon: u32,
    /// All the complete windows, sampled or not.
    pub count: u64,
    /// For each subject, its state and its sample.
    pub samples: Vec<(usize, Vec<Window>)>,
    model: Forecast<Vec<u8>>,
    windows: Windows,
    logged: logged::Windows<'m>,
    generator: Generator,
}

impl<'m> Trial<'m> {
    pub fn new(
        model: &'m Model,
        subjects: &[usize],
        horizon: u32,
        encoder: &Encoder,
        seed: u64,
    ) -> Result<Self> {
        let compiled = compile(model, horizon)?;
        let blob = Blob::parse(compiled.blob.clone());
        let logged = logged::Windows::new(model, compiled, encoder.longest_step());
        let model = blob.and_then(Blob::forecast).map_err(Failure::input)?;
        Ok(Self {
            horizon,
            count: 0,
            samples: subjects.iter().map(|&state| (state, Vec::new())).collect(),
            windows: Windows::new(model.layout(), encoder.clock()).map_err(Failure::input)?,
            logged,
            model,
            generator: Generator::new(seed),
        })
    }

    pub fn span(&self) -> Option<Span> {
        self.logged.span()
    }

    pub fn push(&mut self, row: &Row, reading: &Reading, interrupted: bool) {
        if interrupted {
            self.windows.interrupt();
        }
        let cut = self.windows.push(&self.model, reading);
        self.logged.push(row.nanoseconds, |index| row.value(index), cut);
        if cut != Cut::Complete {
            return;
        }
        self.count += 1;
        let slot = self.generator.below(self.count) as usize;
        for (state, sample) in &mut self.samples {
            let case = *self.logged.window(*state);
            if sample.len() < SAMPLE {
                sample.push(case);
            } else if let Some(old) = sample.get_mut(slot) {
                *old = case;
            }
        }
    }
}
