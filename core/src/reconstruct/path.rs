//! A fitted law over paths.

use super::engine::Engine;
use super::error::{PathError, Result};
use super::judge::Law;
use super::memory::{Slots, entry};
use super::pass::{Problem, Transition};
use crate::linalg::dot;
use crate::math;
use crate::model::MAX_STATES;
use crate::random::Generator;

/// A Gaussian law over the paths through one window. An index out of range gives `None`.
///
/// Its spread is the model's opinion. Only the [certificate](super::Certificate) is a guarantee.
pub struct Path<'a, S> {
    pub(super) sde: &'a S,
    pub(super) engine: &'a Engine<S>,
    pub(super) problem: Problem<'a>,
    pub(super) slots: Slots<&'a [f32]>,
}

impl<S> Path<'_, S> {
    /// The mean of a state at an instant.
    pub fn mean(&self, step: u32, state: usize) -> Option<f32> {
        self.has(step, state).then(|| self.law(self.slots.work).mean(step as usize)[state])
    }

    /// The covariance of two states at an instant.
    pub fn covariance(&self, step: u32, first: usize, second: usize) -> Option<f32> {
        let place = || entry(self.problem.plan.shape.states, first, second);
        let law = self.law(self.slots.work);
        self.has(step, first.max(second)).then(|| law.slot(step as usize)[place()])
    }

    /// The standard deviation of a state at an instant.
    pub fn deviation(&self, step: u32, state: usize) -> Option<f32> {
        self.covariance(step, state, state).map(|variance| math::sqrt(variance.abs()))
    }

    /// Draws one path, and shows `visit` each instant with its states.
    ///
    /// # Errors
    /// If the model no longer answers as it did in the fit.
    pub fn draw(
        &self,
        generator: &mut Generator,
        mut visit: impl FnMut(u32, &[f32]),
    ) -> Result<()> {
        let (states, mut offset) = (self.problem.plan.shape.states, [0.0; MAX_STATES]);
        for step in 0..self.problem.plan.steps {
            let Transition { slope, root } =
                self.transition_into(step).ok_or(PathError::Diverged { step })?;
            let white = core::array::from_fn(|i| if i < states { generator.normal() } else { 0.0 });
            offset = core::array::from_fn(|i| dot(&slope[i], &offset) + dot(&root[i], &white));
            let mean = self.law(self.slots.work).mean(step as usize);
            let point: [f32; MAX_STATES] = core::array::from_fn(|i| mean[i] + offset[i]);
            visit(step, &point[..states]);
        }
        Ok(())
    }

    /// `A` and `b` of the law's own drift `b − A x`, from `step` to the next instant. `D` is the
    /// number of states.
    pub fn linear_drift<const D: usize>(&self, step: u32) -> Option<([[f32; D]; D], [f32; D])> {
        let plan = self.problem.plan;
        (D == plan.shape.states && step < plan.steps - 1).then_some(())?;
        let (slope, law) = (self.transition_into(step + 1)?.slope, self.law(self.slots.work));
        let (here, next) = (law.slot(step as usize), law.slot(step as usize + 1));
        let mean = law.mean(step as usize);
        let (mut a, mut b) = ([[0.0; D]; D], [0.0; D]);
        for i in 0..D {
            b[i] = (next[i] - here[i]) / plan.shape.period;
            for j in 0..D {
                a[i][j] = (f32::from(i == j) - slope[i][j]) / plan.shape.period;
                b[i] += a[i][j] * mean[j];
            }
        }
        Some((a, b))
    }

    /// The message that defines the law at an instant, in states measured from the prior's mean:
    /// its information vector, then its precision's lower triangle by rows.
    #[doc(hidden)]
    pub fn message(&self, step: u32) -> Option<&[f32]> {
        self.has(step, 0).then(|| self.law(self.slots.messages).slot(step as usize))
    }

    fn has(&self, step: u32, state: usize) -> bool {
        step < self.problem.plan.steps && state < self.problem.plan.shape.states
    }

    fn law<'b>(&'b self, slots: &'b [f32]) -> Law<'b> {
        Law { plan: self.problem.plan, origin: &self.problem.start.mean, slots }
    }

    fn transition_into(&self, step: u32) -> Option<Transition> {
        (self.engine.transition)(self.sde, &self.problem, &self.slots, step as usize)
    }
}

impl<S> core::fmt::Debug for Path<'_, S> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Path").field("steps", &self.problem.plan.steps).finish_non_exhaustive()
    }
}
