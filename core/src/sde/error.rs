//! Why a step was not taken.

use core::fmt;

/// Why a simulation or a propagation stopped. Its state is as it was before the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SdeError {
    /// An argument is not finite, or outside its range.
    #[non_exhaustive]
    Domain {
        /// Its name.
        input: &'static str,
    },
    /// The step left the range of `f32`, or met an undefined drift.
    Diverged,
}

impl fmt::Display for SdeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Domain { input } => write!(f, "`{input}` is not finite, or out of range"),
            Self::Diverged => f.write_str("the state is no longer finite"),
        }
    }
}

impl core::error::Error for SdeError {}

#[inline]
pub(super) fn require(holds: bool, input: &'static str) -> Result<(), SdeError> {
    if holds { Ok(()) } else { Err(SdeError::Domain { input }) }
}

#[inline]
pub(super) fn require_positive(x: f32, input: &'static str) -> Result<(), SdeError> {
    // Positive floats are ordered as their bits are, and one comparison of those is cheaper.
    require((1..=f32::MAX.to_bits()).contains(&x.to_bits()), input)
}
