//! The states' mean, and its Runge-Kutta step.

use core::slice::from_mut;

use super::plan::{Planned, each};
use super::timeline::Substep;
use crate::linalg::{Matrix, dot};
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

    /// One Runge-Kutta step.
    pub fn advance(&mut self, system: &impl System<N>, parameters: &Parameters, step: &Substep) {
        Self::advance_together(from_mut(self), system, [parameters], step);
    }

    /// The same for up to `K` means, each with its own parameters.
    #[inline(always)]
    pub fn advance_together<const K: usize>(
        means: &mut [Self],
        system: &impl System<N>,
        parameters: [&Parameters; K],
        step: &Substep,
    ) {
        Self::runge_kutta(means, system, parameters, step, |at, drifts| system.drifts(at, drifts));
    }

    /// As [`advance`](Self::advance), and returns the drift's Jacobian at the second stage.
    #[inline(always)]
    pub fn advance_with_jacobian(
        &mut self,
        system: &impl System<N>,
        parameters: &Parameters,
        step: &Substep,
    ) -> Matrix<N> {
        Self::runge_kutta(from_mut(self), system, [parameters], step, |[at], drifts| {
            let (drift, jacobian) = system.drift_with_jacobian(at);
            drifts.as_flattened_mut().copy_from_slice(&drift);
            jacobian
        })
    }

    /// The classical method. Its second stage is taken from `second`, whose result it returns.
    #[inline(always)]
    fn runge_kutta<const K: usize, T>(
        means: &mut [Self],
        system: &impl System<N>,
        parameters: [&Parameters; K],
        &Substep { seconds, inputs: [ref start, ref middle, ref end] }: &Substep,
        second: impl FnOnce(&[Arguments<f32, N>; K], &mut [[f32; K]; N]) -> T,
    ) -> T {
        let mut at = [Arguments { states: [0.0; N], inputs: start, parameters: parameters[0] }; K];
        for ((at, mean), parameters) in at.iter_mut().zip(&*means).zip(parameters) {
            (at.states, at.parameters) = (mean.value(), parameters);
        }
        // Any value will do, and zeros would take a call to fill in.
        let [k1, k2, k3, k4] = &mut [[[seconds; K]; N]; 4];
        system.drifts(&at, k1);
        Self::stage(means, &mut at, (0.5 * seconds, k1), middle);
        let other = second(&at, k2);
        Self::stage(means, &mut at, (0.5 * seconds, k2), middle);
        system.drifts(&at, k3);
        Self::stage(means, &mut at, (seconds, k3), end);
        system.drifts(&at, k4);
        for (mean, k) in means.iter_mut().zip(0..K) {
            let mut sum = [0.0; N];
            for i in 0..N {
                sum[i] = k1[i][k] + (k2[i][k] + k3[i][k]) * 2.0 + k4[i][k];
            }
            mean.add(seconds * (1.0 / 6.0), &sum);
        }
        other
    }

    /// Sets each point to where its mean would be after so many `seconds` at these `slopes`.
    #[inline(always)]
    fn stage<'a, const K: usize>(
        means: &[Self],
        at: &mut [Arguments<'a, f32, N>; K],
        (seconds, slopes): (f32, &[[f32; K]; N]),
        inputs: &'a Inputs,
    ) {
        for (mean, k) in means.iter().zip(0..K) {
            for i in 0..N {
                at[k].states[i] = mean.states[i].value() + seconds * slopes[i][k];
            }
            at[k].inputs = inputs;
        }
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
        let (value, gradient) = system.reads_with_gradient(sensor, &at);
        self.expected::<Y>(sensor, value, gradient)
    }

    /// The same for a twin. The gradient only weighs the last digits, so the centre's serves.
    #[inline]
    pub fn reads_near<Y: System<N>>(
        &self,
        system: &Y,
        (sensor, centre): (usize, &[f32; N]),
        inputs: &Inputs,
        parameters: &Parameters,
    ) -> Expected<N> {
        let value = system.reads(sensor, &Arguments { states: self.value(), inputs, parameters });
        self.expected::<Y>(sensor, value, *centre)
    }

    #[inline(always)]
    fn expected<Y: System<N>>(&self, sensor: usize, value: f32, gradient: [f32; N]) -> Expected<N> {
        // A sum that starts at +0 never ends at −0, whichever zeros it leaves out.
        let mut rest = 0.0;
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
