//! The motor, the reactor and the chain of `models/filter/`, simulated by code of their own: Heun's
//! method in four substeps. Steps jitter by half a second, and a tenth of the readings are lost.

use std::array::from_fn;
use std::fmt::Write;

use sdecert_core::model::Reading;
use sdecert_core::random::Generator;

/// Of `N` states and `U` inputs.
#[derive(Clone, Copy)]
pub struct Plant<const N: usize = 2, const U: usize = 1> {
    pub name: &'static str,
    /// The physical parameters, then the noise levels, as the model file has them.
    pub truth: &'static [(&'static str, f64)],
    heading: &'static str,
    drift: fn([f64; N], [f64; U]) -> [f64; N],
    diffusion: [f64; N],
    initial: [[f64; 2]; N],
    /// Each sensor's state, its noise, and the share of rows that have it.
    sensors: &'static [(usize, f64, f64)],
    /// The range of each input.
    input: [f64; 2],
}

pub const MOTOR: Plant = Plant {
    name: "motor",
    truth: &[
        ("R_inner", 0.2),
        ("R_outer", 0.5),
        ("C_housing", 400.0),
        ("winding.diffusion", 0.02),
        ("housing.noise", 0.05),
    ],
    heading: "time,housing,power",
    drift: |[winding, housing], [power]| {
        let flow = (winding - housing) / 0.2;
        [(power - flow) / 200.0, (flow - (housing - 295.0) / 0.5) / 400.0]
    },
    diffusion: [0.02, 0.0],
    initial: [[295.0, 2.0]; 2],
    sensors: &[(1, 0.05, 0.9)],
    input: [0.0, 60.0],
};

/// With these the motor gives the very same readings.
pub const MOTOR_MIRRORED: [f64; 5] = [1.0, 0.5, 80.0, 0.02, 0.05];

pub const REACTOR: Plant = Plant {
    name: "reactor",
    truth: &[
        ("stay", 60.0),
        ("rate", 0.015),
        ("slope", 0.06),
        ("heat", 40.0),
        ("tau", 20.0),
        ("T.diffusion", 0.05),
        ("T.noise", 0.1),
        ("c.diffusion", 0.002),
        ("c.noise", 0.01),
    ],
    heading: "time,T,c,jacket",
    drift: |[t, c], [jacket]| {
        let reacting = 0.015 * (0.06 * (t - 330.0)).exp() * c;
        [(330.0 - t) / 60.0 + 40.0 * reacting + (jacket - t) / 20.0, (1.0 - c) / 60.0 - reacting]
    },
    diffusion: [0.05, 0.002],
    initial: [[330.0, 3.0], [0.5, 0.1]],
    sensors: &[(0, 0.1, 0.9), (1, 0.01, 1.0 / 30.0)],
    input: [315.0, 335.0],
};

pub const CHAIN: Plant<6, 2> = Plant {
    name: "chain",
    truth: &[],
    heading: "time,T1,T3,T6,left,right",
    drift: |t, [left, right]| {
        let [a, b, c, d, e] = from_fn(|i| (t[i] - t[i + 1]) / [0.3, 0.4, 0.3, 0.4, 0.2][i]);
        let heat = [left - a, a - b, b - c - (t[2] - 20.0) / 0.5, c - d, d - e, e + right];
        from_fn(|i| heat[i] / [20.0, 100.0, 150.0, 200.0, 60.0, 10.0][i])
    },
    diffusion: [0.0, 0.0, 0.02, 0.0, 0.0, 0.0],
    initial: [[20.0, 2.0]; 6],
    sensors: &[(0, 0.05, 0.9), (2, 0.05, 0.9), (5, 0.05, 0.9)],
    input: [0.0, 20.0],
};

#[derive(Clone)]
pub struct Row<const N: usize = 2, const U: usize = 1> {
    pub milliseconds: u32,
    pub states: [f64; N],
    pub readings: Vec<Option<f64>>,
    pub inputs: [f64; U],
}

impl<const N: usize, const U: usize> Row<N, U> {
    /// With no sensor read.
    pub fn blind(&self) -> Reading {
        let input = |reading: Reading, i| reading.with_input(i, self.inputs[i] as f32);
        (0..U).fold(Reading::at(self.milliseconds), input)
    }

    pub fn reading(&self) -> Reading {
        let sensors = self.readings.iter().enumerate().filter_map(|(j, y)| Some((j, (*y)? as f32)));
        sensors.fold(self.blind(), |reading, (j, y)| reading.with_sensor(j, y))
    }
}

impl<const N: usize, const U: usize> Plant<N, U> {
    pub fn rows(&self, seed: u64) -> impl Iterator<Item = Row<N, U>> {
        self.rows_while(seed, |_| true)
    }

    /// The inputs stay at their lowest in the rows that are not `driven`.
    pub fn rows_while(
        &self,
        seed: u64,
        driven: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Row<N, U>> {
        let mut generator = Generator::new(seed);
        let mut x = self.initial.map(|[mean, sd]| mean + sd * f64::from(generator.normal()));
        let (mut milliseconds, mut levels) = (0u32, [f64::NAN; U]);
        (0..).map(move |index| {
            let [low, high] = self.input;
            for level in &mut levels {
                if level.is_nan() || generator.uniform() < 0.01 {
                    *level = low + (high - low) * f64::from(generator.uniform());
                }
            }
            let inputs = if driven(index) { levels } else { [low; U] };
            let read = |&(state, noise, share): &(usize, f64, f64)| {
                (f64::from(generator.uniform()) < share)
                    .then(|| x[state] + noise * f64::from(generator.normal()))
            };
            let row = Row {
                milliseconds,
                states: x,
                readings: self.sensors.iter().map(read).collect(),
                inputs,
            };
            let step = 500 + generator.below(1001) as u32;
            let h = f64::from(step) / 4000.0;
            for _ in 0..4 {
                let kick =
                    self.diffusion.map(|sigma| sigma * h.sqrt() * f64::from(generator.normal()));
                let first = (self.drift)(x, inputs);
                let second = (self.drift)(from_fn(|i| x[i] + h * first[i] + kick[i]), inputs);
                x = from_fn(|i| x[i] + h / 2.0 * (first[i] + second[i]) + kick[i]);
            }
            milliseconds = milliseconds.wrapping_add(step);
            row
        })
    }

    pub fn log(&self, seed: u64, rows: usize) -> String {
        let mut log = format!("{}\n", self.heading);
        for row in self.rows(seed).take(rows) {
            let cells: String = row
                .readings
                .iter()
                .map(|y| y.map_or(",".to_owned(), |y| format!(",{y:.5}")))
                .collect();
            let inputs = row.inputs.map(|input| format!("{input:.5}")).join(",");
            writeln!(log, "{:.3}{cells},{inputs}", f64::from(row.milliseconds) / 1e3).unwrap();
        }
        log
    }

    pub fn model(&self) -> String {
        crate::example(self.name)
    }

    /// The model with each guess too large or too small: 3 times, and a noise level's 10 times.
    pub fn guessed_wrong(&self, seed: u64) -> String {
        let mut generator = Generator::new(!seed);
        let wrong = |line: &str| {
            let Some((before, rest)) = line.split_once("guess = ") else {
                return format!("{line}\n");
            };
            let (guess, after) = rest.split_once(',').unwrap();
            let factor: f64 =
                if line.starts_with("noise") || line.starts_with("diffusion") { 10.0 } else { 3.0 };
            let guess =
                guess.parse::<f64>().unwrap() * factor.powi(generator.below(2) as i32 * 2 - 1);
            format!("{before}guess = {guess:?},{after}\n")
        };
        self.model().lines().map(wrong).collect()
    }

    /// The true parameters, or for the motor whichever of its two solutions is nearer to `found`.
    pub fn nearest_truth(&self, found: &[f64]) -> Vec<f64> {
        if self.name == "motor" && found[0] > 0.2f64.sqrt() {
            return MOTOR_MIRRORED.into();
        }
        self.truth.iter().map(|&(_, value)| value).collect()
    }

    /// Whether every physical parameter is within 20% of the truth.
    pub fn is_recovered(&self, found: &[f64]) -> bool {
        let ratios = found
            .iter()
            .zip(self.nearest_truth(found))
            .map(|(found, truth)| (found / truth).ln().abs());
        ratios.zip(self.truth).all(|(error, (name, _))| name.contains('.') || error <= 1.2f64.ln())
    }
}
