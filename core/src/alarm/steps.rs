//! The `jump` and `flat_line` alarms. They look at single steps, and are heuristics: each learns
//! its limit from the steps that a certificate's sample was drawn from.

use core::cmp::Ordering;

use crate::stored::stored;

/// No fewer identical readings in a row than this make a flat line.
const SHORTEST_FLAT_LINE: u32 = 20;

/// How many steps in a row have left a reading unchanged.
#[derive(Debug, Clone, Copy)]
pub struct FlatRun {
    steps: u32,
}
stored!(FlatRun { steps });

impl FlatRun {
    /// Takes a step's change of the reading, and returns how many identical readings end there.
    #[inline]
    pub fn step(&mut self, movement: f32) -> u32 {
        if movement != 0.0 {
            self.steps = 0;
            return 1;
        }
        self.steps = self.steps.saturating_add(1);
        self.steps.saturating_add(1)
    }
}

/// The extremes of healthy steps.
#[derive(Debug, Clone, Copy)]
pub struct StepStatistics {
    /// The largest size of an innovation.
    peak: f32,
    /// The most identical readings in a row.
    longest_flat: u32,
}
stored!(StepStatistics { peak, longest_flat });

impl StepStatistics {
    /// Takes a one-step forecast's error. NaN teaches nothing.
    #[inline]
    pub fn add_innovation(&mut self, innovation: f32) {
        if innovation.abs() > self.peak {
            core::hint::cold_path();
            self.peak = innovation.abs();
        }
    }

    /// Takes what [`FlatRun::step`] returned.
    #[inline]
    pub fn add_flat(&mut self, flat: u32) {
        if flat > self.longest_flat {
            core::hint::cold_path();
            self.longest_flat = flat;
        }
    }

    /// `jump = max(2 · peak, tolerance)` and `flat = max(4 · longest_flat, 20)`.
    pub fn limits(&self, tolerance: f32) -> StepLimits {
        StepLimits {
            jump: if 2.0 * self.peak > tolerance { 2.0 * self.peak } else { tolerance },
            flat: self.longest_flat.saturating_mul(4).max(SHORTEST_FLAT_LINE),
        }
    }
}

/// The most that a step may show without being a sign of a fault.
#[derive(Debug, Clone, Copy)]
pub struct StepLimits {
    pub jump: f32,
    pub flat: u32,
}
stored!(StepLimits { jump, flat });

impl StepLimits {
    /// An innovation that is not a number is a jump too.
    #[inline]
    pub fn is_jump(&self, innovation: f32) -> bool {
        innovation.abs().partial_cmp(&self.jump).is_none_or(Ordering::is_gt)
    }

    #[inline]
    pub fn is_flat_line(&self, flat: u32) -> bool {
        flat > self.flat
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::Stored;

    #[test]
    fn a_jump_exceeds_both_the_tolerance_and_twice_the_largest_innovation() {
        let mut statistics = StepStatistics::ZERO;
        [1.0, -3.0, f32::NAN, 2.0].into_iter().for_each(|size| statistics.add_innovation(size));
        for (tolerance, limit) in [(1.0, 6f32), (10.0, 10.0)] {
            let jumps = [limit, -limit.next_up(), f32::NAN]
                .map(|innovation| statistics.limits(tolerance).is_jump(innovation));
            assert_eq!(jumps, [false, true, true]);
        }
    }

    #[test]
    fn a_flat_line_exceeds_both_20_readings_and_four_times_the_longest_run() {
        for (identical, limit) in [(2, 20), (8, 32)] {
            let (mut run, mut statistics) = (FlatRun::ZERO, StepStatistics::ZERO);
            for step in 1..100 {
                statistics.add_flat(run.step(if step % identical == 0 { 0.5 } else { 0.0 }));
            }
            let limits = statistics.limits(1.0);
            assert!(!limits.is_flat_line(limit) && limits.is_flat_line(limit + 1));
        }
    }
}
