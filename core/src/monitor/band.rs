//! The live band: quantile tracking on the logarithm of its half-width (Gibbs and Candès 2021).

use crate::math;
use crate::stored::stored;

/// The step of the log half-width.
const GAMMA: f32 = 0.3;
/// ln 1000. Above it there is no forecast, and below its negative every window misses.
const LIMIT: f32 = 6.907_755;

/// With α = `misses / out_of`, the log half-width is `GAMMA · excess / out_of`. As an integer,
/// `excess = out_of · (missed − α · windows)` holds exactly, and it cannot rise once above the
/// limit; so the share missed is at most `α + (LIMIT + GAMMA) / (GAMMA · windows)`, always.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    excess: i32,
}
stored!(Band { excess });

impl Band {
    fn level(self, out_of: u16) -> f32 {
        GAMMA * self.excess as f32 / f32::from(out_of)
    }

    /// In the state's unit; `None` is "no forecast".
    #[inline]
    pub fn half_width(self, tolerance: f32, (_, out_of): (u16, u16)) -> Option<f32> {
        let level = self.level(out_of);
        (level <= LIMIT).then(|| tolerance * math::exp(level))
    }

    /// Scores an error against the band announced, and returns that band and whether it held.
    #[inline]
    pub fn update(
        &mut self,
        error: f32,
        tolerance: f32,
        (misses, out_of): (u16, u16),
    ) -> (Option<f32>, bool) {
        let half_width = self.half_width(tolerance, (misses, out_of));
        let covered =
            half_width.is_none_or(|width| self.level(out_of) >= -LIMIT && error.abs() <= width);
        let step = if covered { 0 } else { i32::from(out_of) } - i32::from(misses);
        self.excess = self.excess.saturating_add(step);
        (half_width, covered)
    }
}
