//! Gaussians in f64, by the textbook formulas on nalgebra's decompositions.
//!
//! Matrices go in and out by rows. A method panics if the dimensions of its arguments differ.
//!
//! ```
//! use sdecert::reference::gaussian::Gaussian as Reference;
//! use sdecert_core::gaussian::Gaussian;
//!
//! let p = Gaussian::from_covariance([0.0, 1.0], [[2.0, 1.0], [1.0, 3.0]])?;
//! let q = Gaussian::standard();
//! let exact = Reference::from(&p).w2(&Reference::from(&q));
//! assert!(f64::from(p.w2_upper(&q)?) >= exact);
//! # Ok::<(), sdecert_core::gaussian::GeometryError>(())
//! ```

use nalgebra::{DMatrix, DVector};
use sdecert_core::gaussian as device;

pub(super) type Matrix = DMatrix<f64>;
pub(super) type Vector = DVector<f64>;

/// A Gaussian of any dimension from 1 up, possibly singular.
#[derive(Debug, Clone, PartialEq)]
pub struct Gaussian {
    pub(super) mean: Vector,
    /// Any square root of the covariance.
    factor: Matrix,
}

/// Exact: the device's Gaussian is defined by its stored factor.
impl<const D: usize> From<&device::Gaussian<D>> for Gaussian {
    fn from(gaussian: &device::Gaussian<D>) -> Self {
        Self::widened(gaussian.mean(), gaussian.factor().as_flattened())
    }
}

impl Gaussian {
    /// With covariance `factor · factorᵀ`. `None` if the sizes differ or a value is not finite.
    pub fn from_factor(mean: &[f64], factor: &[impl AsRef<[f64]>]) -> Option<Self> {
        let factor = square_matrix(factor).filter(|factor| factor.nrows() == mean.len())?;
        let finite = mean.iter().all(|value| value.is_finite());
        finite.then(|| Self { mean: Vector::from_column_slice(mean), factor })
    }

    /// `None` as for [`from_factor`](Self::from_factor), and for a matrix that is not a covariance
    /// to within 1e-12 of its norm.
    pub fn from_covariance(mean: &[f64], covariance: &[impl AsRef<[f64]>]) -> Option<Self> {
        let Self { mean, factor: covariance } = Self::from_factor(mean, covariance)?;
        let gaussian = Self::from_moments(mean, &covariance);
        let misfit = (gaussian.covariance_matrix() - &covariance).norm();
        (misfit <= 1e-12 * covariance.norm()).then_some(gaussian)
    }

    fn widened(mean: &[f32], rows: &[f32]) -> Self {
        let d = mean.len();
        Self {
            mean: Vector::from_fn(d, |i, _| mean[i].into()),
            factor: Matrix::from_fn(d, d, |i, j| rows[i * d + j].into()),
        }
    }

    pub(super) fn from_moments(mean: Vector, covariance: &Matrix) -> Self {
        let cholesky = covariance.clone().cholesky().map(|cholesky| cholesky.unpack());
        Self { mean, factor: cholesky.unwrap_or_else(|| root(covariance)) }
    }

    /// The mean.
    pub fn mean(&self) -> &[f64] {
        self.mean.as_slice()
    }

    /// The covariance.
    pub fn covariance(&self) -> Vec<Vec<f64>> {
        rows(&self.covariance_matrix())
    }

    pub(super) fn covariance_matrix(&self) -> Matrix {
        &self.factor * self.factor.transpose()
    }

    /// The covariance's eigenvalues, largest first.
    pub fn eigenvalues(&self) -> Vec<f64> {
        self.factor.singular_values().iter().map(|deviation| deviation * deviation).collect()
    }

    /// The root of the covariance's trace, which is the Frobenius norm of every factor.
    pub fn spread(&self) -> f64 {
        self.factor.norm()
    }

    /// `μ + L noise`, which is a draw if `noise` is standard normal.
    pub fn sample(&self, noise: &[f64]) -> Vec<f64> {
        (&self.mean + &self.factor * Vector::from_column_slice(noise)).as_slice().to_vec()
    }

    /// The 2-Wasserstein distance.
    pub fn w2(&self, other: &Self) -> f64 {
        let aligned = (&self.factor - self.aligned_factor(other)).norm();
        // Every square root gives an upper bound, and this one is exact for equal covariances.
        let shape = aligned.min((&self.factor - &other.factor).norm());
        (&self.mean - &other.mean).norm().hypot(shape)
    }

    fn aligned_factor(&self, other: &Self) -> Matrix {
        &other.factor * polar_factor(other.factor.transpose() * &self.factor)
    }

    /// KL(self ‖ prior) in nats; infinite if either is singular.
    pub fn kl(&self, prior: &Self) -> f64 {
        let Some(whitening) = prior.inverse_factor() else { return f64::INFINITY };
        let shift = (&whitening * (&self.mean - &prior.mean)).norm_squared();
        let trace = (&whitening * &self.factor).norm_squared();
        let log_ratio = self.log_determinant() - prior.log_determinant();
        ((shift + (trace - self.mean.len() as f64 - log_ratio)) / 2.0).max(0.0)
    }

    /// Transposed, a lower triangular factor needs no elimination, and so keeps exact zeros.
    fn inverse_factor(&self) -> Option<Matrix> {
        Some(self.factor.transpose().lu().try_inverse()?.transpose())
    }

    fn log_determinant(&self) -> f64 {
        self.factor.transpose().lu().u().diagonal().iter().map(|pivot| 2.0 * pivot.abs().ln()).sum()
    }

    pub(super) fn precision(&self) -> Option<Matrix> {
        self.inverse_factor().map(|inverse| inverse.transpose() * inverse)
    }

    /// The `T` of the optimal map `x ↦ μ₂ + T (x − μ₁)`; `None` if `self` is singular.
    pub fn transport_to(&self, target: &Self) -> Option<Vec<Vec<f64>>> {
        Some(rows(&(self.aligned_factor(target) * self.inverse_factor()?)))
    }

    /// The point at `time`, from 0 to 1, on the geodesic to `end`.
    pub fn geodesic_to(&self, end: &Self, time: f64) -> Self {
        Self {
            mean: &self.mean * (1.0 - time) + &end.mean * time,
            factor: &self.factor * (1.0 - time) + self.aligned_factor(end) * time,
        }
    }

    /// The weighted barycentre, by iterating `S ← S^-½ (Σ w (S^½ Σₖ S^½)^½)² S^-½`. `None` if the
    /// weights are not a distribution up to scale, or the iterate is singular or does not settle.
    pub fn barycentre(members: &[(f64, Self)]) -> Option<Self> {
        let total: f64 = members.iter().map(|(weight, _)| weight).sum();
        if !(total > 0.0 && total.is_finite() && members.iter().all(|member| member.0 >= 0.0)) {
            return None;
        }
        let mean: Vector = members.iter().map(|(w, member)| &member.mean * (w / total)).sum();
        let mut centre = Matrix::identity(mean.len(), mean.len());
        for _ in 0..10_000 {
            let half = root(&centre);
            let pull = |member: &Self| root(&(&half * member.covariance_matrix() * &half));
            let pulls: Matrix = members.iter().map(|(w, member)| pull(member) * (w / total)).sum();
            let factor = half.lu().solve(&pulls)?;
            let next = &factor * factor.transpose();
            if (&next - &centre).norm() <= 1e-11 * next.norm() {
                return Some(Self { mean, factor });
            }
            centre = next;
        }
        None
    }

    /// With every eigenvalue of the covariance moved into `[min_variance, max_variance]`.
    pub fn clamp_eigenvalues(&self, min_variance: f64, max_variance: f64) -> Self {
        let deviation = |variance: f64| variance.max(min_variance).min(max_variance).sqrt();
        Self { mean: self.mean.clone(), factor: spectral(&self.covariance_matrix(), deviation) }
    }

    /// With the mean moved to the nearest point of the ball of this radius around the origin.
    pub fn project_mean(&self, radius: f64) -> Self {
        Self { mean: self.mean.cap_magnitude(radius), factor: self.factor.clone() }
    }

    /// Whether this Gaussian is a member of `class`.
    pub fn is_in(&self, class: &device::GaussianClass) -> bool {
        let allowed = f64::from(class.min_variance())..=f64::from(class.max_variance());
        self.mean.norm() <= f64::from(class.max_mean_norm())
            && self.eigenvalues().iter().all(|variance| allowed.contains(variance))
    }
}

/// `None` unless the rows are finite and make a square of some size.
pub(super) fn square_matrix(rows: &[impl AsRef<[f64]>]) -> Option<Matrix> {
    let d = rows.len();
    let fits = |row: &[f64]| row.len() == d && row.iter().all(|value| value.is_finite());
    (d > 0 && rows.iter().all(|row| fits(row.as_ref())))
        .then(|| Matrix::from_fn(d, d, |i, j| rows[i].as_ref()[j]))
}

pub(super) fn rows(matrix: &Matrix) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

/// `function` of a positive semidefinite matrix, through its eigenvalues.
pub(super) fn spectral(matrix: &Matrix, function: impl Fn(f64) -> f64) -> Matrix {
    let mut eigen = matrix.clone().symmetric_eigen();
    eigen.eigenvalues.apply(|value| *value = function(value.max(0.0)));
    eigen.recompose()
}

fn root(matrix: &Matrix) -> Matrix {
    spectral(matrix, f64::sqrt)
}

/// The nearest orthogonal matrix, by Halley's iteration, which inverts nothing ill-conditioned.
/// nalgebra's SVD would be shorter, but near singularity its vectors can be wrong in the fifth digit.
fn polar_factor(matrix: Matrix) -> Matrix {
    let d = matrix.nrows();
    let identity = Matrix::identity(d, d);
    let mut iterate = &matrix / matrix.amax().max(f64::MIN_POSITIVE);
    for round in 1..1000 {
        let gram = iterate.tr_mul(&iterate);
        let last = (&gram - &identity).norm() < 1e-6;
        let damping = (&identity + &gram * 3.0).cholesky().expect("at least the identity");
        iterate *= damping.solve(&(&identity * 3.0 + gram));
        if last {
            break;
        }
        // Small singular values triple each round, so any still left are zero. They may point
        // anywhere, and an arbitrary nudge lets them grow.
        if round % 50 == 0 {
            iterate +=
                Matrix::from_fn(d, d, |i, j| 1e-15 * (((round + i * d + j).pow(2)) as f64).sin());
        }
    }
    iterate
}
