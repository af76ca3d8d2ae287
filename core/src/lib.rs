//! Gaussian posteriors, Bures-Wasserstein steps and PAC-Bayes certificates for microcontrollers.
//!
//! The crate needs no `std`, no heap and no `f64`, and gives the same bits on every target. A
//! bound is rounded against you, and a broken precondition is an error, never a number.
//!
//! | To | Start at |
//! |---|---|
//! | learn a model's parameters, certify its forecasts and keep watch | [`monitor`] |
//! | estimate hidden states, and learn parameters that may stand anywhere | [`system`], [`filter`], [`learn`] |
//! | fit and certify a path from a few random readings | [`reconstruct`] |
//! | write a model in Rust, or load a compiled model file | [`model`] and [`sde`], or [`blob`] |
//! | use Wasserstein PAC-Bayes on a problem of your own | [`gaussian`], [`bures`], [`bounds`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `nalgebra-0_35`, `rand_core-0_10` (default) | adapters to those versions of those crates |
//! | `defmt`, `serde` | formatting of results and errors; serialising of a monitor's reports |
//! | `micromath` | `math::Rough`, for your own drifts on a core without an FPU |
#![cfg_attr(not(test), no_std)]
#![cfg_attr(test, allow(clippy::disallowed_types, clippy::disallowed_methods))]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

// Each group of modules uses only the groups above it.
pub mod math;

mod linalg;
pub mod random;

pub mod gaussian;

pub mod bounds;
pub mod bures;

mod stored;

mod alarm;
pub mod model;

pub mod forecast;
pub mod sde;
pub mod system;

pub mod blob;
pub mod filter;
#[doc(hidden)]
pub mod generated;

pub mod learn;
pub mod monitor;
pub mod reconstruct;

#[cfg(test)]
mod testing;
