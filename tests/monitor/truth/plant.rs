//! Draws a plant, and writes its model file and its log as a user would.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Steps {
    Even,
    /// From 0.6 to 1.4 periods.
    Jittered,
    /// Stretches of quick readings, and now and then a gap.
    Bursts,
}

#[derive(Debug, Clone, Copy)]
pub struct Signal {
    /// In tolerances.
    pub offset: f64,
    pub has_origin: bool,
}

#[derive(Debug, Clone)]
pub struct Plant {
    pub tolerance: f64,
    pub period: f64,
    pub horizon: u32,
    pub state: Signal,
    pub input: Signal,
    /// The sensor's steps to a tolerance.
    pub resolution: f64,
    pub steps: Steps,
    pub rows: u32,
    pub seed: u64,
}

pub fn plants() -> impl Strategy<Value = Plant> {
    // An f32's step is a tolerance at about 10⁷, so the decades below that get more cases.
    let offsets = select(&[0.0, 1e3, 1e5, 1e6, -2e6, 3e6, 6e6, 1e7, 1e8, 1e9]);
    let signal =
        (offsets, any::<bool>()).prop_map(|(offset, has_origin)| Signal { offset, has_origin });
    let settings = (select(&[0.003, 0.05, 0.1, 2.0]), select(&[0.1, 1.0, 7.0]), 1..=5u32);
    let steps = select(&[Steps::Even, Steps::Jittered, Steps::Bursts]);
    let log = (select(&[1.0, 4.0, 1000.0]), steps, select(&[200, 1200]), 0..1u64 << 53);
    (settings, [signal.clone(), signal], log).prop_map(
        |((tolerance, period, horizon), [state, input], (resolution, steps, rows, seed))| Plant {
            tolerance,
            period,
            horizon,
            state,
            input,
            resolution,
            steps,
            rows,
            seed,
        },
    )
}

impl Plant {
    /// The value about which a signal moves, as it is written.
    pub fn level(&self, signal: Signal) -> String {
        format!("{:.3}", signal.offset * self.tolerance)
    }

    /// `gain` and `loss` are to be learned, and the values are for `reconstruct`.
    pub fn model(&self) -> String {
        let Self { tolerance, period, horizon, .. } = self;
        let [x, u] = [self.state, self.input].map(|signal| self.level(signal));
        let origin = |signal: Signal| match signal.has_origin {
            true => format!("origin = {}", self.level(signal)),
            false => String::new(),
        };
        let (x_origin, u_origin) = (origin(self.state), origin(self.input));
        let (gain, loss, noise) = (GAIN / period, LOSS / period, self.noise() * tolerance);
        let diffusion = noise / period.sqrt();
        format!(
            "time = {{ column = 't', period = {period:?} }}
             forecast = {{ horizon = {horizon}, reservoir = 96, audit = 96 }}
             reconstruct = {{ steps = 200, wakes = 40 }}
             parameters = {{ gain = {gain:?}, loss = {loss:?} }}
             [inputs.u]
             {u_origin}
             [states.x]
             drift = 'gain*(u - ({u})) + loss*(({x}) - x)'
             tolerance = {tolerance:?}
             diffusion = {diffusion:?}
             noise = {noise:?}
             initial = {{ mean = {x}, sd = {tolerance:?} }}
             {x_origin}"
        )
    }

    pub fn log(&self) -> String {
        let mut bits = self.seed;
        // Knuth's linear congruential generator.
        let mut uniform = move || {
            bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (bits >> 11) as f64 / (1u64 << 53) as f64
        };
        let cell = |signal: Signal, value: f64, resolution: f64| {
            let quantised = (value * resolution).round() / resolution;
            format!("{:.6}", (signal.offset + quantised) * self.tolerance)
        };
        let (mut log, mut periods, mut x, mut u) = ("t,x,u\n".to_owned(), 0.0, 0.0, 0.0);
        for row in 0..self.rows {
            if row % 7 == 0 {
                u = 8.0 * uniform() - 4.0;
            }
            let (reading, input) =
                (cell(self.state, x, self.resolution), cell(self.input, u, 100.0));
            writeln!(log, "{:.4},{reading},{input}", periods * self.period).unwrap();
            let step = match self.steps {
                Steps::Jittered => (12.0 + 16.0 * uniform()).round() / 20.0,
                Steps::Bursts if row % 97 == 96 => 3.0,
                Steps::Bursts if row / 30 % 3 == 2 => 0.25,
                _ => 1.0,
            };
            let normal = 2.0 * (uniform() + uniform() + uniform() - 1.5);
            x += (GAIN * u - LOSS * x) * step + self.noise() * step.sqrt() * normal;
            periods += step;
        }
        log
    }

    /// In tolerances, for one period: about one window in seven is a miss.
    fn noise(&self) -> f64 {
        0.65 / f64::from(self.horizon).sqrt()
    }
}

/// For one period.
const GAIN: f64 = 0.4;
const LOSS: f64 = 0.02;
