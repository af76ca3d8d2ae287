//! Bounds measured from the Gibbs posterior, `exp(−c · empirical risk)` times a Gaussian prior.
//!
//! The paper's Theorems 13 and 16 are not established as printed, and leave constants open. Only
//! their repaired forms are here.

use super::error::{
    BoundError, Result, at_least_one, failure_chance, non_negative, positive, require,
    rounded_down, rounded_up,
};
use super::{Gap, Sample, corollary_10};
use crate::gaussian::GaussianClass;
use crate::math::Interval;

/// A convex loss that is never negative, and its weight in the Gibbs posterior.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct GibbsLoss {
    lipschitz: f32,
    loss_at_zero: f32,
    weight: f32,
}

impl GibbsLoss {
    /// `loss_at_zero` bounds the loss of the predictor 0. `weight` is c, the inverse temperature.
    ///
    /// # Errors
    /// If an input is negative or not finite.
    pub fn new(lipschitz: f32, loss_at_zero: f32, weight: f32) -> Result<Self> {
        non_negative(lipschitz, "lipschitz")?;
        non_negative(loss_at_zero, "loss_at_zero")?;
        non_negative(weight, "weight")?;
        Ok(Self { lipschitz, loss_at_zero, weight })
    }
}

/// W2 from the sample's Gibbs posterior to the population's, which no sample affects:
///
/// `κ = β c K (1 + √(2 ln(1/δ))) / √m`, where `beta` bounds the eigenvalues of the prior.
///
/// # Errors
/// If `beta` is not finite and above 0.
pub fn gibbs_shift(sample: Sample, loss: GibbsLoss, beta: f32) -> Result<f32> {
    let noise = ((sample.log_union(1.0) * 2.0).sqrt() + 1.0) / sample.m().sqrt();
    rounded_up(positive(beta, "beta")? * loss.weight * loss.lipschitz * noise)
}

/// The paper's Theorem 13, repaired: [`corollary_10`] at δ/2, with [`gibbs_shift`] at δ/2 added to
/// `distance`, which bounds W1 from the posterior to the sample's Gibbs posterior.
///
/// The posterior is in `class`, whose β must also bound the eigenvalues of the Gaussian prior.
///
/// # Errors
/// As [`corollary_10`].
pub fn theorem_13(
    sample: Sample,
    dimension: u32,
    class: GaussianClass,
    loss: GibbsLoss,
    distance: f32,
) -> Result<Gap> {
    let half = sample.halved()?;
    let shift = gibbs_shift(half, loss, class.max_variance())?;
    let distance = rounded_up(non_negative(distance, "distance")? + shift)?;
    corollary_10(half, dimension, class, loss.lipschitz, loss.loss_at_zero, distance)
}

/// A run of Algorithm 1 on a potential V, in the units where `a I ≤ Hess V ≤ I`.
///
/// The paper's assumption (A3) does not give those limits; rescaling does. The first covariance
/// must have its eigenvalues in `[a/9, 1/a]`, and the ball that the mean is kept in must hold the
/// mean of the best Gaussian.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Descent {
    dimension: u32,
    convexity: f32,
    step: f32,
    steps: u64,
    start_distance: f32,
}

impl Descent {
    /// `convexity` is a, and `start_distance` bounds W2 from the first Gaussian to the best one.
    ///
    /// # Errors
    /// If `step` is above [`largest_step`](Self::largest_step), or an input is outside its range.
    pub fn new(
        dimension: u32,
        convexity: f32,
        step: f32,
        steps: u64,
        start_distance: f32,
    ) -> Result<Self> {
        at_least_one(dimension.into(), "dimension")?;
        positive(step, "step")?;
        require(step <= Self::largest_step(convexity)?, "step", "below convexity^2 / 60")?;
        non_negative(start_distance, "start_distance")?;
        Ok(Self { dimension, convexity, step, steps, start_distance })
    }

    /// `a²/60`, rounded down: Theorem 14 covers no longer step.
    ///
    /// # Errors
    /// If `convexity` is not above 0 and at most 1.
    pub fn largest_step(convexity: f32) -> Result<f32> {
        require(convexity > 0.0 && convexity <= 1.0, "convexity", "above 0 and at most 1")?;
        rounded_down(Interval::exact(convexity).square() / 60.0)
    }

    fn d(self) -> Interval {
        Interval::count(self.dimension.into())
    }
}

/// The paper's Theorem 14 (Lambert et al. 2022, Theorem 4): after N steps of size η, the expected
/// *square* of W2 to the best Gaussian is at most `exp(−aNη) W₀² + 36 d η / a²`.
///
/// # Errors
/// If the result is too large for an `f32`.
pub fn theorem_14(descent: Descent) -> Result<f32> {
    let Descent { convexity: a, step, steps, start_distance, .. } = descent;
    let decay = (-(Interval::count(steps) * step * a) / 2.0).exp();
    rounded_up((decay * start_distance).square() + descent.d() * step / a / a * 36.0)
}

/// W2 from the result of Algorithm 1 to the Gibbs posterior, in the rescaled units, except with
/// chance `delta` over the algorithm's draws: `√(`[`theorem_14`]` / δ) + √(d ln(1/a) / a)`.
///
/// # Errors
/// If `delta` is not strictly between 0 and 1.
pub fn gibbs_distance(descent: Descent, delta: f32) -> Result<f32> {
    let to_best = Interval::exact(theorem_14(descent)?).sqrt() / failure_chance(delta)?.sqrt();
    let a = Interval::exact(descent.convexity);
    rounded_up(to_best + (descent.d() * -a.ln() / a).sqrt())
}

/// The paper's Theorem 16, repaired: the gap of Algorithm 1's result, known before it runs.
///
/// It is [`theorem_13`] at δ/2 on the class `(a/9b, 1/ab, M)`, with [`gibbs_distance`] at δ/2
/// divided by √b. `curvature`, b, bounds the Hessian of V for every possible sample, and
/// `mean_limit`, M, is in the predictor's own units. Once the result is known,
/// [`linear_w2`](super::linear_w2) or [`pac_bayes_kl`](super::pac_bayes_kl) is far tighter.
///
/// # Errors
/// As [`theorem_13`].
pub fn theorem_16(
    sample: Sample,
    descent: Descent,
    curvature: f32,
    mean_limit: f32,
    loss: GibbsLoss,
) -> Result<Gap> {
    let (a, b) = (Interval::exact(descent.convexity), positive(curvature, "curvature")?);
    non_negative(mean_limit, "mean_limit")?;
    let (alpha, beta) = (rounded_down(a / b / 9.0)?, rounded_up(Interval::ONE / a / b)?);
    let class = GaussianClass::new(alpha, beta, mean_limit).map_err(|_| BoundError::OutOfRange)?;
    let half = sample.halved()?;
    let distance = Interval::exact(gibbs_distance(descent, half.delta())?) / b.sqrt();
    theorem_13(half, descent.dimension, class, loss, rounded_up(distance)?)
}
