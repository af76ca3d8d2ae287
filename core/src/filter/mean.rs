//! The states' mean, and its Runge-Kutta step.

use super::plan::{Planned, each};
use super::timeline::Substep;
use crate::linalg::{add_scaled, dot};
use crate::math::{self, TwoFloat};
use crate::stored::stored;
use crate::system::{Arguments, LIMIT, MAX_INPUTS, MAX_PARAMETERS, System};

pub type Inputs = [f32; MAX_INPUTS];
pub type Parameters = [f32; MAX_PARAMETERS];

/// Each state is two floats, since a step may be far below the last digit of one.
#[derive(Debug, Clone, Copy)]
pub struct Mean<const N: usize> {
    states: [TwoFloat; N],
}
stored!(Mean<N> { states });

impl<const N: usize> Mean<N> {
    pub fn new(states: [f32; N]) -> Self {
        Self { states: states.map(TwoFloat::new) }
    }

    #[inline]
    pub fn value(&self) -> [f32; N] {
        self.parts(TwoFloat::value)
    }

    /// What [`value`](Self::value) leaves out.
    #[inline]
    pub fn rest(&self) -> [f32; N] {
        self.parts(TwoFloat::rest)
    }

    #[inline(always)]
    fn parts(&self, part: impl Fn(TwoFloat) -> f32) -> [f32; N] {
        let mut parts = [0.0; N];
        for i in 0..N {
            parts[i] = part(self.states[i]);
        }
        parts
    }

    /// The sum of the states' squares.
    #[inline]
    pub fn square(&self) -> f32 {
        dot(&self.value(), &self.value())
    }

    #[inline]
    pub fn is_in_range(&self) -> bool {
        self.square() < LIMIT * LIMIT
    }

    /// Adds `weight · direction` by Kahan's sum, which errs no more than that product does.
    #[inline]
    pub fn add(&mut self, weight: f32, direction: &[f32; N]) {
        for (TwoFloat { high, low }, direction) in self.states.iter_mut().zip(direction) {
            let term = *low + weight * direction;
            let sum = *high + term;
            (*high, *low) = (sum, term - (sum - *high));
        }
    }

    /// Takes off whole turns, and keeps every digit of what is left.
    pub fn subtract(&mut self, turns: &[f32; N]) {
        for i in 0..N {
            self.states[i] += -turns[i];
        }
    }

    /// Takes the whole turns off each state that wraps, and returns them if there were any.
    #[inline]
    pub fn unwind(&mut self, system: &impl System<N>) -> Option<[f32; N]> {
        let mut turns = None;
        for (state, value) in self.value().into_iter().enumerate() {
            if let Some(wrap) = system.state_wrap(state).filter(|&wrap| value.abs() >= wrap) {
                turns.get_or_insert([0.0; N])[state] = math::whole_turns(value, wrap);
            }
        }
        turns.inspect(|turns| self.subtract(turns))
    }

    /// A reading, on the turn nearest to what its sensor would read here.
    #[inline]
    pub fn unwrapped(
        &self,
        system: &impl System<N>,
        (sensor, reading): (usize, f32),
        inputs: &Inputs,
        parameters: &Parameters,
    ) -> f32 {
        match system.sensor_wrap(sensor) {
            None => reading,
            wrap => {
                math::nearest(reading, self.reads(system, sensor, inputs, parameters).value, wrap)
            }
        }
    }

    /// One classical Runge-Kutta step.
    pub fn advance(&mut self, system: &impl System<N>, parameters: &Parameters, step: &Substep) {
        self.advance_with(system, parameters, step, |at| (system.drift(at), ()));
    }

    /// The same, with the drift at the second stage taken from `second`, whose other result it returns.
    #[inline(always)]
    pub fn advance_with<T>(
        &mut self,
        system: &impl System<N>,
        parameters: &Parameters,
        &Substep { seconds, inputs: [ref start, ref middle, ref end] }: &Substep,
        second: impl FnOnce(&Arguments<f32, N>) -> ([f32; N], T),
    ) -> T {
        let x = self.value();
        let at = |seconds, slope: &[f32; N], inputs| {
            let mut states = x;
            add_scaled(&mut states, seconds, slope);
            Arguments { states, inputs, parameters }
        };
        let mut k1 = system.drift(&Arguments { states: x, inputs: start, parameters });
        let (k2, other) = second(&at(0.5 * seconds, &k1, middle));
        let k3 = system.drift(&at(0.5 * seconds, &k2, middle));
        let k4 = system.drift(&at(seconds, &k3, end));
        for i in 0..N {
            k1[i] = k1[i] + (k2[i] + k3[i]) * 2.0 + k4[i];
        }
        self.add(seconds * (1.0 / 6.0), &k1);
        other
    }

    /// What a sensor would read here, in two floats, and the gradient `H` of that.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn reads<Y: System<N>>(
        &self,
        system: &Y,
        sensor: usize,
        inputs: &Inputs,
        parameters: &Parameters,
    ) -> Expected<N> {
        let at = Arguments { states: self.value(), inputs, parameters };
        // A sum that starts at +0 never ends at −0, whichever zeros it leaves out.
        let ((value, gradient), mut rest) = (system.reads_with_gradient(sensor, &at), 0.0);
        each!(Y, i in N {
            if Y::has(Y::gradient(sensor), i) {
                rest += gradient[i] * self.states[i].rest();
            }
        });
        Expected { value, rest, gradient }
    }
}

/// A sensor's equation at a mean.
pub struct Expected<const N: usize> {
    pub value: f32,
    rest: f32,
    pub gradient: [f32; N],
}

impl<const N: usize> Expected<N> {
    /// The reading less what was expected.
    #[inline]
    pub fn error(&self, reading: f32) -> f32 {
        reading - self.value - self.rest
    }
}
