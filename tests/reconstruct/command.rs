//! `sdecert reconstruct` on dense logs.

use sdecert_tests::{exits, json, measured, model, sdecert};
use serde_json::Value;

use crate::support::*;

/// Over all windows, for these states together.
fn rms_ratio(result: &Value, states: &[usize]) -> f64 {
    let square = |key: &str| -> f64 {
        let errors = |window: &Value| numbers(&window["replay"][key]);
        let errors = items(&result["windows"]).iter().map(errors);
        errors.map(|errors| states.iter().map(|&i| errors[i] * errors[i]).sum::<f64>()).sum()
    };
    (square("rms_error") / square("interpolation_rms_error")).sqrt()
}

#[test]
fn lorenz_is_certified_and_beats_interpolation() {
    let result = json(0, &mut Scene::simulated(&lorenz_model(), 20_000).reconstruct());
    assert_eq!((items(&result["windows"]).len(), number(&result["rows"]["read"])), (20, 20_000.0));
    assert_eq!((number(&result["format"]), number(&result["seed"])), (1.0, 1.0));
    assert!(mean_of(&result, "/drawn_hit_rate_at_least") >= 0.45);
    assert!(mean_of(&result, "/hit_rate_at_least") >= 0.88);
    assert!(rms_ratio(&result, &[0, 1, 2]) <= 0.7);
    for window in items(&result["windows"]) {
        for key in ["hit_rate", "drawn_hit_rate"] {
            assert!(number(&window[format!("{key}_at_least")]) <= number(&window["replay"][key]));
        }
    }
}

#[test]
fn the_measured_pendulum_is_certified_and_beats_interpolation() {
    let Some(log) = measured("pendulum/data_measured.csv") else { return };
    for seed in ["1", "2", "3"] {
        let result =
            json(0, &mut sdecert!("reconstruct", model("pendulum_path"), &log, "--seed", seed));
        assert!(mean_of(&result, "/hit_rate_at_least") >= 0.80);
        assert!(rms_ratio(&result, &[0]) <= 0.6);
    }
}

#[test]
fn a_lorenz_window_on_the_chip_gives_the_hosts_bits() {
    for (model, rows, fit) in [(lorenz_model(), 1000, "riccati"), (HEATER.to_owned(), 400, "vgpa")]
    {
        let scene = Scene::simulated(&model, rows);
        let [local, chip] = ["local", "qemu"].map(|device| {
            let options = ["--device", device, "--fit", fit, "--out", "path.csv"];
            (json(0, scene.reconstruct().args(options)), scene.read("path.csv"))
        });
        assert!(local == chip, "{}\n{}", local.0["windows"], chip.0["windows"]);
        scene.verify(0, &chip.0);
    }
}

#[test]
fn the_written_path_is_the_one_that_was_replayed() {
    let scene = Scene::simulated(HEATER, 600);
    let result = json(0, scene.reconstruct().args(["--out", "path.csv"]));
    assert!(scene.read("path.csv").starts_with("t,window,core,core_sd,case,case_sd\n0,1,"));
    let (log, path) = (columns(&scene.read("log.csv")), columns(&scene.read("path.csv")));
    assert_eq!(log[0], path[0]);
    for (index, window) in items(&result["windows"]).iter().enumerate() {
        let errors = (200 * index..200 * (index + 1)).map(|row| log[1][row] - path[4][row]);
        let hits = errors.clone().filter(|error| error.abs() <= 0.3).count();
        assert_close(number(&window["replay"]["hit_rate"]), hits as f64 / 200.0, 1e-12);
        let rms = (errors.map(|error| error * error).sum::<f64>() / 200.0).sqrt();
        assert_close(number(&window["replay"]["rms_error"][0]), rms, 1e-5);
        // Only with the inputs, the lag and the clock right is the error near the sensor's noise.
        assert!(rms < 0.075 && number(&window["mean_path_kl"]) < 20.0, "{window}");
    }
}

#[test]
fn the_device_sees_only_the_rows_that_it_asks_for() {
    let scene = Scene::simulated(LEVEL, 100);
    let before = json(0, &mut scene.reconstruct());
    let shown = &before["evidence"]["windows"][0];
    let readings = items(&shown["fit"]).iter().chain(items(&shown["audit"]));
    let asked: Vec<_> = readings.map(|reading| number(&reading[0]) as usize).collect();
    scene.edit_log(|step, row| {
        Some(if asked.contains(&step) { row.into() } else { format!("{step},9") })
    });
    let mut after = json(0, &mut scene.reconstruct());
    assert!(mean_of(&after, "/replay/hit_rate") <= 0.4);
    after["windows"][0]["replay"] = before["windows"][0]["replay"].clone();
    assert_eq!(after["windows"], before["windows"]);
}

#[test]
fn a_drift_that_is_no_polynomial_gets_only_the_audits_certificate() {
    let scene = Scene::simulated(&LEVEL.replace("-0.02*x", "-0.02*tanh(x)"), 100);
    let (said, _) = exits(0, &mut scene.reconstruct());
    assert_says(&said, &["Certified: the mean path", "No drawn path is certified: the drift of x"]);
    let result = json(0, &mut scene.reconstruct());
    let window = &result["windows"][0];
    assert!(window["kl"].is_null() && window["drawn_hit_rate_at_least"].is_null());
    assert!(
        number(&window["hit_rate_at_least"]) > 0.8 && window["replay"]["drawn_hit_rate"].is_null()
    );
    scene.verify(0, &result);
}

#[test]
fn gaps_are_misses_and_no_row_is_left_out_unsaid() {
    let scene = Scene::simulated(HEATER, 1100);
    // A short gap, a long one that ends the second window early, and a tail.
    let kept = |row: usize| !(50..70).contains(&row) && !(230..650).contains(&row);
    scene.edit_log(|row, text| kept(row).then(|| text.to_owned()));
    let result = json(0, &mut scene.reconstruct());
    let starts: Vec<_> = items(&result["windows"]).iter().map(|window| &window["start"]).collect();
    assert_eq!(starts, ["0 s", "325 s", "425 s"]);
    assert_close(number(&result["windows"][0]["replay"]["hit_rate"]), 0.89, 0.011);
    assert!(number(&result["windows"][0]["audit_misses"]) >= 2.0);
    assert_eq!(number(&result["rows_unused"]), 30.0 + 50.0);
    assert_says(
        &result["warnings"].to_string(),
        &["80 rows are left out", "20 instants have no row"],
    );
    assert!(number(&result["windows"][2]["replay"]["rms_error"][0]) < 0.075, "the clock ran on");
    scene.verify(0, &result);
}

#[test]
fn standard_input_is_certified_alike_but_not_replayed() {
    let scene = Scene::simulated(LEVEL, 200);
    let mut piped = scene.run(&["reconstruct", "model.toml", "-", "--seed", "1"]);
    let piped = json(0, piped.stdin(std::fs::File::open(scene.path("log.csv")).unwrap()));
    assert!(piped["windows"][0].get("replay").is_none());
    assert_eq!(piped["windows"][1]["kl"], json(0, &mut scene.reconstruct())["windows"][1]["kl"]);
}

#[test]
fn the_report_draws_every_state_and_keeps_text_as_text() {
    let scene = Scene::simulated(&HEATER.replace("\"heater\"", "\"<b>heater\""), 400);
    exits(0, scene.reconstruct().args(["--report", "page.html"]));
    let page = scene.read("page.html");
    assert_says(&page, &["Certified: the mean path", "core", "case", "straight lines", "<svg"]);
    assert!(!page.contains("<b>heater"));
}

#[test]
fn a_window_too_large_for_the_device_names_the_steps_that_fit() {
    let with_steps = |steps: u32| LEVEL.replace("steps = 100", &format!("steps = {steps}"));
    let scene = Scene::simulated(&with_steps(6000), 6000);
    let (_, error) = exits(2, &mut scene.reconstruct());
    let named = error.split("`steps = ").nth(1).and_then(|rest| rest.split('`').next());
    let most: u32 = named.unwrap().parse().unwrap();
    for (steps, status) in [(most, 0), (most + 1, 2)] {
        scene.write("model.toml", &with_steps(steps));
        exits(status, &mut scene.reconstruct());
    }
}

#[test]
fn a_mistake_gets_a_clear_error_and_leaves_no_file() {
    let scene = Scene::simulated(HEATER, 200);
    let cases = [
        (("noise = 0.05\n", ""), ["noise", "case"]),
        (("{ value = 0.4 }", "{}"), ["`value`", "gain"]),
        (("steps = 200", "steps = 201"), ["fill no window", "--sparse"]),
        (("0.2*(core - case)\"\ndiffusion = 0.02", "core*case\""), ["`core`", "`diffusion`"]),
        (("- 0.2*(core - case)", "+ core^3"), ["log.csv line", "diverged"]),
        (("noise = 0.05", "noise = 1e-30"), ["model.toml", "noise"]),
    ];
    for ((from, to), phrases) in cases {
        scene.write("model.toml", &HEATER.replacen(from, to, 1));
        let (out, error) = exits(2, scene.reconstruct().args(["--out", "path.csv"]));
        assert_says(&error, &phrases);
        assert!(out.is_empty() && !scene.path("path.csv").exists());
    }
    let log = scene.read("log.csv");
    exits(2, scene.reconstruct().args(["--out", "log.csv"]));
    assert_eq!(scene.read("log.csv"), log);
}
