//! A bound on the gap, which knows the sides that it covers.

use super::error::{Result, non_negative, rounded_up};
use crate::math::Interval;

/// A limit on the true risk minus the empirical risk, in the unit of the loss.
///
/// Only a theorem whose checks have passed makes one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Gap {
    value: f32,
    two_sided: bool,
}

impl Gap {
    pub(super) fn one_sided(value: Interval) -> Result<Self> {
        Ok(Self { value: rounded_up(value)?, two_sided: false })
    }

    pub(super) fn two_sided(value: Interval) -> Result<Self> {
        Ok(Self { value: rounded_up(value)?, two_sided: true })
    }

    /// The limit, rounded up. At or above the range of the loss it is true and says nothing.
    pub fn value(self) -> f32 {
        self.value
    }

    /// Whether it also limits how far the true risk lies *below* the empirical one.
    pub fn is_two_sided(self) -> bool {
        self.two_sided
    }

    /// The limit on the true risk, from an upper bound on the empirical risk; rounded up.
    ///
    /// # Errors
    /// If `empirical` is negative or the sum is not finite.
    pub fn risk(self, empirical: f32) -> Result<f32> {
        rounded_up(non_negative(empirical, "empirical")? + self.value)
    }

    /// The gap with an `extra` term, such as [`gaussian_tail`](super::gaussian_tail), rounded up.
    ///
    /// # Errors
    /// If `extra` is negative or the sum is not finite.
    pub fn plus(self, extra: f32) -> Result<Self> {
        Ok(Self { value: rounded_up(non_negative(extra, "extra")? + self.value)?, ..self })
    }
}

#[cfg(test)]
mod tests {
    use crate::bounds::{self, Ball, Sample};

    #[test]
    fn a_gap_knows_its_sides_and_adds_upwards() {
        let (sample, ball) = (Sample::new(1000, 0.05).unwrap(), Ball::new(3, 4.0).unwrap());
        assert!(bounds::theorem_8(sample, ball, 1.0, 1.0).unwrap().is_two_sided());
        let gap = bounds::uniform(sample, ball, 1.0, 1.0, 0.002).unwrap();
        assert!(!gap.is_two_sided());
        // Rounding to nearest would lose these terms.
        assert!(gap.risk(1e-12).unwrap() > gap.value());
        assert!(gap.plus(1e-12).unwrap().value() > gap.value());
        assert!(gap.risk(f32::NAN).is_err() && gap.plus(-0.1).is_err());
    }
}
