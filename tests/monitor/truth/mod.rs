//! What the command says of a log is true of the log's text: at any offset, with a quantised sensor
//! and with uneven steps. Counts must be right. Bounds may be false as often as their δ allows.

mod plant;
mod replay;

use std::process::Command;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use sdecert_tests::{exits, sdecert, seeded};
use serde_json::Value;

use crate::printed::{Printed, first_number};
use crate::scratch::{Scratch, assert_near, number};
use plant::{Plant, Steps, plants};
use replay::{Errors, Window, exact, real};

/// The runs in which a bound that may fail did, against how many may.
#[derive(Default)]
struct Risk {
    false_runs: f64,
    allowed: f64,
}

impl Risk {
    fn add(&mut self, holds: bool, delta: f64) {
        assert!(holds || delta > 0.0, "an exact figure is false");
        self.false_runs += f64::from(!holds);
        self.allowed += delta;
    }
}

struct Run {
    plant: Plant,
    log: String,
    scratch: Scratch,
}

impl Run {
    fn all(cases: u32) -> impl Iterator<Item = Self> {
        let mut runner = TestRunner::new(seeded(cases));
        (0..cases).map(move |_| {
            let plant = plants().new_tree(&mut runner).unwrap().current();
            println!("{plant:?}");
            let (log, scratch) = (plant.log(), Scratch::new());
            scratch.file("model.toml", plant.model());
            scratch.file("log.csv", &log);
            Self { plant, log, scratch }
        })
    }

    fn command(&self, line: &str) -> Command {
        let mut command = sdecert!();
        command.args(line.split(' ')).args(["model.toml", "log.csv", "--seed"]);
        command.arg(self.plant.seed.to_string()).current_dir(self.scratch.path("."));
        command
    }

    /// The verified result, or `None` for a refusal that the log deserves.
    fn result(&self, line: &str) -> Option<Value> {
        let output = self.command(line).arg("--json").output().unwrap();
        if output.status.code() == Some(2) {
            let error = String::from_utf8_lossy(&output.stderr);
            assert!(self.coarseness() >= 1e6 && error.contains("origin"), "{error}");
            return None;
        }
        exits(0, &mut sdecert!("verify", self.scratch.file("result.json", &output.stdout)));
        Some(serde_json::from_slice(&output.stdout).unwrap())
    }

    /// The largest offset that reaches the device, in tolerances.
    fn coarseness(&self) -> f64 {
        let bare = [self.plant.state, self.plant.input].into_iter().filter(|s| !s.has_origin);
        bare.map(|signal| signal.offset.abs()).fold(0.0, f64::max)
    }

    /// A `rounding` so large as to excuse anything would be true, and of no use.
    fn rounding(&self, state: &Value) -> f64 {
        let (rounding, most) = (number(&state["rounding"]), 1e-4 + 1e-6 * self.coarseness());
        assert!(rounding <= most.min(0.2501) * self.plant.tolerance, "rounding {rounding}");
        rounding
    }

    /// A counted hit rate is right but for errors that f64 cannot tell from the tolerance.
    #[track_caller]
    fn assert_counts(&self, stated: &Value, errors: &Errors) {
        let [least, most] = [1.0, 1.0 + 1e-6].map(|by| errors.hit_rate(by * self.plant.tolerance));
        assert!((least - 1e-12..=most + 1e-12).contains(&number(stated)), "{stated} for {least}");
    }

    /// Asserts the counts of a state's result, and tells whether its bounds hold.
    fn json_holds(&self, state: &Value, evidence: &Value, all: &[Window]) -> bool {
        let (tolerance, rounding) = (self.plant.tolerance, self.rounding(state));
        let (windows, watched) = all.split_at(number(&state["windows"]) as usize);
        assert_eq!(state["live"]["windows"].as_u64().unwrap_or(0), watched.len() as u64);
        let (shortest, longest) = span(windows);
        assert_near(&state["span"]["shortest"], shortest, 1e-6 * shortest);
        assert_near(&state["span"]["longest"], longest, 1e-6 * longest);

        let parameters = ["gain", "loss"].map(|name| number(&state["parameters"][name]));
        for (prefix, parameters) in [("", parameters), ("persistence_", [0.0; 2])] {
            let (key, errors) = (|key| format!("{prefix}{key}"), Errors::of(windows, parameters));
            let replay = &state["replay"];
            self.assert_counts(&replay[key("hit_rate")], &errors);
            assert_near(&replay[key("mean_error")], errors.capped(tolerance), 1e-5 * tolerance);
            assert_near(&replay[key("rms_error")], errors.rms(), 1e-5 * tolerance);
            if !watched.is_empty() {
                self.assert_counts(
                    &state["live"][key("hit_rate")],
                    &Errors::of(watched, parameters),
                );
            }
        }

        let deviations = deviations(evidence, windows, tolerance);
        let (errors, widened) = (Errors::of(windows, parameters), tolerance + rounding);
        number(&state["hit_rate_at_least"]) <= errors.hit_rate(widened)
            && number(&state["drawn_hit_rate_at_least"])
                <= errors.drawn_hit_rate(deviations, widened)
            && errors.capped(tolerance) <= number(&state["mean_error_at_most"]) + rounding
    }

    fn printed(&self, line: &str) -> Printed {
        let text = String::from_utf8(self.command(line).output().unwrap().stdout).unwrap();
        println!("{text}");
        Printed(text)
    }

    /// The same for the verdict and the tables, from nothing but the numbers in them.
    fn tables_hold(&self, printed: &Printed, evidence: &Value, all: &[Window]) -> bool {
        let text = printed.words();
        let after = |from| first_number(text.split_once(from).unwrap().1);
        let (windows, watched) = all.split_at(after("complete windows 1 to ") as usize);
        let claim = between(&text, "≥ ", " ahead");
        let basis = between(&text, "≥ ", ").").rsplit_once(" (").unwrap().1;
        assert!(printed.cell("hit rate", "basis").starts_with(basis), "{basis}");
        assert_eq!(first_number(claim.split_once(" of ").unwrap().1), windows.len() as f64);
        assert_spans(claim.split_once("forecasts ").unwrap().1, windows);

        let parameters = ["gain", "loss"].map(|name| printed.figure(name, "fitted"));
        let (tolerance, rounding) = (after("within ±"), after("adds up to "));
        // The parameters' printed digits may move a window across the tolerance.
        let assert_rate = |printed: f64, errors: &Errors| {
            let [least, most] =
                [-rounding, rounding].map(|by| 100.0 * errors.hit_rate(tolerance + by));
            assert!((least - 0.1..=most + 0.1).contains(&printed), "{printed} for {least}");
        };
        for (heading, parameters) in [("counted  ", parameters), ("last reading", [0.0; 2])] {
            let errors = Errors::of(windows, parameters);
            for (row, truth) in
                [("mean capped error", errors.capped(tolerance)), ("RMS error", errors.rms())]
            {
                assert!((printed.figure(row, heading) / truth - 1.0).abs() <= 0.006, "{row}");
            }
            let certificate =
                Printed(printed.0[printed.0.find("  certificate 1").unwrap()..].into());
            assert_rate(certificate.figure("hit rate", heading), &errors);
        }
        if !watched.is_empty() {
            let [vouched, abstained] =
                ["vouched", "abstained"].map(|it| printed.figure("windows", it));
            assert_eq!(
                (vouched, vouched + abstained),
                (after("vouched for "), watched.len() as f64)
            );
            assert_rate(
                printed.figure("hit rate", "certified model"),
                &Errors::of(watched, parameters),
            );
            assert_rate(printed.figure("hit rate", "last reading"), &Errors::of(watched, [0.0; 2]));
        }

        let (errors, widened) = (Errors::of(windows, parameters), tolerance + rounding);
        let drawn = errors.drawn_hit_rate(deviations(evidence, windows, tolerance), widened);
        let certified = |row| printed.figure(row, "certified  ");
        assert_eq!(first_number(claim), certified("hit rate"));
        certified("hit rate") <= 100.0 * errors.hit_rate(widened) + 1e-9
            && certified("drawn hit rate") <= 100.0 * drawn + 1e-9
            && errors.capped(tolerance) <= certified("mean capped error") + rounding
    }

    /// The same for the sentences of `--verbose`.
    fn sentences_hold(&self, printed: &Printed, all: &[Window]) -> bool {
        let text = printed.words();
        let after = |from| first_number(text.split_once(from).unwrap().1);
        let windows = &all[..after("% of the device's complete windows 1 to ") as usize];
        assert_spans(between(&text, "Forecasts of x ", " ahead"), windows);

        let errors =
            Errors::of(windows, ["gain", "loss"].map(|name| printed.figure(name, "fitted")));
        let (tolerance, rounding) = (after("within ±"), after("adds up to "));
        let last = Errors::of(windows, [0.0; 2]);
        assert!(
            (after("repeating the last reading hit ") - 100.0 * last.hit_rate(tolerance)).abs()
                <= 0.1
        );
        assert!((after("uncapped RMS error of ") / errors.rms() - 1.0).abs() <= 0.006);
        after("on at least ") <= 100.0 * errors.hit_rate(tolerance + rounding) + 1e-9
            && errors.capped(tolerance) <= after("error was at most ") + rounding
    }
}

/// Of each window's drawn forecast. A drawn θ is the deployed one plus tolerance · basis · factor · z.
fn deviations(evidence: &Value, windows: &[Window], tolerance: f64) -> impl Iterator<Item = f64> {
    let through = |key: &str, v: [f64; 2]| {
        [0, 1].map(|j| (0..2).map(|i| v[i] * number(&evidence[key][i][j])).sum::<f64>())
    };
    windows.iter().map(move |window| {
        let [a, b] = through("factor", through("basis", window.features));
        tolerance * a.hypot(b)
    })
}

fn between<'a>(text: &'a str, from: &str, to: &str) -> &'a str {
    text.split_once(from).unwrap().1.split_once(to).unwrap().0
}

/// That the windows were as far `ahead` as is printed.
fn assert_spans(ahead: &str, windows: &[Window]) {
    let ((from, to), (shortest, longest)) =
        (ahead.split_once(" to ").unwrap_or((ahead, ahead)), span(windows));
    let seconds = |text: &str| first_number(text) / if text.ends_with("ms") { 1e3 } else { 1.0 };
    assert!(seconds(from) <= shortest * (1.0 + 1e-9) && longest <= seconds(to) * (1.0 + 1e-9));
}

fn span(windows: &[Window]) -> (f64, f64) {
    let seconds = || windows.iter().map(|window| window.seconds);
    (seconds().fold(f64::MAX, f64::min), seconds().fold(0.0, f64::max))
}

#[test]
fn forecast_certificates_and_counts_are_true_of_the_logs_text() {
    let (mut risk, mut refused, mut exact, mut rounded, mut strong) = (Risk::default(), 0, 0, 0, 0);
    for (case, run) in Run::all(120).enumerate() {
        let line = if case % 3 == 0 { "monitor --commission=0.7" } else { "certify" };
        let Some(result) = run.result(line) else {
            refused += 1;
            continue;
        };
        let (state, windows) = (&result["states"][0], replay::windows(&run.plant, &run.log));
        assert_eq!(result["windows"]["complete"], windows.len());
        let (printed, evidence) = (run.printed(line), &result["evidence"]["states"][0]);
        let holds = run.json_holds(state, evidence, &windows)
            & run.tables_hold(&printed, evidence, &windows)
            & run.sentences_hold(&run.printed(&format!("{line} --verbose")), &windows);
        let is_exact = state["exact"] == true;
        assert_eq!(
            printed.cell("hit rate", "basis"),
            if is_exact { "in-sample count" } else { "95% confidence" }
        );
        risk.add(holds, if is_exact { 0.0 } else { 3.0 * number(&state["delta"]) });

        exact += u32::from(is_exact);
        rounded += u32::from(number(&state["rounding"]) > 0.02 * run.plant.tolerance);
        strong += u32::from(number(&state["hit_rate_at_least"]) > 0.6);
    }
    assert!(risk.false_runs <= risk.allowed, "{} runs had a false bound", risk.false_runs);
    // Every kind of case was met, and the certificates said something.
    let met = [refused, exact, rounded, strong];
    assert!(refused >= 10 && exact >= 10 && rounded >= 10 && strong >= 50, "{met:?}");
}

#[test]
fn path_certificates_and_counts_are_true_of_the_logs_text() {
    let (mut risk, mut checked) = (Risk::default(), 0);
    // One row for each instant, so that the path's rows are the log's.
    for run in Run::all(120).filter(|run| run.plant.rows == 200 && run.plant.steps != Steps::Bursts)
    {
        let Some(result) = run.result("reconstruct --out=path.csv") else { continue };
        let path = std::fs::read_to_string(run.scratch.path("path.csv")).unwrap();
        let means = path.lines().skip(1).map(|line| line.split(',').nth(2).unwrap());
        let means = means.map(|mean| exact(&format!("{:.12}", mean.parse::<f64>().unwrap())));
        let rows = replay::rows(&run.log);
        let errors =
            Errors(rows.iter().zip(means).map(|(row, x)| real(row[1] - x).abs()).collect());
        assert_eq!(errors.0.len(), 200);

        let window = &result["windows"][0];
        run.assert_counts(&window["replay"]["hit_rate"], &errors);
        assert_near(&window["replay"]["rms_error"][0], errors.rms(), 1e-5 * run.plant.tolerance);
        let widened = run.plant.tolerance + run.rounding(&result);
        let holds = number(&window["hit_rate_at_least"]) <= errors.hit_rate(widened);
        risk.add(holds, (1.0 - number(&result["confidence"])) / 2.0);
        checked += 1;
    }
    assert!(checked >= 20, "{checked}");
    assert!(risk.false_runs <= risk.allowed.ceil(), "{} runs had a false bound", risk.false_runs);
}
