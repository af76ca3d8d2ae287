//! The cases of `tests/golden/sde.json`, for the device's code and for the reference.

#[allow(dead_code, reason = "the example's own `main`")]
#[path = "../../host/examples/slides.rs"]
mod slides;

use nalgebra::{DMatrix, DVector};
use sdecert::reference::path::{self as reference, Judge, Law, Prior, Tolerance};
use sdecert_core::gaussian::Gaussian;
use sdecert_core::reconstruct::{Channel, Method, Plan, Schedule};
use sdecert_core::sde::{DoubleWell, Lorenz, OrnsteinUhlenbeck, Pendulum, Propagator, Sde};
use sdecert_tests::{golden, root};
use serde_json::Value;

use crate::support::*;

fn roots(value: &Value) -> Vec<f64> {
    numbers(value).into_iter().map(f64::sqrt).collect()
}

fn prior<'a>(case: &Value, drift: Drift<'a>, points: usize) -> Prior<'a> {
    Prior {
        drift,
        points,
        period: number(&case["dt"]),
        diffusion: roots(&case["sigma_diag"]),
        mean: numbers(&case["mu0"]),
        deviation: roots(&case["p0_diag"]),
    }
}

fn readings(case: &Value) -> Readings {
    let rows = items(&case["y"]).iter().map(|row| numbers(row).into_iter().map(Some).collect());
    numbers(&case["k"]).into_iter().map(|step| step as usize).zip(rows).collect()
}

/// Each of a window's two statements gets the case's δ. To weigh readings by `beta` is to take
/// their variance over `beta`.
fn plan(case: &Value, beta: f64) -> Plan {
    let wakes = items(&case["k"]).len() as u32;
    let mut plan = Plan::new(number(&case["dt"]) as f32, number(&case["n"]) as u32, wakes)
        .with_schedule(Schedule::SuppliedAtRandom)
        .with_delta(2.0 * number(&case["delta"]) as f32)
        .with_tempering(&[]);
    for (mean, deviation) in numbers(&case["mu0"]).into_iter().zip(roots(&case["p0_diag"])) {
        plan = plan.with_state(mean as f32, deviation as f32);
    }
    for (state, noise) in roots(&case["r_diag"]).into_iter().enumerate() {
        plan = plan.with_channel(Channel::state(state, (noise / beta.sqrt()) as f32));
    }
    plan.with_radius(number(&case["eps"]) as f32)
}

/// `accuracy` is in standard deviations. The cases are fully converged, and the device stops once
/// a sweep gains 0.01 nat.
fn device_fits<S: Sde<D>, const D: usize>(name: &str, sde: S, accuracy: f64) {
    let case = &golden("sde")[name];
    let mut window = open(sde, plan(case, number(&case["beta"])), 0);
    supply(&mut window, &readings(case));
    let certificate = window.fit().unwrap();
    let path = window.path().unwrap();
    for (index, mean) in items(&case["mean"]).iter().enumerate() {
        let step = index as u32 * number(&case["stride"]) as u32;
        let covariance = matrix(&case["cov"][index]);
        let size = |i: usize| covariance[(i, i)].sqrt();
        for i in 0..D {
            assert_close(path.mean(step, i).unwrap(), number(&mean[i]), accuracy * size(i));
            for j in 0..D {
                let found = path.covariance(step, i, j).unwrap();
                assert_close(found, covariance[(i, j)], accuracy * size(i) * size(j));
            }
        }
    }
    let drawn = certificate.drawn.unwrap();
    assert_close(certificate.free_energy, number(&case["free_energy"]), 0.005);
    assert_close(drawn.kl, number(&case["kl"]) + 0.025, 0.01 + 2.0 * accuracy);
    assert_close(drawn.empirical_miss, number(&case["empirical_miss"]) + 1e-4, 2e-4);
    let mean_path = certificate.hit_rate_at_least.unwrap();
    assert_close(1.0 - drawn.hit_rate_at_least, number(&case["draw_miss_bound"]) + 0.002, 0.002);
    assert_close(1.0 - mean_path, number(&case["mean_miss_bound"]) + 0.001_99, 0.002);
}

fn golden_ou() -> OrnsteinUhlenbeck {
    OrnsteinUhlenbeck::new(2.0, 0.0, 0.1f32.sqrt())
}

#[test]
fn the_device_gives_every_fitted_case() {
    device_fits("ou", golden_ou(), 1e-4);
    device_fits("ou_tempered", golden_ou(), 1e-4);
    device_fits("double_well", DoubleWell::new(4.0, 0.8f32.sqrt()), 0.01);
    device_fits("pendulum", Pendulum::new(9.81, 0.5, 0.5f32.sqrt()), 0.001);
    device_fits("lorenz49", Lorenz::chaotic(10f32.sqrt()), 0.01);
}

#[test]
fn the_bound_chooses_the_tempered_case() {
    let case = &golden("sde")["ou_tempered"];
    let mut window = open(golden_ou(), plan(case, 1.0).with_tempering(&[0.25]), 0);
    supply(&mut window, &readings(case));
    let drawn = window.fit().unwrap().drawn.unwrap();
    assert_eq!(drawn.beta, 0.25);
    assert_close(1.0 - drawn.hit_rate_at_least, number(&case["draw_miss_bound"]) + 5e-4, 5e-4);
    window.refit_drawn().unwrap();
    window.fit().unwrap();
    assert!(window.path().is_none(), "the tempered law must not pass for the mean path's");
    assert_close(
        window.drawn_path().unwrap().mean(10, 0).unwrap(),
        number(&case["mean"][1][0]),
        1e-5,
    );
}

fn assert_law(law: &Law, case: &Value) {
    assert_close(law.kl, number(&case["kl"]), 1e-9);
    for (step, mean) in items(&case["mean"]).iter().enumerate() {
        assert!((&law.means[step] - vector(mean)).amax() < 1e-9);
        assert!((&law.covariances[step] - matrix(&case["cov"][step])).amax() < 1e-9);
    }
}

#[test]
fn the_reference_gives_the_laws_and_bounds_of_the_golden_messages() {
    let decay = |_: usize, x: &[f64], f: &mut [f64]| f[0] = -2.0 * x[0];
    let cases: [(_, Drift, _); 3] =
        [("ou", &decay, 2), ("double_well", &double_well, 4), ("pendulum", &pendulum, 10)];
    for (name, drift, points) in cases {
        let case = &golden("sde")[name];
        let (origin, readings) = (vector(&case["mu0"]), readings(case));
        let message = |(information, precision): (&Value, &Value)| {
            let (precision, states) = (matrix(precision), origin.len());
            let mut message: Vec<f64> = (vector(information) - &precision * &origin).data.into();
            message.extend(
                (0..states).flat_map(|i| (0..=i).map(move |j| (i, j))).map(|at| precision[at]),
            );
            message
        };
        let pairs = items(&case["message_eta"]).iter().zip(items(&case["message_lambda"]));
        let law = prior(case, drift, points).tilted(&pairs.map(message).collect::<Vec<_>>(), true);
        let law = law.unwrap();
        assert_law(&law, case);

        let (eps, delta) = (number(&case["eps"]), number(&case["delta"]));
        for tolerance in [Tolerance::Ball(eps), Tolerance::Channels(vec![Some(eps)])] {
            let observation = DMatrix::identity(1, origin.len());
            let judge = Judge { observation, tolerance, readings: &readings };
            assert_close(
                judge.empirical_miss(&law, 1.0, 1),
                number(&case["empirical_miss"]),
                1e-10,
            );
            assert_close(
                judge.drawn_miss_bound(&law, delta),
                number(&case["draw_miss_bound"]),
                1e-9,
            );
            assert_close(
                judge.mean_miss_bound(&law, delta),
                number(&case["mean_miss_bound"]),
                1e-9,
            );
        }
    }
}

#[test]
fn the_misses_of_separate_channels_add() {
    let case = &golden("sde")["lorenz49"];
    let channel = |state| Channel::state(state, 0.6f32.sqrt()).within(3.0);
    let plan = Plan::new(0.005, 1000, 49).with_schedule(Schedule::SuppliedAtRandom);
    let plan = [-6.0, -6.0, 24.0].iter().enumerate().fold(plan, |plan, (state, &mean)| {
        plan.with_state(mean, 2.0).with_channel(channel(state)).with_tempering(&[])
    });
    let mut window = open(Lorenz::chaotic(10f32.sqrt()), plan, 0);
    supply(&mut window, &readings(case));
    let expected: f64 = numbers(&case["empirical_channel_miss"]).iter().sum();
    assert_close(window.fit().unwrap().drawn.unwrap().empirical_miss, expected + 1e-4, 5e-6);
}

#[test]
fn a_given_linear_chain_has_the_golden_moments_and_kl() {
    let case = &golden("sde")["lorenz_chain"];
    let pairs = items(&case["A"]).iter().map(matrix).zip(items(&case["b"]).iter().map(vector));
    let (drifts, mean, covariance) =
        (pairs.collect::<Vec<_>>(), vector(&case["m0"]), matrix(&case["S0"]));
    assert_law(
        &prior(case, &lorenz, 3).linear(mean.clone(), covariance.clone(), &drifts).unwrap(),
        case,
    );

    let narrow = |v: &DVector<f64>| [0, 1, 2].map(|i| v[i] as f32);
    let rows = |m: &DMatrix<f64>| [0, 1, 2].map(|i| narrow(&m.row(i).transpose()));
    let start = Gaussian::from_covariance(narrow(&mean), rows(&covariance)).unwrap();
    let mut kl = start.kl(&Gaussian::isotropic([-6.0, -6.0, 24.0], 2.0).unwrap()).unwrap();
    let mut chain = Propagator::new(Lorenz::chaotic(10f32.sqrt()), &start).unwrap();
    for (a, b) in &drifts {
        kl += chain.step_along(&rows(a), &narrow(b), 0.005).unwrap();
    }
    assert_close(kl, number(&case["kl"]), 1e-4);
    for i in 0..3 {
        assert_close(chain.moments().mean[i], number(&case["mean"][20][i]), 1e-5);
        assert_close(chain.moments().covariance[i][0], number(&case["cov"][20][i][0]), 1e-6);
    }
}

#[test]
fn the_variational_fit_is_the_golden_one_and_its_drift_gives_its_kl() {
    let case = &golden("sde")["lorenz49"];
    let mut window =
        open(Lorenz::chaotic(10f32.sqrt()), plan(case, 1.0).with_method(Method::Vgpa), 0);
    supply(&mut window, &readings(case));
    let certificate = window.fit().unwrap();
    assert_close(certificate.free_energy, number(&case["fit_a"]["free_energy"]), 0.005);
    assert_close(certificate.kl.unwrap(), number(&case["fit_a"]["kl"]) + 0.03, 0.02);

    let path = window.path().unwrap();
    let widen = |(a, b): ([[f32; 3]; 3], [f32; 3])| {
        (DMatrix::from_fn(3, 3, |i, j| a[i][j].into()), DVector::from_fn(3, |i, _| b[i].into()))
    };
    let drifts: Vec<_> = (0..).map_while(|step| path.linear_drift(step)).map(widen).collect();
    let mean = DVector::from_fn(3, |i, _| path.mean(0, i).unwrap().into());
    let covariance = DMatrix::from_fn(3, 3, |i, j| path.covariance(0, i, j).unwrap().into());
    let law = prior(case, &lorenz, 3).linear(mean, covariance, &drifts).unwrap();
    assert_eq!(law.means.len(), 1000);
    assert_close(certificate.kl.unwrap(), law.kl + 0.03, 0.02);
}

#[test]
fn the_example_gives_the_golden_figures_of_the_slides() {
    let load = |name: &str| -> Vec<slides::Reading> {
        let log =
            columns(&std::fs::read_to_string(root().join("tests/golden").join(name)).unwrap());
        let row =
            |i: usize| ((log[0][i] / 0.005).round() as u32, [1, 2, 3].map(|c| log[c][i] as f32));
        (0..log[0].len()).map(row).collect()
    };
    let (train, test) = (load("lorenz49.csv"), load("lorenz49_test.csv"));
    let (experiment, case) =
        (slides::Experiment { sigma: 10.0, train, test }, &golden("sde")["lorenz49"]);
    let keys = ["train_density", "test_density", "kl", "slides_a", "slides_bound"];
    for (found, key) in experiment.slides().unwrap().into_iter().zip(keys) {
        assert_close(found / number(&case["fit_a"][key]), 1.0, 0.002);
    }
    let [certified, tested] = experiment.sound(3.0, false).unwrap();
    assert_close(1.0 - certified, number(&case["draw_miss_bound"]), 0.002);
    assert!(certified < tested);
}

#[test]
fn a_ball_is_hit_with_the_golden_chance() {
    for case in items(&golden("sde")["ball"]) {
        let (centre, covariance, radius) =
            (vector(&case["r"]), matrix(&case["cov"]), number(&case["eps"]));
        let (hit, cylinder, size) =
            (number(&case["hit"]), number(&case["hit_cylinder"]), centre.len());
        let readings = vec![(0, centre.iter().copied().map(Some).collect())];
        let law =
            Law { means: vec![0.0 * &centre], covariances: vec![covariance.clone()], kl: 0.0 };
        let (observation, tolerance) = (DMatrix::identity(size, size), Tolerance::Ball(radius));
        let judge = Judge { observation, tolerance, readings: &readings };
        assert_close(1.0 - judge.empirical_miss(&law, 1.0, 1), hit, 1e-9);
        assert_close(1.0 - reference::cylinder_miss(&centre, &covariance, radius), cylinder, 1e-12);
    }
}

#[test]
fn the_kl_inverse_gives_the_golden_limits() {
    for case in items(&golden("sde")["kl_upper"]) {
        let [q, budget, p] = ["q", "budget", "p"].map(|key| number(&case[key]));
        assert_close(sdecert::reference::bounds::kl_inverse_upper(q, budget), p, 1e-12);
        let device = sdecert_core::bounds::kl_inverse_upper(q as f32, budget as f32).unwrap();
        assert_close(device, p + 5e-5, 5e-5);
    }
}
