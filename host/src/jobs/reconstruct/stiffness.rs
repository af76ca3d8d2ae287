//! Whether `period` is short enough for the prior, which is one Euler step for each instant.

use nalgebra::DMatrix;

use crate::model::{Model, Values};
use crate::output::quantity::{about, duration};

/// The most `period/τ`. A step then decays 15% too fast, or feeds an oscillation by 3%.
const LONGEST: f64 = 0.25;
/// The warning names a period with room to spare.
const ADVISED: f64 = 0.1;

/// The drift's fastest rate `1/τ`: the spectral radius of its Jacobian, by central differences
/// over one deviation of each state.
pub fn rate(model: &Model, at: &Values, deviations: &[f64]) -> f64 {
    let size = model.states.len();
    let mut power = DMatrix::from_fn(size, size, |i, j| {
        let step = deviations[j].max(1e-9 * at.states[j].abs()).max(1e-12);
        let [ahead, behind] = [step, -step].map(|step| {
            let mut there = *at;
            there.states[j] += step;
            model.states[i].drift.evaluate(&there)
        });
        (ahead - behind) / (2.0 * step)
    });
    // Gelfand's formula, ρ = lim ‖Jⁿ‖^(1/n), by squaring. It is free of the states' units.
    let mut rate = 1.0;
    for halvings in 0..24 {
        let norm = power.norm();
        if !norm.is_normal() {
            return 0.0;
        }
        rate *= libm::pow(norm, 0.5f64.powi(halvings));
        power /= norm;
        power = &power * &power;
    }
    rate
}

pub fn complaint(model: &Model, rate: f64) -> Option<String> {
    (rate * model.time.period > LONGEST).then(|| {
        format!(
            "`period` is too long for the drift, which moves on a time scale of about {} and is \
             stepped once in {}, so the path does not follow the model's physics. Log with a \
             `period` of about {}",
            about(1.0 / rate, Some("s")),
            duration(model.time.period),
            about(ADVISED / rate, Some("s")),
        )
    })
}
