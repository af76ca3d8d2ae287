//! The `filter` command.

use std::path::PathBuf;

use crate::failure::{Outcome, Result};
use crate::jobs::filter::{Destination, Job};
use crate::{device, model, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file, with a [filter] table
    model: PathBuf,
    /// CSV logs, read as one stream; - is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Write the estimates here, not to standard output
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    #[command(flatten)]
    device: device::Options,
    #[command(flatten)]
    output: output::Options,
}

pub fn run(args: Args) -> Result<Outcome> {
    let inputs = args.logs.iter().chain([&args.model]).chain(&args.device.firmware);
    output::keep_apart(inputs, args.out.iter().chain(&args.output.report))?;
    let (model, output) = (model::load(&args.model)?, args.output.prepare("filter")?);
    let destination = match &args.out {
        Some(path) => Destination::File(path),
        None if output.json => Destination::Nowhere,
        None => Destination::StandardOutput,
    };
    let job = Job {
        equations: &model.equations("`filter`")?,
        logs: &args.logs,
        warm_up: None,
        destination,
    };
    job.run(&args.device, output).map(|()| Outcome::Done)
}
