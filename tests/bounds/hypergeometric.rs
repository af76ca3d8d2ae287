//! The bound on a count, against exact fractions and against its f64 reference.

use proptest::prelude::*;
use sdecert::reference::bounds as exact;
use sdecert_core::bounds::{Sample, hypergeometric};
use sdecert_tests::seeded;

fn device(m: u64, delta: f32, population: u64, seen: u64) -> u64 {
    hypergeometric(Sample::new(m, delta).unwrap(), population, seen).unwrap()
}

/// The limits were found with Python's whole numbers, from the binomial coefficients.
#[test]
fn the_reference_gives_the_limits_of_exact_arithmetic() {
    for (population, m, seen, delta, limit) in [
        (1000, 500, 10, 0.05, 29),
        (654, 512, 15, 1.0 / 128.0, 26),
        (6539, 512, 27, 1.0 / 128.0, 525),
        (1_000_000, 512, 0, 1.0 / 128.0, 9429),
        (1 << 40, 512, 26, 1.0 / 128.0, 87_071_884_969),
        (600, 512, 500, 1.0 / 1_048_576.0, 588),
        (20_000, 5000, 750, 0.01, 3210),
    ] {
        assert_eq!(exact::hypergeometric(m, delta, population, seen), limit);
    }
}

#[test]
fn a_sample_that_is_no_part_of_the_population_is_refused() {
    for (m, population, seen) in
        [(10, 9, 0), (10, 20, 11), (10, (1 << 40) + 1, 0), (1 << 24, 1 << 30, 0)]
    {
        assert!(hypergeometric(Sample::new(m, 0.05).unwrap(), population, seen).is_err());
    }
    assert_eq!((device(10, 0.05, 10, 3), device(10, 0.05, 99, 10)), (3, 99));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn the_limit_is_safe_and_tight_up_to_the_largest_population(
        (bits, shift) in (1u64 << 39..=1 << 40, prop_oneof![Just(0), 0u32..40]),
        (m, share, log_delta) in (prop_oneof![9 => 1u64..=1024, 1 => 1u64..20_000], 0f64..=1.0, -30f32..-1.0),
    ) {
        let (population, delta) = ((bits >> shift).max(m), log_delta.exp());
        let seen = (share * share * m as f64).round() as u64;
        let [least, most] = [1.0, if m <= 1024 { 0.98 } else { 0.7 }]
            .map(|part| exact::hypergeometric(m, part * f64::from(delta), population, seen));
        let limit = device(m, delta, population, seen);
        prop_assert!((least..=most).contains(&limit), "{limit} for {least}");
    }
}
