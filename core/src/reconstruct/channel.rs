//! One number that the sensor reports.

use crate::linalg::all_finite;
use crate::math::Interval;
use crate::model::MAX_STATES;

/// The most channels that a reading may have.
pub const MAX_CHANNELS: usize = 4;

/// One number in each reading: a weighted sum of the states, plus noise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Channel {
    pub(super) weights: [f32; MAX_STATES],
    /// How many states the weights speak of.
    span: usize,
    pub(super) noise: f32,
    pub(super) tolerance: Option<f32>,
}

impl Channel {
    /// Reads one state, with noise of this standard deviation.
    pub const fn state(index: usize, noise: f32) -> Self {
        let mut channel = Self::weighted(&[], noise);
        if index < MAX_STATES {
            channel.weights[index] = 1.0;
        }
        channel.span = index.saturating_add(1);
        channel
    }

    /// Reads `weights · states`: one row of a general observation matrix.
    pub const fn weighted(weights: &[f32], noise: f32) -> Self {
        let mut padded = [0.0; MAX_STATES];
        let mut i = 0;
        while i < weights.len() && i < MAX_STATES {
            padded[i] = weights[i];
            i += 1;
        }
        Self { weights: padded, span: weights.len(), noise, tolerance: None }
    }

    /// Counts a reading as a miss when this channel is missing, or further than `tolerance` from
    /// the path. A channel with no tolerance only informs the fit.
    pub const fn within(self, tolerance: f32) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    pub(super) fn suits(&self, states: usize) -> bool {
        (1..=states).contains(&self.span) && all_finite(&self.weights)
    }

    /// `value − weights · (origin + offset)`, with no digit lost to a large origin.
    pub(super) fn residual(
        &self,
        value: f32,
        origin: &[f32; MAX_STATES],
        offset: &[f32],
    ) -> Interval {
        let mut rest = Interval::exact(value);
        for part in [origin, offset] {
            for (&weight, &x) in self.weights.iter().zip(part) {
                if weight == 1.0 {
                    rest = rest - x;
                } else if weight != 0.0 {
                    rest = rest - Interval::exact(x) * weight;
                }
            }
        }
        rest
    }
}
