//! Bounds measured from the Gibbs posterior.

use super::{Class, corollary_10};

/// A convex loss that is never negative, and its weight in the Gibbs posterior.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GibbsLoss {
    /// Its Lipschitz constant in the predictor.
    pub lipschitz: f64,
    /// The greatest loss of the predictor 0.
    pub loss_at_zero: f64,
    /// The inverse temperature.
    pub weight: f64,
}

/// A run of Algorithm 1, in the units where the potential's Hessian is at most I.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Descent {
    /// The number of parameters.
    pub dimension: u32,
    /// The least eigenvalue of the Hessian.
    pub convexity: f64,
    /// The size of a step.
    pub step: f64,
    /// The number of steps.
    pub steps: u64,
    /// W2 from the first Gaussian to the best one.
    pub start_distance: f64,
}

/// W2 from the sample's Gibbs posterior to the population's.
pub fn gibbs_shift(m: u64, delta: f64, loss: GibbsLoss, beta: f64) -> f64 {
    beta * loss.weight * loss.lipschitz * (1.0 + (-2.0 * delta.ln()).sqrt()) / (m as f64).sqrt()
}

/// The gap of the repaired Theorem 13; `w` is the distance to the Gibbs posterior.
pub fn theorem_13(m: u64, delta: f64, class: Class, loss: GibbsLoss, w: f64) -> f64 {
    let shift = gibbs_shift(m, delta / 2.0, loss, class.beta);
    corollary_10(m, delta / 2.0, class, loss.lipschitz, loss.loss_at_zero, w + shift)
}

/// Theorem 14's limit on the expected square of W2 to the best Gaussian.
pub fn theorem_14(descent: Descent) -> f64 {
    let Descent { dimension, convexity: a, step, steps, start_distance } = descent;
    (-a * steps as f64 * step).exp() * start_distance.powi(2)
        + 36.0 * f64::from(dimension) * step / (a * a)
}

/// W2 from the result of Algorithm 1 to the Gibbs posterior, in the rescaled units.
pub fn gibbs_distance(descent: Descent, delta: f64) -> f64 {
    let (d, a) = (f64::from(descent.dimension), descent.convexity);
    (theorem_14(descent) / delta).sqrt() + (-d * a.ln() / a).sqrt()
}

/// The gap of the repaired Theorem 16; `curvature` bounds the Hessian before rescaling.
pub fn theorem_16(
    m: u64,
    delta: f64,
    descent: Descent,
    curvature: f64,
    mean_limit: f64,
    loss: GibbsLoss,
) -> f64 {
    let (dimension, a, b) = (descent.dimension, descent.convexity, curvature);
    let class = Class { dimension, alpha: a / (9.0 * b), beta: 1.0 / (a * b), mean_limit };
    theorem_13(m, delta / 2.0, class, loss, gibbs_distance(descent, delta / 2.0) / b.sqrt())
}
