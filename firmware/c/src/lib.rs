//! sdecert as a static library for C. Doc comments on exported items become `include/sdecert.h`.
//!
//! A pointer that C may pass as null is an `Option` of a reference. Only buffers are raw.
// A static library without `std` does not link on a hosted system.
#![cfg_attr(target_os = "none", no_std)]

mod boundary;
mod calls;
mod filter;
mod float_mode;
mod learners;
mod memory;
mod monitor;
mod outlook;
mod readings;
mod results;
mod saved;
mod sizes;
mod status;
mod store;
#[cfg(test)]
mod tests;
mod window;

use sdecert_core::{model, system};

/// The most states that a regression may have, and the most sensors of a filter model.
pub const SDECERT_MAX_STATES: usize = 4;
/// The most inputs that a model may have.
pub const SDECERT_MAX_INPUTS: usize = 8;
/// The most parameters in the drift of one state.
pub const SDECERT_MAX_PARAMETERS: usize = 8;
/// The most parameters of a filter model, besides its noise levels.
pub const SDECERT_MAX_FILTER_PARAMETERS: usize = 12;

// cbindgen reads only literals.
const _: () = assert!(
    SDECERT_MAX_STATES == model::MAX_STATES
        && SDECERT_MAX_INPUTS == model::MAX_INPUTS
        && SDECERT_MAX_PARAMETERS == model::MAX_PARAMETERS
        && SDECERT_MAX_STATES == system::MAX_SENSORS
        && SDECERT_MAX_FILTER_PARAMETERS == system::MAX_PHYSICAL
);
