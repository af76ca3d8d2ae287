//! The alarms by name, and what a watch comes to.

use sdecert_core::monitor::Alarm;

use super::result::{Findings, StateFindings};

/// Each with its name, and what it says of a state.
const KINDS: [(Alarm, &str, &str); 4] = [
    (Alarm::Degraded, "degraded", "misses far more often than certified"),
    (Alarm::Jump, "jump", "took an unusual step (a heuristic)"),
    (Alarm::FlatLine, "flat_line", "stands still (a heuristic)"),
    (Alarm::NoData, "no_data", "is not watched, for want of readings"),
];

/// An alarm's name, and what it says of a state.
pub fn describe(alarm: Alarm) -> (&'static str, &'static str) {
    let known = KINDS.iter().find(|kind| kind.0 == alarm);
    known.map_or(("unknown", "raised an alarm that this release does not know"), |k| (k.1, k.2))
}

pub fn alarm_named(name: &str) -> Result<Alarm, String> {
    let known = KINDS.iter().find(|kind| kind.1 == name).map(|kind| kind.0);
    known.ok_or_else(|| format!("the alarms are {}", KINDS.map(|kind| kind.1).join(", ")))
}

impl StateFindings {
    /// Whether an alarm was raised, or is still active from before.
    pub fn is_alarmed(&self) -> bool {
        self.alarms.iter().flatten().count() + self.active_alarms.iter().flatten().count() > 0
    }

    pub fn is_unwatched(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.windows == 0)
    }

    pub fn is_well(&self) -> bool {
        !self.is_alarmed() && !self.is_unwatched()
    }

    pub fn unwatched(&self) -> String {
        format!("No window of {} was watched, so nothing speaks for it.", self.name)
    }

    /// Unless the run only certified, or had nothing to go by.
    pub fn alarms_in_words(&self) -> Option<String> {
        let (name, active) = (&self.name, self.active_alarms.as_ref()?.join(", "));
        Some(match self.alarms.as_deref()? {
            [] if self.is_well() => format!("No alarm on {name}."),
            [] if active.is_empty() => return None,
            [] => format!("Still active on {name}, from before this watch: {active}."),
            [first, later @ ..] => format!(
                "{} {} at row {}. Still active: {}.",
                match later.len() {
                    0 => format!("One alarm on {name}:"),
                    more => format!("{} alarms on {name}, the first", more + 1),
                },
                first.kind,
                first.row,
                if active.is_empty() { "none" } else { &active },
            ),
        })
    }
}

impl Findings {
    /// Whether the watch gives no cause to look. Watching no window is one, unless the rows were
    /// too few for any: they may be one piece of a log.
    pub fn is_quiet(&self, horizon: u32) -> bool {
        let short = self.windows.dropped == 0 || self.run.rows.read <= horizon.into();
        self.states.iter().all(|state| state.is_well() || short && !state.is_alarmed())
    }
}
