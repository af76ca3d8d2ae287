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

/// The same result as the first release wrote it.
fn as_released(mut result: Value) -> Value {
    result.as_object_mut().unwrap().remove("kind");
    result["evidence"]["states"][0].as_object_mut().unwrap().remove("extent");
    if let Some(live) = result["states"][0].get_mut("live") {
        live.as_object_mut().unwrap().remove("vouched");
    }
    for key in ["rounding", "coarse_windows", "span"] {
        result["states"][0].as_object_mut().unwrap().remove(key);
    }
    result
}

#[test]
fn counts_settings_and_watched_figures_that_contradict_the_evidence_are_refused() {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(3000);
    let honest = json(0, &mut sdecert!("monitor", model, log, "--commission=0.5", "--seed=1"));
    let model = |from, to| json!(HEATER.replace(from, to));
    let scaled = |pointer, by: f64| json!(by * number(honest.pointer(pointer).unwrap()));
    let tracked = "/states/0/live/tracked_mean_error_at_most";
    let alarm = |row: u64, sure: bool| json!([{ "row": row, "kind": "jump", "guarantee": sure }]);
    let alterations = [
        (tracked, scaled(tracked, 0.999), "tracked_mean_error_at_most"),
        ("/states/0/live/trends/0/tracked", json!(0.9), "tracked_mean_error_at_most"),
        ("/states/0/live/trends/0/certified", json!(0.9), "trends"),
        ("/states/0/live/band_coverage", json!(0.8), "band_coverage"),
        ("/states/0/live/hit_rate", json!(0.99999), "no count"),
        ("/states/0/live/windows", json!(1500), "complete"),
        ("/states/0/alarms", alarm(2000, true), "guarantee"),
        ("/states/0/alarms", alarm(3001, false), "row"),
        ("/states/0/first_window", json!(999_999), "first_window"),
        ("/states/0/unforecast_windows", json!(749), "unforecast_windows"),
        ("/states/0/unforecast_windows", json!(300), "unforecast_windows"),
        ("/states/0/replay/hit_rate", json!(1.0), "replay"),
        ("/states/0/replay/persistence_mean_error", json!(0.001), "skill"),
        ("/windows/complete", json!(1400), "complete"),
        ("/windows/dropped", json!(3), "dropped"),
        ("/rows/read", json!(1000), "rows"),
        ("/model", json!("boiler"), "name"),
        ("/evidence/model", model("horizon = 2", "horizon = 3600"), "horizon"),
        ("/evidence/model", model("horizon = 2", "horizon = 1"), "horizon"),
        ("/evidence/model", model("period = 1.0", "period = 60.0"), "period"),
        ("/evidence/states/0/gram/0/1", scaled("/evidence/states/0/gram/0/1", 1.5), "sums"),
    ];
    for honest in [honest.clone(), as_released(honest.clone())] {
        assert!(verdict(0, &honest).contains("cannot check"));
        for (pointer, value, cause) in &alterations {
            let mut altered = honest.clone();
            *altered.pointer_mut(pointer).unwrap() = value.clone();
            let answer = verdict(1, &altered);
            assert!(answer.contains(cause), "{pointer}: {answer}");
        }
    }
}

#[test]
fn a_sample_cannot_be_passed_off_as_all_the_windows() {
    let mut result = heater(2000);
    result["states"][0].as_object_mut().unwrap().remove("replay");
    (result["states"][0]["exact"], result["states"][0]["windows"]) = (json!(true), json!(128));
    result["evidence"]["states"][0]["sample"]["audit"] = json!([]);
    assert!(verdict(1, &result).contains("complete"));
    (result["windows"]["complete"], result["rows"]["read"]) = (json!(128), json!(257));
    assert!(verdict(1, &result).contains("`exact`"));
}

#[test]
fn a_later_certificate_is_accepted_and_the_answer_names_its_kind_and_its_limits() {
    let scratch = Scratch::new();
    let ((model, log), state) = (scratch.heater(600), scratch.path("state"));
    exits(
        0,
        &mut sdecert!("monitor", &model, &log, "--commission=0.5", "--seed=1", "--save", &state),
    );
    let later = json(0, &mut sdecert!("certify", model, log, "--state", &state, "--save", &state));
    let answer = json(0, &mut sdecert!("verify", scratch.file("later.json", later.to_string())));
    assert_eq!((&answer["kind"], &answer["rows"]), (&json!("verify"), &later["rows"]));
    assert!(answer["cannot_check"][0].as_str().unwrap().contains("drawn fairly"));

    assert!(verdict(2, &answer).contains("a result of `verify` holds no certificate"));
    assert!(verdict(2, &json(0, &mut sdecert!("bounds"))).contains("a result of `bounds`"));
}

/// Each of these lists of small items takes twenty to fifty times its text as a tree.
#[cfg(target_os = "linux")]
#[test]
fn memory_stays_within_ten_times_the_size_of_the_result() {
    let (scratch, honest) = (Scratch::new(), heater(240));
    let many =
        |item: &str| format!("[{}{item}]", format!("{item},").repeat((2 << 20) / item.len()));
    let sample = "/evidence/states/0/sample/fit";
    for (pointer, text, status) in [
        ("/warnings", many("[0]"), 0),
        ("/states/0/parameters/gain", many("[0]"), 2),
        ("/evidence/states/0/gram", many("[0]"), 2),
        (sample, many("[0]"), 1),
        (sample, many("[0,0,0,0,0,0,0,0,0]"), 1),
        ("/windows/dropped_by_cause", many("[1]"), 1),
        ("/confidence", format!("\"{}\"", "\x7f".repeat(2 << 20)), 2),
    ] {
        let mut result = honest.clone();
        *result.pointer_mut(pointer).unwrap() = json!("here");
        let result = result.to_string().replace("\"here\"", &text);
        let file = scratch.file("result.json", &result);
        exits(
            status,
            &mut sdecert_tests::within_memory(10 * result.len(), sdecert!("verify", file)),
        );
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

#[test]
fn the_rounding_and_the_spans_are_held_to_the_evidence_and_to_the_model() {
    let honest = heater(2000);
    for (key, value) in [
        ("rounding", json!(0.03)),
        ("rounding", json!(null)),
        ("coarse_windows", json!(100)),
        ("span", json!({ "shortest": 1.0, "longest": 2.0 })),
    ] {
        let mut altered = honest.clone();
        altered["states"][0][key] = value.clone();
        assert!(verdict(1, &altered).contains("not that of the evidence"), "{key}");
        altered["evidence"]["states"][0]["extent"][key] = value;
        assert!(verdict(1, &altered).contains("Refused"), "{key}");
    }
    let mut altered = honest;
    altered["evidence"]["states"][0]["extent"].take();
    assert!(verdict(1, &altered).contains("extent"));
}

#[test]
fn the_live_guarantees_are_checked_and_the_first_releases_by_its_own_rule() {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(3001);
    let honest = json(0, &mut sdecert!("monitor", model, log, "--commission=0.5", "--seed=1"));
    let with = |changes: Value| {
        let mut altered = honest.clone();
        let live = altered["states"][0]["live"].as_object_mut().unwrap();
        live.extend(changes.as_object().unwrap().clone());
        altered
    };
    assert_eq!(honest["states"][0]["live"]["windows"], 751);

    let outside = |misses: f64| with(json!({ "band_coverage": 1.0 - misses / 751.0 }));
    verdict(0, &outside(81.0));
    assert!(verdict(1, &outside(82.0)).contains("band_coverage"));
    verdict(0, &as_released(outside(99.0)));
    assert!(verdict(1, &as_released(outside(100.0))).contains("band_coverage"));

    let promised = |made: u32, misses: u32, spared: u32, hits: f64| {
        let vouched = json!({ "windows": made, "misses": misses, "abstained_hits": spared });
        with(json!({ "vouched": vouched, "tracked_hit_rate": hits / 751.0, "disputed_windows": 0 }))
    };
    verdict(0, &promised(500, 57, 100, 543.0));
    assert!(verdict(1, &promised(500, 57, 99, 542.0)).contains("more misses"));
    assert!(verdict(1, &promised(500, 0, 100, 543.0)).contains("tracked_hit_rate"));
    assert!(verdict(1, &promised(700, 57, 100, 743.0)).contains("no count"));
    assert!(verdict(1, &with(json!({ "vouched": null }))).contains("lacks `vouched`"));
}
