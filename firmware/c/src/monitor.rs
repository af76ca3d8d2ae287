//! Making a monitor, feeding it readings, and having it certify.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sdecert_core::blob::{self, Blob};
use sdecert_core::forecast::{Clock, DropCause};
use sdecert_core::model::{self, Layout, Model};
use sdecert_core::monitor::{self, Alarm, Event, slot_floats};

use crate::boundary::{answer, given, guard, slice};
use crate::learners::{self, LearnerCode, Placed};
use crate::memory::{Memory, bytes_of_floats, size_for};
use crate::status::Status;
use crate::{SDECERT_MAX_INPUTS, SDECERT_MAX_STATES, float_mode};

pub type Inner = monitor::Monitor<blob::Forecast<&'static [u8]>, Placed, &'static mut [f32]>;

/// Learns a model's parameters from a stream of readings, certifies its forecasts, and keeps watch.
pub struct Monitor(pub(crate) Inner);

#[repr(C)]
pub struct MonitorConfig {
    /// From `sdecert export`. It is not copied, so keep it unchanged while the monitor is in use.
    pub blob: *const u8,
    pub blob_size: usize,
    /// The learners that the model needs, in any order; the rest are null. Only those named end up
    /// in flash. The exported header lists them as NAME_LEARNERS.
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

/// What happened to one state. An alarm is raised once for an episode.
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

fn size_of_monitor(layout: &Layout) -> usize {
    let fixed = [size_of::<Monitor>(), bytes_of_floats(slot_floats(layout))];
    size_for(learners::sizes(layout).chain(fixed))
}

/// Checks a blob, and gives the bytes of memory that a monitor of it needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdecert_monitor_size(
    blob: *const u8,
    blob_size: usize,
    size: Option<&mut MaybeUninit<usize>>,
) -> Status {
    answer(size, || {
        // SAFETY: the caller gives the buffer's true size.
        let model = Blob::parse(unsafe { slice(blob, blob_size) }?)?.forecast()?;
        Ok(size_of_monitor(model.layout()))
    })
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
        let model = Blob::parse(unsafe { slice(config.blob, config.blob_size) }?)?.forecast()?;
        let layout = model.layout();
        // SAFETY: the caller leaves the memory to the monitor.
        let mut memory = unsafe { Memory::new(memory, memory_size, size_of_monitor(layout)) }?;
        let room = memory.room()?;
        let learners = Placed::new(layout, &config.learners, &mut memory)?;
        let slots = memory.floats(slot_floats(layout))?;
        let clock = Clock::hertz(config.ticks_per_second);
        Ok(room.write(Monitor(Inner::new(model, learners, slots, clock, config.seed)?)))
    })
}

fn advance(
    monitor: Option<&mut Monitor>,
    out: Option<&mut MaybeUninit<Events>>,
    work: impl FnOnce(&mut Inner) -> monitor::Events,
) -> Status {
    guard(|| {
        let events = work(&mut given(monitor)?.0);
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
        let layout = monitor.model().layout();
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
    guard(|| given(monitor).map(|monitor| monitor.0.interrupt()))
}

/// Closes the sample and begins its certificates, which spends the next share of the confidence.
/// Save the state before they are shown, or a reset would let that share be spent twice.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_seal(monitor: Option<&mut Monitor>) -> Status {
    guard(|| {
        float_mode::check()?;
        Ok(given(monitor)?.0.seal()?)
    })
}

/// Does one slice of a fit without a reading, as when idle. `events` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_work(
    monitor: Option<&mut Monitor>,
    events: Option<&mut MaybeUninit<Events>>,
) -> Status {
    advance(monitor, events, Inner::work)
}

/// Does all the remaining slices of a fit. `events` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_finish(
    monitor: Option<&mut Monitor>,
    events: Option<&mut MaybeUninit<Events>>,
) -> Status {
    advance(monitor, events, Inner::finish)
}
