//! A model with a `[filter]` table, compiled to typed trees.

use super::diagnostic::{Checked, Diagnostic};
use super::emit::blob::{Part, seal};
use super::expr::{Expr, Operator};
use super::simplify::{Scope, simplify};
use super::tree::{Node, Source, Tree};
use super::{ForecastSettings, Initial, Model, Prior, System};
use crate::failure::Result;

/// A system in the device's terms: each state, input and sensor less its origin.
#[derive(Debug, Clone)]
pub struct Equations<'m> {
    pub model: &'m Model,
    pub system: &'m System,
    /// Of the parameters that are learned, in the order of [`Source::Parameter`].
    pub priors: Vec<Prior>,
    pub initial: Vec<Initial>,
    pub states: Vec<Equation>,
    pub sensors: Vec<Equation>,
}

/// A drift with its diffusion, or what a sensor reads with its noise.
#[derive(Debug, Clone)]
pub struct Equation {
    pub mean: Tree,
    pub noise: Tree,
}

impl Model {
    /// `job` names what needs them, for a file that has no `[filter]`.
    pub fn equations(&self, job: &str) -> Result<Equations<'_>> {
        self.explained(|| Equations::new(self, job))
    }

    /// A filter model has no audit, and needs no `[forecast]`.
    pub(super) fn filter_settings(&self) -> ForecastSettings {
        ForecastSettings { audit: 0, ..self.forecast.unwrap_or(ForecastSettings::new(1)) }
    }
}

impl<'m> Equations<'m> {
    pub(super) fn new(model: &'m Model, job: &str) -> Checked<Self> {
        let system = model.system.as_ref().ok_or_else(|| {
            Diagnostic::in_file(
                format!("{job} needs a model with a [filter] table"),
                model.filter_keys(),
            )
        })?;
        let mut learned = 0..;
        let bind = |parameter: &super::Parameter| match parameter.prior.and_then(|_| learned.next())
        {
            Some(index) => Node::source(Source::Parameter(index)),
            None => Node::constant(parameter.value.unwrap_or(f64::NAN)),
        };
        let scope = Scope { model, parameters: model.parameters.iter().map(bind).collect() };
        let equation = |mean: &Expr, noise| {
            Ok(Equation { mean: simplify(mean, &scope)?, noise: simplify(noise, &scope)? })
        };
        let sensor = |sensor: &'m super::Sensor| {
            let origin = Expr::number(sensor.origin, sensor.reads.span);
            equation(&Expr::binary(Operator::Subtract, sensor.reads.clone(), origin), &sensor.noise)
        };
        let initial = |state: &super::State| {
            let Initial { mean, sd } = state.initial.unwrap_or_default();
            Initial { mean: mean - state.origin, sd }
        };
        let states = model.states.iter().zip(&system.diffusions);
        Ok(Self {
            model,
            system,
            priors: model.learned().map(|(_, prior)| prior).collect(),
            initial: model.states.iter().map(initial).collect(),
            states: states
                .map(|(state, diffusion)| equation(&state.drift, diffusion))
                .collect::<Checked<_>>()?,
            sensors: system.sensors.iter().map(sensor).collect::<Checked<_>>()?,
        })
    }

    pub fn blob(&self) -> Result<Vec<u8>> {
        self.model.explained(|| seal(Part::default(), Part::default(), Part::system(self)?))
    }

    /// Each learned parameter's `value`, or else its `guess`.
    pub fn values(&self) -> Vec<f64> {
        self.model
            .learned()
            .map(|(parameter, prior)| parameter.value.unwrap_or(prior.guess))
            .collect()
    }
}
