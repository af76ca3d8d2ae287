//! What `fit --json` prints. Keys are only ever added.

use serde::{Serialize, Serializer};

use super::descent::{RANGE, Solution};
use super::experiment::Experiment;
use super::search::Search;
use crate::jobs::filter::{Record, SensorFindings};
use crate::log;
use crate::model::Equations;
use crate::output::quantity::rounded;

/// Half of a 95% interval, in deviations.
const HALF_WIDTH: f64 = 1.96;
/// A parameter whose coordinate keeps more of its prior deviation than this is not identified.
const IDENTIFIED: f64 = 0.5;

#[derive(Debug, Serialize)]
pub struct Findings {
    pub model: String,
    pub seed: u64,
    pub warnings: Vec<String>,
    pub rows: log::Summary,
    /// The negative log-likelihood, with outliers discounted, and without the prior.
    pub loss: f64,
    pub parameters: ByName<Estimate>,
    pub rivals: Vec<ByName<f64>>,
    pub restarts: u64,
    pub sensors: Vec<SensorFindings>,
    pub caveat: &'static str,
}

/// One entry for each learned parameter, in order.
#[derive(Debug)]
pub struct ByName<T>(pub Vec<(String, T)>);

impl<T: Serialize> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

#[derive(Debug, Serialize)]
pub struct Estimate {
    pub value: f64,
    /// A 95% interval, if the model is right and there is no rival.
    pub low: f64,
    pub high: f64,
    pub identified: bool,
    /// Whether it ended as far from its guess as it may go.
    pub at_limit: bool,
    pub unit: Option<String>,
}

impl Estimate {
    /// The significant digits that show the interval's half-width to two, and at least three.
    pub fn digits(&self) -> i32 {
        let magnitude = |x: f64| x.abs().log10().floor();
        (2.0 + magnitude(self.value) - magnitude((self.high - self.low) / 2.0)).clamp(3.0, 13.0)
            as i32
    }
}

impl Findings {
    /// The estimates for a model file, with so many digits that the rest cannot matter.
    pub fn for_file(&self) -> impl Iterator<Item = f64> {
        self.parameters
            .0
            .iter()
            .map(|(_, it)| rounded(it.value, it.digits().max(4) + 2, f64::round))
    }

    pub(super) fn new(
        equations: &Equations,
        experiments: &[Experiment],
        search: &Search,
        seed: u64,
        record: &Record,
    ) -> Self {
        let (Search { best, rivals }, learned) = (search, || equations.model.learned().enumerate());
        let estimates = learned().map(|(i, (parameter, prior))| {
            let (w, deviation) = (best.w[i], best.deviations[i]);
            let [low, value, high] =
                [-HALF_WIDTH, 0.0, HALF_WIDTH].map(|z| prior.at(w + z * deviation));
            let (identified, at_limit) = (deviation <= IDENTIFIED, w.abs() >= RANGE);
            (
                parameter.name.clone(),
                Estimate { value, low, high, identified, at_limit, unit: parameter.unit.clone() },
            )
        });
        let parameters = ByName(estimates.collect());
        let values = |rival: &Solution| {
            ByName(
                learned()
                    .map(|(i, (parameter, prior))| (parameter.name.clone(), prior.at(rival.w[i])))
                    .collect(),
            )
        };
        let mut warnings = record.warnings();
        warnings.extend(parameters.0.iter().filter(|(_, estimate)| estimate.at_limit).map(|(name, _)| {
            format!("{name} ended as far from its guess as it may go, so its interval means nothing; move the guess, or mend the model")
        }));
        if !best.converged {
            warnings.push("the fit was still improving when it stopped; write it with --out, and fit that file".to_owned());
        }
        Self {
            model: equations.model.name.clone(),
            seed,
            warnings,
            rows: experiments.iter().map(|experiment| experiment.summary.clone()).sum(),
            loss: best.loss,
            parameters,
            rivals: rivals.iter().map(values).collect(),
            restarts: record.restarts(),
            sensors: record.sensors(),
            caveat: super::text::CAVEAT,
        }
    }
}
