//! What the watch reports. Unlike a certificate, these speak of each window as it ends.

use crate::alarm::count;
use crate::stored::stored;

/// One watched window of one state. Values are in the state's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Forecast {
    /// The reading at the window's end. For a regression's state that wraps, it also has the whole
    /// turns made since the window's start.
    pub reading: f32,
    /// That reading less the certified model's forecast; `None` if the model gave no number.
    pub error: Option<f32>,
    /// The same for the tracked model, on which the band is centred. For a filter model that is the
    /// learning filter, and the certified one is a second filter, frozen at the certified parameters.
    pub tracked_error: Option<f32>,
    /// The same for repeating the window's first reading.
    pub persistence_error: Option<f32>,
    /// The band's half-width, announced before the window; `None` is "no forecast".
    pub half_width: Option<f32>,
    /// Whether the band held. "No forecast" always does.
    pub covered: bool,
    /// Whether the window was unlike 99% of the certified sample. A state, not an alarm: the model
    /// is extrapolating, and no guarantee goes with it.
    pub outside_envelope: bool,
}
stored!(Forecast {
    reading,
    error,
    tracked_error,
    persistence_error,
    half_width,
    covered,
    outside_envelope
});

/// Counts over all watched windows of one state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Tally {
    /// All of them.
    pub windows: u64,
    /// The certified forecast was within the tolerance.
    pub hits: u64,
    /// The tracked forecast was.
    pub tracked_hits: u64,
    /// The band held, "no forecast" included.
    pub covered: u64,
    /// The band was infinite.
    pub no_forecast: u64,
    /// The window was outside the envelope.
    pub outside_envelope: u64,
}
stored!(Tally { windows, hits, tracked_hits, covered, no_forecast, outside_envelope });

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, forecast: &Forecast, tolerance: f32) {
        let hit = |error: Option<f32>| error.is_some_and(|error| error.abs() <= tolerance);
        count(&mut self.windows, true);
        count(&mut self.hits, hit(forecast.error));
        count(&mut self.tracked_hits, hit(forecast.tracked_error));
        count(&mut self.covered, forecast.covered);
        count(&mut self.no_forecast, forecast.half_width.is_none());
        count(&mut self.outside_envelope, forecast.outside_envelope);
    }
}

/// How far the tracked posterior has moved from the certified one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Drift {
    /// W2 between them, which reads as an RMS shift of the forecast in tolerances. Above 1 is worth
    /// a look, but that is a heuristic: an idle input alone takes it there.
    pub distance: f32,
    /// The tracked parameters' mean capped error *on the certified windows* is at most this, in
    /// the state's unit, whenever the certificate holds. For a filter model it is of the linearised
    /// forecaster.
    pub mean_error_at_most: f32,
}

/// One parameter, then and now.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Trend {
    /// Its deployed value.
    pub certified: f32,
    /// Whether the certified windows pinned that down: its posterior deviation is below half its
    /// size. A heuristic, not a confidence statement.
    pub certified_is_identified: bool,
    /// Its value now.
    pub tracked: f32,
    /// The same test on the tracked posterior.
    pub tracked_is_identified: bool,
}
