//! The `degraded` alarm: a CUSUM of e-values on blocks of misses.

use crate::math::Interval;
use crate::stored::{Stored, stored};

/// The alternative has this many times the certified odds of a miss.
const ODDS: f32 = 16.0;
/// Just below ln 16.
const LN_ODDS: f32 = 2.772_588;
/// More than the rounding of one block's update, so that the score is never above the exact one.
const ROUNDING: f32 = 1e-5;
/// Misses are summed as integers, rounded down, in units of one over this.
const UNITS: f32 = 32_768.0;

/// As `16ᵇ ≤ 1 + 15 b` on [0, 1], `16ᵇ / (1 + 15 p)` is an e-value whenever a block's mean miss `b`
/// has a conditional expectation of at most `p`. Each block sets `S ← max(0, S + b ln 16 −
/// ln(1 + 15 p))`, and `S ≥ ln run_length` is an alarm and a reset.
#[derive(Debug, Clone, Copy)]
pub struct Cusum {
    /// At least `ln(1 + 15 p)`.
    allowance: f32,
    threshold: f32,
    score: f32,
    misses: u32,
    windows: u32,
}
stored!(Cusum { allowance, threshold, score, misses, windows });

impl Cusum {
    pub fn new(miss_rate: f32, run_length: u32) -> Self {
        let upper = |value: Interval| value.upper().unwrap_or(f32::MAX);
        Self {
            allowance: upper((Interval::exact(miss_rate) * (ODDS - 1.0) + 1.0).ln() + ROUNDING),
            threshold: upper(Interval::count(run_length.into()).ln()),
            ..Self::ZERO
        }
    }

    /// Adds a window's chance of a miss, and tells whether that ends a block in alarm.
    #[inline]
    pub fn add(&mut self, miss: f32, block: u32) -> bool {
        self.misses = self.misses.saturating_add((miss * UNITS) as u32);
        self.windows = self.windows.saturating_add(1);
        if self.windows < block {
            return false;
        }
        let mean = self.misses as f32 / (UNITS * self.windows as f32);
        let score = self.score + mean * LN_ODDS - self.allowance;
        let alarm = score >= self.threshold;
        self.score = if alarm || score < 0.0 { 0.0 } else { score };
        (self.misses, self.windows) = (0, 0);
        alarm
    }

    /// The mean miss of a block above which the score rises.
    pub fn break_even(&self) -> f32 {
        self.allowance / LN_ODDS
    }

    /// Whether evidence of a fault has gathered since the score was last zero.
    pub fn is_rising(&self) -> bool {
        self.score > 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_of_misses_alarm_when_their_e_value_reaches_the_run_length() {
        // Each block's e-value is 16 / 2.5, and 6.4³ < 1000 < 6.4⁴.
        let mut cusum = Cusum::new(0.1, 1000);
        let alarms: Vec<_> = (1..=40).filter(|_| cusum.add(1.0, 5)).collect();
        assert_eq!(alarms, [20, 40]);
    }

    #[test]
    fn hits_store_up_no_credit() {
        let mut cusum = Cusum::new(0.1, 1000);
        assert!((0..1000).all(|_| !cusum.add(0.0, 1) && !cusum.is_rising()));
        assert_eq!((1..10).find(|_| cusum.add(1.0, 1)), Some(4));
    }
}
