//! The 50-digit values of `gaussian.json`, for the device's code and for the reference.

use sdecert::reference::{bures as exact, gaussian::Gaussian as Reference};
use sdecert_core::bures::{BwSgd, Derivatives, ForwardBackward, Gibbs, Loss, Potential};
use sdecert_core::gaussian::{Gaussian, GeometryError};
use serde_json::Value;

use crate::support::{assert_close, assert_entries, assert_moments, scale, widen};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(number).collect()
}

fn rows(value: &Value) -> Vec<Vec<f64>> {
    value.as_array().unwrap().iter().map(numbers).collect()
}

fn vector<const D: usize>(value: &Value) -> [f32; D] {
    std::array::from_fn(|i| number(&value[i]) as f32)
}

fn matrix<const D: usize>(value: &Value) -> [[f32; D]; D] {
    std::array::from_fn(|i| vector(&value[i]))
}

fn device<const D: usize>(form: &Value) -> Gaussian<D> {
    let gaussian = match form.get("chol") {
        Some(factor) => Gaussian::from_factor(vector(&form["mean"]), matrix(factor)),
        None => Gaussian::from_covariance(vector(&form["mean"]), matrix(&form["cov"])),
    };
    gaussian.unwrap()
}

fn reference(form: &Value) -> Reference {
    let gaussian = match form.get("chol") {
        Some(factor) => Reference::from_factor(&numbers(&form["mean"]), &rows(factor)),
        None => Reference::from_covariance(&numbers(&form["mean"]), &rows(&form["cov"])),
    };
    gaussian.unwrap()
}

/// Checks every case of a section with the function for its dimension: 1, 2, 3, 4, 6 or 8.
fn each_case(section: &str, count: usize, checks: [fn(&Value, &Value); 6]) {
    let golden = sdecert_tests::golden("gaussian");
    let cases = golden[section].as_array().unwrap();
    assert_eq!(cases.len(), count);
    for case in cases {
        println!("{} in {} dimensions", case["kind"], case["d"]);
        let size = [1, 2, 3, 4, 6, 8].iter().position(|&d| case["d"] == d).unwrap();
        checks[size](&case["in"], &case["out"]);
    }
}

#[test]
fn the_device_matches_every_golden_pair() {
    each_case("pairs", 61, [pair::<1>, pair::<2>, pair::<3>, pair::<4>, pair::<6>, pair::<8>]);
}

fn pair<const D: usize>(given: &Value, expected: &Value) {
    let (p, q) = (device::<D>(&given["p"]), device::<D>(&given["q"]));
    // Where only a covariance is given, factoring it has moved the Gaussian by a rounding.
    let exact_input = given["q"].get("chol").is_some();
    let size = scale(&(&p).into(), &(&q).into());
    let w2 = number(&expected["w2"]);
    assert_close(p.w2(&q).unwrap(), w2, 1e-6 * size);
    assert_close(
        p.with_mean(*q.mean()).unwrap().w2(&q).unwrap(),
        number(&expected["bures"]),
        1e-6 * size,
    );
    let upper = f64::from(p.w2_upper(&q).unwrap());
    assert!(upper >= w2 || !exact_input);
    assert_close(upper, w2, 1e-5 * size);

    for (key, from, to) in [("kl_q_p", &q, &p), ("kl_p_q", &p, &q)] {
        let Some(kl) = expected.get(key).map(number) else {
            assert_eq!(from.kl_upper(to), Err(GeometryError::Singular));
            continue;
        };
        let moved = if exact_input { 1e-37 } else { 1e-6 * kl.sqrt() };
        let upper = f64::from(from.kl_upper(to).unwrap());
        assert_close(from.kl(to).unwrap(), kl, 2e-6 * kl + moved);
        assert_close(upper, kl, 1e-4 * kl + moved + 1e-35);
        assert!(upper >= kl || !exact_input);
    }

    match expected.get("transport") {
        Some(map) => {
            let found = widen(p.transport_to(&q).unwrap().matrix().as_flattened());
            // The map divides by the source's factor, and inherits its condition number.
            let variances = Reference::from(&p).eigenvalues();
            let condition = (variances[0] / variances[D - 1]).sqrt();
            assert_entries(&found, &rows(map).concat(), 1e-6 + 1e-7 * condition);
        }
        None => assert_eq!(p.transport_to(&q), Err(GeometryError::Singular)),
    }
    if let Some(point) = expected.get("geodesic") {
        let found = p.geodesic_to(&q).unwrap().at(number(&given["t"]) as f32).unwrap();
        assert_moments(&found, &reference(point), 2e-6);
    }
}

#[test]
fn the_reference_matches_every_golden_pair() {
    each_case("pairs", 61, [reference_pair; 6]);
}

fn reference_pair(given: &Value, expected: &Value) {
    let (p, q) = (reference(&given["p"]), reference(&given["q"]));
    assert_close(p.w2(&q), number(&expected["w2"]), 1e-12 * scale(&p, &q));
    for (key, from, to) in [("kl_q_p", &q, &p), ("kl_p_q", &p, &q)] {
        match expected.get(key).map(number) {
            Some(kl) => assert_close(from.kl(to), kl, 1e-11 * kl + 1e-13),
            None => assert_eq!(from.kl(to), f64::INFINITY),
        }
    }
    match expected.get("transport") {
        Some(map) => {
            assert_entries(&p.transport_to(&q).unwrap().concat(), &rows(map).concat(), 1e-9)
        }
        None => assert_eq!(p.transport_to(&q), None),
    }
    if let Some(point) = expected.get("geodesic") {
        assert_moments(p.geodesic_to(&q, number(&given["t"])), &reference(point), 1e-11);
    }
}

#[test]
fn the_device_matches_every_golden_step() {
    each_case("steps", 14, [step::<1>, step::<2>, step::<3>, step::<4>, step::<6>, step::<8>]);
}

fn step<const D: usize>(given: &Value, expected: &Value) {
    let [c, a, eta, radius] = ["c", "a", "eta", "M"].map(|key| number(&given[key]) as f32);
    let features: Vec<[f32; D]> =
        given["features"].as_array().unwrap().iter().map(vector).collect();
    let targets: Vec<f32> = numbers(&given["targets"]).iter().map(|&y| y as f32).collect();
    let prior = Gaussian::isotropic([0.0; D], a.sqrt().recip()).unwrap();
    let gibbs =
        Gibbs::new(Loss::PseudoHuber { width: 1.0 }, &features, &targets, c, &prior).unwrap();
    let derivatives: Derivatives<D> = gibbs.derivatives(&vector(&given["x"]));
    assert_entries(&widen(&derivatives.gradient), &numbers(&expected["grad"]), 1e-6);
    assert_entries(
        &widen(derivatives.hessian.as_flattened()),
        &rows(&expected["hess"]).concat(),
        1e-6,
    );

    let [mut by_sgd, mut by_fb] = [device::<D>(&given["q"]); 2];
    BwSgd::new(eta, 1.0 / a, radius).unwrap().apply(&mut by_sgd, &derivatives).unwrap();
    ForwardBackward::new(eta).unwrap().apply(&mut by_fb, &derivatives).unwrap();
    assert_moments(&by_sgd, &reference(&expected["alg1"]), 2e-6);
    assert_moments(&by_fb, &reference(&expected["fb_gvi"]), 2e-6);
}

#[test]
fn the_reference_matches_every_golden_step() {
    each_case("steps", 14, [reference_step; 6]);
}

fn reference_step(given: &Value, expected: &Value) {
    let [c, a, eta, radius] = ["c", "a", "eta", "M"].map(|key| number(&given[key]));
    let (q, at) = (reference(&given["q"]), numbers(&given["x"]));
    let origin = vec![0.0; at.len()];
    let point = Reference::from_factor(&origin, &vec![&origin; at.len()]).unwrap();
    let prior = point.clamp_eigenvalues(1.0 / a, 1.0 / a);
    let (features, targets) = (rows(&given["features"]), numbers(&given["targets"]));
    let gibbs = exact::Gibbs::new(Loss::PseudoHuber { width: 1.0 }, &features, &targets, c, &prior);
    let derivatives = gibbs.unwrap().derivatives(&at);
    assert_entries(&derivatives.gradient, &numbers(&expected["grad"]), 1e-13);
    assert_entries(&derivatives.hessian.concat(), &rows(&expected["hess"]).concat(), 1e-13);

    let by_sgd = exact::bw_sgd_step(&q, &derivatives, eta, 1.0 / a, radius).unwrap();
    let by_fb = exact::forward_backward_step(&q, &derivatives, eta).unwrap();
    assert_moments(by_sgd, &reference(&expected["alg1"]), 1e-12);
    assert_moments(by_fb, &reference(&expected["fb_gvi"]), 1e-12);
}
