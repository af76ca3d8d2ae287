//! A running sum that does not lose small terms.

use core::ops::AddAssign;

/// A sum held as two floats, `high + low`.
///
/// Each `+=` has a relative error of at most 2 · 2⁻⁴⁸ (Joldes, Muller and Popescu 2017,
/// Algorithm 4). After an overflow or a NaN, [`value`](Self::value) is not finite.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TwoFloat {
    pub(crate) high: f32,
    pub(crate) low: f32,
}

#[doc(hidden)]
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
