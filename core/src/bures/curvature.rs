//! From limits on a potential's curvature to settings under which the optimisers converge.

use super::{BwSgd, ForwardBackward};
use crate::gaussian::{GaussianClass, GeometryError};
use crate::math::{Interval, ln};

/// Limits `lowest · I ≤ ∇²V ≤ highest · I` that hold everywhere.
///
/// The convergence theorems ask for `a I ≤ ∇²V ≤ I`. That is so in the coordinates
/// `u = √highest · h`, with `a = lowest / highest`. This type does the rescaling: every step size,
/// variance and distance that it takes or gives is in your own units `h`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Curvature {
    lowest: f32,
    highest: f32,
}

/// How to run [`BwSgd`] for a wanted accuracy.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Plan {
    /// For [`Curvature::bw_sgd`].
    pub step_size: f32,
    /// How many steps to take.
    pub steps: u64,
}

impl Curvature {
    /// For a potential of your own. [`Gibbs`](super::Gibbs) works out its limits itself.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] unless `1e-30 ≤ lowest ≤ highest ≤ 1e30`.
    pub fn new(lowest: f32, highest: f32) -> Result<Self, GeometryError> {
        GeometryError::unless(lowest >= 1e-30, "the lowest curvature", "[1e-30, 1e30]")?;
        let ordered = (lowest..=1e30).contains(&highest);
        GeometryError::unless(ordered, "the highest curvature", "[the lowest, 1e30]")?;
        Ok(Self { lowest, highest })
    }

    /// The lower limit.
    pub const fn lowest(&self) -> f32 {
        self.lowest
    }

    /// The upper limit.
    pub const fn highest(&self) -> f32 {
        self.highest
    }

    /// The theorems' `a`, rounded down.
    pub fn ratio(&self) -> f32 {
        (self.lowest / self.highest).next_down().max(0.0)
    }

    /// FB-GVI with the longest step that its guarantee allows, `1 / highest`.
    pub fn forward_backward(&self) -> ForwardBackward {
        ForwardBackward { step_size: (1.0 / self.highest).next_down() }
    }

    /// Algorithm 1 with its eigenvalues clipped at `1 / lowest`. Theorem 14 covers it if
    /// `step_size` comes from [`plan`](Self::plan) and the optimum's mean is within
    /// `max_mean_norm`. Steps up to about `0.02 / highest` tend to work too, and far sooner.
    ///
    /// # Errors
    /// As [`BwSgd::new`].
    pub fn bw_sgd(&self, step_size: f32, max_mean_norm: f32) -> Result<BwSgd, GeometryError> {
        BwSgd::new(step_size, 1.0 / self.lowest, max_mean_norm)
    }

    /// Lemma 15's limits: variances from `a / (9 highest)` to `1 / lowest`. A planned run must
    /// start in this class, and then stays in it but for rounding.
    ///
    /// # Errors
    /// As [`GaussianClass::new`].
    pub fn class(&self, max_mean_norm: f32) -> Result<GaussianClass, GeometryError> {
        GaussianClass::new(self.ratio() / (9.0 * self.highest), 1.0 / self.lowest, max_mean_norm)
    }

    /// The step size and step count that bring Algorithm 1 within `accuracy` of the best Gaussian,
    /// in root mean square W2 over its draws, from at most `start_distance` away.
    ///
    /// This solves Theorem 14, `E W2² ≤ exp(−a N η) W₀² + 36 d η / a²` for `η ≤ a²/60`, for nearly
    /// the least `N`. It is a statement about exact arithmetic, and a cautious one. Once
    /// `step_size · lowest` nears 1e-7, rounding to `f32` swamps the steps.
    ///
    /// # Errors
    /// [`GeometryError::Domain`] if an argument is out of range or 2⁶³ steps would not do.
    pub fn plan(
        &self,
        dimension: u32,
        start_distance: f32,
        accuracy: f32,
    ) -> Result<Plan, GeometryError> {
        GeometryError::unless(dimension > 0, "dimension", "[1, 2^32)")?;
        let known = start_distance >= 0.0 && start_distance.is_finite();
        GeometryError::unless(known, "start_distance", "[0, inf)")?;
        GeometryError::unless(accuracy > 0.0 && accuracy.is_finite(), "accuracy", "(0, inf)")?;
        self.solve(dimension, start_distance, accuracy).ok_or(GeometryError::Domain {
            input: "accuracy",
            allowed: "the range that 2^63 steps can reach",
        })
    }

    fn solve(&self, dimension: u32, start_distance: f32, accuracy: f32) -> Option<Plan> {
        let ratio_squared = Interval::exact(self.ratio()).square();
        let longest = (ratio_squared / 60.0 / self.highest).lower().filter(|&step| step > 0.0)?;
        if start_distance <= accuracy {
            return Some(Plan { step_size: longest, steps: 0 });
        }
        let log_gain = (Interval::exact(start_distance) / accuracy).ln() * 2.0;
        // N is least where the noise takes the share x/(1 + x) of the error, x = gain + ln(1 + x).
        let gain = log_gain.upper()?;
        let odds = (0..8).fold(1.0, |odds, _| gain + ln(1.0 + odds));
        let noise_per_step =
            Interval::count(dimension.into()) * 36.0 / ratio_squared / accuracy / accuracy;
        let step_size = longest.min(odds / (1.0 + odds) / noise_per_step.upper()?);
        let log_rest = (Interval::ONE - noise_per_step * step_size).ln();
        let steps = ((log_gain - log_rest) / step_size / self.lowest).upper()?;
        (steps < (1u64 << 63) as f32).then(|| Plan { step_size, steps: steps as u64 + 1 })
    }
}
