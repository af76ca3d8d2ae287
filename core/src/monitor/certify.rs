//! Sealing the sample, and fitting it in slices.

use core::ops::DerefMut;

use super::{DynLearner, Events, Learners, Monitor, MonitorError};
use crate::bounds;
use crate::forecast::{Optimiser, Schedule, Scope, Sealed};
use crate::model::Model;
use crate::stored::stored;

/// The hit rate, the drawn hit rate and the mean error.
const STATEMENTS: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Fitting {
    scope: Scope,
    optimiser: Optimiser,
    /// Slices done, over all states.
    slices: u32,
}
stored!(Fitting { scope, optimiser, slices });

impl<M: Model, L: Learners, S: DerefMut<Target = [f32]>> Monitor<M, L, S> {
    /// Closes the sample and begins its certificates. Each later [`push`](Self::push) does one
    /// slice of the work while watching goes on; the next sample starts when the last is done.
    ///
    /// This spends the next share of δ. **Save the state before the certificates are shown**, or a
    /// reset would let that share be spent twice.
    pub fn seal(&mut self) -> Result<(), MonitorError> {
        self.seal_with(Optimiser::default())
    }

    /// As [`seal`](Self::seal), with another optimiser.
    pub fn seal_with(&mut self, optimiser: Optimiser) -> Result<(), MonitorError> {
        let counters = &mut self.counters;
        if counters.fitting.is_some() || self.restoring.is_some() {
            return Err(MonitorError::Busy);
        }
        // With about as many windows as parameters, any model fits them all.
        let needed = self
            .channels
            .iter()
            .fold(8, |needed, channel| needed.max(4 * channel.dimension as u64));
        if counters.sampled < needed {
            return Err(MonitorError::TooFewWindows { seen: counters.sampled, needed });
        }
        let number = counters.spent.checked_add(1).ok_or(MonitorError::DeltaSpent)?;
        let delta = bounds::delta_schedule(self.model.layout().delta, number.into())
            .and_then(|share| bounds::split_delta(share, STATEMENTS * self.channels.len() as u32))
            .map_err(|_| MonitorError::DeltaSpent)?;
        let scope =
            Scope { number, first_window: counters.unsampled, windows: counters.sampled, delta };
        counters.spent = number;
        counters.fitting = Some(Fitting { scope, optimiser, slices: 0 });
        Ok(())
    }

    /// Does one slice of a fit without a reading, as when the processor is idle.
    pub fn work(&mut self) -> Events {
        let mut events = Events::default();
        if self.restoring.is_none() {
            self.run_slice(&mut events);
        }
        events
    }

    /// Does all the remaining slices of a fit.
    pub fn finish(&mut self) -> Events {
        (0..self.slices_left()).fold(Events::default(), |_, _| self.work())
    }

    /// How many slices the fit under way still takes.
    pub fn slices_left(&self) -> usize {
        self.counters.fitting.as_ref().map_or(0, |fitting| {
            let all = self.schedule(fitting).slices() * self.channels.len();
            all.saturating_sub(fitting.slices as usize).max(1)
        })
    }

    /// How many certificates have been begun. The next one, the k-th, gets δ / (k (k + 1)).
    pub fn certificates_spent(&self) -> u32 {
        self.counters.spent
    }

    /// Counts at least so many certificates as begun. Use it when saved state was lost or may be
    /// out of date, so that no share of δ is spent twice.
    pub fn spend_certificates(&mut self, at_least: u32) {
        self.counters.spent = self.counters.spent.max(at_least);
    }

    fn schedule(&self, fitting: &Fitting) -> Schedule {
        Schedule::new(self.reservoirs.sizes(fitting.scope.windows), fitting.optimiser)
    }

    #[inline(never)]
    pub(super) fn run_slice(&mut self, events: &mut Events) {
        let Some(fitting @ Fitting { scope, optimiser, slices }) = self.counters.fitting else {
            return;
        };
        let (schedule, last) = (self.schedule(&fitting), self.slices_left() == 1);
        let (index, slice) =
            (slices as usize / schedule.slices(), slices as usize % schedule.slices());
        if let (Some(channel), Some(learner)) =
            (self.channels.get(index), self.learners.learner_mut(index))
        {
            let [fit, audit] = self.reservoirs.rows(&self.slots, scope.windows, channel.offset);
            let sealed =
                Sealed { scope: &scope, optimiser, tolerance: channel.tolerance, fit, audit };
            learner.work(schedule.task(slice), &sealed, &mut self.generator);
        }
        if last {
            events.add_verdict(self.conclude(scope));
        } else {
            self.counters.fitting = Some(Fitting { slices: slices + 1, ..fitting });
        }
    }

    /// All states get their new certificate or none does, so that they always cover the same windows.
    fn conclude(&mut self, scope: Scope) -> bool {
        let fitted =
            |index| self.learners.learner(index).is_some_and(|learner| learner.has_fitted(&scope));
        let certified = (0..self.channels.len()).all(fitted);
        for index in 0..self.channels.len() {
            if let Some(learner) = self.learners.learner_mut(index) {
                learner.conclude(certified, self.model.layout());
            }
        }
        let counters = &mut self.counters;
        if certified {
            (counters.certified, self.extents.certified) = (Some(scope), self.extents.sampled);
        }
        self.extents.sampled = None;
        (counters.fitting, counters.unsampled, counters.sampled) = (None, counters.windows, 0);
        certified
    }
}
