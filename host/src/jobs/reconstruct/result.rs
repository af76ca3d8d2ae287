//! What `--json` prints and `verify` reads. Keys are only ever added.
//!
//! The device's claims are widened to f64, not shortened to their own digits, which could round
//! them in our favour.

use serde::{Deserialize, Serialize};

use crate::log;
use crate::output::Run;
pub use crate::output::quantity::Span;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// Any linear-Gaussian chain; for a linear model, the exact smoother
    #[default]
    Riccati,
    /// A linear drift b(t) − A(t) x, with the model's own noise
    Vgpa,
}

/// Where the instants of the readings came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Instants {
    /// The device drew them.
    Drawn,
    Logged,
    /// On the user's word.
    LoggedAtRandom,
}

#[derive(Debug, Serialize)]
pub struct Findings {
    #[serde(flatten)]
    pub run: Run<log::Summary>,
    /// Rows that were read, and are in no window.
    pub rows_unused: u64,
    pub fit: Family,
    pub instants: Instants,
    pub steps: u32,
    pub span: Span,
    /// Of both statements about one window together.
    pub confidence: f64,
    pub radius: Option<f64>,
    /// What the radius widens by or, with none, the most that any tolerance does.
    pub rounding: f64,
    pub states: Vec<Measured>,
    pub no_drawn_certificate_because: Option<String>,
    pub windows: Vec<WindowFindings>,
    pub evidence: Evidence,
}

/// A measured state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    pub name: String,
    pub unit: Option<String>,
    pub tolerance: Option<f64>,
    /// What its tolerance, or the radius, widens by.
    pub rounding: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WindowFindings {
    pub first_row: u64,
    pub start: String,
    pub wakes: usize,
    pub audit: usize,
    pub audit_misses: u32,
    /// Of the law that the drawn certificate speaks of or, with none, of the mean path's law.
    pub kl: Option<f64>,
    /// The weight that the drawn path's law gave the readings.
    pub beta: Option<f64>,
    pub empirical_miss: Option<f64>,
    pub mean_path_kl: Option<f64>,
    pub free_energy: f64,
    pub sweeps: u32,
    pub hit_rate_at_least: Option<f64>,
    pub drawn_hit_rate_at_least: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub replay: Option<Replay>,
}

/// The host's own count, over every instant of a window.
#[derive(Debug, Clone, Serialize)]
pub struct Replay {
    pub hit_rate: f64,
    /// By sampling.
    pub drawn_hit_rate: Option<f64>,
    /// Of straight lines between the fit's readings.
    pub interpolation_hit_rate: f64,
    /// These two have one entry for each of `states`; null where it was never read.
    pub rms_error: Vec<Option<f64>>,
    pub interpolation_rms_error: Vec<Option<f64>>,
    /// How many values each of those errors is over.
    #[serde(skip)]
    pub values: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct Evidence {
    /// The model file's text.
    pub model: String,
    /// For each of `states`, the largest size less its origin of a reading that may be a hit.
    /// The first release had none, and stated no `rounding`.
    pub largest: Option<Vec<f32>>,
    pub windows: Vec<Shown>,
}

/// All that the device was shown of one window. Values are less their origins.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shown {
    /// The instants since the last window's end.
    pub idle: u32,
    pub fit: Vec<Reading>,
    pub audit: Vec<Reading>,
    /// One row for each instant, if the model has inputs.
    pub inputs: Vec<Vec<f32>>,
}

/// An instant, and a value for each of `states`.
pub type Reading = (u32, Vec<Option<f32>>);
