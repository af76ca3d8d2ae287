//! What every kind of model declares: a period, and the states, inputs and lags that a drift reads.

use super::List;
use super::{MAX_INPUTS, MAX_LAGS, MAX_STATES};
use crate::math;

/// A measured quantity, by its index among its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Signal {
    /// A quantity that the model explains.
    State(u8),
    /// A quantity that drives the model.
    Input(u8),
}

/// A first-order low-pass filter of a signal. It stands for a hidden state, or absorbs noise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lag {
    pub(crate) of: Signal,
    pub(crate) seconds: f32,
}

impl Lag {
    /// A lag with a time constant of `seconds`.
    pub const fn new(of: Signal, seconds: f32) -> Self {
        Self { of, seconds }
    }

    /// The share of the gap `lag(x) − x` that outlasts `dt` seconds: `exp(−dt/τ)`.
    #[inline]
    pub(crate) fn decay(&self, dt: f32) -> f32 {
        math::exp(-dt / self.seconds)
    }

    /// The gap after a step in which `x` moved by `change`: `decay · (gap − change)`.
    ///
    /// A gap that has died away is cleared, or it would linger among the slow subnormal numbers.
    /// So is one that has overflowed, or it would never recover.
    #[inline(always)]
    pub(crate) fn next_gap(gap: f32, change: f32, decay: f32) -> f32 {
        let next = decay * (gap - change);
        // Its exponent settles most: 1e-30 is below 2⁻⁹⁹.
        if (next.to_bits() << 1).wrapping_sub((127 - 99) << 24) < (128 + 99) << 24 {
            return next;
        }
        core::hint::cold_path();
        if (1e-30..=f32::MAX).contains(&next.abs()) { next } else { 0.0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    pub period: f32,
    pub states: usize,
    pub inputs: usize,
    pub lags: List<Lag, MAX_LAGS>,
}

impl Shape {
    pub const fn new(period: f32, states: usize, inputs: usize) -> Self {
        Self { period, states, inputs, lags: List::empty(Lag::new(Signal::State(0), 1.0)) }
    }

    /// Whether each setting is in range, with its name: the period, the states, the inputs, the lags.
    #[inline]
    pub fn checks(&self) -> [(bool, &'static str); 4] {
        let positive = |x: f32| x.is_normal() && x > 0.0;
        let known = |signal| match signal {
            Signal::State(i) => usize::from(i) < self.states,
            Signal::Input(i) => usize::from(i) < self.inputs,
        };
        [
            (positive(self.period), "period"),
            ((1..=MAX_STATES).contains(&self.states), "states"),
            (self.inputs <= MAX_INPUTS, "inputs"),
            (self.lags.all(|lag| known(lag.of) && positive(lag.seconds)), "lags"),
        ]
    }

    /// Whether every lag is of an input.
    pub fn lags_only_inputs(&self) -> bool {
        self.lags.all(|lag| matches!(lag.of, Signal::Input(_)))
    }

    /// Moves every lag on by `dt` seconds, in which the states and the inputs changed by so much.
    #[inline(never)]
    pub fn follow(&self, gaps: &mut [f32; MAX_LAGS], dt: f32, states: &[f32], inputs: &[f32]) {
        for (gap, lag) in gaps.iter_mut().zip(self.lags.as_slice()) {
            let change = match lag.of {
                Signal::State(i) => states.get(usize::from(i)),
                Signal::Input(i) => inputs.get(usize::from(i)),
            };
            *gap = Lag::next_gap(*gap, change.copied().unwrap_or(0.0), lag.decay(dt));
        }
    }
}
