//! Forward-backward Gaussian variational inference (Diao, Balasubramanian, Chewi and Salim 2023).

use super::{Derivatives, Potential};
use crate::gaussian::{Gaussian, GeometryError};
use crate::linalg;
use crate::math::sqrt;

/// FB-GVI: a gradient step on the potential, then the exact proximal step on the entropy.
///
/// With `g` and `H` the means of `∇V` and `∇²V` under the present Gaussian, and `η` the step size:
///
/// ```text
/// μ ← μ − η g
/// Σ ← (I − ηH) Σ (I − ηH),  then each eigenvalue v ← (v + 2η + √(v (v + 4η))) / 2
/// ```
///
/// It needs no inverse and no clip, may start from a point mass, and keeps every eigenvalue at or
/// above `η`. If `a I ≤ ∇²V ≤ b I`, `η ≤ 1/b` and the means are exact, each step shrinks the
/// squared W2 to the best Gaussian by a factor of `exp(−a η)` or better.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ForwardBackward {
    pub(super) step_size: f32,
}

impl ForwardBackward {
    /// With the step size `η`.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] unless `step_size` is positive and finite.
    pub fn new(step_size: f32) -> Result<Self, GeometryError> {
        GeometryError::unless(step_size > 0.0 && step_size.is_finite(), "step_size", "(0, inf)")?;
        Ok(Self { step_size })
    }

    /// One step towards `potential`.
    ///
    /// # Errors
    /// As [`apply`](Self::apply).
    pub fn step<const D: usize>(
        &self,
        gaussian: &mut Gaussian<D>,
        potential: &(impl Potential<D> + ?Sized),
    ) -> Result<(), GeometryError> {
        self.apply(gaussian, &potential.mean_derivatives(gaussian))
    }

    /// One step from derivatives that the caller has averaged over `gaussian`.
    ///
    /// # Errors
    /// [`GeometryError::NotFinite`] or [`GeometryError::NoConvergence`]; `gaussian` is then
    /// unchanged.
    pub fn apply<const D: usize>(
        &self,
        gaussian: &mut Gaussian<D>,
        derivatives: &Derivatives<D>,
    ) -> Result<(), GeometryError> {
        let (mut mean, mut factor) = (*gaussian.mean(), *gaussian.factor());
        linalg::add_scaled(&mut mean, -self.step_size, &derivatives.gradient);
        let pull = linalg::product(&derivatives.hessian, &factor);
        for i in 0..D {
            linalg::add_scaled(&mut factor[i], -self.step_size, &pull[i]);
        }
        if !linalg::all_finite(factor.as_flattened()) {
            return Err(GeometryError::NotFinite);
        }
        // The root of the map on eigenvalues, which unlike that map is smooth at zero.
        let widen = |deviation: f32| {
            let half = 0.5 * deviation;
            half + sqrt(half * half + self.step_size)
        };
        *gaussian = Gaussian::from_reshaped_factor(mean, &factor, widen)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fb_gvi_survives_a_step_that_flattens_the_covariance() {
        let mut q = Gaussian::standard();
        let stiff = Derivatives { gradient: [0.0; 2], hessian: [[4.0, 0.0], [0.0, 4.0]] };
        ForwardBackward::new(0.25).unwrap().apply(&mut q, &stiff).unwrap();
        assert_eq!(Ok(q), Gaussian::isotropic([0.0; 2], 0.5));
    }
}
