//! What the alarms learned from the certified stretch.

/// The limits that one state's alarms go by until its next certificate. A fault that stays within
/// them raises no alarm, so look at them after commissioning.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct AlarmLimits {
    /// A step whose error exceeds this, in the state's unit, is a jump. For a filter model that
    /// error is how far the reading lay outside the filter's gate.
    pub jump: f32,
    /// More identical readings in a row than this are a flat line.
    pub flat_line: u32,
    /// Evidence for `degraded` gathers only in blocks that miss more than this share of their windows.
    pub degraded: f32,
}
