//! The motor and the reactor of `models/filter/`, simulated by code of their own: Heun's method in
//! four substeps. Steps jitter by half a second, and a tenth of the readings are lost.

use std::fmt::Write;

use sdecert_core::model::Reading;
use sdecert_core::random::Generator;

pub struct Plant {
    pub name: &'static str,
    /// The physical parameters, then the noise levels, as the model file has them.
    pub truth: &'static [(&'static str, f64)],
    heading: &'static str,
    drift: fn([f64; 2], f64) -> [f64; 2],
    diffusion: [f64; 2],
    initial: [[f64; 2]; 2],
    /// Each sensor's state, its noise, and the share of rows that have it.
    sensors: &'static [(usize, f64, f64)],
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
    drift: |[winding, housing], power| {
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
    drift: |[t, c], jacket| {
        let reacting = 0.015 * (0.06 * (t - 330.0)).exp() * c;
        [(330.0 - t) / 60.0 + 40.0 * reacting + (jacket - t) / 20.0, (1.0 - c) / 60.0 - reacting]
    },
    diffusion: [0.05, 0.002],
    initial: [[330.0, 3.0], [0.5, 0.1]],
    sensors: &[(0, 0.1, 0.9), (1, 0.01, 1.0 / 30.0)],
    input: [315.0, 335.0],
};

pub struct Row {
    pub milliseconds: u32,
    pub states: [f64; 2],
    pub readings: Vec<Option<f64>>,
    pub input: f64,
}

impl Row {
    pub fn reading(&self) -> Reading {
        let sensors = self.readings.iter().enumerate().filter_map(|(j, y)| Some((j, (*y)? as f32)));
        sensors.fold(
            Reading::at(self.milliseconds).with_input(0, self.input as f32),
            |reading, (j, y)| reading.with_sensor(j, y),
        )
    }
}

impl Plant {
    pub fn rows(&self, seed: u64) -> impl Iterator<Item = Row> {
        let mut generator = Generator::new(seed);
        let mut x = self.initial.map(|[mean, sd]| mean + sd * f64::from(generator.normal()));
        let (mut milliseconds, mut input) = (0u32, f64::NAN);
        std::iter::repeat_with(move || {
            if input.is_nan() || generator.uniform() < 0.01 {
                input = self.input[0]
                    + (self.input[1] - self.input[0]) * f64::from(generator.uniform());
            }
            let read = |&(state, noise, share): &(usize, f64, f64)| {
                (f64::from(generator.uniform()) < share)
                    .then(|| x[state] + noise * f64::from(generator.normal()))
            };
            let row = Row {
                milliseconds,
                states: x,
                readings: self.sensors.iter().map(read).collect(),
                input,
            };
            let step = 500 + generator.below(1001) as u32;
            let h = f64::from(step) / 4000.0;
            for _ in 0..4 {
                let kick =
                    self.diffusion.map(|sigma| sigma * h.sqrt() * f64::from(generator.normal()));
                let first = (self.drift)(x, input);
                let second = (self.drift)([0, 1].map(|i| x[i] + h * first[i] + kick[i]), input);
                x = [0, 1].map(|i| x[i] + h / 2.0 * (first[i] + second[i]) + kick[i]);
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
            writeln!(log, "{:.3}{cells},{:.5}", f64::from(row.milliseconds) / 1e3, row.input)
                .unwrap();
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
