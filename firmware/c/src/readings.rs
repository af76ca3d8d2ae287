//! Feeding a monitor its readings, and having it certify.

use core::mem::MaybeUninit;

use sdecert_core::forecast::DropCause;
use sdecert_core::model;
use sdecert_core::monitor::{self, Alarm, Event};

use crate::boundary::{answer, given, guard};
use crate::calls::Monitor;
use crate::status::Status;
use crate::{SDECERT_MAX_INPUTS, SDECERT_MAX_STATES, float_mode};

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
    /// A step took 1.5 periods or more, or the lags had yet to recover: see
    /// sdecert_monitor_was_recovering.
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
    /// One step's error exceeded its limit: see sdecert_monitor_alarm_limits. A heuristic.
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
    fn note(&mut self, event: Event) {
        match event {
            Event::Dropped(DropCause::MissingValue) => self.dropped = Dropped::MissingValue,
            Event::Dropped(DropCause::Gap | DropCause::Recovering) => self.dropped = Dropped::Gap,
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
    }
}

fn advance(
    monitor: Option<&mut Monitor>,
    out: Option<&mut MaybeUninit<Events>>,
    work: impl FnOnce(&mut Monitor) -> monitor::Events,
) -> Status {
    guard(|| {
        let events = work(given(monitor)?);
        if let Some(out) = out {
            // In place, since copying a struct of bytes costs a chip a hundred instructions.
            let out = out.write(Events::default());
            events.for_each(|event| out.note(event));
        }
        Ok(())
    })
}

fn take(
    monitor: Option<&mut Monitor>,
    reading: Option<&Reading>,
    events: Option<&mut MaybeUninit<Events>>,
    push: fn(&mut Monitor, &model::Reading) -> monitor::Events,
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
        let events = push(monitor, &reading);
        if let Some(Event::Dropped(cause)) = events.clone().next() {
            monitor.was_recovering = cause == DropCause::Recovering;
        }
        events
    })
}

/// Takes the next reading, and does one slice of any fit that is under way. `events` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_push(
    monitor: Option<&mut Monitor>,
    reading: Option<&Reading>,
    events: Option<&mut MaybeUninit<Events>>,
) -> Status {
    take(monitor, reading, events, Monitor::push)
}

/// As sdecert_monitor_push, but leaves any fit to sdecert_monitor_work, so that its worst case is
/// short. If an interrupt calls it, mask that during every other call on the monitor.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_push_without_fitting(
    monitor: Option<&mut Monitor>,
    reading: Option<&Reading>,
    events: Option<&mut MaybeUninit<Events>>,
) -> Status {
    take(monitor, reading, events, Monitor::push_without_fitting)
}

/// Whether the last window that was dropped began before the lags had recovered from a gap or a
/// reset, which takes up to 4 time constants. No step of such a window is judged.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_was_recovering(
    monitor: Option<&Monitor>,
    recovering: Option<&mut MaybeUninit<bool>>,
) -> Status {
    answer(recovering, || Ok(given(monitor)?.was_recovering))
}

/// Declares that the inputs keep their last values until the next reading, as over a sleep through
/// which the clock runs on. Their lags then need no time to recover.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_hold_inputs(monitor: Option<&mut Monitor>) -> Status {
    guard(|| given(monitor).map(Monitor::hold_inputs))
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
