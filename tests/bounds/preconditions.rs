//! The edges of each bound's domain.

use sdecert_core::bounds::Descent;

use crate::cases::bounds::{BOUNDS, Inputs};
use crate::formulas::{device, reference};

#[rustfmt::skip]
const PLAIN: Inputs = Inputs {
    m: 1000, d: 3, n: 100, delta: 0.05, risk: 0.1, kl: 5.0, k: 1.0, range: 1.0, w: 1.0, radius: 4.0,
    mesh: 0.002, lambda: 1.0, mean_norm: 1.0, trace: 2.0, alpha: 0.01, beta: 1.0, mean_limit: 1.0,
    smoothness: 1.0, at_zero: 1.0, loss_at_zero: 1.0, c: 0.5, a: 0.5, b: 2.0, step: 0.001, w0: 1.0,
    q: 0.1,
};

#[test]
fn a_nan_or_a_negative_number_is_refused_by_every_bound_that_reads_it() {
    let mut plain = PLAIN;
    for field in 0..plain.reals().count() {
        let with = |change: &dyn Fn(f32) -> f32| {
            let mut inputs = PLAIN;
            let (_, real) = inputs.reals().nth(field).unwrap();
            *real = change(*real);
            inputs
        };
        let reads = |name: &str| reference(name, &with(&|x| x * 0.9)) != reference(name, &PLAIN);
        let readers: Vec<_> = BOUNDS.iter().filter(|bound| reads(bound.0)).collect();
        assert!(!readers.is_empty());
        for (name, formula) in readers {
            assert!(formula(&PLAIN).is_ok(), "{name}");
            for bad in [f32::NAN, -1e-20, f32::NEG_INFINITY] {
                let inputs = with(&|_| bad);
                assert!(formula(&inputs).is_err(), "{name} took {inputs:?}");
            }
        }
    }
}

#[test]
fn each_theorem_is_refused_below_the_sample_size_that_its_proof_needs() {
    let large = ["thm9", "cor10", "thm11", "cor12", "thm13_sound", "thm16", "lemma21_mass"];
    let small = [("pac_bayes_kl", 1), ("linear_w2", 1), ("thm8", 2), ("eq4", 2), ("eq1", 4)];
    for (name, least) in large.map(|name| (name, 100)).into_iter().chain(small) {
        assert!(device(name, &Inputs { m: least, ..PLAIN }).is_ok(), "{name}");
        let refusal = device(name, &Inputs { m: least - 1, ..PLAIN }).unwrap_err().to_string();
        assert!(refusal.ends_with(&format!("at least {least}, not {}", least - 1)), "{refusal}");
    }
}

#[test]
fn a_constant_beyond_what_is_proved_is_refused_by_name() {
    let limit = device("thm4_limit", &PLAIN).unwrap();
    assert!(device("thm4", &Inputs { lambda: limit, ..PLAIN }).is_ok());
    let largest = Descent::largest_step(PLAIN.a).unwrap();
    assert!(device("thm14", &Inputs { step: largest, ..PLAIN }).is_ok());
    for (name, inputs, culprit) in [
        ("thm4", Inputs { lambda: limit * 1.001, ..PLAIN }, "lambda"),
        ("thm9", Inputs { d: 1001, ..PLAIN }, "dimension"),
        ("thm8", Inputs { d: 0, ..PLAIN }, "dimension"),
        ("thm14", Inputs { step: 0.004_167, ..PLAIN }, "step"),
        ("thm14", Inputs { a: 1.01, ..PLAIN }, "convexity"),
        ("gaussian_tail", Inputs { radius: 2.4, ..PLAIN }, "radius"),
        ("pac_bayes_kl", Inputs { risk: 1.01, ..PLAIN }, "empirical"),
        ("linear_w2", Inputs { range: 0.0, ..PLAIN }, "range"),
        ("hold_out", Inputs { delta: 1.0, ..PLAIN }, "delta"),
        ("delta_schedule", Inputs { n: 0, ..PLAIN }, "k"),
    ] {
        let refusal = device(name, &inputs).unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("{culprit} must be")), "{name}: {refusal}");
    }
}
