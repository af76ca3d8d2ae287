//! The `simulate` command: a log drawn from a model, or a free run on a log's inputs.

mod growth;
mod table;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::commands::seed::SeedOption;
use crate::device;
use crate::failure::{Failure, Outcome, Result};
use crate::jobs::filter::{Destination, Job};
use crate::model::{self, Model};
use crate::output::{self, Run, console};
use crate::simulator::Simulator;
use growth::Growth;
use table::Table;

#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("rows").required(true).args(["steps", "inputs"])))]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The rows to draw, one period apart
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(conflicts_with_all = ["warm_up", "report"])]
    steps: Option<u64>,
    /// Run a model with a [filter] table free on this log's inputs, and score it on the readings
    #[arg(long, value_name = "LOG")]
    inputs: Option<PathBuf>,
    /// The rows that the filter sees before a free run
    #[arg(long, value_name = "ROWS", default_value_t = 50)]
    warm_up: u64,
    /// Write the rows here. Without it, drawn ones go to standard output
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: output::Options,
}

pub fn run(args: Args) -> Result<Outcome> {
    output::keep_apart(
        args.inputs.iter().chain([&args.model]),
        args.out.iter().chain(&args.output.report),
    )?;
    let model = model::load(&args.model)?;
    match args.steps {
        Some(steps) => write_log(&model, steps, &args),
        None => run_free(&model, &args),
    }
    .map(|()| Outcome::Done)
}

fn run_free(model: &Model, args: &Args) -> Result<()> {
    let job = Job {
        equations: &model.equations("`simulate --inputs`")?,
        logs: args.inputs.as_slice(),
        warm_up: Some(args.warm_up),
        destination: args.out.as_deref().map_or(Destination::Nowhere, Destination::File),
    };
    job.run(&device::Options::default(), args.output.prepare("simulate")?)
}

fn write_log(model: &Model, steps: u64, args: &Args) -> Result<()> {
    if args.output.json && args.out.is_none() {
        return Err(Failure::input(
            "standard output cannot carry both the log and --json; add --out CSV",
        ));
    }
    let seed = args.seed.resolve()?;
    let warning = match &args.out {
        Some(path) => {
            let mut file = output::File::create(path)?;
            let warning = draw(model, steps, seed, &mut file, path)?;
            file.commit().map(|()| warning)?
        }
        None => draw(model, steps, seed, &mut console::stdout(), "standard output".as_ref())?,
    };
    warning.iter().for_each(console::warn);
    match &args.out {
        _ if console::is_closed() => {}
        // Standard output is the log, and a fresh seed must be told somewhere.
        None => console::remark(format_args!("Simulated {steps} rows with seed {seed}.")),
        Some(_) if args.output.json => {
            let rows = json!({ "read": 0, "dropped": 0, "written": steps });
            let run = Run::new(&model.name, seed, Vec::from_iter(warning), rows);
            output::say_json("simulate", &run)?;
        }
        Some(path) => {
            console::say(format!("Wrote {steps} rows to {} with seed {seed}.", path.display()))?
        }
    }
    Ok(())
}

/// Writes a log of `steps` rows that the same model reads: the time, the sensors with their
/// noise, and the inputs. Returns a warning if the path runs away.
pub fn draw(
    model: &Model,
    steps: u64,
    seed: u64,
    out: &mut dyn Write,
    name: &Path,
) -> Result<Option<String>> {
    // The log is for a device, so the model must be whole and within a device's limits.
    model.compile_simulation()?;
    let (mut simulator, mut table) = (Simulator::new(model, seed), Table::new(model, out, name)?);
    let mut growth = Growth::new(simulator.states(), steps);
    for step in (0..steps).take_while(|_| !console::is_closed()) {
        table.row(step, &simulator.row()?)?;
        growth.add(step, simulator.states());
    }
    table.finish()?;
    Ok(growth.warning(model))
}
