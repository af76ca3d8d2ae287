//! The states' mean, and its Runge-Kutta step.

use nalgebra::SVector;

use super::factor::Matrix;
use super::timeline::Substep;
use crate::math::{self, Dual, Scalar, TwoFloat};
use crate::stored::stored;
use crate::system::{Arguments, LIMIT, MAX_INPUTS, MAX_PARAMETERS, System};

pub type Vector<const N: usize> = SVector<f32, N>;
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

    pub fn value(&self) -> [f32; N] {
        self.states.map(TwoFloat::value)
    }

    /// What [`value`](Self::value) leaves out.
    pub fn rest(&self) -> [f32; N] {
        self.states.map(TwoFloat::rest)
    }

    pub fn is_in_range(&self) -> bool {
        self.states.iter().all(|state| state.value().abs() < LIMIT)
    }

    /// Adds `weight · direction`.
    pub fn add(&mut self, weight: f32, direction: &[f32; N]) {
        for i in 0..N {
            self.states[i] += weight * direction[i];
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
        turns.inspect(|turns| self.add(-1.0, turns))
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
        self.advance_with(system, parameters, step, |at| system.drift(at).into());
    }

    /// The same, with the drift at the second stage taken from `second`.
    #[inline]
    pub fn advance_with(
        &mut self,
        system: &impl System<N>,
        parameters: &Parameters,
        &Substep { seconds, inputs: [ref start, ref middle, ref end] }: &Substep,
        second: impl FnOnce(&Arguments<f32, N>) -> Vector<N>,
    ) {
        let x = Vector::from(self.value());
        let at =
            |states: Vector<N>, inputs| Arguments { states: states.into(), inputs, parameters };
        let k1 = Vector::from(system.drift(&at(x, start)));
        let k2 = second(&at(x + k1 * (0.5 * seconds), middle));
        let k3 = Vector::from(system.drift(&at(x + k2 * (0.5 * seconds), middle)));
        let k4 = Vector::from(system.drift(&at(x + k3 * seconds, end)));
        self.add(seconds * (1.0 / 6.0), &(k1 + (k2 + k3) * 2.0 + k4).into());
    }

    /// What a sensor would read here, in two floats, and the gradient `H` of that.
    pub fn reads(
        &self,
        system: &impl System<N>,
        sensor: usize,
        inputs: &Inputs,
        parameters: &Parameters,
    ) -> Expected<N> {
        let states = Dual::variables(self.value());
        let reads = system.reads(sensor, &Arguments { states, inputs, parameters });
        let gradient = reads.gradient();
        Expected {
            value: reads.value(),
            rest: crate::linalg::dot(&gradient, &self.rest()),
            gradient,
        }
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
    pub fn error(&self, reading: f32) -> f32 {
        reading - self.value - self.rest
    }
}

/// The drift and its Jacobian `A`.
#[inline(never)]
pub fn linearise<const N: usize>(
    system: &impl System<N>,
    &Arguments { states, inputs, parameters }: &Arguments<f32, N>,
) -> (Vector<N>, Matrix<N>) {
    let drift = system.drift(&Arguments { states: Dual::variables(states), inputs, parameters });
    (drift.map(Dual::value).into(), Matrix::from(drift.map(Dual::gradient)).transpose())
}
