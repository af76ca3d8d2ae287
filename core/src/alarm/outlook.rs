//! What is said of a sensor before each window, and the account of how that turned out.

use super::band::Band;
use super::debt::Alpha;
use super::promise::Promise;
use super::silence::Silence;
use super::{Alarm, Alarms, count};
use crate::stored::{Stored, stored};

/// The exact counts that the live guarantees speak of. With α as set by
/// [`Layout::with_band`](crate::model::Layout::with_band), and whatever the readings:
///
/// ```text
/// band_misses    ≤ α · windows + 6
/// vouched_misses ≤ α · vouched + α · abstained_hits / 10 + 6
/// ```
///
/// Both hold too for the difference between two ledgers of one account. A new α opens a new
/// account, and so does saved state of version 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Ledger {
    /// The watched windows.
    pub windows: u64,
    /// Those that ended outside the band.
    pub band_misses: u64,
    /// Those that were vouched for.
    pub vouched: u64,
    /// Those that were vouched for, and whose tracked forecast missed the tolerance.
    pub vouched_misses: u64,
    /// Those that were not vouched for, and whose tracked forecast was within the tolerance.
    pub abstained_hits: u64,
}
stored!(Ledger { windows, band_misses, vouched, vouched_misses, abstained_hits });

/// The band, the promise, and the `no_data` alarm that withdraws it. All outlive a certificate.
#[derive(Debug, Clone, Copy)]
pub struct Outlook {
    band: Band,
    promise: Promise,
    pub ledger: Ledger,
    /// Of the last watched window.
    pub was_vouched: bool,
    pub silence: Silence,
    /// Whether the sensor has fallen silent since the last window.
    withdrawn: bool,
    /// The same, unless that has been acknowledged.
    pub no_data: bool,
}
stored!(Outlook { band, promise, ledger, was_vouched, silence, withdrawn, no_data });

impl Outlook {
    #[inline]
    pub fn half_width(&self, tolerance: f32, alpha: Alpha) -> Option<f32> {
        self.band.half_width(tolerance, alpha)
    }

    #[inline]
    pub fn vouches(&self, alpha: Alpha) -> bool {
        !self.withdrawn && self.promise.may_vouch(alpha)
    }

    /// Scores a watched window's error, and returns the band announced and whether it held. The
    /// forecast's `variance` is in tolerances.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn window(
        &mut self,
        error: f32,
        variance: f32,
        tolerance: f32,
        alpha: Alpha,
    ) -> (Option<f32>, bool) {
        let (vouched, hit) = (self.vouches(alpha), error.abs() <= tolerance);
        let (half_width, covered) = self.band.update(error, variance, tolerance, alpha);
        self.promise.update(vouched, hit, error.abs() / tolerance, alpha);
        self.was_vouched = vouched;

        count(&mut self.ledger.windows, true);
        count(&mut self.ledger.band_misses, !covered);
        count(&mut self.ledger.vouched, vouched);
        count(&mut self.ledger.vouched_misses, vouched && !hit);
        count(&mut self.ledger.abstained_hits, !vouched && hit);
        (half_width, covered)
    }

    /// Opens a new account, as a new α needs. Alarms stay as they are.
    pub fn start_interval(&mut self) {
        (self.band, self.promise, self.ledger) = (Band::ZERO, Promise::ZERO, Ledger::ZERO);
    }

    /// Withdraws the promise until the next window ends, and returns `no_data` if that is new.
    pub fn fall_silent(&mut self) -> Alarms {
        self.withdrawn = true;
        Alarms::default().with(Alarm::NoData, !core::mem::replace(&mut self.no_data, true))
    }

    /// Follows each complete window, watched or not.
    #[inline]
    pub fn resume(&mut self) {
        (self.withdrawn, self.no_data) = (false, false);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::random::Generator;
    use crate::testing::{magnitude, seeded, wild};

    /// The largest sum of an interval that ends now, and of any so far (Kadane's algorithm).
    #[derive(Default)]
    struct Excess {
        now: i64,
        worst: i64,
    }

    impl Excess {
        fn add(&mut self, term: i64) {
            self.now = self.now.max(0) + term;
            self.worst = self.worst.max(self.now);
        }
    }

    /// What an adversary does with the band and the promise that it has been shown.
    fn error(tactic: u8, width: Option<f32>, vouches: bool, tolerance: f32, wild: f32) -> f32 {
        match tactic {
            0 => 0.0,
            1 => width.map_or(0.0, f32::next_up),
            2 => width.unwrap_or(wild),
            3 if vouches => -tolerance.next_up(),
            4 if vouches => wild,
            3 | 4 => 0.0,
            5 => tolerance,
            _ => wild,
        }
    }

    /// Plays each tactic for so many windows, with a silence now and then. Returns the worst excess
    /// of the band's and of the promise's misses over any interval, in tenths of `1 / out_of`.
    fn play(
        (misses, out_of): (u16, u16),
        tolerance: f32,
        plan: &[(u8, u16, f32, f32)],
    ) -> [i64; 2] {
        let (mut outlook, alpha) = (Outlook::ZERO, Alpha::new((misses, out_of)));
        let (misses, out_of) = (i64::from(misses), i64::from(out_of));
        let (mut band, mut promise) = (Excess::default(), Excess::default());
        let (mut generator, mut counts) = (Generator::new(1), [0; 5]);
        for &(tactic, windows, wild, variance) in plan {
            for _ in 0..windows {
                if generator.below(100) == 0 {
                    outlook.fall_silent();
                }
                let (width, vouches) =
                    (outlook.half_width(tolerance, alpha), outlook.vouches(alpha));
                let error = error(tactic, width, vouches, tolerance, wild);
                let covered = width.is_none_or(|width| (-width..=width).contains(&error));
                let hit = (-tolerance..=tolerance).contains(&error);
                assert_eq!(outlook.window(error, variance, tolerance, alpha), (width, covered));
                assert_eq!(outlook.was_vouched, vouches);
                outlook.resume();

                let seen = [true, !covered, vouches, vouches && !hit, !vouches && hit];
                let [n, band_misses, v, vouched_misses, h] = seen.map(i64::from);
                band.add(10 * (out_of * band_misses - misses * n));
                promise.add(10 * (out_of * vouched_misses - misses * v) - misses * h);
                counts.iter_mut().zip(seen).for_each(|(count, seen)| *count += u64::from(seen));
            }
        }
        let Ledger { windows, band_misses, vouched, vouched_misses, abstained_hits } =
            outlook.ledger;
        assert_eq!([windows, band_misses, vouched, vouched_misses, abstained_hits], counts);
        [band.worst, promise.worst]
    }

    fn alphas() -> impl Strategy<Value = (u16, u16)> {
        let any = (2..=u16::MAX).prop_flat_map(|out_of| (1..out_of, Just(out_of)));
        prop_oneof![Just((1, 10)), (Just(1), 2..=u16::MAX), any]
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn both_guarantees_hold_on_every_interval_against_a_stream_that_adapts(
            alpha in alphas(),
            tolerance in magnitude(1e-37, 3e38),
            plan in prop::collection::vec((0u8..7, 1u16..400, wild(), wild()), 1..30),
        ) {
            let worst = play(alpha, tolerance, &plan);
            prop_assert!(worst.iter().all(|&excess| excess <= 60 * i64::from(alpha.1)), "{worst:?}");
        }
    }

    #[test]
    fn the_adversary_comes_within_one_miss_of_both_limits() {
        for (tactic, guarantee) in [(1, 0), (3, 1)] {
            let worst = play((1, 10), 1.0, &[(tactic, 2000, 0.0, 0.0)])[guarantee];
            assert!((500..=600).contains(&worst), "{worst}");
        }
    }

    #[test]
    fn silence_is_one_episode_and_withdraws_the_promise_until_a_window_ends() {
        let (mut outlook, alpha) = (Outlook::ZERO, Alpha::new((1, 10)));
        assert!(outlook.vouches(alpha));
        assert!(outlook.fall_silent().contains(Alarm::NoData) && outlook.fall_silent().is_empty());
        outlook.no_data = false;
        assert!(!outlook.vouches(alpha), "acknowledging brings no reading");
        outlook.resume();
        assert!(outlook.vouches(alpha));
    }
}
