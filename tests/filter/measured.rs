//! Fits to measured logs, against published figures.

use std::path::Path;

use sdecert_tests::{json, measured, model, sdecert};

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
