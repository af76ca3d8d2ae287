//! Cuts a stream of readings into disjoint forecast windows.

use core::fmt;

use super::Clock;
use super::lags::Lags;
use crate::model::{Layout, MAX_LAGS, MAX_PARAMETERS, MAX_STATES, Model, Point, Reading, Signal};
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

/// Why a window was given up. No certificate covers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum DropCause {
    /// A state or an input had no value.
    MissingValue,
    /// A step took 1.5 periods or more.
    Gap,
    /// Two readings had one time stamp.
    RepeatedTime,
    /// The clock stepped back, or the stream was interrupted.
    ClockReset,
}

/// What a reading did to the open window.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cut {
    /// No window ended.
    Open,
    /// It completed a window, and opens the next.
    Complete,
    /// It spoiled the open window. The next starts at the first whole reading from this one on.
    Dropped(DropCause),
}

/// One state over one window. The forecast of `change` is `features · θ`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub(crate) features: [f32; MAX_PARAMETERS],
    /// The integral of the part of the drift that has no parameter.
    known: f32,
    start: f32,
    pub(crate) end: f32,
}
stored!(Window { features, known, start, end });

impl Window {
    /// The integral of each parameter's factor in the drift, padded with zeros.
    pub fn features(&self) -> [f32; MAX_PARAMETERS] {
        self.features
    }

    /// The part of [`movement`](Self::movement) that is left for the parameters to explain.
    #[inline]
    pub fn change(&self) -> f32 {
        self.movement() - self.known
    }

    /// The last reading less the first: the error of repeating the first.
    #[inline]
    pub fn movement(&self) -> f32 {
        self.end - self.start
    }
}

/// Cuts readings into disjoint windows of `horizon` steps.
///
/// Inside a window no state's reading is used, since that would leak the answer: a state whose
/// drift has no parameter advances by Euler steps, and the others and all states' lags stay where
/// they were at the start. Inputs are as measured.
#[derive(Debug, Clone)]
pub struct Windows {
    clock: Clock,
    gap: u32,
    whole: u16,
    stream: Stream,
}

#[derive(Debug, Clone)]
struct Stream {
    /// The last whole reading, to which the lags belong.
    last: Option<Reading>,
    /// The stamp of the very last reading, and the ticks from `last` to it.
    stamp: u32,
    idle: u32,
    interrupted: bool,
    lags: Lags,
    /// Steps taken in the open window, if there is one.
    steps: Option<u32>,
    start_gaps: [f32; MAX_LAGS],
    windows: [Window; MAX_STATES],
}
stored!(Stream { last, stamp, idle, interrupted, lags, steps, start_gaps, windows });

impl Windows {
    /// Belongs to no layout, and takes every step for a gap.
    pub(crate) const IDLE: Self =
        Self { clock: Clock::hertz(1), gap: 0, whole: 0, stream: Stream::ZERO };

    /// A cutter that has seen no reading.
    pub fn new(layout: &Layout, clock: Clock) -> Result<Self, SetupError> {
        if let Some(setting) = layout.fault() {
            return Err(SetupError::Setting(setting));
        }
        let gap = clock.gap(layout.period).ok_or(SetupError::Clock)?;
        let whole = Reading::whole(layout.states().len(), layout.inputs);
        Ok(Self { clock, gap, whole, stream: Stream::ZERO })
    }

    /// Takes the next reading.
    pub fn push(&mut self, model: &impl Model, reading: &Reading) -> Cut {
        self.push_stepwise(model, reading, None::<fn(usize, &Window)>)
    }

    /// A state's part of the window, right after [`Cut::Complete`].
    #[inline]
    pub fn window(&self, state: usize) -> Option<&Window> {
        self.stream.windows.get(state)
    }

    /// Declares that an unknown time passes before the next reading, as over a reset.
    pub fn interrupt(&mut self) {
        self.stream.interrupted = true;
    }

    /// As [`push`](Self::push), and shows `on_step` each certified state's window of this one step.
    #[inline]
    pub(crate) fn push_stepwise(
        &mut self,
        model: &impl Model,
        reading: &Reading,
        on_step: Option<impl FnMut(usize, &Window)>,
    ) -> Cut {
        let layout = model.layout();
        let stream = &mut self.stream;
        let ticks =
            reading.ticks.wrapping_sub(core::mem::replace(&mut stream.stamp, reading.ticks));
        let reset = core::mem::take(&mut stream.interrupted) || ticks.cast_signed() < 0;
        let whole = reading.present & self.whole == self.whole;
        let cause = match ticks {
            _ if reset => Some(DropCause::ClockReset),
            0 => Some(DropCause::RepeatedTime),
            _ if ticks >= self.gap => Some(DropCause::Gap),
            _ => (!whole).then_some(DropCause::MissingValue),
        };

        let cut = match (stream.steps, cause) {
            (None, _) => Cut::Open,
            (Some(_), Some(cause)) => Cut::Dropped(cause),
            (Some(steps), None) => {
                stream.step(model, reading, self.clock.seconds(ticks), steps == 0, on_step);
                if steps.saturating_add(1) >= layout.horizon { Cut::Complete } else { Cut::Open }
            }
        };
        stream.steps = match (stream.steps, cut) {
            (Some(steps), Cut::Open) => Some(steps + 1),
            _ => whole.then_some(0),
        };

        if reset {
            stream.last = None;
            stream.lags = Lags::ZERO;
        }
        stream.idle = stream.idle.saturating_add(ticks);
        if whole {
            if let Some(last) = &stream.last {
                stream.lags.advance(layout.lags(), last, reading, self.clock, stream.idle);
            }
            stream.last = Some(*reading);
            stream.idle = 0;
        }
        cut
    }

    pub(crate) fn clock(&self) -> Clock {
        self.clock
    }

    pub(crate) fn clear(&mut self) {
        self.stream = Stream::ZERO;
    }

    pub(crate) fn walk(&mut self, visit: Visitor) {
        self.stream.walk(visit);
    }
}

impl Stream {
    /// Adds the step from the last reading to `reading` to each state's window.
    #[inline]
    fn step(
        &mut self,
        model: &impl Model,
        reading: &Reading,
        dt: f32,
        first: bool,
        mut on_step: Option<impl FnMut(usize, &Window)>,
    ) {
        let layout = model.layout();
        let states = layout.states();
        let Some(last) = &self.last else { return };
        let mut point = Point {
            states: last.states,
            inputs: last.inputs,
            rates: Stored::ZERO,
            lag_gaps: self.lags.gaps,
        };
        for (index, rate) in point.rates.iter_mut().enumerate().take(layout.inputs) {
            *rate = (reading.inputs[index] - last.inputs[index]) / dt;
        }

        if let Some(on_step) = &mut on_step {
            for (index, _) in states.iter().enumerate().filter(|(_, s)| s.tolerance.is_some()) {
                let mut window = Window { start: last.states[index], ..Window::ZERO };
                window.add_step(model, index, &point, reading, dt);
                on_step(index, &window);
            }
        }

        if first {
            self.start_gaps = self.lags.gaps;
            for (window, start) in self.windows.iter_mut().zip(last.states).take(states.len()) {
                *window = Window { start, ..Window::ZERO };
            }
        }
        let advance = |index: usize| match (states.get(index), self.windows.get(index)) {
            (Some(state), Some(window)) if state.parameters == 0 => window.known,
            _ => 0.0,
        };
        for index in 0..states.len() {
            point.states[index] = self.windows[index].start + advance(index);
        }
        for (index, lag) in layout.lags().iter().enumerate() {
            if let Signal::State(state) = lag.of {
                point.lag_gaps[index] = self.start_gaps[index] - advance(state.into());
            }
        }
        for (index, window) in self.windows.iter_mut().enumerate().take(states.len()) {
            window.add_step(model, index, &point, reading, dt);
        }
    }
}

impl Window {
    #[inline]
    fn add_step(&mut self, model: &impl Model, state: usize, at: &Point, to: &Reading, dt: f32) {
        let parameters = model.layout().states().get(state).map_or(0, |state| state.parameters());
        let mut features = [0.0; MAX_PARAMETERS];
        self.known += model.drift(state, at, &mut features) * dt;
        for (sum, feature) in self.features.iter_mut().zip(&features).take(parameters) {
            *sum += feature * dt;
        }
        self.end = to.states[state];
    }
}
