//! Gaussian posteriors, Bures-Wasserstein steps and PAC-Bayes certificates for microcontrollers.
//!
//! The crate needs no `std`, no heap and no `f64`, and gives the same bits on every target.
#![no_std]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

// Each layer uses only those above it.
pub mod math;

mod linalg;
pub mod random;

pub mod gaussian;

pub mod bounds;
pub mod bures;
pub mod model;
pub mod sde;
mod stored;

pub mod blob;
pub mod forecast;
pub mod reconstruct;

pub mod monitor;
