//! The board that the minimal firmwares share: an STM32F405RG, a thermometer and one output.
//!
//! To make it yours, change `sensor.rs`, and the pins in `board.rs` and `output.rs`.
#![no_std]

mod board;
#[cfg_attr(feature = "emulated", path = "emulated/mod.rs")]
mod chip;
#[cfg(not(feature = "emulated"))]
mod entropy;
mod output;
mod sensor;
mod timer;

#[cfg(not(feature = "semihosting"))]
use defmt_rtt as _;
#[cfg(feature = "semihosting")]
use defmt_semihosting as _;

pub use board::{Board, Second};
