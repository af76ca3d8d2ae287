//! One path of a model, in f64, from row to row.
//!
//! While the drift is slow, a row is one Euler-Maruyama step: the chain that a device fits.
//! Otherwise a row is cut into Runge-Kutta steps, in each of which the noise is the constant force
//! `σ ΔW/h`. As the diffusion is constant, that converges to the SDE (Wong and Zakai, 1965).
//! A filter model's diffusion may vary. Taken at the start of each short step, it is Itô's.

use sdecert_core::model::{MAX_INPUTS, MAX_LAGS};
use sdecert_core::random::Generator;
use sdecert_core::system::MAX_STATES;

use crate::model::{Model, Signal, Values};

/// The most `period/τ` of one Euler step. Its decay rate is then within 3.3% of the true one.
const SLOW: f64 = 1.0 / 16.0;
/// A step and its two halves must agree to this share of the move, which takes `h/τ ≤ 0.2`.
const ACCURACY: f64 = 1e-5;
/// No step is shorter than `period/2^DEEPEST`.
const DEEPEST: u32 = 24;
/// Where a drift jumps, as dry friction does, a path chatters however short the steps are.
const DEEPEST_WITH_JUMPS: u32 = 8;
/// A filter knows how noise spreads within a row, so a row of its model takes at least 2⁴ steps.
const SHALLOWEST_FILTERED: u32 = 4;
pub const MOST_STEPS_A_ROW: u32 = 1 << 17;

/// The states, then the lags.
type Vector = [f64; MAX_STATES + MAX_LAGS];
type Inputs = [f64; MAX_INPUTS];
/// An increment of Brownian motion for each state.
type Brownian = [f64; MAX_STATES];

pub enum Breakdown {
    /// A state left the range of f32, or a drift is undefined.
    Diverged,
    TooStiff,
}

pub struct Plant<'m> {
    model: &'m Model,
    parameters: Vec<f64>,
    /// For whole rows, and for the bridges inside them. Apart, so that cutting one row leaves the
    /// noise of the others as it is.
    generators: [Generator; 2],
    x: Vector,
    /// Cleared for good by the first row that one Euler step cannot follow.
    slow: bool,
    deepest: u32,
    /// The time of the row that is being left.
    row: f64,
    /// The inputs there, and at the next row.
    ends: [Inputs; 2],
    steps_left: u32,
}

impl<'m> Plant<'m> {
    /// At time 0, with every lag level with its signal.
    pub fn new(model: &'m Model, mut rows: Generator, bridges: Generator) -> Self {
        let mut x = Vector::default();
        for (x, state) in x.iter_mut().zip(&model.states) {
            let initial = state.initial.unwrap_or_default();
            *x = initial.mean + initial.sd * f64::from(rows.normal());
        }
        let generators = [rows, bridges];
        let parameters =
            model.parameters.iter().map(|p| p.value.or(p.prior.map(|prior| prior.guess)));
        let parameters = parameters.map(|value| value.unwrap_or(f64::NAN)).collect();
        let jumps = model.states.iter().any(|state| state.drift.may_jump());
        let deepest = if jumps { DEEPEST_WITH_JUMPS } else { DEEPEST };
        let mut plant = Self {
            model,
            parameters,
            generators,
            x,
            slow: model.system.is_none(),
            deepest,
            row: 0.0,
            ends: Default::default(),
            steps_left: 0,
        };
        let inputs = plant.inputs(0.0);
        for (l, lag) in model.lags.iter().enumerate() {
            plant.x[MAX_STATES + l] = signal(lag.of, &x, &inputs);
        }
        plant
    }

    pub fn states(&self) -> &[f64] {
        &self.x[..self.model.states.len()]
    }

    pub fn inputs(&self, time: f64) -> Inputs {
        let mut inputs = [0.0; MAX_INPUTS];
        let at = Values { time, parameters: &self.parameters, ..Values::default() };
        for (slot, input) in inputs.iter_mut().zip(&self.model.inputs) {
            *slot = input.value.as_ref().map_or(0.0, |value| value.evaluate(&at));
        }
        inputs
    }

    /// For each sensor, what it would read at the row at `time`, and the deviation of its noise.
    pub fn sensors(&self, time: f64) -> Vec<[f64; 2]> {
        let Some(system) = &self.model.system else {
            let measured = self.model.states.iter().zip(self.x).filter(|(state, _)| state.measured);
            return measured.map(|(state, x)| [x, state.noise.unwrap_or(0.0)]).collect();
        };
        let at = self.values(&self.x, time, &self.inputs(time));
        system
            .sensors
            .iter()
            .map(|sensor| [sensor.reads.evaluate(&at), sensor.noise.evaluate(&at)])
            .collect()
    }

    /// Inside a row a filter model's inputs are held or joined, as its file says.
    fn inputs_within_row(&self, time: f64) -> Inputs {
        let (model, period) = (self.model, self.model.time.period);
        if model.system.is_none() {
            return self.inputs(time);
        }
        let [mut inputs, next] = self.ends;
        for (i, _) in model.inputs.iter().enumerate().filter(|(_, input)| input.joined) {
            inputs[i] += (time - self.row) / period * (next[i] - inputs[i]);
        }
        inputs
    }

    fn diffusion(&self, state: usize, time: f64) -> f64 {
        let at = || self.values(&self.x, time, &self.inputs_within_row(time));
        let constant = self.model.states[state].diffusion;
        self.model
            .system
            .as_ref()
            .map_or(constant, |system| system.diffusions[state].evaluate(&at()))
    }

    fn values(&self, x: &Vector, time: f64, &inputs: &Inputs) -> Values<'_> {
        let (states, parameters) = (std::array::from_fn(|i| x[i]), &self.parameters);
        Values { states, inputs, time, parameters, ..Values::default() }
    }

    /// Moves on from the row at `time` to the next.
    pub fn advance(&mut self, time: f64) -> Result<(), Breakdown> {
        let period = self.model.time.period;
        let brownian = self.brownian(period, false);
        if self.slow {
            match self.euler(time, &brownian) {
                Some(next) => return self.accept(next),
                None => self.slow = false,
            }
        }
        (self.row, self.steps_left) = (time, MOST_STEPS_A_ROW);
        self.ends = [self.inputs(time), self.inputs(time + period)];
        self.bisect(time, period, brownian, 0)
    }

    fn accept(&mut self, next: Vector) -> Result<(), Breakdown> {
        if !next[..MAX_STATES].iter().all(|&x| (x as f32).is_finite()) {
            return Err(Breakdown::Diverged);
        }
        self.x = next;
        Ok(())
    }

    fn brownian(&mut self, variance: f64, is_bridge: bool) -> Brownian {
        let generator = &mut self.generators[usize::from(is_bridge)];
        let mut increments = Brownian::default();
        for (increment, state) in increments.iter_mut().zip(&self.model.states) {
            if state.diffusion > 0.0 || self.model.system.is_some() {
                *increment = variance.sqrt() * f64::from(generator.normal());
            }
        }
        increments
    }

    /// `x + f h + σ ΔW` over a whole period, if each drift is slow in its own state and reads no
    /// other. Euler's steps feed any oscillation, however slow.
    fn euler(&self, time: f64, brownian: &Brownian) -> Option<Vector> {
        let (model, h) = (self.model, self.model.time.period);
        let [before, after] = [self.inputs(time), self.inputs(time + h)];
        let rates = rates(&before, &after, h);
        let drift = self.drift(&self.x, time, &before, &rates);
        let mut next = self.x;
        for (i, state) in model.states.iter().enumerate() {
            next[i] += h * drift[i] + state.diffusion * brownian[i];
            // Slopes are secants over as far as the state may move, so that a bend ahead is seen.
            let far = (h * drift[i]).abs() + state.diffusion * h.sqrt() + 1e-9 * self.x[i].abs();
            let far = far.max(1e-12).copysign(drift[i]);
            let lags = (0..model.lags.len()).filter(|&l| model.lags[l].of == Signal::State(i));
            for moved in lags.map(|l| MAX_STATES + l).chain([i]) {
                let mut x = self.x;
                x[moved] += far;
                let there = self.drift(&x, time, &before, &rates);
                let most = |j| if j == i { SLOW * far.abs() / h } else { 0.0 };
                (0..model.states.len())
                    .all(|j| (there[j] - drift[j]).abs() <= most(j))
                    .then_some(())?;
            }
        }
        for (l, lag) in model.lags.iter().enumerate() {
            let (now, slot) = (signal(lag.of, &next, &after), MAX_STATES + l);
            next[slot] = now + libm::exp(-h / lag.seconds) * (next[slot] - now);
        }
        Some(next)
    }

    /// Takes a step of `h` seconds if its two halves agree with it, and otherwise each half in
    /// turn. Their noises come from the Brownian bridge, so the path does not depend on the choice.
    fn bisect(&mut self, time: f64, h: f64, noise: Brownian, depth: u32) -> Result<(), Breakdown> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Breakdown::TooStiff)?;
        if self.model.system.is_none() || depth >= SHALLOWEST_FILTERED {
            let (end, is_accurate) = self.step(time, h, &noise);
            if is_accurate || depth == self.deepest {
                return self.accept(end);
            }
        }
        let bridge = self.brownian(h / 4.0, true);
        for (start, sign) in [(time, 1.0), (time + h / 2.0, -1.0)] {
            let half = std::array::from_fn(|i| noise[i] / 2.0 + sign * bridge[i]);
            self.bisect(start, h / 2.0, half, depth + 1)?;
        }
        Ok(())
    }

    /// The end of two half steps, and whether one whole step agrees with it.
    fn step(&self, time: f64, h: f64, noise: &Brownian) -> (Vector, bool) {
        let mut force = Brownian::default();
        for i in 0..self.model.states.len() {
            force[i] = self.diffusion(i, time) * noise[i] / h;
        }
        let whole = self.runge_kutta(&self.x, time, h, &force);
        let middle = self.runge_kutta(&self.x, time, h / 2.0, &force);
        let end = self.runge_kutta(&middle, time + h / 2.0, h / 2.0, &force);
        let agrees = |i: usize| {
            let moved = (middle[i] - self.x[i]).abs() + (end[i] - middle[i]).abs();
            let allowed = ACCURACY * moved + 1e-13 * self.x[i].abs() + 1e-40;
            (whole[i] - end[i]).abs() <= allowed && end[i].is_finite()
        };
        (end, self.slots().all(agrees))
    }

    /// The classical fourth-order step.
    fn runge_kutta(&self, x: &Vector, time: f64, h: f64, force: &Brownian) -> Vector {
        let inputs = [0.0, h / 2.0, h].map(|ahead| self.inputs_within_row(time + ahead));
        let rates = rates(&inputs[0], &inputs[2], h);
        let (mut next, mut trial) = (*x, *x);
        // In half steps: where a slope is taken, and how far along it the next trial lies.
        for (at, ahead, weight) in [(0, 1.0, 1.0), (1, 1.0, 2.0), (1, 2.0, 2.0), (2, 0.0, 1.0)] {
            let drift = self.drift(&trial, time + at as f64 * h / 2.0, &inputs[at], &rates);
            for i in self.slots() {
                let slope = drift[i] + if i < MAX_STATES { force[i] } else { 0.0 };
                next[i] += weight * h / 6.0 * slope;
                trial[i] = x[i] + ahead * h / 2.0 * slope;
            }
        }
        next
    }

    /// The entries of a [`Vector`] that the model uses.
    fn slots(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.model.states.len()).chain(MAX_STATES..MAX_STATES + self.model.lags.len())
    }

    /// Of the states and, as `(x − lag)/τ`, of the lags.
    fn drift(&self, x: &Vector, time: f64, inputs: &Inputs, rates: &Inputs) -> Vector {
        let mut at = Values { rates: *rates, ..self.values(x, time, inputs) };
        let mut drift = [0.0; _];
        for (l, lag) in self.model.lags.iter().enumerate() {
            at.lag_gaps[l] = x[MAX_STATES + l] - signal(lag.of, x, inputs);
            drift[MAX_STATES + l] = -at.lag_gaps[l] / lag.seconds;
        }
        for (i, state) in self.model.states.iter().enumerate() {
            drift[i] = state.drift.evaluate(&at);
        }
        drift
    }
}

fn signal(of: Signal, x: &Vector, inputs: &Inputs) -> f64 {
    match of {
        Signal::State(i) => x[i],
        Signal::Input(i) => inputs[i],
    }
}

fn rates(before: &Inputs, after: &Inputs, h: f64) -> Inputs {
    std::array::from_fn(|i| (after[i] - before[i]) / h)
}
