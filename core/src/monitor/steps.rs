//! The `jump` and `flat_line` alarms. They look at single steps, and are heuristics: each learns
//! its limit from the steps that a certificate's sample was drawn from.

use crate::forecast::{Factor, Row};
use crate::stored::stored;

/// The factor's past is halved in weight this often, before f32 would stall on it.
const FADE_STEPS: u32 = 1 << 16;
/// No fewer identical readings in a row than this make a flat line.
const SHORTEST_FLAT_LINE: u32 = 20;

/// What ordinary steps look like.
#[derive(Debug, Clone, Copy)]
pub struct StepHabits<const D: usize> {
    factor: Factor<D>,
    steps: u32,
    /// The largest surprise so far.
    peak: f32,
    /// The most identical readings in a row.
    longest_flat: u32,
}
stored!(StepHabits<D> { factor, steps, peak, longest_flat });

impl<const D: usize> StepHabits<D> {
    #[inline]
    pub fn learn(&mut self, step: &Row<D>, flat: u32) {
        self.longest_flat = self.longest_flat.max(flat);
        if step.is_hopeless() {
            return;
        }
        let surprise = self.factor.absorb(step).abs();
        if surprise > self.peak {
            self.peak = surprise;
        }
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(FADE_STEPS) {
            self.factor.fade();
        }
    }

    pub fn limits(&self, tolerance: f32) -> StepLimits<D> {
        StepLimits {
            parameters: self.factor.solve().0,
            jump: if 2.0 * self.peak > tolerance { 2.0 * self.peak } else { tolerance },
            flat: self.longest_flat.saturating_mul(4).max(SHORTEST_FLAT_LINE),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct StepLimits<const D: usize> {
    parameters: [f32; D],
    jump: f32,
    flat: u32,
}
stored!(StepLimits<D> { parameters, jump, flat });

impl<const D: usize> StepLimits<D> {
    /// A forecast that is not a number is a jump too.
    #[inline]
    pub fn is_jump(&self, step: &Row<D>) -> bool {
        let error = step.error(&self.parameters);
        error.is_nan() || error.abs() > self.jump
    }

    #[inline]
    pub fn is_flat_line(&self, flat: u32) -> bool {
        flat > self.flat
    }
}
