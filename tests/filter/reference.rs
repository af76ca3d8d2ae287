//! The device's filter against the f64 reference, on random nonlinear models.

use proptest::prelude::*;
use sdecert::reference::filter::{self as reference, System};
use sdecert_core::filter::Filter;
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::random::Generator;
use sdecert_tests::seeded;

use crate::compiled;

/// A pendulum whose damping is warmed by a third state, which is in a `unit` of its own.
#[derive(Debug, Clone, Copy)]
struct Pendulum {
    stiffness: f64,
    damping: f64,
    noise: f64,
    unit: f64,
}

impl Pendulum {
    fn file(self) -> String {
        let Self { stiffness, damping, noise, unit } = self;
        format!(
            r#"time = {{ column = "t", period = 0.1 }}
filter = {{}}
constants.unit = {unit:e}
parameters = {{ k = {{ guess = {stiffness} }}, c = {damping} }}
inputs = {{ torque = {{ between = "linear" }}, fan = {{}} }}
tables.probe = {{ x = [-100, 10, 100], y = [-50, 5, 95] }}
states.q = {{ drift = "v", noise = {noise}, initial = {{ mean = 0.5, sd = 0.3 }} }}
[states.v]
measured = false
drift = "torque - k*sin(q) - c*exp(-heat/unit/4)*v"
diffusion = {{ guess = 0.2, times = "sqrt(1 + v^2)" }}
initial = {{ mean = 0, sd = 1 }}
[states.heat]
measured = false
drift = "unit*v^2/10 - (1 + fan)*heat/2"
diffusion = {:e}
initial = {{ mean = 0, sd = {unit:e} }}
[sensors.warmth]
reads = "probe(heat/unit) + tanh(v)"
noise = {{ guess = 0.1, times = "1 + fan" }}"#,
            unit / 10.0
        )
    }
}

impl System for Pendulum {
    fn initial(&self) -> Vec<[f64; 2]> {
        vec![[0.5, 0.3], [0.0, 1.0], [0.0, self.unit]]
    }

    fn dynamics(&self, x: &[f64], u: &[f64]) -> Vec<[f64; 2]> {
        let friction = self.damping * (-x[2] / self.unit / 4.0).exp() * x[1];
        vec![
            [x[1], 0.0],
            [u[0] - self.stiffness * x[0].sin() - friction, 0.2 * x[1].hypot(1.0)],
            [self.unit * x[1] * x[1] / 10.0 - (1.0 + u[1]) * x[2] / 2.0, self.unit / 10.0],
        ]
    }

    fn sensors(&self, x: &[f64], u: &[f64]) -> Vec<[f64; 2]> {
        vec![[x[0], self.noise], [x[2] / self.unit / 2.0 + x[1].tanh(), 0.1 * (1.0 + u[1])]]
    }
}

fn pendulums() -> impl Strategy<Value = Pendulum> {
    (1.0..30.0, 0.2..3.0, -3.0..-1.0, -3..=6).prop_map(|(stiffness, damping, noise, unit)| {
        Pendulum { stiffness, damping, noise: 10f64.powf(noise), unit: 10f64.powi(unit) }
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn means_covariances_and_innovations_are_the_references(pendulum in pendulums(), seed: u64) {
        let mut device = Filter::new(compiled::<3>(&pendulum.file()), Clock::hertz(1000)).unwrap();
        let (mut exact, mut generator) = (reference::Filter::new(pendulum), Generator::new(seed));
        let (mut ticks, mut last) = (0, [0.0; 2]);
        device.push(&Reading::at(0).with_input(0, 0.0).with_input(1, 0.0));
        for _ in 0..100 {
            let step = [0, 10, 100, 100, 250][generator.below(5) as usize];
            let inputs = [generator.normal(), generator.uniform()].map(f64::from);
            let joined = |share: f64| vec![last[0] + share * (inputs[0] - last[0]), last[1]];
            prop_assert!(exact.predict(f64::from(step) / 1e3, joined));
            (ticks, last) = (ticks + step, inputs);

            let mut reading = Reading::at(ticks).with_input(0, inputs[0] as f32).with_input(1, inputs[1] as f32);
            let mut innovations = [None; 2];
            for sensor in 0..2 {
                if generator.uniform() < 0.7 {
                    let [expected, noise] = pendulum.sensors(exact.mean(), &inputs)[sensor];
                    let outlier = if generator.uniform() < 0.03 { 100.0 } else { 2.0 };
                    let value = (expected + outlier * noise * f64::from(generator.normal())) as f32;
                    innovations[sensor] = Some(exact.correct(sensor, value.into(), &inputs));
                    reading = reading.with_sensor(sensor, value);
                }
            }
            let update = device.push(&reading);
            for (sensor, expected) in innovations.into_iter().enumerate() {
                let found = update.innovation(sensor).map(|e| [e.value, e.deviation].map(f64::from));
                prop_assert_eq!(found.is_some(), expected.is_some());
                if let Some(([error, deviation], [exactly, scale])) = found.zip(expected) {
                    prop_assert!((error - exactly).abs() < 0.01 * scale && (deviation / scale - 1.0).abs() < 1e-3);
                }
            }
            let (factor, scale) = (device.factor(), [0, 1, 2].map(|i| exact.covariance(i, i).sqrt()));
            for i in 0..3 {
                prop_assert!((f64::from(device.mean()[i]) - exact.mean()[i]).abs() < 0.01 * scale[i]);
                for j in 0..3 {
                    let covariance: f64 = (0..3).map(|k| f64::from(factor[i][k] * factor[j][k])).sum();
                    prop_assert!((covariance - exact.covariance(i, j)).abs() < 1e-3 * scale[i] * scale[j]);
                }
            }
        }
    }
}
