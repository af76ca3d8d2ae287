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

    /// The sum, rounded up: of losses that are 0 or 1, how many are 1.
    pub(crate) fn sum(&self) -> u64 {
        self.units.div_ceil(UNITS as u64)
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{magnitude, seeded};

    /// Often 0 or 1, or very near either.
    fn loss() -> impl Strategy<Value = f32> {
        let near_one = magnitude(1e-7, 0.5).prop_map(|x| 1.0 - x);
        prop_oneof![1 => Just(0.0), 1 => Just(1.0), 4 => 1e-3f32..0.999, 4 => magnitude(1e-44, 0.5), 4 => near_one]
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn the_mean_loss_is_rounded_up(losses in prop::collection::vec(loss(), 1..200)) {
            let mut mean = MeanLoss::new();
            losses.iter().for_each(|&loss| mean.push(loss));
            let exact = losses.iter().copied().map(f64::from).sum::<f64>() / losses.len() as f64;
            prop_assert!((0.0..1e-6).contains(&(f64::from(mean.upper()?) - exact)));
        }
    }

    #[test]
    fn the_mean_loss_does_not_drift_past_what_f32_can_count() {
        let mut mean = MeanLoss::new();
        (0..20_000_000).for_each(|_| mean.push(0.1));
        assert_eq!(mean.count(), 20_000_000);
        assert!((0.1..0.100_001).contains(&mean.upper().unwrap()));
    }

    #[test]
    fn a_loss_that_is_not_a_number_counts_as_the_worst() {
        let mut mean = MeanLoss::new();
        assert!(mean.upper().is_err());
        [f32::NAN, f32::INFINITY, -3.0, 0.0].into_iter().for_each(|loss| mean.push(loss));
        assert!((0.5..0.500_001).contains(&mean.upper().unwrap()));
    }
}
