//! Bures-Wasserstein SGD: Algorithm 1 of Haddouche and Guedj (2023), after Lambert et al. (2022).

use super::Derivatives;
use crate::gaussian::{Gaussian, GeometryError};
use crate::linalg;

/// Algorithm 1: stochastic gradient descent on KL(Q ‖ exp(−V)) in the Bures-Wasserstein geometry.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct BwSgd {
    step_size: f32,
    max_variance: f32,
    max_mean_norm: f32,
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
        Ok(Self { step_size, max_variance, max_mean_norm })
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
        if gaussian.is_singular() {
            return Err(GeometryError::Singular);
        }
        let (mut mean, mut factor) = (*gaussian.mean(), *gaussian.factor());
        linalg::add_scaled(&mut mean, -self.step_size, &derivatives.gradient);
        let pull = linalg::product(&derivatives.hessian, &factor);
        for (i, axis) in linalg::identity().iter().enumerate() {
            let push = linalg::solve_lower(gaussian.factor(), axis);
            linalg::add_scaled(
                &mut factor[i],
                self.step_size,
                &linalg::difference(&push, &pull[i]),
            );
        }
        let moved = Gaussian::from_factor(mean, factor)?;
        *gaussian = moved.clip_eigenvalues(self.max_variance)?.project_mean(self.max_mean_norm)?;
        Ok(())
    }
}
