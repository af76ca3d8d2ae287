//! Rough functions for drifts on a core without an FPU.

use core::f32::consts::PI;
use core::ops::{Add, Div, Mul, Neg, Sub};

use micromath::F32;

/// A number with micromath's approximations: quick without an FPU, and good to one to three digits.
///
/// It is for a drift that you write yourself. Nothing in this crate uses it, so the `micromath`
/// feature changes no other result. Keep it out of anything that you pass to a bound. Arithmetic
/// is that of `f32`. There is no `exp`, since micromath's is slower than [`exp`](super::exp).
///
/// ```
/// use sdecert_core::math::Rough;
///
/// let pendulum = |angle: f32, speed: f32| f32::from(Rough(angle).sin() * -9.81 - 0.1 * speed);
/// assert!((pendulum(core::f32::consts::FRAC_PI_6, 0.0) + 4.905).abs() < 0.02);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Rough(pub f32);

impl Rough {
    /// The square root of a normal positive number, up to 6.1% too large.
    #[inline]
    pub fn sqrt(self) -> Self {
        Self(F32(self.0).sqrt().0)
    }

    /// The reciprocal of a number from 1e-30 to 1e30 in size, up to 12.5% too large.
    #[inline]
    pub fn recip(self) -> Self {
        Self(F32(self.0.abs()).inv().0.copysign(self.0))
    }

    /// The natural logarithm: within 1e-4 from 1 up, and within 0.12 from 1e-30 to 1.
    #[inline]
    pub fn ln(self) -> Self {
        Self(F32(self.0).ln().0)
    }

    /// The sine, within 0.0015.
    pub fn sin(self) -> Self {
        Self(self.angle().map_or_else(|| super::sin(self.0), wave))
    }

    /// The cosine, within 0.0015.
    pub fn cos(self) -> Self {
        Self(self.angle().map_or_else(|| super::cos(self.0), |at| wave(at.wrapping_add(1 << 14))))
    }

    /// In 65 536ths of a turn, while one `f32` product is precise enough.
    fn angle(self) -> Option<i16> {
        (self.0.abs() < 1000.0).then(|| (self.0 * (32_768.0 / PI)) as i32 as i16)
    }
}

/// micromath's sine, a parabola blended with its own square, but in integers. In software floats it
/// is no quicker than the accurate sine.
fn wave(angle: i16) -> f32 {
    const ONE: i32 = 1 << 15;
    let half_turns = i32::from(angle);
    let parabola = 4 * half_turns * (ONE - half_turns.abs()) / ONE;
    let square = parabola * parabola.abs() / ONE;
    // The square's weight is 0.225.
    (parabola + (square - parabola) * 7373 / ONE) as f32 * (1.0 / ONE as f32)
}

impl From<f32> for Rough {
    fn from(x: f32) -> Self {
        Self(x)
    }
}

impl From<Rough> for f32 {
    fn from(x: Rough) -> Self {
        x.0
    }
}

impl Neg for Rough {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! arithmetic {
    ($($operation:ident $method:ident),*) => {$(
        impl<T: Into<Self>> $operation<T> for Rough {
            type Output = Self;
            #[inline]
            fn $method(self, other: T) -> Self {
                Self(self.0.$method(other.into().0))
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

#[cfg(test)]
mod tests {
    use core::hint::black_box;

    use super::*;
    use crate::math::{self, Interval};
    use crate::testing::{SPREAD, floats};

    #[test]
    fn fast_maths_stays_out_of_what_bounds_use() {
        assert_eq!(Rough(2.0).sqrt(), Rough(1.5));
        assert_eq!(math::sqrt(black_box(2.0)), std::f32::consts::SQRT_2);
        let logarithm = Interval::exact(black_box(0.999)).ln();
        let ends = [logarithm.lower(), logarithm.upper()].map(Option::unwrap);
        assert!(ends.iter().all(|end| (end + 0.001_000_487).abs() < 1e-9), "{ends:?}");
    }

    #[test]
    fn rough_functions_are_as_good_as_they_claim() {
        for x in floats(SPREAD).filter(|x| (1e-30..1e30).contains(&x.abs())) {
            let (rough, wide) = (Rough(x), f64::from(x));
            let off = |value: Rough, exact: f64| (f64::from(value.0) - exact).abs();
            assert!(off(rough.sin(), wide.sin()) < 0.0015, "sin {x:e}");
            assert!(off(rough.cos(), wide.cos()) < 0.0015, "cos {x:e}");
            assert!(off(rough.recip(), wide.recip()) <= 0.125_001 / wide.abs(), "recip {x:e}");
            if x > 0.0 {
                assert!(off(rough.sqrt(), wide.sqrt()) < 0.061 * wide.sqrt(), "sqrt {x:e}");
                assert!(off(rough.ln(), wide.ln()) < if x < 1.0 { 0.12 } else { 1e-4 }, "ln {x:e}");
            }
        }
        assert_eq!(-(Rough(3.0) * 2.0 + 1.0 - Rough(4.0)) / 2.0, Rough(-1.5));
        assert!(Rough(f32::NAN).sin().0.is_nan());
    }
}
