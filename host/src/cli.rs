//! The command line.

use std::process::ExitCode;

use clap::Parser;

use crate::failure::Outcome;
use crate::{bounds, export, init, reconstruct, simulate, suggest};

/// Certify how far a stochastic model of a sensor can be trusted, on the microcontroller itself.
#[derive(Debug, Parser)]
#[command(name = "sdecert", version)]
enum Command {
    /// Write a first model file for a log
    Init(init::Args),
    /// Show skill against horizon, and propose a tolerance
    Suggest(suggest::Args),
    /// Fit and certify a whole path from a few random readings
    Reconstruct(reconstruct::Args),
    /// Write a log drawn from a model
    Simulate(simulate::Args),
    /// Compare every generalisation bound for given sizes
    Bounds(bounds::Args),
    /// Compile a model for your own firmware
    Export(export::Args),
}

/// Runs the command named by the process's arguments.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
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
            eprintln!("error: {failure}");
            failure.status()
        }
    }
}
