//! `sdecert simulate`.

use std::f64::consts::TAU;

use sdecert_tests::{exits, json};

use crate::support::*;

const TANK: &str = r#"name = "tank"
[time]
column = "t"
period = 60
[parameters]
leak = { value = 0.001 }
fill = { value = 0.002 }
[inputs.pump]
value = "1 + sin(t/900)"
[states.level]
drift = "fill*lag(pump, 300) - leak*level"
diffusion = 0.0002
initial = { mean = 2.0, sd = 0.0 }
tolerance = 0.01
[forecast]
horizon = 1
"#;

#[test]
fn a_noiseless_log_follows_the_equations() {
    let model = TANK
        .replace("diffusion = 0.0002\n", "")
        .replace("- leak*level", "- leak*lag(level, 100) + 0.1*rate(pump) + 1e-7*t");
    let (log, _) = exits(0, &mut Scene::new(&model).simulate(200));
    assert!(log.starts_with("t,level,pump\n0,2.0,1.0\n60,"));
    let (log, pump) = (columns(&log), |t: f64| 1.0 + (t / 900.0).sin());
    let (mut level, mut slow_level, mut slow_pump) = (2.0, 2.0, 1.0);
    for (row, t) in (0..200).map(|row| (row, 60.0 * row as f64)) {
        assert_eq!(log[0][row], t);
        assert_close(log[1][row], level, 1e-5);
        assert_close(log[2][row], pump(t), 1e-6);
        let next = pump(t + 60.0);
        level +=
            60.0 * (0.002 * slow_pump - 0.001 * slow_level + 1e-7 * t) + 0.1 * (next - pump(t));
        slow_pump = next + (-0.2f64).exp() * (slow_pump - next);
        slow_level = level + (-0.6f64).exp() * (slow_level - level);
    }
}

fn simulated(period: f64, tables: &str, rows: u32) -> Vec<Vec<f64>> {
    let scene = Scene::new(&format!("[time]\ncolumn = 't'\nperiod = {period:?}\n{tables}"));
    let (log, told) = exits(0, &mut scene.simulate(rows));
    assert!(!told.contains("warning"), "{told}");
    columns(&log)
}

const PROBE: &str = "[states.x]\ndrift = '(20 - x)/28'\ninitial = 80.0\n";
const SPRING: &str = "[states.x]\ndrift = 'v'\ninitial = 1.0\n[states.v]\ndrift = '-(2*pi)^2*x'\n";

#[track_caller]
fn assert_follows(log: &[Vec<f64>], exact: impl Fn(f64) -> f64, tolerance: f64) {
    log[0].iter().zip(&log[1]).for_each(|(&t, &x)| assert_close(x, exact(t), tolerance));
}

#[test]
fn a_fast_drift_follows_its_exact_solution() {
    for period in [5.0, 60.0, 3600.0] {
        assert_follows(&simulated(period, PROBE, 200), |t| 20.0 + 60.0 * (-t / 28.0).exp(), 1e-4);
    }
    // At 200 Hz, Euler's steps would still feed it a tenth each second.
    for period in [0.05, 0.005] {
        assert_follows(&simulated(period, SPRING, 2000), |t| (TAU * t).cos(), 1e-3);
    }
    // The slope is 0 at the start, and steep a little way on.
    let bent = simulated(0.1, "[states.x]\ndrift = '1 - 400*x^2'\n", 20);
    assert_follows(&bent, |t| (20.0 * t).tanh() / 20.0, 1e-6);
    let friction = simulated(0.3, "[states.x]\ndrift = '-sign(x)'\ninitial = 1.0\n", 20);
    assert_follows(&friction, |t| (1.0 - t).max(0.0), 1e-3);
}

#[test]
fn inputs_their_rates_and_their_lags_move_within_a_row() {
    // For a ramp u = t: lag = t − 10 (1 − exp(−t/10)), and x' + x/5 = lag + 1.
    let ramp = "[inputs.u]\nvalue = 't'\n[states.x]\ndrift = 'lag(u, 10) + rate(u) - x/5'\n";
    let exact = |t: f64| 5.0 * t - 70.0 + 100.0 * (-t / 10.0).exp() - 30.0 * (-t / 5.0).exp();
    assert_follows(&simulated(12.0, ramp, 10), exact, 1e-3);
}

#[test]
fn a_fast_drift_has_the_noise_of_its_exact_solution() {
    let covariance = |x: &[f64], mean: f64, lag: usize| {
        let products = x[100..].windows(lag + 1).map(|run| (run[0] - mean) * (run[lag] - mean));
        products.sum::<f64>() / (x.len() - 100) as f64
    };
    // The variance is σ²τ/2. Each tolerance is about three standard errors.
    let probe = simulated(60.0, &format!("{PROBE}diffusion = 0.5"), 4000);
    assert_close(covariance(&probe[1], 20.0, 0), 3.5, 0.25);
    assert_close(covariance(&probe[1], 20.0, 1), 3.5 * (-60f64 / 28.0).exp(), 0.17);
    // With damping c, the velocity's is σ²/2c, and the position's that over ω².
    let spring = simulated(0.25, &(SPRING.replace("*x'", "*x - 4*v'") + "diffusion = 2.0"), 4000);
    assert_close(covariance(&spring[2], 0.0, 0), 0.5, 0.04);
    assert_close(covariance(&spring[1], 0.0, 0) * TAU * TAU, 0.5, 0.04);
}

#[test]
fn a_state_far_from_zero_keeps_its_digits() {
    for key in ["origin = 1e7", "tolerance = 0.01"] {
        let table = format!("[states.x]\ndrift = '1e7 - x'\ninitial = 10000000.25\n{key}");
        assert_follows(&simulated(0.5, &table, 10), |t| 1e7 + 0.25 * (-t).exp(), 1e-6);
    }
}

#[test]
fn a_path_that_runs_away_or_cannot_be_followed_is_announced() {
    let model = |drift| {
        format!("[time]\ncolumn = 't'\nperiod = 60\n{}", PROBE.replace("(20 - x)/28", drift))
    };
    let scene = Scene::new(&model("(x - 20)/500"));
    assert_says(&exits(0, &mut scene.simulate(200)).1, &["warning: x runs away", "unstable"]);
    let result = json(0, scene.simulate(200).args(["--out", "log.csv"]));
    assert_eq!((&result["kind"], items(&result["warnings"]).len()), (&"simulate".into(), 1));
    scene.write("model.toml", &model("1e5*(20 - x)"));
    assert_says(&exits(2, &mut scene.simulate(200)).1, &["`period` is too long", "row 2"]);
}

#[test]
fn the_noises_have_their_stated_sizes() {
    let model = LEVEL.replace("-0.02*x", "0").replace("period = 1.0", "period = 4.0");
    let x = &columns(&exits(0, &mut Scene::new(&model).simulate(20_000)).0)[1];
    for lag in [1, 3] {
        let square =
            x.windows(lag + 1).map(|run| (run[lag] - run[0]).powi(2)).sum::<f64>() / 20_000.0;
        let expected = 0.05 * 0.05 * (4.0 * lag as f64 + 2.0);
        assert_close(square, expected, 0.05 * expected);
    }
}

#[test]
fn certify_reads_the_log_however_the_model_spells_it_and_finds_the_parameters() {
    let spellings = [
        ("", ""),
        ("column = \"t\"", "column = \"t\"\nunit = \"h\""),
        ("column = \"t\"", "column = \"Time [ms]\""),
        ("column = \"t\"", "column = \"when\"\nformat = \"%d.%m.%Y %H:%M\""),
        ("column = \"t\"", "column = \"when\"\nformat = \"day-first\""),
        ("[parameters]", "[log]\ndecimal = \",\"\n[parameters]"),
        ("[inputs.pump]", "[inputs.pump]\ncolumn = '=pump(\"a\", b)'"),
    ];
    for (from, to) in spellings {
        let scene = Scene::simulated(&TANK.replacen(from, to, 1), 600);
        assert!(!scene.read("log.csv").contains(",\"="), "a heading is a formula");
        let result = json(0, &mut scene.run(&["certify", "model.toml", "log.csv", "--seed", "1"]));
        assert_eq!(result["rows"]["irregular"], serde_json::json!([]), "{to}");
        assert_eq!([&result["rows"]["read"], &result["rows"]["dropped"]].map(number), [600.0, 0.0]);
        assert_close(number(&result["states"][0]["parameters"]["fill"]), 0.002, 1e-4);
    }
}

#[test]
fn a_seed_repeats_its_log_and_a_fresh_one_is_told() {
    let scene = Scene::new(HEATER);
    let fresh =
        json(0, &mut scene.run(&["simulate", "model.toml", "--steps", "5", "--out", "log.csv"]));
    let seed = fresh["seed"].to_string();
    let (again, told) =
        exits(0, &mut scene.run(&["simulate", "model.toml", "--steps", "5", "--seed", &seed]));
    assert!(
        again.starts_with("t,case,power\n") && again.lines().count() == 6 && told.contains(&seed)
    );
    assert_eq!(again, scene.read("log.csv"));
    assert_ne!(again, exits(0, &mut scene.simulate(5)).0);
}

#[test]
fn a_mistake_gets_a_clear_error_and_spares_the_old_log() {
    let scene = Scene::new(TANK);
    scene.write("log.csv", "precious");
    let cases = [
        (("- leak*level", "+ level^2"), ["diverged at row", "level = "]),
        (("{ value = 0.001 }", "{}"), ["`value`", "leak"]),
        (("value = \"1 + sin(t/900)\"", ""), ["`value`", "pump"]),
        (("1 + sin(t/900)", "sqrt(100 - t)"), ["pump", "t = 120 s"]),
    ];
    for ((from, to), phrases) in cases {
        scene.write("model.toml", &TANK.replace(from, to));
        assert_says(&exits(2, scene.simulate(100).args(["--out", "log.csv"])).1, &phrases);
        assert_eq!(scene.read("log.csv"), "precious");
    }
    exits(2, &mut scene.simulate(0));
}
