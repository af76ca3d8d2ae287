//! What should make the user doubt the figures.

use super::filtering::FilterFindings;
use super::replay::COARSE;
use super::result::{StateEvidence, StateFindings};
use super::subject::Subject;
use crate::output::quantity::percent;

pub fn doubts(subject: &Subject, state: &StateFindings, evidence: &StateEvidence) -> Vec<String> {
    let (name, windows) = (&state.name, state.windows);
    let mut doubts = Vec::from_iter(state.wild.iter().map(|wild| wild.warning(subject)));
    if state.unforecast_windows > 0 && subject.is_sensor() {
        doubts.push(format!(
            "{} of {windows} windows of {name} count as misses because the filter restarted, or f32 could not hold the \
             reading or the forecast to a quarter of the tolerance{}",
            state.unforecast_windows,
            origin(subject, state).map_or(String::new(), |origin| format!("; give it {origin}")),
        ));
    } else if state.unforecast_windows > 0 {
        doubts.push(format!(
            "on {} of {windows} windows the drift of {name} was undefined or beyond 1e13; they count as misses",
            state.unforecast_windows
        ));
    }
    if state.coarse_windows > 0 {
        doubts.push(format!(
            "{}, so they count as misses; {}",
            coarse(state),
            help(subject, state)
        ));
    } else if state.rounding.is_some_and(|rounding| rounding > COARSE * state.tolerance) {
        doubts.push(format!(
            "rounding to f32 may move the error of {name} by more than a quarter of its tolerance; {}",
            help(subject, state)
        ));
    }
    if let Some(live) = state.live.as_ref().filter(|live| live.coarse_windows > 0) {
        doubts.push(format!(
            "on {} watched windows rounding to f32 moved the error of {name} by more than a quarter of its tolerance, \
             and the band and the alarms saw only the rounded readings; {}",
            live.coarse_windows,
            help(subject, state)
        ));
    }
    let terms = subject.parameters.iter().enumerate();
    let terms =
        terms.filter(|&(term, _)| !subject.is_sensor() && evidence.is_redundant(term, windows));
    let redundant: Vec<_> = terms.map(|(_, parameter)| parameter.name.as_str()).collect();
    if !redundant.is_empty() {
        doubts.push(format!(
            "the terms of {} nearly repeat one another, so the fit cannot tell them apart; if one holds a quantity P that \
             stays near a value P0, write (P - P0)",
            redundant.join(", ")
        ));
    }
    doubts.extend(subject.frozen.iter().map(|other| {
        format!(
            "the forecast of {name} reads {other}, which is frozen at the start of each window because its drift has \
             parameters, so it ignores the physics of {other}; move those to [constants], or shorten `horizon`"
        )
    }));
    if let Some(count) = state.count.filter(|count| 2 * count.resting_hits > count.model.hits) {
        let others = match count.windows - count.persistence.hits {
            0 => "it never moved more".to_owned(),
            moving => format!(
                "on the {moving} windows where it moved more, the model hit {}",
                percent((count.model.hits - count.resting_hits) as f64 / moving as f64)
            ),
        };
        doubts.push(format!(
            "most hits come from a plant at rest: in {} of the {}, {name} moved by no more than the tolerance; {others}",
            count.resting_hits, count.model.hits
        ));
    }
    doubts.extend(state.alarm_limits.iter().flat_map(|limits| limits.doubts(subject, windows)));
    doubts
}

/// `windows` is how many the device has completed.
pub fn of_filter(filter: &FilterFindings, windows: u64) -> Vec<String> {
    const HELP: &str = "one pass is unreliable on a short log or from poor guesses, so run `sdecert fit MODEL LOG \
                        --out FITTED` and certify FITTED";
    let moving = (!filter.still_moving.is_empty()).then(|| {
        format!(
            "the learner was still moving {} at the seal. Unless the plant itself changed: {HELP}",
            filter.still_moving.join(", ")
        )
    });
    let restarts = (u64::from(filter.restarts) > (windows / 50).max(2)).then(|| {
        format!(
            "the filter restarted {} times in {windows} windows, and a window with a restart is a miss; `sdecert \
             filter` names the causes. If they are no gaps in the log: {HELP}",
            filter.restarts
        )
    });
    moving.into_iter().chain(restarts).collect()
}

/// Why there is no certificate, if most windows are coarse.
pub fn refusal(subject: &Subject, state: &StateFindings) -> Option<String> {
    (2 * state.coarse_windows > state.windows).then(|| {
        format!(
            "the readings are too coarse to certify: {}; {}",
            coarse(state),
            help(subject, state)
        )
    })
}

fn coarse(state: &StateFindings) -> String {
    format!(
        "on {} of {} windows rounding to f32 {} the error of {} by more than a quarter of its tolerance",
        state.coarse_windows,
        state.windows,
        if state.count.is_some() { "moved" } else { "may have moved" },
        state.name
    )
}

/// The key that would bring the readings nearer to zero, if they are too far from it.
fn origin(Subject { state: measured, .. }: &Subject, state: &StateFindings) -> Option<String> {
    let far = |reading: &f64| {
        f64::from(f32::EPSILON) * (reading - measured.origin).abs() > COARSE * state.tolerance
    };
    let reading = state.count.map(|count| count.last_reading).filter(far)?;
    Some(format!("`origin = {reading:?}` under [{}.{}]", measured.table, state.name))
}

fn help(subject: &Subject, state: &StateFindings) -> String {
    let example = origin(subject, state).map_or(String::new(), |key| format!(", such as {key}"));
    format!(
        "give each state or input that stays far from zero an `origin` near its values{example}, or widen `tolerance`"
    )
}
