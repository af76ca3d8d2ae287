//! A running sum that does not lose small terms.

use core::ops::AddAssign;

/// A sum held as two floats, `high + low`.
///
/// Each `+=` has a relative error of at most 2 · 2⁻⁴⁸ (Joldes, Muller and Popescu 2017,
/// Algorithm 4). After an overflow or a NaN, [`value`](Self::value) is not finite.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TwoFloat {
    pub(crate) high: f32,
    pub(crate) low: f32,
}

impl TwoFloat {
    pub const ZERO: Self = Self::new(0.0);

    pub const fn new(x: f32) -> Self {
        Self { high: x, low: 0.0 }
    }

    /// The float nearest to the sum.
    pub const fn value(self) -> f32 {
        self.high
    }

    /// What [`value`](Self::value) leaves out.
    pub const fn rest(self) -> f32 {
        self.low
    }
}

impl AddAssign<f32> for TwoFloat {
    #[inline]
    fn add_assign(&mut self, term: f32) {
        // Knuth's two-sum: `sum + lost` is exactly `high + term`.
        let sum = self.high + term;
        let from_high = sum - term;
        let lost = (self.high - from_high) + (term - (sum - from_high));
        let rest = self.low + lost;
        self.high = sum + rest;
        self.low = rest - (self.high - sum);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_tiny_increments_are_not_lost() {
        let mut sum = TwoFloat::new(1.0);
        (0..1_000_000).for_each(|_| sum += 1e-8);
        assert_eq!(sum.value(), 1.01);
        let exact = 1.0 + 1e6 * f64::from(1e-8f32);
        let error = (f64::from(sum.value()) + f64::from(sum.rest()) - exact).abs();
        assert!(error <= 1e6 * 2f64.powi(-47) * exact, "{error:e}");
    }

    #[test]
    fn a_term_larger_than_the_sum_loses_nothing() {
        let mut sum = TwoFloat::ZERO;
        [1.0, 1e20, -1e20].into_iter().for_each(|term| sum += term);
        assert_eq!(sum.value(), 1.0);
    }
}
