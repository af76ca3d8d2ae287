//! The extended Kalman filter of `sdecert_core::filter`, written plainly.
//!
//! It holds the covariance itself, updates it in Joseph's form, and takes its Jacobians by central
//! differences. So it shares neither the factored algebra nor the dual numbers with the device.

use nalgebra::{DMatrix, DVector};

/// An SDE with its sensors, whose parameters are fixed: `dx = f dt + σ dW` and `yⱼ = hⱼ + sⱼ ε`.
pub trait System {
    /// Each state's mean and standard deviation at the start.
    fn initial(&self) -> Vec<[f64; 2]>;
    /// `fᵢ` and `σᵢ` for each state.
    fn dynamics(&self, states: &[f64], inputs: &[f64]) -> Vec<[f64; 2]>;
    /// `hⱼ` and `sⱼ` for each sensor.
    fn sensors(&self, states: &[f64], inputs: &[f64]) -> Vec<[f64; 2]>;
    /// The turn after which a sensor's readings start over.
    fn wrap(&self, _sensor: usize) -> Option<f64> {
        None
    }
}

/// The Gaussian estimate of a [`System`]'s states.
#[derive(Debug, Clone)]
pub struct Filter<Y> {
    system: Y,
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
    gates: Vec<f64>,
}

impl<Y: System> Filter<Y> {
    /// A filter at the system's initial states.
    pub fn new(system: Y) -> Self {
        let initial = system.initial();
        let covariance = DMatrix::from_diagonal(&part(&initial, 1).map(|sd| sd * sd));
        Self { mean: part(&initial, 0), covariance, gates: Vec::new(), system }
    }

    /// The estimate of each state.
    pub fn mean(&self) -> &[f64] {
        self.mean.as_slice()
    }

    /// The covariance of two states.
    pub fn covariance(&self, i: usize, j: usize) -> f64 {
        self.covariance[(i, j)]
    }

    /// Moves on by `seconds`, with `inputs(share)` giving the inputs that share of the way along.
    ///
    /// Returns false, and does nothing, where the device would restart: if `seconds` is negative,
    /// or more than 128 of the drift's fastest time constants.
    pub fn predict(&mut self, seconds: f64, inputs: impl Fn(f64) -> Vec<f64>) -> bool {
        let (n, system) = (self.mean.len(), &self.system);
        let drift = |x: &DVector<f64>, u: &[f64]| part(&system.dynamics(x.as_slice(), u), 0);
        let a = jacobian(&self.mean, |x| drift(x, &inputs(0.0)));
        let rate = a.component_mul(&a.transpose()).map(|x| x.abs().sqrt()).column_sum().max();
        if !(seconds >= 0.0 && rate * seconds <= 128.0) {
            return false;
        }
        let count = (2.0 * rate * seconds).ceil().clamp(1.0, 64.0);
        let (h, identity) = (seconds / count, DMatrix::identity(n, n));
        for step in 0..count as usize {
            let [start, middle, end] = [0.0, 0.5, 1.0].map(|k| inputs((step as f64 + k) / count));
            let x = &self.mean;
            let k1 = drift(x, &start);
            let second = x + &k1 * (h / 2.0);
            let k2 = drift(&second, &middle);
            let k3 = drift(&(x + &k2 * (h / 2.0)), &middle);
            let k4 = drift(&(x + &k3 * h), &end);

            let ha = jacobian(&second, |x| drift(x, &middle)) * h;
            let f = &ha + &ha * &ha / 2.0 + &ha * &ha * &ha / 6.0;
            let q = DMatrix::from_diagonal(
                &part(&system.dynamics(x.as_slice(), &middle), 1).map(|s| s * s * h),
            );
            let sandwich = |outer: DMatrix<f64>, inner| &outer * inner * outer.transpose();
            self.covariance = sandwich(&identity + &f, &self.covariance)
                + sandwich(&identity + &f / 2.0, &q)
                + sandwich(f, &q) / 12.0;
            self.mean += (k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0);
        }
        true
    }

    /// Takes in one reading, and returns its innovation and that innovation's standard deviation.
    ///
    /// At `z` deviations, beyond the sensor's gate `γ`, the innovation's variance counts `z²/γ²`
    /// times. The gate is 4, and triples with each such reading in a row.
    pub fn correct(&mut self, sensor: usize, reading: f64, inputs: &[f64]) -> [f64; 2] {
        let sensors = |x: &DVector<f64>| self.system.sensors(x.as_slice(), inputs);
        let [expected, noise] = sensors(&self.mean)[sensor];
        let h = jacobian(&self.mean, |x| part(&sensors(x), 0)).row(sensor).transpose();
        let reading = super::nearest(reading, expected, self.system.wrap(sensor));
        let (innovation, pull) = (reading - expected, &self.covariance * &h);
        let variance = h.dot(&pull) + noise * noise;

        self.gates.resize(self.gates.len().max(sensor + 1), 0.0);
        let (z, gate) = (innovation.abs() / variance.sqrt(), self.gates[sensor].max(4.0));
        self.gates[sensor] = z.min(3.0 * gate);
        let inflated = variance * (z / gate).max(1.0).powi(2);
        let gain = pull / inflated;
        let keep = DMatrix::identity(h.len(), h.len()) - &gain * h.transpose();
        self.covariance = &keep * &self.covariance * keep.transpose()
            + &gain * gain.transpose() * (noise * noise + (inflated - variance));
        self.mean += gain * innovation;
        [innovation, variance.sqrt()]
    }
}

fn part(pairs: &[[f64; 2]], which: usize) -> DVector<f64> {
    DVector::from_iterator(pairs.len(), pairs.iter().map(|pair| pair[which]))
}

fn jacobian(at: &DVector<f64>, function: impl Fn(&DVector<f64>) -> DVector<f64>) -> DMatrix<f64> {
    let column = |j: usize| {
        let mut step = DVector::zeros(at.len());
        step[j] = 1e-6 * at[j].abs().max(1.0);
        (function(&(at + &step)) - function(&(at - &step))) / (2.0 * step[j])
    };
    DMatrix::from_columns(&(0..at.len()).map(column).collect::<Vec<_>>())
}
