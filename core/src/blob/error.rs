//! Why a blob was refused.

use core::fmt;

use super::{MAX_BYTES, format};

/// Why a blob was refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BlobError {
    /// The bytes do not start as a blob does.
    NotABlob,
    /// The blob is of a version that this library does not read.
    Version {
        /// The blob's version.
        found: u8,
    },
    /// There are more than [`MAX_BYTES`] bytes.
    TooLarge,
    /// There are fewer or more bytes than the blob's own lengths say.
    Length,
    /// The bytes were changed after they were written.
    Checksum,
    /// A setting is out of range.
    Setting {
        /// Its key in the model file.
        name: &'static str,
    },
    /// An instruction is unknown, or names something that the model lacks.
    Instruction {
        /// Where it starts in the blob.
        offset: usize,
    },
    /// The blob has no part for certifying and watching.
    NoForecast,
    /// The blob has no part for simulating and reconstructing.
    NoDynamics,
    /// The blob has no part for filtering.
    NoSystem,
    /// The blob's system has another number of states than was asked for.
    #[non_exhaustive]
    States {
        /// How many it has.
        found: usize,
    },
}

impl fmt::Display for BlobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotABlob => f.write_str("not a model blob; make one with `sdecert export`"),
            Self::Version { found } => write!(
                f,
                "the blob is of version {found} and this library reads up to {}; \
                 export it with the matching sdecert",
                format::VERSION
            ),
            Self::TooLarge => write!(f, "the blob has more than {MAX_BYTES} bytes"),
            Self::Length => f.write_str("the blob is cut short or has bytes left over"),
            Self::Checksum => f.write_str("the blob is damaged: its checksum does not match"),
            Self::Setting { name } => write!(f, "the blob's `{name}` is out of range"),
            Self::Instruction { offset } => {
                write!(f, "the blob has an invalid instruction at byte {offset}")
            }
            Self::NoForecast => f.write_str("the blob's model has no [forecast] table"),
            Self::NoDynamics => f.write_str("the blob's model has no [reconstruct] table"),
            Self::NoSystem => f.write_str("the blob's model has no [filter] table"),
            Self::States { found } => write!(f, "the blob's model has {found} states"),
        }
    }
}

impl core::error::Error for BlobError {}

/// Refuses the setting `name` unless it `holds`.
pub(super) fn require(holds: bool, name: &'static str) -> Result<(), BlobError> {
    if holds { Ok(()) } else { Err(BlobError::Setting { name }) }
}
