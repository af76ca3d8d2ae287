//! Where a drift is evaluated.

use super::{MAX_INPUTS, MAX_LAGS, MAX_STATES};

/// Everything that a drift may read. An index past the model's own reads 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub(crate) states: [f32; MAX_STATES],
    pub(crate) inputs: [f32; MAX_INPUTS],
    pub(crate) rates: [f32; MAX_INPUTS],
    pub(crate) lag_gaps: [f32; MAX_LAGS],
}

impl Point {
    /// The value of a state.
    #[inline]
    pub fn state(&self, index: usize) -> f32 {
        self.states.get(index).copied().unwrap_or(0.0)
    }

    /// The value of an input at the start of the step.
    #[inline]
    pub fn input(&self, index: usize) -> f32 {
        self.inputs.get(index).copied().unwrap_or(0.0)
    }

    /// The change of an input over the step, per second.
    #[inline]
    pub fn rate(&self, index: usize) -> f32 {
        self.rates.get(index).copied().unwrap_or(0.0)
    }

    /// `lag(x) − x` for the lag of that index. The difference keeps its precision however far
    /// `x` is from zero.
    #[inline]
    pub fn lag_gap(&self, index: usize) -> f32 {
        self.lag_gaps.get(index).copied().unwrap_or(0.0)
    }
}
