//! The alarms by name, and what a watch comes to.

use sdecert_core::monitor::Alarm;

use super::result::{Findings, StateFindings};

/// Each with its name, and what it says of a state.
const KINDS: [(Alarm, &str, &str); 4] = [
    (
        Alarm::Degraded,
        "degraded",
        "misses far more often than certified (false alarms are bounded only while each block's expected miss rate is within the certificate)",
    ),
    (Alarm::Jump, "jump", "took a step far from any seen in commissioning (a heuristic)"),
    (Alarm::FlatLine, "flat_line", "has stood still for too long (a heuristic)"),
    (Alarm::NoData, "no_data", "is not being watched, for want of usable readings"),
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
    fn is_alarmed(&self) -> bool {
        self.alarms.iter().flatten().count() + self.active_alarms.iter().flatten().count() > 0
    }

    fn is_unwatched(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.windows == 0)
    }

    pub fn is_well(&self) -> bool {
        !self.is_alarmed() && !self.is_unwatched()
    }

    /// Its alarms in words, unless the run only certified.
    pub fn verdict(&self) -> Option<String> {
        let (name, active) = (&self.name, self.active_alarms.as_ref()?.join(", "));
        let unwatched = format!("No window of {name} was watched, so nothing speaks for it.");
        let raised = match self.alarms.as_deref()? {
            [] if self.is_well() => return Some(format!("No alarm on {name}.")),
            [] if active.is_empty() => return Some(unwatched),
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
        };
        Some(if self.is_unwatched() { format!("{unwatched} {raised}") } else { raised })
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
