//! `sdecert reconstruct` on logs whose numbers or steps are coarse for the model.

use sdecert_core::random::Generator;
use sdecert_tests::{exits, json};
use serde_json::Value;

use crate::support::*;

/// [`LEVEL`] about `level`, with one more line for its state.
fn far(level: f64, line: &str) -> String {
    LEVEL
        .replace("-0.02*x\"", &format!("0.02*({level:?} - x)\"\n{line}"))
        .replace("mean = 0.0", &format!("mean = {level:?}"))
}

/// The distance of each row of the log from the written path.
fn errors(scene: &Scene) -> Vec<f64> {
    let (log, path) = (columns(&scene.read("log.csv")), columns(&scene.read("path.csv")));
    log[1].iter().zip(&path[2]).map(|(y, mean)| (y - mean).abs()).collect()
}

fn written(scene: &Scene) -> Value {
    json(0, scene.reconstruct().args(["--out", "path.csv"]))
}

#[test]
fn readings_coarser_than_the_tolerance_are_refused_until_there_is_an_origin() {
    let scene = Scene::simulated(&far(1e7, ""), 300);
    for model in [far(1e7, ""), far(1e7, "") + "radius = 0.4"] {
        scene.write("model.toml", &model);
        assert_says(&exits(2, &mut scene.reconstruct()).1, &["too coarse", "`origin = "]);
    }
    scene.write("model.toml", &far(1e7, "origin = 1e7"));
    let (result, near) = (written(&scene), written(&Scene::simulated(LEVEL, 300)));
    for key in ["/hit_rate_at_least", "/drawn_hit_rate_at_least", "/replay/rms_error/0"] {
        assert_close(mean_of(&result, key), mean_of(&near, key), 1e-4);
    }
    assert!(errors(&scene).iter().all(|&error| error < 0.5) && number(&result["rounding"]) < 1e-7);
    assert_eq!(result["kind"], "reconstruct");
    scene.verify(0, &result);
}

#[test]
fn an_input_is_taken_less_its_origin() {
    let model = HEATER
        .replace("value = \"1 + ", "origin = 1e8\nvalue = \"1e8 + 1 + ")
        .replace("gain*lag(power, 3)", "gain*(lag(power, 3) - 1e8)");
    let scene = Scene::simulated(&model, 200);
    let (result, near) = (written(&scene), written(&Scene::simulated(HEATER, 200)));
    assert_close(mean_of(&result, "/mean_path_kl"), mean_of(&near, "/mean_path_kl"), 0.01);
    scene.verify(0, &result);
}

/// Near 10⁶ an f32 has steps of 1/16, so rounding turns many a miss into a hit.
#[test]
fn the_replay_is_of_the_logs_own_numbers_and_rounding_covers_every_hit_of_the_device() {
    let model = far(1e6, "").replace("tolerance = 0.4", "tolerance = 0.13");
    let scene = Scene::simulated(&model, 1000);
    let (result, errors) = (written(&scene), errors(&scene));
    let rounding = number(&result["states"][0]["rounding"]);
    assert_close(rounding, 1.0 / 32.0, 1e-8);
    let hits = errors.iter().filter(|&&error| error <= 0.13).count();
    assert_close(mean_of(&result, "/replay/hit_rate"), hits as f64 / 1000.0, 1e-12);

    let (log, path) = (columns(&scene.read("log.csv")), columns(&scene.read("path.csv")));
    let on_device =
        (0..1000).filter(|&row| (log[1][row] as f32 - path[2][row] as f32).abs() <= 0.13);
    let worst = on_device.map(|row| errors[row]).fold(0.0, f64::max);
    assert!(0.13 < worst && worst <= 0.13 + rounding, "{worst}");
    assert_says(&exits(0, &mut scene.reconstruct()).0, &["±0.13 (+ 0.0313 for rounding)"]);
    scene.verify(0, &result);
}

#[test]
fn a_few_coarse_readings_are_misses_and_widen_nothing() {
    let scene = Scene::simulated(LEVEL, 100);
    scene.edit_log(|row, text| Some(if row < 30 { format!("{row},1e9") } else { text.into() }));
    let result = written(&scene);
    assert_says(&result["warnings"].to_string(), &["30 rows count as misses", "`origin`"]);
    assert!(number(&result["windows"][0]["audit_misses"]) >= 6.0);
    assert!(number(&result["rounding"]) < 1e-7);
    scene.verify(0, &result);
}

#[test]
fn a_period_that_is_too_long_for_the_drift_is_named() {
    let warnings = |model: &str, rows| written(&Scene::simulated(model, rows))["warnings"].clone();
    let probe = LEVEL.replace("-0.02*x", "-x/28").replace("period = 1.0", "period = 60.0");
    assert_says(&warnings(&probe, 100).to_string(), &["`period` is too long", "about 28 s"]);
    // The rate of a spring is ω, though its Jacobian holds ω².
    let spring = LEVEL.replace("-0.02*x", "v")
        + "[states.v]\ndrift = '-39.5*x'\ndiffusion = 0.1\ninitial = 5.0\nmeasured = false";
    let at = |period| warnings(&spring.replace("period = 1.0", period), 100).to_string();
    assert_says(&at("period = 0.05"), &["`period` is too long", "about 0.159 s"]);
    assert_eq!(at("period = 0.02"), "[]");
    assert_eq!(warnings(&lorenz_model(), 1000).to_string(), "[]");
}

#[test]
fn the_windows_are_as_long_as_their_stamps_say() {
    let scene = Scene::simulated(LEVEL, 200);
    scene.edit_log(|row, text| {
        let time = row as f64 - 0.25 * row.saturating_sub(100) as f64;
        Some(format!("{time},{}", text.split_once(',')?.1))
    });
    let result = written(&scene);
    assert_eq!(result["span"], serde_json::json!({ "shortest": 75.25, "longest": 100.0 }));
    assert_says(&exits(0, &mut scene.reconstruct()).0, &["100 instants (75.25 s to 100 s)"]);
    scene.verify(0, &result);
}

#[test]
fn hits_on_a_plant_at_rest_are_named() {
    let (scene, mut generator) = (Scene::simulated(LEVEL, 300), Generator::new(1));
    scene.edit_log(|row, _| Some(format!("{row},{}", 0.02 * generator.normal())));
    assert_says(&written(&scene)["warnings"].to_string(), &["A constant would hit"]);
}
