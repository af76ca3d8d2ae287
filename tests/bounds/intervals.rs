//! Outward rounding and the two-float sum, against f64.

use proptest::prelude::*;
use sdecert_core::math::{Interval, TwoFloat};
use sdecert_tests::seeded;

use crate::domain::wild;

/// An end that is given at all is on its proper side.
pub fn encloses(interval: Interval, exact: f64) -> bool {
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

#[test]
fn a_million_tiny_increments_are_not_lost() {
    let mut sum = TwoFloat::new(1.0);
    (0..1_000_000).for_each(|_| sum += 1e-8);
    assert_eq!(sum.value(), 1.01);
    let exact = 1.0 + 1e6 * f64::from(1e-8f32);
    let error = (f64::from(sum.value()) + f64::from(sum.rest()) - exact).abs();
    assert!(error <= 1e6 * 2f64.powi(-47) * exact, "{error:e}");
}

#[test]
fn a_term_larger_than_the_sum_loses_nothing() {
    let mut sum = TwoFloat::ZERO;
    [1.0, 1e20, -1e20].into_iter().for_each(|term| sum += term);
    assert_eq!(sum.value(), 1.0);
}
