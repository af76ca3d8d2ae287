//! Scalar functions, random draws and bounds, on the host and on emulated cores.

mod chip;
