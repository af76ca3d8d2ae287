//! The optimisers' steps, the Gibbs potential and the planner in f64, written on covariances.
//!
//! Matrices go in and out by rows. A function panics if the dimensions of its arguments differ.

use sdecert_core::bures::{self as device, Loss};

use super::gaussian::{Gaussian, Matrix, Vector, rows, spectral, square_matrix};

/// The gradient and the Hessian of a potential.
#[derive(Debug, Clone, PartialEq)]
pub struct Derivatives {
    /// `∇V`.
    pub gradient: Vec<f64>,
    /// `∇²V`.
    pub hessian: Vec<Vec<f64>>,
}

impl<const D: usize> From<&device::Derivatives<D>> for Derivatives {
    fn from(derivatives: &device::Derivatives<D>) -> Self {
        let widen = |row: &[f32; D]| row.map(f64::from).to_vec();
        Self {
            gradient: widen(&derivatives.gradient),
            hessian: derivatives.hessian.iter().map(widen).collect(),
        }
    }
}

impl Derivatives {
    /// The mean after a gradient step, and `I − η H`.
    fn descend(&self, from: &Gaussian, step_size: f64) -> Option<(Vector, Matrix)> {
        let (d, hessian) = (self.gradient.len(), square_matrix(&self.hessian)?);
        let mean = &from.mean - Vector::from_column_slice(&self.gradient) * step_size;
        let finite = mean.iter().all(|value| value.is_finite());
        finite.then(|| (mean, Matrix::identity(d, d) - hessian * step_size))
    }
}

/// One step of Algorithm 1. `None` if `from` is singular or a derivative is not finite.
pub fn bw_sgd_step(
    from: &Gaussian,
    derivatives: &Derivatives,
    step_size: f64,
    max_variance: f64,
    max_mean_norm: f64,
) -> Option<Gaussian> {
    let (mean, contraction) = derivatives.descend(from, step_size)?;
    let map = contraction + from.precision()? * step_size;
    let moved = Gaussian::from_moments(mean, &(&map * from.covariance_matrix() * map.transpose()));
    Some(moved.clamp_eigenvalues(0.0, max_variance).project_mean(max_mean_norm))
}

/// One step of FB-GVI. `None` if a derivative is not finite.
pub fn forward_backward_step(
    from: &Gaussian,
    derivatives: &Derivatives,
    step_size: f64,
) -> Option<Gaussian> {
    let (mean, map) = derivatives.descend(from, step_size)?;
    let widen = |v: f64| (v + 2.0 * step_size + (v * (v + 4.0 * step_size)).sqrt()) / 2.0;
    let covariance = spectral(&(&map * from.covariance_matrix() * map.transpose()), widen);
    Some(Gaussian::from_moments(mean, &covariance))
}

/// The fewest steps of this size after which Theorem 14 promises a root mean square W2 of at most
/// `accuracy`, where `curvature` holds the lowest and the highest. `None` if it never does.
pub fn planned_steps(
    curvature: [f64; 2],
    dimension: u32,
    start_distance: f64,
    accuracy: f64,
    step_size: f64,
) -> Option<f64> {
    // The theorem speaks of the coordinates in which the highest curvature is 1.
    let [lowest, highest] = curvature;
    let (a, eta) = (lowest / highest, step_size * highest);
    let (start, wanted) = (start_distance.powi(2) * highest, accuracy.powi(2) * highest);
    let room = wanted - 36.0 * f64::from(dimension) * eta / (a * a);
    (eta <= a * a / 60.0 && room > 0.0).then(|| ((start / room).ln() / (a * eta)).ceil().max(0.0))
}

/// The potential `V(h) = c · (mean loss of h on the sample) − ln prior(h)`.
#[derive(Debug, Clone)]
pub struct Gibbs {
    loss: Loss,
    sample: Vec<(Vector, f64)>,
    inverse_temperature: f64,
    prior_mean: Vector,
    prior_precision: Matrix,
}

impl Gibbs {
    /// `None` if the sample is empty, its lengths differ or the prior is singular.
    pub fn new(
        loss: Loss,
        features: &[impl AsRef<[f64]>],
        targets: &[f64],
        inverse_temperature: f64,
        prior: &Gaussian,
    ) -> Option<Self> {
        if targets.is_empty() || features.len() != targets.len() {
            return None;
        }
        let features = features.iter().map(|row| Vector::from_column_slice(row.as_ref()));
        Some(Self {
            loss,
            sample: features.zip(targets.iter().copied()).collect(),
            inverse_temperature,
            prior_mean: prior.mean.clone(),
            prior_precision: prior.precision()?,
        })
    }

    /// The derivatives at one point.
    pub fn derivatives(&self, at: &[f64]) -> Derivatives {
        let at = Vector::from_column_slice(at);
        self.total(&at, |feature, target| loss_derivatives(self.loss, feature.dot(&at), target))
    }

    /// Their means under a Gaussian, by the trapezoid rule on 161 nodes in each prediction. That is
    /// all but exact while a prediction's deviation is at most a few times the width of the loss.
    pub fn mean_derivatives(&self, under: &Gaussian) -> Derivatives {
        const SPACING: f64 = 0.1;
        let covariance = under.covariance_matrix();
        self.total(&under.mean, |feature, target| {
            let centre = feature.dot(&under.mean);
            let deviation = feature.dot(&(&covariance * feature)).max(0.0).sqrt();
            (-80..=80).map(|node| f64::from(node) * SPACING).fold((0.0, 0.0), |sum, z| {
                let weight = SPACING * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
                let (slope, bend) = loss_derivatives(self.loss, centre + deviation * z, target);
                (sum.0 + weight * slope, sum.1 + weight * bend)
            })
        })
    }

    fn total(&self, at: &Vector, of_row: impl Fn(&Vector, f64) -> (f64, f64)) -> Derivatives {
        let weight = self.inverse_temperature / self.sample.len() as f64;
        let mut gradient = &self.prior_precision * (at - &self.prior_mean);
        let mut hessian = self.prior_precision.clone();
        for (feature, target) in &self.sample {
            let (slope, bend) = of_row(feature, *target);
            gradient += feature * (weight * slope);
            hessian += feature * feature.transpose() * (weight * bend);
        }
        Derivatives { gradient: gradient.as_slice().to_vec(), hessian: rows(&hessian) }
    }
}

/// The first and second derivatives of the loss in the prediction.
fn loss_derivatives(loss: Loss, prediction: f64, target: f64) -> (f64, f64) {
    match loss {
        Loss::PseudoHuber { width } => {
            let (width, error) = (f64::from(width), prediction - target);
            let radius = width.hypot(error);
            (error / (width * radius), width / radius.powi(3))
        }
        Loss::Logistic => {
            let wrong = 1.0 / (1.0 + (target * prediction).exp());
            (-target * wrong, wrong * (1.0 - wrong))
        }
        _ => (f64::NAN, f64::NAN),
    }
}
