//! Outward rounding, against f64: on a spread of floats always, and on all of them on request.

use proptest::prelude::*;

use super::*;
use crate::testing::{SPREAD, floats, seeded, wild};

/// An end that is given at all is on its proper side.
fn encloses(interval: Interval, exact: f64) -> bool {
    interval.lower().is_none_or(|low| f64::from(low) <= exact)
        && interval.upper().is_none_or(|high| f64::from(high) >= exact)
}

fn operations(a: Interval, b: Interval) -> [Interval; 12] {
    let [sum, difference, product, quotient] = [a + b, a - b, a * b, a / b];
    let [least, most, size, square] = [a.min(b), a.max(b), a.abs(), a.square()];
    [
        sum,
        difference,
        product,
        quotient,
        least,
        most,
        size,
        square,
        a.ln(),
        a.ln_1p(),
        a.exp(),
        a.exp_m1(),
    ]
}

/// An interval of any width and sign, and a point in it.
fn interval_and_point() -> impl Strategy<Value = (Interval, f64)> {
    let number = || prop_oneof![-4f32..4.0, wild()];
    let place = prop_oneof![Just(-1.0), Just(1.0), -1.0..1.0];
    (number(), prop::option::of(number()), place).prop_map(|(centre, radius, place)| match radius {
        None => (Interval::exact(centre), centre.into()),
        Some(radius) => {
            (Interval::around(centre, radius.abs()), f64::from(centre) + place * f64::from(radius))
        }
    })
}

proptest! {
    #![proptest_config(seeded(50_000))]

    #[test]
    fn every_operation_encloses_the_exact_result(
        (a, x) in interval_and_point(),
        (b, y) in interval_and_point(),
    ) {
        let exact = [
            x + y, x - y, x * y, x / y, x.min(y), x.max(y), x.abs(), x * x,
            x.ln(), x.ln_1p(), x.exp(), x.exp_m1(),
        ];
        for (index, (result, exact)) in operations(a, b).into_iter().zip(exact).enumerate() {
            prop_assert!(encloses(result, exact), "operation {index}: {result:?} for {exact:e}");
        }
        prop_assert!(encloses(a.abs().sqrt(), x.abs().sqrt()));
    }

    #[test]
    fn a_count_is_enclosed(bits: u64, shift in 0..64) {
        let count = Interval::count(bits >> shift);
        let (low, high) = (count.lower().unwrap() as u128, count.upper().unwrap() as u128);
        prop_assert!((low..=high).contains(&u128::from(bits >> shift)));
    }
}

#[test]
fn poison_survives_every_operation() {
    let straddling = Interval::around(0.0, 1.0);
    let overflow = Interval::exact(f32::MAX) * 4.0;
    let inputs = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(Interval::exact);
    let undefined =
        [straddling.ln(), Interval::ONE / straddling, (-Interval::ONE).sqrt(), overflow];
    for poison in inputs.into_iter().chain(undefined).flat_map(|poison| [poison, -poison]) {
        for healthy in [Interval::ZERO, Interval::ONE, -Interval::ONE, straddling] {
            let as_second = operations(healthy, poison).into_iter().take(6);
            for result in
                operations(poison, healthy).into_iter().chain(as_second).chain([poison.sqrt()])
            {
                assert_eq!((result.lower(), result.upper()), (None, None), "{poison:?}");
            }
        }
    }
}

#[test]
fn an_underflow_is_not_taken_for_zero() {
    let tiny = Interval::exact(1e-30).square();
    assert!(tiny.upper().unwrap() >= f32::MIN_POSITIVE);
    assert!(encloses(tiny * 1e30 * 1e30, 1.0));
    assert!(encloses(Interval::PI, std::f64::consts::PI));
}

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
        let exact = libm::erfc(f64::from(x) / core::f64::consts::SQRT_2) / 2.0;
        let upper = f64::from(normal_tail_upper(x));
        assert!(exact <= upper && upper <= (exact * 1.0001 + 1e-36).min(1.0), "{x:e}: {upper:e}");
    }
}

#[test]
fn widened_exponentials_and_logarithms_enclose_the_exact_ones() {
    check_enclosures(SPREAD);
}

#[test]
fn the_normal_tail_bound_is_safe_and_tight() {
    check_normal_tail(SPREAD);
    let edges = [f32::NAN, f32::NEG_INFINITY, f32::INFINITY].map(normal_tail_upper);
    assert_eq!(edges, [1.0, 1.0, 0.0]);
}

#[test]
#[ignore = "tries all 2^32 floats, which takes minutes; run it when libm changes"]
fn the_error_bounds_hold_for_every_float() {
    check_enclosures(1);
    check_normal_tail(1);
}
