//! The extended Kalman filter's two steps, on a mean and a factored covariance.

use super::factor::{Factor, Projection};
use super::mean::{Inputs, Mean, Parameters};
use super::plan::Planned;
use super::timeline::Substep;
use crate::math;
use crate::stored::{Stored, stored};
use crate::system::{Arguments, LIMIT, MAX_SENSORS, System};

/// An innovation beyond this many deviations is at first taken for an outlier.
pub const GATE: f32 = 4.0;
/// Each further outlier in a row widens the gate by this factor, so a real jump is soon followed.
const GATE_GROWTH: f32 = 3.0;

#[derive(Debug, Clone, Copy)]
pub struct Estimate<const N: usize> {
    pub mean: Mean<N>,
    pub factor: Factor<N>,
    /// Each sensor's last innovation in deviations, as far as its gate let it grow.
    gates: [f32; MAX_SENSORS],
}
stored!(Estimate<N> { mean, factor, gates });

/// One reading against an estimate, before that is corrected.
pub struct Comparison<const N: usize> {
    /// `e = y − h(x)`.
    pub innovation: f32,
    /// `S = HᵀPH + s²`.
    pub variance: f32,
    /// `H`.
    pub gradient: [f32; N],
    projection: Projection<N>,
    /// `s²`.
    noise: f32,
}

impl<const N: usize> Estimate<N> {
    pub fn initial(system: &impl System<N>) -> Self {
        let initial = system.initial();
        Self {
            mean: Mean::new(initial.map(|state| state.mean)),
            factor: Factor::diagonal(initial.map(|state| state.deviation)),
            ..Self::ZERO
        }
    }

    /// Whether the means and the deviations, taken as one vector, are shorter than the limit.
    #[inline(always)]
    pub fn is_in_range<Y: System<N>>(&self) -> bool {
        Y::kernel(
            #[inline(always)]
            || self.factor.trace::<Y>() + self.mean.square() < LIMIT * LIMIT,
        )
    }

    /// The Jacobian is that of the Runge-Kutta step's second stage.
    #[inline(always)]
    pub fn predict<Y: System<N>>(&mut self, system: &Y, parameters: &Parameters, step: &Substep) {
        Y::kernel(
            #[inline(always)]
            || {
                let (states, inputs) = (self.mean.value(), &step.inputs[1]);
                let diffusion = system.diffusion(&Arguments { states, inputs, parameters });
                let jacobian = self.mean.advance_with_jacobian(system, parameters, step);
                self.factor.propagate::<Y>(&jacobian, &diffusion, step.seconds);
            },
        );
    }

    #[inline(always)]
    pub fn compare<Y: System<N>>(
        &self,
        system: &Y,
        (sensor, reading): (usize, f32),
        inputs: &Inputs,
        parameters: &Parameters,
    ) -> Comparison<N> {
        Y::kernel(
            #[inline(always)]
            || {
                let expected = self.mean.reads(system, sensor, inputs, parameters);
                let at = Arguments { states: self.mean.value(), inputs, parameters };
                let (noise, live) = (system.noise(sensor, &at), Y::gradient(sensor));
                let (projection, variance) = self.factor.project::<Y>(&expected.gradient, live);
                let (innovation, noise) = (expected.error(reading), noise * noise);
                Comparison {
                    innovation,
                    variance: variance + noise,
                    gradient: expected.gradient,
                    projection,
                    noise,
                }
            },
        )
    }

    /// Takes a reading in, and returns the gain. `doubt` is the variance that uncertain parameters
    /// add to the innovation.
    #[inline(always)]
    pub fn correct<Y: System<N>>(
        &mut self,
        sensor: usize,
        reading: &Comparison<N>,
        doubt: f32,
    ) -> [f32; N] {
        Y::kernel(
            #[inline(always)]
            || {
                let Comparison { innovation, variance, ref projection, mut noise, .. } = *reading;
                let gate = &mut self.gates[sensor % MAX_SENSORS];
                let z = innovation.abs() / math::sqrt((variance + doubt).abs());
                if z <= GATE {
                    *gate = z;
                } else {
                    noise += variance * excess(z, gate);
                    if !(variance + noise).is_finite() {
                        return [0.0; N];
                    }
                }
                let gain = self.factor.condition::<Y>(projection, noise);
                self.mean.add(innovation, &gain);
                gain
            },
        )
    }
}

/// At `z` deviations, beyond the gate `γ`, the noise counts as `S (z²/γ² − 1)` larger.
#[cold]
#[inline(never)]
fn excess(z: f32, memory: &mut f32) -> f32 {
    let gate = memory.max(GATE);
    *memory = z.min(GATE_GROWTH * gate).min(f32::MAX);
    if z > gate { (z / gate) * (z / gate) - 1.0 } else { 0.0 }
}
