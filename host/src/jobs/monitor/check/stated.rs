//! The keys of a result that are checked. Every list is bounded, or is kept as text.

use serde::Deserialize;

use crate::jobs::list::List;
use crate::output::quantity::Span;

/// A list with an item for each state or parameter, and room to spare.
pub type Few<T> = heapless::Vec<T, 16>;

/// Each row is the features, then the change.
pub type Rows = List<Few<f64>>;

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
pub struct State {
    pub name: String,
    pub unit: Option<String>,
    pub tolerance: f64,
    pub certificate: u32,
    pub first_window: u64,
    pub windows: u64,
    pub unforecast_windows: u64,
    pub exact: bool,
    pub delta: f64,
    pub kl: f64,
    pub parameters: heapless::LinearMap<String, f64, 16>,
    pub hit_rate_at_least: f64,
    pub drawn_hit_rate_at_least: f64,
    pub mean_error_at_most: f64,
    pub theorem_9_drawn_mean_error_at_most: Option<f64>,
    pub rounding: Option<f64>,
    pub coarse_windows: Option<u64>,
    pub span: Option<Span>,
    pub replay: Option<Replay>,
    pub live: Option<Live>,
    pub alarms: Option<List<Raised>>,
}

#[derive(Deserialize)]
pub struct Replay {
    pub hit_rate: f64,
    pub drawn_hit_rate: f64,
    pub mean_error: f64,
    pub persistence_hit_rate: f64,
    pub persistence_mean_error: f64,
    pub skill: bool,
}

#[derive(Deserialize)]
pub struct Live {
    pub windows: u64,
    pub hit_rate: Option<f64>,
    pub tracked_hit_rate: Option<f64>,
    pub persistence_hit_rate: Option<f64>,
    pub band_coverage: Option<f64>,
    pub no_forecast: Option<f64>,
    pub outside_envelope: Option<f64>,
    pub tracked_mean_error_at_most: Option<f64>,
    pub trends: Few<Trend>,
}

#[derive(Deserialize)]
pub struct Trend {
    pub name: String,
    pub certified: f64,
    pub tracked: f64,
}

#[derive(Deserialize)]
pub struct Raised {
    pub row: u64,
    pub kind: String,
    pub guarantee: bool,
}

#[derive(Deserialize)]
pub struct Evidence {
    pub model: String,
    pub states: Few<Box<StateEvidence>>,
}

#[derive(Deserialize)]
pub struct StateEvidence {
    pub centre: Few<f64>,
    pub basis: Few<Few<f64>>,
    pub factor: Few<Few<f64>>,
    pub gram: Few<Few<f64>>,
    pub peaks: Few<f64>,
    pub sample: Option<Sample>,
    /// The first release wrote none, and its results are checked by its own rule.
    pub extent: Option<Extent>,
}

#[derive(Deserialize)]
pub struct Sample {
    pub fit: Rows,
    pub audit: Rows,
}

#[derive(Deserialize)]
pub struct Extent {
    /// Whether the host measured the rest against the log. If not, the device estimated it.
    pub replayed: bool,
    pub rounding: Option<f64>,
    pub coarse_windows: Option<u64>,
    pub span: Option<Span>,
}
