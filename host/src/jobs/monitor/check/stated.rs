//! The keys of a result that are checked. Every list is bounded, or is kept as text.

use serde::Deserialize;

use crate::jobs::list::{Few, List};
use crate::jobs::monitor::result::{self, Extent, Raised, StateFindings};

/// Each row is the features, then the change.
pub type Rows = List<Few<f64>>;
pub type State = StateFindings<List<Raised>>;
/// The first release wrote no extent, and its results are checked by its own rule.
pub type StateEvidence = result::StateEvidence<Rows, Option<Extent>>;

#[derive(Deserialize)]
pub struct Stated {
    pub kind: Option<String>,
    pub model: String,
    pub generator: String,
    pub ticks_per_second: u32,
    pub rows: RowCounts,
    pub windows: WindowCounts,
    pub confidence: f64,
    pub states: Few<Box<State>>,
    pub evidence: Evidence,
}

#[derive(Deserialize)]
pub struct RowCounts {
    pub read: u64,
    pub dropped: u64,
    pub dropped_by_cause: List<Tally>,
    pub irregular: List<Tally>,
}

#[derive(Deserialize)]
pub struct WindowCounts {
    pub complete: u64,
    pub dropped: u64,
    pub dropped_by_cause: List<Tally>,
}

#[derive(Deserialize)]
pub struct Tally {
    pub count: u64,
}

#[derive(Deserialize)]
pub struct Evidence {
    pub model: String,
    pub earlier_certificates: Option<u32>,
    pub earlier_confidence: Option<f64>,
    pub states: Few<Box<StateEvidence>>,
}
