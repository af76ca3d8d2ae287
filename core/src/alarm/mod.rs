//! The live band, the promise and the alarms. They take residuals and misses as plain numbers, so
//! any forecaster can feed them.

mod band;
mod cusum;
mod debt;
mod episodes;
mod outlook;
mod promise;
mod silence;
mod steps;

pub use cusum::Cusum;
pub use debt::Alpha;
pub use episodes::Episodes;
pub use outlook::{Ledger, Outlook};
pub use steps::{FlatRun, StepLimits, StepStatistics};

/// A sign of a fault. It is raised once for an episode, and is active while that lasts: until 50
/// windows pass without a new sign, or it is acknowledged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Alarm {
    /// The certified model misses far more often than its certificate allows.
    Degraded,
    /// One step's error was more than twice the largest of the certified stretch.
    Jump,
    /// The reading has stood still four times as long as it ever did in the certified stretch.
    FlatLine,
    /// The state is not being watched, for want of readings. It ends with the next complete window.
    ///
    /// For a regression, ten readings in a row made no step: a value was missing, or the stamps
    /// were not a period apart. A filter model's sensor may be slow, so it must also have been
    /// absent four times as long as it ever was in the certified stretch.
    NoData,
}

impl Alarm {
    pub(crate) const ALL: [Self; 4] = [Self::Degraded, Self::Jump, Self::FlatLine, Self::NoData];

    /// Whether its false alarms are bounded. Only [`Degraded`](Self::Degraded)'s are, and only if
    /// every block's expected miss rate, given the past, is within the certified bound. A
    /// certificate does not imply that. The others are heuristics.
    pub const fn has_guarantee(self) -> bool {
        matches!(self, Self::Degraded)
    }
}

/// A set of alarms.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Alarms(u8);

impl Alarms {
    /// Whether it holds none.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it holds this one.
    pub const fn contains(self, alarm: Alarm) -> bool {
        self.0 >> alarm as u8 & 1 == 1
    }

    /// Those that it holds.
    pub fn iter(self) -> impl Iterator<Item = Alarm> {
        Alarm::ALL.into_iter().filter(move |&alarm| self.contains(alarm))
    }

    #[inline]
    pub(crate) fn with(self, alarm: Alarm, raised: bool) -> Self {
        Self(self.0 | u8::from(raised) << alarm as u8)
    }

    /// One bit for each alarm, in the order of their variants.
    #[inline]
    pub(crate) fn bits(self) -> u8 {
        self.0
    }
}

impl core::fmt::Debug for Alarms {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// `x` brought within these limits. NaN counts as the largest.
#[inline]
fn limited(x: f32, least: f32, most: f32) -> f32 {
    if x >= least && x < most {
        return x;
    }
    core::hint::cold_path();
    if x < least { least } else { most }
}

/// Adds one to a total if something `holds`.
#[cfg_attr(optimised_for_size, inline(never))]
#[cfg_attr(not(optimised_for_size), inline)]
pub fn count(total: &mut u64, holds: bool) {
    if holds {
        *total = total.wrapping_add(1);
    }
}
