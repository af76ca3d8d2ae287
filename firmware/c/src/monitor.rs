//! Making a monitor, feeding it readings, and having it certify.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sdecert_core::blob;
use sdecert_core::forecast::{Clock, DropCause};
use sdecert_core::model::{self, Layout, Model};
use sdecert_core::monitor::{self, Alarm, Event, slot_floats};

use crate::boundary::{answer, given, guard, slice};
use crate::calls::{Monitor, OfRegression};
use crate::learners::{self, LearnerCode, Placed};
use crate::memory::{Memory, bytes_of_floats, size_for};
use crate::status::{Result, Status};
use crate::{SDECERT_MAX_INPUTS, SDECERT_MAX_STATES, float_mode};

pub type Blob = blob::Blob<&'static [u8]>;

#[repr(C)]
pub struct MonitorConfig {
    /// From `sdecert export`. It is not copied, so keep it unchanged while the monitor is in use.
    pub blob: *const u8,
    pub blob_size: usize,
    /// The learners that the model needs, and its filter if it has one, in any order; the rest are
    /// null. Only those named end up in flash. The exported header lists them as NAME_LEARNERS.
    pub learners: [Option<&'static LearnerCode>; SDECERT_MAX_STATES],
    /// The rate of the counter that stamps the readings.
    pub ticks_per_second: u32,
    /// From a real source of entropy: the certificates rest on it.
    pub seed: u64,
}

/// What the sensors said at one instant. Mark a missing value by NAN.
#[repr(C)]
pub struct Reading {
    /// The counter may wrap.
    pub ticks: u32,
    /// For a filter model, by NAME_SENSOR_..., not by NAME_STATE_...
    pub states: [f32; SDECERT_MAX_STATES],
    pub inputs: [f32; SDECERT_MAX_INPUTS],
}

/// Why the open window was given up. No certificate covers it.
#[repr(u8)]
#[derive(Default)]
pub enum Dropped {
    /// It was not.
    #[default]
    None = 0,
    MissingValue = 1,
    /// A step took 1.5 periods or more.
    Gap = 2,
    RepeatedTime = 3,
    /// The clock stepped back, or the stream was interrupted.
    ClockReset = 4,
}

/// What happened to one state. An alarm is raised once for an episode. Only
/// sdecert_monitor_active_alarms tells of SDECERT_ALARM_NO_DATA.
#[repr(C)]
#[derive(Default)]
pub struct StateEvents {
    /// A watched window ended: see sdecert_monitor_forecast.
    pub forecast: bool,
    /// The model misses far more often than its certificate allows.
    pub degraded: bool,
    /// One step's error was more than twice the largest of the certified stretch. A heuristic.
    pub jump: bool,
    /// The reading has stood still far longer than in the certified stretch. A heuristic.
    pub flat_line: bool,
}

/// What one call brought about.
#[repr(C)]
#[derive(Default)]
pub struct Events {
    pub dropped: Dropped,
    /// New certificates are ready: see sdecert_monitor_certificate.
    pub certified: bool,
    /// The fit left the range of a float. Any earlier certificate stays in force.
    pub not_certified: bool,
    pub states: [StateEvents; SDECERT_MAX_STATES],
}

impl Events {
    fn with(mut self, event: Event) -> Self {
        match event {
            Event::Dropped(DropCause::MissingValue) => self.dropped = Dropped::MissingValue,
            Event::Dropped(DropCause::Gap) => self.dropped = Dropped::Gap,
            Event::Dropped(DropCause::RepeatedTime) => self.dropped = Dropped::RepeatedTime,
            Event::Dropped(_) => self.dropped = Dropped::ClockReset,
            Event::Certified => self.certified = true,
            Event::NotCertified => self.not_certified = true,
            Event::Forecast { state } => self.states[state].forecast = true,
            Event::Alarm { state, alarm: Alarm::Degraded } => self.states[state].degraded = true,
            Event::Alarm { state, alarm: Alarm::Jump } => self.states[state].jump = true,
            Event::Alarm { state, alarm: Alarm::FlatLine } => self.states[state].flat_line = true,
            _ => {}
        }
        self
    }
}

/// `own` are the pieces that only its kind has.
pub fn size_of_monitor(layout: &Layout, own: &[usize]) -> usize {
    let fixed = [size_of::<Monitor>(), bytes_of_floats(slot_floats(layout))];
    size_for(learners::sizes(layout).chain(fixed).chain(own.iter().copied()))
}

pub fn slots(layout: &Layout, memory: &mut Memory) -> Result<&'static mut [f32]> {
    memory.floats(slot_floats(layout))
}

/// How a regression is measured and opened, which needs no code to be named.
const REGRESSION: Recipe = Recipe {
    size: |blob| Ok(size_of_monitor(blob.forecast()?.layout(), &[size_of::<OfRegression>()])),
    open: |blob, config, memory| {
        let (room, model) = (memory.room()?, blob.forecast()?);
        let learners = Placed::new(model.layout(), &config.learners, memory)?;
        let slots = slots(model.layout(), memory)?;
        let monitor = room.write(OfRegression::idle(model, learners, slots));
        monitor.begin(Clock::hertz(config.ticks_per_second), config.seed)?;
        Ok(Monitor::of_regression(monitor))
    },
};

/// Gives the bytes of memory that a blob's monitor needs, and makes it there.
pub struct Recipe {
    pub size: fn(Blob) -> Result<usize>,
    pub open: fn(Blob, &MonitorConfig, &mut Memory) -> Result<Monitor>,
}

impl MonitorConfig {
    /// # Safety
    /// The blob has its stated size, and is kept for as long as the result.
    unsafe fn read(&self) -> Result<(Blob, &'static Recipe)> {
        // SAFETY: by the caller's word.
        let blob = Blob::parse(unsafe { slice(self.blob, self.blob_size) }?)?;
        let states = blob.filter_states();
        Ok((
            blob,
            states.map_or(Ok(&REGRESSION), |states| learners::filter(&self.learners, states))?,
        ))
    }
}

/// Checks a configuration's blob, and gives the bytes of memory that a monitor of it needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_size_for(
    config: Option<&MonitorConfig>,
    size: Option<&mut MaybeUninit<usize>>,
) -> Status {
    answer(size, || {
        // SAFETY: the caller gives the blob's true size.
        let (blob, recipe) = unsafe { given(config)?.read() }?;
        (recipe.size)(blob)
    })
}

/// The same from the blob alone, for a regression. A filter model gives SDECERT_STATUS_MODEL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_size(
    blob: *const u8,
    blob_size: usize,
    size: Option<&mut MaybeUninit<usize>>,
) -> Status {
    // SAFETY: the caller gives the buffer's true size.
    answer(size, || (REGRESSION.size)(Blob::parse(unsafe { slice(blob, blob_size) }?)?))
}

/// Checks the blob, and makes a monitor in `memory`, which may have any alignment and contents.
/// Neither move nor touch that memory while the monitor is in use. There is nothing to free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_init(
    config: Option<&MonitorConfig>,
    memory: *mut c_void,
    memory_size: usize,
    monitor: Option<&mut MaybeUninit<*mut Monitor>>,
) -> Status {
    answer(monitor, || {
        let config = given(config)?;
        float_mode::check()?;
        // SAFETY: the caller keeps the blob for as long as the monitor.
        let (blob, recipe) = unsafe { config.read() }?;
        let needed = (recipe.size)(blob.clone())?;
        // SAFETY: the caller leaves the memory to the monitor.
        let mut memory = unsafe { Memory::new(memory, memory_size, needed) }?;
        Ok(memory.room()?.write((recipe.open)(blob, config, &mut memory)?))
    })
}

fn advance(
    monitor: Option<&mut Monitor>,
    out: Option<&mut MaybeUninit<Events>>,
    work: impl FnOnce(&mut Monitor) -> monitor::Events,
) -> Status {
    guard(|| {
        let events = work(given(monitor)?);
        if let Some(out) = out {
            out.write(events.fold(Events::default(), Events::with));
        }
        Ok(())
    })
}

/// Takes the next reading, and does one slice of any fit that is under way. `events` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_push(
    monitor: Option<&mut Monitor>,
    reading: Option<&Reading>,
    events: Option<&mut MaybeUninit<Events>>,
) -> Status {
    let Some(Reading { ticks, states, inputs }) = reading else { return Status::Argument };
    advance(monitor, events, |monitor| {
        let layout = monitor.layout();
        let mut reading = model::Reading::at(*ticks);
        for (index, &value) in states.iter().enumerate().take(layout.states().len()) {
            reading = reading.with_state(index, value);
        }
        for (index, &value) in inputs.iter().enumerate().take(layout.inputs()) {
            reading = reading.with_input(index, value);
        }
        monitor.push(&reading)
    })
}

/// Declares that an unknown time passes before the next reading, as after a reset.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_interrupt(monitor: Option<&mut Monitor>) -> Status {
    guard(|| given(monitor).map(Monitor::interrupt))
}

/// Stops sampling, and gives up the open sample: a certificate covers consecutive windows. The
/// certificates, the watch and any fit go on. For a filter model this spends a certificate's
/// number, unless no window of the stretch has opened yet.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_pause_sampling(monitor: Option<&mut Monitor>) -> Status {
    guard(|| given(monitor).map(Monitor::pause_sampling))
}

/// Starts an empty sample, if sampling was paused.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_resume_sampling(monitor: Option<&mut Monitor>) -> Status {
    guard(|| given(monitor).map(Monitor::resume_sampling))
}

/// Closes the sample and begins its certificates, which spends the next share of the confidence.
/// Save the state before they are shown, or a reset would let that share be spent twice.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_seal(monitor: Option<&mut Monitor>) -> Status {
    guard(|| {
        float_mode::check()?;
        Ok(given(monitor)?.seal()?)
    })
}

/// Does one slice of a fit without a reading, as when idle. `events` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_work(
    monitor: Option<&mut Monitor>,
    events: Option<&mut MaybeUninit<Events>>,
) -> Status {
    advance(monitor, events, Monitor::work)
}

/// Does all the remaining slices of a fit. `events` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_finish(
    monitor: Option<&mut Monitor>,
    events: Option<&mut MaybeUninit<Events>>,
) -> Status {
    advance(monitor, events, Monitor::finish)
}
