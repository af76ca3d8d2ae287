//! The portable part of sdecert's firmware: link protocol, storage and the device's loop.
//!
//! To serve a host from a chip of your own, give a [`Device`] its memory and a serial port.
#![cfg_attr(not(test), no_std)]
#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)
)]

pub mod link;
pub mod storage;

// The host shares these with the device. Their messages are part of the protocol; their Rust
// names are not part of the API.
#[doc(hidden)]
pub mod jobs;

// The names of release 0.1.0.
#[doc(hidden)]
pub use jobs as job;
#[doc(hidden)]
pub mod path {
    pub use crate::jobs::reconstruct::{ReconstructJob as PathJob, *};
}
#[doc(hidden)]
pub mod watch {
    pub use crate::jobs::monitor::{MonitorJob as WatchJob, *};
}

mod checksum;
mod device;

pub use device::{ARENA_FLOATS, Device};
pub use jobs::Lease;
