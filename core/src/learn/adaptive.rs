//! The filter that learns its parameters as it goes.

use super::posterior::{Counts, Evidence, Posterior};
use super::twins::{NUDGE, Twins};
use crate::filter::{Filter, Restart, Substep, Update};
use crate::forecast::{Clock, SetupError};
use crate::linalg::{self, dot};
use crate::math;
use crate::model::Reading;
use crate::stored::{Stored, Visitor};
use crate::system::{self, System};

/// A reading teaches nothing once its squared innovation, or the variance that the parameters add
/// to it, is this many times its own variance.
const WILD: f32 = 1e12;

/// A [`Filter`] that also learns its system's parameters and noise levels, in one pass.
///
/// It nears a fit of the whole log after some thousands of readings, and is unreliable after a few
/// hundred. So start it from the estimates of `sdecert fit` where you can.
#[derive(Debug, Clone)]
pub struct AdaptiveFilter<Y, const N: usize> {
    pub(super) filter: Filter<Y, N>,
    pub(super) twins: Twins<N>,
    pub(super) posterior: Posterior,
    pub(super) counts: Counts,
}

/// A parameter's coordinate `w`, whose prior is N(0, 1):
/// [`Parameter::at`](crate::system::Parameter::at) turns it into a value.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Coordinate {
    /// Its posterior mean, within ±4.
    pub mean: f32,
    /// Its posterior deviation, which assumes that the model is right and knows of no rival
    /// solution.
    pub deviation: f32,
}

impl Coordinate {
    /// Whether the readings have at least halved the prior's deviation. A heuristic.
    pub fn is_identified(&self) -> bool {
        self.deviation <= 0.5
    }
}

impl<Y: System<N>, const N: usize> AdaptiveFilter<Y, N> {
    /// Starts from the system's guesses.
    ///
    /// # Errors
    /// As [`Filter::new`].
    pub fn new(system: Y, clock: Clock) -> Result<Self, SetupError> {
        let mut adaptive = Self::idle(system);
        adaptive.begin(clock).map(|()| adaptive)
    }

    /// Of no use until it has begun.
    #[inline(always)]
    pub(super) fn idle(system: Y) -> Self {
        let (twins, posterior) = (Stored::ZERO, Stored::ZERO);
        Self { filter: Filter::idle(system), twins, posterior, counts: Counts::default() }
    }

    pub(super) fn begin(&mut self, clock: Clock) -> Result<(), SetupError> {
        self.filter.begin(clock)?;
        let parameters = self.filter.system.parameters();
        self.counts = Counts { physical: system::physical(parameters), all: parameters.len() };
        self.clear();
        Ok(())
    }

    /// Forgets all that it has seen.
    pub(super) fn clear(&mut self) {
        self.filter.clear();
        self.posterior.clear();
        self.twins.restart(&self.filter.estimate);
        self.set_parameters();
    }

    pub(super) fn walk(&mut self, visit: Visitor) {
        self.filter.walk(visit);
        self.twins.walk(visit);
        self.posterior.walk(visit);
    }

    /// As [`Filter::push`], and learns from each sensor that was read.
    pub fn push(&mut self, reading: &Reading) -> Update {
        self.push_with(reading, |_, _| {})
    }

    /// `follow` is shown each substep that is taken.
    pub(super) fn push_with(
        &mut self,
        reading: &Reading,
        follow: impl FnMut(&Y, &Substep),
    ) -> Update {
        let mut update = self.predict(reading, follow);
        for sensed in update.readings(reading, self.filter.system.sensors()) {
            self.correct(sensed, &mut update);
        }
        if let Some(turns) = self.filter.estimate.mean.unwind(&self.filter.system) {
            self.twins.unwind(&turns, self.counts);
        }
        update
    }

    /// As [`Filter::interrupt`].
    pub fn interrupt(&mut self) {
        self.filter.interrupt();
    }

    /// The states and the parameters as they stand.
    pub fn filter(&self) -> &Filter<Y, N> {
        &self.filter
    }

    /// What has been learned of a parameter.
    pub fn coordinate(&self, parameter: usize) -> Option<Coordinate> {
        let mean = *self.posterior.mean().get(..self.counts.all)?.get(parameter)?;
        Some(Coordinate { mean, deviation: math::sqrt(self.posterior.variance(parameter)) })
    }

    fn predict(&mut self, reading: &Reading, mut follow: impl FnMut(&Y, &Substep)) -> Update {
        let Self { filter, twins, counts, .. } = self;
        let parameters = filter.parameters;
        let mut update = filter.predict(reading, |system, step| {
            twins.predict(system, &parameters, step, *counts);
            follow(system, step);
        });
        self.follow_restart(update.restart.is_some(), &mut update);
        update
    }

    #[inline(never)]
    fn correct(&mut self, (sensor, value): (usize, f32), update: &mut Update) {
        let Self { filter, twins, posterior, counts } = self;
        let sensed @ (_, value) = (sensor, filter.unwrapped(sensor, value));
        let centre = filter.compare(sensor, value);
        let slopes = twins.compare(filter, sensed, &centre, *counts);
        let (unit, mut spread) =
            (1.0 / math::sqrt(centre.variance), posterior.spread(&slopes.reading, counts.all));
        linalg::rescale(&mut spread, unit);
        let (innovation, share) = (centre.innovation * unit, dot(&spread, &spread));
        let learns = filter.system.learns() && counts.all > 0 && share < WILD;
        let doubt = if learns { share * centre.variance } else { 0.0 };

        let gain = filter.estimate.correct::<Y>(sensor, &centre, doubt);
        let log_variance_slopes =
            twins.correct(filter, sensed, (&centre, &gain, doubt), &slopes, *counts);
        if learns
            && innovation * innovation < WILD * (1.0 + share)
            && twins.are_in_range::<Y>(*counts)
        {
            let evidence = Evidence { innovation, spread, log_variance_slopes };
            twins.shift(&mut filter.estimate.mean, &posterior.learn(&evidence, *counts), *counts);
            self.set_parameters();
        }
        let usable = self.filter.conclude(sensor, &centre, doubt, update);
        self.follow_restart(!usable, update);
    }

    /// The centre and its twins restart together.
    fn follow_restart(&mut self, mut restarted: bool, update: &mut Update) {
        if !restarted && !self.twins.are_in_range::<Y>(self.counts) {
            self.filter.restart(Restart::Diverged);
            (update.restart, restarted) = (Some(Restart::Diverged), true);
        }
        if restarted {
            self.twins.restart(&self.filter.estimate);
        }
    }

    fn set_parameters(&mut self) {
        let Filter { system, parameters, .. } = &mut self.filter;
        let values = parameters.iter_mut().zip(&mut self.twins.nudged);
        for (((value, nudged), parameter), w) in
            values.zip(system.parameters()).zip(self.posterior.mean())
        {
            [*value, *nudged] = parameter.at_both([w, w + NUDGE]);
        }
    }
}
