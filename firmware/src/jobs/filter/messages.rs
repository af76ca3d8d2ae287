//! What the host and the job say to each other. Variants are only ever appended.

use heapless::Vec;
use sdecert_core::filter::{Innovation, Restart};
use sdecert_core::system::{MAX_PARAMETERS, MAX_SENSORS, MAX_STATES};
use serde::{Deserialize, Serialize};

/// A value for each parameter.
pub type Parameters = Vec<f32, MAX_PARAMETERS>;
/// The estimates for one reply, and so the most readings in one request.
pub type Estimates = Vec<Estimate, 16>;

/// Each is answered by one [`Reply`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Loads a model. It comes first.
    Start {
        /// The model, compiled with its `[filter]`.
        blob: &'a [u8],
        /// The rate of the readings' clock.
        hertz: u32,
        /// In place of the model's guesses.
        parameters: Parameters,
    },
    /// Readings, encoded as for the monitor, with the sensors in place of the states.
    Readings(&'a [u8]),
}

/// The answer to a [`Request`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "there is no heap, and only one of these")]
pub enum Reply {
    /// The model is loaded.
    Started,
    /// One for each reading.
    Estimates(Estimates),
    /// Why the request was not carried out.
    Refused(crate::jobs::Reason),
}

/// The filter after one reading.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// Each state's mean and deviation. Empty while an input has never had a value.
    pub states: Vec<[f32; 2], MAX_STATES, u8>,
    /// What each sensor would read at that mean, and its innovation if it was read.
    pub sensors: Vec<(Option<f32>, Option<Innovation>), MAX_SENSORS, u8>,
    /// Why the states were restarted, if they were.
    pub restart: Option<Restart>,
}
