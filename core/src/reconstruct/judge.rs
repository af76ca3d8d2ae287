//! From a fitted law and readings to certificates.

use super::ball::{at_most_one, ball_miss, interval_miss};
use super::certificate::Drawn;
use super::channel::MAX_CHANNELS;
use super::error::Result;
use super::fit::margin;
use super::memory::{entry, slot_floats};
use super::plan::Plan;
use crate::bounds::{self, MeanLoss, Sample};
use crate::linalg::Matrix;
use crate::math::{self, Interval, normal_tail_upper};
use crate::model::MAX_STATES;

/// The shares of the tolerance at which a drawn path may vouch for the mean path.
pub(super) const INNER: [f32; 4] = [1.0, 0.9, 0.8, 0.7];

type Values = [Option<f32>; MAX_CHANNELS];

/// The moments of a fitted law at every instant.
#[derive(Clone, Copy)]
pub(super) struct Law<'a> {
    pub plan: &'a Plan,
    pub origin: &'a [f32; MAX_STATES],
    pub slots: &'a [f32],
}

/// The extremes of a law over the instants, for each channel or, first, for the ball.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extremes {
    variance: [f32; MAX_CHANNELS],
    /// How far rounding to `f32` moves the mean path.
    rounding: [f32; MAX_CHANNELS],
}

impl<'a> Law<'a> {
    pub fn slot(&self, step: usize) -> &'a [f32] {
        let floats = slot_floats(self.plan.shape.states);
        &self.slots[step * floats..][..floats]
    }

    /// The mean path, as the user gets it.
    pub fn mean(&self, step: usize) -> [f32; MAX_STATES] {
        let offset = &self.slot(step)[..self.plan.shape.states];
        core::array::from_fn(|i| self.origin[i] + offset.get(i).unwrap_or(&0.0))
    }

    /// The covariance of the channels, without their noise.
    fn spread(&self, step: usize) -> Matrix<MAX_CHANNELS> {
        let (slot, states, channels) =
            (self.slot(step), self.plan.shape.states, self.plan.channels());
        let mut spread = [[0.0; MAX_CHANNELS]; MAX_CHANNELS];
        for a in 0..channels.len() {
            for b in 0..=a {
                for i in 0..states {
                    for j in 0..states {
                        let weight = channels[a].weights[i] * channels[b].weights[j];
                        spread[a][b] += weight * slot[entry(states, i, j)];
                    }
                }
                spread[b][a] = spread[a][b];
            }
        }
        spread
    }

    /// Whether the mean path misses a reading. A doubt is a miss.
    pub fn misses(&self, step: usize, values: &Values) -> bool {
        let (mean, mut square) = (self.mean(step), Interval::ZERO);
        let within = |size: Interval, limit| size.upper().is_some_and(|size| size <= limit);
        for (channel, value) in self.plan.channels().iter().zip(values) {
            match (value.map(|y| channel.residual(y, &mean, &[])), self.plan.radius) {
                (Some(residual), Some(_)) => square += residual.square(),
                (None, Some(_)) => return true,
                (residual, None) => {
                    let hits = |limit| residual.is_some_and(|r| within(r.abs(), limit));
                    if !channel.tolerance.is_none_or(hits) {
                        return true;
                    }
                }
            }
        }
        self.plan.radius.is_some_and(|radius| !within(square.sqrt(), radius))
    }

    /// At least the chance that a drawn path misses a reading, where each tolerance is cut to a
    /// `share` of itself, less the mean path's rounding.
    pub fn miss_chance(&self, step: usize, values: &Values, share: f32, less: &Extremes) -> f32 {
        let (offset, spread) = (&self.slot(step)[..self.plan.shape.states], self.spread(step));
        let (mut centre, mut doubt, mut chance) = ([0.0; MAX_CHANNELS], 0.0, 0.0);
        for (c, channel) in self.plan.channels().iter().enumerate() {
            let Some(tolerance) = self.plan.radius.or(channel.tolerance) else { continue };
            let residual = values[c].map(|y| channel.residual(y, self.origin, offset));
            let Some((low, high)) = residual.and_then(|r| r.lower().zip(r.upper())) else {
                return 1.0;
            };
            centre[c] = high;
            doubt += high - low;
            if self.plan.radius.is_none() {
                // Chances of a miss add. A product of chances of a hit would be no bound.
                let limit = share * tolerance - less.rounding[c] - (high - low);
                chance += interval_miss(high, spread[c][c], limit);
            }
        }
        match self.plan.radius.map(|radius| share * radius - less.rounding[0] - doubt) {
            None => at_most_one(chance),
            Some(radius) if radius > 0.0 => {
                ball_miss(&centre, &spread, self.plan.channels().len(), radius)
            }
            Some(_) => 1.0,
        }
    }

    /// At least the chance that all of the plan's draws miss a reading.
    pub fn all_draws_miss(&self, step: usize, values: &Values) -> f32 {
        let one = self.miss_chance(step, values, 1.0, &Extremes::default());
        // The margin goes in first: a power magnifies an error.
        let one = at_most_one(one + margin(self.plan.steps));
        let all = (1..self.plan.draws).fold(Interval::exact(one), |all, _| all * one);
        all.upper().unwrap_or(1.0)
    }

    pub fn widen(&self, extremes: &mut Extremes, step: usize) {
        let (spread, mean) = (self.spread(step), self.mean(step));
        let mut here = Extremes::default();
        for (c, channel) in self.plan.channels().iter().enumerate() {
            here.variance[c] = spread[c][c];
            let terms = channel.weights.iter().zip(mean).map(|(weight, x)| (weight * x).abs());
            here.rounding[c] = f32::EPSILON * terms.sum::<f32>();
        }
        if self.plan.radius.is_some() {
            // Frobenius's norm is at least the largest eigenvalue.
            here.variance[0] = crate::linalg::norm(spread.as_flattened());
            here.rounding[0] = here.rounding.iter().sum();
        }
        let pairs = extremes.variance.iter_mut().zip(here.variance);
        for (most, new) in pairs.chain(extremes.rounding.iter_mut().zip(here.rounding)) {
            *most = if new <= *most { *most } else { new };
        }
    }
}

/// The mean path's statement and the drawn path's each get half of δ.
fn sample(plan: &Plan, size: u64, parts: u32) -> Result<Sample> {
    Ok(Sample::new(size, bounds::split_delta(plan.delta, 2 * parts)?)?)
}

fn hit_rate(miss_rate: Interval) -> f32 {
    (Interval::ONE - miss_rate).lower().filter(|&rate| rate > 0.0).unwrap_or(0.0)
}

/// The mean path's hit rate, from readings that its fit never saw.
pub(super) fn hold_out(plan: &Plan, misses: &MeanLoss) -> Result<f32> {
    Ok(hit_rate(bounds::hold_out(sample(plan, misses.count(), 1)?, misses.upper()?)?.into()))
}

/// The hit rate of a drawn path, or of the best of several.
pub(super) fn drawn(plan: &Plan, misses: &MeanLoss, beta: f32, kl: f32) -> Result<Drawn> {
    let empirical_miss = misses.upper()?;
    let joint = (Interval::exact(kl) * plan.draws as f32).upper().unwrap_or(f32::INFINITY);
    let miss_rate = bounds::pac_bayes_kl(sample(plan, misses.count(), 1)?, empirical_miss, joint)?;
    Ok(Drawn { hit_rate_at_least: hit_rate(miss_rate.into()), beta, kl, empirical_miss })
}

/// The mean path's hit rate, from a drawn path's at a `share` of the tolerances.
///
/// Where the mean path misses, a half-space parts it from the smaller tolerance set, so a draw
/// misses that set at least as often as it stays on the mean's side.
pub(super) fn through_draws(
    plan: &Plan,
    misses: &MeanLoss,
    kl: f32,
    share: f32,
    extremes: &Extremes,
) -> Result<f32> {
    let empirical = at_most_one(misses.upper()? + margin(plan.steps));
    let miss_rate =
        bounds::pac_bayes_kl(sample(plan, misses.count(), INNER.len() as u32)?, empirical, kl)?;
    let mut crossing = 0.0;
    let judged = if plan.radius.is_some() { 1 } else { plan.channels().len() };
    for (channel, variance) in plan.channels()[..judged].iter().zip(extremes.variance) {
        if let Some(tolerance) = plan.radius.or(channel.tolerance) {
            let clearance = (1.0 - share) * tolerance / math::sqrt(variance);
            let tail = normal_tail_upper(clearance * (1.0 - 8.0 * margin(plan.steps)));
            let tail = if tail < 0.5 { tail } else { 0.5 };
            crossing = if tail > crossing { tail } else { crossing };
        }
    }
    Ok(hit_rate(Interval::exact(miss_rate) / (Interval::ONE - crossing)))
}
