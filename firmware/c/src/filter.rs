//! The monitor of a model with hidden states, and what only it can be asked.

use core::mem::MaybeUninit;

use sdecert_core::blob::Equations;
use sdecert_core::filter;
use sdecert_core::forecast::Clock;
use sdecert_core::learn::{DynWindows, FilterWindows};
use sdecert_core::monitor::{self, HoldsWindows};
use sdecert_core::system::FilterModel;

use crate::SDECERT_MAX_STATES;
use crate::boundary::Optional;
use crate::calls::{Monitor, OfFilter};
use crate::learners::Placed;
use crate::memory::Memory;
use crate::monitor::{Blob, MonitorConfig, Recipe, size_of_monitor, slots};
use crate::results::ask;
use crate::status::{Result, Status};
use crate::window::Estimate;

pub type OfSize<const N: usize> = FilterWindows<Equations<&'static [u8], N>, N>;

/// For a model of `N` states.
pub const fn recipe<const N: usize>() -> Recipe {
    Recipe {
        size: |blob| {
            let own = [size_of::<OfFilter>(), size_of::<OfSize<N>>()];
            Ok(size_of_monitor(blob.equations::<N>()?.layout(), &own))
        },
        open: |blob, config, memory| open(place::<N>(blob, memory)?, config, memory),
    }
}

/// A filter and its windows, in the caller's memory.
pub struct Windows(&'static mut dyn DynWindows);

impl HoldsWindows for Windows {
    type Windows = dyn DynWindows;

    fn get(&self) -> &Self::Windows {
        self.0
    }

    fn get_mut(&mut self) -> &mut Self::Windows {
        self.0
    }
}

/// This and the next are out of line, so that their copies are never on the stack together.
#[inline(never)]
fn place<const N: usize>(blob: Blob, memory: &mut Memory) -> Result<Windows> {
    Ok(idle::<N>(memory.room()?, blob.equations()?))
}

#[inline(never)]
fn idle<const N: usize>(
    room: &'static mut MaybeUninit<OfSize<N>>,
    equations: Equations<&'static [u8], N>,
) -> Windows {
    Windows(room.write(OfSize::idle(equations)))
}

fn open(windows: Windows, config: &MonitorConfig, memory: &mut Memory) -> Result<Monitor> {
    let (room, layout) = (memory.room()?, windows.0.layout());
    let (learners, slots) =
        (Placed::new(layout, &config.learners, memory)?, slots(layout, memory)?);
    let monitor = room.write(OfFilter::idle_filtering(windows, learners, slots));
    monitor.begin(Clock::hertz(config.ticks_per_second), config.seed)?;
    Ok(Monitor::of_filter(monitor))
}

/// What a filter has learned so far of one parameter or noise level.
#[repr(C)]
pub struct Parameter {
    /// In use now.
    pub value: f32,
    /// The posterior's mean and deviation on the scale where the prior is N(0, 1). They assume that
    /// the model is right, and know of no rival solution.
    pub coordinate: Estimate,
    /// The readings have at least halved the prior's deviation. A heuristic.
    pub is_identified: bool,
}

/// Why a filter's states went back to their initial deviations. The parameters are always kept.
#[repr(u8)]
pub enum Restart {
    /// They did not.
    None = 0,
    /// The clock stepped back. The mean starts afresh too, as in every case but a gap.
    ClockReset = 1,
    /// The time since the last reading was unknown, or too long to integrate.
    Gap = 2,
    /// An ordinary step was longer than 128 of the drift's fastest time constants.
    Stiff = 3,
    /// An equation was undefined, or a mean or a deviation passed 10^15.
    Diverged = 4,
}

/// A reading less what the filter expected, just before it took that reading in.
#[repr(C)]
pub struct Innovation {
    /// Absent unless the sensor was read.
    pub value: Optional,
    /// The standard deviation that the model gives it.
    pub deviation: f32,
}

/// What the last reading did to a filter.
#[repr(C)]
pub struct Update {
    /// It was passed over, since an input has never had a value.
    pub waiting: bool,
    pub restart: Restart,
    /// How many there have been in all.
    pub restarts: u32,
    /// Of each sensor.
    pub innovations: [Innovation; SDECERT_MAX_STATES],
}

/// Counts over the windows of a certificate. Errors are in the sensor's unit.
#[repr(C)]
pub struct Score {
    /// So many were within the tolerance.
    pub hits: u64,
    /// Rounded up, with each error counted as at most twice the tolerance.
    pub mean_error: f32,
    /// Uncapped. Absent if any forecast was no number.
    pub rms_error: Optional,
}

impl From<monitor::Score> for Score {
    fn from(monitor::Score { hits, mean_error, rms_error, .. }: monitor::Score) -> Self {
        Self { hits, mean_error, rms_error: rms_error.into() }
    }
}

/// How the forecasts that a filter really made did on the windows of a sensor's certificate.
#[repr(C)]
pub struct Counted {
    pub model: Score,
    /// Of repeating each window's first reading.
    pub persistence: Score,
    /// The mean, over those windows, of each forecast's chance of a hit given all that came before
    /// it is at least this. It shares the device's confidence, and says nothing of later windows.
    pub expected_hit_rate_at_least: f32,
}

/// A state of a filter model as it stands, hidden or not. For a regression this and the next three
/// give SDECERT_STATUS_NO_RESULT.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_estimate(
    monitor: Option<&Monitor>,
    state: usize,
    estimate: Option<&mut MaybeUninit<Estimate>>,
) -> Status {
    ask(monitor, estimate, |monitor| {
        let [mean, deviation] = monitor.filter()?.windows().0.state(state)?;
        Some(Estimate { mean, deviation })
    })
}

/// A parameter or a noise level of a filter model as it stands. No certificate is needed.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_parameter(
    monitor: Option<&Monitor>,
    index: usize,
    parameter: Option<&mut MaybeUninit<Parameter>>,
) -> Status {
    ask(monitor, parameter, |monitor| {
        let (prior, w) = monitor.filter()?.windows().0.parameter(index)?;
        let coordinate = Estimate { mean: w.mean, deviation: w.deviation };
        Some(Parameter { value: prior.at(w.mean), coordinate, is_identified: w.is_identified() })
    })
}

/// What the last reading did to a filter.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_update(
    monitor: Option<&Monitor>,
    update: Option<&mut MaybeUninit<Update>>,
) -> Status {
    ask(monitor, update, |monitor| {
        let monitor = monitor.filter()?;
        let update = monitor.update();
        Some(Update {
            waiting: update.is_waiting(),
            restart: match update.restart() {
                None => Restart::None,
                Some(filter::Restart::ClockReset) => Restart::ClockReset,
                Some(filter::Restart::Gap) => Restart::Gap,
                Some(filter::Restart::Stiff) => Restart::Stiff,
                Some(_) => Restart::Diverged,
            },
            restarts: monitor.windows().0.restarts(),
            innovations: core::array::from_fn(|sensor| {
                let innovation = update.innovation(sensor);
                Innovation {
                    value: innovation.map(|innovation| innovation.value).into(),
                    deviation: innovation.map_or(0.0, |innovation| innovation.deviation),
                }
            }),
        })
    })
}

/// The count behind the latest certificate of a filter model's sensor, and the anytime bound on it.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_counted(
    monitor: Option<&Monitor>,
    sensor: usize,
    counted: Option<&mut MaybeUninit<Counted>>,
) -> Status {
    ask(monitor, counted, |monitor| {
        monitor.filter()?.counted(sensor).map(|counted| Counted {
            model: counted.model.into(),
            persistence: counted.persistence.into(),
            expected_hit_rate_at_least: counted.expected_hit_rate_at_least,
        })
    })
}
