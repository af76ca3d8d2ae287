//! The bounds against their f64 reference, and the same bits on emulated cores.

#[path = "../chip/src/bin/golden/cases/mod.rs"]
mod cases;
mod chip;
mod command;
mod domain;
mod formulas;
mod golden;
mod hypergeometric;
mod preconditions;
