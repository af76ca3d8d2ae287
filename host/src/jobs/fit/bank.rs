//! Four extended Kalman filters side by side, in f64: the device's steps, on a plain covariance.

use std::array::from_fn;

use sdecert_core::system::MAX_SENSORS;

use super::tape::{Lanes, Outputs, Program, Tape};

/// A mean or a deviation of this size has diverged.
const LIMIT: f64 = 1e15;

type Vector<const N: usize> = [Lanes; N];
type Matrix<const N: usize> = [Vector<N>; N];

pub struct Bank<'a, const N: usize> {
    tape: &'a Tape,
    registers: Vec<Lanes>,
    pub mean: Vector<N>,
    pub covariance: Matrix<N>,
    gates: [Lanes; MAX_SENSORS],
}

impl<'a, const N: usize> Bank<'a, N> {
    pub fn new(tape: &'a Tape, parameters: impl Iterator<Item = Lanes>) -> Self {
        let mut registers = vec![Lanes::ZERO; tape.registers];
        registers[tape.first_parameter..].iter_mut().zip(parameters).for_each(|(r, p)| *r = p);
        tape.prologue.run(&mut registers);
        let zeros = [Lanes::ZERO; N];
        Self { tape, registers, mean: zeros, covariance: [zeros; N], gates: [Lanes::ZERO; _] }
    }

    pub fn restart(&mut self, mean: [f64; N], deviations: [f64; N]) {
        let variance = |i: usize, j| if i == j { deviations[i] * deviations[i] } else { 0.0 };
        (self.mean, self.gates) = (mean.map(Lanes::splat), [Lanes::ZERO; _]);
        self.covariance = from_fn(|i| from_fn(|j| Lanes::splat(variance(i, j))));
    }

    pub fn is_in_range(&self) -> bool {
        let within = |x: Lanes, limit: f64| x.as_array().iter().all(|x| x.abs() < limit);
        (0..N).all(|i| within(self.mean[i], LIMIT) && within(self.covariance[i][i], LIMIT * LIMIT))
    }

    /// Each state's rate `Σⱼ √|AᵢⱼAⱼᵢ|` in the first lane.
    pub fn rates(&mut self, inputs: &[f64]) -> [f64; N] {
        self.run(&self.tape.linearised, self.mean, inputs);
        let a = |i: usize, j: usize| self.registers[self.tape.states[i].gradient[j]].as_array()[0];
        from_fn(|i| (0..N).map(|j| (a(i, j) * a(j, i)).abs().sqrt()).sum())
    }

    /// One Runge-Kutta step of `h` seconds, with the inputs at its start, middle and end.
    pub fn predict(&mut self, h: f64, [start, middle, end]: [&[f64]; 3]) {
        let (tape, x) = (self.tape, self.mean);
        let ahead = |k: Vector<N>, by: f64| from_fn(|i| x[i] + k[i] * by);
        self.run(&tape.diffusion, x, middle);
        let g = self.results(|state| state.noise);
        let k1 = self.drift(&tape.drift, x, start);
        let k2 = self.drift(&tape.linearised, ahead(k1, h / 2.0), middle);
        let a: Matrix<N> = from_fn(|i| from_fn(|j| self.registers[tape.states[i].gradient[j]] * h));
        let k3 = self.drift(&tape.drift, ahead(k2, h / 2.0), middle);
        let k4 = self.drift(&tape.drift, ahead(k3, h), end);
        self.mean = ahead(from_fn(|i| k1[i] + (k2[i] + k3[i]) * 2.0 + k4[i]), h / 6.0);

        // F = hA + (hA)²/2 + (hA)³/6, by Horner's rule.
        let horner = |f: Matrix<N>, by: f64| -> Matrix<N> {
            from_fn(|i| from_fn(|j| a[i][j] + sum::<N>(|k| a[i][k] * f[k][j]) * by))
        };
        let f = horner(horner(a, 1.0 / 3.0), 0.5);
        // P ← (I + F) P (I + F)ᵀ + Q + (FQ + QFᵀ)/2 + FQFᵀ/3, with Q = h diag σ².
        let (p, q) = (self.covariance, g.map(|g| g * g * h));
        let moved: Matrix<N> = from_fn(|i| from_fn(|j| p[i][j] + sum::<N>(|k| f[i][k] * p[k][j])));
        for i in 0..N {
            for j in 0..=i {
                let through = sum::<N>(|k| (moved[i][k] + f[i][k] * q[k] * (1.0 / 3.0)) * f[j][k]);
                let entry = moved[i][j] + through + (f[i][j] * q[j] + f[j][i] * q[i]) * 0.5;
                (self.covariance[i][j], self.covariance[j][i]) = (entry, entry);
            }
            self.covariance[i][i] += q[i];
        }
    }

    /// Takes a reading in, by Joseph's update, and returns its innovation `e` and variance `S`.
    pub fn correct(
        &mut self,
        sensor: usize,
        reading: f64,
        inputs: &[f64],
        gate: f64,
    ) -> [Lanes; 2] {
        let (program, Outputs { value, gradient, noise }) = &self.tape.sensors[sensor];
        self.run(program, self.mean, inputs);
        let (r, p) = (&self.registers, self.covariance);
        let h: Vector<N> = from_fn(|i| r[gradient[i]]);
        let pull: Vector<N> = from_fn(|i| sum::<N>(|k| p[i][k] * h[k]));
        let (e, noise) = (Lanes::splat(reading) - r[*value], r[*noise] * r[*noise]);
        let s = sum::<N>(|i| h[i] * pull[i]) + noise;

        let (z, gate) = (e.abs() / s.sqrt(), self.gates[sensor].max(Lanes::splat(gate)));
        self.gates[sensor] = z.min(gate * 3.0);
        let extra = s * ((z / gate) * (z / gate) - 1.0).max(Lanes::ZERO);
        let gain = pull.map(|pull| pull / (s + extra));
        let kept: Matrix<N> = from_fn(|i| from_fn(|j| p[i][j] - gain[i] * pull[j]));
        for i in 0..N {
            self.mean[i] += gain[i] * e;
            let back = gain[i] * (noise + extra) - sum::<N>(|k| kept[i][k] * h[k]);
            for j in 0..=i {
                let entry = kept[i][j] + back * gain[j];
                (self.covariance[i][j], self.covariance[j][i]) = (entry, entry);
            }
        }
        [e, s]
    }

    /// What the first filter expects a sensor to read.
    pub fn expected(&mut self, sensor: usize, inputs: &[f64]) -> f64 {
        let (program, Outputs { value, .. }) = &self.tape.sensors[sensor];
        self.run(program, self.mean, inputs);
        self.registers[*value].as_array()[0]
    }

    fn run(&mut self, program: &Program, states: Vector<N>, inputs: &[f64]) {
        self.registers[..N].copy_from_slice(&states);
        let slots = &mut self.registers[self.tape.first_input..self.tape.first_parameter];
        slots.iter_mut().zip(inputs).for_each(|(slot, &input)| *slot = Lanes::splat(input));
        program.run(&mut self.registers);
    }

    fn drift(&mut self, program: &Program, states: Vector<N>, inputs: &[f64]) -> Vector<N> {
        self.run(program, states, inputs);
        self.results(|state| state.value)
    }

    fn results(&self, which: impl Fn(&Outputs) -> usize) -> Vector<N> {
        from_fn(|i| self.registers[which(&self.tape.states[i])])
    }
}

#[inline(always)]
fn sum<const N: usize>(term: impl Fn(usize) -> Lanes) -> Lanes {
    let mut sum = term(0);
    for k in 1..N {
        sum += term(k);
    }
    sum
}
