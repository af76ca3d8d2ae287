//! Outward rounding: arithmetic on intervals that always hold the exact result.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::scalar;

/// Encloses one real number. An undefined operation poisons it, and poison spreads.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Interval {
    low: f32,
    high: f32,
}

impl Interval {
    pub const ZERO: Self = Self::exact(0.0);
    pub const ONE: Self = Self::exact(1.0);
    const POISON: Self = Self::exact(f32::NAN);

    pub const fn exact(x: f32) -> Self {
        Self { low: x, high: x }
    }

    /// Everything within `radius` of `centre`.
    pub fn around(centre: f32, radius: f32) -> Self {
        Self::outward(centre - radius, centre + radius)
    }

    pub fn count(n: u64) -> Self {
        let x = n as f32;
        if n <= 1 << 24 { Self::exact(x) } else { Self::outward(x, x) }
    }

    fn outward(low: f32, high: f32) -> Self {
        if low <= high { Self { low: low.next_down(), high: high.next_up() } } else { Self::POISON }
    }

    fn hull(values: [f32; 4]) -> Self {
        if values.iter().any(|x| x.is_nan()) {
            return Self::POISON;
        }
        let [a, b, c, d] = values;
        Self::outward(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }

    /// The upper end, if it is finite.
    pub fn upper(self) -> Option<f32> {
        self.high.is_finite().then_some(self.high)
    }

    /// The lower end, if it is finite.
    pub fn lower(self) -> Option<f32> {
        self.low.is_finite().then_some(self.low)
    }

    pub fn abs(self) -> Self {
        if self.high <= 0.0 {
            -self
        } else if self.low < 0.0 {
            Self { low: 0.0, high: self.high.max(-self.low) }
        } else {
            self
        }
    }

    pub fn square(self) -> Self {
        let size = self.abs();
        Self::outward(size.low * size.low, size.high * size.high).abs()
    }

    /// The root of a quantity known to be non-negative, whose lower end may have strayed below 0.
    pub fn sqrt(self) -> Self {
        Self::outward(scalar::sqrt(self.low.max(0.0)), scalar::sqrt(self.high))
    }

    pub fn ln(self) -> Self {
        Self::outward(scalar::ln(self.low), scalar::ln(self.high))
    }

    pub fn exp(self) -> Self {
        Self::outward(scalar::exp(self.low), scalar::exp(self.high))
    }
}

impl From<f32> for Interval {
    fn from(x: f32) -> Self {
        Self::exact(x)
    }
}

impl Neg for Interval {
    type Output = Self;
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
        let Self { low, high } = other.into();
        Self::hull([self.low * low, self.low * high, self.high * low, self.high * high])
    }
}

impl<T: Into<Self>> Div<T> for Interval {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let Self { low, high } = other.into();
        if low <= 0.0 && high >= 0.0 {
            return Self::POISON;
        }
        Self::hull([self.low / low, self.low / high, self.high / low, self.high / high])
    }
}
