//! Checks a result of `certify`, `monitor` or `inspect` against its evidence, with the f64 reference.
//!
//! The `run` as a whole must agree with its model. Then each state's `certificate` is recomputed,
//! and the host's `counts` are held against it.

mod bounds;
mod certificate;
mod counts;
mod filtering;
mod live;
mod run;
mod stated;

use super::result::Sample;
use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::jobs::UNNAMED;
use crate::model::{self, ForecastSettings};
use stated::{Rows, State, StateEvidence, Stated};

/// Every claim of a result that does not follow from its evidence.
pub fn check(result: &str) -> Result<Vec<String>> {
    let stated: Stated = serde_json::from_str(result).map_err(|error| {
        Failure::input(format!("this is not a whole result ({error}); pass what --json printed"))
    })?;
    let model = model::parse(UNNAMED, &stated.evidence.model)?;
    let subjects = Subject::all(&model, &model.compile_forecast()?);
    let earlier = stated.evidence.earlier_confidence.map_or(1.0, |lower| lower.max(0.0));
    let settings = model.forecast.filter(|own| own.confidence.min(earlier) == stated.confidence);
    let Some(settings) = settings else {
        return Ok(vec!["the confidence is not the model's".to_owned()]);
    };
    let audit = if model.system.is_some() { 0 } else { settings.audit };
    let settings = ForecastSettings { audit, confidence: stated.confidence, ..settings };
    if stated.states.len() != subjects.len() || stated.evidence.states.len() != subjects.len() {
        return Ok(vec!["the states are not those that the model certifies".to_owned()]);
    }

    let mut objections = run::objections(&stated, &model, &settings);
    let states = subjects.iter().zip(&stated.states).zip(&stated.evidence.states);
    for ((subject, state), evidence) in states {
        let sample = evidence.sample.as_ref().ok_or_else(|| {
            Failure::input(
                "this result keeps no sample, since its certificate came from saved state; verify the \
                 result of the run that issued it, or of `inspect` on a state saved right after its seal",
            )
        })?;
        let case = Case { run: &stated, settings, subject, state, evidence, sample };
        let name = &subject.state.name;
        objections.extend(case.objections().iter().map(|why| format!("{name}: {why}")));
    }
    Ok(objections)
}

/// One state's part of a result.
struct Case<'a> {
    run: &'a Stated,
    settings: ForecastSettings,
    subject: &'a Subject<'a>,
    state: &'a State,
    evidence: &'a StateEvidence,
    sample: &'a Sample<Rows>,
}

impl Case<'_> {
    fn objections(&self) -> Vec<String> {
        match self.prove() {
            Ok(proof) => {
                let counts = [self.count(), self.scores(), self.replay(&proof)].concat();
                [self.claims(&proof), counts, self.watch(&proof)].concat()
            }
            Err(broken) => vec![broken],
        }
    }

    /// What f32 adds to the tolerance, as far as it is known.
    fn rounding(&self) -> f64 {
        self.state.rounding.unwrap_or(0.0)
    }

    /// The share of the windows that count as misses for their own rounding.
    fn coarse(&self) -> f64 {
        self.state.coarse_windows as f64 / self.state.windows as f64
    }
}
