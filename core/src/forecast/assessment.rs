//! From the losses on the sample to the three statements about all windows.
//!
//! A regression has two priors: that of the stream's frame, and that of the pilot's. Each of the
//! two PAC-Bayes statements gives half of its δ to each, so the choice between them is free. The
//! pilot's prior depends on the pilot, so its bounds come from the other fitted rows and cover the
//! other windows. The pilot's own losses are known, and are added.

use core::ops::Range;

use super::claims::{CAP, miss};
use super::frame::MAX_LEVERAGE;
use super::{Fitted, Sealed};
use crate::bounds::{self, Draw, MeanLoss, Sample};
use crate::math::{self, Interval};
use crate::stored::{Stored, stored};

/// What is needed only until the claims stand.
#[derive(Debug, Clone, Copy)]
pub struct Assessment {
    /// How many rows the prior depends on.
    pilot: u32,
    /// The losses of those that the bounds leave out.
    pilot_drawn_miss: MeanLoss,
    pilot_error: MeanLoss,
    /// K: at least the RMS of `|ψ|` over the windows that the bounds cover.
    spread: f32,
    /// Whether a row beyond the greatest leverage has the error [`CAP`], and counts as 0 towards K.
    caps_leverage: bool,
    /// At least the misses among the windows that were not fitted.
    unfitted_misses: u64,
}
stored!(Assessment {
    pilot,
    pilot_drawn_miss,
    pilot_error,
    spread,
    caps_leverage,
    unfitted_misses
});

impl Assessment {
    /// Measures the Lipschitz constants, which depend on the stream and the pilot alone.
    pub fn new<const D: usize>(fitted: &mut Fitted<D>, pilot: u32, sealed: &Sealed) -> Self {
        let windows = sealed.scope.windows;
        let measured = fitted.posterior.frame.spread(&fitted.sums.gram, windows);
        let mut total = measured.total;
        if pilot > 0 {
            let others = Interval::count(windows.saturating_sub(pilot.into()));
            total = total * (Interval::count(windows) / others).sqrt();
        }
        // Beyond f32, any move at all takes the transferred error to its cap.
        let [mut spread, mut lipschitz] =
            [total, measured.directional].map(|size| size.upper().unwrap_or(f32::MAX));
        let most = math::sqrt(MAX_LEVERAGE * D as f32).next_up();
        let caps_leverage = sealed.is_sturdy() && !sealed.is_exact() && spread > most;
        if caps_leverage {
            (spread, lipschitz) = (most, if lipschitz < most { lipschitz } else { most });
        }
        fitted.claims.lipschitz = lipschitz;
        Self { pilot, spread, caps_leverage, unfitted_misses: u64::MAX, ..Self::ZERO }
    }

    /// Adds fitted rows to the losses. It skips none, so a wild row is a miss.
    pub fn score<const D: usize>(
        &mut self,
        fitted: &mut Fitted<D>,
        rows: Range<usize>,
        sealed: &Sealed,
    ) {
        let Fitted { posterior, losses, .. } = fitted;
        let left_out = if sealed.is_exact() { 0 } else { self.pilot as usize };
        for (index, row) in rows.clone().zip(sealed.fit.part(rows).all()) {
            let score = posterior.score(&row);
            let capped = self.caps_leverage && !posterior.frame.is_within_leverage(&row.features);
            let (drawn_miss, error) = if index < left_out {
                (&mut self.pilot_drawn_miss, &mut self.pilot_error)
            } else {
                (&mut losses.drawn_miss, &mut losses.error)
            };
            drawn_miss.push(score.miss);
            error.push(if capped { 1.0 } else { score.error / CAP });
            losses.miss.push(miss(score.error));
            if self.pilot == 0 {
                // Jensen: a capped size is concave in the squared error.
                let square = score.error * score.error + score.deviation * score.deviation;
                losses.drawn_error.push(math::sqrt(square) * ((1.0 + 4.0 * f32::EPSILON) / CAP));
            }
        }
    }

    /// PAC-Bayes-kl: the largest `p` with `kl(empirical, p) ≤ (KL + ln(2√m / δ)) / m`.
    pub fn bound_drawn<const D: usize>(
        &self,
        Fitted { posterior, claims, losses, .. }: &mut Fitted<D>,
        sealed: &Sealed,
    ) -> Option<()> {
        let empirical = losses.drawn_miss.upper().ok()?;
        claims.kl = posterior.kl()?;
        let sample = prior_sample(&losses.drawn_miss, sealed)?;
        let bound = bounds::pac_bayes_kl(sample, empirical, claims.kl).ok()?;
        claims.pac_bayes_miss = with_pilot(bound.into(), &self.pilot_drawn_miss, sealed)?;
        claims.drawn_miss = if sealed.is_exact() { empirical } else { claims.pac_bayes_miss };
        Some(())
    }

    /// The misses among the fitted rows, and [`bounds::hypergeometric`] for the other windows, of
    /// which the audit is a uniform sample. Each call settles some `bits` of that limit.
    pub fn bound_deployed<const D: usize>(
        &mut self,
        Fitted { claims, losses, .. }: &mut Fitted<D>,
        audited: u64,
        bits: Range<u32>,
        sealed: &Sealed,
    ) -> Option<()> {
        claims.miss = match audited {
            _ if sealed.is_exact() => losses.miss.upper().ok()?,
            // Where the mean misses, at least half of the draws do.
            0 if claims.drawn_miss < 0.5 => 2.0 * claims.drawn_miss,
            0 => 1.0,
            _ => {
                let (windows, sample) =
                    (sealed.scope.windows, Sample::new(audited, sealed.scope.delta));
                let unfitted = windows.checked_sub(losses.miss.count())?;
                let draw = Draw::new(sample.ok()?, unfitted, losses.audit_miss.sum()).ok()?;
                self.unfitted_misses = draw.narrow(self.unfitted_misses, bits);
                let misses = Interval::count(losses.miss.sum() + self.unfitted_misses);
                (misses / Interval::count(windows)).min(1.0).upper()?
            }
        };
        Some(())
    }

    /// The sample's mean error plus the gap of [`bounds::linear_w2`], whose distance is that between
    /// the point masses at the deployed and the prior's mean.
    pub fn bound_error<const D: usize>(
        &self,
        Fitted { posterior, claims, losses, .. }: &mut Fitted<D>,
        sealed: &Sealed,
    ) -> Option<()> {
        let mut error = Interval::exact(losses.error.upper().ok()?);
        if !sealed.is_exact() {
            let distance = posterior.squared_distance().sqrt().upper()?;
            let spread = Some(self.spread).filter(|&spread| spread < f32::MAX)?;
            let gap =
                bounds::linear_w2(prior_sample(&losses.error, sealed)?, spread, CAP, distance);
            error += gap.ok()?.value() / CAP;
        }
        claims.error = CAP * with_pilot(error, &self.pilot_error, sealed)?;
        Some(())
    }
}

/// The rows that were `scored`, with one prior's share of a statement's δ. A count spends none.
fn prior_sample(scored: &MeanLoss, sealed: &Sealed) -> Option<Sample> {
    let sample = Sample::new(scored.count(), sealed.scope.delta).ok()?;
    if sealed.is_sturdy() && !sealed.is_exact() { sample.halved().ok() } else { Some(sample) }
}

/// A loss's mean over all windows, from a `bound` on its mean over those outside the `pilot`.
fn with_pilot(bound: Interval, pilot: &MeanLoss, sealed: &Sealed) -> Option<f32> {
    let (bound, windows) = (bound.min(1.0), sealed.scope.windows);
    if pilot.count() == 0 {
        return bound.upper();
    }
    let others = bound * Interval::count(windows.checked_sub(pilot.count())?);
    let own = Interval::count(pilot.count()) * pilot.upper().ok()?;
    ((others + own) / Interval::count(windows)).min(1.0).upper()
}
