//! `verify` accepts what the device issues, and refuses what does not follow.

use std::fmt::Write;

use sdecert_core::random::Generator;
use sdecert_tests::{exits, json, root, sdecert};
use serde_json::{Value, json};

use crate::scratch::{HEATER, Scratch, largest, number};

fn verdict(status: i32, result: &Value) -> String {
    let scratch = Scratch::new();
    let (out, err) =
        exits(status, &mut sdecert!("verify", scratch.file("result.json", result.to_string())));
    out + &err
}

fn heater(rows: usize) -> Value {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(rows);
    json(0, &mut sdecert!("certify", model, log, "--seed", "1"))
}

#[test]
fn a_claim_improved_by_a_thousandth_is_refused() {
    for result in [heater(2000), heater(240)] {
        assert!(verdict(0, &result).contains("Verified"));
        for (key, factor) in [
            ("hit_rate_at_least", 1.001),
            ("drawn_hit_rate_at_least", 1.001),
            ("mean_error_at_most", 0.999),
            ("kl", 0.999),
            ("theorem_9_drawn_mean_error_at_most", 0.999),
            ("delta", 1.001),
        ] {
            let mut altered = result.clone();
            altered["states"][0][key] = json!(factor * number(&result["states"][0][key]));
            assert!(verdict(1, &altered).contains(key), "{key}");
        }
    }
}

#[test]
fn a_weaker_claim_is_accepted() {
    let mut result = heater(2000);
    result["states"][0]["hit_rate_at_least"] = json!(0.5);
    verdict(0, &result);
}

#[test]
fn an_altered_posterior_sample_or_scope_is_refused() {
    let result = heater(2000);
    let shorter =
        json!(result.pointer("/evidence/states/0/sample/audit").unwrap().as_array().unwrap()[1..]);
    let missed = json!(vec![[0.0, 0.0, 9.0]; 64]);
    for (pointer, value) in [
        ("/states/0/parameters/gain", json!(0.6)),
        ("/states/0/tolerance", json!(0.05)),
        ("/states/0/exact", json!(true)),
        ("/states/0/windows", json!(128)),
        ("/states/0/certificate", json!(2)),
        ("/states", json!([])),
        ("/confidence", json!(0.999)),
        ("/evidence/model", json!(HEATER.replace("audit = 64", "audit = 640"))),
        ("/evidence/states/0/factor/0/0", json!(0.5)),
        ("/evidence/states/0/factor/0/0", json!(0.0)),
        ("/evidence/states/0/centre/0", json!(0.4)),
        ("/evidence/states/0/basis/1", json!([0.0])),
        ("/evidence/states/0/gram/0/0", json!(1.0)),
        ("/evidence/states/0/sample/fit/0", json!([0.0, 0.0, 9.0])),
        ("/evidence/states/0/sample/fit/0", json!([0.0])),
        ("/evidence/states/0/sample/audit", missed),
        ("/evidence/states/0/sample/audit", shorter),
    ] {
        let mut altered = result.clone();
        *altered.pointer_mut(pointer).unwrap() = value;
        assert!(verdict(1, &altered).contains("Refused"), "{pointer}");
    }
}

#[test]
fn what_is_no_result_is_bad_input() {
    assert!(verdict(2, &json!([1])).contains("not a result"));
    assert!(verdict(2, &json!({ "format": 1 })).contains("not a whole result"));
    assert!(verdict(2, &json!({ "format": 2 })).contains("later release"));
}

#[test]
fn a_result_of_format_1_is_still_accepted() {
    exits(0, &mut sdecert!("verify", root().join("tests/fixtures/result/certify-1.json")));
}

#[test]
fn the_largest_model_is_accepted_and_its_states_share_delta() {
    let scratch = Scratch::new();
    let (model, log) = largest(&scratch, 400);
    let result = json(0, &mut sdecert!("certify", model, log, "--seed", "1"));
    verdict(0, &result);
    for (index, state) in result["states"].as_array().unwrap().iter().enumerate() {
        assert!(number(&state["delta"]) <= 0.05 / 2.0 / 12.0);
        assert!((number(&state["parameters"][format!("p{}", index + 4)]) + 2.0).abs() < 0.1);
    }
}

/// Rounding is where a device's f32 claim could pass the f64 one.
#[test]
fn claims_follow_at_any_scale_and_offset() {
    let (scratch, mut generator) = (Scratch::new(), Generator::new(1));
    for case in 0..48 {
        let mut power =
            |range: u64| 10f64.powi(generator.below(2 * range + 1) as i32 - range as i32);
        let (unit, input_unit, offset, noise) = (power(6), power(6), power(4), power(1));
        let mut log = "t,P,T\n".to_owned();
        let mut level = 0.0;
        for t in 0..[200, 600][case % 2] {
            let input = f64::from(generator.normal());
            writeln!(
                log,
                "{t},{},{}",
                input_unit * (input + offset),
                unit * (level + 10.0 * offset)
            )
            .unwrap();
            level += input - 0.1 * level + 0.3 * noise * f64::from(generator.normal());
        }
        let model = HEATER
            .replace("tolerance = 0.1", &format!("tolerance = {unit:e}"))
            .replace("loss*T", "loss*T + bias")
            .replace("loss = {}", "loss = {}\nbias = {}");
        let model = scratch.file(
            "model.toml",
            if case % 3 == 0 { model.replace("audit = 64", "audit = 0") } else { model },
        );
        let optimiser = if case % 5 == 0 { "bw-sgd" } else { "forward-backward" };
        verdict(
            0,
            &json(
                0,
                &mut sdecert!(
                    "certify",
                    model,
                    scratch.file("log.csv", log),
                    "--seed",
                    "1",
                    "--optimiser",
                    optimiser
                ),
            ),
        );
    }
}
