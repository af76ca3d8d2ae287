//! The job's requests, and the notices that answer them. Variants are only ever appended.

use sdecert_core::forecast::{Certificate, Evidence, Optimiser, Rounding, Span};
use sdecert_core::learn::Coordinate;
use sdecert_core::model::MAX_PARAMETERS;
use sdecert_core::monitor::{
    Alarm, AlarmLimits, Alarms, Counted, Discarded, Drift, Event, Forecast, Linearised, Phase,
    Trend,
};
use sdecert_core::system::{self, MAX_PHYSICAL, MAX_SENSORS};
use serde::{Deserialize, Serialize};

/// The bulk data that asks for a [`Notice::Fit`] with a certificate. A device of the first release
/// ignores it, where a new request would end its job.
pub const WITH_FIT: u8 = 1;

/// What the host asks. Bulk data follows the request as raw bytes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Starts commissioning the blob that follows. Answered by a [`Status`].
    Start {
        /// The rate of the readings' clock.
        hertz: u32,
        /// Of the sample.
        seed: u64,
    },
    /// Pushes the [`readings`](super::readings) that follow, for as long as the reply has room.
    Readings,
    /// Closes the sample and spends the next δ. Answered by a [`Status`].
    Seal(Optimiser),
    /// Does many slices of the fit. Answered by any verdict, then a [`Status`].
    Work,
    /// Asks for rows of the sealed sample, from the `first` on.
    Sample {
        /// The state's index in the model.
        state: u8,
        /// Whether the audited rows, or the fitted ones.
        audit: bool,
        /// The first row wanted.
        first: u32,
    },
    /// Asks for the [`Claims`] of a state, and their evidence. See also [`WITH_FIT`].
    Certificate(u8),
    /// Asks for saved state from this byte on.
    Save(u32),
    /// Gives saved state from this byte on. Answered by a [`Status`].
    Restore(u32),
    /// Asks how many windows the device has completed. Answered by [`Notice::Windows`].
    Windows,
    /// Asks for the spans and the rounding of a state's certificate.
    Extent(u8),
    /// Resumes or pauses the sampling. Answered by a [`Status`].
    Sampling(bool),
    /// Asks a filter model for what it has [`Learned`].
    Learned,
    /// As [`Readings`](Self::Readings), and answered also with what a host of the first release
    /// could not decode: [`Notice::Vouched`], the events of [`Alarm::NoData`], and
    /// `Recovering` as the cause of a drop, in place of `Gap`.
    Watch,
    /// Declares that the readings have stopped coming. Answered by the events of that.
    TimeOut,
    /// Asks for a state's active alarms. Answered by [`Notice::Alarms`].
    Alarms {
        /// The state's index in the model.
        state: u8,
        /// One whose episode is to end first.
        acknowledged: Option<Alarm>,
    },
    /// Asks for the monitor's [`Life`].
    Life,
    /// Gives a restored monitor a seed of its own. Answered by a [`Status`].
    Reseed(u64),
    /// Whether saved state is to leave the sample out. Answered by a [`Status`].
    OmitSample(bool),
}

/// A reply is any number of these, one after the other.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "there is no heap, and only one exists at a time")]
pub enum Notice<'a> {
    /// The request was not carried out, for this reason.
    Refused(&'a str),
    /// Sealing was refused.
    TooFewWindows {
        /// Complete windows in the sample.
        seen: u64,
        /// The least that can be certified.
        needed: u64,
    },
    /// Where the monitor stands.
    Status(Status),
    /// Something happened at the reading of this index in the request.
    Event(u16, Event),
    /// Follows each [`Event::Forecast`].
    Live(Live),
    /// So many readings were pushed; the rest must be sent again.
    Taken(u16),
    /// Little-endian floats of whole rows, or saved state. None are sent at the end.
    Bytes(&'a [u8]),
    /// A state's certificate.
    Certificate(Claims, Evidence),
    /// The complete windows of the device's life.
    Windows(u64),
    /// The spans and the rounding of a state's certificate, if the device knows them.
    Extent(Option<(Span, Rounding)>),
    /// A filter model's [`Live`](Self::Live).
    WideLive(Live<MAX_PHYSICAL>),
    /// A filter model's [`Certificate`](Self::Certificate), and each parameter's value and
    /// whether it is identified. The evidence has their coordinates.
    WideCertificate(Claims, Evidence<MAX_PHYSICAL>, [(f32, bool); MAX_PHYSICAL]),
    /// A filter model has closed a window. It comes before that reading's events.
    Window {
        /// The reading's index in the request.
        reading: u16,
        /// The sensor's index in the model.
        sensor: u8,
        /// Its forecast.
        window: Linearised,
    },
    /// Where a filter model stands.
    Learned(Learned),
    /// Whether the device had vouched for the window of the [`Live`] that follows.
    Vouched(bool),
    /// A state's active alarms.
    Alarms(Alarms),
    /// What the monitor has spent, and what its last restore could not keep.
    Life(Life),
    /// What else the fit of a certificate gave.
    Fit {
        /// How many of the first fitted rows a regression's prior depends on.
        pilot: Option<u32>,
        /// What the alarms learned.
        alarm_limits: AlarmLimits,
    },
}

/// What the monitor has spent, and what its last restore could not keep.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Life {
    /// Where it stands.
    pub status: Status,
    /// Whether it has a certificate in force.
    pub certified: bool,
    /// The certificates begun.
    pub spent: u32,
    /// The largest δ that was ever set.
    pub joint_delta: f32,
    /// Of the open or sealed sample.
    pub sampled_windows: u64,
    /// By the last restore.
    pub discarded: Discarded,
}

/// Where a filter model stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// Each state's mean and deviation.
    pub states: heapless::Vec<[f32; 2], { system::MAX_STATES }>,
    /// Of each parameter and noise level.
    pub coordinates: heapless::Vec<Coordinate, { system::MAX_PARAMETERS }>,
    /// Of the filter, in its life.
    pub restarts: u32,
    /// For each sensor that has a certificate.
    pub counted: [Option<Counted>; MAX_SENSORS],
}

/// Where the monitor stands.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// In its life.
    pub phase: Phase,
    /// The one that its life began with.
    pub seed: u64,
}

/// One watched window of one state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Live<const W: usize = MAX_PARAMETERS> {
    /// The window itself.
    pub forecast: Forecast,
    /// The tracker after learning from it.
    pub drift: Option<Drift>,
    /// One for each parameter.
    pub trends: heapless::Vec<Option<Trend>, W>,
}

impl<const W: usize> Live<W> {
    /// With room for another number of parameters.
    #[doc(hidden)]
    pub fn resized<const V: usize>(self) -> Live<V> {
        let trends = self.trends.into_iter().take(V).collect();
        Live { forecast: self.forecast, drift: self.drift, trends }
    }
}

/// A [`Certificate`] as it travels; the fields are its methods.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Claims {
    pub number: u32,
    pub first_window: u64,
    pub windows: u64,
    pub unforecast_windows: u64,
    pub exact: bool,
    pub delta: f32,
    pub kl: f32,
    pub hit_rate_at_least: f32,
    pub drawn_hit_rate_at_least: f32,
    pub mean_error_at_most: f32,
    pub theorem_9: Option<f32>,
    pub identified: [bool; MAX_PARAMETERS],
}

impl Claims {
    pub(super) fn new(
        certificate: &Certificate,
        theorem_9: Option<f32>,
        identified: [bool; MAX_PARAMETERS],
    ) -> Self {
        Self {
            number: certificate.number(),
            first_window: certificate.first_window(),
            windows: certificate.windows(),
            unforecast_windows: certificate.unforecast_windows(),
            exact: certificate.is_exact(),
            delta: certificate.delta(),
            kl: certificate.kl(),
            hit_rate_at_least: certificate.hit_rate_at_least(),
            drawn_hit_rate_at_least: certificate.drawn_hit_rate_at_least(),
            mean_error_at_most: certificate.mean_error_at_most(),
            theorem_9,
            identified,
        }
    }
}
