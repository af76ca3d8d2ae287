//! The empirical risk, summed without drift.

use super::error::{Result, at_least_one, require, rounded_up};
use crate::math::Interval;

/// Fixed-point units in a loss of 1. It leaves 40 bits for the count.
const UNITS: f32 = (1 << 24) as f32;

/// An upper bound on the mean of up to 2⁴⁰ losses in `[0, 1]`, within 1e-6 of it.
///
/// A running `f32` sum of a million terms can be 1% off, either way. This rounds each loss up to a
/// multiple of 2⁻²⁴ and adds integers, so the order does not matter either.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MeanLoss {
    pub(crate) units: u64,
    pub(crate) count: u64,
}

impl MeanLoss {
    /// No losses yet.
    pub const fn new() -> Self {
        Self { units: 0, count: 0 }
    }

    /// Adds an upper bound on one loss. NaN, or anything above 1, counts as the worst loss, 1.
    #[inline]
    pub fn push(&mut self, loss: f32) {
        let scaled = if loss < 1.0 { loss * UNITS } else { UNITS };
        let floor = scaled as u32;
        let ceiling = floor + u32::from((floor as f32) < scaled);
        self.units = self.units.saturating_add(ceiling.into());
        self.count = self.count.saturating_add(1);
    }

    /// How many losses were added.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The mean, rounded up.
    ///
    /// # Errors
    /// If there are no losses, or so many that their sum has overflowed.
    pub fn upper(&self) -> Result<f32> {
        let count = at_least_one(self.count, "the number of losses")?;
        require(self.units < u64::MAX, "the sum of the losses", "below 2^40")?;
        if self.units == 0 {
            return Ok(0.0);
        }
        rounded_up((Interval::count(self.units) / count / UNITS).min(1.0))
    }
}
