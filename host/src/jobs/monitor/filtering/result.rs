//! The keys that a filter model adds to a result.

use sdecert_core::monitor;
use sdecert_firmware::jobs::monitor::Learned;
use serde::Serialize;

use crate::jobs::monitor::replay::has_skill;
use crate::jobs::monitor::result::{Counted, Extent, StateEvidence, StateFindings};
use crate::model::Model;
use crate::output::quantity::{Span, shortest};

/// The filter and its learner as they stand at the last row. No certificate covers any of it.
#[derive(Debug, Serialize)]
pub struct FilterFindings {
    pub states: Vec<Estimate>,
    /// The physical parameters, then the noise levels.
    pub learned: Vec<Value>,
    pub restarts: u32,
    /// The rows before the stretch, unless the device came from saved state.
    pub learning_rows: Option<u64>,
    /// The parameters that had not settled at the seal.
    pub still_moving: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Estimate {
    pub name: String,
    pub unit: Option<String>,
    pub value: f64,
    pub sd: f64,
}

#[derive(Debug, Serialize)]
pub struct Value {
    pub name: String,
    pub unit: Option<String>,
    pub value: f64,
    pub identified: bool,
}

impl FilterFindings {
    pub(super) fn new(model: &Model, learned: &Learned) -> Self {
        let mut findings = Self {
            states: Vec::new(),
            learned: Vec::new(),
            restarts: 0,
            learning_rows: None,
            still_moving: Vec::new(),
        };
        findings.update(model, learned);
        findings
    }

    pub fn update(&mut self, model: &Model, learned: &Learned) {
        let states =
            model.states.iter().zip(&learned.states).map(|(state, &[mean, sd])| Estimate {
                name: state.name.clone(),
                unit: state.unit.clone(),
                value: state.origin + shortest(mean),
                sd: shortest(sd),
            });
        let values =
            model.learned().zip(&learned.coordinates).map(|((parameter, prior), w)| Value {
                name: parameter.name.clone(),
                unit: parameter.unit.clone(),
                value: prior.at(w.mean.into()),
                identified: w.is_identified(),
            });
        (self.states, self.learned) = (states.collect(), values.collect());
        self.restarts = learned.restarts;
    }
}

/// Makes the device's count the sensor's headline.
pub(super) fn enter(
    state: &mut StateFindings,
    evidence: &mut StateEvidence,
    monitor::Counted { model, persistence, expected_hit_rate_at_least, span, .. }: &monitor::Counted,
    rounding: Option<f64>,
) {
    let share = |hits: u64| hits as f64 / state.windows as f64;
    let counted = Counted {
        hit_rate: share(model.hits),
        drawn_hit_rate: None,
        mean_error: model.mean_error.into(),
        rms_error: model.rms_error.map(f64::from),
        persistence_hit_rate: share(persistence.hits),
        persistence_mean_error: persistence.mean_error.into(),
        persistence_rms_error: persistence.rms_error.map(f64::from),
        skill: has_skill(model.mean_error.into(), persistence.mean_error.into()),
    };
    (state.hit_rate_at_least, state.counted) = (counted.hit_rate, Some(counted));
    state.expected_hit_rate_at_least = Some((*expected_hit_rate_at_least).into());
    state.theorem_9_drawn_mean_error_at_most = None;
    let span = span.map(|s| Span { shortest: shortest(s.shortest), longest: shortest(s.longest) });
    // The device has made a miss of each window that rounding leaves in doubt.
    evidence.extent = Extent { replayed: false, rounding, coarse_windows: 0, span };
    state.allow_for(evidence.extent, None);
}
