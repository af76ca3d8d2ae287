//! Outward rounding: arithmetic on intervals that always hold the exact result.

use core::f32::consts::FRAC_1_SQRT_2;
use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use super::scalar;

/// A little over half a unit in the last place, so that adding this share of `|x|` to `x` always
/// rounds to a neighbour (Rump, Zimmermann, Boldo and Melquiond 2009).
const ONE_STEP: f32 = (f32::EPSILON / 2.0).next_up();

/// Twice the error of libm's exponentials and logarithms, found by trying every `f32`.
/// That test is too slow to run always, so another fails when the locked libm changes.
const LIBM_ERROR: f32 = 2.0 * f32::EPSILON;

/// The least normal number covers whatever underflow has lost.
#[inline]
fn margin(x: f32, share: f32) -> f32 {
    x.abs() * share + f32::MIN_POSITIVE
}

/// Unlike `f32::max`, keeps a NaN.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if a > b || a.is_nan() { a } else { b }
}

#[inline]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b || a.is_nan() { a } else { b }
}

/// Encloses one real number.
///
/// An input that is not finite, an undefined operation or a sure overflow poisons it: an end
/// becomes NaN. Every operation passes poison on, and a poisoned interval gives neither end.
/// Each operation widens by at least 1.2e-38, so scale tiny quantities first.
#[derive(Debug, Clone, Copy)]
pub struct Interval {
    low: f32,
    high: f32,
}

impl Interval {
    pub const ZERO: Self = Self::exact(0.0);
    pub const ONE: Self = Self::exact(1.0);
    pub const PI: Self =
        Self { low: core::f32::consts::PI.next_down(), high: core::f32::consts::PI };
    const POISON: Self = Self { low: f32::NAN, high: f32::NAN };

    #[inline]
    pub const fn exact(x: f32) -> Self {
        // The product is NaN for an infinity, and zero otherwise.
        Self { low: x + 0.0 * x, high: x }
    }

    /// Everything within `radius` of `centre`.
    pub fn around(centre: f32, radius: f32) -> Self {
        if radius >= 0.0 { Self::outward(centre - radius, centre + radius) } else { Self::POISON }
    }

    pub fn count(n: u64) -> Self {
        if n <= 1 << 24 { Self::exact(n as u32 as f32) } else { Self::outward(n as f32, n as f32) }
    }

    /// Encloses two correctly rounded results.
    #[inline]
    fn outward(low: f32, high: f32) -> Self {
        Self { low: low - margin(low, ONE_STEP), high: high + margin(high, ONE_STEP) }
    }

    /// The image under libm's approximation of an increasing function.
    #[inline]
    fn through(self, function: fn(f32) -> f32) -> Self {
        let low = function(self.low);
        let high = if self.low == self.high { low } else { function(self.high) };
        Self { low: low - margin(low, LIBM_ERROR), high: high + margin(high, LIBM_ERROR) }
    }

    /// Drops the part below 0, of a quantity that cannot be negative.
    #[inline]
    fn non_negative(self) -> Self {
        Self { low: larger(self.low, 0.0), high: self.high }
    }

    /// The upper end, if it is finite.
    #[inline]
    pub fn upper(self) -> Option<f32> {
        (self.low <= self.high && self.high.is_finite()).then_some(self.high)
    }

    /// The lower end, if it is finite.
    #[inline]
    pub fn lower(self) -> Option<f32> {
        (self.low <= self.high && self.low.is_finite()).then_some(self.low)
    }

    pub fn abs(self) -> Self {
        Self { low: larger(larger(self.low, -self.high), 0.0), high: larger(self.high, -self.low) }
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self { low: larger(self.low, other.low), high: larger(self.high, other.high) }
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self { low: smaller(self.low, other.low), high: smaller(self.high, other.high) }
    }

    pub fn square(self) -> Self {
        let size = self.abs();
        Self::outward(size.low * size.low, size.high * size.high).non_negative()
    }

    /// The root of a quantity known to be non-negative, whose lower end may have strayed below 0.
    pub fn sqrt(self) -> Self {
        let Self { low, high } = self.non_negative();
        Self::outward(scalar::sqrt(low), scalar::sqrt(high)).non_negative()
    }

    pub fn ln(self) -> Self {
        self.through(scalar::ln)
    }

    pub fn ln_1p(self) -> Self {
        self.through(scalar::ln_1p)
    }

    pub fn exp(self) -> Self {
        self.through(scalar::exp).non_negative()
    }

    pub fn exp_m1(self) -> Self {
        self.through(scalar::exp_m1)
    }

    fn times(self, other: Self) -> Self {
        let (a, b) = if self.high <= 0.0 { (-self, -other) } else { (self, other) };
        if a.low >= 0.0 {
            let low = b.low * if b.low >= 0.0 { a.low } else { a.high };
            let high = b.high * if b.high < 0.0 { a.low } else { a.high };
            Self::outward(low, high)
        } else {
            let low = smaller(a.low * b.high, a.high * b.low);
            Self::outward(low, larger(a.low * b.low, a.high * b.high))
        }
    }

    fn over(self, other: Self) -> Self {
        let (a, b) = if other.high < 0.0 { (-self, -other) } else { (self, other) };
        if b.low > 0.0 {
            let low = a.low / if a.low <= 0.0 { b.low } else { b.high };
            let high = a.high / if a.high >= 0.0 { b.low } else { b.high };
            // `b.high` may have gone unused, and carry poison.
            if b.high.is_nan() { Self::POISON } else { Self::outward(low, high) }
        } else {
            Self::POISON
        }
    }
}

/// At least the chance that a standard normal exceeds `x`, and at most 1; NaN gives 1.
///
/// Within 1e-4 of it, relatively, while that is above 1e-30; checked as [`LIBM_ERROR`] is.
pub fn normal_tail_upper(x: f32) -> f32 {
    let scaled = x * FRAC_1_SQRT_2;
    let tail = 0.5 * scalar::erfc(scaled - margin(scaled, f32::EPSILON));
    let tail = tail + margin(tail, 8.0 * f32::EPSILON);
    if x == f32::INFINITY {
        0.0
    } else if tail < 1.0 {
        tail
    } else {
        1.0
    }
}

impl From<f32> for Interval {
    #[inline]
    fn from(x: f32) -> Self {
        Self::exact(x)
    }
}

impl Neg for Interval {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl<T: Into<Self>> Add<T> for Interval {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        Self::outward(self.low + other.low, self.high + other.high)
    }
}

impl<T: Into<Self>> AddAssign<T> for Interval {
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

impl<T: Into<Self>> Sub<T> for Interval {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        let other = other.into();
        Self::outward(self.low - other.high, self.high - other.low)
    }
}

impl<T: Into<Self>> Mul<T> for Interval {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        self.times(other.into())
    }
}

impl<T: Into<Self>> Div<T> for Interval {
    type Output = Self;
    fn div(self, other: T) -> Self {
        self.over(other.into())
    }
}

#[cfg(test)]
mod tests;
