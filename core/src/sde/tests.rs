//! Euler-Maruyama's orders of convergence, and the known faults of filters and simulators.

use crate::gaussian::Gaussian;
use crate::model::{Point, Signal};
use crate::random::Generator;
use crate::sde::{DoubleWell, OrnsteinUhlenbeck, Pendulum, Propagator, Sde, SdeError, Simulator};
use crate::testing::assert_close;

fn walk(diffusion: f32) -> OrnsteinUhlenbeck {
    OrnsteinUhlenbeck::new(0.0, 0.0, diffusion)
}

fn filter(diffusion: f32, mean: f32, deviation: f32) -> Propagator<OrnsteinUhlenbeck, 1> {
    Propagator::new(walk(diffusion), &Gaussian::isotropic([mean], deviation).unwrap()).unwrap()
}

fn variance(filter: &Propagator<OrnsteinUhlenbeck, 1>) -> f32 {
    filter.moments().covariance[0][0]
}

#[track_caller]
fn assert_first_order(error_with: impl Fn(u32) -> f64) {
    for pair in [16, 32, 64].map(error_with).windows(2) {
        assert_close((pair[0] / pair[1]).log2(), 1.0, 0.1);
    }
}

/// With constant diffusion the strong order is 1, not the general 1/2.
#[test]
fn paths_converge_to_the_exact_ones_with_order_one() {
    assert_first_order(|steps| {
        let (dt, mut generator, mut square) = (1.0 / f64::from(steps), Generator::new(1), 0.0);
        // The exact step's noise, and how it varies with the Brownian increment.
        let (fade, shared) = ((-2.0 * dt).exp(), -(-2.0 * dt).exp_m1() / 2.0);
        let own = (-(-4.0 * dt).exp_m1() / 4.0 - shared * shared / dt).sqrt();
        for _ in 0..4000 {
            let mut path = Simulator::new(OrnsteinUhlenbeck::new(2.0, 0.0, 1.0), [0.0]).unwrap();
            let mut exact = 0.0;
            for _ in 0..steps {
                let brownian = dt.sqrt() * f64::from(generator.normal());
                exact = fade * exact + shared / dt * brownian + own * f64::from(generator.normal());
                path.step_with(dt as f32, &[brownian as f32]).unwrap();
            }
            square += (f64::from(path.state()[0]) - exact).powi(2);
        }
        square.sqrt()
    });
}

#[test]
fn moments_converge_to_the_exact_ones_with_order_one() {
    let at_one = |steps: u32| {
        let model = OrnsteinUhlenbeck::new(2.0, 0.0, 1.0);
        let mut law = Propagator::new(model, &Gaussian::point([1.0]).unwrap()).unwrap();
        (0..steps).for_each(|_| law.step(1.0 / steps as f32).unwrap());
        (f64::from(law.moments().mean[0]), f64::from(variance(&law)))
    };
    assert_first_order(|steps| (at_one(steps).0 - (-2f64).exp()).abs());
    assert_first_order(|steps| (at_one(steps).1 + (-4f64).exp_m1() / 4.0).abs());
}

#[test]
fn the_noise_does_not_depend_on_the_step() {
    let mut generator = Generator::new(2);
    for steps in [vec![0.1; 10], vec![0.01; 100], vec![0.3, 0.3, 0.3, 0.1]] {
        let mut square = 0.0;
        for _ in 0..5000 {
            let mut path = Simulator::new(walk(2.0), [0.0]).unwrap();
            steps.iter().for_each(|&dt| path.step(dt, &mut generator).unwrap());
            assert_close(path.time(), 1.0, 1e-6);
            square += f64::from(path.state()[0]).powi(2) / 5000.0;
        }
        // Three standard errors.
        assert_close(square, 4.0, 0.24);
    }
}

#[test]
fn a_sharp_reading_does_not_collapse_the_variance() {
    let mut filter = filter(0.0, 0.0, 100.0);
    filter.observe(&[1.0], 0.0, 0.01).unwrap();
    assert_close(variance(&filter), 1e-4, 1e-9);
    (1..1_000_000).for_each(|_| filter.observe(&[1.0], 0.0, 0.01).unwrap());
    assert_close(variance(&filter), 1e-10, 2e-12);
}

#[test]
fn tiny_increments_add_up() {
    let (mut filter, mut generator) = (filter(1e-4, 0.0, 1.0), Generator::new(3));
    let mut path = Simulator::new(OrnsteinUhlenbeck::new(1e-12, 1e4, 0.0), [1.0]).unwrap();
    for _ in 0..1_000_000 {
        filter.step(1.0).unwrap();
        path.step(1.0, &mut generator).unwrap();
    }
    assert_close(variance(&filter), 1.01, 1e-6);
    assert_close(path.state()[0], 1.01, 1e-5);
}

#[test]
fn a_large_offset_costs_a_filter_no_digits() {
    let mut filter = filter(0.0, 101_000.0, 1e3);
    for index in 0..1000 {
        filter.observe(&[1.0], [101_324.0, 101_326.0][index % 2], 1.0).unwrap();
    }
    assert_eq!(filter.moments().mean, [101_325.0]);
    assert_close(variance(&filter), 1e-3, 1e-7);
}

/// Sums an input, its rate, its lag's gap and the time.
struct Integrals;

impl Sde<4> for Integrals {
    fn drift(&self, state: usize, at: &Point, time: f32) -> f32 {
        [at.input(0), at.rate(0), at.lag_gap(0), time][state]
    }

    fn diffusion(&self) -> [f32; 4] {
        [0.0; 4]
    }
}

#[test]
fn a_drift_reads_inputs_rates_lags_and_the_time_over_uneven_steps() {
    let path = Simulator::new(Integrals, [0.0; 4]).unwrap().with_inputs(&[1.0]).unwrap();
    let (mut path, mut generator) =
        (path.with_lag(Signal::Input(0), 2.0).unwrap(), Generator::new(4));
    path.step_towards(&[3.0], 0.5, &mut generator).unwrap();
    path.step(2.0, &mut generator).unwrap();
    let expected = [0.5 * 1.0 + 2.0 * 3.0, 3.0 - 1.0, 2.0 * -2.0 * (-0.25f64).exp(), 2.0 * 0.5];
    for (found, expected) in path.state().into_iter().zip(expected) {
        assert_close(found, expected, 1e-6);
    }
}

#[test]
fn a_filter_uses_each_intervals_own_noise_and_the_inputs_that_it_is_given() {
    let mut walk = filter(2.0, 0.0, 1.0);
    walk.step(0.1).unwrap();
    walk.observe(&[1.0], 1.0, 1.4f32.sqrt()).unwrap();
    walk.step(4.9).unwrap();
    assert_close(walk.moments().mean[0], 0.5, 1e-6);
    assert_close(variance(&walk), 0.7 + 4.0 * 4.9, 1e-5);

    let mut sums = Propagator::new(Integrals, &Gaussian::point([0.0; 4]).unwrap()).unwrap();
    sums.set_inputs(&[3.0]).unwrap();
    sums.step(0.5).unwrap();
    assert_close(sums.moments().mean[0], 1.5, 1e-6);
}

#[test]
fn divergence_and_bad_arguments_are_errors_that_change_nothing() {
    let (mut path, mut generator) =
        (Simulator::new(DoubleWell::new(4.0, 0.1), [9.0]).unwrap(), Generator::new(5));
    let error = (0..20).find_map(|_| path.step(1.0, &mut generator).err());
    assert_eq!(error, Some(SdeError::Diverged));
    let last = path.state();
    for dt in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(path.step(dt, &mut generator), Err(SdeError::Domain { input: "dt", .. })));
    }
    assert!(path.step_towards(&[f32::NAN], 1.0, &mut generator).is_err());
    assert!(last[0].is_finite() && path.state() == last);
    assert!(
        Simulator::new(walk(-1.0), [0.0]).is_err()
            && Simulator::new(walk(1.0), [f32::NAN]).is_err()
    );

    let mut filter = filter(1e19, 0.0, 1.0);
    assert_eq!(filter.step(1e9), Err(SdeError::Diverged));
    assert!(
        filter.observe(&[1.0], 0.0, -1.0).is_err()
            && filter.observe(&[1.0], f32::NAN, 1.0).is_err()
    );
    assert_eq!(variance(&filter), 1.0);
}

#[test]
fn a_sharp_reading_of_a_singular_law_leaves_it_a_law() {
    let mut generator = Generator::new(7);
    let drawn = (0..1000).map(|_| [3.0 + 0.5 * generator.normal(), generator.normal()]);
    for [a, b] in [[2.857308, 0.124356985]].into_iter().chain(drawn) {
        let law = Gaussian::from_factor([0.0; 2], [[a, 0.0], [b, 0.0]]).unwrap();
        let mut filter = Propagator::new(Pendulum::new(1.0, 0.0, 0.0), &law).unwrap();
        filter.observe(&[1.0, 0.0], 0.0, 1e-3).unwrap();
        // Both states are multiples of one normal, whose precision grows by (a/noise)².
        let [a, b] = [a, b].map(f64::from);
        let exact = [a * a, a * b, a * b, b * b].map(|entry| entry / (1.0 + a * a / 1e-6));
        for (found, exact) in filter.moments().covariance.as_flattened().iter().zip(exact) {
            assert_close(*found, exact, 1e-4 * exact.abs());
        }
    }
}
