//! Bures-Wasserstein SGD: Algorithm 1 of Haddouche and Guedj (2023), after Lambert et al. (2022).

use super::{Derivatives, Potential};
use crate::gaussian::{Gaussian, GeometryError};
use crate::linalg::{self, Matrix, unrolled};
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
    // The limits as the short cut tests them: finite, so that passing also rules out overflow.
    quick_variance: f32,
    quick_mean_square: f32,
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
            quick_variance: max_variance.min(1e30),
            quick_mean_square: (max_mean_norm * max_mean_norm).min(f32::MAX),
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
        let inside = linalg::dot(&mean, &mean) < self.quick_mean_square;
        if !inside {
            mean = linalg::project_on_ball(mean, self.max_mean_norm)
                .ok_or(GeometryError::NotFinite)?;
        }
        match self.quick_factor(gaussian.factor(), &derivatives.hessian) {
            Some(factor) => *gaussian = Gaussian::from_valid(mean, factor),
            None => self.move_carefully(gaussian, mean, &derivatives.hessian)?,
        }
        Ok(())
    }

    /// The next factor by way of the covariance, where that is accurate. NaN fails every test here.
    #[cfg_attr(not(optimised_for_size), inline(always))]
    fn quick_factor<const D: usize>(
        &self,
        factor: &Matrix<D>,
        hessian: &Matrix<D>,
    ) -> Option<Matrix<D>> {
        // The columns of F L = L + η (L⁻ᵀ − H L), which is a square root of F Σ F.
        let mut axes = linalg::invert_lower(factor);
        unrolled!(for j in 0..D {
            for i in 0..D {
                let mut force = if i <= j { axes[j][i] } else { -0.0 };
                for k in j..D {
                    force -= hessian[i][k] * factor[k][j];
                }
                axes[j][i] = if i >= j { factor[i][j] } else { -0.0 } + self.step_size * force;
            }
        });
        let mut covariance = lower_covariance(&axes);
        if !linalg::eigenvalues_below(&covariance, self.quick_variance) {
            linalg::clip_moderately(&mut axes, linalg::trace(&covariance), self.quick_variance)?;
            covariance = lower_covariance(&axes);
        }
        linalg::well_conditioned_factor(&covariance)
    }

    /// The same by orthogonal transformations alone, at any scale and condition.
    #[cold]
    #[inline(never)]
    fn move_carefully<const D: usize>(
        &self,
        gaussian: &mut Gaussian<D>,
        mean: [f32; D],
        hessian: &Matrix<D>,
    ) -> Result<(), GeometryError> {
        if gaussian.is_singular() {
            return Err(GeometryError::Singular);
        }
        let mut moved = *gaussian.factor();
        let pull = linalg::product(hessian, &moved);
        let push = linalg::transpose(&linalg::invert_lower(&moved));
        for i in 0..D {
            linalg::add_scaled(
                &mut moved[i],
                self.step_size,
                &linalg::difference(&push[i], &pull[i]),
            );
        }
        *gaussian = Gaussian::from_factor(mean, moved)?.clip_eigenvalues(self.max_variance)?;
        Ok(())
    }
}

/// The lower triangle of `axesᵀ axes`.
#[cfg_attr(not(optimised_for_size), inline(always))]
fn lower_covariance<const D: usize>(axes: &Matrix<D>) -> Matrix<D> {
    let mut covariance = [[0.0; D]; D];
    unrolled!(for i in 0..D {
        for j in 0..i + 1 {
            covariance[i][j] = (0..D).map(|k| axes[k][i] * axes[k][j]).sum();
        }
    });
    covariance
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bures::ForwardBackward;
    use crate::testing::assert_close;

    #[test]
    fn algorithm_1_keeps_a_narrow_direction_that_the_covariance_would_lose() {
        let mut q = Gaussian::from_factor([0.0; 2], [[1.0, 0.0], [1.0, 1e-4]]).unwrap();
        let optimiser = BwSgd::new(1e-9, f32::INFINITY, f32::INFINITY).unwrap();
        optimiser.apply(&mut q, &Derivatives::ZERO).unwrap();
        // The narrow deviation σ = 1e-4 / √2 grows by η / σ, which is a fifth.
        assert_close(q.principal_axes().unwrap().deviations[1], 1.2e-4 / 2f64.sqrt(), 1e-8);
    }

    #[test]
    fn a_failed_step_leaves_the_gaussian_as_it_was() {
        let sgd = BwSgd::new(0.1, f32::INFINITY, f32::INFINITY).unwrap();
        let clipping = BwSgd::new(0.1, 1.0, 1.0).unwrap();
        let fb = ForwardBackward::new(0.1).unwrap();
        for bad in [f32::NAN, f32::INFINITY] {
            let [mut in_gradient, mut in_hessian, mut overflowing] = [Derivatives::<3>::ZERO; 3];
            in_gradient.gradient[1] = bad;
            in_hessian.hessian[0][2] = bad;
            overflowing.hessian[1][1] = 1e30;
            for derivatives in [in_gradient, in_hessian, overflowing] {
                let mut q = Gaussian::standard();
                assert_eq!(sgd.apply(&mut q, &derivatives), Err(GeometryError::NotFinite));
                assert_eq!(clipping.apply(&mut q, &derivatives), Err(GeometryError::NotFinite));
                assert_eq!(fb.apply(&mut q, &derivatives), Err(GeometryError::NotFinite));
                assert_eq!(q, Gaussian::standard());
            }
        }
        let mut point = Gaussian::point([1.0; 3]).unwrap();
        assert_eq!(sgd.apply(&mut point, &Derivatives::ZERO), Err(GeometryError::Singular));
    }
}
