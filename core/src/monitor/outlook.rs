//! What firmware acts on: the promise for the open window, and the alarms that are active.

use core::ops::DerefMut;

use super::{Alarm, Alarms, DynLearner, Events, Forecaster, Learners, Ledger, Monitor};
use crate::alarm::{Alpha, Outlook};

impl<M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Monitor<M, L, S, F> {
    /// Whether it promises that a state's tracked forecast for the open window will be within the
    /// tolerance. It abstains without a certificate, after large errors, and from
    /// [`Alarm::NoData`] until a window ends.
    ///
    /// Whatever the readings, take any run of windows, of which `V` were vouched for and `H` were
    /// not but would have hit. At most `αV + αH/10 + 6` of the `V` miss, where α is set by
    /// [`Layout::with_band`](crate::model::Layout::with_band). So where few are vouched for, their
    /// *share* of misses can exceed α. A window counts by the last answer before its closing
    /// reading, and a dropped one does not count.
    pub fn vouches(&self, state: usize) -> bool {
        self.outlook(state).is_some_and(|outlook| outlook.vouches(self.alpha()))
    }

    /// Whether it had vouched for the window of [`forecast`](Self::forecast).
    pub fn was_vouched(&self, state: usize) -> bool {
        self.outlook(state).is_some_and(|outlook| outlook.was_vouched)
    }

    /// How a state's promises and band have turned out; `None` until it has a certificate.
    pub fn ledger(&self, state: usize) -> Option<Ledger> {
        Some(self.outlook(state)?.ledger)
    }

    /// A state's alarms whose episodes last. They are part of saved state, so ask after a restore:
    /// no event tells of them again.
    pub fn active_alarms(&self, state: usize) -> Alarms {
        self.learner(state).map(DynLearner::active_alarms).unwrap_or_default()
    }

    /// Ends an alarm's episode now. This mutes nothing: if the fault is still there, its next sign
    /// raises the alarm anew.
    pub fn acknowledge(&mut self, state: usize, alarm: Alarm) {
        let index = self.channel(state).map(|found| found.0).filter(|_| self.may_change());
        if let Some(learner) = index.and_then(|index| self.learners.learner_mut(index)) {
            learner.acknowledge(alarm);
        }
    }

    /// Declares that the readings have stopped coming, which raises [`Alarm::NoData`] on every
    /// state. A monitor has no clock but its readings', so call this from a timer of your own, or
    /// keep pushing readings without values.
    pub fn time_out(&mut self) -> Events {
        let mut events = Events::default();
        if !self.may_change() {
            return events;
        }
        for (index, channel) in self.channels.iter().enumerate() {
            if let Some(learner) = self.learners.learner_mut(index) {
                events.add_alarms(channel.state(), learner.outlook_mut().fall_silent());
            }
        }
        events
    }

    /// Follows a reading that left these states `unheard`, or whose forerunner left any.
    #[inline(never)]
    pub(super) fn listen(&mut self, unheard: u16, events: &mut Events) {
        self.unheard = unheard;
        for (index, channel) in self.channels.iter().enumerate() {
            let Some(learner) = self.learners.learner_mut(index) else { continue };
            let outlook = learner.outlook_mut();
            if unheard >> channel.state() & 1 == 0 {
                outlook.silence.hear();
            } else if outlook.silence.miss(F::MAY_BE_SLOW) {
                events.add_alarms(channel.state(), outlook.fall_silent());
            }
        }
    }

    fn outlook(&self, state: usize) -> Option<&Outlook> {
        self.learner(state).filter(|_| self.counters.certified.is_some()).map(DynLearner::outlook)
    }

    fn alpha(&self) -> Alpha {
        Alpha::new(self.layout().band_misses)
    }
}
