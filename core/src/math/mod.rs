//! Scalar functions that give the same bits on the host and on the chip.

mod interval;
mod scalar;

pub(crate) use interval::Interval;
pub use scalar::{exp, ln, sqrt};
