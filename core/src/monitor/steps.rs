//! Least squares on single steps, whose innovations feed the `jump` alarm.

use crate::alarm::{StepLimits, StepStatistics};
use crate::forecast::{Factor, Fitted, Row};
use crate::stored::stored;

/// The factor's past is halved in weight this often, before f32 would stall on it.
const FADE_STEPS: u32 = 1 << 16;

/// The fit to the steps of a sample's windows, and the extremes of those steps.
#[derive(Debug, Clone, Copy)]
pub struct StepFit<const D: usize> {
    factor: Factor<D>,
    steps: u32,
    statistics: StepStatistics,
}
stored!(StepFit<D> { factor, steps, statistics });

impl<const D: usize> StepFit<D> {
    /// Adds one step, the last of `flat` identical readings. It has no row if it is not finite.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn add(&mut self, step: Option<&Row<D>>, flat: u32) {
        self.statistics.add_flat(flat);
        let Some(step) = step else { return };
        self.statistics.add_innovation(self.factor.absorb_often(step));
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(FADE_STEPS) {
            core::hint::cold_path();
            self.factor.fade();
        }
    }

    /// Adds a step of a filter, which has forecast it already.
    pub fn add_innovation(&mut self, innovation: f32, flat: u32) {
        self.statistics.add_flat(flat);
        self.statistics.add_innovation(innovation);
    }

    /// A wild step throws both this fit and its limit. So if `capped`, the limit is at most what is
    /// wild for a window, and at that limit the deployed parameters forecast the steps.
    pub fn model(&self, fitted: &Fitted<D>, capped: bool) -> StepModel<D> {
        let (limits, posterior) =
            (self.statistics.limits(fitted.posterior.tolerance), &fitted.posterior);
        let jump = fitted.losses.wild() * posterior.tolerance;
        if capped && limits.jump > jump {
            StepModel { parameters: posterior.parameters, limits: StepLimits { jump, ..limits } }
        } else {
            StepModel { parameters: self.factor.solve().0, limits }
        }
    }
}

/// What forecasts a single step, and how far that step may stray.
#[derive(Debug, Clone, Copy)]
pub struct StepModel<const D: usize> {
    pub parameters: [f32; D],
    pub limits: StepLimits,
}
stored!(StepModel<D> { parameters, limits });
