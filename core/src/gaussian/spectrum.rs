//! The eigenvalues of a covariance: reading them and changing them.

use super::{Gaussian, GeometryError};
use crate::linalg::{self, Matrix};
use crate::math::sqrt;

/// The eigen-decomposition of a covariance.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PrincipalAxes<const D: usize> {
    /// The square roots of the eigenvalues, largest first.
    pub deviations: [f32; D],
    /// The matching unit eigenvectors, one to a row. Their signs are arbitrary.
    pub directions: [[f32; D]; D],
}

impl<const D: usize> Gaussian<D> {
    /// The covariance's eigen-decomposition. Mixed units cost the small eigenvalues no accuracy.
    ///
    /// # Errors
    /// [`GeometryError::NoConvergence`].
    pub fn principal_axes(&self) -> Result<PrincipalAxes<D>, GeometryError> {
        let (mut deviations, mut directions) =
            linalg::principal_axes(self.factor()).ok_or(GeometryError::NoConvergence)?;
        for i in 0..D {
            let widest = (i..D).max_by_key(|&j| deviations[j].to_bits()).unwrap_or(i);
            deviations.swap(i, widest);
            linalg::swap_rows(&mut directions, i, widest);
        }
        Ok(PrincipalAxes { deviations, directions })
    }

    /// Lowers every eigenvalue of the covariance that exceeds `max_variance` to that value, to
    /// within rounding. Cheap when none does, and then nothing changes.
    ///
    /// # Errors
    /// If `max_variance` is negative or NaN; [`GeometryError::NoConvergence`].
    #[inline(never)]
    pub fn clip_eigenvalues(&self, max_variance: f32) -> Result<Self, GeometryError> {
        GeometryError::unless(max_variance >= 0.0, "max_variance", "[0, inf]")?;
        if linalg::eigenvalues_below(&self.covariance(), max_variance) {
            return Ok(*self);
        }
        // Rotating the columns leaves each row its relative accuracy, whatever its unit.
        let mut axes = linalg::transpose(self.factor());
        let deviations =
            linalg::orthogonalise_rows(&mut axes, None).ok_or(GeometryError::NoConvergence)?;
        let limit = sqrt(max_variance);
        for i in 0..D {
            if deviations[i] > limit {
                linalg::rescale(&mut axes[i], limit / deviations[i]);
            }
        }
        Self::from_factor(*self.mean(), linalg::transpose(&axes))
    }

    /// As [`from_factor`](Self::from_factor), with `change` applied to each principal deviation.
    pub(crate) fn from_reshaped_factor(
        mean: [f32; D],
        factor: &Matrix<D>,
        change: impl Fn(f32) -> f32,
    ) -> Result<Self, GeometryError> {
        let (deviations, mut axes) =
            linalg::principal_axes(factor).ok_or(GeometryError::NoConvergence)?;
        for i in 0..D {
            linalg::rescale(&mut axes[i], change(deviations[i]));
        }
        Self::from_factor(mean, linalg::transpose(&axes))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_close, centred};

    #[test]
    fn mixed_units_keep_the_small_eigenvalue() {
        let covariance = [[1e4, 0.5], [0.5, 1e-4]];
        let axes = centred(covariance).principal_axes().unwrap();
        assert_close(axes.deviations[0].powi(2), 1e4, 1e4 * 1e-6);
        assert_close(axes.deviations[1].powi(2), 7.5e-5, 7.5e-5 * 1e-6);
        for (i, j) in [(0, 0), (0, 1), (1, 1)] {
            let term = |k: usize| {
                axes.deviations[k].powi(2) * axes.directions[k][i] * axes.directions[k][j]
            };
            assert_close((term(0) + term(1)) / covariance[i][j], 1.0, 1e-6);
        }
    }
}
