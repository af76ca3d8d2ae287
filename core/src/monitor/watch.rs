//! One state under the watch of its certified posterior.

use super::limits::AlarmLimits;
use super::live::{Drift, Forecast, Tally, Trend};
use super::steps::StepModel;
use super::tracker::Tracker;
use crate::alarm::{Alarms, Alpha, Cusum, Episodes, Outlook};
use crate::forecast::{Fitted, Outcome, Posterior, Row};
use crate::linalg::dot;
use crate::model::Layout;
use crate::stored::{Stored, stored};

#[derive(Debug, Clone)]
pub struct Watch<const D: usize> {
    pub fitted: Fitted<D>,
    steps: StepModel<D>,
    tracker: Tracker<D>,
    cusum: Cusum,
    pub episodes: Episodes,
    /// Holds the place of version 1's band in saved state.
    unused: u32,
    // These outlive a certificate.
    pub tally: Tally,
    pub last: Option<Forecast>,
}
stored!(Watch<D> { fitted, steps, tracker, cusum, episodes, unused, tally, last });

impl<const D: usize> Watch<D> {
    /// Watches by a new certificate from now on.
    pub fn adopt(&mut self, fitted: &Fitted<D>, steps: StepModel<D>, layout: &Layout) {
        self.fitted = *fitted;
        self.steps = steps;
        self.tracker = Tracker::new(&fitted.posterior.spread);
        self.episodes = Episodes::ZERO;
        self.restart_score(layout);
    }

    #[inline(never)]
    pub fn restart_score(&mut self, layout: &Layout) {
        self.cusum = Cusum::new(self.fitted.claims.pac_bayes_miss, layout.run_length);
    }

    /// Judges one step, the last of `flat` identical readings.
    #[inline]
    pub fn step(&mut self, step: &Row<D>, flat: u32) -> Alarms {
        let StepModel { parameters, limits } = &self.steps;
        self.episodes.step(limits, step.error(parameters), flat)
    }

    /// Judges one window, and only then learns from it.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn window(
        &mut self,
        window: &Outcome,
        row: &Row<D>,
        outlook: &mut Outlook,
        layout: &Layout,
    ) -> Alarms {
        let posterior @ Posterior { parameters, tolerance, .. } = &self.fitted.posterior;
        let score = posterior.score(row);
        let error = if row.is_non_finite() { f32::NAN } else { row.error(parameters) };
        let tracked_error = error - tolerance * dot(&score.white, &self.tracker.shift);
        let variance = self.tracker.variance_along(&score.white);
        self.tracker.update(&score.white, tracked_error / tolerance);
        // A filter's own forecast is better than the tracker's, which then serves only the drift.
        let (tracked_error, variance) = window.made.map_or((tracked_error, variance), |made| {
            (made.error, (made.deviation / tolerance) * (made.deviation / tolerance))
        });
        let (error, miss) = window.made.map_or((error, score.miss), |made| {
            let hit = made.certified_error.abs() <= *tolerance;
            (made.certified_error, if hit { 0.0 } else { 1.0 })
        });
        let alpha = Alpha::new(layout.band_misses);
        let (half_width, covered) = outlook.window(tracked_error, variance, *tolerance, alpha);

        let inside =
            !row.is_non_finite() && dot(&score.white, &score.white) <= self.fitted.envelope;
        let forecast = Forecast {
            reading: window.reading,
            error: finite(error),
            tracked_error: finite(tracked_error),
            persistence_error: finite(window.movement),
            half_width,
            covered,
            outside_envelope: !inside,
        };
        self.tally.add(&forecast, *tolerance);
        self.last = Some(forecast);

        let degraded = self.cusum.add(miss, layout.block);
        self.episodes.window(degraded, self.cusum.is_rising())
    }

    pub fn alarm_limits(&self) -> AlarmLimits {
        let limits = self.steps.limits;
        AlarmLimits { jump: limits.jump, flat_line: limits.flat, degraded: self.cusum.break_even() }
    }

    /// W2 from the certified posterior to the tracked one, and the mean error carried over to it.
    pub fn drift(&self) -> Option<Drift> {
        Some(Drift {
            distance: self.tracker.gaussian()?.w2(&self.fitted.posterior.spread).ok()?,
            mean_error_at_most: self.fitted.transferred_error(&self.tracker.shift)?,
        })
    }

    /// `θⱼ + tolerance · (row j of the basis) · shift`. A value is identified if it exceeds twice
    /// its deviation.
    pub fn trend(&self, parameter: usize) -> Option<Trend> {
        let Posterior { frame, parameters, spread, tolerance, .. } = &self.fitted.posterior;
        let (certified, direction) = (*parameters.get(parameter)?, frame.basis.get(parameter)?);
        let tracked = finite(certified + tolerance * dot(direction, &self.tracker.shift))?;
        let identified =
            |value: f32, variance: f32| 4.0 * variance < (value / tolerance) * (value / tolerance);
        Some(Trend {
            certified,
            certified_is_identified: identified(certified, spread.variance_along(direction)),
            tracked,
            tracked_is_identified: identified(tracked, self.tracker.variance_along(direction)),
        })
    }
}

#[inline]
fn finite(x: f32) -> Option<f32> {
    x.is_finite().then_some(x)
}
