//! A filter model's certificate in plain sentences, and what should make the user doubt it.

use super::{Counted, FilterFindings};
use crate::jobs::monitor::words::{Words, list, rms};
use crate::output::quantity::{about, at_least, at_most, exactly, percent};
use crate::reference::forecast::CAP;

impl Words<'_> {
    pub fn count_basis(&self) -> String {
        let rounding = at_most(self.state.rounding.unwrap_or(0.0), self.subject.unit());
        format!(
            "That is an exact count of the forecasts that the device made as it went. Rounding to f32 adds up to \
             {rounding} to the tolerance and the mean error."
        )
    }

    pub fn claims_beside_the_count(&self, expected: f64) -> String {
        let (state, confidence) = (self.state, self.confidence());
        format!(
            "Their chance of a hit, each given its past, averaged at least {}. Two more claims cover the forecaster \
             linearised about the running estimate, and not the full model: drawn from the certified posterior it hit at \
             least {}, and at the posterior's mean its mean capped error was at most {}, counting each as {} or less. {}",
            at_least(expected),
            at_least(state.drawn_hit_rate_at_least),
            self.error_bound(state.mean_error_at_most),
            exactly(CAP * state.tolerance, self.subject.unit()),
            match state.exact {
                true => format!(
                    "The first claim holds with {confidence} confidence; the other two are counts, on the very windows \
                     that the posterior was fitted to."
                ),
                false => format!("All three hold at once with {confidence} confidence."),
            }
        )
    }

    pub fn counted_comparison(&self, counted: &Counted) -> String {
        let unit = self.subject.unit();
        let replays = self.state.replay.zip(self.state.full_model).map(|(linearised, full)| {
            format!(
                " Replayed at the posterior's mean, the linearised forecaster hit {}, and the full model, with those \
                 parameters held fixed, {}.",
                percent(linearised.hit_rate),
                percent(full.hit_rate)
            )
        });
        format!(
            "{} The forecasts made had a mean capped error of {} and an uncapped RMS error of {}; repeating the last \
             reading hit {}, with {} and {}.{}",
            Self::skill(counted.has_skill()),
            about(counted.mean_error, unit),
            rms(counted.rms_error, unit),
            percent(counted.persistence_hit_rate),
            about(counted.persistence_mean_error, unit),
            rms(counted.persistence_rms_error, unit),
            replays.unwrap_or_default(),
        )
    }
}

/// Where the filter and its learner stand.
pub fn estimates(filter: &FilterFindings) -> Vec<String> {
    let states = filter.states.iter().map(|state| {
        let (unit, sd) = (state.unit.as_deref(), about(state.sd, state.unit.as_deref()));
        // To the deviation's second digit.
        let places = (1.0 - state.sd.log10().floor()).clamp(0.0, 12.0) as usize;
        let value = format!("{:.places$}", state.value).parse().unwrap_or(state.value);
        (state.name.as_str(), format!("{} (sd {sd})", exactly(value, unit)), true)
    });
    let learned = filter.learned.iter().map(|learned| {
        (learned.name.as_str(), about(learned.value, learned.unit.as_deref()), learned.identified)
    });
    let before = filter.learning_rows.filter(|&rows| rows > 0).map(|rows| {
        format!(
            "The first {rows} rows served only for learning, and no figure covers their forecasts."
        )
    });
    let lists = [
        list("States at the last row, not certified", states.collect()),
        list("The learner's values there", learned.collect()),
    ];
    lists.into_iter().chain([before]).flatten().collect()
}

impl FilterFindings {
    /// `windows` is how many the device has completed.
    pub fn doubts(&self, windows: u64) -> Vec<String> {
        const HELP: &str = "one pass is unreliable on a short log or from poor guesses, so run `sdecert fit MODEL LOG \
                            --out FITTED` and certify FITTED";
        let moving = (!self.still_moving.is_empty()).then(|| {
            format!(
                "the learner was still moving {} at the seal. Unless the plant itself changed: {HELP}",
                self.still_moving.join(", ")
            )
        });
        let restarts = (u64::from(self.restarts) > (windows / 50).max(2)).then(|| {
            format!(
                "the filter restarted {} times in {windows} windows, and a window with a restart is a miss; `sdecert \
                 filter` names the causes. If they are no gaps in the log: {HELP}",
                self.restarts
            )
        });
        moving.into_iter().chain(restarts).collect()
    }
}
