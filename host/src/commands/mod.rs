//! The command line. Each command has its arguments and its `run`.

mod bounds;
mod certify;
mod demo;
mod export;
mod filter;
mod fit;
mod init;
mod inspect;
mod monitor;
mod options;
mod reconstruct;
mod seed;
mod signals;
mod simulate;
mod suggest;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::failure::{Outcome, Result};
use crate::output::console;

/// Certify how far a stochastic model of a sensor can be trusted, on the microcontroller itself.
#[derive(Debug, Parser)]
#[command(name = "sdecert", version)]
enum Command {
    /// Certify and watch a built-in simulated plant
    Demo(options::JobOptions),
    /// Write a first model file for a log
    Init(init::Args),
    /// Estimate the parameters of a model with hidden states from whole logs
    Fit(fit::Args),
    /// Estimate a model's states, row by row
    Filter(filter::Args),
    /// Show skill against horizon, and propose a tolerance
    Suggest(suggest::Args),
    /// Learn a model's parameters from a log, and certify its forecasts
    Certify(options::Common),
    /// Watch a log by a certified model: live band, drift and alarms
    Monitor(monitor::Args),
    /// Fit and certify a whole path from a few random readings
    Reconstruct(reconstruct::Args),
    /// Write a log drawn from a model, or run it free on a log's inputs
    Simulate(simulate::Args),
    /// Show what a saved state or a dump of its flash slots holds
    Inspect(inspect::Args),
    /// Recompute a result from its evidence, in f64
    Verify(verify::Args),
    /// Compare every generalisation bound for given sizes
    Bounds(bounds::Args),
    /// Compile a model for your own firmware
    Export(export::Args),
    /// Print a completion script for your shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command named by the process's arguments.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Demo(args) => demo::run(args),
        Command::Certify(args) => certify::run(args),
        Command::Monitor(args) => monitor::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Completions { shell } => completions(shell),
        Command::Fit(args) => fit::run(args),
        Command::Filter(args) => filter::run(args),
        Command::Init(args) => init::run(args),
        Command::Suggest(args) => suggest::run(args),
        Command::Reconstruct(args) => reconstruct::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Bounds(args) => bounds::run(args),
        Command::Export(args) => export::run(args),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Flagged) => ExitCode::from(1),
        Err(failure) => {
            console::remark(format_args!("error: {failure}"));
            failure.status()
        }
    }
}

fn completions(shell: clap_complete::Shell) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "sdecert", &mut script);
    console::say(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Outcome::Done)
}
