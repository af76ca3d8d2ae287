//! The states that get a certificate.

use crate::model::{self, ForecastModel, Model, Parameter, State};

pub struct Subject<'m> {
    /// Among the model's states.
    pub index: usize,
    pub state: &'m State,
    /// As the device holds it.
    pub tolerance: f64,
    pub parameters: Vec<&'m Parameter>,
}

impl<'m> Subject<'m> {
    pub fn all(model: &'m Model, compiled: &ForecastModel) -> Vec<Self> {
        let subject = |(index, state): (usize, &'m State)| {
            let tolerance = model::round_down(state.tolerance?).into();
            let parameters =
                compiled.drifts[index].parameters.iter().map(|&i| &model.parameters[i]).collect();
            Some(Self { index, state, tolerance, parameters })
        };
        model.states.iter().enumerate().filter_map(subject).collect()
    }

    /// The number of features in a row.
    pub fn dimension(&self) -> usize {
        self.parameters.len().max(1)
    }

    pub fn unit(&self) -> Option<&'m str> {
        self.state.unit.as_deref()
    }
}
