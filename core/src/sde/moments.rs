//! A mean and a covariance, and what a drift looks like under them.

use crate::linalg::{Matrix, add_scaled, dot, gram, identity, pivoted_root, times, transpose};

/// The first two moments of the states.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments<const D: usize> {
    /// The mean.
    pub mean: [f32; D],
    /// The covariance: symmetric, and positive semidefinite.
    pub covariance: [[f32; D]; D],
}

impl<const D: usize> Moments<D> {
    /// Independent states with these means and standard deviations.
    pub fn independent(mean: [f32; D], deviations: [f32; D]) -> Self {
        let mut covariance = [[0.0; D]; D];
        for i in 0..D {
            covariance[i][i] = deviations[i] * deviations[i];
        }
        Self { mean, covariance }
    }

    /// Kalman's update for `value = h · x + N(0, r)`, with the gain `K = S h/(hᵀ S h + r)`, in
    /// Joseph's form: `S ← (I − K hᵀ) S (I − K hᵀ)ᵀ + r K Kᵀ`.
    pub(crate) fn observe(&mut self, weights: &[f32; D], value: f32, variance: f32) {
        let spread = times(&self.covariance, weights);
        let total = dot(weights, &spread) + variance;
        let gain = spread.map(|entry| entry / total);
        let mut keep = identity();
        for i in 0..D {
            add_scaled(&mut keep[i], -gain[i], weights);
        }
        self.covariance = sandwich(&keep, &self.covariance);
        self.add_reading(&gain, value - dot(weights, &self.mean), variance);
    }

    /// The same through a root `S = L Lᵀ`: `S ← A Aᵀ + r K Kᵀ`, with `A = L − K hᵀ L`. A sum of
    /// squares is semidefinite even where `S` is singular and the reading removes nearly all of it.
    pub(super) fn observe_factored(&mut self, weights: &[f32; D], value: f32, variance: f32) {
        // A smaller share of a variance is what rounding leaves of a singular covariance.
        let mut root = pivoted_root(&mut self.covariance, 4.0 * f32::EPSILON);
        let seen = times(&transpose(&root), weights);
        let total = dot(&seen, &seen) + variance;
        let gain = times(&root, &seen).map(|entry| entry / total);
        for i in 0..D {
            add_scaled(&mut root[i], -gain[i], &seen);
        }
        self.covariance = gram(&root);
        self.add_reading(&gain, value - dot(weights, &self.mean), variance);
    }

    /// `m += K innovation` and `S += r K Kᵀ`.
    #[inline(always)]
    fn add_reading(&mut self, gain: &[f32; D], innovation: f32, variance: f32) {
        add_scaled(&mut self.mean, innovation, gain);
        for i in 0..D {
            for j in 0..D {
                self.covariance[i][j] += variance * (gain[i] * gain[j]);
            }
        }
    }
}

/// `A S Aᵀ` for a symmetric `S`, symmetric to the bit.
#[inline(never)]
pub(crate) fn sandwich<const D: usize>(a: &Matrix<D>, s: &Matrix<D>) -> Matrix<D> {
    let mut result = [[0.0; D]; D];
    for i in 0..D {
        let row = times(s, &a[i]);
        for j in 0..=i {
            result[i][j] = dot(&row, &a[j]);
            result[j][i] = result[i][j];
        }
    }
    result
}

/// The best linear fit to a drift `f` under a Gaussian law with mean `m`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Linearised<const D: usize> {
    /// `E f`.
    pub mean: [f32; D],
    /// `E ∂f/∂x`, by rows.
    pub jacobian: [[f32; D]; D],
    /// The mean square of each entry of `f(x) − mean − jacobian (x − m)`.
    pub unexplained: [f32; D],
    /// Whether all three are exact, rounding aside. Only then does a fit have a known KL.
    pub exact: bool,
}

impl<const D: usize> Linearised<D> {
    /// A result that you vouch is exact.
    pub const fn exact(mean: [f32; D], jacobian: [[f32; D]; D], unexplained: [f32; D]) -> Self {
        Self { mean, jacobian, unexplained, exact: true }
    }
}

/// How the cost of the rest of a path responds to `e`, the part of the drift that its linear fit
/// leaves out: by `e · (pull + Z (x − m)) + Σ weights e²/2`.
#[derive(Debug)]
pub struct Adjoint<const D: usize> {
    pub(crate) pull: [f32; D],
    /// `Z` times the covariance.
    pub(crate) spread: Matrix<D>,
    pub(crate) weights: [f32; D],
}
