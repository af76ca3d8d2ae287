//! Stands for `logs.rs` in a build without the decoder.

use std::path::Path;

use crate::failure::{Failure, Result};

pub enum Logs {}

impl Logs {
    pub fn of(_image: &Path) -> Result<Self> {
        Err(Failure::input(
            "this build has no --device-log: use `cargo run --release --`, or install the command",
        ))
    }

    pub fn show(&self, _frame: &[u8]) {
        match *self {}
    }
}
