//! What the device vouches for.

use super::Fitted;
use super::claims::{CAP, in_units};
use super::descent::{MAX_SHIFT, least_variance};
use super::frame::norm;
use super::posterior::PRIOR_DEVIATION;
use crate::bounds;
use crate::gaussian::{Gaussian, GaussianClass};
use crate::linalg::leading;
use crate::math::Interval;
use crate::stored::stored;
use crate::system::MAX_PHYSICAL;

/// Which windows a certificate covers, and at what risk.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Scope {
    pub number: u32,
    pub first_window: u64,
    pub windows: u64,
    /// Of each statement.
    pub delta: f32,
}
stored!(Scope { number, first_window, windows, delta });

/// Three statements about one state's forecasts over a run of *past* windows.
///
/// All statements of all certificates of a device hold at once, except with the probability
/// [`Monitor::joint_delta`](crate::monitor::Monitor::joint_delta), the largest δ ever set. That probability is over the device's
/// random sample: nothing is assumed of the plant or its noise. They say nothing of dropped or
/// future windows, nor of the true parameters. They are about the readings as given, in f32: see
/// [`Monitor::rounding`](crate::monitor::Monitor::rounding), and for the windows' lengths
/// [`Monitor::span`](crate::monitor::Monitor::span).
///
/// For a filter model the hit rate is the exact count of the forecasts that the device made, and
/// [`Monitor::counted`](crate::monitor::Monitor::counted) has the third statement. The drawn hit
/// rate and the mean error cover the forecaster *linearised* about the running estimate, which may
/// be a poor copy of the full model at the certified parameters.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Certificate {
    scope: Scope,
    exact: bool,
    hit_rate: f32,
    drawn_hit_rate: f32,
    mean_error: f32,
    kl: f32,
    unforecast: u64,
    parameters: [f32; MAX_PHYSICAL],
    parameter_count: usize,
}

impl Certificate {
    /// The deployed forecast was within the tolerance on at least this share of the windows.
    pub fn hit_rate_at_least(&self) -> f32 {
        self.hit_rate
    }

    /// The same for a forecast drawn from the posterior, on average over the draw.
    pub fn drawn_hit_rate_at_least(&self) -> f32 {
        self.drawn_hit_rate
    }

    /// The deployed forecast's mean error was at most this, in the state's unit, counting each
    /// error as at most twice the tolerance. For a filter model, the linearised forecaster's.
    pub fn mean_error_at_most(&self) -> f32 {
        self.mean_error
    }

    /// The deployed parameters: the posterior's mean. A filter model's are its physical ones at the
    /// mean of their coordinates, each kept within ±4.
    pub fn parameters(&self) -> &[f32] {
        self.parameters.get(..self.parameter_count).unwrap_or(&self.parameters)
    }

    /// Its place among the device's certificates, from 1. Discarded ones count.
    pub fn number(&self) -> u32 {
        self.scope.number
    }

    /// How many complete windows the device had seen before the first that this covers.
    pub fn first_window(&self) -> u64 {
        self.scope.first_window
    }

    /// How many consecutive complete windows it covers.
    pub fn windows(&self) -> u64 {
        self.scope.windows
    }

    /// On how many of them the model gave NaN or a number beyond 10¹³. They count as misses.
    pub fn unforecast_windows(&self) -> u64 {
        self.unforecast
    }

    /// Whether every window fitted in the sample. The figures are then counts on the very windows
    /// that the parameters were fitted to, and involve no probability. A forecast whose error is
    /// within rounding of the tolerance counts as a miss. For a filter model this concerns the
    /// drawn hit rate and the mean error only.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// The chance that one given statement of the three is false.
    pub fn delta(&self) -> f32 {
        self.scope.delta
    }

    /// At least the KL divergence of the posterior from the prior, in nats.
    pub fn kl(&self) -> f32 {
        self.kl
    }

    /// With a filter's own count as the hit rate, and the `value` at each coordinate.
    pub(crate) fn of_filter(
        mut self,
        hit_rate: f32,
        value: impl Fn(usize, f32) -> Option<f32>,
    ) -> Option<Self> {
        for (parameter, index) in self.parameters.iter_mut().zip(0..self.parameter_count) {
            *parameter = value(index, *parameter)?;
        }
        Some(Self { hit_rate, ..self })
    }
}

impl<const D: usize> Fitted<D> {
    pub fn certificate(&self, scope: &Scope, parameter_count: usize) -> Option<Certificate> {
        let hits = |misses: f32| match misses {
            // Only a saved state that was tampered with can hold this.
            ..0.0 => None,
            0.0 => Some(1.0),
            _ => (Interval::ONE - misses).max(0.0).lower(),
        };
        Some(Certificate {
            scope: *scope,
            exact: self.losses.is_exact(scope),
            hit_rate: hits(self.claims.miss)?,
            drawn_hit_rate: hits(self.claims.drawn_miss)?,
            mean_error: in_units(self.claims.error.into(), self.posterior.tolerance)?,
            kl: self.claims.kl,
            unforecast: self.sums.non_finite,
            parameters: leading(&self.posterior.parameters),
            parameter_count,
        })
    }

    /// The mean capped error, on the certified windows, of the forecast at `shift` from the
    /// deployed `w`.
    pub fn transferred_error(&self, shift: &[f32; D]) -> Option<f32> {
        let bound =
            bounds::transfer(self.claims.error, self.claims.lipschitz, norm(shift).upper()?);
        in_units(bound.unwrap_or(CAP).into(), self.posterior.tolerance)
    }

    /// Theorem 9's bound on the mean capped error of a *drawn* forecast, where it applies.
    pub fn theorem_9(&self, scope: &Scope) -> Option<f32> {
        let (posterior, rows) = (&self.posterior, self.losses.drawn_error.count());
        let sample = bounds::Sample::new(rows, scope.delta).ok()?;
        // The class must not depend on the draw, so it is wide enough for any sample.
        let least = least_variance(D, usize::try_from(rows).ok()?);
        let class =
            GaussianClass::new(least, 2.0 * PRIOR_DEVIATION * PRIOR_DEVIATION, MAX_SHIFT).ok()?;
        let shift = posterior.squared_distance();
        if !class.contains(&posterior.spread) || shift.sqrt().upper()? > MAX_SHIFT {
            return None;
        }
        let prior = Gaussian::isotropic([0.0; D], PRIOR_DEVIATION).ok()?;
        let distance =
            (shift + Interval::exact(posterior.spread.w2_upper(&prior).ok()?).square()).sqrt();
        let lipschitz = posterior.frame.white_norm_upper(|j| self.sums.peaks[j].into()) / CAP;
        let gap = bounds::theorem_9(sample, D as u32, class, lipschitz.upper()?, distance.upper()?)
            .ok()?;
        let risk = gap.risk(self.losses.drawn_error.upper().ok()?).ok()?;
        // Not capped, so that the comparison shows how far from useful it is.
        (Interval::exact(risk) * CAP * posterior.tolerance.next_up()).upper()
    }
}
