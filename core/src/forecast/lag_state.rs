//! The last whole reading, with its lags and the rates of its inputs.

use super::Clock;
use crate::math::nearest;
use crate::model::{Bank, Lag, Layout, MAX_INPUTS, MAX_LAGS, MAX_STATES, Point, Reading, Signal};
use crate::stored::{Stored, Visitor};

#[derive(Debug, Clone)]
pub(super) struct LagState {
    /// Each lag is kept as its gap from the signal, so that a large offset costs no precision.
    pub point: Point,
    /// The length of the step ahead, and the share of each gap that outlasts it. Most steps are as
    /// long as the one before, and `ticks` is 0 when these must be worked out anew.
    pub ticks: u32,
    pub seconds: f32,
    decay: [f32; MAX_LAGS],
}

impl LagState {
    /// With every lag settled.
    pub fn at(reading: &Reading) -> Self {
        Self { point: Point::of(reading.states, reading.inputs), ..Self::ZERO }
    }

    /// Looks ahead to the next whole reading, `ticks` later.
    #[inline]
    pub fn approach(&mut self, layout: &Layout, next: &Reading, clock: Clock, ticks: u32) {
        if ticks != self.ticks || ticks == 0 {
            self.time(layout, clock, ticks);
        }
        self.approach_as_before(layout, next);
    }

    /// The same over a step as long as the last.
    #[inline]
    pub fn approach_as_before(&mut self, layout: &Layout, next: &Reading) {
        for index in 0..layout.shape.inputs.min(MAX_INPUTS) {
            self.point[Bank::Rates][index] =
                (next.inputs[index] - self.point[Bank::Inputs][index]) / self.seconds;
        }
    }

    /// Moves on to the reading that was approached.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn arrive(&mut self, layout: &Layout, next: &Reading) {
        let Point { states, banks: [_, inputs, _, lag_gaps] } = &mut self.point;
        for ((lag, gap), decay) in layout.lags().iter().zip(lag_gaps).zip(&self.decay) {
            let moved = match lag.of {
                Signal::State(index) => {
                    let index = usize::from(index) % MAX_STATES;
                    nearest(next.states[index], states[index], layout.wrap(index)) - states[index]
                }
                Signal::Input(index) => {
                    next.inputs[usize::from(index) % MAX_INPUTS]
                        - inputs[usize::from(index) % MAX_INPUTS]
                }
            };
            *gap = Lag::next_gap(*gap, moved, *decay);
        }
        (*states, *inputs) = (next.states, next.inputs);
    }

    /// Lets `seconds` pass in which no signal moves.
    pub fn wait(&mut self, layout: &Layout, seconds: f32) {
        for (gap, lag) in self.point[Bank::LagGaps].iter_mut().zip(layout.lags()) {
            *gap = Lag::next_gap(*gap, 0.0, lag.decay(seconds));
        }
    }

    #[inline(never)]
    fn time(&mut self, layout: &Layout, clock: Clock, ticks: u32) {
        (self.ticks, self.seconds) = (ticks, clock.seconds(ticks));
        for (decay, lag) in self.decay.iter_mut().zip(layout.lags()) {
            *decay = lag.decay(self.seconds);
        }
    }
}

impl Stored for LagState {
    const ZERO: Self = Self { point: Point::ZERO, ticks: 0, seconds: 0.0, decay: Stored::ZERO };
    const WORDS: Option<usize> = Some(MAX_STATES + MAX_INPUTS + MAX_LAGS);

    /// The rest is worked out again at the next step.
    fn walk(&mut self, visit: Visitor) {
        self.point.states.walk(visit);
        self.point[Bank::Inputs].walk(visit);
        self.point[Bank::LagGaps].walk(visit);
    }
}
