//! On a linear model, the Riccati fit is the Rauch-Tung-Striebel smoother.

use nalgebra::{Matrix2, Vector2};
use sdecert_core::model::{Point, Signal};
use sdecert_core::random::Generator;
use sdecert_core::reconstruct::{Channel, Plan, Schedule, Window};
use sdecert_core::sde::{OrnsteinUhlenbeck, Sde};

use crate::support::*;

/// A mean and a covariance.
type Normal = (Vector2<f64>, Matrix2<f64>);

/// `x' = slope x + push(step) + N(0, noise)`, read through `rows` with noise of `variance`.
struct Linear<'a> {
    slope: Matrix2<f64>,
    push: &'a dyn Fn(usize) -> Vector2<f64>,
    noise: Matrix2<f64>,
    start: Normal,
    rows: &'a [Vector2<f64>],
    variance: f64,
}

impl Linear<'_> {
    /// The textbook filter and smoother: the moments, and minus the log evidence without its
    /// constant.
    fn smooth(&self, steps: usize, readings: &Readings) -> (Vec<Normal>, f64) {
        let predict = |step, (mean, covariance): Normal| {
            let spread = self.slope * covariance * self.slope.transpose() + self.noise;
            (self.slope * mean + (self.push)(step), spread)
        };
        let ((mut mean, mut covariance), mut laws, mut energy) = (self.start, Vec::new(), 0.0);
        for step in 0..steps {
            let here = readings.iter().filter(|(at, _)| *at == step);
            for (row, value) in here.flat_map(|(_, values)| self.rows.iter().zip(values)) {
                let Some(value) = value else { continue };
                let total = row.dot(&(covariance * row)) + self.variance;
                let (gain, surprise) = (covariance * row / total, value - row.dot(&mean));
                energy += (surprise * surprise / total + (total / self.variance).ln()) / 2.0;
                (mean, covariance) =
                    (mean + gain * surprise, covariance - gain * gain.transpose() * total);
            }
            laws.push((mean, covariance));
            (mean, covariance) = predict(step, (mean, covariance));
        }
        for step in (0..steps - 1).rev() {
            let ((mean, covariance), ahead, next) =
                (laws[step], predict(step, laws[step]), laws[step + 1]);
            let gain = covariance * self.slope.transpose() * ahead.1.try_inverse().unwrap();
            laws[step] = (
                mean + gain * (next.0 - ahead.0),
                covariance + gain * (next.1 - ahead.1) * gain.transpose(),
            );
        }
        (laws, energy)
    }

    fn assert_equals<S>(&self, window: &mut Window<S, Vec<f32>>, readings: &Readings) {
        supply(window, readings);
        let (laws, energy) = self.smooth(window.plan().steps() as usize, readings);
        assert_close(window.fit().unwrap().free_energy, energy, 2e-3);
        let path = window.path().unwrap();
        for (step, (mean, covariance)) in (0..).zip(laws) {
            for i in 0..window.plan().state_count() {
                let size = covariance[(i, i)].sqrt();
                assert_close(path.mean(step, i).unwrap(), mean[i], 1e-3 * size);
                assert_close(path.deviation(step, i).unwrap(), size, 1e-3 * size);
            }
        }
    }
}

fn walk(rate: f64, period: f64, diffusion: f64, deviation: f64, variance: f64) -> Linear<'static> {
    const FIRST: [Vector2<f64>; 1] = [Vector2::new(1.0, 0.0)];
    Linear {
        slope: Matrix2::identity() * (1.0 - rate * period),
        push: &|_| Vector2::zeros(),
        noise: Matrix2::identity() * diffusion * diffusion * period,
        start: (Vector2::zeros(), Matrix2::identity() * deviation * deviation),
        rows: &FIRST,
        variance,
    }
}

fn plan(period: f32, steps: u32) -> Plan {
    Plan::new(period, steps, 60).with_schedule(Schedule::Supplied)
}

#[test]
fn ornstein_uhlenbeck_is_smoothed_exactly() {
    let case = &sdecert_tests::golden("sde")["ou"];
    let values = items(&case["y"]).iter().map(|row| vec![Some(number(&row[0]))]);
    let readings = numbers(&case["k"]).into_iter().map(|step| step as usize).zip(values).collect();
    let model = walk(2.0, 0.02, 0.1f64.sqrt(), 0.025f64.sqrt(), 0.04);
    let (laws, energy) = model.smooth(120, &readings);
    assert_close(energy, number(&case["rts_free_energy"]), 1e-10);
    for (step, (mean, covariance)) in laws.iter().enumerate() {
        assert_close(mean[0], number(&case["rts_mean"][step]), 1e-12);
        assert_close(covariance[0], number(&case["rts_var"][step]), 1e-12);
    }
    let plan = plan(0.02, 120).with_state(0.0, 0.025f32.sqrt());
    let plan = plan.with_channel(Channel::state(0, 0.2).within(1.0));
    model.assert_equals(
        &mut open(OrnsteinUhlenbeck::new(2.0, 0.0, 0.1f32.sqrt()), plan, 0),
        &readings,
    );
}

#[test]
fn a_sharp_reading_of_a_vague_state_keeps_its_variance() {
    let plan =
        plan(1.0, 10).with_state(0.0, 100.0).with_channel(Channel::state(0, 0.01).within(1.0));
    let readings = [0, 1, 5].map(|step| (step, vec![Some(step as f64)])).into();
    let mut window = open(OrnsteinUhlenbeck::new(0.0, 0.0, 100.0), plan, 0);
    walk(0.0, 1.0, 100.0, 100.0, 1e-4).assert_equals(&mut window, &readings);
}

/// A spring whose position has no noise, pushed by an input, its rate and lag, and the time.
struct Spring;

impl Sde<2> for Spring {
    fn drift(&self, state: usize, at: &Point, time: f32) -> f32 {
        let push = at.input(0) + 0.1 * at.rate(0) + 2.0 * at.lag_gap(0) + 0.5 * time;
        if state == 0 { at.state(1) } else { push - 4.0 * at.state(0) - 0.3 * at.state(1) }
    }

    fn diffusion(&self) -> [f32; 2] {
        [0.0, 0.5]
    }

    fn degree(&self, _: usize) -> Option<u8> {
        Some(1)
    }
}

const PERIOD: f64 = 0.1;

fn input(step: usize) -> f64 {
    (step as f64 / 5.0).sin()
}

fn spring(rows: &[Vector2<f64>]) -> Linear<'_> {
    fn push(step: usize) -> Vector2<f64> {
        let keep = (-PERIOD / 0.7).exp();
        let lag = (1..=step).fold(input(0), |lag, k| input(k) + keep * (lag - input(k)));
        let rate = (input(step + 1) - input(step)) / PERIOD;
        let force =
            input(step) + 0.1 * rate + 2.0 * (lag - input(step)) + 0.5 * PERIOD * step as f64;
        Vector2::new(0.0, PERIOD * force)
    }
    Linear {
        slope: Matrix2::identity() + Matrix2::new(0.0, 1.0, -4.0, -0.3) * PERIOD,
        push: &push,
        noise: Matrix2::new(0.0, 0.0, 0.0, 0.25 * PERIOD),
        start: (Vector2::new(1.0, -2.0), Matrix2::new(0.25, 0.0, 0.0, 1.0)),
        rows,
        variance: 0.01,
    }
}

fn spring_window(rows: &[Vector2<f64>]) -> Window<Spring, Vec<f32>> {
    let plan = plan(PERIOD as f32, 51).with_state(1.0, 0.5).with_state(-2.0, 1.0);
    let plan =
        rows.iter().fold(plan.with_inputs(1).with_lag(Signal::Input(0), 0.7), |plan, row| {
            plan.with_channel(Channel::weighted(&[row[0] as f32, row[1] as f32], 0.1).within(1.0))
        });
    let mut window = open(Spring, plan, 0);
    (0..51).for_each(|step| window.push_inputs(&[input(step) as f32]).unwrap());
    window
}

#[test]
fn uneven_partial_readings_through_a_general_matrix_are_smoothed_exactly() {
    let rows = [Vector2::new(1.0, 0.5), Vector2::new(-0.2, 2.0)];
    // At 0, 0.1 and 5 s. The middle reading has one channel of the two.
    let readings = vec![
        (0, vec![Some(0.3), Some(-3.0)]),
        (1, vec![None, Some(-4.0)]),
        (50, vec![Some(1.0), Some(0.5)]),
    ];
    spring(&rows).assert_equals(&mut spring_window(&rows), &readings);
}

#[test]
fn a_hidden_state_is_smoothed_exactly_and_draws_follow_the_law() {
    let rows = [Vector2::new(1.0, 0.0)];
    let readings = [3, 9, 9, 20, 34, 47].map(|step| (step, vec![Some(input(3 * step))])).into();
    let mut window = spring_window(&rows);
    spring(&rows).assert_equals(&mut window, &readings);

    let (path, mut generator) = (window.path().unwrap(), Generator::new(5));
    let (mut sum, mut square) = (0.0, 0.0);
    for _ in 0..500 {
        let mut before: Option<[f32; 2]> = None;
        let visit = |step, x: &[f32]| {
            if let Some([position, velocity]) = before.replace([x[0], x[1]]) {
                assert_close(x[0], f64::from(position) + PERIOD * f64::from(velocity), 1e-4);
            }
            if step == 27 {
                let white =
                    f64::from((x[1] - path.mean(27, 1).unwrap()) / path.deviation(27, 1).unwrap());
                (sum, square) = (sum + white / 500.0, square + white * white / 500.0);
            }
        };
        path.draw(&mut generator, visit).unwrap();
    }
    assert_close(sum, 0.0, 0.15);
    assert_close(square, 1.0, 0.2);
}
