//! Recomputes a result's certificates from their evidence, with the f64 reference.

use serde::Deserialize;
use serde_json::Value;

use super::result::{Evidence, Sample, StateEvidence, StateFindings};
use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::model::{self, ForecastSettings};
use crate::reference::bounds;
use crate::reference::forecast::Losses;

/// The reference's own rounding, relatively.
const SLACK: f64 = 1e-12;

#[derive(Deserialize)]
struct Claimed {
    confidence: f64,
    states: Vec<StateFindings>,
    evidence: Evidence,
}

/// Every claim of a `certify` or `monitor` result that does not follow from its evidence.
pub fn verify(result: &Value) -> Result<Vec<String>> {
    let Claimed { confidence, states, evidence } =
        Claimed::deserialize(result).map_err(|error| {
            Failure::input(format!(
                "this is not a whole result ({error}); pass what --json printed"
            ))
        })?;
    let model = model::parse("the evidence's model", &evidence.model)?;
    let subjects = Subject::all(&model, &model.compile_forecast()?);
    let settings = model.forecast.as_ref().filter(|settings| settings.confidence == confidence);
    let Some(settings) = settings else {
        return Ok(vec!["the confidence is not the model's".to_owned()]);
    };
    if states.len() != subjects.len() || evidence.states.len() != subjects.len() {
        return Ok(vec!["the states are not those that the model certifies".to_owned()]);
    }

    let mut objections = Vec::new();
    for ((subject, state), evidence) in subjects.iter().zip(&states).zip(&evidence.states) {
        let sample = evidence.sample.as_ref().ok_or_else(|| {
            Failure::input("this certificate came from saved state, which keeps no sample; verify the result of the run that issued it")
        })?;
        let case = Case { subject, state, evidence, sample };
        let found = case
            .preconditions(settings, subjects.len())
            .map_or_else(|| case.claims(), |broken| vec![broken.to_owned()]);
        objections.extend(
            found.into_iter().map(|objection| format!("{}: {objection}", subject.state.name)),
        );
    }
    Ok(objections)
}

struct Case<'a> {
    subject: &'a Subject<'a>,
    state: &'a StateFindings,
    evidence: &'a StateEvidence,
    sample: &'a Sample,
}

impl Case<'_> {
    /// The first thing that the bounds take for granted and that is not so.
    fn preconditions(&self, settings: &ForecastSettings, states: usize) -> Option<&'static str> {
        let Self { subject, state, evidence, sample } = self;
        let (d, declared) = (subject.dimension(), subject.state);
        let share = bounds::delta_schedule(
            model::delta(settings.confidence).into(),
            state.certificate.into(),
        ) / (3 * states) as f64;
        let fills = |rows: &[Vec<f64>], slots: u32| {
            rows.len() as u64 == state.windows.min(slots.into())
                && rows.iter().all(|row| row.len() == d + 1)
        };
        // The sample is part of the stream, so it cannot hold more than the stream's sums and peaks.
        let within_stream = |j: usize| {
            let (Some(sum), Some(peak)) =
                (evidence.gram.get(j).and_then(|row| row.get(j)), evidence.peaks.get(j))
            else {
                return false;
            };
            [&sample.fit, &sample.audit].iter().all(|rows| {
                let features = || rows.iter().filter_map(|row| row.get(j));
                features().all(|x| x.abs() <= *peak)
                    && features().map(|x| x * x).sum::<f64>() <= 1.01 * sum + 1e-30
            })
        };
        let checks = [
            (
                (&state.name, &state.unit, Some(state.tolerance))
                    == (&declared.name, &declared.unit, declared.tolerance),
                "the name, unit or tolerance is not the model's",
            ),
            (
                state.parameters.len() == subject.parameters.len(),
                "the parameters are not the model's",
            ),
            (
                state.certificate > 0 && state.delta > 0.0 && state.delta <= share * (1.0 + SLACK),
                "`delta` is more than this certificate's share of the confidence",
            ),
            ((1..=1 << 40).contains(&state.windows), "`windows` is out of range"),
            (
                fills(&sample.fit, settings.reservoir) && fills(&sample.audit, settings.audit),
                "a sample is not of the size that the model and `windows` fix",
            ),
            (
                state.exact == (sample.fit.len() as u64 == state.windows),
                "`exact` disagrees with the sample's size",
            ),
            ((0..d).all(within_stream), "the sample holds more than the sums over all windows"),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map(|(_, broken)| broken)
    }

    fn claims(&self) -> Vec<String> {
        let Self { subject, state, evidence, sample } = self;
        let Some(posterior) = state.posterior(subject, evidence) else {
            return vec!["the posterior is malformed".to_owned()];
        };
        let losses =
            |rows: &[Vec<f64>]| rows.iter().map(|row| posterior.losses(row)).collect::<Losses>();
        let (fit, audit, kl, delta) =
            (losses(&sample.fit), losses(&sample.audit), posterior.kl(), state.delta);
        if ![kl, fit.drawn_miss, fit.error].iter().all(|x| x.is_finite()) {
            return vec!["the posterior is singular or out of range".to_owned()];
        }
        let (miss, drawn_miss, error) = if state.exact {
            (fit.miss, fit.drawn_miss, Some(fit.error))
        } else {
            let drawn = bounds::pac_bayes_kl(fit.windows, delta, fit.drawn_miss, kl);
            let miss = if audit.windows == 0 {
                2.0 * drawn
            } else {
                bounds::hold_out(audit.windows, delta, audit.miss)
            };
            (miss, drawn, posterior.error_bound(&fit, &evidence.gram, state.windows, delta))
        };
        let in_units =
            |bound: Option<f64>| bound.map_or(f64::INFINITY, |bound| bound * subject.tolerance);
        let hits = |miss: f64| if miss < 1.0 { 1.0 - miss } else { 0.0 };

        let lower = [
            ("hit_rate_at_least", state.hit_rate_at_least, hits(miss)),
            ("drawn_hit_rate_at_least", state.drawn_hit_rate_at_least, hits(drawn_miss)),
        ];
        let mut upper = vec![
            ("kl", state.kl, kl),
            ("mean_error_at_most", state.mean_error_at_most, in_units(error)),
        ];
        upper.extend(state.theorem_9_drawn_mean_error_at_most.map(|claimed| {
            (
                "theorem_9_drawn_mean_error_at_most",
                claimed,
                in_units(posterior.theorem_9(&fit, &evidence.peaks, delta)),
            )
        }));
        let lower = lower.into_iter().filter(|&(_, claimed, proved)| claimed > proved + SLACK);
        let upper =
            upper.into_iter().filter(|&(_, claimed, proved)| claimed < proved * (1.0 - SLACK));
        lower
            .chain(upper)
            .map(|(key, claimed, proved)| {
                format!("`{key}` is {claimed}, and the evidence gives {proved}")
            })
            .collect()
    }
}
