//! `sdecert suggest`: skill against horizon, and a tolerance that the model can hold.

mod filtering;
mod score;
mod trial;
mod words;

use std::path::PathBuf;

use sdecert_firmware::jobs::monitor::readings;
use serde::Serialize;

use crate::commands::seed::SeedOption;
use crate::failure::{Failure, Outcome, Result};
use crate::jobs::{Encoder, Mirror};
use crate::log;
use crate::model::{self, Model};
use crate::output::{self, console};
use filtering::FilterTrial;
use score::{LEAST_WINDOWS, Score};
use trial::{Cases, Trial};

/// In readings. The model's own horizon is tried as well.
const HORIZONS: [u32; 7] = [1, 2, 5, 10, 20, 50, 100];

const CAVEAT: &str = "These figures are estimates, not a certificate. A horizon or a tolerance \
                      chosen from this log is not covered by a certificate on the same log: \
                      certify on fresh readings.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The model file; it needs no tolerance or horizon yet
    model: PathBuf,
    /// The logs, read as one; `-` is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    seed: SeedOption,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Serialize)]
struct Suggestion {
    seed: u64,
    rows: log::Summary,
    states: Vec<Advice>,
    caveat: &'static str,
}

/// What is proposed for one state.
#[derive(Debug, Serialize)]
struct Advice {
    name: String,
    unit: Option<String>,
    #[serde(skip)]
    table: &'static str,
    /// The model's own, if it has one with enough windows, and else the most skilful.
    horizon: u32,
    tolerance: f64,
    /// The horizon with the most skill, if any has skill.
    best_horizon: Option<u32>,
    horizons: Vec<Score>,
}

pub fn run(args: Args) -> Result<Outcome> {
    output::spare(args.logs.iter().chain([&args.model]))?;
    let (model, seed) = (model::load(&args.model)?, args.seed.resolve()?);
    let own = model.forecast.map(|forecast| forecast.horizon);
    let mut horizons: Vec<u32> = HORIZONS.into_iter().chain(own).collect();
    horizons.sort_unstable();
    horizons.dedup();

    let (subjects, mut encoder) = (subjects(&model)?, Encoder::new(&model));
    let (measured, mut trials) = (model.measured(), Vec::new());
    for horizon in horizons {
        let trial: Box<dyn Trial> = match model.system {
            Some(_) => Box::new(FilterTrial::new(&model, horizon, &encoder)?),
            None => Box::new(Mirror::new(&model, trial::compile(&model, horizon)?, &encoder)?),
        };
        let cases = subjects.iter().map(|&state| Cases::new(horizon, state, seed));
        trials.push((trial, cases.collect::<Vec<_>>()));
    }
    let mut reader =
        log::Reader::open(&model.log_spec(), &args.logs)?.announcing("trying horizons");
    let mut bytes = Vec::new();
    for row in reader.by_ref() {
        let row = row?;
        bytes.clear();
        let encoded = encoder.append(&mut bytes, &row, |index| row.value(index));
        if let Some((reading, interrupted)) = readings::decode(encoded, measured.len()) {
            for (trial, cases) in &mut trials {
                trial.push(&row, &reading, interrupted, cases);
            }
        }
    }

    let rows = reader.summary();
    let advise = |(position, &state): (usize, &usize)| {
        let scores = trials.iter().filter_map(|(_, cases)| Score::of(&cases[position], &model));
        Advice::new(&measured[state], scores.collect(), own).ok_or_else(|| {
            Failure::input(format!(
                "the log has fewer than {LEAST_WINDOWS} whole steps, too few to judge by\n{rows}"
            ))
        })
    };
    let states = subjects.iter().enumerate().map(advise).collect::<Result<_>>()?;
    let suggestion = Suggestion { seed, rows, states, caveat: CAVEAT };
    if args.json {
        output::say_json("suggest", &suggestion)?
    } else {
        console::say(&suggestion)?
    }
    Ok(Outcome::Done)
}

/// The states with a tolerance or something to learn; failing any, all of them. Every sensor counts.
fn subjects(model: &Model) -> Result<Vec<usize>> {
    let (drifts, measured) = (trial::compile(model, 1)?.drifts, model.measured());
    let all = 0..measured.len();
    let is_subject = |&index: &usize| {
        measured[index].tolerance.is_some()
            || drifts.get(index).is_none_or(|drift| !drift.parameters.is_empty())
    };
    let chosen: Vec<usize> = all.clone().filter(is_subject).collect();
    Ok(if chosen.is_empty() { all.collect() } else { chosen })
}

impl Advice {
    fn new(state: &model::Measured, horizons: Vec<Score>, own: Option<u32>) -> Option<Self> {
        // In reverse, so that the shortest of equals wins.
        let best = horizons.iter().rev().max_by(|a, b| a.gain.total_cmp(&b.gain))?;
        let chosen = horizons.iter().find(|score| Some(score.horizon) == own).unwrap_or(best);
        Some(Self {
            name: state.name.clone(),
            unit: state.unit.clone(),
            table: state.table,
            horizon: chosen.horizon,
            tolerance: chosen.tolerance,
            best_horizon: best.skill.then_some(best.horizon),
            horizons,
        })
    }
}
