//! The board that the minimal firmwares share: an STM32F405RG, a thermometer and one output.
//!
//! To make it yours, change `sensor.rs`, and the pins in `board.rs` and `output.rs`.
#![no_std]

mod board;
#[cfg_attr(feature = "emulated", path = "emulated/mod.rs")]
mod chip;
#[cfg(not(feature = "emulated"))]
mod entropy;
mod keeper;
mod memory;
mod output;
mod sensor;
mod timer;

#[cfg(any(feature = "emulated", not(feature = "semihosting")))]
use defmt_rtt as _;
#[cfg(all(feature = "semihosting", not(feature = "emulated")))]
use defmt_semihosting as _;

pub use board::{Board, Second};
pub use keeper::Keeper;
