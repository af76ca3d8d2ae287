//! What a monitor can be asked.

use core::mem::MaybeUninit;

use sdecert_core::{forecast, monitor};

use crate::boundary::{Optional, answer, given};
use crate::calls::Monitor;
use crate::status::Status;
use crate::{SDECERT_MAX_FILTER_PARAMETERS, SDECERT_MAX_PARAMETERS};

/// Where a monitor is in its life.
#[repr(u8)]
pub enum Phase {
    /// Sampling for the first certificate.
    Commissioning = 0,
    /// Fitting a sealed sample, and watching by the previous certificate if there is one.
    Certifying = 1,
    /// Watching, and sampling for the next certificate.
    Watching = 2,
    /// Waiting for the rest of a saved state. Readings are ignored.
    Restoring = 3,
}

#[repr(C)]
pub struct Progress {
    pub phase: Phase,
    /// How many windows a certificate would cover if the sample were sealed now.
    pub sampled_windows: u64,
    /// How many slices the fit under way still takes.
    pub slices_left: usize,
    /// How many certificates have been begun.
    pub certificates_spent: u32,
}

/// Three statements about one state's forecasts over a run of past windows. All statements of all
/// of a device's certificates hold at once, with the model's confidence. They say nothing of
/// dropped or future windows, nor of the true parameters.
///
/// For a filter model the hit rate is the exact count of the forecasts that the device made, and
/// sdecert_monitor_counted has the third statement. The drawn hit rate and the mean error cover the
/// forecaster linearised about the running estimate, which may be a poor copy of the full model.
#[repr(C)]
pub struct Certificate {
    /// The deployed forecast was within the tolerance on at least this share of the windows.
    pub hit_rate_at_least: f32,
    /// The same for a forecast drawn from the posterior.
    pub drawn_hit_rate_at_least: f32,
    /// In the state's unit, counting each error as at most twice the tolerance.
    pub mean_error_at_most: f32,
    /// The chance that one given statement of the three is false.
    pub delta: f32,
    /// At least the divergence of the posterior from the prior, in nats.
    pub kl: f32,
    /// Its place among the device's certificates, from 1.
    pub number: u32,
    /// It covers `windows` complete windows, after the first `first_window`.
    pub first_window: u64,
    pub windows: u64,
    /// On so many of them the model gave no usable number. They count as misses.
    pub unforecast_windows: u64,
    /// Every window fitted in the sample, so the figures are counts on the training data. For a
    /// filter model this concerns the drawn hit rate and the mean error only.
    pub exact: bool,
    /// Of those that follow.
    pub parameter_count: usize,
    /// The deployed parameters, as far as they fit: sdecert_monitor_certified_parameters has all.
    pub parameters: [f32; SDECERT_MAX_PARAMETERS],
}

/// The deployed parameters of a certificate.
#[repr(C)]
pub struct Parameters {
    pub count: usize,
    pub values: [f32; SDECERT_MAX_FILTER_PARAMETERS],
}

/// From the first to the last reading of a certificate's windows, in seconds.
#[repr(C)]
pub struct Span {
    pub shortest: f32,
    pub longest: f32,
}

/// What a certificate loses if its readings were finer numbers before they became floats. The cure
/// for a large figure is to subtract a constant from a reading before it is rounded.
#[repr(C)]
pub struct Rounding {
    /// By how much the tolerance and the mean error widen. The state's own share is a bound, and
    /// that of the inputs an estimate. Infinite if the drift is undefined at the largest readings.
    pub size: f32,
    /// So many windows are left out of `size`, since their own two readings may be off by more
    /// than a quarter of the tolerance. Count them as misses.
    pub coarse_windows: u64,
}

/// One watched window of one state, in its unit.
#[repr(C)]
pub struct Forecast {
    /// The reading at the window's end.
    pub reading: f32,
    /// That reading less the certified model's forecast.
    pub error: Optional,
    /// The same for the tracked model, on which the band is centred.
    pub tracked_error: Optional,
    /// The same for repeating the window's first reading.
    pub persistence_error: Optional,
    /// The band's half-width, announced before the window. Absent means "no forecast".
    pub half_width: Optional,
    /// Whether the band held. "No forecast" always does.
    pub covered: bool,
    /// The window was unlike 99% of the certified sample. A heuristic.
    pub outside_envelope: bool,
}

/// Counts over all watched windows of one state.
#[repr(C)]
pub struct Tally {
    pub windows: u64,
    /// The certified forecast was within the tolerance.
    pub hits: u64,
    /// The tracked forecast was.
    pub tracked_hits: u64,
    /// The band held, "no forecast" included.
    pub covered: u64,
    pub no_forecast: u64,
    pub outside_envelope: u64,
}

/// How far the tracked posterior has moved from the certified one.
#[repr(C)]
pub struct Drift {
    /// W2 between them, which reads as an RMS shift of the forecast in tolerances.
    pub distance: f32,
    /// Of the tracked parameters, on the certified windows, whenever the certificate holds.
    pub mean_error_at_most: f32,
}

/// One parameter, then and now. Whether the data identify it is a heuristic.
#[repr(C)]
pub struct Trend {
    pub certified: f32,
    pub tracked: f32,
    pub certified_is_identified: bool,
    pub tracked_is_identified: bool,
}

pub fn ask<T>(
    monitor: Option<&Monitor>,
    out: Option<&mut MaybeUninit<T>>,
    question: impl FnOnce(&Monitor) -> Option<T>,
) -> Status {
    answer(out, || question(given(monitor)?).ok_or(Status::NoResult))
}

/// Where the monitor stands.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_progress(
    monitor: Option<&Monitor>,
    progress: Option<&mut MaybeUninit<Progress>>,
) -> Status {
    ask(monitor, progress, |monitor| {
        Some(Progress {
            phase: match monitor.phase() {
                monitor::Phase::Commissioning => Phase::Commissioning,
                monitor::Phase::Certifying => Phase::Certifying,
                monitor::Phase::Watching => Phase::Watching,
                monitor::Phase::Restoring => Phase::Restoring,
                _ => return None,
            },
            sampled_windows: monitor.sampled_windows(),
            slices_left: monitor.slices_left(),
            certificates_spent: monitor.certificates_spent(),
        })
    })
}

/// The latest certificate of a state. Until it has one, this and the other queries of a state give
/// SDECERT_STATUS_NO_RESULT.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_certificate(
    monitor: Option<&Monitor>,
    state: usize,
    certificate: Option<&mut MaybeUninit<Certificate>>,
) -> Status {
    ask(monitor, certificate, |monitor| {
        let certificate = monitor.certificate(state)?;
        let (parameter_count, parameters) = leading(certificate.parameters());
        Some(Certificate {
            hit_rate_at_least: certificate.hit_rate_at_least(),
            drawn_hit_rate_at_least: certificate.drawn_hit_rate_at_least(),
            mean_error_at_most: certificate.mean_error_at_most(),
            delta: certificate.delta(),
            kl: certificate.kl(),
            number: certificate.number(),
            first_window: certificate.first_window(),
            windows: certificate.windows(),
            unforecast_windows: certificate.unforecast_windows(),
            exact: certificate.is_exact(),
            parameter_count,
            parameters,
        })
    })
}

/// All the parameters of that certificate, of which a filter model may have more than 8.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_certified_parameters(
    monitor: Option<&Monitor>,
    state: usize,
    parameters: Option<&mut MaybeUninit<Parameters>>,
) -> Status {
    ask(monitor, parameters, |monitor| {
        let (count, values) = leading(monitor.certificate(state)?.parameters());
        Some(Parameters { count, values })
    })
}

/// As many as fit, and then zeros.
fn leading<const N: usize>(values: &[f32]) -> (usize, [f32; N]) {
    (values.len().min(N), core::array::from_fn(|i| values.get(i).copied().unwrap_or(0.0)))
}

/// How far ahead the latest certificates' forecasts really were. SDECERT_STATUS_NO_RESULT also if
/// any of their windows came from saved state of version 1, which did not keep this.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_span(
    monitor: Option<&Monitor>,
    span: Option<&mut MaybeUninit<Span>>,
) -> Status {
    ask(monitor, span, |monitor| {
        let forecast::Span { shortest, longest, .. } = monitor.span()?;
        Some(Span { shortest, longest })
    })
}

/// What rounding the readings to floats takes from a state's latest certificate. It is computed
/// only when asked for, and is known whenever the span is.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_rounding(
    monitor: Option<&Monitor>,
    state: usize,
    rounding: Option<&mut MaybeUninit<Rounding>>,
) -> Status {
    ask(monitor, rounding, |monitor| {
        let forecast::Rounding { size, coarse_windows, .. } = monitor.rounding(state)?;
        Some(Rounding { size, coarse_windows })
    })
}

/// The last watched window of a state.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_forecast(
    monitor: Option<&Monitor>,
    state: usize,
    forecast: Option<&mut MaybeUninit<Forecast>>,
) -> Status {
    ask(monitor, forecast, |monitor| {
        monitor.forecast(state).map(|forecast| Forecast {
            reading: forecast.reading,
            error: forecast.error.into(),
            tracked_error: forecast.tracked_error.into(),
            persistence_error: forecast.persistence_error.into(),
            half_width: forecast.half_width.into(),
            covered: forecast.covered,
            outside_envelope: forecast.outside_envelope,
        })
    })
}

/// The band's half-width for the open window. SDECERT_STATUS_NO_RESULT also means "no forecast".
/// sdecert_ledger has its guarantee.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_half_width(
    monitor: Option<&Monitor>,
    state: usize,
    half_width: Option<&mut MaybeUninit<f32>>,
) -> Status {
    ask(monitor, half_width, |monitor| monitor.half_width(state))
}

/// Counts over all watched windows of a state.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_tally(
    monitor: Option<&Monitor>,
    state: usize,
    tally: Option<&mut MaybeUninit<Tally>>,
) -> Status {
    ask(monitor, tally, |monitor| {
        monitor.tally(state).map(|tally| Tally {
            windows: tally.windows,
            hits: tally.hits,
            tracked_hits: tally.tracked_hits,
            covered: tally.covered,
            no_forecast: tally.no_forecast,
            outside_envelope: tally.outside_envelope,
        })
    })
}

/// How far the tracked posterior of a state has moved. It is computed only when asked for.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_drift(
    monitor: Option<&Monitor>,
    state: usize,
    drift: Option<&mut MaybeUninit<Drift>>,
) -> Status {
    ask(monitor, drift, |monitor| {
        let monitor::Drift { distance, mean_error_at_most, .. } = monitor.drift(state)?;
        Some(Drift { distance, mean_error_at_most })
    })
}

/// One parameter of a state, as certified and as tracked.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_trend(
    monitor: Option<&Monitor>,
    state: usize,
    parameter: usize,
    trend: Option<&mut MaybeUninit<Trend>>,
) -> Status {
    ask(monitor, trend, |monitor| {
        monitor.trend(state, parameter).map(|trend| Trend {
            certified: trend.certified,
            tracked: trend.tracked,
            certified_is_identified: trend.certified_is_identified,
            tracked_is_identified: trend.tracked_is_identified,
        })
    })
}
