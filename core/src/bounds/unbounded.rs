//! The paper's bounds for Gaussian posteriors on all of ℝᵈ: Theorem 8 on a ball that holds nearly
//! all of their mass, plus a term for the rest.

use super::ball::{Price, root};
use super::error::{Result, at_least_one, non_negative, require, rounded_up};
use super::{Ball, Gap, Sample};
use crate::gaussian::GaussianClass;
use crate::math::Interval;

/// The radius of the paper's assumption Rad for a sample of m items, rounded up:
///
/// `R = M + max(1, √(2β max(r, 1 + d/2)))`, with `r = d ln(d √(β / πα)) + 2 ln m`.
///
/// # Errors
/// If `size` or `dimension` is 0.
pub fn radius(size: u64, dimension: u32, class: GaussianClass) -> Result<f32> {
    let (m, d) = (at_least_one(size, "size")?, at_least_one(dimension.into(), "dimension")?);
    let beta = Interval::exact(class.max_variance());
    let log_spread =
        (beta.ln() - Interval::exact(class.min_variance()).ln() - Interval::PI.ln()) / 2.0;
    let r = (d * (d.ln() + log_spread) + m.ln() * 2.0).max(d / 2.0 + 1.0);
    rounded_up((beta * r * 2.0).sqrt().max(1.0) + class.max_mean_norm())
}

/// The paper's Lemma 21: for k = 0, 1 and 2, `(M + 1)ᵏ β √(2β) / m` bounds the mean of `|h|ᵏ` over
/// the part of a Gaussian of the class that lies beyond [`radius`].
///
/// # Errors
/// If `size` is below 100 (the lemma is false for some smaller samples), or `dimension` is not
/// from 1 to 1000.
pub fn lemma_21(size: u64, dimension: u32, class: GaussianClass) -> Result<[f32; 3]> {
    // The lemma is not about chance, so any δ will do.
    let Cut { reach, tail, .. } = Cut::new(Sample::new(size, 0.5)?, dimension, class)?;
    let mass = tail * root_two();
    Ok([rounded_up(mass)?, rounded_up(mass * reach)?, rounded_up(mass * reach * reach)?])
}

/// The paper's Theorem 9, for a `lipschitz` loss in `[0, 1]` and a posterior in `class`:
///
/// `|gap| ≤ 2β^1.5/m +` [`theorem_8`](super::theorem_8) on the ball of [`radius`], with
/// `2 (M + 1) β^1.5 / m` added to `distance`, which bounds W1 from the posterior to the prior.
///
/// # Errors
/// As [`lemma_21`], or if an input is negative or not finite.
pub fn theorem_9(
    sample: Sample,
    dimension: u32,
    class: GaussianClass,
    lipschitz: f32,
    distance: f32,
) -> Result<Gap> {
    let cut = Cut::new(sample, dimension, class)?;
    let k = non_negative(lipschitz, "lipschitz")?;
    Gap::two_sided(cut.inside(Price::Theorem8, k, Interval::ONE, distance)? + cut.tail * 2.0)
}

/// The paper's Corollary 10: as [`theorem_9`], for a `lipschitz` loss with no upper limit.
///
/// The loss is never negative, and at most `loss_at_zero` for the predictor 0.
///
/// # Errors
/// As [`theorem_9`].
pub fn corollary_10(
    sample: Sample,
    dimension: u32,
    class: GaussianClass,
    lipschitz: f32,
    loss_at_zero: f32,
    distance: f32,
) -> Result<Gap> {
    let cut = Cut::new(sample, dimension, class)?;
    let k = non_negative(lipschitz, "lipschitz")?;
    let range = non_negative(loss_at_zero, "loss_at_zero")? + k * cut.ball.radius() * 2.0;
    let outside = cut.tail * cut.reach * k * root_two() * 2.0;
    Gap::two_sided(cut.inside(Price::Equation5, k, range, distance)? + outside)
}

/// The paper's Theorem 11: as [`theorem_9`], for a smooth loss in `[0, 1]`, convex or not.
///
/// The gradient's Lipschitz constant is `smoothness`, and its norm at the predictor 0 is at most
/// `gradient_at_zero`.
///
/// # Errors
/// As [`theorem_9`].
pub fn theorem_11(
    sample: Sample,
    dimension: u32,
    class: GaussianClass,
    smoothness: f32,
    gradient_at_zero: f32,
    distance: f32,
) -> Result<Gap> {
    let cut = Cut::new(sample, dimension, class)?;
    let k = cut.steepest(smoothness, gradient_at_zero)?;
    let outside = cut.tail * root_two() * 2.0;
    Gap::two_sided(cut.inside(Price::Theorem8, k, Interval::ONE, distance)? + outside)
}

/// The paper's Corollary 12: as [`theorem_11`], for a smooth convex loss with no upper limit.
///
/// The loss is never negative, and at most `loss_at_zero` for the predictor 0.
///
/// # Errors
/// As [`theorem_9`].
pub fn corollary_12(
    sample: Sample,
    dimension: u32,
    class: GaussianClass,
    smoothness: f32,
    gradient_at_zero: f32,
    loss_at_zero: f32,
    distance: f32,
) -> Result<Gap> {
    let cut = Cut::new(sample, dimension, class)?;
    let k = cut.steepest(smoothness, gradient_at_zero)?;
    let range = non_negative(loss_at_zero, "loss_at_zero")? + k * cut.ball.radius();
    let outside = cut.tail * cut.reach * (k + cut.reach * smoothness / 2.0);
    Gap::two_sided(cut.inside(Price::Equation4, k, range, distance)? + outside)
}

fn root_two() -> Interval {
    Interval::exact(2.0).sqrt()
}

/// A class cut off at the radius of Rad, where Lemma 21 is proved.
struct Cut {
    sample: Sample,
    ball: Ball,
    /// `M + 1`.
    reach: Interval,
    /// `β^1.5 / m`.
    tail: Interval,
}

impl Cut {
    fn new(sample: Sample, dimension: u32, class: GaussianClass) -> Result<Self> {
        require((1..=1000).contains(&dimension), "dimension", "from 1 to 1000")?;
        let beta = Interval::exact(class.max_variance());
        Ok(Self {
            sample: sample.at_least(100)?,
            ball: Ball::new(dimension, radius(sample.size(), dimension, class)?)?,
            reach: Interval::ONE + class.max_mean_norm(),
            tail: beta.sqrt() * beta / sample.m(),
        })
    }

    /// The Lipschitz constant, on the ball, of a smooth loss.
    fn steepest(&self, smoothness: f32, gradient_at_zero: f32) -> Result<Interval> {
        let growth = non_negative(smoothness, "smoothness")? * self.ball.radius();
        Ok(non_negative(gradient_at_zero, "gradient_at_zero")? + growth)
    }

    /// The gap of the posterior's projection on the ball.
    fn inside(
        &self,
        price: Price,
        k: Interval,
        range: Interval,
        distance: f32,
    ) -> Result<Interval> {
        let distance = non_negative(distance, "distance")? + self.tail * self.reach * 2.0;
        root(self.sample, self.ball, price, k, range, distance)
    }
}

#[cfg(test)]
mod tests {

    /// The one numerical step in the proof of Lemma 21 that `docs/theory/bounds.md` gives.
    #[test]
    fn the_gaussian_tail_is_small_enough_from_100_samples_in_every_dimension_allowed() {
        for d in (1..=1000).map(f64::from) {
            let log_ratio = (d / std::f64::consts::PI.sqrt()).ln();
            let u = d * log_ratio + 2.0 * 100f64.ln();
            let above = 1.5 * 2f64.ln() + (d + 3.0) / 2.0 * u.ln() - u / 2.0 - d / 2.0 * log_ratio;
            let below = (u - d / 2.0).ln() + libm::lgamma(d / 2.0);
            assert!(u > d + 3.0 && (above - below).exp() < 0.9, "d = {d}");
        }
    }
}
