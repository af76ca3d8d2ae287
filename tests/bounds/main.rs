//! Scalar functions, random draws and bounds, on the host and on emulated cores.

#[path = "../chip/src/bin/golden/cases/mod.rs"]
mod cases;
mod chip;
mod command;
mod coverage;
mod domain;
mod formulas;
mod golden;
mod intervals;
mod preconditions;
mod random;
mod scalars;
