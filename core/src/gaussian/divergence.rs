//! The Kullback-Leibler divergence, as a sum of terms of which none is negative.
//!
//! With `A = L_p⁻¹ L_q`, twice KL(q‖p) is
//! `|L_p⁻¹ (μ_q − μ_p)|² + ‖A − I‖² + 2 Σ (A_ii − 1 − ln A_ii)`.

use core::ops::{Add, Div, Mul, Sub};

use super::{Gaussian, GeometryError};
use crate::linalg::Matrix;
use crate::math::{self, Interval};

impl<const D: usize> Gaussian<D> {
    /// KL(self ‖ prior) in nats. It keeps its relative accuracy as the two Gaussians approach.
    ///
    /// # Errors
    /// [`GeometryError::Singular`] if either is singular; [`GeometryError::NotFinite`] on overflow.
    pub fn kl(&self, prior: &Self) -> Result<f32, GeometryError> {
        let kl = self.divergence::<f32>(prior)?;
        if kl.is_finite() { Ok(kl) } else { Err(GeometryError::NotFinite) }
    }

    /// A number that is never below the exact KL(self ‖ prior).
    ///
    /// # Errors
    /// As [`kl`](Self::kl).
    pub fn kl_upper(&self, prior: &Self) -> Result<f32, GeometryError> {
        let kl = self.divergence::<Interval>(prior)?.upper().ok_or(GeometryError::NotFinite)?;
        // The floor holds even on hardware that flushes subnormal numbers to zero.
        Ok(kl.max(f32::MIN_POSITIVE))
    }

    fn divergence<T: Number>(&self, prior: &Self) -> Result<T, GeometryError> {
        if self.is_singular() || prior.is_singular() {
            return Err(GeometryError::Singular);
        }
        let (ours, theirs) = (self.factor(), prior.factor());
        let mut twice = whitened_square::<T, D>(theirs, self.mean(), prior.mean(), 0);
        for j in 0..D {
            let column = |factor: &Matrix<D>| core::array::from_fn(|i| factor[i][j]);
            twice = twice
                + whitened_square::<T, D>(theirs, &column(ours), &column(theirs), j)
                + log_excess::<T>(ours[j][j], theirs[j][j]) * T::from(2.0);
        }
        Ok(twice * T::from(0.5))
    }
}

/// `|L⁻¹ (a − b)|²`, where `a` and `b` agree before the entry `first`.
#[inline(never)]
fn whitened_square<T: Number, const D: usize>(
    lower: &Matrix<D>,
    a: &[f32; D],
    b: &[f32; D],
    first: usize,
) -> T {
    let mut whitened = [T::from(0.0); D];
    let mut sum = T::from(0.0);
    for i in first..D {
        let mut rest = T::from(a[i]) - T::from(b[i]);
        for k in first..i {
            rest = rest - whitened[k] * T::from(lower[i][k]);
        }
        whitened[i] = rest / T::from(lower[i][i]);
        sum = sum + whitened[i].square();
    }
    sum
}

/// `r − 1 − ln r` for the ratio `r = a / b` of two positive numbers.
#[inline(never)]
fn log_excess<T: Number>(a: f32, b: f32) -> T {
    let ratio = a / b;
    let (a, b) = (T::from(a), T::from(b));
    let excess = (a - b) / b;
    if !(0.67..=1.49).contains(&ratio) {
        return excess - if ratio.is_normal() { (a / b).ln() } else { a.ln() - b.ln() };
    }
    // ln r = 2 (s + s³/3 + s⁵/5 + …) with |s| < 1/5, and r − 1 − 2s = (r − 1) s.
    let s = (a - b) / (a + b);
    // 1/11 + s²/13 + … lies between 0.090 and 0.096.
    let mut series = T::around(0.093, 0.003);
    for odd in [9.0, 7.0, 5.0, 3.0] {
        series = series * s.square() + T::from(1.0) / T::from(odd);
    }
    excess * s - T::from(2.0) * s * s.square() * series
}

/// Lets one formula give both the estimate and the enclosure.
trait Number:
    Copy + From<f32> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn around(centre: f32, radius: f32) -> Self;
    fn square(self) -> Self;
    fn ln(self) -> Self;
}

impl Number for f32 {
    fn around(centre: f32, _: f32) -> Self {
        centre
    }
    fn square(self) -> Self {
        self * self
    }
    fn ln(self) -> Self {
        math::ln(self)
    }
}

impl Number for Interval {
    fn around(centre: f32, radius: f32) -> Self {
        Interval::around(centre, radius)
    }
    fn square(self) -> Self {
        Interval::square(self)
    }
    fn ln(self) -> Self {
        Interval::ln(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn kl_holds_where_the_ratio_of_deviations_underflows() {
        let [narrow, wide] = [1e-35, 1e18].map(|sd| Gaussian::isotropic([0.0], sd).unwrap());
        let exact = 53.0 * std::f64::consts::LN_10 - 0.5;
        assert_close(narrow.kl(&wide).unwrap(), exact, 1e-4);
        assert_close(narrow.kl_upper(&wide).unwrap(), exact + 1e-4, 1e-4);
        assert_eq!(wide.kl_upper(&narrow), Err(GeometryError::NotFinite));
        assert_eq!(wide.kl(&narrow), Err(GeometryError::NotFinite));
    }
}
