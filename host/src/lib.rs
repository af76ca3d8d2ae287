//! The `sdecert` command, and the f64 [`reference`](mod@reference) that checks the device's code.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli`, `device-log` (default) | the command, and its flag `--device-log` |
//! | `compiler` | `compiler`, which turns a model file into Rust from a build script |
//! | `proptest` | `strategies`, for property tests of your own model files, and of code on Gaussians |

#![cfg_attr(feature = "internals", allow(missing_docs))]
// The command is the only user of much that a model file says.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "compiler")]
pub mod compiler;
pub mod reference;
#[cfg(feature = "proptest")]
pub mod strategies;

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod device;
#[cfg(feature = "compiler")]
mod failure;
#[cfg(feature = "cli")]
mod jobs;
#[cfg(feature = "cli")]
mod log;
#[cfg(all(feature = "compiler", not(feature = "cli")))]
mod log {
    mod keys;
    pub use keys::{Column, DecimalMark, MAX_COLUMNS, TimeUnit};
}
#[cfg(feature = "compiler")]
mod model;
#[cfg(feature = "cli")]
mod output;
#[cfg(any(feature = "cli", feature = "proptest"))]
mod simulator;
#[cfg(feature = "cli")]
mod text;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use commands::main;
