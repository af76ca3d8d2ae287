//! Angles and counters: with a `wrap`, a log gives what its unwrapped twin gives.

use std::fmt::Write;

use sdecert_core::random::Generator;
use sdecert_tests::{exits, json, sdecert};
use serde_json::Value;

use crate::scratch::{Scratch, assert_near, number};

const HEADING: &str = r#"[time]
column = "t"
period = 0.5
[inputs.gyro]
[states.angle]
drift = "scale*gyro + n*(lag(angle, 1) - angle)"
tolerance = 1.0
[parameters]
scale = {}
n = {}
[forecast]
horizon = 4
"#;

const HIDDEN: &str = r#"[time]
column = "t"
period = 0.5
[filter]
[inputs.gyro]
[states.angle]
drift = "scale*gyro"
diffusion = 0.1
noise = 0.05
initial = { mean = 0.0, sd = 1.0 }
tolerance = 1.0
[parameters]
scale = { guess = 1.1, factor = 1.2 }
[forecast]
horizon = 4
"#;

fn wrapping(model: &str) -> String {
    model.replace("tolerance", "wrap = 360\ntolerance")
}

/// A heading that turns both ways by up to 110° a step, and so by more than a turn in a window.
/// `mean` is the mean rate, and `logged` gives the reading.
fn log(rows: u32, mean: f64, logged: fn(f64) -> f64) -> String {
    let (mut generator, mut angle, mut log) = (Generator::new(4), 0.0, "t,gyro,angle\n".to_owned());
    for row in 0..rows {
        let gyro = mean + (220.0 - mean) * (f64::from(row) / 9.0).sin();
        let reading = logged(angle + 0.05 * f64::from(generator.normal()));
        writeln!(log, "{},{gyro:.4},{reading:.4}", f64::from(row) / 2.0).unwrap();
        angle += 0.5 * gyro + 0.07 * f64::from(generator.normal());
    }
    log
}

fn wrapped(angle: f64) -> f64 {
    angle.rem_euclid(360.0)
}

fn run(command: &[&str], model: &str, log: &str) -> Value {
    let scratch = Scratch::new();
    let files = [scratch.file("model.toml", model), scratch.file("log.csv", log)];
    let result = json(0, sdecert!().args(command).args(files));
    if result["evidence"].is_object() {
        exits(0, &mut sdecert!("verify", scratch.file("result.json", result.to_string())));
    }
    result
}

#[test]
fn a_regression_gives_the_unwrapped_logs_result() {
    let watch = ["monitor", "--commission=0.5", "--seed=1"];
    let plain = run(&watch, HEADING, &log(600, 20.0, |angle| angle));
    assert_near(&plain["states"][0]["parameters"]["scale"], 1.0, 0.005);
    for logged in [wrapped, |angle| wrapped(angle + 180.0) - 180.0] {
        let result = run(&watch, &wrapping(HEADING), &log(600, 20.0, logged));
        assert_eq!(result["warnings"], plain["warnings"]);
        for figure in [
            "hit_rate_at_least",
            "mean_error_at_most",
            "parameters/scale",
            "parameters/n",
            "live/tracked_hit_rate",
            "replay/persistence_mean_error",
        ] {
            let at = format!("/states/0/{figure}");
            assert_near(result.pointer(&at).unwrap(), number(plain.pointer(&at).unwrap()), 1e-3);
        }
        assert!(number(&result["states"][0]["rounding"]) < 1e-3);
    }
}

#[test]
fn without_the_key_a_warning_names_it() {
    let model = HEADING.replace(" + n*(lag(angle, 1) - angle)", "").replace("n = {}\n", "");
    let slow = log(300, 20.0, |angle| wrapped(angle / 8.0 + 300.0));
    let result = run(&["certify", "--seed=1"], &model, &slow);
    assert_near(&result["states"][0]["parameters"]["scale"], 0.125, 0.002);
    assert!(result["warnings"][0].as_str().unwrap().contains("`wrap` under [states.angle]"));
}

/// The heading goes round 1600 times, where an f32 would have steps of a sixteenth of a degree.
#[test]
fn a_filter_model_is_certified_and_fitted_however_far_it_turns() {
    let model = wrapping(HIDDEN);
    let result =
        run(&["monitor", "--commission=0.8", "--seed=1"], &model, &log(6000, 200.0, wrapped));
    let state = &result["states"][0];
    assert_near(&state["parameters"]["scale"], 1.0, 1e-3);
    assert!(
        number(&state["hit_rate_at_least"]) > 0.99 && number(&state["rounding"]) < 0.01,
        "{state}"
    );
    assert!(number(&state["full_model"]["hit_rate"]) > 0.99, "{state}");
    assert!(number(&state["live"]["hit_rate"]) > 0.99, "{state}");
    let fitted = run(&["fit"], &model, &log(200, 200.0, wrapped));
    assert_near(&fitted["parameters"]["scale"]["value"], 1.0, 1e-3);
}

#[test]
fn a_sensor_that_wraps_has_the_unwrapped_logs_innovations() {
    let sensor = "[sensors.compass]\ncolumn = \"angle\"\nreads = \"angle\"\nnoise = 0.05\n";
    let model = HIDDEN
        .replace("noise = 0.05", "measured = false")
        .replace("guess = 1.1, factor = 1.2", "value = 1.0")
        + sensor;
    let scratch = Scratch::new();
    let table = |model: &str, logged| {
        let (model, log) =
            (scratch.file("model.toml", model), scratch.file("log.csv", log(100, 20.0, logged)));
        exits(0, &mut sdecert!("filter", model, log, "--out", scratch.path("out.csv")));
        let cells = std::fs::read_to_string(scratch.path("out.csv")).unwrap();
        cells.split([',', '\n']).filter_map(|cell| cell.parse().ok()).collect::<Vec<f64>>()
    };
    let (plain, turned) =
        (table(&model, |angle| angle), table(&(model.clone() + "wrap = 360\n"), wrapped));
    assert!(plain.len() == turned.len() && plain.len() >= 400);
    assert!(plain.iter().zip(turned).all(|(a, b)| (a - b).abs() < 0.01));
}

#[test]
fn only_a_model_with_a_wrap_needs_version_2_of_the_blob() {
    let scratch = Scratch::new();
    for (model, version) in [(HEADING.to_owned(), 1), (wrapping(HEADING), 2)] {
        let mut export = sdecert!("export", scratch.file("model.toml", model), "--format", "blob");
        assert_eq!(export.output().unwrap().stdout[4], version);
    }
}
