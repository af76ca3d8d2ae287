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
    /// Each state's largest deviation so far.
    widest: DVector<f64>,
    gates: Vec<f64>,
    /// 0, or ±1 for a flank of `flanked`.
    lean: f64,
}

impl<Y: System> Filter<Y> {
    /// A filter at the system's initial states.
    pub fn new(system: Y) -> Self {
        let initial = system.initial();
        let widest = part(&initial, 1);
        let covariance = DMatrix::from_diagonal(&widest.map(|sd| sd * sd));
        Self { mean: part(&initial, 0), covariance, widest, gates: Vec::new(), lean: 0.0, system }
    }

    /// A filter, and two that lean to either side of each choice that rounding could tip: the slope
    /// at a corner of an equation, and the value at a jump.
    #[cfg(feature = "proptest")]
    pub(crate) fn flanked(system: Y) -> [Self; 3]
    where
        Y: Clone,
    {
        [0.0, -1.0, 1.0].map(|lean| Self { lean, ..Self::new(system.clone()) })
    }

    /// Goes back to the initial deviations, and unless it `keeps_mean` to the initial states.
    #[cfg(feature = "proptest")]
    pub(crate) fn restart(&mut self, keeps_mean: bool)
    where
        Y: Clone,
    {
        let fresh = Self { lean: self.lean, ..Self::new(self.system.clone()) };
        let old = std::mem::replace(self, fresh);
        if keeps_mean {
            self.mean = old.mean;
        }
    }

    /// Goes on from another filter's mean, square root of the covariance, and gates.
    #[cfg(feature = "proptest")]
    pub(crate) fn adopt(&mut self, mean: DVector<f64>, factor: &DMatrix<f64>, gates: &[f64]) {
        (self.mean, self.covariance, self.gates) =
            (mean, factor * factor.transpose(), gates.into());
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
        self.predict_like(None, seconds, inputs)
    }

    /// As `predict`. Within 1% of a tie it takes as many steps as the `device` did, or 0 to give up.
    pub(crate) fn predict_like(
        &mut self,
        device: Option<u8>,
        seconds: f64,
        inputs: impl Fn(f64) -> Vec<f64>,
    ) -> bool {
        let (n, system) = (self.mean.len(), &self.system);
        let nudge = self.nudge();
        let drift =
            |x: &DVector<f64>, u: &[f64]| part(&system.dynamics((x + &nudge).as_slice(), u), 0);
        let a = self.jacobian(&self.mean, |x| drift(x, &inputs(0.0)));
        let rate = a.component_mul(&a.transpose()).map(|x| x.abs().sqrt()).column_sum().max();
        let steps = |rate: f64| match seconds >= 0.0 && rate * seconds <= 128.0 {
            true => (2.0 * rate * seconds).ceil().clamp(1.0, 64.0),
            false => 0.0,
        };
        let is_near = |count: &f64| [0.99 * rate, 1.01 * rate].map(steps).contains(count);
        let count = device.map(f64::from).filter(is_near).unwrap_or(steps(rate));
        if count == 0.0 {
            return false;
        }
        let (h, identity) = (seconds / count, DMatrix::identity(n, n));
        for step in 0..count as usize {
            let [start, middle, end] = [0.0, 0.5, 1.0].map(|k| inputs((step as f64 + k) / count));
            let x = &self.mean;
            let k1 = drift(x, &start);
            let second = x + &k1 * (h / 2.0);
            let k2 = drift(&second, &middle);
            let k3 = drift(&(x + &k2 * (h / 2.0)), &middle);
            let k4 = drift(&(x + &k3 * h), &end);

            let ha = self.jacobian(&second, |x| drift(x, &middle)) * h;
            let f = &ha + &ha * &ha / 2.0 + &ha * &ha * &ha / 6.0;
            let q = DMatrix::from_diagonal(
                &part(&system.dynamics(x.as_slice(), &middle), 1).map(|s| s * s * h),
            );
            let sandwich = |outer: DMatrix<f64>, inner| &outer * inner * outer.transpose();
            self.covariance = sandwich(&identity + &f, &self.covariance)
                + sandwich(&identity + &f / 2.0, &q)
                + sandwich(f, &q) / 12.0;
            self.mean += (k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0);
            self.widest.zip_apply(&self.covariance.diagonal(), |sd, it| *sd = sd.max(it.sqrt()));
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
        let h = self.jacobian(&self.mean, |x| part(&sensors(x), 0)).row(sensor).transpose();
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

    /// How far from the mean a filter that leans takes its equations. Each state leans by another
    /// amount, so that their differences lean too.
    fn nudge(&self) -> DVector<f64> {
        let of = |i, _, variance: f64| 2.5e-4 * (2 + i) as f64 * variance.max(0.0).sqrt();
        self.covariance.diagonal().map_with_location(of) * self.lean
    }

    /// By central differences, whose steps shrink for a state in tiny units. In a filter that leans
    /// they lie wholly to one side, by a hundredth of a deviation or more.
    fn jacobian(
        &self,
        at: &DVector<f64>,
        function: impl Fn(&DVector<f64>) -> DVector<f64>,
    ) -> DMatrix<f64> {
        let least = |widest: f64| if widest > 0.0 { (1e3 * widest).min(1.0) } else { 1.0 };
        let steps = at.zip_map(&self.widest, |x, widest| 1e-6 * x.abs().max(least(widest)));
        let at = at + self.nudge() * 20.0 + &steps * (2.0 * self.lean);
        let column = |j: usize| {
            let mut step = DVector::zeros(at.len());
            step[j] = steps[j];
            (function(&(&at + &step)) - function(&(&at - &step))) / (2.0 * step[j])
        };
        DMatrix::from_columns(&(0..at.len()).map(column).collect::<Vec<_>>())
    }
}

fn part(pairs: &[[f64; 2]], which: usize) -> DVector<f64> {
    DVector::from_iterator(pairs.len(), pairs.iter().map(|pair| pair[which]))
}
