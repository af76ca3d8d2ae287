//! Every bound against its f64 reference, on random inputs.

use proptest::prelude::*;
use sdecert_core::bounds::BoundError;
use sdecert_tests::seeded;

use crate::cases::bounds::{BOUNDS, Inputs};
use crate::formulas::{assert_safe_and_tight, caution, device, reference};

/// Spread evenly over the orders of magnitude.
fn magnitude(least: f64, most: f64) -> impl Strategy<Value = f32> {
    (least.ln()..most.ln()).prop_map(|log| log.exp() as f32)
}

fn size() -> impl Strategy<Value = f32> {
    prop_oneof![magnitude(1e-2, 1e2), magnitude(1e-8, 1e8)]
}

fn size_or_zero() -> impl Strategy<Value = f32> {
    prop_oneof![1 => Just(0.0), 9 => size()]
}

/// Strictly between 0 and 1, and often very near either.
fn share(least: f64) -> impl Strategy<Value = f32> {
    prop_oneof![1e-3f32..0.999, magnitude(least, 0.5), magnitude(1e-7, 0.5).prop_map(|x| 1.0 - x)]
}

fn risk() -> impl Strategy<Value = f32> {
    prop_oneof![1 => Just(0.0), 1 => Just(1.0), 12 => share(1e-44)]
}

/// From `least` to `u64::MAX`.
fn count(least: u64) -> impl Strategy<Value = u64> {
    (any::<u64>(), 0..64u32).prop_map(move |(bits, shift)| (bits >> shift).max(least))
}

prop_compose! {
    /// Inputs for which every bound is proved.
    pub fn valid_inputs()(
        (m, d, n) in (count(100), prop_oneof![1u32..=8, 1u32..=1000], count(1)),
        (delta, risk, q, a) in (share(1e-30), risk(), risk(), share(1e-6)),
        [kl, w, mean_limit, smoothness, at_zero, loss_at_zero, c, w0]
            in prop::array::uniform8(size_or_zero()),
        [k, range, mesh, beta, b] in prop::array::uniform5(size()),
        [narrowest, short_step, low_lambda] in prop::array::uniform3(magnitude(1e-6, 0.99)),
        (offset, clearance, filled) in (0f32..30.0, 0.01f32..15.0, 0f32..=1.0),
    ) -> Inputs {
        let (mean_norm, trace) = (offset * beta.sqrt(), beta * (1.0 + filled * (d - 1) as f32));
        let radius = mean_norm + trace.sqrt() + clearance * beta.sqrt();
        let (alpha, step) = (beta * narrowest, a * a / 60.0 * short_step);
        let inputs = Inputs {
            m, d, n, delta, risk, kl, k, range, w, radius, mesh, lambda: 0.0, mean_norm, trace,
            alpha, beta, mean_limit, smoothness, at_zero, loss_at_zero, c, a, b, step, w0, q,
        };
        Inputs { lambda: reference("thm4_limit", &inputs) as f32 * low_lambda, ..inputs }
    }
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

prop_compose! {
    /// Valid inputs, with about a fifth of them replaced by anything.
    pub fn wild_inputs()(
        mut inputs in valid_inputs(),
        replacements in prop::collection::vec(prop::option::weighted(0.2, wild()), 32),
        m in prop::option::weighted(0.2, 0u64..120),
        d in prop::option::weighted(0.2, prop_oneof![Just(0), any::<u32>()]),
    ) -> Inputs {
        for ((_, real), replacement) in inputs.reals().zip(replacements) {
            *real = replacement.unwrap_or(*real);
        }
        Inputs { m: m.unwrap_or(inputs.m), d: d.unwrap_or(inputs.d), ..inputs }
    }
}

/// Only a result too tiny or too huge to be of use may be refused.
fn assert_agrees(name: &str, inputs: &Inputs) {
    let exact = reference(name, inputs);
    match device(name, inputs) {
        Ok(value) => assert_safe_and_tight(name, value, exact, inputs),
        Err(BoundError::OutOfRange) if !(1e-30..1e9).contains(&exact) => {}
        Err(error) => panic!("{name} should be {exact:e}, but {error}, at {inputs:?}"),
    }
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn every_bound_is_safe_and_tight_wherever_it_is_proved(inputs in valid_inputs()) {
        BOUNDS.iter().for_each(|(name, _)| assert_agrees(name, &inputs));
    }

    #[test]
    fn any_input_gives_an_error_or_a_safe_number(inputs in wild_inputs()) {
        for (name, formula) in &BOUNDS {
            if let Ok(value) = formula(&inputs) {
                let exact = reference(name, &inputs);
                let safe = value.is_finite() && caution(name, value, exact) >= 0.0;
                prop_assert!(safe, "{name}: {value:e} for {exact:e}");
            }
        }
    }

    #[test]
    fn kl_inverses_are_tight_for_tiny_budgets(q in risk(), c in magnitude(1e-36, 1e3)) {
        let inputs = Inputs { q, c, ..Inputs::default() };
        for name in ["kl_upper", "kl_lower"] {
            assert_agrees(name, &inputs);
        }
    }

    #[test]
    fn bounds_that_allow_small_samples_are_tight_on_them(inputs in valid_inputs(), m in 4u64..100) {
        let inputs = Inputs { m, ..inputs };
        for name in ["pac_bayes_kl", "hold_out", "catoni_anytime", "eq1", "linear_w2", "net", "thm8"] {
            assert_agrees(name, &inputs);
        }
    }
}
