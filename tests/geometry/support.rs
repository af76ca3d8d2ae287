//! What this suite's tests share.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use sdecert::reference::gaussian::Gaussian as Reference;
use sdecert::strategies;
use sdecert_core::gaussian::Gaussian;

/// Runs `check` on seeded cases. `GEOMETRY_EFFORT=100` runs a hundred times as many.
#[track_caller]
pub fn for_all<T: Debug + 'static>(
    cases: u32,
    strategy: impl Strategy<Value = T> + 'static,
    check: impl Fn(T),
) {
    run(cases, strategy.boxed(), &check);
}

#[track_caller]
fn run<T: Debug>(cases: u32, strategy: BoxedStrategy<T>, check: &dyn Fn(T)) {
    let effort = std::env::var("GEOMETRY_EFFORT").map_or(1, |text| text.parse().expect("a count"));
    let config = ProptestConfig { max_shrink_iters: 0, ..sdecert_tests::seeded(cases * effort) };
    let outcome = TestRunner::new(config).run(&strategy, |case| {
        check(case);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

pub fn any_gaussian<const D: usize>() -> impl Strategy<Value = Gaussian<D>> {
    strategies::shape().prop_flat_map(strategies::gaussian)
}

pub fn any_pair<const D: usize>() -> impl Strategy<Value = (Gaussian<D>, Gaussian<D>)> {
    strategies::shape().prop_flat_map(strategies::pair)
}

/// `‖L₁‖ + ‖L₂‖ + |μ₁ − μ₂|`, against which the error of W2 is stated.
pub fn scale(p: &Reference, q: &Reference) -> f64 {
    p.spread() + q.spread() + distance(p.mean(), q.mean())
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

pub fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

#[track_caller]
pub fn assert_close(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance:e}");
}

/// Within `tolerance` of the expected entries' norm.
#[track_caller]
pub fn assert_entries(found: &[f64], expected: &[f64], tolerance: f64) {
    let size = expected.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    assert_eq!(found.len(), expected.len());
    assert!(distance(found, expected) <= tolerance * size, "{found:?} is not {expected:?}");
}

/// Mean and covariance within `tolerance`, relative to the expected Gaussian's size.
#[track_caller]
pub fn assert_moments(found: impl Into<Reference>, expected: &Reference, tolerance: f64) {
    let found = found.into();
    let size = expected.spread() + expected.mean().iter().map(|entry| entry.abs()).sum::<f64>();
    assert_close(distance(found.mean(), expected.mean()), 0.0, tolerance * size);
    assert_entries(&found.covariance().concat(), &expected.covariance().concat(), tolerance);
}
