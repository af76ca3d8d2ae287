//! Gaussian chains over an SDE's paths, and the chance that a draw from one misses a reading.

mod chain;
mod miss;

#[doc(hidden)]
pub use chain::{Drift, Law, Prior};
#[doc(hidden)]
pub use miss::{Judge, Tolerance, cylinder_miss};
pub use miss::{ball_miss, interval_miss};
