//! Why no bound was given, and the checks that say so.

use core::fmt;

use crate::math::Interval;

/// Why no bound was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BoundError {
    /// An input is NaN, or outside the range where the result is proved.
    #[non_exhaustive]
    Domain {
        /// The argument's name.
        input: &'static str,
        /// What it must be.
        allowed: &'static str,
    },
    /// The result is proved only for larger samples.
    #[non_exhaustive]
    TooFewSamples {
        /// The size of the sample.
        seen: u64,
        /// The least size that would do.
        needed: u64,
    },
    /// The result, or a step on the way, does not fit in an `f32`.
    OutOfRange,
}

impl fmt::Display for BoundError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Domain { input, allowed } => write!(f, "{input} must be {allowed}"),
            Self::TooFewSamples { seen, needed } => {
                write!(f, "the bound needs a sample of at least {needed}, not {seen}")
            }
            Self::OutOfRange => f.write_str("the bound is beyond the range of f32"),
        }
    }
}

impl core::error::Error for BoundError {}

pub(super) type Result<T> = core::result::Result<T, BoundError>;

pub(super) fn require(holds: bool, input: &'static str, allowed: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(BoundError::Domain { input, allowed }) }
}

pub(super) fn non_negative(x: f32, input: &'static str) -> Result<Interval> {
    require((0.0..=f32::MAX).contains(&x), input, "finite and not negative")?;
    Ok(Interval::exact(x))
}

pub(super) fn positive(x: f32, input: &'static str) -> Result<Interval> {
    require(x > 0.0 && x.is_finite(), input, "finite and above 0")?;
    Ok(Interval::exact(x))
}

pub(super) fn probability(x: f32, input: &'static str) -> Result<Interval> {
    require((0.0..=1.0).contains(&x), input, "from 0 to 1")?;
    Ok(Interval::exact(x))
}

pub(super) fn failure_chance(delta: f32) -> Result<Interval> {
    require(delta > 0.0 && delta < 1.0, "delta", "above 0 and below 1")?;
    Ok(Interval::exact(delta))
}

pub(super) fn at_least_one(n: u64, input: &'static str) -> Result<Interval> {
    require(n >= 1, input, "at least 1")?;
    Ok(Interval::count(n))
}

pub(super) fn rounded_up(x: Interval) -> Result<f32> {
    x.upper().ok_or(BoundError::OutOfRange)
}

/// For a quantity that is of no use at 0.
pub(super) fn rounded_down(x: Interval) -> Result<f32> {
    x.lower().filter(|&low| low > 0.0).ok_or(BoundError::OutOfRange)
}
