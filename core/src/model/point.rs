//! Where a drift is evaluated.

use super::{MAX_INPUTS, MAX_LAGS, MAX_STATES};
use crate::linalg::leading;

/// Everything that a drift may read. An index past the model's own reads 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub(crate) states: [f32; MAX_STATES],
    pub(crate) inputs: [f32; MAX_INPUTS],
    pub(crate) rates: [f32; MAX_INPUTS],
    pub(crate) lag_gaps: [f32; MAX_LAGS],
}

impl Point {
    pub(crate) const ZERO: Self =
        Self { states: [0.0; _], inputs: [0.0; _], rates: [0.0; _], lag_gaps: [0.0; _] };

    /// A point at which to try a drift of your own. What a slice leaves out is 0, and entries past
    /// the most that a model may have are ignored.
    ///
    /// ```
    /// use sdecert_core::model::Point;
    ///
    /// let heating = |at: &Point| at.input(0) - 0.5 * at.state(0);
    /// assert_eq!(heating(&Point::from_parts(&[20.0], &[12.0], &[], &[])), 2.0);
    /// ```
    pub fn from_parts(states: &[f32], inputs: &[f32], rates: &[f32], lag_gaps: &[f32]) -> Self {
        Self {
            states: leading(states),
            inputs: leading(inputs),
            rates: leading(rates),
            lag_gaps: leading(lag_gaps),
        }
    }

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
