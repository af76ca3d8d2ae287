//! `fit`: the parameters that make whole logs most likely, in f64.
//!
//! Each log is an `experiment`. The equations become a `tape`, on which a `bank` of filters gives
//! the `likelihood` and its slopes. A `search` makes several `descent`s, and keeps the best.

mod bank;
mod descent;
mod experiment;
mod likelihood;
mod page;
mod result;
mod search;
mod tape;
#[cfg(test)]
mod tests;
mod text;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub use experiment::Experiment;
use likelihood::{Breakdown, Likelihood};
pub use page::page;
use result::Findings;
pub use text::answer;

use super::filter::{Estimate, Record, Sensed};
use crate::failure::{Failure, Result};
use crate::model::Equations;
use crate::output::quantity::about;

/// With fewer readings than this for each parameter, a model can explain almost anything.
const READINGS_A_PARAMETER: usize = 5;
const FEWEST_READINGS: usize = 20;

/// Fits, and runs the filter over the logs once more with the estimates, for the `record`.
pub fn fit(
    equations: &Equations,
    experiments: &[Experiment],
    seed: u64,
    record: &mut Record,
) -> Result<Findings> {
    check_size(equations, experiments)?;
    let (likelihood, blob) = (Likelihood::new(equations, experiments), equations.blob()?);
    let bar = ProgressBar::new(search::DESCENTS as u64).with_finish(ProgressFinish::AndClear);
    if let Ok(style) =
        ProgressStyle::with_template("{spinner} fitting {wide_bar} {pos}/{len} descents, {elapsed}")
    {
        bar.set_style(style);
    }
    let explained = |breakdown| explain(breakdown, equations, experiments);
    let search = search::search(&likelihood, &blob, seed, &|ended| bar.inc(ended.into()))
        .map_err(explained)?;

    let observed = likelihood.observe(&search.best.w, |filtered| {
        let (experiment, row) = (&experiments[filtered.experiment], filtered.row);
        if row == 0 {
            record.begin(experiment.file(), experiment.calendar);
        }
        let sample = experiment.sample(row);
        let sensed = |(&reading, &innovation): (&f64, &Option<[f64; 2]>)| Sensed {
            reading: innovation.map(|_| reading),
            expected: None,
            innovation,
        };
        let sensors = sample.readings.iter().zip(filtered.innovations).map(sensed).collect();
        let estimate =
            Estimate { states: filtered.states.to_vec(), sensors, restart: filtered.restart };
        record.add(sample.seconds, &estimate, || experiment.place(row));
    });
    observed.map_err(explained)?;
    record.check_restarts()?;
    Ok(Findings::new(equations, experiments, &search, seed, record))
}

fn check_size(equations: &Equations, experiments: &[Experiment]) -> Result<()> {
    let (file, parameters) = (&equations.model.file, equations.priors.len());
    let needed = FEWEST_READINGS.max(READINGS_A_PARAMETER * parameters);
    match experiments.iter().map(Experiment::readings).sum::<usize>() {
        _ if parameters == 0 => Err(Failure::input(format!(
            "{file}: there is nothing to fit; give a parameter or a noise level a `guess`"
        ))),
        readings if readings < needed => Err(Failure::input(format!(
            "too few rows: fitting {parameters} parameters needs at least {needed} readings, and there are \
             {readings}; give a longer log, or fix some parameters by a `value` with no `guess`"
        ))),
        _ => Ok(()),
    }
}

fn explain(
    Breakdown { experiment, row, stiff }: Breakdown,
    equations: &Equations,
    experiments: &[Experiment],
) -> Failure {
    let (experiment, model) = (&experiments[experiment], equations.model);
    let (file, place) = (&model.file, experiment.place(row));
    Failure::input(match stiff {
        Some((state, seconds)) => format!(
            "{file}: at its guesses the model is too stiff for {place}: `{}` has a time constant of about {}, \
             and that step takes {}. Mend the guess and check its unit, or replace that state by the value at \
             which it settles",
            model.states[state].name,
            about(seconds, Some("s")),
            about(experiment.sample(row).elapsed, Some("s")),
        ),
        None => format!(
            "{file}: the filter diverged from every start, and from the guesses at {place}. An equation is \
             unstable or undefined there: check its signs, the guesses and `initial`. If a value in the log \
             stands for no reading, list it in `missing` under [log]"
        ),
    })
}
