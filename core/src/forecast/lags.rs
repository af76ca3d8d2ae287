//! First-order lags, each kept as its gap from the signal so that a large offset costs no precision.

use super::Clock;
use crate::math;
use crate::model::{Lag, MAX_LAGS, Reading};
use crate::stored::stored;

/// A gap below this is cleared: left to decay it would end as a subnormal, which is slow on a host.
const NEGLIGIBLE: f32 = 1e-30;

#[derive(Debug, Clone)]
pub(super) struct Lags {
    pub gaps: [f32; MAX_LAGS],
    /// The share of each gap that outlasts `ticks`. Most steps are as long as the one before.
    keep: [f32; MAX_LAGS],
    ticks: u32,
}
stored!(Lags { gaps, keep, ticks });

impl Lags {
    #[inline]
    pub fn advance(
        &mut self,
        lags: &[Lag],
        from: &Reading,
        to: &Reading,
        clock: Clock,
        ticks: u32,
    ) {
        if ticks != self.ticks || ticks == 0 {
            self.ticks = ticks;
            for (keep, lag) in self.keep.iter_mut().zip(lags) {
                *keep = math::exp(-clock.seconds(ticks) / lag.seconds);
            }
        }
        for ((gap, keep), lag) in self.gaps.iter_mut().zip(&self.keep).zip(lags) {
            let next = keep * (*gap - (to.signal(lag.of) - from.signal(lag.of)));
            *gap = if (NEGLIGIBLE..=f32::MAX).contains(&next.abs()) { next } else { 0.0 };
        }
    }
}
