//! What the commands say is true of the log as written. Expected figures are counted here, from
//! the log's own numbers.

use std::fmt::Write;
use std::path::PathBuf;

use sdecert_core::forecast::Clock;
use sdecert_core::model::{Layout, Reading, State};
use sdecert_core::monitor::{Learner, Monitor, slot_floats};
use sdecert_core::random::Generator;
use sdecert_tests::{exits, json, sdecert};
use serde_json::{Value, json};

use crate::plant::{Plant, certify, feed, saved, watcher};
use crate::scratch::{Scratch, assert_near, heater_log, number};

/// A model of one state `x` and one input `u`, and its log.
struct Case {
    scratch: Scratch,
    model: PathBuf,
    log: PathBuf,
    /// The time, `u` and `x`, as written.
    rows: Vec<[f64; 3]>,
}

impl Case {
    fn new(model: &str, rows: impl Iterator<Item = [f64; 3]>) -> Self {
        let (scratch, mut log) = (Scratch::new(), "t,u,x\n".to_owned());
        rows.for_each(|[t, u, x]| writeln!(log, "{t:.4},{u:.4},{x:.8}").unwrap());
        let cells =
            |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<_>>();
        let rows = log.lines().skip(1).map(|line| cells(line).try_into().unwrap()).collect();
        let model =
            format!("time = {{ column = 't', period = 1 }}\ninputs.u.column = 'u'\n{model}\n");
        Self {
            model: scratch.file("m.toml", model),
            log: scratch.file("log.csv", log),
            scratch,
            rows,
        }
    }

    fn with(self, line: &str) -> Self {
        self.scratch.file("m.toml", std::fs::read_to_string(&self.model).unwrap() + line + "\n");
        self
    }

    /// The sentences on one line, and the warnings.
    fn text(&self, status: i32, command: &str) -> (String, String) {
        let (out, err) =
            exits(status, &mut sdecert!(command, &self.model, &self.log, "--seed", "1"));
        (out.split_whitespace().collect::<Vec<_>>().join(" "), err)
    }

    /// The first state of a result that `verify` accepts.
    fn certified(&self) -> Value {
        let mut result = json(0, &mut sdecert!("certify", &self.model, &self.log, "--seed", "1"));
        exits(0, &mut sdecert!("verify", self.scratch.file("result.json", result.to_string())));
        result["states"][0].take()
    }

    /// The size of the error of each window of so many even steps, under `dx = drift(u, x) dt`.
    fn errors(&self, steps: usize, drift: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let error = |rows: &[[f64; 3]]| {
            let forecast: f64 = rows[..steps].iter().map(|row| drift(row[1], rows[0][2])).sum();
            (rows[steps][2] - rows[0][2] - forecast).abs()
        };
        self.rows.windows(steps + 1).step_by(steps).map(error).collect()
    }
}

fn model(drift: &str, tolerance: f64, horizon: u32) -> String {
    let parameter = if drift.contains('a') { "parameters.a = {}" } else { "" };
    format!(
        "states.x.drift = '{drift}'\nstates.x.tolerance = {tolerance:?}\nforecast.horizon = {horizon}\n{parameter}"
    )
}

/// `dx = gain · u dt + noise dW` from `start`, read at these times.
fn walk(
    times: impl Iterator<Item = f64>,
    start: f64,
    gain: f64,
    noise: f64,
) -> impl Iterator<Item = [f64; 3]> {
    let (mut generator, mut last) = (Generator::new(1), [0.0, 0.0, start]);
    times.map(move |t| {
        let [dt, u, x] = [t - last[0], last[1], last[2]];
        let x = x + gain * u * dt + noise * dt.sqrt() * f64::from(generator.normal());
        last = [t, (1e4 * f64::from(generator.normal())).round() / 1e4, x];
        last
    })
}

fn seconds(count: u32) -> impl Iterator<Item = f64> {
    (0..=count).map(f64::from)
}

fn share(errors: &[f64], within: f64) -> f64 {
    errors.iter().filter(|&&error| error <= within).count() as f64 / errors.len() as f64
}

fn rms(errors: &[f64]) -> f64 {
    (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).sqrt()
}

/// An oscillator at 10 MHz, a barometer, and a walk at 41° north.
#[test]
fn readings_coarser_than_the_tolerance_are_refused_until_they_have_an_origin() {
    for (start, tolerance) in [(1e7, 0.05), (101_325.0, 0.004), (41.25, 1e-6)] {
        let rows = walk(seconds(1500), start, tolerance, 0.5 * tolerance);
        let case = Case::new(&model("a*u", tolerance, 1), rows);
        let state = case.scratch.path("state");
        let (out, err) =
            exits(2, &mut sdecert!("certify", &case.model, &case.log, "--save", &state));
        assert!(out.is_empty() && err.contains("`origin = ") && !state.exists(), "{err}");
        exits(2, &mut sdecert!("monitor", &case.model, &case.log, "--commission", "0.5"));
        assert!(case.text(0, "suggest").0.contains("`origin`"));

        let case = case.with(&format!("states.x.origin = {start:?}"));
        assert!(!case.text(0, "suggest").0.contains("`origin`"));
        let state = case.certified();
        let errors = case.errors(1, |u, _| number(&state["parameters"]["a"]) * u);
        let truth = share(&errors, tolerance);
        assert_near(&state["replay"]["hit_rate"], truth, 1e-12);
        assert!((truth - 0.06..=truth).contains(&number(&state["hit_rate_at_least"])));
        assert!(number(&state["rounding"]) < 1e-4 * tolerance && state["replay"]["skill"] == true);
    }
}

#[test]
fn rounding_is_what_f32_did_to_an_input() {
    let rows = walk(seconds(900), 0.0, 1.0, 0.03).map(|[t, u, x]| [t, u + 101_325.0, x]);
    let case = Case::new(&model("a*(u - 101325)", 0.05, 1), rows);
    let state = case.certified();
    // An f32 near 101 325 is a multiple of 1/128, and the gain is 1.
    assert_near(&state["rounding"], 1.0 / 256.0, 1e-4);
    let errors = case.errors(1, |u, _| number(&state["parameters"]["a"]) * (u - 101_325.0));
    assert_near(&state["hit_rate_at_least"], share(&errors, 0.05), 1e-6);
    assert!(case.text(0, "certify").0.contains("Rounding to f32 adds up to 0.0039"));

    let saved = case.scratch.path("state");
    exits(0, &mut sdecert!("certify", &case.model, &case.log, "--save", &saved));
    let later = case.scratch.file("later.csv", "t,u,x\n2000,101325,0\n");
    let again = json(0, &mut sdecert!("monitor", &case.model, later, "--state", saved));
    let estimate = number(&again["states"][0]["rounding"]);
    assert!((1.0 / 256.0..0.02).contains(&estimate), "{estimate}");
}

#[test]
fn a_few_coarse_windows_are_misses() {
    let far = |[t, u, x]: [f64; 3]| [t, u, if t > 1600.0 { x + 1e7 } else { x }];
    let case = Case::new(&model("0", 0.05, 1), walk(seconds(2000), 0.0, 0.0, 0.04).map(far));
    let (state, errors) = (case.certified(), case.errors(1, |_, _| 0.0));
    let rounded = |row: &[f64; 3]| f64::from(row[2] as f32) - row[2];
    let moved = case.rows.windows(2).map(|pair| (rounded(&pair[1]) - rounded(&pair[0])).abs());
    let coarse: Vec<_> = moved.map(|by| by > 0.0125).collect();
    assert_eq!(state["coarse_windows"], coarse.iter().filter(|&&coarse| coarse).count());
    let sure = errors.iter().zip(coarse).filter(|&(&error, coarse)| error <= 0.05 && !coarse);
    assert!(number(&state["hit_rate_at_least"]) <= sure.count() as f64 / 2000.0);
    assert!(case.text(0, "certify").1.contains("count as misses"));

    let mut watch = sdecert!("monitor", &case.model, &case.log, "--commission", "0.95", "--json");
    let output = watch.output().unwrap();
    exits(0, &mut sdecert!("verify", case.scratch.file("watch.json", output.stdout)));
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(warnings.contains("watched windows rounding to f32 moved"), "{warnings}");
}

#[test]
fn firmware_is_told_of_rounding_and_not_refused() {
    for (level, size, coarse) in [(1000.0, 1000.0 / 8_388_608.0, 0), (1e7, 0.0125, 99)] {
        let layout = Layout::new(1.0, 1).with_state(State::new(0).within(0.05));
        let mut monitor = watcher::<1>(Plant(layout, |_, _, _| 0.0), 1);
        feed(&mut monitor, (0..100).map(|second| Reading::at(second).with_state(0, level)));
        assert_eq!(monitor.rounding(0), None);
        certify(&mut monitor);
        let rounding = monitor.rounding(0).unwrap();
        assert!((size..1.001 * size).contains(&rounding.size), "{rounding:?}");
        assert_eq!(rounding.coarse_windows, coarse);
    }
}

#[test]
fn a_log_that_speeds_up_is_still_forecast_a_whole_horizon_ahead() {
    let times = seconds(1000).chain((1..=900).map(|tenth| 1000.0 + f64::from(tenth) / 10.0));
    let case = Case::new(&model("a*u", 0.05, 5), walk(times, 0.0, 0.02, 0.02));
    let state = case.certified();
    assert_eq!(state["span"], json!({ "shortest": 4.5, "longest": 5.0 }));
    assert_eq!(state["windows"], 1000 / 5 + 900 / 45);
    let (text, warnings) = case.text(0, "certify");
    assert!(
        text.contains("forecasts 4.5 s to 5 s ahead") && !warnings.contains("lost"),
        "{text}{warnings}"
    );
    assert!(case.text(0, "suggest").0.contains("4.5 s to 5 s"));
}

#[test]
fn a_record_written_twice_does_not_shorten_a_window() {
    let twice = seconds(400).flat_map(|t| [t, t + 0.0001]);
    let case = Case::new(&model("a*u", 0.05, 4), walk(twice, 0.0, 0.02, 0.01));
    let state = case.certified();
    assert_eq!((&state["windows"], &state["span"]["shortest"]), (&json!(100), &json!(4.0)));
    assert!(case.text(0, "certify").0.contains("forecasts 4 s ahead"));
}

#[test]
fn firmware_is_told_the_spans_of_each_certificate_even_after_a_restore() {
    let plant = Plant(Layout::new(1.0, 2).with_state(State::new(0).within(1.0)), |_, _, _| 0.0);
    let slots = || vec![0.0; slot_floats(&plant.0)];
    let fresh = || Monitor::new(plant, Learner::<1>::new(), slots(), Clock::hertz(100), 1).unwrap();
    let (mut monitor, mut ticks) = (fresh(), 0);
    monitor.push(&Reading::at(0).with_state(0, 0.0));
    for (steps, expected) in [([50, 50, 50, 149, 100], (1.5, 2.49)), ([40; 5], (1.6, 1.6))] {
        for step in steps.repeat(8) {
            ticks += step;
            monitor.push(&Reading::at(ticks).with_state(0, 0.0));
            let bytes = saved(&mut monitor);
            monitor = fresh();
            monitor.restore(&bytes).unwrap();
        }
        certify(&mut monitor);
        assert_eq!(monitor.span().map(|span| (span.shortest, span.longest)), Some(expected));
    }
}

#[test]
fn the_claim_holds_with_the_parameters_as_printed() {
    let case = Case::new(&model("a*u", 0.002, 5), walk(seconds(3000), 0.0, 1.003_456, 0.0003));
    let (text, state) = (case.text(0, "certify").0, case.certified());
    let printed = text.split_once("fitted a ").unwrap().1.split_once(' ').unwrap().0;
    let errors = case.errors(5, |u, _| printed.parse::<f64>().unwrap() * u);
    let claimed = number(&state["hit_rate_at_least"]);
    assert!(claimed > 0.95 && claimed <= share(&errors, 0.002 + number(&state["rounding"])));
}

#[test]
fn a_tie_is_a_hit_for_the_count_the_replay_and_the_last_reading_alike() {
    let mut generator = Generator::new(3);
    let steps: Vec<i64> = (0..1000).map(|_| generator.below(5) as i64 - 2).collect();
    let hits = |steps: &[i64]| {
        steps.iter().filter(|step| step.abs() <= 1).count() as f64 / steps.len() as f64
    };
    for quantum in [1.0, 0.1] {
        let level = |t: f64| quantum * (200 + steps[..t as usize].iter().sum::<i64>()) as f64;
        let case = Case::new(&model("0", quantum, 1), seconds(1000).map(|t| [t, 0.0, level(t)]));
        let state = case.certified();
        for figure in ["/hit_rate_at_least", "/replay/hit_rate", "/replay/persistence_hit_rate"] {
            assert_near(state.pointer(figure).unwrap(), hits(&steps), 1e-6);
        }
        let watched =
            json(0, &mut sdecert!("monitor", &case.model, &case.log, "--commission", "0.5"));
        for figure in ["hit_rate", "persistence_hit_rate"] {
            assert_near(&watched["states"][0]["live"][figure], hits(&steps[499..]), 1e-12);
        }
    }
}

#[test]
fn a_capped_error_is_called_so_and_the_uncapped_one_is_beside_it() {
    let spike = |[t, u, x]: [f64; 3]| [t, u, if t == 300.0 { x + 50.0 } else { x }];
    let case = Case::new(&model("a*u", 0.05, 1), walk(seconds(600), 0.0, 0.2, 0.01).map(spike));
    let state = case.certified();
    let errors = case.errors(1, |u, _| number(&state["parameters"]["a"]) * u);
    assert_near(&state["replay"]["rms_error"], rms(&errors), 1e-9);
    assert_near(&state["replay"]["persistence_rms_error"], rms(&case.errors(1, |_, _| 0.0)), 1e-9);
    let (text, warnings) = case.text(0, "certify");
    assert!(
        text.contains("RMS error 2.89")
            && text.contains("mean capped error ≤")
            && !text.contains("mean error of"),
        "{text}"
    );
    assert!(
        warnings.starts_with("warning: 2 steps of x were wild") && warnings.lines().count() == 1
    );
}

#[test]
fn hits_at_rest_are_pointed_out() {
    let rows = seconds(500).map(|t| [t, 0.0, (t - 400.0).max(0.0)]);
    let warnings = Case::new(&model("0", 0.05, 1), rows).text(0, "certify").1;
    assert!(warnings.contains("at rest: in 400 of the 400"), "{warnings}");
    assert!(warnings.contains("100 windows where it moved more, the model hit 0%"), "{warnings}");
}

#[test]
fn reading_a_frozen_state_is_pointed_out() {
    for (drift, horizon, frozen) in [("-a*x", 5, true), ("-a*x", 1, false), ("-x/9", 5, false)] {
        let velocity =
            format!("parameters.a = {{}}\nstates.v = {{ column = 'u', drift = '{drift}' }}");
        let case = Case::new(&model("v", 0.5, horizon), walk(seconds(200), 0.0, 1.0, 0.01));
        let warnings = case.with(&velocity).text(0, "certify").1;
        assert_eq!(warnings.contains("x reads v, which is frozen"), frozen, "{warnings}");
    }
}

#[test]
fn the_table_speaks_of_whole_values() {
    let case = Case::new(&model("a*u", 0.05, 1), walk(seconds(400), 1e7, 0.1, 0.01));
    let (case, out) = (case.with("states.x.origin = 1e7"), Scratch::new());
    let mut command = sdecert!("monitor", &case.model, &case.log, "--commission", "0.5", "--out");
    assert_eq!(json(0, command.arg(out.path("out.csv")))["kind"], "monitor");
    let table = std::fs::read_to_string(out.path("out.csv")).unwrap();
    assert_eq!(table.lines().count(), 1 + 201);
    for line in table.lines().skip(1) {
        let cell = |index| line.split(',').nth(index).unwrap().parse::<f64>().unwrap();
        let reading = case.rows[cell(1) as usize][2];
        assert!((cell(5) - reading).abs() < 1e-6 && (cell(6) - reading).abs() < 0.06, "{line}");
    }
}

#[test]
fn a_state_with_no_certificate_yet_has_its_windows_counted() {
    let scratch = Scratch::new();
    let ((model, _), state) = (scratch.heater(0), scratch.path("state"));
    let blob = sdecert::internals::model::load(&model).unwrap().compile_forecast().unwrap().blob;
    let heater = sdecert_core::blob::Blob::parse(blob).unwrap().forecast().unwrap();
    let mut monitor =
        Monitor::new(heater, Learner::<2>::new(), vec![0.0; 600], Clock::hertz(1), 1).unwrap();
    for second in 0..21 {
        monitor.push(&Reading::at(second).with_state(0, 10.0).with_input(0, 0.4));
    }
    scratch.file("state", saved(&mut monitor));

    let log = scratch.file("log.csv", heater_log(0..401));
    let result = json(0, &mut sdecert!("certify", model, log, "--state", &state, "--save", &state));
    assert_eq!([&result["windows"]["complete"], &result["states"][0]["windows"]], [200, 210]);
    assert_eq!((&result["warnings"], &result["kind"]), (&json!([]), &json!("certify")));
}
