//! The export command.

use crate::failure::{Failure, Outcome, Result};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Outcome> {
    Err(Failure::input("`export` is not built yet"))
}
