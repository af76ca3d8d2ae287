//! Why a save or a load failed.

use core::fmt;

use sdecert_core::monitor::MonitorError;

/// Why a [`Store`](super::Store) was not made, saved to or loaded from. `E` is the flash's error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StoreError<E> {
    /// The flash reported a failure.
    Flash(E),
    /// The region is not two equal runs of whole erase blocks inside the flash.
    Region,
    /// The state does not fit. Nothing was erased.
    #[non_exhaustive]
    TooLarge {
        /// The bytes that each slot must have.
        needed: usize,
    },
    /// The flash reported success, but does not hold what was written.
    NotWritten,
    /// A state was saved, and neither slot holds it intact any more.
    Damaged,
    /// A later release wrote the slots. They are left alone.
    NewerFormat,
    /// The slots record more certificates than the monitor does, so it was not loaded from them.
    Behind,
    /// The monitor refused.
    Monitor(MonitorError),
}

impl<E> From<MonitorError> for StoreError<E> {
    fn from(error: MonitorError) -> Self {
        Self::Monitor(error)
    }
}

impl<E: fmt::Debug> fmt::Display for StoreError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flash(error) => write!(f, "the flash failed: {error:?}"),
            Self::Region => {
                f.write_str("each half of the region must be whole erase blocks of the flash")
            }
            Self::TooLarge { needed } => write!(f, "each slot must be at least {needed} bytes"),
            Self::NotWritten => f.write_str("the flash does not hold what was written"),
            Self::Damaged => f.write_str("both copies of the saved state are damaged"),
            Self::NewerFormat => f.write_str("the slots were written by a later release"),
            Self::Behind => f.write_str("load before saving: the slots record more certificates"),
            Self::Monitor(error) => fmt::Display::fmt(error, f),
        }
    }
}

impl<E: fmt::Debug> core::error::Error for StoreError<E> {}
