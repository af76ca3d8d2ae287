//! The states, or the sensors of a filter model, that get a certificate.

use sdecert_core::model::State;

use crate::model::{self, ForecastModel, Measured, Model, Parameter};

#[derive(Clone)]
pub struct Subject<'m> {
    pub model: &'m Model,
    /// Among the model's states or sensors.
    pub index: usize,
    pub state: Measured,
    /// As the device holds it.
    pub tolerance: f64,
    /// The model's, or a lower one that the device once had.
    pub confidence: f64,
    pub parameters: Vec<&'m Parameter>,
    /// The other states that its forecast reads, and that stand still inside a window.
    pub frozen: Vec<&'m str>,
}

impl<'m> Subject<'m> {
    pub fn all(model: &'m Model, compiled: &ForecastModel) -> Vec<Self> {
        let subject = |(index, state): (usize, Measured)| {
            let tolerance = model::round_down(state.tolerance?).into();
            let (parameters, frozen) = match compiled.drifts.get(index) {
                Some(drift) => {
                    let parameters = drift.parameters.iter().map(|&i| &model.parameters[i]);
                    (parameters.collect(), frozen(model, compiled, index))
                }
                None => {
                    let physical = model.learned().filter(|(_, prior)| !prior.is_noise_level());
                    (physical.map(|(parameter, _)| parameter).collect(), Vec::new())
                }
            };
            let confidence = model.forecast.map_or(0.0, |settings| settings.confidence);
            Some(Self { model, index, state, tolerance, confidence, parameters, frozen })
        };
        model.measured().into_iter().enumerate().filter_map(subject).collect()
    }

    /// Whether it belongs to a filter model.
    pub fn is_sensor(&self) -> bool {
        self.model.system.is_some()
    }

    /// As the file gives it.
    pub fn declared_tolerance(&self) -> f64 {
        self.state.tolerance.unwrap_or(self.tolerance)
    }

    /// The number of features in a row.
    pub fn dimension(&self) -> usize {
        State::new(self.parameters.len() as u8).dimension()
    }

    pub fn unit(&self) -> Option<&str> {
        self.state.unit.as_deref()
    }
}

/// Follows the reads through the states that have no parameter, since those do advance.
fn frozen<'m>(model: &'m Model, compiled: &ForecastModel, subject: usize) -> Vec<&'m str> {
    if model.forecast.is_none_or(|forecast| forecast.horizon == 1) {
        return Vec::new();
    }
    let advances = |state: usize| compiled.drifts[state].parameters.is_empty();
    let mut read = vec![subject];
    for place in 0..model.states.len() {
        let reader = read.get(place).copied().filter(|&state| place == 0 || advances(state));
        for state in 0..model.states.len() {
            let reads = |reader: usize| compiled.drifts[reader].reads_state(state);
            if reader.is_some_and(reads) && !read.contains(&state) {
                read.push(state);
            }
        }
    }
    let held = read.into_iter().skip(1).filter(|&state| !advances(state));
    held.map(|state| model.states[state].name.as_str()).collect()
}
