//! Fits and certificates of measured logs, against published figures and a separate numpy
//! implementation.

use std::path::{Path, PathBuf};

use sdecert_tests::{json, measured, model, sdecert};
use serde_json::Value;

use crate::certify::verified;
use crate::{example, files};

/// The RMS error of the free run on `held_out`, after a fit on `log`.
fn free_run(name: &str, log: &Path, held_out: &Path, options: &[&str]) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let fitted = folder.path().join("fitted.toml");
    json(0, sdecert!("fit", model(&format!("filter/{name}")), log, "--out", &fitted).args(options));
    let error =
        json(0, &mut sdecert!("simulate", fitted, "--inputs", held_out))["sensors"][0]["rms_error"]
            .as_f64();
    println!("{name}: {error:?}");
    error.unwrap()
}

#[test]
fn the_armadillos_heat_loss_is_within_two_percent_of_pysips() {
    let Some(log) = measured("armadillo/armadillo_data_H2.csv") else { return };
    let result = json(0, &mut sdecert!("fit", model("filter/armadillo"), log));
    let loss = ["Ro", "Ri"]
        .map(|name| result["parameters"][name]["value"].as_f64().unwrap())
        .iter()
        .sum::<f64>()
        .recip();
    println!("armadillo: {loss} W/K");
    assert!((loss / 51.1 - 1.0).abs() < 0.02, "{loss} W/K");
}

#[test]
fn silverbox_runs_free_on_the_arrow_to_within_0_6_millivolts() {
    let Some(folder) = measured("silverbox") else { return };
    assert!(
        free_run("silverbox", &folder.join("multisine.csv"), &folder.join("arrow.csv"), &[])
            <= 0.6e-3
    );
}

#[test]
fn the_cascaded_tanks_run_free_to_within_0_36_volts() {
    let Some(folder) = measured("cascaded_tanks") else { return };
    let [log, held_out] = ["estimation.csv", "validation.csv"].map(|name| folder.join(name));
    assert!(free_run("cascaded_tanks", &log, &held_out, &["--simulation"]) <= 0.36);
}

/// A model that is kept beside the logs, and its logs. The battery's holds a table of their licence.
pub fn experiment(name: &str) -> Option<(String, Vec<PathBuf>)> {
    let logs = match name {
        "battery" => vec!["NMC_25degC_DriveCycle.csv".to_owned()],
        "tclab" => vec!["data.txt".to_owned()],
        "pendulum" => vec!["data_measured.csv".to_owned()],
        _ => (8..=21).map(|day| format!("201707{day:02}.csv")).collect(),
    };
    let model =
        std::fs::read_to_string(measured(&format!("../models/filter/{name}.toml"))?).unwrap();
    Some((model, logs.iter().filter_map(|log| measured(&format!("{name}/{log}"))).collect()))
}

/// The median over seeds of each figure of the first sensor, once `verify` has accepted each result.
fn certified(name: &str, settings: &str, seeds: u64) -> Option<impl Fn(&str) -> f64 + use<>> {
    let (model, logs) = experiment(name)?;
    let (_folder, model, _) = files(&(model + settings), "");
    let run =
        |seed: u64| json(0, sdecert!("certify", &model, "--seed", seed.to_string()).args(&logs));
    let results: Vec<Value> = (0..seeds).map(run).collect();
    results.iter().for_each(|result| assert!(verified(result).is_empty()));
    let name = name.to_owned();
    Some(move |figure: &str| {
        let of = |result: &Value| result["states"][0].pointer(figure).unwrap().as_f64().unwrap();
        let mut values: Vec<f64> = results.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        println!("{name} {figure}: {}", values[values.len() / 2]);
        values[values.len() / 2]
    })
}

#[test]
fn the_batterys_forecasts_are_certified_from_the_files_guesses() {
    let Some(figure) = certified("battery", "reservoir = 219\n", 3) else { return };
    assert!(figure("/hit_rate_at_least") >= 0.94 && figure("/drawn_hit_rate_at_least") >= 0.8);
    assert!((figure("/replay/drawn_hit_rate") - 0.943).abs() < 0.01);
    assert!(figure("/full_model/hit_rate") >= 0.94 && figure("/windows") == 838.0);
}

#[test]
fn tclab_is_certified_from_the_files_guesses() {
    let Some(figure) = certified("tclab", "", 1) else { return };
    assert!(figure("/hit_rate_at_least") >= 0.95 && figure("/full_model/hit_rate") >= 0.95);
}

#[test]
fn the_solar_tank_agrees_with_numpy() {
    let Some(figure) = certified("solar_tank", "reservoir = 307\n", 3) else { return };
    // Mean errors are in tolerances of 0.5 K.
    for (key, unit, expected) in [
        ("/hit_rate_at_least", 1.0, 0.830),
        ("/expected_hit_rate_at_least", 1.0, 0.768),
        ("/drawn_hit_rate_at_least", 1.0, 0.711),
        ("/replay/drawn_hit_rate", 1.0, 0.819),
        ("/mean_error_at_most", 0.5, 0.78),
        ("/replay/mean_error", 0.5, 0.55),
        ("/replay/hit_rate", 1.0, 0.817),
        ("/full_model/hit_rate", 1.0, 0.827),
    ] {
        assert!((figure(key) / unit - expected).abs() <= 0.04, "{key}");
    }
}

#[test]
fn one_pass_over_silverbox_runs_free_to_within_0_6_millivolts() {
    let Some(folder) = measured("silverbox") else { return };
    let result =
        json(0, &mut sdecert!("certify", model("filter/silverbox"), folder.join("multisine.csv")));
    let learned = sdecert::internals::model::parse("m", &example("silverbox")).unwrap();
    let values = result["filter"]["learned"].as_array().unwrap();
    let values: Vec<f64> = values.iter().map(|it| it["value"].as_f64().unwrap()).collect();
    let (_folder, model, _) = files(&learned.with_estimates(values).unwrap(), "");
    let run = json(0, &mut sdecert!("simulate", model, "--inputs", folder.join("arrow.csv")));
    let error = run["sensors"][0]["rms_error"].as_f64().unwrap();
    println!("silverbox, one pass: {error}");
    assert!(error <= 0.6e-3, "{error}");
}
