//! The `fit` command.

use std::path::PathBuf;
use std::slice;

use super::seed;
use crate::failure::{Outcome, Result};
use crate::jobs::filter::Record;
use crate::jobs::fit::{self, Experiment};
use crate::log::Reader;
use crate::{model, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file, with a [filter] table
    model: PathBuf,
    /// CSV logs, each a separate experiment; - is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Fit the free run, not the next reading: every diffusion is taken as 0
    #[arg(long)]
    simulation: bool,
    /// Write the model file again, with each estimate as its guess and its value
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Seed of the random starts
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = seed::parser())]
    seed: u64,
    #[command(flatten)]
    output: output::Options,
}

pub fn run(args: Args) -> Result<Outcome> {
    output::keep_apart(
        args.logs.iter().chain([&args.model]),
        args.out.iter().chain(&args.output.report),
    )?;
    let model = model::load(&args.model)?;
    let model = if args.simulation { model.without_diffusion() } else { model };
    let equations = model.equations("`fit`")?;
    let (fitted, output) =
        (args.out.as_deref().map(output::File::create).transpose()?, args.output.prepare("fit")?);
    let read = |log| {
        let reader = Reader::open(&model.log_spec(), slice::from_ref(log))?;
        Experiment::read(&equations, reader.sparse().announcing("reading"))
    };
    let experiments = args.logs.iter().map(read).collect::<Result<Vec<_>>>()?;

    let mut record = Record::new(&equations, output.has_page());
    let findings = fit::fit(&equations, &experiments, args.seed, &mut record)?;
    let estimates = findings.for_file();
    fitted.map_or(Ok(()), |file| file.finish(model.with_estimates(estimates)?.as_bytes()))?;
    output.show(
        &findings,
        &findings.warnings,
        |answer| fit::answer(&findings, answer),
        || fit::page(&findings, &record),
    )?;
    Ok(Outcome::Done)
}
