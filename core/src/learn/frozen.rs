//! A second filter, frozen at the certified parameters, by which the alarms judge.
//!
//! The learner follows a fault, mostly by raising its noise levels until the hidden states absorb
//! it. Even its linearised rows then look healthy.

use crate::filter::{Estimate, Filter, Mean, NO_DOUBT, Parameters, Substep, Update};
use crate::math::nearest;
use crate::model::Reading;
use crate::stored::stored;
use crate::system::System;

#[derive(Debug, Clone)]
pub struct Frozen<const N: usize> {
    parameters: Parameters,
    estimate: Estimate<N>,
    /// Its mean when the open window began, which has seen no reading since.
    forecast: Mean<N>,
}
stored!(Frozen<N> { parameters, estimate, forecast });

impl<const N: usize> Frozen<N> {
    /// Takes over the learner's states, noise levels and open `forecast`.
    pub fn new(learner: &Filter<impl System<N>, N>, forecast: Mean<N>, physical: &[f32]) -> Self {
        let mut parameters = learner.parameters;
        parameters.iter_mut().zip(physical).for_each(|(value, certified)| *value = *certified);
        Self { parameters, estimate: learner.estimate, forecast }
    }

    #[inline(never)]
    pub fn predict(&mut self, system: &impl System<N>, step: &Substep) {
        self.estimate.predict(system, &self.parameters, step);
        self.forecast.advance(system, &self.parameters, step);
    }

    /// Takes in the reading that the learner just has. It restarts from the learner's states.
    pub fn correct<Y: System<N>>(
        &mut self,
        learner: &Filter<Y, N>,
        reading: &Reading,
        update: &Update,
    ) {
        let Filter { system, timeline, estimate, .. } = learner;
        for sensed in update.readings(reading, system.sensors()) {
            let value =
                self.estimate.mean.unwrapped(system, sensed, &timeline.inputs, &self.parameters);
            let sensed = (sensed.0, value);
            let compared =
                self.estimate.compare(system, sensed, &timeline.inputs, &self.parameters);
            self.estimate.correct::<Y>(sensed.0, &compared, NO_DOUBT);
        }
        self.estimate.mean.unwind(system);
        if update.restart().is_some() || !self.estimate.is_in_range::<Y>() {
            self.estimate = *estimate;
        }
    }

    /// Begins the next forecast, and returns the error of the last.
    pub fn reopen(
        &mut self,
        learner: &Filter<impl System<N>, N>,
        sensor: usize,
        reading: f32,
    ) -> f32 {
        let forecast = core::mem::replace(&mut self.forecast, self.estimate.mean);
        let expected =
            forecast.reads(&learner.system, sensor, &learner.timeline.inputs, &self.parameters);
        expected.error(nearest(reading, expected.value, learner.system.sensor_wrap(sensor)))
    }
}
