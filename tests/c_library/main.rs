//! The C library, from C, on the host and on the emulated chip.

mod cores;
mod jobs;
mod linking;
mod package;
mod plant;
mod toolchain;
mod watch;
