//! Cuts a stream of readings into disjoint forecast windows.

use core::fmt;

use super::lag_state::LagState;
use super::recovery::Recovery;
use super::{Clock, Cut, DropCause, Step, Window};
use crate::math::nearest;
use crate::model::{Bank, Layout, MAX_LAGS, MAX_STATES, Model, Point, Reading, Signal};
use crate::stored::{Stored, Visitor, stored};

/// Why a layout and a clock cannot cut windows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SetupError {
    /// The named setting of the [`Layout`] is out of range.
    Setting(&'static str),
    /// A period is less than one tick, or 1.5 periods are 2³¹ ticks or more.
    Clock,
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Setting(name) => write!(f, "the model's setting `{name}` is out of range"),
            Self::Clock => f.write_str("choose a clock on which a period is 1 to 2^30 ticks"),
        }
    }
}

impl core::error::Error for SetupError {}

/// Cuts readings into disjoint windows of `horizon` periods. A window ends at the first reading
/// that is at least `horizon` − ½ periods after its start, however many steps that takes.
///
/// Inside a window no state's reading is used, since that would leak the answer: a state whose
/// drift has no parameter advances by Euler steps, and the others and all states' lags stay where
/// they were at the start. Inputs are as measured.
#[derive(Debug, Clone)]
pub struct Windows {
    clock: Clock,
    gap: u32,
    /// The fewest ticks that complete a window.
    reach: u64,
    whole: u16,
    stream: Stream,
    recovery: Recovery,
    /// The ticks since the open window began.
    elapsed: u64,
    /// Those of the window just completed, or 0 if they are unknown.
    span: u64,
    restarted: bool,
}

#[derive(Debug, Clone)]
struct Stream {
    lag_state: LagState,
    /// The stamp of the last reading, and the ticks to it from the last whole one.
    stamp: u32,
    idle: u32,
    interrupted: bool,
    /// Whether there has been a whole reading since the last reset.
    started: bool,
    /// Whether the last reading was whole, and so a window is open.
    open: bool,
    /// The open window's steps from saved state of version 1, which did not keep their length.
    untimed: u32,
    start_gaps: [f32; MAX_LAGS],
    windows: [Window; MAX_STATES],
}
stored!(Stream {
    lag_state,
    stamp,
    idle,
    interrupted,
    started,
    open,
    untimed,
    start_gaps,
    windows
});

impl Windows {
    /// Belongs to no layout, and takes every step for a gap. It is all zeros, and so takes no flash.
    pub(crate) const IDLE: Self = Self {
        clock: Clock::hertz(0),
        gap: 0,
        reach: 0,
        whole: 0,
        stream: Stream::ZERO,
        recovery: Recovery::ZERO,
        elapsed: 0,
        span: 0,
        restarted: false,
    };

    /// A cutter that has seen no reading.
    pub fn new(layout: &Layout, clock: Clock) -> Result<Self, SetupError> {
        if let Some(setting) = layout.fault().or(layout.has_sensors.then_some("states")) {
            return Err(SetupError::Setting(setting));
        }
        let gap = clock.gap(layout.shape.period).ok_or(SetupError::Clock)?;
        let whole = Reading::whole(layout.states().len(), layout.shape.inputs);
        let reach = clock.ticks(layout.horizon as f32 - 0.5, layout.shape.period);
        Ok(Self { clock, gap, reach, whole, ..Self::IDLE })
    }

    /// Takes the next reading.
    pub fn push(&mut self, model: &impl Model, reading: &Reading) -> Cut {
        self.push_stepwise(model, reading, None::<fn(usize, &Step)>)
    }

    /// A state's part of the window, right after [`Cut::Complete`].
    #[inline]
    pub fn window(&self, state: usize) -> Option<&Window> {
        self.stream.windows.get(state)
    }

    /// The window's length in seconds, right after [`Cut::Complete`], if it is known.
    #[inline]
    pub(crate) fn span(&self) -> Option<f32> {
        match u32::try_from(self.span) {
            Ok(0) => None,
            // A 32-bit core converts the longer type in software.
            Ok(ticks) if cfg!(optimised_for_speed) => Some(self.clock.seconds(ticks)),
            _ => Some(self.span as f32 / self.clock.hertz as f32),
        }
    }

    /// Whether the last reading made no step from the one before.
    #[inline]
    pub(crate) fn has_restarted(&self) -> bool {
        self.restarted
    }

    /// The last whole reading.
    #[inline]
    pub(super) fn last(&self) -> &Point {
        &self.stream.lag_state.point
    }

    /// Declares that an unknown time passes before the next reading, as over a reset.
    pub fn interrupt(&mut self) {
        self.stream.interrupted = true;
    }

    /// Declares that the inputs keep their values from the last reading to the next. It counts only
    /// if both are whole.
    pub fn hold_inputs(&mut self) {
        self.recovery.inputs_held = true;
    }

    /// The values of a whole reading, if the last made a step of a [plain](Layout::is_plain) layout
    /// and no lag is in doubt. Whole readings that come [on time](Self::is_on_time) are then steady.
    #[inline]
    pub(crate) fn steady_values(&self, layout: &Layout) -> Option<u16> {
        let doubtful = self.recovery.doubtful || self.recovery.recovering;
        (layout.is_plain() && !self.restarted && !doubtful).then_some(self.whole)
    }

    /// Whether the step to this reading is as long as the last.
    #[inline]
    pub(crate) fn is_on_time(&self, reading: &Reading) -> bool {
        reading.ticks.wrapping_sub(self.stream.stamp) == self.stream.lag_state.ticks
    }

    /// What [`push_stepwise`](Self::push_stepwise) comes to for a steady reading, where the one state
    /// has so many `parameters`. Tells whether it completes the window.
    #[inline(always)]
    pub(crate) fn push_steady(
        &mut self,
        model: &impl Model,
        parameters: usize,
        reading: &Reading,
        on_step: impl FnOnce(&Step),
    ) -> bool {
        let (layout, stream, first) = (model.layout(), &mut self.stream, self.elapsed == 0);
        stream.stamp = reading.ticks;
        stream.lag_state.approach_as_before(layout, reading);
        let mut is_held = false;
        if first {
            stream.open(0, parameters);
        } else if layout.reads_states {
            stream.add_held_step(model, parameters);
            is_held = true;
        }
        let step = stream.step(model, 0, reading, None);
        if !is_held {
            stream.windows[0].add(&step, parameters);
        }
        on_step(&step);
        stream.lag_state.arrive(layout, reading);
        let complete = self.completes(self.stream.lag_state.ticks);
        if complete {
            (self.elapsed, self.stream.untimed) = (0, 0);
        }
        complete
    }

    /// As [`push`](Self::push), and shows `on_step` each certified state's step, taken from the
    /// previous reading rather than from the window's start.
    #[inline]
    pub(crate) fn push_stepwise(
        &mut self,
        model: &impl Model,
        reading: &Reading,
        mut on_step: Option<impl FnMut(usize, &Step)>,
    ) -> Cut {
        let (layout, stream) = (model.layout(), &mut self.stream);
        let ticks =
            reading.ticks.wrapping_sub(core::mem::replace(&mut stream.stamp, reading.ticks));
        let whole = reading.present & self.whole == self.whole;
        self.restarted =
            !(stream.open && whole && !stream.interrupted && (1..self.gap).contains(&ticks));
        if self.restarted {
            return self.restart(layout, reading, ticks, whole);
        }
        stream.lag_state.approach(layout, reading, self.clock, ticks);
        let first = self.elapsed == 0;
        let held =
            if layout.reads_states && !first { Some(&stream.held_point(layout)) } else { None };
        for (index, state) in layout.states().iter().enumerate() {
            if first {
                stream.open(index, state.parameters());
            }
            let step = stream.step(model, index, reading, state.wrap);
            let held = held.map(|at| Step::new(model, index, at, step.seconds, step.movement));
            stream.windows[index].add(held.as_ref().unwrap_or(&step), state.parameters());
            if let Some(on_step) = &mut on_step
                && state.tolerance.is_some()
                && !self.recovery.recovering
            {
                on_step(index, &step);
            }
        }
        self.recovery.inputs_held = false;
        stream.lag_state.arrive(layout, reading);
        if !self.completes(ticks) {
            return Cut::Open;
        }
        let cut = match self.recovery.recovering {
            true => Cut::Dropped(DropCause::Recovering),
            false => Cut::Complete,
        };
        self.end_window(layout);
        cut
    }

    /// Adds a step's ticks to the open window, and tells whether that is long enough.
    #[inline(always)]
    fn completes(&mut self, ticks: u32) -> bool {
        self.elapsed = self.elapsed.wrapping_add(ticks.into());
        if self.elapsed < self.reach {
            return false;
        }
        self.span = if self.stream.untimed == 0 { self.elapsed } else { 0 };
        true
    }

    #[inline]
    fn end_window(&mut self, layout: &Layout) {
        if self.recovery.doubtful {
            self.recovery.follow(layout, self.elapsed as f32 / self.clock.hertz as f32);
        }
        (self.elapsed, self.stream.untimed) = (0, 0);
    }

    /// Takes a reading that does not continue a window.
    #[cold]
    fn restart(&mut self, layout: &Layout, reading: &Reading, ticks: u32, whole: bool) -> Cut {
        self.end_window(layout);
        let Self { stream, recovery, clock, .. } = self;
        let reset = core::mem::take(&mut stream.interrupted) || ticks.cast_signed() < 0;
        let cause = match ticks {
            _ if reset => DropCause::ClockReset,
            0 => DropCause::RepeatedTime,
            _ if ticks >= self.gap => DropCause::Gap,
            _ => DropCause::MissingValue,
        };
        if reset && core::mem::take(&mut stream.started) {
            recovery.lose(layout);
        }
        let held = core::mem::take(&mut recovery.inputs_held) && stream.open;
        stream.idle = stream.idle.saturating_add(ticks);
        if whole {
            let mut idle = core::mem::take(&mut stream.idle);
            if core::mem::replace(&mut stream.started, true) {
                recovery.skip(layout, clock.seconds(idle), held);
            } else {
                stream.lag_state = LagState::at(reading);
            }
            // As if the readings had gone on, with any change in the last of their steps.
            if held {
                let step = clock.ticks(1.0, layout.shape.period).min(idle.into()) as u32;
                stream.lag_state.wait(layout, clock.seconds(idle - step));
                idle = step;
            }
            stream.lag_state.approach(layout, reading, *clock, idle);
            stream.lag_state.arrive(layout, reading);
        }
        if core::mem::replace(&mut stream.open, whole) { Cut::Dropped(cause) } else { Cut::Open }
    }

    pub(crate) fn clock(&self) -> Clock {
        self.clock
    }

    pub(crate) fn clear(&mut self) {
        (self.stream, self.recovery, self.elapsed) = (Stream::ZERO, Recovery::ZERO, 0);
    }

    pub(crate) fn walk(&mut self, visit: Visitor) {
        self.stream.walk(visit);
        if visit.version() >= 2 {
            self.elapsed.walk(visit);
            self.recovery.walk(visit);
        }
    }

    /// Takes each step of a window that version 1 left open for a period.
    pub(crate) fn migrate(&mut self, layout: &Layout) {
        if self.stream.untimed > 0 {
            self.elapsed = self.clock.ticks(self.stream.untimed as f32, layout.shape.period);
        }
    }
}

impl Stream {
    /// Starts the window of a state with so many `parameters` at the last reading.
    #[inline(always)]
    fn open(&mut self, state: usize, parameters: usize) {
        let (last, window) = (&self.lag_state.point, &mut self.windows[state]);
        self.start_gaps = last[Bank::LagGaps];
        window.features.iter_mut().take(parameters).for_each(|sum| *sum = 0.0);
        (window.known, window.start, window.end) = (0.0, last.states[state], last.states[state]);
    }

    /// A state's step from the last reading to this one, where its window now ends.
    #[inline(always)]
    fn step(&mut self, model: &impl Model, state: usize, to: &Reading, wrap: Option<f32>) -> Step {
        let LagState { point: last, seconds, .. } = &self.lag_state;
        let (value, before) = (to.states[state], last.states[state]);
        self.windows[state].end = nearest(value, self.windows[state].end, wrap);
        Step::new(model, state, last, *seconds, nearest(value, before, wrap) - before)
    }

    /// Adds a step to the only state's window, with the drift of the held point.
    #[inline(never)]
    fn add_held_step(&mut self, model: &impl Model, parameters: usize) {
        let held = self.held_point(model.layout());
        self.windows[0].add(&Step::new(model, 0, &held, self.lag_state.seconds, 0.0), parameters);
    }

    /// The last reading's inputs, with the states as the window's start foresees them.
    #[inline]
    fn held_point(&self, layout: &Layout) -> Point {
        let mut point = self.lag_state.point;
        let mut advances = [0.0; MAX_STATES];
        for (index, (state, window)) in layout.states().iter().zip(&self.windows).enumerate() {
            advances[index] = if state.parameters == 0 { window.known } else { 0.0 };
            point.states[index] = window.start + advances[index];
        }
        for (index, lag) in layout.lags().iter().enumerate() {
            if let Signal::State(state) = lag.of {
                point[Bank::LagGaps][index] =
                    self.start_gaps[index] - advances[usize::from(state) % MAX_STATES];
            }
        }
        point
    }
}
