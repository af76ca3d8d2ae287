//! The filter on linear models, where the answer is known, and on readings that no sensor gives.

use nalgebra::{Matrix2, Matrix4, SMatrix, Vector2, Vector4, matrix};
use proptest::prelude::*;
use sdecert_core::filter::{Filter, Restart};
use sdecert_core::forecast::{Clock, SetupError};
use sdecert_core::learn::AdaptiveFilter;
use sdecert_core::math::Scalar;
use sdecert_core::model::Reading;
use sdecert_core::random::Generator;
use sdecert_core::system::{Arguments, Initial, System};
use sdecert_tests::seeded;

use crate::compiled;
use crate::plants::{MOTOR, REACTOR};

const SPRING: &str = r#"
time = { column = "time", period = 0.1 }
filter = {}
inputs = { force = {}, floor = { between = "linear" } }
states.x = { drift = "v", noise = 0.05, diffusion = 0.02, initial = { mean = 0.5, sd = 1 } }
states.v = { drift = "force - 9*(x - floor) - 0.8*v", measured = false, diffusion = 0.4, initial = { mean = 0, sd = 2 } }
sensors.mixed = { reads = "v - 2*x + force", noise = 0.2 }
"#;

/// Kalman's filter for the spring, with the exact discretisation (Van Loan 1978).
struct Exact {
    mean: Vector2<f64>,
    covariance: Matrix2<f64>,
}

/// `[A B; 0 C]`.
fn joined([a, b, c]: [Matrix2<f64>; 3]) -> Matrix4<f64> {
    Matrix4::from_fn(|i, j| [[a, b], [Matrix2::zeros(), c]][i / 2][j / 2][(i % 2, j % 2)])
}

impl Exact {
    fn predict(&mut self, seconds: f64, force: f64, [floor, next]: [f64; 2]) {
        let (a, q) = (matrix![0.0, 1.0; -9.0, -0.8], matrix![0.02 * 0.02, 0.0; 0.0, 0.4 * 0.4]);
        let blocks = (joined([-a, q, a.transpose()]) * seconds).exp();
        let transition = blocks.fixed_view::<2, 2>(2, 2).transpose();
        self.covariance = transition
            * (self.covariance * transition.transpose() + blocks.fixed_view::<2, 2>(0, 2));
        // The push on the mass and its rate are two further states.
        let pushed = joined([a, matrix![0.0, 0.0; 1.0, 0.0], matrix![0.0, 1.0; 0.0, 0.0]]);
        let start = Vector4::new(
            self.mean.x,
            self.mean.y,
            force + 9.0 * floor,
            9.0 * (next - floor) / seconds,
        );
        self.mean = ((pushed * seconds).exp() * start).xy();
    }

    fn correct(&mut self, h: Vector2<f64>, reading: f64, noise: f64) {
        let gain = self.covariance * h / (h.dot(&(self.covariance * h)) + noise * noise);
        self.mean += gain * (reading - h.dot(&self.mean));
        self.covariance -= gain * h.transpose() * self.covariance;
    }
}

#[test]
fn on_a_linear_model_it_is_kalmans_filter_at_uneven_steps_and_with_sensors_missing() {
    // The noise is integrated to second order. So if the integrator makes the whole difference,
    // steps of half the length leave a quarter of it.
    let errors =
        [8, 4, 2, 1].map(|scale| distance_from_kalman([1, 1, 2, 3, 3, 4].map(|ms| ms * scale)));
    assert!(errors.is_sorted_by(|long, short| *short < long / 3.5), "{errors:?}");
    // The figures of the manual, for steps of up to 0.1 and 2.7 radians.
    let longest = distance_from_kalman([1, 20, 100, 100, 170, 900]);
    assert!(errors[0] < 0.002 && longest < 0.05, "{errors:?} {longest}");
}

/// The largest difference of a mean or a covariance, with each state in units of its deviation.
fn distance_from_kalman(milliseconds: [u32; 6]) -> f64 {
    let mut largest = 0.0f64;
    let mut filter = Filter::new(compiled::<2>(SPRING), Clock::hertz(1000)).unwrap();
    let mut exact = Exact { mean: Vector2::new(0.5, 0.0), covariance: matrix![1.0, 0.0; 0.0, 4.0] };
    let (mut generator, mut ticks, mut inputs) = (Generator::new(3), u32::MAX - 5000, [0.0f32; 2]);
    filter.push(&Reading::at(ticks).with_input(0, 0.0).with_input(1, 0.0));
    for _ in 0..2000 {
        let step = milliseconds[generator.below(6) as usize];
        let next = [generator.normal(), 0.1 * generator.normal()];
        exact.predict(f64::from(step) / 1e3, inputs[0].into(), [inputs[1].into(), next[1].into()]);
        (ticks, inputs) = (ticks.wrapping_add(step), next);
        let mut reading = Reading::at(ticks).with_input(0, inputs[0]).with_input(1, inputs[1]);
        let sensors =
            [(Vector2::new(1.0, 0.0), 0.0, 0.05), (Vector2::new(-2.0, 1.0), inputs[0].into(), 0.2)];
        for (sensor, (h, offset, noise)) in sensors.into_iter().enumerate() {
            // Within the gate, beyond which it is no Kalman filter.
            let spread = (h.dot(&(exact.covariance * h)) + noise * noise).sqrt();
            let value =
                h.dot(&exact.mean) + spread * f64::from(generator.normal().clamp(-3.0, 3.0));
            if generator.uniform() < 0.6 {
                exact.correct(h, value, noise);
                reading = reading.with_sensor(sensor, (value + offset) as f32);
            }
        }
        assert_eq!(filter.push(&reading).restart(), None);
        let factor = Matrix2::from(filter.factor()).transpose().map(f64::from);
        let scale = exact.covariance.diagonal().map(f64::sqrt);
        let shift =
            (Vector2::from(filter.mean()).map(f64::from) - exact.mean).component_div(&scale);
        let change = (factor * factor.transpose() - exact.covariance)
            .component_div(&(scale * scale.transpose()));
        assert!((shift.sum() + change.sum()).is_finite());
        largest = largest.max(shift.amax()).max(change.amax());
    }
    largest
}

/// A position in micrometres with a sensor far sharper than its start, and a speed in kilometres a
/// second that has no noise of its own until an acceleration gives it some.
struct Stage;

impl System<3> for Stage {
    fn period(&self) -> f32 {
        0.001
    }
    fn initial(&self) -> [Initial; 3] {
        [Initial::new(0.0, 1e4), Initial::new(0.0, 1e-6), Initial::new(0.0, 0.1)]
    }
    fn drift<S: Scalar>(&self, at: &Arguments<S, 3>) -> [S; 3] {
        let [_, speed, acceleration] = at.states();
        [speed * 1e9, acceleration * 1e-3, S::from(0.0)]
    }
    fn diffusion(&self, _: &Arguments<f32, 3>) -> [f32; 3] {
        [0.0, 0.0, 0.01]
    }
    fn reads<S: Scalar>(&self, _: usize, at: &Arguments<S, 3>) -> S {
        at.states()[0]
    }
    fn noise(&self, _: usize, _: &Arguments<f32, 3>) -> f32 {
        1e-4
    }
}

#[test]
fn over_ten_million_sharp_readings_in_mixed_units_the_covariance_stays_positive() {
    let mut filter = Filter::new(Stage, Clock::hertz(1000)).unwrap();
    let (mut generator, mut settled) = (Generator::new(1), [0.0; 3]);
    for tick in 0..10_000_000 {
        filter.push(&Reading::at(tick).with_sensor(0, 1e-4 * generator.normal().clamp(-3.0, 3.0)));
        if tick == 1000 {
            settled = filter.deviations();
        }
        if tick % 10_000 == 1 {
            let factor = SMatrix::<f64, 3, 3>::from(filter.factor().map(|row| row.map(f64::from)));
            let unit = SMatrix::<f64, 3, 3>::from_columns(
                &[0, 1, 2].map(|i| factor.column(i).normalize()),
            );
            assert!(unit.determinant() > 1e-12, "the correlations are singular at {tick}");
        }
    }
    assert_eq!(filter.restarts(), 0);
    assert!((0.5e-4..=1e-4).contains(&settled[0]), "{settled:?}");
    for (end, settled) in filter.deviations().into_iter().zip(settled) {
        assert!((end / settled - 1.0).abs() < 1e-3, "{end} against {settled}");
    }
}

#[test]
fn a_lone_outlier_is_all_but_ignored_and_a_jump_is_followed() {
    let walk = "time = { column = 't', period = 1 }\nfilter = {}\n\
                states.x = { diffusion = 0.01, noise = 0.05, initial = { mean = 0, sd = 1 } }";
    let mut filter = Filter::new(compiled::<1>(walk), Clock::hertz(1)).unwrap();
    let mut push = |tick, value| {
        filter.push(&Reading::at(tick).with_sensor(0, value));
        filter.mean()[0]
    };
    (0..100).for_each(|tick| assert_eq!(push(tick, 0.0), 0.0));
    for (tick, wild) in [(100, 5.0), (102, 1e9), (104, f32::MAX)] {
        assert!(push(tick, wild).abs() < 0.005, "{wild}");
        push(tick + 1, 0.0);
    }
    assert!((110..140).map(|tick| push(tick, 5.0)).last().unwrap() > 4.9);
}

#[test]
fn a_restart_keeps_the_parameters_and_says_why() {
    let mut filter = Filter::new(compiled::<2>(&MOTOR.model()), Clock::hertz(1000)).unwrap();
    let (parameters, at) =
        ([0.3, 0.6, 300.0, 0.02, 0.05], |seconds: u32| Reading::at(1000 * seconds));
    filter.set_parameters(&parameters).unwrap();
    assert_eq!(filter.set_parameters(&parameters[1..]), Err(SetupError::Setting("parameters")));
    assert!(filter.push(&at(9).with_sensor(0, 400.0)).is_waiting());
    filter.push(&at(10).with_sensor(0, 299.0).with_input(0, 5.0));
    let warm = filter.mean();
    assert!((warm[1] - 299.0).abs() < 0.01);

    assert_eq!(filter.push(&at(100_000)).restart(), Some(Restart::Gap));
    assert_eq!((filter.mean(), filter.deviations()), (warm, [2.0; 2]));
    assert_eq!(filter.push(&at(50)).restart(), Some(Restart::ClockReset));
    assert_eq!((filter.mean(), filter.parameters()), ([295.0; 2], &parameters[..]));
    assert_eq!(filter.push(&at(51).with_input(0, 1e30)).restart(), None);
    assert_eq!(filter.push(&at(52).with_input(0, 0.0)).restart(), Some(Restart::Diverged));
    filter.set_parameters(&[1e-6, 0.6, 300.0, 0.02, 0.05]).unwrap();
    assert_eq!(filter.push(&at(53)).restart(), Some(Restart::Stiff));
    filter.interrupt();
    assert_eq!((filter.push(&at(53)).restart(), filter.restarts()), (Some(Restart::Gap), 5));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_the_readings_every_estimate_is_finite(
        rows in prop::collection::vec((any::<u32>(), prop::array::uniform3(prop::num::f32::ANY), any::<u8>()), 1..60),
    ) {
        let mut learner = AdaptiveFilter::new(compiled::<2>(&REACTOR.model()), Clock::hertz(1000)).unwrap();
        for ((ticks, wild, choice), sane) in rows.into_iter().zip(REACTOR.rows(1)) {
            let pick = |bit: usize, sane: f64| if choice >> (2 * bit) & 3 == 0 { wild[bit] } else { sane as f32 };
            let reading = Reading::at(if choice >> 6 == 0 { ticks } else { sane.milliseconds });
            let reading = reading.with_sensor(0, pick(0, sane.states[0])).with_sensor(1, pick(1, sane.states[1]));
            let update = learner.push(&reading.with_input(0, pick(2, sane.inputs[0])));
            let (filter, coordinates) = (learner.filter(), (0..9).map(|i| learner.coordinate(i).unwrap()));
            let innovations = (0..2).filter_map(|j| update.innovation(j)).flat_map(|e| [e.value, e.deviation]);
            let mut numbers = [filter.mean(), filter.deviations()].concat();
            numbers.extend(innovations.chain(coordinates.flat_map(|w| [w.mean, w.deviation])));
            prop_assert!(numbers.iter().chain(filter.parameters()).all(|x| x.is_finite()), "{numbers:?}");
        }
    }
}
