//! The live band. Its width follows the recent errors, and grows without limit as its [`Debt`]
//! nears 6. So it misses at most `αn + 6` of any `n` windows in a row.
//!
//! With `e` the size of a window's error and `v` the previous forecast's variance, in tolerances:
//!
//! ```text
//! g = √(0.03 + v),   base = c √(fast · slow) g,   half-width = 0.7 base / (1 − D/6)
//! c ← c (1 + 0.02 ([e > base] − α)),   fast and slow follow e/g over 8 and 64 windows
//! ```

use super::debt::{Alpha, Debt};
use super::limited;
use crate::math;
use crate::stored::{Stored, Visitor, walk_all};

/// The variance of what the forecaster's own leaves out.
const NOISE: f32 = 0.03;

#[derive(Debug, Clone, Copy)]
pub struct Band {
    debt: Debt,
    /// `c`, which makes `base` a `1 − α` quantile of the errors.
    factor: f32,
    fast: f32,
    slow: f32,
    variance: f32,
}

impl Stored for Band {
    const ZERO: Self = Self { debt: Debt::ZERO, factor: 2.0, fast: 2.0, slow: 2.0, variance: 0.0 };

    fn walk(&mut self, visit: Visitor) {
        let mut scales = [self.factor, self.fast, self.slow, self.variance];
        self.debt.walk(visit);
        walk_all(&mut scales, visit);
        [self.factor, self.fast, self.slow, self.variance] = scales;
    }
}

impl Band {
    /// `g` and `base`.
    #[inline]
    fn scales(&self) -> (f32, f32) {
        // None is negative, and `abs` tells the compiler so.
        let spread = math::sqrt((NOISE + self.variance).abs());
        (spread, self.factor * math::sqrt((self.fast * self.slow).abs()) * spread)
    }

    /// In the unit of `tolerance`; `None` is "no forecast".
    #[inline]
    pub fn half_width(&self, tolerance: f32, alpha: Alpha) -> Option<f32> {
        let half_width = 0.7 * self.scales().1 / self.debt.room(alpha)? * tolerance;
        half_width.is_finite().then_some(half_width)
    }

    /// Scores an error against the band announced, and returns that band and whether it held.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn update(
        &mut self,
        error: f32,
        variance: f32,
        tolerance: f32,
        alpha: Alpha,
    ) -> (Option<f32>, bool) {
        let ((spread, base), half_width) = (self.scales(), self.half_width(tolerance, alpha));
        let covered = half_width.is_none_or(|width| error.abs() <= width);
        self.debt.charge(!covered, alpha);

        let size = error.abs() / tolerance;
        let beyond = if size <= base { 0.0 } else { 1.0 };
        self.factor = limited(self.factor * (1.0 + 0.02 * (beyond - alpha.value())), 0.1, 100.0);
        let scaled = limited(size, 1e-3, 1e3) / spread;
        self.fast += (scaled - self.fast) / 8.0;
        self.slow += (scaled - self.slow) / 64.0;
        self.variance = limited(variance, 0.0, 1e6);
        (half_width, covered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn the_half_widths_are_those_of_the_formulas_in_f64() {
        let (mut band, alpha) = (Band::ZERO, Alpha::new((1, 10)));
        let (mut debt, mut c, mut fast, mut slow, mut v) = (0f64, 2f64, 2f64, 2f64, 0f64);
        for window in 0..500 {
            let error = (f64::from(window).sin() * f64::from(1 + window / 100 % 3)) as f32;
            let variance = (window % 7) as f32 / 100.0;
            let (half_width, covered) = band.update(error, variance, 2.0, alpha);

            let (e, g) = (f64::from(error).abs() / 2.0, (0.03 + v).sqrt());
            let base = c * (fast * slow).sqrt() * g;
            let expected = (debt < 5.15).then_some(0.7 * base * 6.0 / (6.0 - debt));
            assert_eq!(covered, expected.is_none_or(|width| e <= width));
            assert_close(half_width.unwrap_or(0.0), 2.0 * expected.unwrap_or(0.0), 1e-3);
            debt = (debt + f64::from(!covered) - 0.1).max(0.0);
            c *= 1.0 + 0.02 * (f64::from(e > base) - 0.1);
            let x = e.max(1e-3) / g;
            (fast, slow, v) = (fast + (x - fast) / 8.0, slow + (x - slow) / 64.0, variance.into());
        }
    }

    #[test]
    fn errors_that_are_no_numbers_miss_and_the_band_recovers_from_them() {
        let (mut band, alpha) = (Band::ZERO, Alpha::new((1, 10)));
        // 6 · 0.9 ≤ 6 < 7 · 0.9
        let given_up = |_: &u32| band.update(f32::NAN, f32::NAN, 1.0, alpha) == (None, true);
        assert_eq!((0..100).find(given_up), Some(6));
        (0..2000).for_each(|_| _ = band.update(0.5, 0.0, 1.0, alpha));
        assert_close(band.half_width(1.0, alpha).unwrap(), 0.5, 0.1);
    }
}
