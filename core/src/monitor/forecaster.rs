//! What a monitor needs of either kind of model.

use core::ops::DerefMut;

use super::{Events, Learners, Monitor, Trend};
use crate::forecast::{Certificate, Clock, Reservoir, Rounding, Scope, SetupError, Span};
use crate::model::{Layout, Reading};
use crate::stored::{Visitor, stored};

/// Turns readings into forecast windows: [`Regression`](super::Regression) or
/// [`Filtering`](super::Filtering). Name it to write code for both kinds of monitor.
///
/// Its items are not part of the API, so do not implement it. A `channel` is the place of a state
/// or a sensor among those that have a tolerance.
pub trait Forecaster: Sized {
    #[doc(hidden)]
    const IS_REGRESSION: bool;

    /// Whether a healthy sensor may be absent from most readings.
    #[doc(hidden)]
    const MAY_BE_SLOW: bool;

    #[doc(hidden)]
    fn layout(&self) -> &Layout;
    #[doc(hidden)]
    fn fingerprint(&self) -> u32;
    #[doc(hidden)]
    fn clock(&self) -> Clock;
    /// Checks the model, which then runs on this clock.
    #[doc(hidden)]
    fn begin(&mut self, clock: Clock) -> Result<(), SetupError>;
    /// Forgets all that it has seen.
    #[doc(hidden)]
    fn clear(&mut self);
    /// All that it keeps besides its stretches, as saved state has it.
    #[doc(hidden)]
    fn walk(&mut self, visit: Visitor);
    /// Fills in what saved state of version 1 lacked.
    #[doc(hidden)]
    fn migrate(&mut self) {}

    #[doc(hidden)]
    fn interrupt(&mut self);
    #[doc(hidden)]
    fn hold_inputs(&mut self);
    /// Takes a reading, and hands the monitor's learners its steps and the windows that it ends.
    /// Returns one bit for each state to which the reading was of no use.
    #[doc(hidden)]
    fn advance<M, L: Learners, S: DerefMut<Target = [f32]>>(
        monitor: &mut Monitor<M, L, S, Self>,
        reading: &Reading,
        events: &mut Events,
    ) -> u16;

    /// The values that the next reading must have to be steady, if it may be.
    #[doc(hidden)]
    fn steady_values(&self) -> Option<u16> {
        None
    }
    /// A short cut for a reading that has those values. It does nothing unless that is on time too.
    #[doc(hidden)]
    fn advance_steadily<M, L: Learners, S: DerefMut<Target = [f32]>>(
        _: &mut Monitor<M, L, S, Self>,
        _: &Reading,
    ) -> Option<Events> {
        None
    }

    /// One for each channel, or one that all share.
    #[doc(hidden)]
    fn stretches(&self) -> &[Stretch];
    #[doc(hidden)]
    fn stretches_mut(&mut self) -> &mut [Stretch];
    #[doc(hidden)]
    fn stretch(&self, channel: usize) -> &Stretch;
    /// Whether a statement already rests on the open stretch, so that giving it up spends its δ.
    #[doc(hidden)]
    fn is_committed(&self) -> bool {
        false
    }
    #[doc(hidden)]
    fn seal(&mut self) {}
    /// What the fit of the sealed stretch is pulled towards.
    #[doc(hidden)]
    fn anchor(&self) -> Option<&[f32]> {
        None
    }
    /// Starts an empty stretch, and keeps what it knows of the last if that was `certified`.
    #[doc(hidden)]
    fn end_stretch(&mut self, certified: bool);

    /// The windows of a channel's certificate, given those of the first channel's.
    #[doc(hidden)]
    fn scope(&self, _channel: usize, first: &Scope) -> Scope {
        *first
    }
    /// From what the fit of a channel's rows gives to what the user is told.
    #[doc(hidden)]
    fn certificate(&self, _channel: usize, fitted: Certificate) -> Option<Certificate> {
        Some(fitted)
    }
    #[doc(hidden)]
    fn trend(&self, _parameter: usize, fitted: Trend) -> Option<Trend> {
        Some(fitted)
    }
    #[doc(hidden)]
    fn span(&self) -> Option<Span>;
    #[doc(hidden)]
    fn rounding(&self, channel: usize, state: usize, parameters: &[f32]) -> Option<Rounding>;
}

/// A count of windows. The sample is drawn from `sampled` of them, which follow the first `unsampled`.
#[derive(Debug, Clone, Copy)]
pub struct Stretch {
    pub windows: u64,
    pub unsampled: u64,
    pub sampled: u64,
}
stored!(Stretch { windows, unsampled, sampled });

impl Stretch {
    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.sampled < Reservoir::MAX_WINDOWS
    }

    /// Counts a window, and returns its place in the stretch, from 1, if it is `sampled`.
    #[inline]
    pub(super) fn add(&mut self, sampled: bool) -> Option<u64> {
        if self.sampled == 0 {
            self.unsampled = self.windows;
        }
        self.windows = self.windows.wrapping_add(1);
        self.sampled += u64::from(sampled);
        sampled.then_some(self.sampled)
    }
}
