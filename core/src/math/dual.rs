//! Dual numbers: a function that is written once, for any [`Scalar`], also gives its gradient.

use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::math::{self, slope};

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl<const N: usize> Sealed for super::Dual<N> {}
}

/// An `f32` or a [`Dual`]. Both give the same value to the bit, and every function passes NaN on.
///
/// A plain number stands to the right of an operator, or is lifted by `S::from`.
///
/// ```
/// use sdecert_core::math::{Dual, Scalar};
///
/// fn outflow<S: Scalar>(level: S) -> S {
///     level.sqrt() * 3.0
/// }
/// assert_eq!(outflow(4.0), 6.0);
/// let [level] = Dual::variables([4.0]);
/// assert_eq!(outflow(level).gradient(), [0.75]);
/// ```
pub trait Scalar:
    sealed::Sealed
    + Copy
    + From<f32>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
{
    /// The number, without its gradient.
    fn value(self) -> f32;

    /// The chain rule, for a function of your own that has this `value` and this `slope` here.
    fn chain(self, value: f32, slope: impl FnOnce() -> f32) -> Self;

    /// `self` to a power. A negative base needs a whole exponent, and at 0 the slope is finite.
    fn pow(self, exponent: Self) -> Self;

    /// The square root, whose slope at 0 is taken as 0.
    fn sqrt(self) -> Self {
        let root = math::sqrt(self.value());
        self.chain(root, || slope::of_sqrt(root))
    }

    /// `eˣ`.
    fn exp(self) -> Self {
        let value = math::exp(self.value());
        self.chain(value, || value)
    }

    /// The natural logarithm.
    fn ln(self) -> Self {
        self.chain(math::ln(self.value()), || 1.0 / self.value())
    }

    /// The sine of an angle in radians.
    fn sin(self) -> Self {
        self.chain(math::sin(self.value()), || math::cos(self.value()))
    }

    /// The cosine of an angle in radians.
    fn cos(self) -> Self {
        self.chain(math::cos(self.value()), || -math::sin(self.value()))
    }

    /// The hyperbolic tangent.
    fn tanh(self) -> Self {
        let value = math::tanh(self.value());
        self.chain(value, || 1.0 - value * value)
    }

    /// The size.
    fn abs(self) -> Self {
        self.chain(f32::abs(self.value()), || slope::of_abs(self.value()))
    }

    /// −1, 0 or 1.
    fn sign(self) -> Self {
        Self::from(match self.value() {
            x if x > 0.0 => 1.0,
            x if x < 0.0 => -1.0,
            x => x,
        })
    }

    /// The smaller of two; `other` if they are equal.
    fn min(self, other: Self) -> Self {
        slope::of_min(self.value(), other.value(), self, other)
    }

    /// The larger of two; `other` if they are equal.
    fn max(self, other: Self) -> Self {
        slope::of_max(self.value(), other.value(), self, other)
    }

    /// Interpolates linearly between `points`, each `[x, y]` with x rising, and continues the end
    /// slopes. NaN if there are fewer than two.
    fn lookup(self, points: &[[f32; 2]]) -> Self {
        interpolate(self, points, |&point| point)
    }
}

/// As [`Scalar::lookup`], for points in any form.
pub(crate) fn interpolate<S: Scalar, P>(at: S, points: &[P], read: impl Fn(&P) -> [f32; 2]) -> S {
    let [_, inner @ .., _] = points else { return S::from(f32::NAN) };
    let segment = inner.partition_point(|point| read(point)[0] <= at.value());
    let Some([left, right, ..]) = points.get(segment..) else { return S::from(f32::NAN) };
    let ([x0, y0], [x1, y1]) = (read(left), read(right));
    let slope = (y1 - y0) / (x1 - x0);
    at.chain(y0 + slope * (at.value() - x0), || slope)
}

impl Scalar for f32 {
    #[inline]
    fn value(self) -> f32 {
        self
    }

    #[inline]
    fn chain(self, value: f32, _: impl FnOnce() -> f32) -> Self {
        value
    }

    fn pow(self, exponent: Self) -> Self {
        // libm has NaN⁰ = 1.
        if self.is_nan() || exponent.is_nan() { f32::NAN } else { math::pow(self, exponent) }
    }
}

/// A number with its derivatives by `N` variables.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Dual<const N: usize> {
    value: f32,
    gradient: [f32; N],
}

impl<const N: usize> Dual<N> {
    /// The variables themselves, at these values.
    pub fn variables(values: [f32; N]) -> [Self; N] {
        let mut variables = values.map(Self::from);
        for i in 0..N {
            variables[i].gradient[i] = 1.0;
        }
        variables
    }

    /// The derivative by each variable.
    pub fn gradient(self) -> [f32; N] {
        self.gradient
    }

    /// A function of two numbers, with `rule` to join their derivatives.
    #[inline(always)]
    fn join(mut self, other: Self, value: f32, rule: impl Fn(f32, f32) -> f32) -> Self {
        for i in 0..N {
            self.gradient[i] = rule(self.gradient[i], other.gradient[i]);
        }
        Self { value, ..self }
    }
}

impl Dual<1> {
    #[inline]
    pub(crate) fn variable(value: f32) -> Self {
        Self { value, gradient: [1.0] }
    }

    /// The number and its slope.
    #[inline]
    pub(crate) fn parts(self) -> (f32, f32) {
        (self.value, self.gradient[0])
    }
}

impl<const N: usize> Scalar for Dual<N> {
    #[inline]
    fn value(self) -> f32 {
        self.value
    }

    #[inline]
    fn chain(self, value: f32, slope: impl FnOnce() -> f32) -> Self {
        let slope = slope();
        self.join(self, value, |inner, _| slope * inner)
    }

    fn pow(self, exponent: Self) -> Self {
        let (x, y) = (self.value, exponent.value);
        let value = Scalar::pow(x, y);
        let (by_base, by_exponent) = (slope::by_base(x, y, value), slope::by_exponent(x, value));
        // A negative base has no logarithm, and needs none while its exponent is constant.
        self.join(exponent, value, |dx, dy| {
            by_base * dx + if dy == 0.0 { 0.0 } else { by_exponent * dy }
        })
    }
}

impl<const N: usize> From<f32> for Dual<N> {
    #[inline]
    fn from(value: f32) -> Self {
        Self { value, gradient: [0.0; N] }
    }
}

impl<const N: usize> Neg for Dual<N> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.chain(-self.value, || -1.0)
    }
}

/// Each operator with its derivative: between two duals `x` and `y`, and for a constant `y`.
macro_rules! operators {
    ($($name:ident $method:ident: |$x:ident, $y:ident, $dx:ident, $dy:ident| $both:expr, $left:expr;)*) => {$(
        impl<const N: usize> $name for Dual<N> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                let ($x, $y) = (self.value, other.value);
                self.join(other, $x.$method($y), |$dx, $dy| $both)
            }
        }

        impl<const N: usize> $name<f32> for Dual<N> {
            type Output = Self;

            #[inline]
            fn $method(self, $y: f32) -> Self {
                self.join(self, self.value.$method($y), |$dx, _| $left)
            }
        }
    )*};
}
operators! {
    Add add: |x, y, dx, dy| dx + dy, dx;
    Sub sub: |x, y, dx, dy| dx - dy, dx;
    Mul mul: |x, y, dx, dy| dx * y + x * dy, dx * y;
    Div div: |x, y, dx, dy| (dx - x / y * dy) / y, dx / y;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Dual, Scalar};
    use crate::testing::seeded;

    const TABLE: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 3.0], [3.0, 2.0], [4.0, 6.0]];

    fn everything<S: Scalar>([x, y]: [S; 2]) -> [S; 7] {
        [
            (x + y) * (x - y) / (y + 1.0) - -x,
            (x * 2.0 - 0.5) / 4.0 + y.sqrt(),
            x.sin() * y.cos() + (x - y).tanh(),
            (-x).exp() + y.ln(),
            x.pow(y),
            (-x).pow(S::from(3.0)),
            (-x).abs() * (-y).sign() + x.min(y + 5.0) * x.max(y + 5.0),
        ]
    }

    fn in_f64(x: f64, y: f64) -> [f64; 7] {
        [
            (x * x - y * y) / (y + 1.0) + x,
            x / 2.0 - 0.125 + y.sqrt(),
            x.sin() * y.cos() + (x - y).tanh(),
            (-x).exp() + y.ln(),
            x.powf(y),
            -x * x * x,
            -x + x * (y + 5.0),
        ]
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn gradients_are_those_of_central_differences(x in 0.2f32..3.0, y in 0.2f32..3.0) {
            let (duals, plain) = (everything(Dual::variables([x, y])), everything([x, y]));
            let (x, y, h) = (f64::from(x), f64::from(y), 1e-6);
            for (i, dual) in duals.into_iter().enumerate() {
                prop_assert_eq!(dual.value().to_bits(), plain[i].to_bits());
                let slope = |dx, dy| (in_f64(x + dx, y + dy)[i] - in_f64(x - dx, y - dy)[i]) / (2.0 * h);
                let expected = [in_f64(x, y)[i], slope(h, 0.0), slope(0.0, h)];
                let found = [dual.value(), dual.gradient()[0], dual.gradient()[1]].map(f64::from);
                for (found, expected) in found.into_iter().zip(expected) {
                    prop_assert!((found - expected).abs() < 1e-5 * (1.0 + expected.abs()), "{i}");
                }
            }
        }
    }

    #[test]
    fn a_root_of_zero_has_a_finite_slope() {
        let [x] = Dual::variables([0.0]);
        assert_eq!(x.sqrt().gradient(), [0.0]);
        assert_eq!(x.pow(0.5.into()).gradient(), [0.0]);
        assert_eq!(x.pow(1.0.into()).gradient(), [1.0]);
    }

    #[test]
    fn a_table_is_interpolated_and_its_end_slopes_go_on() {
        for (at, value, slope) in [
            (-1.0, -1.0, 2.0),
            (0.5, 2.0, 2.0),
            (1.0, 3.0, -0.5),
            (2.0, 2.5, -0.5),
            (5.0, 10.0, 4.0),
        ] {
            let found = Dual::variables([at])[0].lookup(&TABLE);
            assert_eq!((found.value(), found.gradient()), (value, [slope]));
        }
        assert!(f32::NAN.lookup(&TABLE).is_nan() && 1.0.lookup(&TABLE[..1]).is_nan());
    }
}
