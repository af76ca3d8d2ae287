//! Bures-Wasserstein SGD: Algorithm 1 of Haddouche and Guedj (2023), after Lambert et al. (2022).

use super::{Derivatives, Potential};
use crate::gaussian::{Gaussian, GeometryError, MAX_TRACE};
use crate::linalg::{self, Matrix};
use crate::random::Generator;

/// Algorithm 1: stochastic gradient descent in the Bures-Wasserstein geometry.
///
/// With `g` and `H` the gradient and Hessian of `V` at one draw, and `η` the step size:
///
/// ```text
/// μ ← μ − η g,  scaled back to `max_mean_norm` if it is longer
/// Σ ← F Σ F with F = I − η (H − Σ⁻¹),  then each eigenvalue cut to `max_variance`
/// ```
///
/// [`Curvature::plan`](super::Curvature::plan) gives settings under which it provably converges.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct BwSgd {
    step_size: f32,
    max_variance: f32,
    max_mean_norm: f32,
    // Below these two no limit binds and nothing has overflowed.
    max_trace: f32,
    max_mean_square: f32,
}

impl BwSgd {
    /// Either limit may be infinite.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] if a setting is out of range.
    pub fn new(
        step_size: f32,
        max_variance: f32,
        max_mean_norm: f32,
    ) -> Result<Self, GeometryError> {
        GeometryError::unless(step_size > 0.0 && step_size.is_finite(), "step_size", "(0, inf)")?;
        GeometryError::unless(max_variance > 0.0, "max_variance", "(0, inf]")?;
        GeometryError::unless(max_mean_norm >= 0.0, "max_mean_norm", "[0, inf]")?;
        Ok(Self {
            step_size,
            max_variance,
            max_mean_norm,
            max_trace: max_variance.min(MAX_TRACE),
            max_mean_square: (max_mean_norm * max_mean_norm).min(f32::MAX),
        })
    }

    /// One step towards `potential`, from one draw.
    ///
    /// # Errors
    /// As [`apply`](Self::apply).
    pub fn step<const D: usize>(
        &self,
        gaussian: &mut Gaussian<D>,
        potential: &(impl Potential<D> + ?Sized),
        generator: &mut Generator,
    ) -> Result<(), GeometryError> {
        self.apply(gaussian, &potential.derivatives(&gaussian.sample(generator)))
    }

    /// One step from the derivatives at a point that the caller has drawn from `gaussian`.
    ///
    /// # Errors
    /// [`GeometryError::Singular`], [`GeometryError::NotFinite`] or
    /// [`GeometryError::NoConvergence`]; `gaussian` is then unchanged.
    pub fn apply<const D: usize>(
        &self,
        gaussian: &mut Gaussian<D>,
        derivatives: &Derivatives<D>,
    ) -> Result<(), GeometryError> {
        let mut mean = *gaussian.mean();
        linalg::add_scaled(&mut mean, -self.step_size, &derivatives.gradient);
        let moved = self.moved_factor(gaussian.factor(), &derivatives.hessian);
        let covariance = linalg::gram(&moved);
        // NaN fails each of these tests, and so is left to the careful route.
        if linalg::dot(&mean, &mean) < self.max_mean_square
            && linalg::trace(&covariance) < self.max_trace
            && let Some(factor) = linalg::well_conditioned_factor(&covariance)
        {
            *gaussian = Gaussian::from_valid(mean, factor);
            return Ok(());
        }
        self.finish_carefully(gaussian, mean, moved)
    }

    /// `F L = L + η (L⁻ᵀ − H L)`, a square root of `F Σ F`.
    #[inline(always)]
    fn moved_factor<const D: usize>(&self, factor: &Matrix<D>, hessian: &Matrix<D>) -> Matrix<D> {
        let inverse = linalg::invert_lower(factor);
        let mut moved = [[0.0; D]; D];
        for j in 0..D {
            for i in 0..D {
                let mut force = if i <= j { inverse[j][i] } else { -0.0 };
                for k in j..D {
                    force -= hessian[i][k] * factor[k][j];
                }
                moved[i][j] = if i >= j { factor[i][j] } else { -0.0 } + self.step_size * force;
            }
        }
        moved
    }

    #[inline(never)]
    fn finish_carefully<const D: usize>(
        &self,
        gaussian: &mut Gaussian<D>,
        mut mean: [f32; D],
        moved: Matrix<D>,
    ) -> Result<(), GeometryError> {
        if gaussian.is_singular() {
            return Err(GeometryError::Singular);
        }
        let inside = linalg::dot(&mean, &mean) < self.max_mean_square;
        if !inside {
            mean = linalg::project_on_ball(mean, self.max_mean_norm)
                .ok_or(GeometryError::NotFinite)?;
        }
        *gaussian = Gaussian::from_clipped_factor(mean, &moved, self.max_variance)?;
        Ok(())
    }
}
