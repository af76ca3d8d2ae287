//! The `simulate` command: a log drawn from a model, by the core's Euler-Maruyama steps.

mod table;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use sdecert_core::blob::{Blob, Dynamics};
use sdecert_core::model::{self as device, MAX_INPUTS, MAX_STATES};
use sdecert_core::random::Generator;
use sdecert_core::sde::{SdeError, Simulator};
use serde_json::json;

use crate::failure::{Failure, Outcome, Result};
use crate::model::{self, Model, Signal, Values};
use crate::seed::SeedOption;
use crate::{atomic, console};
use table::Table;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The rows to write, one period apart
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    /// Write the log here, not to standard output
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedOption,
    /// Print one JSON object about the log, which then needs --out
    #[arg(long, requires = "out")]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (model, seed, steps) = (model::load(&args.model)?, args.seed.resolve()?, args.steps);
    let Some(path) = &args.out else {
        to_writer(&model, steps, seed, io::stdout().lock())?;
        // Standard output is the log, and a fresh seed must be told somewhere.
        let _ = writeln!(io::stderr(), "Simulated {steps} rows with seed {seed}.");
        return Ok(Outcome::Done);
    };
    atomic::spare_inputs(path, [&args.model])?;
    let mut file = atomic::File::create(path)?;
    match draw(&model, steps, seed, &mut file) {
        Err(Stop::Unwritable(error)) => Err(file.failure(&error)),
        Err(Stop::Failed(failure)) => Err(failure),
        Ok(()) => file.commit(),
    }?;
    if args.json {
        console::say_json(&json!({
            "format": console::JSON_FORMAT, "model": model.name, "seed": seed,
            "generator": Generator::NAME, "rows": { "read": 0, "dropped": 0, "written": steps },
        }))?;
    } else {
        console::say(format!("Wrote {steps} rows to {} with seed {seed}.", path.display()))?;
    }
    Ok(Outcome::Done)
}

/// Writes a log of `steps` rows that the same model reads: the time, the measured states with
/// their noise, and the inputs.
pub fn to_writer(model: &Model, steps: u64, seed: u64, out: impl Write) -> Result<()> {
    draw(model, steps, seed, &mut BufWriter::with_capacity(1 << 16, out)).map_err(|stop| match stop
    {
        Stop::Unwritable(error) => Failure::io(format!("cannot write the log: {error}")),
        Stop::Failed(failure) => failure,
    })
}

enum Stop {
    Unwritable(io::Error),
    Failed(Failure),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Unwritable(error)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

fn draw(
    model: &Model,
    steps: u64,
    seed: u64,
    out: &mut dyn Write,
) -> std::result::Result<(), Stop> {
    let (mut plant, mut table) = (Plant::new(model, seed)?, Table::new(model));
    out.write_all(table.header().as_bytes())?;
    let mut values = Vec::new();
    for step in 0..steps {
        if step > 0 {
            plant.advance(step)?;
        }
        plant.read(step, &mut values)?;
        out.write_all(table.row(step, &values)?.as_bytes())?;
    }
    Ok(out.flush()?)
}

/// A path of the model, and the sensors on it.
struct Plant<'m> {
    model: &'m Model,
    parameters: Vec<f64>,
    path: Simulator<Dynamics<Vec<u8>>, MAX_STATES>,
    inputs: [f32; MAX_INPUTS],
    /// Apart, so that a seed gives the same path whatever the sensors are.
    process: Generator,
    sensors: Generator,
}

impl<'m> Plant<'m> {
    fn new(model: &'m Model, seed: u64) -> Result<Self> {
        let dynamics = Blob::parse(model.compile_simulation()?).and_then(Blob::dynamics);
        let dynamics =
            dynamics.map_err(|error| Failure::input(format!("{}: {error}", model.file)))?;
        // Not the seed's own stream, from which a device with the same seed draws its sample.
        let mut seeds = Generator::new(seed);
        let [mut process, sensors] = [(); 2].map(|()| Generator::new(seeds.next_u64()));
        let mut start = [0.0; MAX_STATES];
        for (x, state) in start.iter_mut().zip(dynamics.states()) {
            *x = state.initial_mean + state.initial_sd * process.normal();
        }
        let parameters: Vec<_> =
            model.parameters.iter().map(|p| p.value.unwrap_or(f64::NAN)).collect();
        let inputs = inputs_at(model, &parameters, 0)?;
        let refused = |error: SdeError| Failure::input(format!("{}: {error}", model.file));
        let mut path = Simulator::new(dynamics, start).and_then(|path| path.with_inputs(&inputs));
        for lag in &model.lags {
            let signal = match lag.of {
                Signal::State(index) => device::Signal::State(index as u8),
                Signal::Input(index) => device::Signal::Input(index as u8),
            };
            path = path.and_then(|path| path.with_lag(signal, lag.seconds as f32));
        }
        Ok(Self { model, parameters, path: path.map_err(refused)?, inputs, process, sensors })
    }

    fn advance(&mut self, step: u64) -> Result<()> {
        self.inputs = inputs_at(self.model, &self.parameters, step)?;
        let period = self.model.time.period as f32;
        let moved = self.path.step_towards(&self.inputs, period, &mut self.process);
        moved.map_err(|_| self.diverged(step))
    }

    /// The measured states, then the inputs.
    fn read(&mut self, step: u64, values: &mut Vec<f32>) -> Result<()> {
        values.clear();
        for (state, x) in self.model.states.iter().zip(self.path.state()) {
            if state.measured {
                values.push(x + state.noise.unwrap_or(0.0) as f32 * self.sensors.normal());
            }
        }
        values.extend(&self.inputs[..self.model.inputs.len()]);
        if values.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(self.diverged(step)) }
    }

    fn diverged(&self, step: u64) -> Failure {
        let states = self.model.states.iter().zip(self.path.state());
        let last: Vec<_> = states.map(|(state, x)| format!("{} = {x:.3e}", state.name)).collect();
        Failure::input(format!(
            "{}: the simulation diverged at row {}, after {}. A drift is unstable or undefined \
             there; check its signs and `initial`, or shorten `period`",
            self.model.file,
            step + 1,
            last.join(", "),
        ))
    }
}

fn inputs_at(model: &Model, parameters: &[f64], step: u64) -> Result<[f32; MAX_INPUTS]> {
    let values = Values { time: step as f64 * model.time.period, parameters, ..Values::default() };
    let mut inputs = [0.0; MAX_INPUTS];
    for (slot, input) in inputs.iter_mut().zip(&model.inputs) {
        *slot = input.value.as_ref().map_or(0.0, |value| value.evaluate(&values)) as f32;
        if !slot.is_finite() {
            return Err(Failure::input(format!(
                "{}: the `value` of the input `{}` is not finite at t = {} s; mend its expression",
                model.file, input.name, values.time
            )));
        }
    }
    Ok(inputs)
}
