//! Why a window was refused, or could not be fitted.

use core::fmt;

use crate::bounds::BoundError;

/// Why a window was refused, or could not be fitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PathError {
    /// A setting of the plan or of the model is missing, or out of range.
    #[non_exhaustive]
    Setting {
        /// Its name.
        name: &'static str,
    },
    /// The memory is smaller than [`Plan::floats`](super::Plan::floats).
    #[non_exhaustive]
    Memory {
        /// The floats that the plan needs.
        needed: usize,
        /// The floats that there are.
        given: usize,
    },
    /// A state with no diffusion has a drift that is not linear, so no Gaussian law over paths is
    /// at a finite divergence from the model.
    #[non_exhaustive]
    NoiselessNonlinear {
        /// Its index.
        state: usize,
    },
    /// A reading or a row of inputs has the wrong number of values.
    #[non_exhaustive]
    Length {
        /// The number that the plan has.
        expected: usize,
    },
    /// The call does not suit the window as it stands. Nothing was changed.
    #[non_exhaustive]
    Order {
        /// What is wrong.
        reason: &'static str,
    },
    /// The fit left the range of `f32`, or met an undefined drift.
    #[non_exhaustive]
    Diverged {
        /// The instant where it did.
        step: u32,
    },
    /// A bound refused its inputs.
    Bound(BoundError),
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting { name } => write!(f, "`{name}` is missing or out of range"),
            Self::Memory { needed, given } => {
                write!(f, "a window needs {needed} floats of memory, and has {given}")
            }
            Self::NoiselessNonlinear { state } => {
                write!(f, "state {state} has a nonlinear drift, so it needs some diffusion")
            }
            Self::Length { expected } => write!(f, "{expected} values were expected"),
            Self::Order { reason } => f.write_str(reason),
            Self::Diverged { step } => write!(f, "the fit diverged at step {step}"),
            Self::Bound(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for PathError {}

impl From<BoundError> for PathError {
    fn from(error: BoundError) -> Self {
        Self::Bound(error)
    }
}

pub(super) type Result<T> = core::result::Result<T, PathError>;

pub(super) fn in_order(holds: bool, reason: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(PathError::Order { reason }) }
}

pub(super) fn of_length<T>(values: &[T], expected: usize) -> Result<()> {
    if values.len() == expected { Ok(()) } else { Err(PathError::Length { expected }) }
}
