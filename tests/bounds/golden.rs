//! Every case of `tests/golden/bounds.json`, which was computed at 50 digits.

use sdecert_core::bounds::BoundError;
use sdecert_tests::golden;
use serde_json::Value;

use crate::cases::bounds::Inputs;
use crate::formulas::{assert_safe_and_tight, caution, device, reference};

pub struct Case {
    /// The file's name for the formula.
    family: String,
    pub inputs: Inputs,
    out: Value,
}

pub fn cases() -> Vec<Case> {
    let file = golden("bounds");
    let formulas = ["published", "sound"].iter().flat_map(|key| file[key].as_object().unwrap());
    let mut cases = Vec::new();
    for (family, formula) in formulas.chain([(&"kl_inverse".to_owned(), &file["kl_inverse"])]) {
        for case in formula["cases"].as_array().unwrap() {
            let whole = |key: &str| case["in"][key].as_u64();
            let (m, d) = (whole("m").unwrap_or(1), whole("d").unwrap_or(1) as u32);
            let n = whole("N").or(whole("k")).unwrap_or(1);
            let mut inputs = Inputs { m, d, n, ..Inputs::default() };
            for (key, real) in inputs.reals() {
                *real = case["in"][key].as_f64().unwrap_or(0.0) as f32;
            }
            cases.push(Case { family: family.clone(), inputs, out: case["out"].clone() });
        }
    }
    cases
}

impl Case {
    /// Each of our bounds that the case has a value for.
    fn expected(&self) -> Vec<(&str, f64)> {
        let at = |pointer: &str| self.out.pointer(pointer).unwrap().as_f64().unwrap();
        match self.family.as_str() {
            // Parts of statements that are not established. We offer neither.
            "eq10" | "eq12" => vec![],
            "kl_inverse" => vec![("kl_upper", at("/upper")), ("kl_lower", at("/lower"))],
            "rad" => vec![("rad", at("/R"))],
            "delta_schedule" => vec![("delta_schedule", at("/share"))],
            "lemma21" => {
                vec![("lemma21_mass", at("/claimed/0")), ("lemma21_square", at("/claimed/2"))]
            }
            "thm4" => vec![("thm4", at("/bound")), ("thm4_limit", at("/lambda_max") / 2.0)],
            "thm8" => vec![("thm8", at("/bound")), ("eq4", at("/eq4"))],
            "pac_bayes_kl" => {
                vec![("pac_bayes_kl", at("/bound")), ("pac_bayes_kl_lower", at("/lower"))]
            }
            name => vec![(name, at("/bound"))],
        }
    }

    fn is_unproved(&self, name: &str) -> bool {
        name == "thm4" && self.out["proved"] == false
            || self.family == "lemma21" && self.inputs.m < 100
    }
}

#[test]
fn every_golden_bound_is_safe_and_tight_or_refused_where_it_is_unproved() {
    let (mut given, mut refused) = (0, 0);
    for case in cases() {
        for (name, exact) in case.expected() {
            let result = device(name, &case.inputs);
            if case.is_unproved(name) {
                assert!(result.is_err_and(|error| error != BoundError::OutOfRange), "{name}");
                refused += 1;
                continue;
            }
            let value = result.unwrap_or_else(|e| panic!("{name}: {e} at {:?}", case.inputs));
            assert_safe_and_tight(name, value, exact, &case.inputs);
            let key = match name {
                "kl_upper" => "upper_f32_up",
                "kl_lower" => "lower_f32_down",
                _ if name == case.family => "bound_f32_up",
                _ => "",
            };
            if let Some(nearest_safe) = case.out[key].as_f64() {
                assert!(caution(name, value, nearest_safe) >= 0.0, "{name} at {:?}", case.inputs);
            }
            given += 1;
        }
    }
    assert!(given > 300 && refused >= 3, "{given} given, {refused} refused");
}

#[test]
fn the_reference_gives_the_golden_values() {
    for case in cases() {
        for (name, exact) in case.expected() {
            let value = reference(name, &case.inputs);
            let close = (value - exact).abs() <= 1e-11 * exact + 1e-290;
            assert!(close, "{name}: {value:e} for {exact:e} at {:?}", case.inputs);
        }
    }
}

#[test]
fn lemma_21_is_refused_where_it_is_false() {
    let is_false = |case: &Case| {
        case.family == "lemma21"
            && case.out["exact_mass"].as_f64() > case.out["claimed"][0].as_f64()
    };
    let case = cases().into_iter().find(is_false).expect("a counterexample");
    let refusal = device("lemma21_mass", &case.inputs);
    assert!(matches!(refusal, Err(BoundError::TooFewSamples { needed: 100, .. })));
}
