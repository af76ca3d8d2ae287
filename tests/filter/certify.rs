//! `certify`, `monitor`, `suggest` and `verify` on filter models.

use sdecert_tests::{exits, json, sdecert};
use serde_json::{Value, json};

use crate::plants::{CHAIN, MOTOR, REACTOR};
use crate::{assert_mentions, files};

/// What `verify` objects to.
pub fn verified(result: &Value) -> Vec<String> {
    let (_folder, _, path) = files("", &result.to_string());
    let output = sdecert!("verify", path, "--json").output().unwrap();
    let verdict: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    serde_json::from_value(verdict["objections"].clone()).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn the_motor_is_learned_on_half_of_its_log_and_certified_on_the_rest() {
    let (folder, model, log) =
        files(&(MOTOR.guessed_wrong(1) + "reservoir = 128\n"), &MOTOR.log(1, 8000));
    let report = folder.path().join("report.html");
    let (text, warnings) = exits(
        0,
        &mut sdecert!("certify", &model, &log, "--seed", "1", "--report", &report, "--verbose"),
    );
    let said =
        ["an exact count", "linearised about the running estimate", "the full model", "winding"];
    assert_mentions(&text, &said);
    assert_mentions(&std::fs::read_to_string(report).unwrap(), &said);
    assert!(!warnings.contains("sdecert fit"), "{warnings}");

    let result = json(0, &mut sdecert!("certify", &model, &log, "--seed", "1"));
    let (state, filter) = (&result["states"][0], &result["filter"]);
    // 4000 s in windows of about 10.2 s; the noise alone takes 0.3% of the forecasts out.
    assert!((380.0..400.0).contains(&number(&state["windows"])), "{}", state["windows"]);
    let rates = ["hit_rate_at_least", "expected_hit_rate_at_least", "drawn_hit_rate_at_least"];
    let [count, expected, drawn] = rates.map(|key| number(&state[key]));
    assert!(
        0.97 < count && expected < count && 0.85 < drawn.min(expected),
        "{count} {expected} {drawn}"
    );
    assert!((number(&state["full_model"]["hit_rate"]) - count).abs() < 0.02);
    let found: Vec<f64> =
        filter["learned"].as_array().unwrap().iter().map(|it| number(&it["value"])).collect();
    assert!(MOTOR.is_recovered(&found), "{found:?}");
    let housing = MOTOR.rows(1).nth(7999).unwrap().states[1];
    assert!((number(&filter["states"][1]["value"]) - housing).abs() < 0.06);

    assert_eq!(verified(&result), [""; 0]);
    for (pointer, by, objection) in [
        ("/states/0/hit_rate_at_least", 0.001, "`hit_rate_at_least`"),
        ("/states/0/expected_hit_rate_at_least", 0.001, "`expected_hit_rate_at_least`"),
        ("/states/0/drawn_hit_rate_at_least", 0.001, "`drawn_hit_rate_at_least`"),
        ("/states/0/mean_error_at_most", -0.001, "`mean_error_at_most`"),
        ("/states/0/counted/hit_rate", 0.001, "no count"),
        ("/states/0/parameters/R_outer", 0.01, "`parameters`"),
        ("/evidence/states/0/coordinates/1", 0.01, "`parameters`"),
    ] {
        let mut forged = result.clone();
        let figure = forged.pointer_mut(pointer).unwrap();
        *figure = json!(number(figure) + by);
        assert_mentions(&verified(&forged).join(" "), &[objection]);
    }
    let (_folder, _, path) = files("", &result.to_string());
    assert_mentions(
        &exits(0, &mut sdecert!("verify", path, "--verbose")).0,
        &["counts", "on trust"],
    );
}

#[test]
fn the_emulated_chip_gives_the_hosts_bits() {
    let both = REACTOR.model().replace("[states.c]\n", "[states.c]\ntolerance = 0.03\n");
    let largest = CHAIN.model().replace("horizon = 10", "horizon = 1\nreservoir = 32");
    for (model, log) in [(both, REACTOR.log(1, 1100)), (largest, CHAIN.log(1, 90))] {
        let (folder, model, log) = files(&model, &log);
        let [local, chip] = ["local", "qemu"].map(|device| {
            let mut command =
                sdecert!("monitor", &model, &log, "--device", device, "--seed", "1", "--json");
            command.args("--commission 0.85 --learn 0.1 --save state --out rows".split(' '));
            let output = command.current_dir(folder.path()).output().unwrap();
            let result: Value =
                serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
            (result, ["state", "rows"].map(|file| std::fs::read(folder.path().join(file)).unwrap()))
        });
        assert!(local == chip, "{}\nagainst\n{}", local.0["states"], chip.0["states"]);
        assert_eq!(verified(&chip.0), [""; 0]);
    }
}

#[test]
fn a_watch_in_two_runs_ends_in_the_state_of_one_and_can_be_certified_again() {
    let log = MOTOR.log(1, 2000);
    let lines: Vec<&str> = log.lines().collect();
    let (folder, model, _) = files(&MOTOR.model(), "");
    for (name, rows) in
        [("first", 1..1001), ("rest", 1001..2001), ("a", 1001..1444), ("b", 1444..2001)]
    {
        std::fs::write(folder.path().join(name), [&lines[..1], &lines[rows]].concat().join("\n"))
            .unwrap();
    }
    let run = |command: &str, rest: &str| {
        json(0, sdecert!(command, &model).args(rest.split(' ')).current_dir(folder.path()))
    };
    run("certify", "first --seed 1 --save start");
    run("monitor", "rest --state start --save whole");
    run("monitor", "a --state start --save half");
    run("monitor", "b --state half --save halves");
    let [whole, halves] =
        ["whole", "halves"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert!(whole == halves);

    let again = run("certify", "b --state half --save half");
    assert_eq!((&again["states"][0]["certificate"], verified(&again)), (&json!(2), vec![]));
}

#[test]
fn a_short_log_or_many_restarts_send_the_user_to_fit() {
    let (_folder, model, log) = files(&MOTOR.guessed_wrong(1), &MOTOR.log(1, 300));
    assert_mentions(
        &exits(0, &mut sdecert!("certify", &model, &log)).1,
        &["still moving", "sdecert fit"],
    );

    // The clock steps back at the start of each part.
    let (_folder, model, log) = files(&MOTOR.model(), &MOTOR.log(1, 100));
    let warnings = exits(0, sdecert!("certify", &model).args([&log; 5])).1;
    assert_mentions(&warnings, &["restarted 4 times", "sdecert fit", "count as misses"]);
}

#[test]
fn what_cannot_be_certified_is_refused_with_its_cure() {
    let refusal = |model: &str, log: &str, options: &[&str]| {
        let (_folder, model, log) = files(model, log);
        exits(2, sdecert!("certify", model, log).args(options)).1
    };
    let (model, log) = (MOTOR.model(), MOTOR.log(1, 200));
    assert_mentions(&refusal(&model, &log, &[]), &["too few rows", "--learn"]);
    assert_mentions(&refusal(&model, &log, &["--learn", "1"]), &["below 1"]);
    assert_mentions(
        &refusal(&model.replace("tolerance = 0.15", ""), &log, &[]),
        &["m.toml:", "`tolerance`"],
    );
    assert_mentions(&refusal(&(model + "reservoir = 100000"), &log, &[]), &["`reservoir = 5120`"]);
    let wide =
        CHAIN.model().replace("tolerance = 0.12", "").replace("noise =", "tolerance = 1\nnoise =");
    let on_the_chip = refusal(&(wide + "reservoir = 64"), &CHAIN.log(1, 10), &["--device", "qemu"]);
    assert_mentions(&on_the_chip, &["room to certify 1 of", "`tolerance`"]);
    let oven = std::fs::read_to_string(sdecert_tests::model("oven")).unwrap();
    assert_mentions(&refusal(&oven, &log, &["--learn", "0.5"]), &["--learn", "[filter]"]);
}

#[test]
fn suggest_finds_the_tolerance_that_the_motors_noise_needs() {
    let (_folder, model, log) = files(&MOTOR.model(), &MOTOR.log(1, 1500));
    let result = json(0, &mut sdecert!("suggest", model, log, "--seed", "1"));
    let (housing, next) = (&result["states"][0], &result["states"][0]["horizons"][0]);
    // Nine readings in ten are within 1.64 deviations of 0.05 K, and the filter adds a little.
    assert!((0.08..0.095).contains(&number(&next["tolerance"])), "{next}");
    assert!(housing["horizon"] == 10 && housing["best_horizon"].is_u64(), "{housing}");
}
