//! The `sdecert` command, and the f64 [`reference`](mod@reference) that checks the device's code.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli`, `device-log` (default) | the command, and its flag `--device-log` |
//! | `proptest` | `strategies`, which draw Gaussians for your own property tests |

#![cfg_attr(feature = "internals", allow(missing_docs))]

pub mod reference;
#[cfg(feature = "proptest")]
pub mod strategies;

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod device;
#[cfg(feature = "cli")]
mod failure;
#[cfg(feature = "cli")]
mod jobs;
#[cfg(feature = "cli")]
mod log;
#[cfg(feature = "cli")]
mod model;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "cli")]
mod text;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use commands::main;
