//! A filter model's equations as its file writes them, for the f64 [filter](super::filter).

use super::filter::System;
use crate::model::{self, Model, Values};

/// States, inputs and readings are whole values: no origin is taken off.
#[derive(Clone)]
pub struct Written<'m> {
    model: &'m Model,
    system: &'m model::System,
    /// One for each of the model's, learned or fixed.
    parameters: Vec<f64>,
}

impl<'m> Written<'m> {
    /// With these values for the parameters that are learned. `None` for a regression.
    pub fn new(model: &'m Model, learned: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut learned = learned.into_iter();
        let value = |parameter: &model::Parameter| match parameter.prior {
            Some(_) => learned.next(),
            None => parameter.value,
        };
        let parameters = model.parameters.iter().map(value).map(|x| x.unwrap_or(f64::NAN));
        Some(Self { model, system: model.system.as_ref()?, parameters: parameters.collect() })
    }

    /// The inputs at each share of the way from one row to the next, held or joined.
    pub fn between(model: &Model, from: &[f64], to: &[f64]) -> impl Fn(f64) -> Vec<f64> + Copy {
        move |share| {
            let ends = from.iter().zip(to).zip(&model.inputs);
            ends.map(|((a, b), input)| if input.joined { a + share * (b - a) } else { *a })
                .collect()
        }
    }

    fn at(&self, states: &[f64], inputs: &[f64]) -> Values<'_> {
        let mut at = Values { parameters: &self.parameters, ..Values::default() };
        at.states[..states.len()].copy_from_slice(states);
        at.inputs[..inputs.len()].copy_from_slice(inputs);
        at
    }
}

impl System for Written<'_> {
    fn initial(&self) -> Vec<[f64; 2]> {
        let initial = self.model.states.iter().map(|state| state.initial.unwrap_or_default());
        initial.map(|initial| [initial.mean, initial.sd]).collect()
    }

    fn dynamics(&self, states: &[f64], inputs: &[f64]) -> Vec<[f64; 2]> {
        let (at, states) = (self.at(states, inputs), self.model.states.iter());
        let pairs = states.zip(&self.system.diffusions);
        pairs.map(|(state, sigma)| [state.drift.evaluate(&at), sigma.evaluate(&at)]).collect()
    }

    fn sensors(&self, states: &[f64], inputs: &[f64]) -> Vec<[f64; 2]> {
        let (at, sensors) = (self.at(states, inputs), self.system.sensors.iter());
        sensors.map(|sensor| [sensor.reads.evaluate(&at), sensor.noise.evaluate(&at)]).collect()
    }

    fn wrap(&self, sensor: usize) -> Option<f64> {
        self.system.sensors[sensor].wrap
    }
}
