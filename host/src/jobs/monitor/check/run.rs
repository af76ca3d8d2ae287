//! What a result says of its whole run: the model's settings, and the counts of rows and windows.

use sdecert_core::random::Generator;

use super::stated::{State, Stated, Tally};
use crate::jobs::Encoder;
use crate::jobs::list::List;
use crate::jobs::{UNNAMED, failed};
use crate::model::{ForecastSettings, Model};

pub fn objections(stated: &Stated, model: &Model, settings: &ForecastSettings) -> Vec<String> {
    let Stated { rows, windows, states, evidence, .. } = stated;
    let Some((first, proof)) = states.first().zip(evidence.states.first()) else {
        return Vec::new();
    };
    let watched = |state: &State| state.live.as_ref().map(|live| live.windows);
    let scope = |s: &State| (s.certificate, s.first_window, s.windows, s.span, watched(s));
    let adds_up = |tallies: &List<Tally>, sum: u64| {
        tallies.iter().map(|tally| u128::from(tally.count)).sum::<u128>() == sum.into()
    };

    // A run that went on from saved state certifies earlier runs' windows too.
    let replayed = first.replay.is_some() || proof.extent.as_ref().is_some_and(|e| e.replayed);
    let fresh = replayed || first.live.is_some() && proof.sample.is_some();
    let seen = first.windows.saturating_add(watched(first).unwrap_or(0));

    // The first release counted `horizon` steps to a window. Now it is closed by time, after at
    // least `horizon` − ½ periods in steps of less than 1½.
    let (horizon, by_time) = (u64::from(settings.horizon), proof.extent.is_some());
    let least_steps = if by_time { (2 * horizon - 1).div_ceil(3) } else { horizon };
    let begun_here = windows.complete.saturating_sub(u64::from(!fresh));
    let unbroken = rows.dropped == 0 && rows.irregular.count() == 0 && windows.dropped == 0;

    let kind = stated.kind.as_deref();
    let next = u64::from(evidence.earlier_certificates.unwrap_or(0)) + 1;
    let mut objections = failed([
        (model.name == UNNAMED || model.name == stated.model, "`model` is not the model's name"),
        (stated.generator == Generator::NAME, "`generator` is not the device's"),
        (
            stated.ticks_per_second == Encoder::new(model).hertz(),
            "`ticks_per_second` is not that of the model's period",
        ),
        (
            kind.is_none_or(|kind| matches!(kind, "certify" | "inspect") == first.live.is_none()),
            "`kind` disagrees with whether windows were watched",
        ),
        (
            evidence.states.iter().all(|proof| proof.extent.is_some() == kind.is_some()),
            "a result has both `kind` and each state's `extent`, or neither",
        ),
        (
            adds_up(&rows.dropped_by_cause, rows.dropped)
                && adds_up(&windows.dropped_by_cause, windows.dropped),
            "`dropped` is not the sum of its causes",
        ),
    ]);
    if model.system.is_some() {
        // Each sensor has windows of its own, and a long step between two rows may be a whole one.
        let fits = |s: &State| s.replay.is_none() || s.windows < rows.read;
        objections.extend(failed([
            (
                states.iter().all(|s| s.certificate == first.certificate),
                "the sensors' certificates differ in number",
            ),
            (states.iter().all(|s| fits(s)), "the rows are too few for so many windows"),
            (
                first.replay.is_none() || u64::from(first.certificate) == next,
                "`certificate` is not 1, though the device was new",
            ),
        ]));
        return objections;
    }
    objections.extend(failed([
        (states.iter().all(|s| scope(s) == scope(first)), "the states cover different windows"),
        (
            first.first_window == 0 || first.certificate > 1,
            "`first_window` is not 0, though the certificate is the device's first",
        ),
        (
            !fresh || u64::from(first.certificate) == next,
            "`certificate` is not 1, though the device was new",
        ),
        (
            if fresh { windows.complete == seen } else { windows.complete <= seen },
            "the certified and the watched `windows` are not the run's complete ones",
        ),
        (
            begun_here.saturating_mul(least_steps) <= rows.read.saturating_sub(1),
            "the rows are too few for so many windows of the model's `horizon`",
        ),
        (
            by_time
                || !(fresh && unbroken)
                || windows.complete >= rows.read.saturating_sub(1) / horizon,
            "the rows are too many for so few windows of the model's `horizon`",
        ),
    ]));
    objections
}
