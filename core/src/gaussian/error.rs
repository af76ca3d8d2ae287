//! Why an operation on Gaussians gave no result.

use core::fmt;

/// Why an operation on Gaussians gave no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum GeometryError {
    /// An input is NaN or infinite, or the result would overflow.
    NotFinite,
    /// The covariance differs from its transpose by more than rounding explains.
    NotSymmetric,
    /// The covariance has an eigenvalue further below zero than rounding explains.
    NotPositive,
    /// A covariance is singular, where the operation needs a density.
    Singular,
    /// An iteration reached its cap.
    NoConvergence,
    /// A setting is NaN or out of range.
    Domain {
        /// The setting's name.
        input: &'static str,
        /// The values it may take.
        allowed: &'static str,
    },
}

impl GeometryError {
    pub(crate) const fn unless(
        valid: bool,
        input: &'static str,
        allowed: &'static str,
    ) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::Domain { input, allowed }) }
    }
}

impl fmt::Display for GeometryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotFinite => "a value is NaN or too large for f32; check the inputs and units",
            Self::NotSymmetric => "the covariance is not symmetric; average it with its transpose",
            Self::NotPositive => {
                "the covariance has a negative eigenvalue; no correlation may exceed 1"
            }
            Self::Singular => {
                "a covariance is singular, so KL is infinite or undefined and there is no \
                 transport map or gradient step; give every direction some variance, or use W2"
            }
            Self::NoConvergence => "an iteration did not settle; the input is too ill-conditioned",
            Self::Domain { input, allowed } => return write!(f, "{input} must be in {allowed}"),
        })
    }
}

impl core::error::Error for GeometryError {}
