//! The portable part of sdecert's firmware: link protocol, storage and the device's loop.
#![no_std]

pub mod job;
pub mod link;
pub mod path;
pub mod watch;
