//! What the optimisers need to know of their target.

use crate::gaussian::Gaussian;
use crate::linalg;
use crate::math::sqrt;

/// The gradient and the Hessian of a potential, at a point or averaged over a Gaussian.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Derivatives<const D: usize> {
    /// `∇V`.
    pub gradient: [f32; D],
    /// `∇²V`, with both triangles filled.
    pub hessian: [[f32; D]; D],
}

impl<const D: usize> Derivatives<D> {
    /// Those of a constant, and the start of a sum.
    pub const ZERO: Self = Self { gradient: [0.0; D], hessian: [[0.0; D]; D] };

    pub(super) fn add_scaled(&mut self, weight: f32, term: &Self) {
        linalg::add_scaled(&mut self.gradient, weight, &term.gradient);
        for i in 0..D {
            linalg::add_scaled(&mut self.hessian[i], weight, &term.hessian[i]);
        }
    }
}

/// A potential `V`, which stands for the density proportional to `exp(−V)`.
pub trait Potential<const D: usize> {
    /// The derivatives at one point.
    fn derivatives(&self, at: &[f32; D]) -> Derivatives<D>;

    /// Their means under a Gaussian.
    ///
    /// By default, their average over the `2D` points `μ ± √D · (a column of L)`, which is exact
    /// when `V` is a polynomial of degree at most four.
    fn mean_derivatives(&self, under: &Gaussian<D>) -> Derivatives<D> {
        let mut mean = Derivatives::ZERO;
        for column in &linalg::transpose(under.factor()) {
            for sign in [1.0, -1.0] {
                let mut point = *under.mean();
                linalg::add_scaled(&mut point, sign * sqrt(D as f32), column);
                mean.add_scaled(0.5 / D as f32, &self.derivatives(&point));
            }
        }
        mean
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn the_default_means_are_exact_for_a_quartic() {
        /// `V = (x + y)⁴ / 4`.
        struct Quartic;
        impl Potential<2> for Quartic {
            fn derivatives(&self, &[x, y]: &[f32; 2]) -> Derivatives<2> {
                Derivatives {
                    gradient: [(x + y).powi(3); 2],
                    hessian: [[3.0 * (x + y).powi(2); 2]; 2],
                }
            }
        }
        // x + y has mean 3 and variance 7.
        let under = Gaussian::from_covariance([1.0, 2.0], [[2.0, 1.0], [1.0, 3.0]]).unwrap();
        let means = Quartic.mean_derivatives(&under);
        assert_close(means.gradient[0], 27.0 + 3.0 * 3.0 * 7.0, 1e-4);
        assert_close(means.hessian[0][1], 3.0 * (9.0 + 7.0), 1e-4);
    }
}
