//! What a monitor can be asked. `state` is always the index in the model, of a sensor if it is a
//! filter model, and the answer is `None` until that has a certificate.

use core::ops::DerefMut;

use super::forecaster::Stretch;
use super::{
    AlarmLimits, Channel, Drift, DynLearner, Forecast, Forecaster, Learners, Monitor, Tally, Trend,
    WithEvidence,
};
use crate::forecast::{Certificate, Evidence, Rounding, Scope, Span};
use crate::model::Layout;
use crate::system::MAX_PHYSICAL;

/// Where a monitor is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Phase {
    /// Sampling for the first certificate.
    Commissioning,
    /// Fitting a sealed sample, and watching by the previous certificate if there is one.
    Certifying,
    /// Watching, and sampling for the next certificate.
    Watching,
    /// Waiting for the rest of a saved state. Readings are ignored.
    Restoring,
    /// A monitor of [`Watcher`](super::Watcher)s that has been given no certified state.
    Uncommissioned,
}

impl<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Monitor<M, L, S, F> {
    /// Where it is in its life.
    pub fn phase(&self) -> Phase {
        match (&self.restoring, &self.counters.fitting, &self.counters.certified) {
            (Some(_), _, _) => Phase::Restoring,
            (_, Some(_), _) => Phase::Certifying,
            (_, _, Some(_)) => Phase::Watching,
            _ if L::CERTIFY => Phase::Commissioning,
            _ => Phase::Uncommissioned,
        }
    }

    /// The model's shape and settings.
    pub fn layout(&self) -> &Layout {
        self.forecaster.layout()
    }

    /// The seed that its life began with, which a restore brings back, or that of a later
    /// [`reseed`](Self::reseed).
    pub fn seed(&self) -> u64 {
        self.counters.seed
    }

    /// How many windows a certificate would cover if the sample were sealed now. A filter model's
    /// sensors each have their own, and this is the least.
    pub fn sampled_windows(&self) -> u64 {
        self.least(|stretch| stretch.sampled)
    }

    /// How many windows it has completed in its life; again the least.
    pub fn complete_windows(&self) -> u64 {
        self.least(|stretch| stretch.windows)
    }

    /// How far ahead the latest certificates' forecasts really were. `None` also if any of their
    /// windows came from saved state of version 1, which did not keep this.
    pub fn span(&self) -> Option<Span> {
        self.forecaster.span().filter(|_| self.restoring.is_none())
    }

    /// What rounding the readings to f32 takes from a state's latest certificate. It is computed
    /// only when asked for, and is `None` whenever [`span`](Self::span) is.
    pub fn rounding(&self, state: usize) -> Option<Rounding> {
        let certificate = self.certificate(state)?;
        self.forecaster.rounding(self.channel(state)?.0, state, certificate.parameters())
    }

    /// The latest certificate of a state.
    pub fn certificate(&self, state: usize) -> Option<Certificate> {
        let fitted = self.learner(state)?.certificate(&self.scope(state)?, self.parameters(state)?);
        self.forecaster.certificate(self.channel(state)?.0, fitted?)
    }

    /// For comparison with [`Certificate::mean_error_at_most`]: what Theorem 9 of Haddouche and
    /// Guedj (2023) gives for the mean capped error of a *drawn* forecast, at the same δ. It is
    /// not one of the statements that share the device's confidence, and is `None` where the
    /// theorem does not apply: below 100 windows, or if wild readings made the prior depend on the
    /// sample.
    pub fn theorem_9(&self, state: usize) -> Option<f32>
    where
        L::Learner: WithEvidence,
    {
        self.learner(state)?.theorem_9(&self.scope(state)?)
    }

    /// The last watched window of a state.
    pub fn forecast(&self, state: usize) -> Option<Forecast> {
        self.learner(state)?.forecast()
    }

    /// The band's half-width for the open window; `None` is also "no forecast".
    ///
    /// Whatever the readings, at most `αn + 6` of any `n` watched windows in a row end outside the
    /// band, where α is set by [`Layout::with_band`](crate::model::Layout::with_band).
    pub fn half_width(&self, state: usize) -> Option<f32> {
        self.learner(state)?.half_width(self.forecaster.layout())
    }

    /// The limits that a state's alarms learned with its latest certificate.
    pub fn alarm_limits(&self, state: usize) -> Option<AlarmLimits> {
        self.learner(state)?.alarm_limits()
    }

    /// Counts over all watched windows of a state.
    pub fn tally(&self, state: usize) -> Option<Tally> {
        self.learner(state)?.tally()
    }

    /// How far the tracked posterior of a state has moved. It is computed only when asked for.
    pub fn drift(&self, state: usize) -> Option<Drift> {
        self.learner(state)?.drift()
    }

    /// One parameter of a state, as certified and as tracked.
    pub fn trend(&self, state: usize, parameter: usize) -> Option<Trend> {
        let learner = self.learner(state).filter(|_| Some(parameter) < self.parameters(state))?;
        self.forecaster.trend(parameter, learner.trend(parameter)?)
    }

    #[doc(hidden)]
    pub fn evidence(&self, state: usize) -> Option<Evidence<MAX_PHYSICAL>>
    where
        L::Learner: WithEvidence,
    {
        self.learner(state)?.evidence()
    }

    /// How many of the first fitted rows the prior depends on, and its bounds therefore leave out.
    #[doc(hidden)]
    pub fn pilot(&self, state: usize) -> Option<u32>
    where
        L::Learner: WithEvidence,
    {
        self.learner(state)?.pilot()
    }

    /// A row of a state's *sealed* sample, until the next begins: its features, then its change. An
    /// open sample stays hidden, since the time of sealing must not depend on it.
    #[doc(hidden)]
    pub fn sealed_row(&self, state: usize, audit: bool, index: usize) -> Option<&[f32]> {
        let sealed = self.counters.fitting.is_some() || self.counters.keeps_sample;
        let (place, channel) =
            self.channel(state).filter(|_| sealed && self.restoring.is_none())?;
        let rows = self.reservoir.rows(&self.slots, self.windows_in_slots(place), channel.offset());
        rows[usize::from(audit)].slot(index)?.get(..=channel.dimension())
    }

    /// How many windows a channel's rows in the slots were drawn from.
    pub(super) fn windows_in_slots(&self, channel: usize) -> u64 {
        match self.counters.certified.as_ref().filter(|_| self.counters.keeps_sample) {
            Some(first) => self.forecaster.scope(channel, first).windows,
            None => self.forecaster.stretch(channel).sampled,
        }
    }

    fn least(&self, count: fn(&Stretch) -> u64) -> u64 {
        let counts = (0..self.channels.len()).map(|index| count(self.forecaster.stretch(index)));
        counts.min().unwrap_or(0)
    }

    fn scope(&self, state: usize) -> Option<Scope> {
        Some(self.forecaster.scope(self.channel(state)?.0, self.counters.certified.as_ref()?))
    }

    pub(super) fn channel(&self, state: usize) -> Option<(usize, &Channel)> {
        self.channels.iter().enumerate().find(|(_, channel)| channel.state() == state)
    }

    pub(super) fn learner(&self, state: usize) -> Option<&L::Learner> {
        self.learners.learner(self.channel(state).filter(|_| self.restoring.is_none())?.0)
    }

    fn parameters(&self, state: usize) -> Option<usize> {
        Some(self.forecaster.layout().states().get(state)?.parameters())
    }
}
