//! Sealing the sample, and fitting it in slices.

use core::ops::DerefMut;

use super::forecaster::Stretch;
use super::{DynLearner, Events, Forecaster, Learners, Monitor, MonitorError};
use crate::bounds;
use crate::forecast::{Optimiser, Schedule, Scope, Sealed, SetupError};
use crate::stored::stored;

/// The hit rate (for a filter model, the expected one), the drawn hit rate and the mean error.
const STATEMENTS: u32 = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Fitting {
    /// Of the first channel.
    scope: Scope,
    optimiser: Optimiser,
    /// Slices done, over all states.
    slices: u32,
}
stored!(Fitting { scope, optimiser, slices });

impl<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Monitor<M, L, S, F> {
    /// Closes the sample and begins its certificates. Each later [`push`](Self::push) does one
    /// slice of the work while watching goes on; the next sample starts when the last is done.
    ///
    /// This spends the next share of δ. **Save the state before the certificates are shown**, or a
    /// reset would let that share be spent twice.
    pub fn seal(&mut self) -> Result<(), MonitorError> {
        self.seal_with(Optimiser::default())
    }

    /// As [`seal`](Self::seal), with another optimiser. A filter model has only the default.
    pub fn seal_with(&mut self, optimiser: Optimiser) -> Result<(), MonitorError> {
        if !L::CERTIFY {
            return Err(MonitorError::WatchOnly);
        }
        if self.counters.fitting.is_some() || !self.may_change() {
            return Err(MonitorError::Busy);
        }
        if !F::IS_REGRESSION && optimiser != Optimiser::default() {
            return Err(SetupError::Setting("optimiser").into());
        }
        // With about as many windows as parameters, any model fits them all.
        let needed = self
            .channels
            .iter()
            .fold(8, |needed, channel| needed.max(4 * channel.dimension() as u64));
        if self.sampled_windows() < needed {
            return Err(MonitorError::TooFewWindows { seen: self.sampled_windows(), needed });
        }
        self.begin_fit(optimiser)?;
        self.forecaster.seal();
        Ok(())
    }

    /// Goes on from the two samples of saved state of version 1, with the fit's alone. A fit that
    /// was under way may have shown its certificate already, so it starts again under the next number.
    pub(super) fn migrate_sample(&mut self) {
        self.reservoir.migrate(self.sampled_windows(), &mut self.slots, &mut self.generator);
        if let Some(Fitting { optimiser, .. }) = self.counters.fitting.take()
            && self.begin_fit(optimiser).is_err()
        {
            self.end_stretch(false);
        }
    }

    #[inline(never)]
    fn begin_fit(&mut self, optimiser: Optimiser) -> Result<(), MonitorError> {
        let counters = &mut self.counters;
        let number = counters.spent.checked_add(1).ok_or(MonitorError::DeltaSpent)?;
        let delta = bounds::delta_schedule(self.forecaster.layout().delta, number.into())
            .and_then(|share| bounds::split_delta(share, STATEMENTS * self.channels.len() as u32))
            .map_err(|_| MonitorError::DeltaSpent)?;
        let Stretch { unsampled, sampled, .. } = *self.forecaster.stretch(0);
        let scope = Scope { number, first_window: unsampled, windows: sampled, delta };
        counters.spent = number;
        counters.fitting = Some(Fitting { scope, optimiser, slices: 0 });
        Ok(())
    }

    /// Stops sampling, and gives up the open sample: a certificate covers consecutive windows. The
    /// certificates, the watch and any fit that is under way go on.
    ///
    /// For a filter model this spends a certificate's number, unless no window of the stretch has
    /// opened yet. Otherwise stretches could be thrown away until a lucky one came.
    pub fn pause_sampling(&mut self) {
        if self.may_change() {
            self.abandon_sample();
            self.counters.paused = true;
        }
    }

    /// Starts an empty sample, if sampling was paused.
    pub fn resume_sampling(&mut self) {
        self.counters.paused &= !self.may_change();
    }

    /// Does one slice of a fit without a reading, as when the processor is idle.
    pub fn work(&mut self) -> Events {
        let mut events = Events::default();
        if L::CERTIFY && self.may_change() {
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
            let each = (0..self.channels.len()).map(|index| self.schedule(fitting, index).slices());
            let all: usize = each.sum();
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
        (self.counters.spent, self.cursor.saving) = (self.counters.spent.max(at_least), false);
    }

    pub(super) fn abandon_sample(&mut self) {
        if self.is_sampling() {
            self.counters.spent = self.spent_if_abandoned();
            self.end_stretch(false);
        }
    }

    pub(super) fn spent_if_abandoned(&self) -> u32 {
        let committed = self.is_sampling() && self.forecaster.is_committed();
        self.counters.spent.saturating_add(committed.into())
    }

    fn schedule(&self, fitting: &Fitting, channel: usize) -> Schedule {
        let windows = self.forecaster.stretch(channel).sampled;
        Schedule::new(self.reservoir.sizes(windows), fitting.optimiser, F::IS_REGRESSION)
    }

    /// The windows of a channel's sealed sample, given those of the first channel's.
    fn sealed_scope(&self, channel: usize, first: &Scope) -> Scope {
        let Stretch { unsampled, sampled, .. } = *self.forecaster.stretch(channel);
        Scope { first_window: unsampled, windows: sampled, ..*first }
    }

    #[inline(never)]
    pub(super) fn run_slice(&mut self, events: &mut Events) {
        let Some(fitting @ Fitting { scope, optimiser, slices }) = self.counters.fitting else {
            return;
        };
        let (mut slice, last) = (slices as usize, self.slices_left() == 1);
        // The channels are fitted one after another.
        let current = (0..self.channels.len()).find_map(|index| {
            let schedule = self.schedule(&fitting, index);
            let Some(later) = slice.checked_sub(schedule.slices()) else {
                return Some((index, schedule.task(slice), self.sealed_scope(index, &scope)));
            };
            slice = later;
            None
        });
        if let Some((index, task, scope)) = current
            && let (Some(channel), Some(learner)) =
                (self.channels.get(index), self.learners.learner_mut(index))
        {
            let [fit, audit] = self.reservoir.rows(&self.slots, scope.windows, channel.offset());
            let (tolerance, anchor) = (channel.tolerance, self.forecaster.anchor());
            let sealed = Sealed { scope: &scope, optimiser, tolerance, anchor, fit, audit };
            let audits = F::IS_REGRESSION && self.forecaster.layout().audit > 0;
            learner.work(task, &sealed, &mut self.generator, F::IS_REGRESSION, audits);
        }
        if last {
            events.add_verdict(self.conclude(scope));
        } else {
            self.counters.fitting = Some(Fitting { slices: slices + 1, ..fitting });
        }
    }

    /// All states get their new certificate or none does, so that they always cover the same stretch.
    fn conclude(&mut self, scope: Scope) -> bool {
        let certified = (0..self.channels.len()).all(|index| {
            let scope = self.sealed_scope(index, &scope);
            self.learners.learner(index).is_some_and(|learner| learner.has_fitted(&scope))
        });
        self.end_stretch(certified);
        (self.counters.fitting, self.counters.keeps_sample) = (None, certified);
        if certified {
            self.counters.certified = Some(scope);
        }
        certified
    }

    pub(super) fn end_stretch(&mut self, certified: bool) {
        for index in 0..self.channels.len() {
            if let Some(learner) = self.learners.learner_mut(index) {
                learner.conclude(certified, self.forecaster.layout());
            }
        }
        self.forecaster.end_stretch(certified);
    }
}
