//! Why a monitor refuses.

use core::fmt;

use crate::forecast::SetupError;

/// Why a [`Monitor`](super::Monitor) was not made, sealed or restored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MonitorError {
    /// The layout or the clock is out of range.
    Setup(SetupError),
    /// No state has a tolerance.
    NothingToCertify,
    /// A state has no learner of its size.
    #[non_exhaustive]
    Learner {
        /// The state's index in the model.
        state: usize,
        /// The size that it needs.
        dimension: usize,
    },
    /// The slots are too few.
    #[non_exhaustive]
    Slots {
        /// How many floats they must be.
        needed: usize,
    },
    /// The sample is too small to mean anything. No δ was spent.
    #[non_exhaustive]
    TooFewWindows {
        /// Complete windows since the sample began.
        seen: u64,
        /// The least that can be certified.
        needed: u64,
    },
    /// A fit or a restore is under way.
    Busy,
    /// So many certificates were issued that the next one's share of δ underflows.
    DeltaSpent,
    /// The bytes are not saved state, or were cut short or changed.
    Damaged,
    /// The state was saved in a format that only a later release reads.
    NewerFormat,
    /// The state was saved by a model with other equations or settings, so only its count of
    /// certificates was kept: see [`Monitor::discarded`](super::Monitor::discarded).
    OtherModel,
    /// Parts of saved state must follow each other and be multiples of 4 bytes, the first 24 or more.
    Parts,
    /// A monitor of [`Watcher`](super::Watcher)s cannot certify.
    WatchOnly,
    /// Such a monitor was given a state whose first certificate was not finished.
    NoCertificate,
}

impl fmt::Display for MonitorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setup(error) => error.fmt(f),
            Self::NothingToCertify => f.write_str("give at least one state or sensor a tolerance"),
            Self::Learner { state, dimension } => {
                write!(f, "state {state} needs a Learner<{dimension}>")
            }
            Self::Slots { needed } => write!(f, "the slots must be at least {needed} floats"),
            Self::TooFewWindows { seen, needed } => {
                write!(f, "a certificate needs {needed} complete windows, and there are {seen}")
            }
            Self::Busy => f.write_str("finish the fit or the restore that is under way"),
            Self::DeltaSpent => {
                f.write_str("no share of the confidence is left for another certificate")
            }
            Self::Damaged => f.write_str("this is not saved state, or it was cut short or changed"),
            Self::NewerFormat => {
                f.write_str("the state was saved by a later release; upgrade to read it")
            }
            Self::OtherModel => {
                f.write_str("the state was saved by a model with other equations or settings")
            }
            Self::Parts => f.write_str(
                "pass the parts in order, in multiples of 4 bytes, the first 24 or more",
            ),
            Self::WatchOnly => f.write_str("a Watcher cannot certify; use a Learner"),
            Self::NoCertificate => f.write_str(
                "the state has no certificate to watch by; seal, finish the fit, and save it again",
            ),
        }
    }
}

impl core::error::Error for MonitorError {}

impl From<SetupError> for MonitorError {
    fn from(error: SetupError) -> Self {
        Self::Setup(error)
    }
}
