//! Gaussians under the 2-Wasserstein distance: distances, divergences, maps and means.
//!
//! ```
//! use sdecert_core::gaussian::Gaussian;
//!
//! let prior = Gaussian::isotropic([0.0, 0.0], 1.0)?;
//! let posterior = Gaussian::from_covariance([3.0, 4.0], [[1.0, 0.0], [0.0, 1.0]])?;
//! assert_eq!(posterior.w2(&prior)?, 5.0);
//! assert_eq!(posterior.kl(&prior)?, 12.5);
//! // What goes into a certificate is rounded up.
//! assert!(posterior.kl_upper(&prior)? >= 12.5);
//! # Ok::<(), sdecert_core::gaussian::GeometryError>(())
//! ```

mod class;
mod distance;
mod divergence;
mod error;
#[cfg(feature = "nalgebra-0_35")]
mod nalgebra_0_35;
mod spectrum;
mod transport;

pub use class::GaussianClass;
pub use error::GeometryError;
pub use spectrum::PrincipalAxes;
pub use transport::{Geodesic, TransportMap};

use nalgebra::{ArrayStorage, SMatrix, SVector};

use crate::linalg::{self, Matrix};
use crate::random::Generator;

/// Of a covariance. The spare half absorbs whatever rounding adds later.
const MAX_TRACE: f32 = f32::MAX / 2.0;

/// A Gaussian in `D` dimensions, possibly singular. Matrices go in and out by rows.
///
/// It is *defined* by its stored mean and factor `L`: the covariance is exactly `L Lᵀ`, and every
/// guarantee is about that. `L` is lower triangular with no negative diagonal entry. The mean and
/// the trace of the covariance are finite.
#[derive(Clone, Copy, PartialEq)]
pub struct Gaussian<const D: usize> {
    mean: SVector<f32, D>,
    /// `Lᵀ`. nalgebra stores by columns, so its memory holds the rows of `L`.
    upper: SMatrix<f32, D, D>,
}

impl<const D: usize> Gaussian<D> {
    /// Zero mean and unit covariance.
    pub const fn standard() -> Self {
        Self::from_valid([0.0; D], linalg::identity())
    }

    /// The Gaussian with covariance `factor · factorᵀ`. Any square `factor` will do; one that is
    /// lower triangular with no negative diagonal entry is stored to the bit.
    ///
    /// # Errors
    /// [`GeometryError::NotFinite`] unless the mean and the covariance are finite.
    #[inline(never)]
    pub fn from_factor(mean: [f32; D], factor: [[f32; D]; D]) -> Result<Self, GeometryError> {
        let trace: f32 = factor.iter().map(|row| linalg::dot(row, row)).sum();
        if trace <= MAX_TRACE && linalg::all_finite(&mean) {
            Ok(Self::from_valid(mean, linalg::lower_factor(factor)))
        } else {
            Err(GeometryError::NotFinite)
        }
    }

    /// The Gaussian with this covariance, which may be singular.
    ///
    /// Asymmetry and negativity are forgiven up to `8 D ε` on the scale of correlations, so units
    /// do not matter. Near singularity, rounding a covariance to `f32` can move the Gaussian by
    /// 3e-4 of its width: prefer [`from_factor`](Self::from_factor) there.
    ///
    /// # Errors
    /// [`GeometryError::NotFinite`], [`GeometryError::NotSymmetric`] or
    /// [`GeometryError::NotPositive`].
    pub fn from_covariance(
        mean: [f32; D],
        covariance: [[f32; D]; D],
    ) -> Result<Self, GeometryError> {
        if !linalg::all_finite(covariance.as_flattened()) {
            return Err(GeometryError::NotFinite);
        }
        if !linalg::is_symmetric(&covariance) {
            return Err(GeometryError::NotSymmetric);
        }
        let factor = linalg::semidefinite_factor(&covariance).ok_or(GeometryError::NotPositive)?;
        Self::from_factor(mean, factor)
    }

    /// The Gaussian with the standard deviation `deviation` in every direction.
    ///
    /// # Errors
    /// If `deviation` is negative, or a value is not finite.
    pub fn isotropic(mean: [f32; D], deviation: f32) -> Result<Self, GeometryError> {
        GeometryError::unless(deviation >= 0.0, "deviation", "[0, inf)")?;
        let mut factor = linalg::identity();
        linalg::rescale(factor.as_flattened_mut(), deviation);
        Self::from_factor(mean, factor)
    }

    /// All the mass at one point.
    ///
    /// # Errors
    /// [`GeometryError::NotFinite`] unless the point is finite.
    pub fn point(at: [f32; D]) -> Result<Self, GeometryError> {
        Self::from_valid([0.0; D], [[0.0; D]; D]).with_mean(at)
    }

    /// The same covariance around another mean.
    ///
    /// # Errors
    /// [`GeometryError::NotFinite`] unless the mean is finite.
    pub fn with_mean(&self, mean: [f32; D]) -> Result<Self, GeometryError> {
        if linalg::all_finite(&mean) {
            Ok(Self::from_valid(mean, *self.factor()))
        } else {
            Err(GeometryError::NotFinite)
        }
    }

    /// The caller vouches for the type's invariants.
    pub(crate) const fn from_valid(mean: [f32; D], factor: Matrix<D>) -> Self {
        Self {
            mean: SVector::from_array_storage(ArrayStorage([mean])),
            upper: SMatrix::from_array_storage(ArrayStorage(factor)),
        }
    }

    /// The mean.
    pub const fn mean(&self) -> &[f32; D] {
        &self.mean.data.0[0]
    }

    /// The lower triangular factor `L`.
    pub const fn factor(&self) -> &[[f32; D]; D] {
        &self.upper.data.0
    }

    /// `L Lᵀ`, rounded.
    pub fn covariance(&self) -> [[f32; D]; D] {
        linalg::gram(self.factor())
    }

    /// The variance of `direction · X`. Never negative; infinite on overflow.
    #[inline]
    pub fn variance_along(&self, direction: &[f32; D]) -> f32 {
        let mut variance = -0.0;
        for j in 0..D {
            let mut deviation = -0.0;
            for i in j..D {
                deviation += direction[i] * self.factor()[i][j];
            }
            variance += deviation * deviation;
        }
        variance
    }

    /// One draw: `μ + L z`, with `z` the generator's next `D` standard normal numbers.
    pub fn sample(&self, generator: &mut Generator) -> [f32; D] {
        let noise = core::array::from_fn(|_| generator.normal());
        let mut point = linalg::times(self.factor(), &noise);
        linalg::add_scaled(&mut point, 1.0, self.mean());
        point
    }

    /// Whether the factor has a zero on its diagonal, so that there is no density.
    pub fn is_singular(&self) -> bool {
        (0..D).any(|i| self.factor()[i][i] == 0.0)
    }

    /// Moves the mean to the nearest point of the ball of this radius around the origin.
    ///
    /// # Errors
    /// If `radius` is negative or NaN.
    pub fn project_mean(&self, radius: f32) -> Result<Self, GeometryError> {
        GeometryError::unless(radius >= 0.0, "radius", "[0, inf]")?;
        let mean = linalg::project_on_ball(*self.mean(), radius).ok_or(GeometryError::NotFinite)?;
        self.with_mean(mean)
    }
}

impl<const D: usize> core::fmt::Debug for Gaussian<D> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Gaussian")
            .field("mean", self.mean())
            .field("factor", self.factor())
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl<const D: usize> defmt::Format for Gaussian<D> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Gaussian {{ mean: {}, factor: {} }}", self.mean(), self.factor());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_a_covariance_is_refused_in_any_unit() {
        for unit in [1e-20, 1.0, 1e20] {
            let read = |rows: [[f32; 2]; 2]| {
                Gaussian::from_covariance([0.0; 2], rows.map(|row| row.map(|entry| entry * unit)))
            };
            assert_eq!(read([[1.0, 2.0], [2.0, 1.0]]), Err(GeometryError::NotPositive));
            assert_eq!(read([[1.0, 0.5], [0.0, 1.0]]), Err(GeometryError::NotSymmetric));
            assert_eq!(read([[1.0, 1.0001], [1.0001, 1.0]]), Err(GeometryError::NotPositive));
            assert_eq!(read([[0.0, 1e-9], [1e-9, 1.0]]), Err(GeometryError::NotPositive));
            assert_eq!(read([[1.0, 0.0], [0.0, -1e-9]]), Err(GeometryError::NotPositive));
            // Negative at the level of rounding only.
            assert!(read([[1.0, 1.0000002], [1.0000002, 1.0]]).unwrap().is_singular());
        }
    }

    #[test]
    fn an_entry_that_is_not_finite_is_refused() {
        for x in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let matrix = [[2.0, 1.0, 0.5], [1.0, x, 1.0], [0.5, 1.0, 4.0]];
            assert_eq!(Gaussian::from_covariance([0.0; 3], matrix), Err(GeometryError::NotFinite));
            assert_eq!(Gaussian::from_factor([0.0; 3], matrix), Err(GeometryError::NotFinite));
            assert_eq!(Gaussian::point([0.0, x, 0.0]), Err(GeometryError::NotFinite));
            assert_eq!(Gaussian::isotropic([0.0, x, 0.0], 1.0), Err(GeometryError::NotFinite));
            assert!(Gaussian::isotropic([0.0; 3], x).is_err());
        }
    }

    #[test]
    fn limits_out_of_range_are_refused_by_name() {
        let gaussian = Gaussian::<2>::standard();
        let message = |error: GeometryError| error.to_string();
        for bad in [-1.0, f32::NAN] {
            assert_eq!(
                message(gaussian.clip_eigenvalues(bad).unwrap_err()),
                "max_variance must be in [0, inf]"
            );
            assert_eq!(
                message(gaussian.project_mean(bad).unwrap_err()),
                "radius must be in [0, inf]"
            );
            assert!(GaussianClass::new(bad, 1.0, 1.0).is_err());
            assert!(GaussianClass::new(1.0, bad, 1.0).is_err());
            assert!(GaussianClass::new(1.0, 1.0, bad).is_err());
        }
        assert!(GaussianClass::new(0.0, 1.0, 1.0).is_err());
        assert!(GaussianClass::new(2.0, 1.0, 1.0).is_err());
        assert!(GaussianClass::new(1.0, f32::INFINITY, 1.0).is_err());
        assert_eq!(gaussian.clip_eigenvalues(f32::INFINITY), Ok(gaussian));
        assert_eq!(gaussian.clip_eigenvalues(0.0), Gaussian::point([0.0; 2]));
    }
}
