//! The limits that a state's alarms learned, in words.

use sdecert_core::monitor::AlarmLimits;
use serde::Serialize;

use super::subject::Subject;
use crate::output::quantity::{about, percent, shortest};

/// A jump limit of more tolerances than this is too wide.
const WIDEST_JUMP: f64 = 10.0;
/// So is `degraded`, if more than this share of the windows must miss.
const WIDEST_DEGRADED: f64 = 0.75;
/// No `flat_line` limit is narrower.
const SHORTEST_FLAT_LINE: u32 = 20;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Limits {
    pub jump: f64,
    flat_line: u32,
    degraded: f64,
}

impl From<AlarmLimits> for Limits {
    fn from(AlarmLimits { jump, flat_line, degraded, .. }: AlarmLimits) -> Self {
        Self { jump: shortest(jump), flat_line, degraded: shortest(degraded.min(1.0)) }
    }
}

impl Limits {
    pub fn sentence(&self, subject: &Subject) -> String {
        format!(
            "The alarms' limits: jump at a step's error of {}, flat_line after {} identical readings, and degraded once \
             over {} of the windows keep missing. False alarms of degraded are bounded only while each block's \
             expected miss rate is within the certificate; jump and flat_line are heuristics.",
            about(self.jump, subject.unit()),
            self.flat_line,
            percent(self.degraded),
        )
    }

    /// A warning for each that is too wide to be of use, after a stretch of so many `windows`.
    pub fn doubts(&self, subject: &Subject, windows: u64) -> Vec<String> {
        let readings =
            windows * subject.model.forecast.map_or(1, |settings| settings.horizon.into());
        let tolerances = self.jump / subject.declared_tolerance();
        let misses = "certify on more windows, improve the model, or widen `tolerance`";
        let mut wide = Vec::new();
        if tolerances > WIDEST_JUMP {
            let cure = "certify on a stretch without wild readings, or widen `tolerance`";
            wide.push((
                "jump",
                format!("a step must be {} tolerances off", about(tolerances, None)),
                cure,
            ));
        }
        if self.flat_line > SHORTEST_FLAT_LINE && 2 * u64::from(self.flat_line) > readings {
            let cure = "certify on a stretch in which the reading never rests for so long";
            wide.push((
                "flat_line",
                format!("over {} readings must be identical", self.flat_line),
                cure,
            ));
        }
        if self.degraded > WIDEST_DEGRADED {
            wide.push((
                "degraded",
                format!("over {} of the windows must miss", percent(self.degraded)),
                misses,
            ));
        }
        let name = &subject.state.name;
        let warning = |(alarm, needs, cure)| {
            format!(
                "the limit of `{alarm}` on {name} is too wide to be of much use, since {needs}; {cure}"
            )
        };
        wide.into_iter().map(warning).collect()
    }
}
