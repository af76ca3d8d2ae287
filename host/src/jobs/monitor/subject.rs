//! The states that get a certificate.

use crate::model::{self, ForecastModel, Model, Parameter, State};

#[derive(Clone)]
pub struct Subject<'m> {
    pub model: &'m Model,
    /// Among the model's states.
    pub index: usize,
    pub state: &'m State,
    /// As the device holds it.
    pub tolerance: f64,
    pub parameters: Vec<&'m Parameter>,
    /// The other states that its forecast reads, and that stand still inside a window.
    pub frozen: Vec<&'m str>,
}

impl<'m> Subject<'m> {
    pub fn all(model: &'m Model, compiled: &ForecastModel) -> Vec<Self> {
        let subject = |(index, state): (usize, &'m State)| {
            let tolerance = model::round_down(state.tolerance?).into();
            let parameters =
                compiled.drifts[index].parameters.iter().map(|&i| &model.parameters[i]).collect();
            Some(Self {
                model,
                index,
                state,
                tolerance,
                parameters,
                frozen: frozen(model, compiled, index),
            })
        };
        model.states.iter().enumerate().filter_map(subject).collect()
    }

    /// As the file gives it.
    pub fn declared_tolerance(&self) -> f64 {
        self.state.tolerance.unwrap_or(self.tolerance)
    }

    /// The number of features in a row.
    pub fn dimension(&self) -> usize {
        self.parameters.len().max(1)
    }

    pub fn unit(&self) -> Option<&'m str> {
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
