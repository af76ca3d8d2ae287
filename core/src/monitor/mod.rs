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
//!
//! A model with hidden states has the same life: see [`Monitor::filtering`].

mod any_filter;
mod candidacy;
mod certify;
mod channel;
mod counted;
mod error;
mod event;
mod filtering;
mod forecaster;
mod header;
mod in_place;
mod learner;
mod learners;
mod limits;
mod live;
mod outlook;
mod query;
mod regression;
mod restore;
mod saved;
mod steps;
mod tracker;
mod watch;

use core::marker::PhantomData;
use core::ops::{DerefMut, Range};

pub use crate::alarm::{Alarm, Alarms, Ledger};
#[doc(hidden)]
pub use any_filter::{AnyFilterMonitor, AnyWindows, Linearised};
pub use counted::{Counted, Score};
pub use error::MonitorError;
pub use event::{Event, Events};
#[doc(hidden)]
pub use filtering::HoldsWindows;
pub use filtering::{FilterMonitor, Filtering};
pub use forecaster::Forecaster;
pub use header::{Change, Discarded};
#[doc(hidden)]
pub use learner::{DynLearner, WithEvidence};
pub use learner::{Learner, Watcher};
pub use learners::{AnyLearner, Learners};
pub use limits::AlarmLimits;
pub use live::{Drift, Forecast, Tally, Trend};
pub use query::Phase;
pub use regression::Regression;
pub use restore::Restored;

use crate::forecast::{Clock, Outcome, Reservoir, Scope};
use crate::model::{Layout, MAX_STATES, Reading};
use crate::random::Generator;
use crate::stored::{Stored, stored};
use certify::Fitting;
use channel::Channel;
use learner::Sampled;

/// How many floats a [`Monitor`] of this layout needs for its sampled windows.
pub const fn slot_floats(layout: &Layout) -> usize {
    Reservoir::new(layout).floats()
}

/// Learns a model's parameters from a stream of readings, certifies its forecasts, and keeps watch.
///
/// A certificate is sound if the seed is unpredictable to the plant, if nothing learned from a
/// sample steers the plant while that sample is being drawn, and if the model, the seed and the
/// time of sealing are not chosen by looking at the sample.
#[derive(Debug, Clone)]
#[repr(C)] // As a `Learner` is.
pub struct Monitor<M, L, S, F = Regression<M>> {
    forecaster: F,
    learners: L,
    /// The forecaster holds it.
    model: PhantomData<M>,
    slots: S,
    reservoir: Reservoir,
    /// The states that have a tolerance. Each is served by the learner of its place here.
    channels: heapless::Vec<Channel, MAX_STATES>,
    generator: Generator,
    counters: Counters,
    /// One bit for each state that the last reading may have left unheard.
    unheard: u16,
    steady: Steady,
    joint_delta: f32,
    omits_sample: bool,
    cursor: saved::Cursor,
    /// Set while saved state is half restored.
    restoring: Option<restore::Progress>,
    discarded: Discarded,
}

#[derive(Debug, Clone, Copy)]
struct Counters {
    seed: u64,
    /// Certificates begun, whether or not they were ever issued.
    spent: u32,
    fitting: Option<Fitting>,
    /// Of the first channel's certificate.
    certified: Option<Scope>,
    paused: bool,
    /// Whether the slots still hold the sample of that certificate.
    keeps_sample: bool,
}
stored!(Counters { seed, spent, fitting, certified, paused, keeps_sample });

/// Most readings are *steady*: whole, as long after the last as that was after its own, and with
/// no other call between. For them all that the last one tested still holds.
#[derive(Debug, Clone, Copy)]
struct Steady {
    values: u32,
    sampling: bool,
}

impl Steady {
    /// No reading has all these values.
    const NONE: Self = Self { values: u32::MAX, sampling: false };
    /// A chip's build for size spares the flash of the short cut.
    const IS_BUILT: bool = cfg!(any(optimised_for_speed, not(target_os = "none")));
}

/// A window's place in its stretch if it is sampled, and the floats of any slot that it takes.
struct Draw {
    place: Option<u64>,
    slot: Option<Range<usize>>,
}

impl<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Monitor<M, L, S, F> {
    #[inline(always)]
    fn of(forecaster: F, learners: L, slots: S) -> Self {
        Self {
            // To ask the forecaster here would leave a second copy of it on the stack.
            reservoir: const { Reservoir::new(&Layout::new(1.0, 1)) },
            forecaster,
            model: PhantomData,
            learners,
            slots,
            channels: heapless::Vec::new(),
            generator: Generator::new(0),
            counters: Counters::ZERO,
            unheard: 0,
            steady: Steady::NONE,
            joint_delta: 0.0,
            omits_sample: false,
            cursor: saved::Cursor::IDLE,
            restoring: None,
            discarded: Discarded::default(),
        }
    }

    /// Starts over. After an error it must begin again before any use.
    #[doc(hidden)]
    pub fn begin(&mut self, clock: Clock, seed: u64) -> Result<(), MonitorError> {
        self.steady = Steady::NONE;
        self.forecaster.begin(clock)?;
        let layout = self.forecaster.layout();
        (self.reservoir, self.joint_delta) = (Reservoir::new(layout), layout.delta);
        (self.restoring, self.cursor.saving) = (None, false);
        if L::CERTIFY && self.slots.len() < self.reservoir.floats() {
            return Err(MonitorError::Slots { needed: self.reservoir.floats() });
        }
        let mut offset = 0;
        self.channels.clear();
        for (state, shape) in layout.states().iter().enumerate() {
            if let Some(tolerance) = shape.tolerance() {
                let _always_fits =
                    self.channels.push(Channel::new(state, shape.dimension(), tolerance, offset));
                offset += Reservoir::row_width(shape);
            }
        }
        self.start_afresh(seed, 0);
        for (index, channel) in self.channels.iter().enumerate() {
            let (state, dimension) = (channel.state(), channel.dimension());
            if self.learners.learner(index).map(DynLearner::dimension) != Some(dimension) {
                return Err(MonitorError::Learner { state, dimension });
            }
        }
        if self.channels.is_empty() { Err(MonitorError::NothingToCertify) } else { Ok(()) }
    }

    /// Takes the next reading, and does one slice of any fit that is under way.
    pub fn push(&mut self, reading: &Reading) -> Events {
        self.take_reading(reading, true)
    }

    /// As [`push`](Self::push), but leaves any fit to [`work`](Self::work). Its worst case is short
    /// enough for an interrupt.
    pub fn push_without_fitting(&mut self, reading: &Reading) -> Events {
        self.take_reading(reading, false)
    }

    fn take_reading(&mut self, reading: &Reading, fits: bool) -> Events {
        if Steady::IS_BUILT
            && self.steady.values & !u32::from(reading.present) == 0
            && let Some(events) = F::advance_steadily(self, reading)
        {
            return events;
        }
        self.take_any_reading(reading, fits)
    }

    #[cfg_attr(optimised_for_speed, inline(never))]
    fn take_any_reading(&mut self, reading: &Reading, fits: bool) -> Events {
        let mut events = Events::default();
        if !self.may_change() {
            return events;
        }
        let unheard = F::advance(self, reading, &mut events);
        if unheard | self.unheard != 0 {
            self.listen(unheard, &mut events);
        }
        if L::CERTIFY && self.counters.fitting.is_some() && fits {
            self.run_slice(&mut events);
        }
        if Steady::IS_BUILT
            && self.counters.fitting.is_none()
            && let Some(values) = self.forecaster.steady_values()
        {
            self.steady = Steady { values: values.into(), sampling: self.is_sampling() };
        }
        events
    }

    /// Declares that an unknown time passes before the next reading. Call it after a reset, when
    /// the restarted clock could pass for the old one.
    ///
    /// A model with lags then counts no window until they [recover](crate::forecast::DropCause::Recovering).
    pub fn interrupt(&mut self) {
        if self.may_change() {
            self.forecaster.interrupt();
        }
    }

    /// Declares that the inputs keep their last values until the next reading, as over a sleep
    /// through which the clock runs on. Their lags then need no time to recover.
    pub fn hold_inputs(&mut self) {
        if self.may_change() {
            self.forecaster.hold_inputs();
        }
    }

    /// To be asked before any saved word is changed. It ends a save that is under way, and a run
    /// of steady readings.
    #[inline]
    fn may_change(&mut self) -> bool {
        (self.cursor.saving, self.steady) = (false, Steady::NONE);
        self.restoring.is_none()
    }

    #[inline(always)]
    fn is_sampling(&self) -> bool {
        L::CERTIFY && self.counters.fitting.is_none() && !self.counters.paused
    }

    #[cfg_attr(optimised_for_speed, inline(always))]
    fn draw(&mut self, place: Option<u64>) -> Draw {
        let place = place.filter(|_| L::CERTIFY);
        if place.is_some() {
            self.counters.keeps_sample = false;
        }
        let draw = |place| self.reservoir.draw(place, &mut self.slots, &mut self.generator);
        Draw { place, slot: place.and_then(draw) }
    }

    /// Watches and samples a window that the `index`-th channel, that of `state`, has completed.
    #[cfg_attr(optimised_for_speed, inline(always))]
    fn take(
        &mut self,
        (index, state): (usize, usize),
        window: &Outcome,
        draw: &Draw,
        events: &mut Events,
    ) {
        let (Some(channel), Some(learner)) =
            (self.channels.get(index), self.learners.learner_mut(index))
        else {
            return;
        };
        let mut sampled =
            draw.place.map(|place| Sampled { place, tolerance: channel.tolerance, slot: None });
        if let (Some(sampled), Some(slot)) = (&mut sampled, &draw.slot) {
            sampled.slot = self.slots.get_mut(slot.start + channel.offset()..slot.end);
        }
        if let Some(alarms) = learner.window(window, self.forecaster.layout(), sampled) {
            events.add_forecast(state);
            events.add_alarms(state, alarms);
        }
    }

    fn start_afresh(&mut self, seed: u64, spent: u32) {
        for (index, channel) in self.channels.iter().enumerate() {
            self.learners.reset(index, channel.dimension());
        }
        self.forecaster.clear();
        self.reservoir.short = false;
        self.generator = Generator::new(seed);
        self.counters = Counters { seed, spent, ..Counters::ZERO };
        self.unheard = u16::MAX;
    }
}
