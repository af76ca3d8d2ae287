//! The device's life: commissioning, certified, watching, and certified again on request.
//!
//! ```
//! use sdecert_core::forecast::Clock;
//! use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Reading, State};
//! use sdecert_core::monitor::{Learner, Monitor, slot_floats};
//!
//! /// `dT = (gain · power − loss · T) dt`, forecast 5 s ahead to within 0.1 K.
//! struct Oven;
//! const OVEN: Layout =
//!     Layout::new(1.0, 5).with_state(State::new(2).within(0.1)).with_inputs(1).with_slots(256, 128);
//!
//! impl Model for Oven {
//!     fn layout(&self) -> &Layout {
//!         &OVEN
//!     }
//!     fn drift(&self, _: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
//!         features[0] = at.input(0);
//!         features[1] = -at.state(0);
//!         0.0
//!     }
//!     fn fingerprint(&self) -> u32 {
//!         1
//!     }
//! }
//!
//! let mut slots = [0.0; slot_floats(&OVEN)];
//! let seed = 7; // on a board, from its random number generator
//! let mut monitor = Monitor::new(Oven, Learner::<2>::new(), &mut slots[..], Clock::hertz(1), seed)?;
//!
//! let mut temperature = 0.0;
//! for second in 0..10_000 {
//!     let power = (second / 100 % 2) as f32;
//!     monitor.push(&Reading::at(second).with_state(0, temperature).with_input(0, power));
//!     temperature += 0.2 * power - 0.01 * temperature;
//! }
//! monitor.seal()?;
//! monitor.finish(); // or let each further reading do one slice
//!
//! let certificate = monitor.certificate(0).expect("the fit stayed in range");
//! assert!(certificate.hit_rate_at_least() > 0.95);
//! # Ok::<(), sdecert_core::monitor::MonitorError>(())
//! ```

mod certify;
mod error;
mod event;
mod learner;
mod learners;
mod live;
mod query;
mod saved;
mod steps;
mod tracker;
mod watch;

use core::ops::DerefMut;

pub use crate::alarm::Alarm;
pub use error::MonitorError;
pub use event::{Event, Events};
pub use learner::Learner;
#[doc(hidden)]
pub use learner::{DynLearner, WithEvidence};
pub use learners::{AnyLearner, Learners};
pub use live::{Drift, Forecast, Tally, Trend};
pub use query::Phase;
pub use saved::Restored;

use crate::forecast::{Clock, Cut, Extent, Reservoirs, Scope, Step, Windows};
use crate::model::{Layout, MAX_STATES, Model, Reading};
use crate::random::Generator;
use crate::stored::{Stored, stored};
use certify::Fitting;

/// How many floats a [`Monitor`] of this layout needs for its sampled windows.
pub const fn slot_floats(layout: &Layout) -> usize {
    Reservoirs::new(layout).floats()
}

/// Learns a model's parameters from a stream of readings, certifies its forecasts, and keeps watch.
///
/// A certificate is sound if the seed is unpredictable to the plant, if nothing learned from a
/// sample steers the plant while that sample is being drawn, and if the model, the seed and the
/// time of sealing are not chosen by looking at the sample.
#[derive(Debug, Clone)]
pub struct Monitor<M, L, S> {
    model: M,
    learners: L,
    slots: S,
    windows: Windows,
    reservoirs: Reservoirs,
    /// The states that have a tolerance. Each is served by the learner of its place here.
    channels: heapless::Vec<Channel, MAX_STATES>,
    generator: Generator,
    counters: Counters,
    extents: Extents,
    /// Set while saved state is half restored.
    restoring: Option<saved::Progress>,
}

#[derive(Debug, Clone, Copy)]
struct Channel {
    state: usize,
    dimension: usize,
    tolerance: f32,
    /// Where its row starts in a slot.
    offset: usize,
}

#[derive(Debug, Clone, Copy)]
struct Counters {
    seed: u64,
    /// Certificates begun, whether or not they were ever issued.
    spent: u32,
    /// All complete windows.
    windows: u64,
    /// The sample is drawn from `sampled` windows, which follow the first `unsampled`.
    unsampled: u64,
    sampled: u64,
    fitting: Option<Fitting>,
    certified: Option<Scope>,
}
stored!(Counters { seed, spent, windows, unsampled, sampled, fitting, certified });

/// Of the windows being sampled, and of those certified. `None` if there are none, or if any came
/// from saved state of version 1.
#[derive(Debug, Clone, Copy)]
struct Extents {
    sampled: Option<Extent>,
    certified: Option<Extent>,
}
stored!(Extents { sampled, certified });

impl<M: Model, L: Learners, S: DerefMut<Target = [f32]>> Monitor<M, L, S> {
    /// A monitor that starts commissioning. `slots` holds at least [`slot_floats`] floats, and
    /// `seed` comes from a real source of entropy.
    pub fn new(
        model: M,
        learners: L,
        slots: S,
        clock: Clock,
        seed: u64,
    ) -> Result<Self, MonitorError> {
        let mut monitor = Self::idle(model, learners, slots);
        monitor.begin(clock, seed)?;
        Ok(monitor)
    }

    /// A monitor that does nothing until [`load`](Self::load). Together they build a large one in
    /// place, without the copies on the stack that returning it costs.
    #[doc(hidden)]
    #[inline(always)]
    pub fn idle(model: M, learners: L, slots: S) -> Self {
        Self {
            reservoirs: Reservoirs::new(model.layout()),
            model,
            learners,
            slots,
            windows: Windows::IDLE,
            channels: heapless::Vec::new(),
            generator: Generator::new(0),
            counters: Counters::ZERO,
            extents: Extents::ZERO,
            restoring: None,
        }
    }

    /// Starts over with another model. After an error it must be loaded again before any use.
    #[doc(hidden)]
    pub fn load(&mut self, model: M, clock: Clock, seed: u64) -> Result<(), MonitorError> {
        self.model = model;
        self.begin(clock, seed)
    }

    fn begin(&mut self, clock: Clock, seed: u64) -> Result<(), MonitorError> {
        let layout = self.model.layout();
        (self.windows, self.reservoirs) = (Windows::new(layout, clock)?, Reservoirs::new(layout));
        if self.slots.len() < self.reservoirs.floats() {
            return Err(MonitorError::Slots { needed: self.reservoirs.floats() });
        }
        let mut offset = 0;
        self.channels.clear();
        for (state, shape) in layout.states().iter().enumerate() {
            if let Some(tolerance) = shape.tolerance() {
                let _always_fits = self.channels.push(Channel {
                    state,
                    dimension: shape.dimension(),
                    tolerance,
                    offset,
                });
                offset += Reservoirs::row_width(shape);
            }
        }
        self.start_afresh(seed, 0);
        for (index, &Channel { state, dimension, .. }) in self.channels.iter().enumerate() {
            if self.learners.learner(index).map(DynLearner::dimension) != Some(dimension) {
                return Err(MonitorError::Learner { state, dimension });
            }
        }
        if self.channels.is_empty() { Err(MonitorError::NothingToCertify) } else { Ok(()) }
    }

    /// Takes the next reading, and does one slice of any fit that is under way.
    pub fn push(&mut self, reading: &Reading) -> Events {
        let mut events = Events::default();
        if self.restoring.is_some() {
            return events;
        }
        let sampling =
            self.counters.fitting.is_none() && self.counters.sampled < Reservoirs::MAX_WINDOWS;
        let mut learners = 0..;
        let on_step = |state: usize, step: &Step| {
            if let Some(learner) =
                learners.next().and_then(|index| self.learners.learner_mut(index))
            {
                events.add_alarms(state, learner.step(step, sampling));
            }
        };
        match self.windows.push_stepwise(&self.model, reading, Some(on_step)) {
            Cut::Open => {}
            Cut::Dropped(cause) => events.dropped = Some(cause),
            Cut::Complete => self.end_window(sampling, &mut events),
        }
        if self.counters.fitting.is_some() {
            self.run_slice(&mut events);
        }
        events
    }

    /// Declares that an unknown time passes before the next reading. Call it after a reset, when
    /// the restarted clock could pass for the old one.
    pub fn interrupt(&mut self) {
        self.windows.interrupt();
    }

    #[inline(never)]
    fn end_window(&mut self, sampling: bool, events: &mut Events) {
        self.counters.windows = self.counters.windows.saturating_add(1);
        let mut picks = [None, None];
        if sampling {
            self.counters.sampled += 1;
            picks = self.reservoirs.draw(self.counters.sampled, &mut self.generator);
            if self.counters.sampled == 1 {
                self.extents.sampled = Some(Extent::EMPTY);
            }
            match (&mut self.extents.sampled, self.windows.span()) {
                (Some(extent), Some(span)) => extent.add(&self.windows, span, self.model.layout()),
                (unknown, _) => *unknown = None,
            }
        }
        for (index, channel) in self.channels.iter().enumerate() {
            let (Some(learner), Some(window)) =
                (self.learners.learner_mut(index), self.windows.window(channel.state))
            else {
                continue;
            };
            if let Some(alarms) = learner.judge(window, self.model.layout()) {
                events.add_forecast(channel.state);
                events.add_alarms(channel.state, alarms);
            }
            if sampling {
                learner.collect(window, self.counters.sampled);
            }
            for pick in picks.iter().flatten() {
                learner.store(
                    window,
                    self.slots.get_mut(pick.start + channel.offset..pick.end).unwrap_or_default(),
                );
            }
        }
    }

    fn start_afresh(&mut self, seed: u64, spent: u32) {
        for (index, channel) in self.channels.iter().enumerate() {
            self.learners.reset(index, channel.dimension);
        }
        self.windows.clear();
        self.generator = Generator::new(seed);
        self.counters = Counters { seed, spent, ..Counters::ZERO };
        (self.extents.sampled, self.extents.certified) = (None, None);
        self.restoring = None;
    }
}
