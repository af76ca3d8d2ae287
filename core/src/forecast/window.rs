//! One forecast window, and what becomes of it.

use crate::linalg::{leading, unrolled};
use crate::model::{MAX_PARAMETERS, Model, Point};
use crate::stored::stored;
use crate::system::MAX_PHYSICAL;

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
    /// It began before the lags had recovered from a gap, which takes up to 4 time constants. No
    /// step of it was judged. See [`Monitor::hold_inputs`](crate::monitor::Monitor::hold_inputs).
    Recovering,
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
    pub(super) known: f32,
    pub(super) start: f32,
    /// The last reading, and any whole turns that it has made since the first.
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

    #[inline]
    pub(super) fn add(&mut self, step: &Step, parameters: usize) {
        self.known += step.offset * step.seconds;
        unrolled!(for j in 0..MAX_PARAMETERS {
            if j < parameters {
                self.features[j] += step.features[j] * step.seconds;
            }
        });
    }
}

/// A complete window of either kind of model. The forecast of `change` is `features · θ`.
#[derive(Debug, Clone, Copy)]
pub struct Outcome {
    pub features: [f32; MAX_PHYSICAL],
    pub change: f32,
    /// Its last reading, and that less its first.
    pub reading: f32,
    pub movement: f32,
    pub made: Option<Made>,
}

/// The forecast that a filter really made, in the sensor's unit.
#[derive(Debug, Clone, Copy)]
pub struct Made {
    /// NaN if there was none.
    pub error: f32,
    /// That of a second filter, frozen at the certified parameters.
    pub certified_error: f32,
    /// The deviation that the filter gave the window's last reading, just before it came.
    pub deviation: f32,
}

impl Outcome {
    #[inline]
    pub fn of(window: &Window) -> Self {
        let (features, change) = (resized(&window.features), window.change());
        Self { features, change, reading: window.end, movement: window.movement(), made: None }
    }

    /// Whether a forecast can hit it.
    pub fn is_finite(&self) -> bool {
        !super::Row::<MAX_PHYSICAL>::new(self).is_non_finite()
    }
}

/// Cut short, or padded with zeros. Entry by entry, so that the entries can stay in registers.
#[inline]
pub(super) fn resized<const N: usize, const D: usize>(features: &[f32; N]) -> [f32; D] {
    if cfg!(optimised_for_speed) {
        core::array::from_fn(|j| if j < N { features[j] } else { 0.0 })
    } else {
        leading(features)
    }
}

/// One state over one step.
#[derive(Debug)]
pub struct Step {
    /// The drift at its start.
    pub features: [f32; MAX_PARAMETERS],
    pub offset: f32,
    pub seconds: f32,
    pub movement: f32,
}

impl Step {
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub(super) fn new(
        model: &impl Model,
        state: usize,
        at: &Point,
        seconds: f32,
        movement: f32,
    ) -> Self {
        let mut features = [0.0; MAX_PARAMETERS];
        let offset = model.drift(state, at, &mut features);
        Self { features, offset, seconds, movement }
    }
}
