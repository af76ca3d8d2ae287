//! `sdecert simulate`.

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
