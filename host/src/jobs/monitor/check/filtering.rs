//! What a filter model adds to a certificate: the device's count, which is taken on trust, and the
//! anytime bound on it.

use super::Case;
use super::certificate::at_least;
use super::counts::is_count;
use crate::jobs::failed;
use crate::reference::bounds;
use crate::reference::forecast::CAP;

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
        let (windows, cap) = (state.windows as f64, CAP * state.tolerance);
        let most_hits = 1.0 - state.unforecast_windows as f64 / windows;
        let mut objections = failed([
            (values.all(|fits| fits.is_some()), "`parameters` are not at the posterior's mean"),
            (
                is_count(counted.hit_rate, state.windows)
                    && is_count(counted.persistence_hit_rate, state.windows),
                "a rate of `counted` is no count of the certified windows",
            ),
            (counted.hit_rate <= most_hits + 1e-9, "`counted` disagrees with `unforecast_windows`"),
            (
                ((1.0 - counted.hit_rate) * subject.tolerance * (1.0 - 1e-6)..=cap * (1.0 + 1e-6))
                    .contains(&counted.mean_error),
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
