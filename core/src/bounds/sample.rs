//! The size of a sample, and the chance of failure that is spent on it.

use super::error::{BoundError, Result, at_least_one, failure_chance, rounded_down};
use crate::math::Interval;

/// The size m of a sample, and the chance δ that a bound drawn from it may fail.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Sample {
    size: u64,
    delta: f32,
}

impl Sample {
    /// # Errors
    /// If the sample is empty, or `delta` is not strictly between 0 and 1.
    pub fn new(size: u64, delta: f32) -> Result<Self> {
        failure_chance(delta)?;
        Self { size, delta }.at_least(1)
    }

    /// The number of items, m.
    pub fn size(self) -> u64 {
        self.size
    }

    /// The chance of failure, δ.
    pub fn delta(self) -> f32 {
        self.delta
    }

    pub(super) fn at_least(self, needed: u64) -> Result<Self> {
        if self.size < needed {
            return Err(BoundError::TooFewSamples { seen: self.size, needed });
        }
        Ok(self)
    }

    /// The same sample with half of δ, for one of two statements that must both hold.
    pub(crate) fn halved(self) -> Result<Self> {
        let delta = self.delta / 2.0;
        // Halving is exact unless it underflows.
        if delta.is_normal() { Ok(Self { delta, ..self }) } else { Err(BoundError::OutOfRange) }
    }

    pub(super) fn m(self) -> Interval {
        Interval::count(self.size)
    }

    /// `ln(events / δ)`, the price of a union bound; taken apart so that a tiny δ cannot overflow.
    pub(super) fn log_union(self, events: impl Into<Interval>) -> Interval {
        events.into().ln() - Interval::exact(self.delta).ln()
    }
}

/// The share `δ / (k (k + 1))` for certificate `k` = 1, 2, … of an endless series, rounded down.
///
/// The shares add up to δ, so all the certificates hold at once. The counter must survive a reset,
/// and a certificate that you throw away still counts.
///
/// # Errors
/// If `k` is 0, `delta` is not strictly between 0 and 1, or the share is too small for an `f32`.
pub fn delta_schedule(delta: f32, k: u64) -> Result<f32> {
    let k = at_least_one(k, "k")?;
    rounded_down(failure_chance(delta)? / k / (k + 1.0))
}

/// An equal share of δ for each of `parts` statements that must hold together, rounded down.
///
/// Taking the best of several bounds, priors or losses needs it too.
///
/// # Errors
/// As [`delta_schedule`].
pub fn split_delta(delta: f32, parts: u32) -> Result<f32> {
    rounded_down(failure_chance(delta)? / at_least_one(parts.into(), "parts")?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bounds::BoundError;

    #[test]
    fn shares_of_delta_never_add_up_to_more_than_it() {
        let spent: f64 = (1..100_000).map(|k| f64::from(delta_schedule(0.5, k).unwrap())).sum();
        assert!((0.4999..0.5).contains(&spent), "{spent}");
        for parts in 1..100 {
            let spent = f64::from(split_delta(0.5, parts).unwrap()) * f64::from(parts);
            assert!((0.4999..=0.5).contains(&spent), "{spent}");
        }
        assert_eq!(delta_schedule(1e-30, u64::MAX), Err(BoundError::OutOfRange));
    }
}
