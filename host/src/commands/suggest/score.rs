//! How well the model forecasts at one horizon, on windows that its fit has not seen.

use nalgebra::{DMatrix, DVector};
use sdecert_core::model::MAX_PARAMETERS;
use serde::Serialize;

use super::trial::Cases;
use crate::jobs::monitor::{COARSE, SKILL};
use crate::model::Model;
use crate::output::quantity::{Span, rounded};
use crate::reference::forecast::CAP;
use crate::reference::windows::Window;

/// Fewer windows say little about a 90th percentile.
pub const LEAST_WINDOWS: usize = 20;
/// The share of forecasts that the proposed tolerance holds.
const AIM: f64 = 0.9;
/// Each window is forecast by a fit to the other folds.
const FOLDS: usize = 5;
/// Relative to each feature's norm, as on the device.
const RIDGE: f64 = 1e-3;
const REWEIGHTINGS: usize = 5;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Score {
    pub horizon: u32,
    pub seconds: f64,
    pub span: Span,
    pub windows: u64,
    /// Holds nine forecasts in ten.
    pub tolerance: f64,
    /// Whether it was widened to what f32 can resolve, which an `origin` would spare.
    pub coarse: bool,
    /// What repeating the last reading would need for as many.
    pub persistence_tolerance: f64,
    /// By what share the mean capped error is below that of repeating the last reading.
    pub gain: f64,
    pub skill: bool,
}

impl Score {
    /// None with too few windows.
    pub fn of(trial: &Cases, model: &Model) -> Option<Self> {
        // As `certify` does, leave out the forecasts that a filter made while it first learned.
        let learning = model.system.as_ref().filter(|it| it.learns).map_or(0, |_| trial.count / 2);
        let (cases, origin) = (&trial.after(learning), model.origins()[trial.state]);
        if cases.len() < LEAST_WINDOWS {
            return None;
        }
        let errors = held_out_errors(cases);
        let movements = || cases.iter().map(|window| window.movement().abs());
        // Rounding moves an error by up to ε times a reading, and must not make a window coarse.
        let sizes = cases.iter().map(|window| (window.end - origin).abs());
        let finest = f64::from(f32::EPSILON) * percentile(sizes.collect()) / COARSE;
        let needed = percentile(errors.clone());
        let tolerance = rounded_up(needed.max(finest).clamp(1e-20, 1e39));
        let capped = |error: f64| (error / tolerance).min(CAP);
        let rival: f64 = movements().map(capped).sum();
        let capped: f64 = errors.into_iter().map(capped).sum();
        let share = if rival > 0.0 { capped / rival } else { 1.0 };
        Some(Self {
            horizon: trial.horizon,
            seconds: f64::from(trial.horizon) * model.time.period,
            span: trial.span?,
            windows: trial.count - learning,
            tolerance,
            coarse: needed < finest,
            persistence_tolerance: rounded_up(percentile(movements().collect()).max(1e-20)),
            gain: 1.0 - share,
            skill: share <= SKILL,
        })
    }
}

/// The size of each window's error; infinite where the drift is not a number.
fn held_out_errors(cases: &[Window]) -> Vec<f64> {
    let is_finite = |window: &&Window| {
        window.features.iter().chain([&window.change()]).all(|&value| (value as f32).is_finite())
    };
    let usable: Vec<&Window> = cases.iter().filter(is_finite).collect();
    let table = |cases: Vec<&Window>| {
        let features = DMatrix::from_fn(cases.len(), MAX_PARAMETERS, |i, j| cases[i].features[j]);
        (features, DVector::from_fn(cases.len(), |i, _| cases[i].change()))
    };
    let mut errors = vec![f64::INFINITY; cases.len() - usable.len()];
    for fold in 0..FOLDS {
        let part = |held: bool| {
            let chosen =
                usable.iter().enumerate().filter(|(index, _)| (index % FOLDS == fold) == held);
            table(chosen.map(|(_, &case)| case).collect())
        };
        let ((seen, seen_changes), (unseen, changes)) = (part(false), part(true));
        errors.extend(
            (changes - unseen * robust_fit(&seen, &seen_changes)).iter().map(|error| error.abs()),
        );
    }
    errors
}

/// Least squares, reweighted towards the device's loss, whose knee is at half the tolerance.
fn robust_fit(features: &DMatrix<f64>, changes: &DVector<f64>) -> DVector<f64> {
    let mut weights = DVector::repeat(changes.len(), 1.0);
    let mut parameters = DVector::zeros(MAX_PARAMETERS);
    for _ in 0..REWEIGHTINGS {
        let weighted =
            DMatrix::from_fn(MAX_PARAMETERS, changes.len(), |j, i| weights[i] * features[(i, j)]);
        let mut normal = &weighted * features;
        for j in 0..MAX_PARAMETERS {
            normal[(j, j)] =
                if normal[(j, j)] > 0.0 { normal[(j, j)] * (1.0 + RIDGE * RIDGE) } else { 1.0 };
        }
        let Some(factor) = normal.cholesky() else { break };
        parameters = factor.solve(&(weighted * changes));
        let errors = (changes - features * &parameters).abs();
        let knee = percentile(errors.iter().copied().collect()) / 2.0;
        if knee == 0.0 {
            break;
        }
        weights = errors.map(|error| 1.0 / (error / knee).hypot(1.0));
    }
    parameters
}

/// The least value that is no smaller than the share [`AIM`] of them.
fn percentile(mut sizes: Vec<f64>) -> f64 {
    sizes.sort_by(f64::total_cmp);
    let rank = (AIM * sizes.len() as f64).ceil() as usize;
    sizes.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
}

/// To two significant digits.
fn rounded_up(size: f64) -> f64 {
    // The binary residue of a step of 0.1 must not make it 0.11.
    rounded(size, 2, |digits| (digits - 1e-9).ceil())
}
