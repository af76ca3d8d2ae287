//! From the losses on the sample to the three statements about all windows.

use super::posterior::Score;
use super::{Posterior, Scope};
use crate::bounds::{self, MeanLoss, Sample};
use crate::math::{self, Interval};
use crate::stored::stored;

/// An error counts as at most this many tolerances: one wild window outside the sample could make
/// the plain mean anything.
pub const CAP: f32 = 2.0;

/// Upper bounds on the mean losses of the sampled windows. Errors are in units of [`CAP`].
#[derive(Debug, Clone, Copy)]
pub struct Losses {
    miss: MeanLoss,
    drawn_miss: MeanLoss,
    error: MeanLoss,
    pub(super) drawn_error: MeanLoss,
    audit_miss: MeanLoss,
}
stored!(Losses { miss, drawn_miss, error, drawn_error, audit_miss });

impl Losses {
    #[inline]
    pub(super) fn add_fitted<const D: usize>(&mut self, score: &Score<D>) {
        self.miss.push(miss(score.error));
        self.drawn_miss.push(score.miss);
        self.error.push(score.error / CAP);
        // Jensen: a capped size is concave in the squared error.
        let square = score.error * score.error + score.deviation * score.deviation;
        self.drawn_error.push(math::sqrt(square) * ((1.0 + 4.0 * f32::EPSILON) / CAP));
    }

    #[inline]
    pub(super) fn add_audited(&mut self, error: f32) {
        self.audit_miss.push(miss(error));
    }

    /// Whether the fit's sample held every window, so that its means are the truth.
    pub fn is_exact(&self, scope: &Scope) -> bool {
        self.miss.count() == scope.windows
    }

    pub(super) fn sample(&self, scope: &Scope) -> Option<Sample> {
        Sample::new(self.miss.count(), scope.delta).ok()
    }
}

#[inline]
fn miss(error: f32) -> f32 {
    if error <= 1.0 { 0.0 } else { 1.0 }
}

/// Upper bounds over all certified windows.
#[derive(Debug, Clone, Copy)]
pub struct Claims {
    pub kl: f32,
    /// The PAC-Bayes-kl bound on a drawn forecast's miss rate, even where a count is exact.
    pub pac_bayes_miss: f32,
    pub drawn_miss: f32,
    pub miss: f32,
    /// The deployed forecast's mean capped error, in tolerances.
    pub error: f32,
    /// How much that can grow for each unit that `w` moves.
    pub lipschitz: f32,
}
stored!(Claims { kl, pac_bayes_miss, drawn_miss, miss, error, lipschitz });

impl Claims {
    /// True of every model; each step below only ever replaces a figure by a proved one.
    pub(super) const TRIVIAL: Self = Self {
        kl: f32::MAX,
        pac_bayes_miss: 1.0,
        drawn_miss: 1.0,
        miss: 1.0,
        error: CAP,
        lipschitz: f32::MAX,
    };

    /// PAC-Bayes-kl: the largest `p` with `kl(empirical, p) ≤ (KL + ln(2√m / δ)) / m`.
    pub(super) fn bound_drawn<const D: usize>(
        &mut self,
        posterior: &Posterior<D>,
        losses: &Losses,
        scope: &Scope,
    ) -> Option<()> {
        let empirical = losses.drawn_miss.upper().ok()?;
        self.kl = posterior.kl()?;
        self.pac_bayes_miss =
            bounds::pac_bayes_kl(losses.sample(scope)?, empirical, self.kl).ok()?;
        self.drawn_miss = if losses.is_exact(scope) { empirical } else { self.pac_bayes_miss };
        Some(())
    }

    /// Chernoff's bound on the `m′` audited windows: the largest `p` with
    /// `kl(empirical, p) ≤ ln(1 / δ) / m′`. Follows [`bound_drawn`](Self::bound_drawn).
    pub(super) fn bound_deployed(&mut self, losses: &Losses, scope: &Scope) -> Option<()> {
        self.miss = match losses.audit_miss.count() {
            _ if losses.is_exact(scope) => losses.miss.upper().ok()?,
            // Where the mean misses, at least half of the draws do.
            0 if self.drawn_miss < 0.5 => 2.0 * self.drawn_miss,
            0 => 1.0,
            audited => {
                let sample = Sample::new(audited, scope.delta).ok()?;
                bounds::hold_out(sample, losses.audit_miss.upper().ok()?).ok()?
            }
        };
        Some(())
    }

    /// The sample's mean error plus the gap of [`bounds::linear_w2`], whose distance is that between
    /// the point masses at the deployed and the prior's mean.
    pub(super) fn bound_error<const D: usize>(
        &mut self,
        posterior: &Posterior<D>,
        gram: &[[f32; D]; D],
        losses: &Losses,
        scope: &Scope,
    ) -> Option<()> {
        let spread = posterior.frame.spread(gram, scope.windows);
        let mut error = Interval::exact(CAP * losses.error.upper().ok()?);
        if !losses.is_exact(scope) {
            let distance = posterior.squared_distance().sqrt().upper()?;
            let gap =
                bounds::linear_w2(losses.sample(scope)?, spread.total.upper()?, CAP, distance);
            error += gap.ok()?.value();
        }
        self.error = error.min(CAP).upper()?;
        self.lipschitz = spread.directional.upper()?;
        Some(())
    }
}

/// A bound in tolerances, in the state's unit.
pub fn in_units(bound: Interval, tolerance: f32) -> Option<f32> {
    // A model file's tolerance was rounded down, and the cap is stated in the user's own.
    (bound.min(CAP) * tolerance.next_up()).upper()
}
