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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::Stored;

    #[test]
    fn the_log_half_width_moves_by_gamma_times_missed_less_alpha() {
        let (mut band, mut level) = (Band::ZERO, 0f64);
        for (error, held) in [(3.0, false), (-2.5, true), (f32::NAN, false), (0.0, true)] {
            let (half_width, covered) = band.update(error, 2.0, (1, 10));
            assert!((f64::from(half_width.unwrap()) - 2.0 * level.exp()).abs() < 1e-6);
            assert_eq!(covered, held);
            level += 0.3 * (f64::from(!held) - 0.1);
        }
    }

    #[test]
    fn endless_misses_end_in_no_forecast() {
        let mut band = Band::ZERO;
        // ln 1000 / 0.27 = 25.6
        assert_eq!(
            (0..100).position(|_| band.update(1e30, 1.0, (1, 10)) == (None, true)),
            Some(26)
        );
    }
}
