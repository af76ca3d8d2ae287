//! The live band and the alarms. They take residuals and misses as plain numbers, so any
//! forecaster can feed them.

mod band;
mod cusum;
mod episodes;
mod steps;

pub use band::Band;
pub use cusum::Cusum;
pub use episodes::Episodes;
pub use steps::{FlatRun, StepLimits, StepStatistics};

/// A sign of a fault. It is raised once for an episode, which ends after 50 quiet windows.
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
}

impl Alarm {
    pub(crate) const ALL: [Self; 3] = [Self::Degraded, Self::Jump, Self::FlatLine];

    /// Whether its false alarms are bounded. Only [`Degraded`](Self::Degraded)'s are, and only if
    /// every block's expected miss rate, given the past, is within the certified bound. A
    /// certificate does not imply that. The others are heuristics.
    pub const fn has_guarantee(self) -> bool {
        matches!(self, Self::Degraded)
    }
}

/// A set of alarms.
#[derive(Debug, Clone, Copy, Default)]
pub struct Alarms(u8);

impl Alarms {
    #[inline]
    fn with(self, alarm: Alarm, raised: bool) -> Self {
        Self(self.0 | u8::from(raised) << alarm as u8)
    }

    /// One bit for each alarm, in the order of their variants.
    #[inline]
    pub(crate) fn bits(self) -> u8 {
        self.0
    }
}
