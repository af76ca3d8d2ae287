//! The class C(α, β, M) of Haddouche and Guedj (2023).

use super::{Gaussian, GeometryError};
use crate::linalg;
use crate::math::{Interval, sqrt};

/// The Gaussians whose covariance has its eigenvalues in `[α, β]` and whose mean is no longer than
/// `M`. A bound that rests on a class needs it fixed before the sample is seen.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct GaussianClass {
    min_variance: f32,
    max_variance: f32,
    max_mean_norm: f32,
}

impl GaussianClass {
    /// C(α, β, M), in that order.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] unless `0 < α ≤ β` and `M ≥ 0`, all finite.
    pub fn new(
        min_variance: f32,
        max_variance: f32,
        max_mean_norm: f32,
    ) -> Result<Self, GeometryError> {
        let from = |low: f32, value| (low..f32::INFINITY).contains(&value);
        GeometryError::unless(from(f32::from_bits(1), min_variance), "min_variance", "(0, inf)")?;
        let ordered = from(min_variance, max_variance);
        GeometryError::unless(ordered, "max_variance", "[min_variance, inf)")?;
        GeometryError::unless(from(0.0, max_mean_norm), "max_mean_norm", "[0, inf)")?;
        Ok(Self { min_variance, max_variance, max_mean_norm })
    }

    /// α.
    pub const fn min_variance(&self) -> f32 {
        self.min_variance
    }

    /// β.
    pub const fn max_variance(&self) -> f32 {
        self.max_variance
    }

    /// M.
    pub const fn max_mean_norm(&self) -> f32 {
        self.max_mean_norm
    }

    /// Whether `gaussian` is *proved* to be a member. One that lies on the boundary, or within
    /// rounding of it, is not.
    pub fn contains<const D: usize>(&self, gaussian: &Gaussian<D>) -> bool {
        let (mean, factor) = (gaussian.mean(), gaussian.factor());
        let mean_inside = *mean == [0.0; D]
            || linalg::norm_upper(mean).is_some_and(|length| length <= self.max_mean_norm);
        let widest = Interval::exact(self.max_variance).sqrt();
        // The least eigenvalue is judged on √α L⁻¹: in L Lᵀ it would drown in the largest.
        let narrowest = Interval::exact(self.min_variance).sqrt();
        let mut inverse = [[Interval::ZERO; D]; D];
        for j in 0..D {
            for i in j..D {
                let mut rest = if i == j { narrowest } else { Interval::ZERO };
                for k in j..i {
                    rest = rest - inverse[k][j] * factor[i][k];
                }
                inverse[i][j] = rest / factor[i][i];
            }
        }
        mean_inside
            && is_contraction(&factor.map(|row| row.map(|entry| Interval::exact(entry) / widest)))
            && is_contraction(&inverse)
    }

    /// The nearest member in W2, moved inside by as little as [`contains`](Self::contains) needs to
    /// accept it. A member is returned as it is.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] if no member can be proved within 3% of the boundary, as when
    /// `α = β`; [`GeometryError::NoConvergence`].
    pub fn project<const D: usize>(
        &self,
        gaussian: &Gaussian<D>,
    ) -> Result<Gaussian<D>, GeometryError> {
        if self.contains(gaussian) {
            return Ok(*gaussian);
        }
        for bits in [20, 18, 16, 14, 12, 10, 8, 6] {
            let inward = 1.0 - 1.0 / (1u32 << bits) as f32;
            let mean = *gaussian.project_mean(self.max_mean_norm * inward)?.mean();
            let (low, high) = (sqrt(self.min_variance) / inward, sqrt(self.max_variance) * inward);
            let clamp = |deviation: f32| deviation.max(low).min(high);
            let candidate = Gaussian::from_reshaped_factor(mean, gaussian.factor(), clamp)?;
            if self.contains(&candidate) {
                return Ok(candidate);
            }
        }
        Err(GeometryError::Domain {
            input: "max_variance / min_variance",
            allowed: "the range where f32 can prove membership, about [1.001, 1e9]",
        })
    }
}

/// Whether `I − A Aᵀ` is proved positive definite, by elimination on intervals.
fn is_contraction<const D: usize>(a: &[[Interval; D]; D]) -> bool {
    let mut room = [[Interval::ZERO; D]; D];
    for i in 0..D {
        room[i][i] = Interval::ONE;
        for j in 0..=i {
            for k in 0..D {
                room[i][j] = room[i][j] - a[i][k] * a[j][k];
            }
        }
    }
    for k in 0..D {
        if !room[k][k].lower().is_some_and(|pivot| pivot > 0.0) {
            return false;
        }
        for i in k + 1..D {
            for j in k + 1..=i {
                room[i][j] = room[i][j] - room[i][k] * room[j][k] / room[k][k];
            }
        }
    }
    true
}
