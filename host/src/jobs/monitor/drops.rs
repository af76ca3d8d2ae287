//! The account of the windows that no figure covers.

use std::fmt;

use sdecert_core::forecast::DropCause;
use serde::Serialize;

use crate::log::{Place, Row, Step};

#[derive(Debug, Clone, Serialize)]
pub struct Dropped {
    cause: &'static str,
    count: u64,
    first: Place,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Drops {
    /// Complete windows in this run, certified or watched.
    pub complete: u64,
    pub dropped: u64,
    pub dropped_by_cause: Vec<Dropped>,
    /// How many periods the rows could have filled: one for each step, or less for a short one.
    #[serde(skip)]
    periods: f64,
    #[serde(skip)]
    previous: Option<i128>,
}

impl Drops {
    pub fn note(&mut self, row: &Row, period: f64) {
        let Some(previous) = self.previous.replace(row.nanoseconds) else { return };
        self.periods += match i64::try_from(row.nanoseconds - previous) {
            Ok(step @ 1..) => (step as f64 / (1e9 * period)).min(1.0),
            _ => 1.0,
        };
    }

    pub fn add(&mut self, cause: DropCause, row: &Row, place: impl Fn(&Row) -> Place) {
        let cause = match cause {
            DropCause::MissingValue => "missing_value",
            DropCause::RepeatedTime => "repeated_stamp",
            DropCause::Recovering => "recovering",
            // The device cannot tell a very long gap from a reset, but the log can.
            DropCause::ClockReset if row.step != Step::Gap => "backward_step",
            _ => "gap",
        };
        self.dropped += 1;
        match self.dropped_by_cause.iter_mut().find(|dropped| dropped.cause == cause) {
            Some(dropped) => dropped.count += 1,
            None => self.dropped_by_cause.push(Dropped { cause, count: 1, first: place(row) }),
        }
    }

    fn count(&self, cause: &str) -> u64 {
        self.dropped_by_cause.iter().find(|it| it.cause == cause).map_or(0, |it| it.count)
    }

    /// Says so if fewer than half of the windows that so many rows could hold were completed.
    pub fn warning(&self, rows: u64, horizon: u32) -> Option<String> {
        let possible = self.periods.round() as u64 / u64::from(horizon);
        let commonest = self.dropped_by_cause.iter().max_by_key(|dropped| dropped.count);
        let help = match commonest.map(|dropped| dropped.cause) {
            _ if self.count("recovering") > self.complete => {
                "the lags need 4 time constants to recover from a gap; if their inputs hold over the gaps, give those \
                 `hold = true`"
            }
            Some("missing_value") => {
                "give an input that is logged only when it changes `hold = true`"
            }
            Some("repeated_stamp") => "if the stamps are too coarse, remove `column` from [time]",
            _ => "check `period` under [time]",
        };
        (2 * self.complete < possible).then(|| {
            format!(
                "most windows were lost, and no figure covers them: {} are complete of the {possible} that {rows} rows \
                 could hold; {help}, or shorten `horizon` under [forecast]",
                self.complete
            )
        })
    }
}

impl fmt::Display for Drops {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} windows complete, {} dropped", self.complete, self.dropped)?;
        self.dropped_by_cause.iter().try_for_each(|Dropped { cause, count, first }| {
            let which = if *count > 1 { "first " } else { "" };
            write!(f, "\n  dropped: {count} × {}, {which}at {first}", cause.replace('_', " "))
        })
    }
}
