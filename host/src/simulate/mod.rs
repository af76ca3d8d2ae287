//! The simulate command.

use crate::failure::{Failure, Outcome, Result};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Outcome> {
    Err(Failure::input("`simulate` is not built yet"))
}
