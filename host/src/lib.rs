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
mod atomic;
#[cfg(feature = "cli")]
mod bounds;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod console;
#[cfg(feature = "cli")]
mod demo;
#[cfg(feature = "cli")]
mod device;
#[cfg(feature = "cli")]
mod export;
#[cfg(feature = "cli")]
mod failure;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod init;
#[cfg(feature = "cli")]
mod log;
#[cfg(feature = "cli")]
mod model;
#[cfg(feature = "cli")]
mod quantity;
#[cfg(feature = "cli")]
mod reconstruct;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod seed;
#[cfg(feature = "cli")]
mod simulate;
#[cfg(feature = "cli")]
mod suggest;
#[cfg(feature = "cli")]
mod text;
#[cfg(feature = "cli")]
mod verify;
#[cfg(feature = "cli")]
mod watch;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;

/// Private modules, opened to this repository's own tests. Not part of the API.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub mod atomic {
        pub use crate::atomic::*;
    }
    pub mod device {
        pub use crate::device::*;
    }
    pub mod failure {
        pub use crate::failure::*;
    }
    pub mod log {
        pub use crate::log::*;
    }
    pub mod model {
        pub use crate::model::*;
    }
    pub mod reconstruct {
        pub use crate::reconstruct::*;
    }
    pub mod report {
        pub use crate::report::*;
    }
    pub mod watch {
        pub use crate::watch::*;
    }
}
