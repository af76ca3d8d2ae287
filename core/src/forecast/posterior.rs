//! The fitted posterior, and how it does on one window, rounded against us.

use super::Row;
use super::frame::{Frame, norm};
use crate::gaussian::Gaussian;
use crate::linalg::dot;
use crate::math::{self, Interval};
use crate::stored::stored;

/// The prior is `w ~ N(0, PRIOR_DEVIATION² I)`.
pub const PRIOR_DEVIATION: f32 = 0.1;
/// Where the robust loss turns from quadratic to linear, in tolerances.
pub const KNEE: f32 = 0.5;

const U: f32 = f32::EPSILON / 2.0;
/// Covers the few roundings of a short formula.
const UP: f32 = 1.0 + 8.0 * U;
const DOWN: f32 = 1.0 - 8.0 * U;

/// A Gaussian over the parameters that is centred *exactly* on the deployed floats, so no claim
/// has to allow for their rounding.
#[derive(Debug, Clone, Copy)]
pub struct Posterior<const D: usize> {
    pub frame: Frame<D>,
    pub parameters: [f32; D],
    /// The law of `w` about those parameters: its mean is zero.
    pub spread: Gaussian<D>,
    pub tolerance: f32,
    /// Rounding moves a forecast's deviation by at most this much for each unit of a feature.
    slack: [f32; D],
}
stored!(Posterior<D> { frame, parameters, spread, tolerance, slack });

/// One window under a posterior. Sizes are in tolerances.
pub struct Score<const D: usize> {
    /// The whitened features.
    pub white: [f32; D],
    /// At least the size of the deployed forecast's error.
    pub error: f32,
    /// At least the standard deviation of a drawn forecast.
    pub deviation: f32,
    /// At least the chance that a drawn forecast misses.
    pub miss: f32,
}

impl<const D: usize> Posterior<D> {
    /// Deploys the mean of `fitted`, a Gaussian over `w`.
    pub fn new(frame: Frame<D>, fitted: &Gaussian<D>, tolerance: f32) -> Option<Self> {
        let mut parameters = frame.displacement(fitted.mean(), tolerance);
        // Two triangular products and a norm round at most 2.5 D + 2 times in a row.
        let rounding = norm(fitted.factor().as_flattened()) * ((4 * D + 8) as f32 * U);
        let mut slack = [0.0; D];
        for j in 0..D {
            parameters[j] += frame.centre[j];
            slack[j] = (rounding * norm(&frame.basis[j])).upper()?;
        }
        let spread = fitted.with_mean([0.0; D]).ok()?;
        parameters.iter().all(|x| x.is_finite()).then_some(Self {
            frame,
            parameters,
            spread,
            tolerance,
            slack,
        })
    }

    /// Encloses the squared distance of the deployed parameters from the prior's mean.
    pub fn squared_distance(&self) -> Interval {
        self.frame.squared_distance(&self.parameters, self.tolerance)
    }

    /// At least the KL divergence from the prior: that of the spread, plus `|w|² / (2σ²)`.
    pub fn kl(&self) -> Option<f32> {
        let prior = Gaussian::isotropic([0.0; D], PRIOR_DEVIATION).ok()?;
        let shift = self.squared_distance() / (Interval::exact(PRIOR_DEVIATION).square() * 2.0);
        (shift + self.spread.kl_upper(&prior).ok()?).upper()
    }

    /// At least the size of the deployed forecast's error, in tolerances; never NaN.
    #[inline]
    pub fn error(&self, row: &Row<D>) -> f32 {
        let mut terms = row.change.abs();
        for j in 0..D {
            terms += (row.features[j] * self.parameters[j]).abs();
        }
        // D + 1 roundings, each relative to at most `terms`; the least float covers underflow.
        let rounding = terms * ((D + 3) as f32 * U) + f32::MIN_POSITIVE;
        let size = (row.error(&self.parameters).abs() + rounding) / self.tolerance * UP;
        if size < f32::MAX { size + f32::MIN_POSITIVE } else { f32::MAX }
    }

    /// With `r` the error, `s² = ψᵀΣψ` and `Q` the normal tail, a drawn forecast misses with the
    /// chance `Q((1 − r) / s) + Q((1 + r) / s)`.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn score(&self, row: &Row<D>) -> Score<D> {
        let (error, white) = (self.error(row), self.frame.whiten(&row.features));
        let deviation = math::sqrt(self.spread.variance_along(&white).abs());
        // The constant covers squares that underflow.
        let slack = dot(&row.features.map(f32::abs), &self.slack) + 1e-18;
        let (least, most) = (deviation - slack, deviation + slack);
        if !most.is_finite() {
            return Score { white, error, deviation: f32::MAX, miss: 1.0 };
        }
        // A miss grows with the error. Past the tolerance, a *narrower* forecast misses more.
        let near = match 1.0 - error {
            room if room >= 0.0 => tail(room / most * DOWN),
            excess if least > 0.0 => tail(excess / least * UP),
            _ => 1.0,
        };
        let miss = (near + tail((1.0 + error) / most * DOWN)) * UP;
        Score { white, error, deviation: most, miss: if miss < 1.0 { miss } else { 1.0 } }
    }
}

/// At least the normal tail beyond `x`. Most windows lie so far inside that a constant serves.
#[inline]
fn tail(x: f32) -> f32 {
    if x > 6.0 { 1e-9 } else { math::normal_tail_upper(x) }
}
