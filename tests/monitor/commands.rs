//! `certify`, `monitor` and `demo` as a user runs them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use sdecert_core::random::Generator;
use sdecert_tests::{exits, json, sdecert};

use crate::scratch::{HEATER, Scratch, assert_near, heater_log, number};

#[test]
fn certify_recovers_the_plant_and_repeats_from_its_recorded_seed() {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(4001);
    let result = json(0, &mut sdecert!("certify", &model, &log));
    let state = &result["states"][0];
    assert_eq!(
        (&result["format"], &result["rows"]["read"], &state["windows"]),
        (&1.into(), &4001.into(), &2000.into())
    );
    assert_near(&state["parameters"]["gain"], 0.5, 0.05);
    // Two steps of noise 0.03 stay within 0.1 with this chance.
    assert_near(&state["replay"]["hit_rate"], 0.98, 0.02);
    assert_eq!(
        result,
        json(0, &mut sdecert!("certify", &model, &log, "--seed", result["seed"].to_string()))
    );
}

#[test]
fn standard_input_gives_the_same_certificate_and_replay() {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(1000);
    let from_file =
        json(0, &mut sdecert!("certify", &model, &log, "--seed", "3"))["states"][0].take();
    let piped = json(
        0,
        sdecert!("certify", &model, "-", "--seed", "3").stdin(std::fs::File::open(&log).unwrap()),
    );
    assert!(from_file["replay"].is_object());
    assert_eq!(piped["states"][0], from_file);
}

#[test]
fn dropped_windows_are_counted_by_cause_with_their_first_line() {
    let scratch = Scratch::new();
    let mut lines: Vec<_> = heater_log(0..300).lines().map(str::to_owned).collect();
    lines[51] = "50,,3".to_owned();
    lines[61] = "60,NA,3".to_owned();
    lines.drain(101..104);
    let log = scratch.file("log.csv", lines.join("\n") + "\n");
    let result = json(0, &mut sdecert!("certify", scratch.file("model.toml", HEATER), log));
    let causes = result["windows"]["dropped_by_cause"].as_array().unwrap().iter();
    let causes: Vec<_> = causes
        .map(|c| (c["cause"].as_str().unwrap(), number(&c["count"]), number(&c["first"]["line"])))
        .collect();
    assert_eq!(causes, [("missing_value", 2.0, 52.0), ("gap", 1.0, 102.0)]);
}

#[test]
fn a_run_that_loses_most_windows_says_so() {
    let scratch = Scratch::new();
    let holed = |(index, line): (usize, &str)| {
        if index > 100 && index % 2 == 0 {
            format!("{},,\n", index - 1)
        } else {
            format!("{line}\n")
        }
    };
    let log: String = heater_log(0..600).lines().enumerate().map(holed).collect();
    let (_, warnings) = exits(
        0,
        &mut sdecert!("certify", scratch.file("model.toml", HEATER), scratch.file("log.csv", log)),
    );
    assert!(warnings.contains("most windows were lost"), "{warnings}");
}

#[test]
fn an_offset_that_the_ridge_would_erase_gets_a_warning_with_the_cure() {
    let scratch = Scratch::new();
    let model =
        scratch.file("model.toml", HEATER.replace("gain*P - loss*T", "gain - loss*(T + 101325)"));
    let (_, warnings) = exits(0, &mut sdecert!("certify", model, scratch.heater(500).1));
    assert!(warnings.contains("gain, loss") && warnings.contains("(P - P0)"), "{warnings}");
}

#[test]
fn a_run_split_over_saved_states_ends_in_the_same_state() {
    let scratch = Scratch::new();
    let (model, whole) = scratch.heater(1600);
    let part = |rows| scratch.file("part.csv", heater_log(rows));
    let (unbroken, state) = (scratch.path("unbroken"), scratch.path("state"));
    exits(
        0,
        &mut sdecert!(
            "monitor",
            &model,
            whole,
            "--commission",
            "0.5",
            "--seed",
            "1",
            "--save",
            &unbroken
        ),
    );
    exits(0, &mut sdecert!("certify", &model, part(0..800), "--seed", "1", "--save", &state));
    for rows in [800..1102, 1102..1600] {
        exits(0, &mut sdecert!("monitor", &model, part(rows), "--state", &state, "--save", &state));
    }
    assert_eq!(std::fs::read(&state).unwrap(), std::fs::read(unbroken).unwrap());

    let again = json(
        0,
        &mut sdecert!("certify", &model, part(1600..1700), "--state", &state, "--save", &state),
    );
    let second = &again["states"][0];
    assert_eq!(
        [&second["certificate"], &second["first_window"], &second["windows"], &again["seed"]],
        [2, 399, 450, 1]
    );
    exits(0, &mut sdecert!("verify", scratch.file("again.json", again.to_string())));

    let other = scratch.file("other.toml", HEATER.replace("gain*P", "gain*P*P"));
    assert!(
        exits(2, &mut sdecert!("monitor", other, part(0..10), "--state", &state))
            .1
            .contains("other equations")
    );
}

#[test]
fn an_injected_fault_raises_an_alarm_that_is_in_the_rows_written() {
    let scratch = Scratch::new();
    let ((model, log), out) = (scratch.heater(2001), scratch.path("out.csv"));
    let result = json(
        1,
        &mut sdecert!(
            "monitor",
            model,
            log,
            "--commission",
            "0.5",
            "--inject",
            "bias@1500",
            "--out",
            &out,
            "--seed",
            "1"
        ),
    );
    let (alarm, live) = (&result["states"][0]["alarms"][0], &result["states"][0]["live"]);
    assert_eq!(
        (&alarm["row"], &alarm["kind"], &alarm["guarantee"]),
        (&1500.into(), &"jump".into(), &false.into())
    );

    let text = std::fs::read_to_string(out).unwrap();
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    let cell = |row: &[&str], name| {
        row[rows[0].iter().position(|&head| head == name).unwrap()].parse::<f64>().ok()
    };
    assert!(
        rows.iter().all(|row| row.len() == rows[0].len())
            && rows.iter().any(|row| row[..4] == ["1500", "1499", "T", "jump"])
    );
    let windows: Vec<_> = rows.iter().filter(|row| cell(row, "reading").is_some()).collect();
    let inside = windows
        .iter()
        .filter(|row| (cell(row, "low")..=cell(row, "high")).contains(&cell(row, "reading")));
    assert_eq!(live["windows"], windows.len());
    assert_near(&live["band_coverage"], inside.count() as f64 / windows.len() as f64, 1e-9);
}

#[test]
fn from_standard_input_an_alarm_is_reported_before_the_stream_ends() {
    let scratch = Scratch::new();
    let ((model, log), state) = (scratch.heater(800), scratch.path("state"));
    exits(0, &mut sdecert!("certify", &model, log, "--save", &state));
    let mut child = sdecert!("monitor", &model, "-", "--state", &state)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    input.write_all((heater_log(800..810) + "810,0.5,99.0\n").as_bytes()).unwrap();
    let mut line = String::new();
    output.read_line(&mut line).unwrap();
    assert!(line.starts_with("alarm at row 11 (810 s): jump"), "{line}");
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    assert!(exits(0, &mut sdecert!("completions", "bash")).0.contains("--commission"));
}

#[test]
fn a_random_walk_cannot_be_forecast_from_its_own_lag() {
    let (scratch, mut generator, mut level) = (Scratch::new(), Generator::new(1), 0.0);
    let mut log = "t,P,T\n".to_owned();
    for t in 0..2000 {
        level += 0.03 * generator.normal();
        log += &format!("{t},0,{level}\n");
    }
    // Inside a window this term would give the walk's steps away.
    let model =
        HEATER.replace("gain*P", "gain*(T - lag(T, 1))").replace("horizon = 2", "horizon = 10");
    let result = json(
        0,
        &mut sdecert!("certify", scratch.file("model.toml", model), scratch.file("log.csv", log)),
    );
    assert_eq!(result["states"][0]["replay"]["skill"], false);
}

#[test]
fn the_demo_certifies_its_plant_and_catches_the_fault() {
    for seed in ["1", "2", "3"] {
        let result = json(0, &mut sdecert!("demo", "--seed", seed));
        let state = &result["states"][0];
        assert_eq!(result["kind"], "demo");
        assert!(number(&state["hit_rate_at_least"]) > 0.9 && state["replay"]["skill"] == true);
        assert_near(&state["parameters"]["heat"], 0.2, 0.01);
        assert_near(&state["alarms"][0]["row"], 1850.0, 50.0);
    }
}

#[test]
fn the_demo_goes_the_usual_way_with_the_readmes_model() {
    let text = exits(0, &mut sdecert!("demo", "--seed", "1")).0;
    let steps = text.lines().filter_map(|line| line.strip_prefix("== ")?.split(' ').nth(1));
    assert!(steps.eq(["init", "fit", "certify", "monitor", "export"]), "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    let [own, readmes] = ["host/src/commands/demo", "models"].map(|folder| {
        std::fs::read(sdecert_tests::root().join(folder).join("heater.toml")).unwrap()
    });
    assert_eq!(own, readmes);
}
