//! The `inspect` command.

use std::path::PathBuf;

use crate::failure::{Outcome, Result};
use crate::jobs::monitor::{Saved, Session};
use crate::{device, model, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// What --save or a device wrote, or a dump of the flash slots that hold it
    state: PathBuf,
    #[command(flatten)]
    device: device::Options,
    #[command(flatten)]
    output: output::Options,
}

pub fn run(args: Args) -> Result<Outcome> {
    let inputs = [&args.model, &args.state].into_iter().chain(&args.device.firmware);
    output::keep_apart(inputs, &args.output.report)?;
    let (model, saved) = (model::load(&args.model)?, Saved::read_unlocked(&args.state)?);
    let output = args.output.prepare("inspect")?;
    // The state brings its own seed.
    Session::start(&model, 0, || args.device.connect())?.inspect(&saved, output)?;
    Ok(Outcome::Done)
}
