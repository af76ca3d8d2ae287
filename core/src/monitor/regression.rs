//! The monitor of a regression. Its states share their windows.

use core::ops::DerefMut;
use core::slice;

use super::forecaster::Stretch;
use super::{DynLearner, Events, Forecaster, Learners, Monitor, MonitorError};
use crate::forecast::{Clock, Cut, Extent, Outcome, Rounding, SetupError, Span, Step, Windows};
use crate::model::{Layout, Model, Reading};
use crate::stored::{Stored, Visitor, stored};

/// The [`Forecaster`] of a [`Model`], which [`Monitor::new`] makes.
#[derive(Debug, Clone)]
pub struct Regression<M> {
    model: M,
    windows: Windows,
    stretch: Stretch,
    extents: Extents,
}

/// Of the windows being sampled, and of those certified. `None` if there are none, or if any came
/// from saved state of version 1.
#[derive(Debug, Clone, Copy)]
struct Extents {
    sampled: Option<Extent>,
    certified: Option<Extent>,
}
stored!(Extents { sampled, certified });

impl<M: Model, L: Learners, S: DerefMut<Target = [f32]>> Monitor<M, L, S> {
    /// A monitor that starts commissioning. `slots` holds at least
    /// [`slot_floats`](super::slot_floats) floats, and `seed` comes from a real source of entropy.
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
        let (stretch, extents) = (Stretch::ZERO, Extents::ZERO);
        Self::of(Regression { model, windows: Windows::IDLE, stretch, extents }, learners, slots)
    }

    /// Starts over with another model. After an error it must be loaded again before any use.
    #[doc(hidden)]
    pub fn load(&mut self, model: M, clock: Clock, seed: u64) -> Result<(), MonitorError> {
        self.forecaster.model = model;
        self.begin(clock, seed)
    }

    /// The model that it was made with.
    pub fn model(&self) -> &M {
        &self.forecaster.model
    }
}

impl<M: Model> Regression<M> {
    /// A `PLAIN` layout has one state.
    #[inline(never)]
    fn end_window<const PLAIN: bool, X, L: Learners, S: DerefMut<Target = [f32]>>(
        monitor: &mut Monitor<X, L, S, Self>,
        sampling: bool,
    ) -> Events {
        let mut events = Events::default();
        let Self { model, windows, stretch, extents } = &mut monitor.forecaster;
        let place = stretch.add(sampling);
        if L::CERTIFY && place == Some(1) {
            extents.sampled = Some(Extent::EMPTY);
        }
        if L::CERTIFY && sampling {
            match (&mut extents.sampled, windows.span()) {
                (Some(extent), Some(span)) => extent.add(windows, span, model.layout()),
                (unknown, _) => *unknown = None,
            }
        }
        let draw = monitor.draw(place);
        for index in 0..if PLAIN { 1 } else { monitor.channels.len().min(L::MOST) } {
            let state = if PLAIN { 0 } else { monitor.channels[index].state() };
            if let Some(window) = monitor.forecaster.windows.window(state) {
                monitor.take((index, state), &Outcome::of(window), &draw, &mut events);
            }
        }
        if !monitor.forecaster.stretch.has_room() {
            monitor.steady.sampling = false;
        }
        events
    }
}

impl<M: Model> Forecaster for Regression<M> {
    const IS_REGRESSION: bool = true;

    const MAY_BE_SLOW: bool = false;

    #[inline]
    fn layout(&self) -> &Layout {
        self.model.layout()
    }

    fn fingerprint(&self) -> u32 {
        self.model.fingerprint()
    }

    fn clock(&self) -> Clock {
        self.windows.clock()
    }

    fn begin(&mut self, clock: Clock) -> Result<(), SetupError> {
        Windows::new(self.model.layout(), clock).map(|windows| self.windows = windows)
    }

    fn clear(&mut self) {
        self.windows.clear();
        (self.stretch, self.extents.sampled, self.extents.certified) = (Stretch::ZERO, None, None);
    }

    fn walk(&mut self, visit: Visitor) {
        self.windows.walk(visit);
        if visit.version() >= 2 {
            self.extents.walk(visit);
        }
    }

    fn migrate(&mut self) {
        self.windows.migrate(self.model.layout());
    }

    fn interrupt(&mut self) {
        self.windows.interrupt();
    }

    fn hold_inputs(&mut self) {
        self.windows.hold_inputs();
    }

    #[inline]
    fn advance<X, L: Learners, S: DerefMut<Target = [f32]>>(
        monitor: &mut Monitor<X, L, S, Self>,
        reading: &Reading,
        events: &mut Events,
    ) -> u16 {
        let sampling = monitor.is_sampling() && monitor.forecaster.stretch.has_room();
        let (Self { model, windows, .. }, mut channels) = (&mut monitor.forecaster, 0..);
        let on_step = |state: usize, step: &Step| {
            if let Some(learner) = channels.next().and_then(|i| monitor.learners.learner_mut(i)) {
                events.add_alarms(state, learner.step(step, sampling));
            }
        };
        match windows.push_stepwise(model, reading, Some(on_step)) {
            Cut::Open => {}
            Cut::Dropped(cause) => events.dropped = Some(cause),
            Cut::Complete => events.add(Self::end_window::<false, _, _, _>(monitor, sampling)),
        }
        if monitor.forecaster.windows.has_restarted() { u16::MAX } else { 0 }
    }

    #[inline]
    fn steady_values(&self) -> Option<u16> {
        self.windows.steady_values(self.model.layout()).filter(|_| self.stretch.has_room())
    }

    #[inline(always)]
    fn advance_steadily<X, L: Learners, S: DerefMut<Target = [f32]>>(
        monitor: &mut Monitor<X, L, S, Self>,
        reading: &Reading,
    ) -> Option<Events> {
        let Self { model, windows, .. } = &mut monitor.forecaster;
        let learner = monitor.learners.learner_mut(0).filter(|_| windows.is_on_time(reading))?;
        let (sampling, mut events) = (L::CERTIFY && monitor.steady.sampling, Events::default());
        let parameters = L::DIMENSION.unwrap_or_else(|| learner.dimension());
        let on_step = |step: &Step| events.add_alarms(0, learner.step(step, sampling));
        if windows.push_steady(model, parameters, reading, on_step) {
            events.add(Self::end_window::<true, _, _, _>(monitor, sampling));
        }
        Some(events)
    }

    fn stretches(&self) -> &[Stretch] {
        slice::from_ref(&self.stretch)
    }

    fn stretches_mut(&mut self) -> &mut [Stretch] {
        slice::from_mut(&mut self.stretch)
    }

    fn stretch(&self, _: usize) -> &Stretch {
        &self.stretch
    }

    fn end_stretch(&mut self, certified: bool) {
        if certified {
            self.extents.certified = self.extents.sampled;
        }
        (self.extents.sampled, self.stretch.sampled) = (None, 0);
    }

    fn span(&self) -> Option<Span> {
        self.extents.certified.map(|extent| extent.span)
    }

    fn rounding(&self, _: usize, state: usize, parameters: &[f32]) -> Option<Rounding> {
        Some(self.extents.certified.as_ref()?.rounding(&self.model, state, parameters))
    }
}
