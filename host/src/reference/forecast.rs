//! The forecast certificate, in the formulas of `docs/reference/certify.md`.
#![cfg(any(feature = "cli", feature = "proptest"))]

use nalgebra::{DMatrix, DVector};

use super::bounds::{self, Class};
use super::tail;

/// An error counts as at most this many tolerances.
pub const CAP: f64 = 2.0;
/// Times the dimension, the most that a row's `|ψ|²` counts for where the leverage is capped.
pub const MAX_LEVERAGE: f64 = 9.0;
/// The prior is `w ~ N(0, PRIOR_DEVIATION² I)`.
const PRIOR_DEVIATION: f64 = 0.1f32 as f64;

/// `θ ~ N(parameters, tolerance² · basis · factor · factorᵀ · basisᵀ)`, against the prior
/// `θ = centre + tolerance · basis · w`.
pub struct Posterior {
    tolerance: f64,
    parameters: Vec<f64>,
    basis: DMatrix<f64>,
    factor: DMatrix<f64>,
    /// `basis · factor`.
    root: DMatrix<f64>,
    /// The `w` of the parameters.
    shift: DVector<f64>,
}

/// Mean losses over some windows. Errors are capped, and in tolerances.
#[derive(Debug, Clone, Copy, Default)]
pub struct Losses {
    pub windows: u64,
    pub miss: f64,
    pub drawn_miss: f64,
    pub error: f64,
    /// Jensen's bound on the drawn forecast's error.
    pub drawn_error: f64,
}

/// How fast the mean error over all windows can grow as `w` moves.
#[derive(Debug, Clone, Copy)]
pub struct Lipschitz {
    /// K, whose square is at least the mean of `|ψ|²`.
    pub total: f64,
    /// K₁, along any one direction.
    pub directional: f64,
}

impl Posterior {
    /// `None` unless the sizes agree and the basis is upper triangular and regular.
    pub fn new(
        tolerance: f64,
        parameters: &[f64],
        centre: &[f64],
        basis: &[impl AsRef<[f64]>],
        factor: &[impl AsRef<[f64]>],
    ) -> Option<Self> {
        let d = parameters.len();
        let (basis, factor) = (square(basis, d)?, square(factor, d)?);
        if centre.len() != d || basis != basis.upper_triangle() || factor != factor.lower_triangle()
        {
            return None;
        }
        let offset = DVector::from_fn(d, |i, _| (parameters[i] - centre[i]) / tolerance);
        let shift = basis.solve_upper_triangular(&offset)?;
        Some(Self {
            tolerance,
            parameters: parameters.to_vec(),
            root: &basis * &factor,
            basis,
            factor,
            shift,
        })
    }

    pub fn dimension(&self) -> usize {
        self.parameters.len()
    }

    /// The deployed forecast's error on a row (features, then change), in the state's unit.
    pub fn error(&self, row: &[f64]) -> f64 {
        row[self.dimension()] - self.parameters.iter().zip(row).map(|(a, b)| a * b).sum::<f64>()
    }

    /// The losses of one row.
    pub fn losses(&self, row: &[f64]) -> Losses {
        let error = self.error(row).abs() / self.tolerance;
        let columns = self.root.as_slice().chunks(self.dimension());
        let along = |column: &[f64]| column.iter().zip(row).map(|(a, b)| a * b).sum::<f64>();
        let variance: f64 = columns.map(|column| along(column).powi(2)).sum();
        let miss = if error <= 1.0 { 0.0 } else { 1.0 };
        let beyond = |x: f64| tail_at_most(x / variance.sqrt());
        Losses {
            windows: 1,
            miss,
            drawn_miss: if variance > 0.0 && error.is_finite() {
                beyond(1.0 - error) + beyond(1.0 + error)
            } else {
                miss
            },
            error: error.min(CAP),
            drawn_error: (error * error + variance).sqrt().min(CAP),
        }
    }

    pub fn kl(&self) -> f64 {
        let spread = &self.factor / PRIOR_DEVIATION;
        let log_determinant: f64 = spread.diagonal().iter().map(|x| (x * x).ln()).sum();
        let shift = (self.shift.norm() / PRIOR_DEVIATION).powi(2);
        (spread.norm_squared() - self.dimension() as f64 - log_determinant + shift) / 2.0
    }

    /// The Wasserstein bound on the deployed forecast's mean capped error, in tolerances.
    pub fn error_bound(&self, sample: &Losses, lipschitz: f64, delta: f64) -> f64 {
        let gap = bounds::linear_w2(sample.windows, delta, lipschitz, CAP, self.shift.norm());
        // A NaN gives the cap.
        (sample.error + gap).min(CAP)
    }

    /// From the sums `gram = Σ φφᵀ` over so many windows.
    pub fn lipschitz(&self, gram: &[impl AsRef<[f64]>], windows: u64) -> Option<Lipschitz> {
        let (n, u) = (windows as f64, 2f64.powi(-24));
        let gram = square(gram, self.dimension())?;
        let sizes: Vec<f64> = gram.diagonal().iter().map(|a| (a / n + u.powi(4)).sqrt()).collect();
        let pad = (4.0 * u + 4.0 * n * u * u) * self.reach(&sizes).powi(2);
        let mean = self.basis.transpose() * gram * &self.basis / n;
        let gershgorin = mean.abs().column_sum().max();
        Some(Lipschitz {
            total: (mean.trace() + pad).sqrt(),
            directional: (gershgorin + pad).sqrt(),
        })
    }

    /// `|ψ|²` of a row.
    pub fn leverage(&self, row: &[f64]) -> f64 {
        self.basis.tr_mul(&DVector::from_column_slice(&row[..self.dimension()])).norm_squared()
    }

    /// How far `w` is from the mean at any parameters that f32 rounds to these.
    pub fn distance_at_least(&self, parameters: &[f64]) -> f64 {
        let d = self.dimension();
        let inverse = self.basis.solve_upper_triangular(&DMatrix::identity(d, d));
        let Some(inverse) = inverse else { return 0.0 };
        let other = DVector::from_column_slice(parameters) / self.tolerance;
        let offset = DVector::from_fn(d, |i, _| parameters[i] - self.parameters[i]);
        let shift = &inverse * offset / self.tolerance;
        // Each is θ + ε·(a row of the basis)·w, which takes d + 2 roundings.
        let size = other.abs() + self.basis.abs() * shift.abs() * (d + 2) as f64;
        (shift.norm() - f64::from(f32::EPSILON) * (inverse.abs() * size).norm()).max(0.0)
    }

    /// Theorem 9's bound on the drawn forecast's mean capped error, in tolerances, if it applies.
    pub fn theorem_9(&self, sample: &Losses, peaks: &[f64], delta: f64) -> Option<f64> {
        let (d, m) = (self.dimension(), sample.windows);
        let alpha = 0.1 / (10.8 * d as f64 * m as f64 + 100.0);
        let class = Class { dimension: d as u32, alpha, beta: 0.02, mean_limit: 8.0 };
        let deviations = self.factor.singular_values();
        let in_class = deviations.iter().all(|s| (class.alpha..=class.beta).contains(&(s * s)));
        let w2 = deviations.add_scalar(-PRIOR_DEVIATION).norm().hypot(self.shift.norm());
        (in_class && self.shift.norm() <= class.mean_limit && m >= 100 && peaks.len() == d).then(
            || {
                sample.drawn_error
                    + CAP * bounds::theorem_9(m, delta, class, self.reach(peaks) / CAP, w2)
            },
        )
    }

    fn reach(&self, sizes: &[f64]) -> f64 {
        self.basis.row_iter().zip(sizes).map(|(row, size)| size * row.norm()).sum()
    }
}

impl Losses {
    pub fn misses(&self) -> u64 {
        (self.miss * self.windows as f64).round() as u64
    }
}

/// The mean of single rows' losses.
impl FromIterator<Losses> for Losses {
    fn from_iter<I: IntoIterator<Item = Self>>(rows: I) -> Self {
        let mut mean = Self::default();
        for row in rows {
            mean.windows += 1;
            let weight = 1.0 / mean.windows as f64;
            mean.miss += weight * (row.miss - mean.miss);
            mean.drawn_miss += weight * (row.drawn_miss - mean.drawn_miss);
            mean.error += weight * (row.error - mean.error);
            mean.drawn_error += weight * (row.drawn_error - mean.drawn_error);
        }
        mean
    }
}

/// Most windows lie far out in the tail, where a bound will do and is much quicker.
fn tail_at_most(z: f64) -> f64 {
    if z > 9.0 { 1.2e-19 } else { tail(z) }
}

fn square(rows: &[impl AsRef<[f64]>], d: usize) -> Option<DMatrix<f64>> {
    let fits = d > 0 && rows.len() == d && rows.iter().all(|row| row.as_ref().len() == d);
    fits.then(|| DMatrix::from_fn(d, d, |i, j| rows[i].as_ref()[j]))
}
