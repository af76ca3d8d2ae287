//! What a filter model adds to a certificate: the device's count, which is taken on trust, and the
//! anytime bound on it.

use super::Case;
use super::certificate::at_least;
use crate::jobs::failed;
use crate::reference::bounds;

impl Case<'_> {
    pub fn count(&self) -> Vec<String> {
        let Self { subject, state, evidence, .. } = self;
        let stated = (state.counted, state.expected_hit_rate_at_least, &evidence.coordinates);
        let (counted, expected, coordinates) = match (subject.is_sensor(), stated) {
            (true, (Some(counted), Some(expected), Some(w))) => (counted, expected, w),
            (false, (None, None, None)) if state.full_model.is_none() => return Vec::new(),
            _ => return vec!["the keys are not those of the model's kind".into()],
        };
        // The device works each value out in f32, to well within a thousandth of its prior's spread.
        let mut values = subject.parameters.iter().zip(coordinates).map(|(parameter, w)| {
            let (prior, value) =
                (parameter.prior?, state.parameters.get(&parameter.name)?.as_f64()?);
            let [low, high] = [-1e-3, 1e-3].map(|by| prior.at(w.clamp(-4.0, 4.0) + by));
            let slack = 1e-6 * value.abs().max(prior.guess.abs());
            (low - slack..=high + slack).contains(&value).then_some(())
        });
        let mut objections = failed([
            (values.all(|fits| fits.is_some()), "`parameters` are not at the posterior's mean"),
            (
                counted.mean_error >= (1.0 - counted.hit_rate) * subject.tolerance * (1.0 - 1e-6),
                "the mean error of `counted` does not fit its misses",
            ),
        ]);
        let misses =
            bounds::catoni_anytime(state.windows, state.delta, 1.0 - counted.hit_rate, 0.0);
        objections.extend(at_least(
            "expected_hit_rate_at_least",
            expected,
            (1.0 - misses).max(0.0),
        ));
        objections
    }
}
