//! Wild readings: the fit, the alarms and the tracker survive them, and a warning names the first.

use sdecert_tests::{exits, json, model, sdecert};
use serde_json::{Value, json};

use crate::scratch::{HEATER, Scratch, assert_near, heater_log, number};

/// Changes the cells of each row, which is counted from 1.
fn edited(log: &str, mut edit: impl FnMut(usize, &mut [f64])) -> String {
    let line = |(row, line): (usize, &str)| {
        if row == 0 {
            return format!("{line}\n");
        }
        let mut cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        edit(row, &mut cells);
        cells.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n"
    };
    log.lines().enumerate().map(line).collect()
}

/// The result of a command on the oven's simulated log, whose cells are the time, T and P.
fn oven(status: i32, command: &[&str], edit: impl FnMut(usize, &mut [f64])) -> Value {
    let log = exits(0, &mut sdecert!("simulate", model("oven"), "--steps=12000", "--seed=1")).0;
    let scratch = Scratch::new();
    let log = scratch.file("oven.csv", edited(&log, edit));
    let result = json(status, sdecert!().args(command).args([model("oven"), log]).arg("--seed=1"));
    exits(0, &mut sdecert!("verify", scratch.file("result.json", result.to_string())));
    result
}

fn heater(model: &str, rows: usize, edit: impl FnMut(usize, &mut [f64])) -> Value {
    let scratch = Scratch::new();
    let log = scratch.file("log.csv", edited(&heater_log(0..rows), edit));
    json(0, &mut sdecert!("certify", scratch.file("model.toml", model), log, "--seed=1"))
}

fn warns(result: &Value, phrases: &[&str]) -> bool {
    let mut warnings = result["warnings"].as_array().unwrap().iter().map(|w| w.as_str().unwrap());
    warnings.any(|warning| phrases.iter().all(|phrase| warning.contains(phrase)))
}

#[test]
fn one_placeholder_costs_only_its_own_windows_and_is_named() {
    let clean = oven(0, &["certify"], |_, _| {});
    assert!(clean["warnings"] == json!([]) && clean["states"][0]["wild"].is_null());
    let result = oven(0, &["certify"], |row, cells| {
        if row == 5001 {
            cells[1] = -127.0
        }
    });
    let state = &result["states"][0];
    assert!(number(&state["hit_rate_at_least"]) >= 0.95, "{state}");
    assert_near(&state["parameters"]["heat"], 0.008, 0.0004);
    assert_eq!(
        (&state["wild"]["steps"], &state["wild"]["first"]["line"]),
        (&json!(2), &json!(5002))
    );
    assert!(
        warns(&result, &["oven.csv line 5002", "to -127 °C", "`missing` under [log]"]),
        "{result:.900}"
    );
}

#[test]
fn a_short_log_with_three_power_on_values_gives_the_clean_parameters() {
    let clean = heater(HEATER, 290, |_, _| {});
    let result = heater(HEATER, 290, |row, cells| {
        if row % 100 == 49 {
            cells[2] = 85.0
        }
    });
    for name in ["gain", "loss"] {
        let value = number(&clean["states"][0]["parameters"][name]);
        assert_near(&result["states"][0]["parameters"][name], value, 0.05 * value);
    }
    assert!(number(&result["states"][0]["hit_rate_at_least"]) >= 0.88);
}

#[test]
fn a_glitch_in_an_input_or_inside_a_window_is_named_too() {
    // An input acts on the step after it. Row 100 is neither the first nor the last of its window.
    for (column, line) in [(1, 102), (2, 101)] {
        let result = heater(HEATER, 290, |row, cells| {
            if row == 100 {
                cells[column] = 9999.0
            }
        });
        assert!(warns(&result, &[&format!("log.csv line {line},")]), "{}", result["warnings"]);
    }
}

#[test]
fn a_glitch_in_commissioning_blinds_no_alarm() {
    let kinds = |fault: fn(&mut [f64])| {
        let result = oven(1, &["monitor", "--commission=0.5"], |row, cells| match row {
            2501 => cells[1] = -127.0,
            8000.. => fault(cells),
            _ => {}
        });
        let state = &result["states"][0];
        assert!((0.4..0.42).contains(&number(&state["alarm_limits"]["jump"])), "{state}");
        let alarms = state["alarms"].as_array().unwrap().iter();
        alarms
            .map(|alarm| (alarm["kind"].as_str().unwrap().to_owned(), number(&alarm["row"])))
            .collect::<Vec<_>>()
    };
    assert_eq!(kinds(|cells| cells[1] += 0.5)[0], ("jump".to_owned(), 8000.0));
    let alarms = kinds(|cells| cells[2] *= 3.0);
    assert!(
        alarms.iter().all(|alarm| alarm.1 >= 8000.0)
            && alarms.iter().any(|alarm| alarm.0 == "degraded")
    );
}

#[test]
fn a_glitch_does_not_throw_the_tracker() {
    for (column, value) in [(1, 65_535.0), (1, -127.0), (1, 85.0), (2, 1e4)] {
        let glitch = |row, cells: &mut [f64]| {
            if row == 6001 {
                cells[column] = value
            }
        };
        let live = oven(1, &["monitor", "--commission=0.4"], glitch)["states"][0]["live"].take();
        let misses = (1.0 - number(&live["tracked_hit_rate"])) * number(&live["windows"]);
        assert!(misses <= 30.0, "{value}: {misses}");
    }
}

#[test]
fn the_limits_are_printed_and_one_too_wide_for_use_is_said_to_be() {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(2000);
    let text = exits(0, &mut sdecert!("certify", model, log, "--seed=1", "--verbose")).0;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("flat_line after 20 identical readings"), "{text}");

    let tight = HEATER.replace("tolerance = 0.1", "tolerance = 0.005");
    let result = heater(&tight, 2000, |_, _| {});
    assert!(warns(&result, &["`jump`", "too wide"]) && warns(&result, &["`degraded`", "too wide"]));
    let stuck = heater(HEATER, 2000, |row, cells| {
        if row > 1700 {
            (cells[1], cells[2]) = (0.5, 12.5)
        }
    });
    assert_eq!(stuck["states"][0]["alarm_limits"]["flat_line"], 1200);
    assert!(warns(&stuck, &["`flat_line`", "too wide"]) && !warns(&stuck, &["`degraded`"]));
}

/// The bounds of the pilot's prior leave the pilot out, and here they cap the leverage.
#[test]
fn verify_holds_a_result_in_the_pilots_frame_to_its_own_bounds() {
    let honest = heater(HEATER, 3000, |row, cells| {
        if row % 200 == 51 {
            cells[2] = 1e4
        }
    });
    let verdict = |status, result: &Value| {
        let scratch = Scratch::new();
        exits(status, &mut sdecert!("verify", scratch.file("result.json", result.to_string()))).0
    };
    verdict(0, &honest);
    let state = &honest["states"][0];
    assert!(
        state["theorem_9_drawn_mean_error_at_most"].is_null()
            && honest["evidence"]["states"][0]["pilot"] == 64
    );
    assert!(number(&state["mean_error_at_most"]) < 0.15, "{state}");
    let scaled = |key: &str, by: f64| json!(by * number(&state[key]));
    for (pointer, value, cause) in [
        ("/states/0/hit_rate_at_least", scaled("hit_rate_at_least", 1.001), "hit_rate_at_least"),
        ("/states/0/drawn_hit_rate_at_least", scaled("drawn_hit_rate_at_least", 1.001), "drawn"),
        ("/states/0/mean_error_at_most", scaled("mean_error_at_most", 0.999), "mean_error"),
        ("/states/0/theorem_9_drawn_mean_error_at_most", json!(1e30), "theorem_9"),
        ("/evidence/states/0/pilot", json!(63), "`pilot`"),
        ("/evidence/states/0/pilot", json!(500), "`pilot`"),
        ("/evidence/states/0/pilot", json!(null), "hit_rate_at_least"),
    ] {
        let mut altered = honest.clone();
        *altered.pointer_mut(pointer).unwrap() = value;
        assert!(verdict(1, &altered).contains(cause), "{pointer}");
    }
}
