//! What the unit tests share. They may use `std` and `f64`. Tests against the host's f64
//! reference or the golden files are in the repository's `tests/`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::gaussian::Gaussian;

/// Settings for a property test that draws the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x5dec),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Spread evenly over the orders of magnitude.
pub fn magnitude(least: f64, most: f64) -> impl Strategy<Value = f32> {
    (least.ln()..most.ln()).prop_map(|log| log.exp() as f32)
}

/// Any float at all, with the edges of the format and of the domains made common.
pub fn wild() -> impl Strategy<Value = f32> {
    let edges = [0.0, -0.0, 1.0, 1e-45, f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NAN, -1.0];
    prop_oneof![
        any::<u32>().prop_map(f32::from_bits),
        magnitude(1e-45, 3e38),
        prop::sample::select(edges.to_vec()),
    ]
}

/// A stride for [`floats`]: a prime, so that every pattern of low bits turns up.
pub const SPREAD: usize = 2039;

/// Every `stride`th finite float.
pub fn floats(stride: usize) -> impl Iterator<Item = f32> {
    (0..=u32::MAX).step_by(stride).map(f32::from_bits).filter(|x| x.is_finite())
}

#[track_caller]
pub fn assert_close(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance:e}");
}

pub fn centred<const D: usize>(covariance: [[f32; D]; D]) -> Gaussian<D> {
    Gaussian::from_covariance([0.0; D], covariance).unwrap()
}
