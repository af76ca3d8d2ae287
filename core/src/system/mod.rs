//! A model as a textbook writes it: hidden states, sensor equations, and parameters anywhere.
//!
//! ```text
//! dx = f(x, u, θ) dt + σ(x, u, θ) dW,      yⱼ = hⱼ(x, u, θ) + sⱼ(x, u, θ) ε
//! ```
//!
//! Implement [`System`], or load a [blob's](crate::blob::Equations). A
//! [`Filter`](crate::filter::Filter) then estimates its states. Time is in seconds.

mod parameter;
pub(crate) mod sparsity;

pub use parameter::Parameter;

use crate::math::{Dual, Scalar};
use crate::model::Layout;
pub use crate::model::MAX_INPUTS;
use sparsity::Sparsity;

/// The most states that a system may have.
pub const MAX_STATES: usize = 6;
/// The most sensors that a system may have.
pub const MAX_SENSORS: usize = 4;
/// The most parameters that a system may have, besides its noise levels.
pub const MAX_PHYSICAL: usize = 12;
/// The most noise levels: one for each state's diffusion and each sensor's noise.
pub(crate) const MAX_NOISE_LEVELS: usize = MAX_STATES + MAX_SENSORS;
/// The most parameters that a system may have, with its noise levels.
pub const MAX_PARAMETERS: usize = 16;
/// A mean or a deviation of this size has diverged. Sums of its squares still fit an f32.
pub(crate) const LIMIT: f32 = 1e15;

/// An SDE in `N` states, with its sensors. Nothing that it declares may change.
///
/// The equations are generic over a [`Scalar`], so nobody writes a Jacobian. The
/// [`filter`](crate::filter) module has an example. On a plain `f32`, take functions from
/// [`math`](crate::math), so that a host and a chip give the same bits.
pub trait System<const N: usize> {
    /// The usual seconds between two readings. Readings may still come at any times.
    fn period(&self) -> f32;

    /// Where each state may be at the first reading.
    fn initial(&self) -> [Initial; N];

    /// One entry for each input, saying how it moves between two readings.
    fn inputs(&self) -> &[Between] {
        &[]
    }

    /// What is known of each parameter beforehand. Noise levels come last.
    fn parameters(&self) -> &[Parameter] {
        &[]
    }

    /// Whether a learner may move the parameters. If not they stay at their guesses.
    fn learns(&self) -> bool {
        true
    }

    /// How many sensors there are.
    fn sensors(&self) -> usize {
        1
    }

    /// For an angle or a counter, the turn after which all the equations repeat. The estimate is
    /// kept within one turn of 0, so it keeps its digits however far it goes round.
    fn state_wrap(&self, _state: usize) -> Option<f32> {
        None
    }

    /// The turn after which a sensor's readings start over. Its innovations and its forecasts'
    /// errors are taken the short way round.
    fn sensor_wrap(&self, _sensor: usize) -> Option<f32> {
        None
    }

    /// `f`: each state's change per second.
    fn drift<S: Scalar>(&self, at: &Arguments<S, N>) -> [S; N];

    /// `σ`: each state's factor of its own `dW`, in its unit per √s. Zero is allowed.
    fn diffusion(&self, at: &Arguments<f32, N>) -> [f32; N];

    /// `h`: what a sensor would read if it had no noise.
    fn reads<S: Scalar>(&self, sensor: usize, at: &Arguments<S, N>) -> S;

    /// `s`: the standard deviation of one reading of a sensor. It should be above 0.
    fn noise(&self, sensor: usize, at: &Arguments<f32, N>) -> f32;

    /// Generated code sets it, and the filter is then written out for this system alone.
    #[doc(hidden)]
    const SPARSITY: Option<Sparsity<N>> = None;

    /// Whether [`drifts`](Self::drifts) is quicker than one drift after another.
    #[doc(hidden)]
    const IS_INTERPRETED: bool = false;

    /// Each state's drift at `K` points that have the same inputs.
    #[doc(hidden)]
    #[inline(always)]
    fn drifts<const K: usize>(&self, at: &[Arguments<f32, N>; K], drifts: &mut [[f32; K]; N]) {
        for k in 0..K {
            let drift = self.drift(&at[k]);
            (0..N).for_each(|state| drifts[state][k] = drift[state]);
        }
    }

    /// The drift, and its Jacobian by rows.
    #[doc(hidden)]
    fn drift_with_jacobian(&self, at: &Arguments<f32, N>) -> ([f32; N], [[f32; N]; N]) {
        let drift = self.drift(&at.variables());
        (drift.map(Dual::value), drift.map(Dual::gradient))
    }

    /// What a sensor reads, and the gradient of that.
    #[doc(hidden)]
    fn reads_with_gradient(&self, sensor: usize, at: &Arguments<f32, N>) -> (f32, [f32; N]) {
        let reads = self.reads(sensor, &at.variables());
        (reads.value(), reads.gradient())
    }
}

/// A system whose forecasts a [`Monitor`](crate::monitor::Monitor::filtering) can certify and watch.
pub trait FilterModel<const N: usize>: System<N> {
    /// What to forecast, with one [`with_sensor`](Layout::with_sensor) for each sensor. Its period
    /// and its inputs must be the system's, and it must not change.
    fn layout(&self) -> &Layout;

    /// Tells these equations and guesses from any others, so that state saved by one model is never
    /// restored into another. Change it whenever they change.
    fn fingerprint(&self) -> u32;
}

/// The Gaussian law of one state at the start.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Initial {
    pub(crate) mean: f32,
    pub(crate) deviation: f32,
}

impl Initial {
    /// Near `mean`, with this standard deviation; 0 is an exact start.
    pub const fn new(mean: f32, deviation: f32) -> Self {
        Self { mean, deviation }
    }
}

/// How an input moves from one reading to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Between {
    /// It keeps its value until the next reading, as a command to an actuator does.
    Previous,
    /// It moves in a straight line, as a sampled signal roughly does.
    Linear,
}

/// Where an equation is evaluated. Whatever lies past the system's own counts reads 0.
#[derive(Debug, Clone, Copy)]
pub struct Arguments<'a, S, const N: usize> {
    pub(crate) states: [S; N],
    pub(crate) inputs: &'a [f32; MAX_INPUTS],
    pub(crate) parameters: &'a [f32; MAX_PARAMETERS],
}

impl<S: Scalar, const N: usize> Arguments<'_, S, N> {
    /// The states.
    #[inline]
    pub fn states(&self) -> [S; N] {
        self.states
    }

    /// The first `K` inputs, as in `let [heater, fan] = at.inputs()`.
    #[inline]
    pub fn inputs<const K: usize>(&self) -> [S; K] {
        lifted(self.inputs)
    }

    /// The first `K` parameters, as in `let [gain, loss] = at.parameters()`.
    #[inline]
    pub fn parameters<const K: usize>(&self) -> [S; K] {
        lifted(self.parameters)
    }
}

impl<'a, const N: usize> Arguments<'a, f32, N> {
    fn variables(&self) -> Arguments<'a, Dual<N>, N> {
        let Self { states, inputs, parameters } = *self;
        Arguments { states: Dual::variables(states), inputs, parameters }
    }
}

#[inline]
fn lifted<S: Scalar, const K: usize>(values: &[f32]) -> [S; K] {
    core::array::from_fn(|index| values.get(index).copied().unwrap_or(0.0).into())
}

/// The key of the first thing that a system declares out of range, if any.
pub(crate) fn fault<const N: usize>(system: &impl System<N>) -> Option<&'static str> {
    const { assert!(N >= 1 && N <= MAX_STATES, "a system has 1 to 6 states") };
    let (period, parameters) = (system.period(), system.parameters());
    let starts =
        |Initial { mean, deviation }| mean.abs() < LIMIT && (0.0..LIMIT).contains(&deviation);
    let wraps = (0..N).map(|state| system.state_wrap(state));
    let wraps = wraps
        .chain((0..system.sensors().min(MAX_SENSORS)).map(|sensor| system.sensor_wrap(sensor)));
    let checks = [
        (wraps.flatten().all(|wrap| wrap.is_normal() && wrap > 0.0), "wrap"),
        (period.is_normal() && period > 0.0, "period"),
        (system.initial().into_iter().all(starts), "initial"),
        (system.inputs().len() <= MAX_INPUTS, "inputs"),
        ((1..=MAX_SENSORS).contains(&system.sensors()), "sensors"),
        (parameters.len() <= MAX_PARAMETERS, "parameters"),
        (parameters.iter().all(Parameter::is_valid), "parameters"),
        (parameters.is_sorted_by_key(Parameter::is_noise_level), "parameters"),
        (physical(parameters) <= MAX_PHYSICAL, "parameters"),
        (parameters.len() <= physical(parameters) + MAX_NOISE_LEVELS, "parameters"),
    ];
    checks.iter().find(|(holds, _)| !holds).map(|&(_, key)| key)
}

/// How many of these are no noise levels.
pub(crate) fn physical(parameters: &[Parameter]) -> usize {
    parameters.iter().filter(|parameter| !parameter.is_noise_level()).count()
}
