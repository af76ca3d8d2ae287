//! Cuts the log into the device's windows at one horizon, and keeps a fair sample of them in
//! the log's own numbers.

use sdecert_core::forecast::Cut;
use sdecert_core::model::Reading;
use sdecert_core::random::Generator;

use crate::failure::Result;
use crate::jobs::Mirror;
use crate::log::Row;
use crate::model::{ForecastModel, ForecastSettings, Model};
use crate::output::quantity::Span;
use crate::reference::windows::Window;

/// Enough to place a 90th percentile within half a point.
const SAMPLE: usize = 4096;

/// Compiles `model` for this horizon, whatever settings it has or lacks.
pub fn compile(model: &Model, horizon: u32) -> Result<ForecastModel> {
    let mut model = Model { forecast: Some(ForecastSettings::new(horizon)), ..model.clone() };
    // The compiler wants a tolerance, though the windows do not depend on it.
    model.states.iter_mut().for_each(|state| state.tolerance = Some(1.0));
    let sensors = model.system.iter_mut().flat_map(|system| &mut system.sensors);
    sensors.for_each(|sensor| sensor.tolerance = Some(1.0));
    model.compile_forecast()
}

/// Cuts the windows of one horizon.
pub trait Trial {
    /// Adds any window that the row completes to its subject's cases.
    fn push(&mut self, row: &Row, reading: &Reading, interrupted: bool, all: &mut [Cases]);
}

/// One subject's windows at one horizon.
pub struct Cases {
    pub horizon: u32,
    /// Among the model's states or sensors.
    pub state: usize,
    /// All the complete windows, sampled or not.
    pub count: u64,
    pub span: Option<Span>,
    /// Each with its number.
    sample: Vec<(u64, Window)>,
    generator: Generator,
}

impl Cases {
    pub fn new(horizon: u32, state: usize, seed: u64) -> Self {
        Self {
            horizon,
            state,
            count: 0,
            span: None,
            sample: Vec::new(),
            generator: Generator::new(seed),
        }
    }

    pub fn add(&mut self, window: Window) {
        self.count += 1;
        let slot = self.generator.below(self.count) as usize;
        if self.sample.len() < SAMPLE {
            self.sample.push((self.count, window));
        } else if let Some(old) = self.sample.get_mut(slot) {
            *old = (self.count, window);
        }
    }

    /// The sampled ones among all but the `first`.
    pub fn after(&self, first: u64) -> Vec<Window> {
        self.sample.iter().filter(|(number, _)| *number > first).map(|&(_, case)| case).collect()
    }
}

impl Trial for Mirror<'_> {
    fn push(&mut self, row: &Row, reading: &Reading, interrupted: bool, all: &mut [Cases]) {
        let cut = self.cut(row, reading, interrupted);
        for cases in all.iter_mut().filter(|_| cut == Cut::Complete) {
            cases.add(*self.logged.window(cases.state));
            cases.span = self.logged.span();
        }
    }
}
