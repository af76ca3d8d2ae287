//! Writes the bytes of a blob, in the order in which `sdecert_core::blob` reads them.

use sdecert_core::blob::format::{self, INSTRUCTION_BYTES, prior};
use sdecert_core::blob::{Blob, MAX_BYTES};

use super::code::{assemble, source_code};
use crate::model::diagnostic::{Checked, Diagnostic};
use crate::model::prior::{Prior, Range};
use crate::model::rounding::{band_misses, delta, round_down};
use crate::model::tree::{Source, Tree};
use crate::model::{Equation, Equations, ForecastSettings, Model, ReconstructSettings, State};

/// One part of a blob. The default stands for a part that is left out.
#[derive(Default)]
pub struct Part {
    bytes: Vec<u8>,
    /// Whether version 1 cannot hold it.
    is_new: bool,
}

impl Part {
    pub fn forecast(model: &Model, settings: &ForecastSettings) -> Self {
        let mut part = Self::shape(model);
        part.settings(model, settings);
        part
    }

    fn settings(&mut self, model: &Model, settings: &ForecastSettings) {
        let (misses, out_of) = band_misses(model.monitor.coverage);
        self.counts([settings.horizon, settings.reservoir, settings.audit]);
        self.numbers([delta(settings.confidence)]);
        self.bytes.extend([misses, out_of].map(u16::to_le_bytes).as_flattened());
        self.counts([model.monitor.block, model.monitor.run_length]);
    }

    pub fn add_forecast_state(
        &mut self,
        state: &State,
        features: &[Tree],
        offset: &Tree,
    ) -> Checked<()> {
        self.bytes.push(features.len() as u8);
        self.numbers([state.tolerance.map_or(0.0, round_down)]);
        self.code(features, offset)
    }

    /// Ends a forecast part.
    pub fn add_wraps(&mut self, states: &[State]) {
        if states.iter().any(|state| state.wrap.is_some()) {
            states.iter().for_each(|state| self.numbers([state.wrap.unwrap_or(0.0) as f32]));
            self.is_new = true;
        }
    }

    pub fn dynamics(model: &Model, windows: Option<&ReconstructSettings>) -> Self {
        let mut part = Self::shape(model);
        match windows {
            None => part.counts([0]),
            Some(windows) => {
                part.counts([windows.steps, windows.wakes, windows.audit]);
                part.numbers([delta(windows.confidence), windows.radius.map_or(0.0, round_down)]);
            }
        }
        part
    }

    pub fn add_dynamics_state(&mut self, state: &State, drift: &Tree) -> Checked<()> {
        let (noise, initial) = (state.noise.unwrap_or(0.0), state.initial.unwrap_or_default());
        self.bytes.push(state.measured.into());
        self.numbers([state.tolerance.map_or(0.0, round_down)]);
        let start = state.initial.map_or(0.0, |initial| initial.mean - state.origin);
        self.numbers([state.diffusion, noise, start, initial.sd].map(|x| x as f32));
        self.code(&[], drift)
    }

    pub fn system(
        Equations { model, system, priors, initial, states, sensors }: &Equations,
    ) -> Checked<Self> {
        let counts =
            [states.len(), sensors.len(), model.inputs.len(), priors.len(), system.tables.len()];
        let mut part = Self { bytes: counts.map(|count| count as u8).into(), is_new: true };
        part.bytes.push(system.learns.into());
        part.numbers([model.time.period as f32]);
        part.bytes.extend(model.inputs.iter().map(|input| u8::from(input.joined)));
        for &Prior { guess, range } in priors {
            let (kind, numbers) = match range {
                Range::Positive { factor } => (prior::POSITIVE, vec![guess, factor]),
                Range::Signed { sd } => (prior::SIGNED, vec![guess, sd]),
                Range::Bounded { min, max } => (prior::BOUNDED, vec![guess, min, max]),
                Range::NoiseLevel { factor } => (prior::NOISE_LEVEL, vec![guess, factor]),
            };
            part.bytes.push(kind);
            numbers.into_iter().for_each(|number| part.numbers([number as f32]));
        }
        for table in &system.tables {
            part.bytes.push(table.points.len() as u8);
            table.points.iter().for_each(|point| part.numbers(point.map(|x| x as f32)));
        }
        for ((initial, equation), state) in initial.iter().zip(states).zip(&model.states) {
            part.numbers([initial.mean as f32, initial.sd as f32]);
            part.equation(equation, state.wrap)?;
        }
        for (equation, sensor) in sensors.iter().zip(&system.sensors) {
            part.equation(equation, sensor.wrap)?;
        }
        part.settings(model, &model.filter_settings());
        for sensor in &system.sensors {
            part.numbers([model.forecast.and(sensor.tolerance).map_or(0.0, round_down)]);
        }
        Ok(part)
    }

    fn equation(&mut self, Equation { mean, noise }: &Equation, wrap: Option<f64>) -> Checked<()> {
        self.numbers([wrap.unwrap_or(0.0) as f32]);
        self.code(&[], mean)?;
        self.code(&[], noise)
    }

    fn shape(model: &Model) -> Self {
        let mut part = Self::default();
        part.numbers([model.time.period as f32]);
        part.bytes
            .extend([model.states.len(), model.inputs.len(), model.lags.len()].map(|n| n as u8));
        for lag in &model.lags {
            part.bytes.push(source_code(Source::Signal(lag.of)));
            part.numbers([lag.seconds as f32]);
        }
        part
    }

    fn counts<const N: usize>(&mut self, counts: [u32; N]) {
        self.bytes.extend(counts.map(u32::to_le_bytes).as_flattened());
    }

    fn numbers<const N: usize>(&mut self, numbers: [f32; N]) {
        self.counts(numbers.map(f32::to_bits));
    }

    fn code(&mut self, features: &[Tree], result: &Tree) -> Checked<()> {
        let code = assemble(features, result)?;
        // A count that overflows its byte makes the blob too large, which `seal` refuses.
        const { assert!(MAX_BYTES < 256 * INSTRUCTION_BYTES) };
        self.bytes.push(code.len() as u8);
        self.bytes.extend(code.as_flattened());
        Ok(())
    }
}

/// Seals the parts into a blob, and has the device's own checker accept it.
pub fn seal(forecast: Part, dynamics: Part, system: Part) -> Checked<Vec<u8>> {
    let mut bytes = Vec::from(format::MAGIC);
    // A model that version 1 can hold keeps its blob.
    bytes.push(if forecast.is_new || system.is_new { format::VERSION } else { 1 });
    for part in [&forecast, &dynamics] {
        bytes.extend((part.bytes.len() as u16).to_le_bytes());
    }
    bytes.extend(forecast.bytes.into_iter().chain(dynamics.bytes).chain(system.bytes));
    bytes.extend(format::checksum(&bytes).to_le_bytes());

    if bytes.len() > MAX_BYTES {
        let size = bytes.len();
        let message =
            format!("the model compiles to {size} bytes, and the device takes {MAX_BYTES}");
        let help = format!("shorten the drifts: each operation takes {INSTRUCTION_BYTES} bytes");
        return Err(Diagnostic::in_file(message, help));
    }
    match Blob::parse(&bytes) {
        Ok(_) => Ok(bytes),
        Err(error) => {
            Err(Diagnostic::in_file("the device would refuse this model", error.to_string()))
        }
    }
}
