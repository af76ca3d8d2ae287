//! The `sdecert` command, and the f64 [`reference`](mod@reference) that checks the device's code.

#![cfg_attr(feature = "internals", allow(missing_docs))]

pub mod reference;
#[cfg(feature = "proptest")]
pub mod strategies;

mod atomic;
mod bounds;
mod cli;
mod console;

mod demo;
mod device;
mod export;
mod failure;
mod init;
mod log;
mod model;
mod quantity;
mod reconstruct;
mod report;
mod seed;
mod simulate;
mod suggest;
mod verify;
mod watch;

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
