//! Logs from real hardware. The expected figures come from a separate numpy implementation.

use std::path::PathBuf;

use sdecert_tests::{json, measured, model, sdecert};
use serde_json::Value;

use crate::scratch::{Scratch, assert_near, number};

pub fn logs(name: &str) -> Option<Vec<PathBuf>> {
    let files = match name {
        "battery" => vec!["NMC_25degC_DriveCycle.csv".to_owned()],
        "pendulum" => vec!["data_measured.csv".to_owned()],
        "tclab" => vec!["data.txt".to_owned()],
        "solar_tank" => (8..=21).map(|day| format!("201707{day:02}.csv")).collect(),
        _ => vec!["machine_temperature_system_failure.csv".to_owned()],
    };
    files.iter().map(|file| measured(&format!("{name}/{file}"))).collect()
}

fn run(command: &str, name: &str, seed: u64, options: &[&str]) -> Option<Value> {
    let mut command = sdecert!(command, model(name), "--json", "--seed", seed.to_string());
    let output = command.args(logs(name)?).args(options).output().unwrap();
    let result: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let alarmed = result["states"][0]["alarms"].as_array().is_some_and(|alarms| !alarms.is_empty());
    assert_eq!(output.status.code(), Some(alarmed.into()));
    Some(result)
}

/// The median over seeds of each figure of the first state, after `verify` has accepted each result.
fn certified(name: &str, seeds: u64, options: &[&str]) -> Option<impl Fn(&str) -> Value + use<>> {
    let results: Vec<_> =
        (0..seeds).map(|seed| run("certify", name, seed, options)).collect::<Option<_>>()?;
    let scratch = Scratch::new();
    for result in &results {
        assert_eq!(
            json(0, &mut sdecert!("verify", scratch.file("result.json", result.to_string())))["verified"],
            true
        );
    }
    Some(move |figure: &str| {
        let mut values: Vec<_> = results
            .iter()
            .map(|result| result["states"][0].pointer(figure).unwrap().clone())
            .collect();
        values.sort_by(|a, b| a.as_f64().partial_cmp(&b.as_f64()).unwrap());
        values.swap_remove(values.len() / 2)
    })
}

#[test]
fn the_battery_is_certified_near_its_replayed_figures_by_both_optimisers() {
    for optimiser in ["forward-backward", "bw-sgd"] {
        let Some(median) = certified("battery", 11, &["--optimiser", optimiser]) else { return };
        let figure = |name| number(&median(name));
        assert_eq!(median("/windows"), 1678);
        assert!((0.91..=figure("/replay/hit_rate")).contains(&figure("/hit_rate_at_least")));
        assert!(
            (0.91..=figure("/replay/drawn_hit_rate")).contains(&figure("/drawn_hit_rate_at_least"))
        );
        assert!((figure("/replay/mean_error")..=1.75e-3).contains(&figure("/mean_error_at_most")));
        assert!(
            figure("/theorem_9_drawn_mean_error_at_most") > 10.0 * figure("/mean_error_at_most")
        );
        assert_near(&median("/parameters/R0"), 5.8e-3, 0.05 * 5.8e-3);
        assert_eq!(median("/replay/skill"), true);
    }
}

#[test]
fn the_other_logs_agree_with_the_reference_table() {
    // Windows, the drawn hit rate certified and true, the mean error certified and true, persistence.
    for (name, windows, table) in [
        ("pendulum", 199, [0.878, 0.878, 0.419, 0.419, 0.648]),
        ("tclab", 59, [0.953, 0.953, 0.407, 0.407, 0.034]),
        ("solar_tank", 1337, [0.825, 0.825, 0.495, 0.495, 0.781]),
        ("machine_temperature", 7559, [0.909, 0.945, 0.511, 0.412, 0.946]),
    ] {
        let Some(median) = certified(name, 5, &[]) else { return };
        let tolerance = number(&median("/tolerance"));
        assert_eq!(
            (median("/windows"), median("/exact")),
            (windows.into(), (windows <= 1536).into())
        );
        assert_near(&median("/drawn_hit_rate_at_least"), table[0], 0.04);
        assert_near(&median("/replay/drawn_hit_rate"), table[1], 0.04);
        assert_near(&median("/mean_error_at_most"), table[2] * tolerance, 0.04 * tolerance);
        assert_near(&median("/replay/mean_error"), table[3] * tolerance, 0.04 * tolerance);
        assert_near(&median("/replay/persistence_hit_rate"), table[4], 0.04);
    }
}

#[test]
fn the_certified_hit_rate_is_near_the_true_one() {
    for (name, most) in [("battery", 0.008), ("machine_temperature", 0.027), ("solar_tank", 0.0)] {
        let gap = |seed| {
            let state = run("certify", name, seed, &[])?["states"][0].take();
            Some(number(&state["replay"]["hit_rate"]) - number(&state["hit_rate_at_least"]))
        };
        let seeds = if most > 0.0 { 21 } else { 1 };
        let Some(mut gaps) = (0..seeds).map(gap).collect::<Option<Vec<_>>>() else { return };
        gaps.sort_by(f64::total_cmp);
        assert!(gaps[gaps.len() / 2] <= most + 1e-6, "{name}: {gaps:?}");
    }
}

#[test]
fn the_machine_has_no_skill_and_its_backward_step_is_reported() {
    let Some(log) = logs("machine_temperature") else { return };
    let (text, _) =
        sdecert_tests::exits(0, sdecert!("certify", model("machine_temperature")).args(log));
    assert!(text.contains("no skill"), "{text}");
    assert!(
        text.lines().any(|line| line.contains("backward step") && line.ends_with("line 10151")),
        "{text}"
    );
}

#[test]
fn second_halves_agree_with_the_reference_table() {
    // Hit rates: certified model, tracked model, persistence. Then the band's coverage.
    for (name, table) in [
        ("battery", [0.93, 0.99, 0.30, 0.89]),
        ("pendulum", [0.85, 0.83, 0.69, 0.89]),
        ("solar_tank", [0.80, 0.88, 0.79, 0.90]),
        ("tclab", [0.48, 1.00, 0.03, 0.97]),
        ("machine_temperature", [0.94, 0.95, 0.94, 0.90]),
    ] {
        let Some(result) = run("monitor", name, 0, &["--commission", "0.5"]) else { return };
        let live = &result["states"][0]["live"];
        for (key, expected) in
            ["hit_rate", "tracked_hit_rate", "persistence_hit_rate", "band_coverage"]
                .into_iter()
                .zip(table)
        {
            assert!((number(&live[key]) - expected).abs() <= 0.04, "{name} {key}: {live}");
        }
        if name == "battery" {
            assert!(number(&live["tracked_hit_rate"]) >= 0.98);
        }
        assert!(number(&live["vouched"]["windows"]) >= 0.65 * number(&live["windows"]), "{live}");
        // The first release's median half-widths, by its own command.
        if let Some((_, first)) =
            [("battery", 7.33e-4), ("solar_tank", 0.655)].iter().find(|l| l.0 == name)
        {
            assert!(number(&live["median_half_width"]) <= 0.85 * first, "{name}: {live}");
        }
        assert_eq!(result["rows"]["dropped"], if name == "solar_tank" { 2 } else { 0 });
    }
}

#[test]
fn faults_in_the_battery_are_signalled_within_ten_windows() {
    for kind in ["gain", "bias", "stuck"] {
        for row in [5000.0, 6000.0, 7000.0] {
            let fault = format!("{kind}@{row}");
            let Some(result) =
                run("monitor", "battery", 0, &["--commission", "0.5", "--inject", &fault])
            else {
                return;
            };
            let first = &result["states"][0]["alarms"][0];
            assert!((row..=row + 50.0).contains(&number(&first["row"])), "{fault}: {first}");
        }
    }
}
