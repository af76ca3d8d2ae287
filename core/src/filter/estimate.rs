//! The extended Kalman filter's two steps, on a mean and a lower factor `L`.

use super::factor::{Matrix, condition, triangulate};
use super::mean::{Inputs, Mean, Parameters, Vector, linearise};
use super::timeline::Substep;
use crate::math;
use crate::stored::{Stored, Visitor, stored};
use crate::system::{Arguments, LIMIT, MAX_SENSORS, System};

/// An innovation beyond this many deviations is at first taken for an outlier.
pub const GATE: f32 = 4.0;
/// Each further outlier in a row widens the gate by this factor, so a real jump is soon followed.
const GATE_GROWTH: f32 = 3.0;

#[derive(Debug, Clone, Copy)]
pub struct Estimate<const N: usize> {
    pub mean: Mean<N>,
    pub factor: Matrix<N>,
    /// Each sensor's last innovation in deviations, as far as its gate let it grow.
    gates: [f32; MAX_SENSORS],
}
stored!(Estimate<N> { mean, factor, gates });

impl<const N: usize> Stored for Matrix<N> {
    const ZERO: Self = Self::from_array_storage(nalgebra::ArrayStorage(Stored::ZERO));
    const WORDS: Option<usize> = Some(N * N);

    fn walk(&mut self, visit: Visitor) {
        self.data.0.walk(visit);
    }
}

/// One reading against an estimate, before that is corrected.
pub struct Comparison<const N: usize> {
    /// `e = y − h(x)`.
    pub innovation: f32,
    /// `S = |v|² + s²`.
    pub variance: f32,
    /// `v = LᵀH`.
    v: [f32; N],
    /// `s²`.
    noise: f32,
}

impl<const N: usize> Estimate<N> {
    pub fn initial(system: &impl System<N>) -> Self {
        let initial = system.initial();
        let mut estimate = Self { mean: Mean::new(initial.map(|state| state.mean)), ..Self::ZERO };
        for i in 0..N {
            estimate.factor[(i, i)] = initial[i].deviation;
        }
        estimate
    }

    pub fn is_in_range(&self) -> bool {
        self.mean.is_in_range() && self.factor.as_slice().iter().all(|entry| entry.abs() < LIMIT)
    }

    /// Over `h` seconds the transition is `I + F`, with `F = hA + (hA)²/2 + (hA)³/6`. With
    /// `G = √h σ`, two-point quadrature of the noise gives `(I + F/2) G` and `F G / √12`.
    #[inline(never)]
    pub fn predict(&mut self, system: &impl System<N>, parameters: &Parameters, step: &Substep) {
        let at = Arguments { states: self.mean.value(), inputs: &step.inputs[1], parameters };
        let g = Vector::from(system.diffusion(&at)) * math::sqrt(step.seconds);
        let mut a = Matrix::zeros();
        self.mean.advance_with(system, parameters, step, |at| {
            let (drift, jacobian) = linearise(system, at);
            a = jacobian * step.seconds;
            drift
        });
        let f = a + a * (a + a * a * (1.0 / 3.0)) * 0.5;
        let fg = Matrix::from_fn(|i, j| f[(i, j)] * g[j]);
        let mut middle = fg * 0.5;
        for i in 0..N {
            middle[(i, i)] += g[i];
        }
        self.factor = triangulate([self.factor + f * self.factor, middle, fg * 0.288_675_13]);
    }

    pub fn compare(
        &self,
        system: &impl System<N>,
        (sensor, reading): (usize, f32),
        inputs: &Inputs,
        parameters: &Parameters,
    ) -> Comparison<N> {
        let expected = self.mean.reads(system, sensor, inputs, parameters);
        let noise =
            system.noise(sensor, &Arguments { states: self.mean.value(), inputs, parameters });
        let (v, noise) = (self.factor.tr_mul(&Vector::from(expected.gradient)), noise * noise);
        let variance = v.dot(&v) + noise;
        Comparison { innovation: expected.error(reading), variance, v: v.into(), noise }
    }

    /// Takes a reading in, and returns the gain. `doubt` is the variance that uncertain parameters
    /// add to the innovation.
    ///
    /// At `z` deviations, beyond the gate `γ`, the noise counts as `S (z²/γ² − 1)` larger.
    #[inline(never)]
    pub fn correct(&mut self, sensor: usize, reading: &Comparison<N>, doubt: f32) -> [f32; N] {
        let Comparison { innovation, variance, ref v, noise } = *reading;
        let memory = &mut self.gates[sensor % MAX_SENSORS];
        let (z, gate) = (innovation.abs() / math::sqrt(variance + doubt), memory.max(GATE));
        *memory = z.min(GATE_GROWTH * gate).min(f32::MAX);
        let excess = if z > gate { (z / gate) * (z / gate) - 1.0 } else { 0.0 };
        let noise = noise + variance * excess;
        if !(variance + noise).is_finite() {
            return [0.0; N];
        }
        let gain = condition(&mut self.factor, N, v, noise);
        self.mean.add(innovation, &gain);
        gain
    }
}
