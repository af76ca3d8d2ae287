//! Scalar functions against f64: on a spread of floats always, and on all of them on request.

use std::hint::black_box;

use sdecert_core::math::{self, Interval, Rough};

use crate::intervals::encloses;

fn floats(stride: usize) -> impl Iterator<Item = f32> {
    (0..=u32::MAX).step_by(stride).map(f32::from_bits).filter(|x| x.is_finite())
}

/// A prime, so that every pattern of low bits turns up.
const SPREAD: usize = 2039;

fn check_enclosures(stride: usize) {
    for x in floats(stride) {
        let (point, wide) = (Interval::exact(x), f64::from(x));
        assert!(x <= 0.0 || encloses(point.ln(), wide.ln()), "ln {x:e}");
        assert!(x <= -1.0 || encloses(point.ln_1p(), wide.ln_1p()), "ln_1p {x:e}");
        assert!(encloses(point.exp(), wide.exp()), "exp {x:e}");
        assert!(encloses(point.exp_m1(), wide.exp_m1()), "exp_m1 {x:e}");
    }
}

fn check_normal_tail(stride: usize) {
    for x in floats(stride) {
        let exact = libm::erfc(f64::from(x) / std::f64::consts::SQRT_2) / 2.0;
        let upper = f64::from(math::normal_tail_upper(x));
        assert!(exact <= upper && upper <= (exact * 1.0001 + 1e-36).min(1.0), "{x:e}: {upper:e}");
    }
}

fn check_sine_and_cosine(stride: usize) {
    for x in floats(stride).filter(|x| x.is_sign_positive()) {
        let (sine, cosine) = (math::sin(x), math::cos(x));
        assert!((f64::from(sine) - f64::from(x).sin()).abs() <= 2e-7, "sin {x:e}");
        assert!((f64::from(cosine) - f64::from(x).cos()).abs() <= 2e-7, "cos {x:e}");
        assert!(sine.abs() <= 1.0 && cosine.abs() <= 1.0, "{x:e}");
        assert_eq!((math::sin(-x), math::cos(-x)), (-sine, cosine));
    }
}

#[test]
fn widened_exponentials_and_logarithms_enclose_the_exact_ones() {
    check_enclosures(SPREAD);
}

#[test]
fn the_normal_tail_bound_is_safe_and_tight() {
    check_normal_tail(SPREAD);
    let edges = [f32::NAN, f32::NEG_INFINITY, f32::INFINITY].map(math::normal_tail_upper);
    assert_eq!(edges, [1.0, 1.0, 0.0]);
}

#[test]
fn sine_and_cosine_are_within_2e_7_at_any_size() {
    check_sine_and_cosine(SPREAD);
    assert_eq!((math::sin(1e-20), math::cos(0.0)), (1e-20, 1.0));
    assert!(math::sin(f32::INFINITY).is_nan() && math::cos(f32::NAN).is_nan());
}

#[test]
#[ignore = "tries all 2^32 floats, which takes minutes; run it when libm changes"]
fn the_error_bounds_hold_for_every_float() {
    check_enclosures(1);
    check_normal_tail(1);
    check_sine_and_cosine(1);
}

#[test]
fn the_other_functions_are_accurate() {
    for x in floats(50 * SPREAD + 1).filter(|x| (1e-6..9.0).contains(&x.abs())) {
        let (wide, size) = (f64::from(x), x.abs());
        for (value, exact) in [
            (math::tanh(x), wide.tanh()),
            (math::erfc(x), libm::erfc(wide)),
            (math::pow(size, 2.5), wide.abs().powf(2.5)),
            (math::pow(x, -3.0), wide.powi(-3)),
        ] {
            assert!((f64::from(value) / exact - 1.0).abs() < 5e-7, "{x:e}: {value:e}");
        }
    }
}

/// These tests turn the `micromath` feature on, and the emulated cores give the same bits.
#[test]
fn fast_maths_stays_out_of_what_bounds_use() {
    assert_eq!(Rough(2.0).sqrt(), Rough(1.5));
    assert_eq!(math::sqrt(black_box(2.0)), std::f32::consts::SQRT_2);
    let logarithm = Interval::exact(black_box(0.999)).ln();
    let ends = [logarithm.lower(), logarithm.upper()].map(Option::unwrap);
    assert!(ends.iter().all(|end| (end + 0.001_000_487).abs() < 1e-9), "{ends:?}");
}

#[test]
fn rough_functions_are_as_good_as_they_claim() {
    for x in floats(SPREAD).filter(|x| (1e-30..1e30).contains(&x.abs())) {
        let (rough, wide) = (Rough(x), f64::from(x));
        let off = |value: Rough, exact: f64| (f64::from(value.0) - exact).abs();
        assert!(off(rough.sin(), wide.sin()) < 0.0015, "sin {x:e}");
        assert!(off(rough.cos(), wide.cos()) < 0.0015, "cos {x:e}");
        assert!(off(rough.recip(), wide.recip()) <= 0.125_001 / wide.abs(), "recip {x:e}");
        if x > 0.0 {
            assert!(off(rough.sqrt(), wide.sqrt()) < 0.061 * wide.sqrt(), "sqrt {x:e}");
            assert!(off(rough.ln(), wide.ln()) < if x < 1.0 { 0.12 } else { 1e-4 }, "ln {x:e}");
        }
    }
    assert_eq!(-(Rough(3.0) * 2.0 + 1.0 - Rough(4.0)) / 2.0, Rough(-1.5));
    assert!(Rough(f32::NAN).sin().0.is_nan());
}
