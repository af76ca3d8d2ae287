//! The Gaussian moments of a quadratic drift, in closed form.

use super::probe::{AffineFit, Probe};
use crate::bures::Derivatives;
use crate::linalg::{Matrix, add_scaled, dot, product};
use crate::sde::{Adjoint, sandwich};

/// `value + slope · z + zᵀ hessian z / 2`, where `z` is the distance from the mean.
pub(super) struct Quadratic<const D: usize> {
    value: f32,
    slope: [f32; D],
    hessian: Matrix<D>,
}

impl<const D: usize> Quadratic<D> {
    /// The quadratic through `(D + 1)(D + 2)/2` values of a drift.
    pub fn through(probe: &mut Probe<'_, D>) -> Self {
        let (value, step) = (probe.beside(0, 0.0), probe.step);
        let (mut rise, mut slope, mut hessian) = ([0.0; D], [0.0; D], [[0.0; D]; D]);
        for i in 0..D {
            rise[i] = probe.beside(i, 1.0) - value;
            let fall = probe.beside(i, -1.0) - value;
            slope[i] = (rise[i] - fall) / (2.0 * step[i]);
            hessian[i][i] = (rise[i] + fall) / (step[i] * step[i]);
            for j in 0..i {
                let mut corner = probe.mean;
                corner[i] += step[i];
                corner[j] += step[j];
                let twist = probe.at(&corner) - value - rise[i] - rise[j];
                hessian[i][j] = twist / (step[i] * step[j]);
                hessian[j][i] = hessian[i][j];
            }
        }
        Self { value, slope, hessian }
    }

    /// Under a covariance `S`: `E f = value + tr(H S)/2`, and `tr((H S)²)/2` is unexplained.
    pub fn fit(&self, covariance: &Matrix<D>) -> AffineFit<D> {
        let bent = product(&self.hessian, covariance);
        let (mut mean, mut unexplained) = (self.value, 0.0);
        for i in 0..D {
            mean += 0.5 * bent[i][i];
            for j in 0..D {
                unexplained += 0.5 * bent[i][j] * bent[j][i];
            }
        }
        AffineFit { mean, slope: self.slope, unexplained }
    }

    pub fn add_curvature(
        &self,
        sum: &mut Derivatives<D>,
        state: usize,
        covariance: &Matrix<D>,
        adjoint: &Adjoint<D>,
    ) {
        let squared = sandwich(&self.hessian, covariance);
        for j in 0..D {
            sum.gradient[j] += dot(&self.hessian[j], &adjoint.spread[state]);
            add_scaled(&mut sum.hessian[j], adjoint.pull[state], &self.hessian[j]);
            add_scaled(&mut sum.hessian[j], adjoint.weights[state], &squared[j]);
        }
    }
}
