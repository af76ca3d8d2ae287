//! What a reading can bring about.

use crate::alarm::{Alarm, Alarms};
use crate::forecast::DropCause;
use crate::model::MAX_STATES;

/// One thing that happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Event {
    /// The open window was given up.
    Dropped(DropCause),
    /// A watched window ended: see [`Monitor::forecast`](super::Monitor::forecast).
    Forecast {
        /// The state's index in the model.
        state: usize,
    },
    /// An episode of this alarm began.
    Alarm {
        /// The state's index in the model.
        state: usize,
        /// Which.
        alarm: Alarm,
    },
    /// New certificates are ready: see [`Monitor::certificate`](super::Monitor::certificate).
    Certified,
    /// The fit left the range of f32. Its δ is spent, and any earlier certificate stays in force.
    NotCertified,
}

/// Bits for each state: its forecast, then its alarms.
const PER_STATE: usize = 1 + Alarm::ALL.len();
const CERTIFIED: usize = MAX_STATES * PER_STATE;

/// The events of one reading, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Events {
    pub(super) dropped: Option<DropCause>,
    bits: u32,
}

impl Events {
    pub(super) fn add_forecast(&mut self, state: usize) {
        self.bits |= 1 << (state * PER_STATE);
    }

    pub(super) fn add_alarms(&mut self, state: usize, alarms: Alarms) {
        self.bits |= u32::from(alarms.bits()) << (state * PER_STATE + 1);
    }

    /// Adds the forecasts and alarms of others.
    pub(super) fn add(&mut self, others: Self) {
        self.bits |= others.bits;
    }

    pub(super) fn add_verdict(&mut self, certified: bool) {
        self.bits |= 1 << (CERTIFIED + usize::from(!certified));
    }
}

impl Iterator for Events {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        if let Some(cause) = self.dropped.take() {
            return Some(Event::Dropped(cause));
        }
        let bit = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits.checked_sub(1)?;
        let state = bit / PER_STATE;
        Some(match bit % PER_STATE {
            _ if bit == CERTIFIED => Event::Certified,
            _ if bit > CERTIFIED => Event::NotCertified,
            0 => Event::Forecast { state },
            kind => Event::Alarm { state, alarm: Alarm::ALL[kind - 1] },
        })
    }
}
