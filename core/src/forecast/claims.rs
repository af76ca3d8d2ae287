//! The losses on the sample, and the statements about all windows that follow from them.

use super::{Scope, pilot};
use crate::bounds::MeanLoss;
use crate::math::Interval;
use crate::stored::stored;

/// An error counts as at most this many tolerances: one wild window outside the sample could make
/// the plain mean anything.
pub const CAP: f32 = 2.0;

/// Upper bounds on the mean losses of the sampled windows. Errors are in units of [`CAP`].
#[derive(Debug, Clone, Copy)]
pub struct Losses {
    /// Of all the fitted rows.
    pub(super) miss: MeanLoss,
    /// These two leave out a pilot that the prior depends on, unless they are counts.
    pub(super) drawn_miss: MeanLoss,
    pub(super) error: MeanLoss,
    /// For Theorem 9, and so empty if the prior depends on a pilot.
    pub(super) drawn_error: MeanLoss,
    pub(super) audit_miss: MeanLoss,
}
stored!(Losses { miss, drawn_miss, error, drawn_error, audit_miss });

impl Losses {
    /// Whether the fit's sample held every window, so that its means are the truth.
    pub fn is_exact(&self, scope: &Scope) -> bool {
        self.miss.count() == scope.windows
    }

    /// How many fitted rows the PAC-Bayes bounds leave out.
    pub fn pilot(&self) -> u32 {
        self.miss.count().saturating_sub(self.error.count()) as u32
    }

    /// The error beyond which a deployed forecast's is wild, in tolerances.
    pub fn wild(&self) -> f32 {
        let rows = self.miss.count();
        pilot::wild(rows.saturating_sub(self.miss.sum()) as u32, rows as u32)
    }
}

#[inline]
pub fn miss(error: f32) -> f32 {
    if error <= 1.0 { 0.0 } else { 1.0 }
}

/// Upper bounds over all certified windows.
#[derive(Debug, Clone, Copy)]
pub struct Claims {
    pub kl: f32,
    /// The PAC-Bayes-kl bound on a drawn forecast's miss rate. Where that is a count, this is the
    /// bound's formula on all the rows, and serves only the `degraded` alarm.
    pub pac_bayes_miss: f32,
    pub drawn_miss: f32,
    pub miss: f32,
    /// The deployed forecast's mean capped error, in tolerances.
    pub error: f32,
    /// How much that bound grows for each unit that `w` moves.
    pub lipschitz: f32,
}
stored!(Claims { kl, pac_bayes_miss, drawn_miss, miss, error, lipschitz });

impl Claims {
    /// True of every model; an assessment only ever replaces a figure by a proved one.
    pub(super) const TRIVIAL: Self = Self {
        kl: f32::MAX,
        pac_bayes_miss: 1.0,
        drawn_miss: 1.0,
        miss: 1.0,
        error: CAP,
        lipschitz: f32::MAX,
    };
}

/// A bound in tolerances, in the state's unit.
pub fn in_units(bound: Interval, tolerance: f32) -> Option<f32> {
    // A model file's tolerance was rounded down, and the cap is stated in the user's own.
    (bound.min(CAP) * tolerance.next_up()).upper()
}
