//! The C library, from C, on the host and on the emulated chip.

mod jobs;
mod linking;
mod plant;
mod toolchain;
mod watch;
