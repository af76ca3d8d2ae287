//! `sdecert fit`, on simulated plants.

use sdecert_tests::{exits, json, sdecert};
use serde_json::Value;

use crate::plants::{MOTOR, Plant, REACTOR};
use crate::{assert_mentions, files};

fn fitted(model: &str, log: &str) -> Value {
    let (_folder, model, log) = files(model, log);
    json(0, &mut sdecert!("fit", model, log))
}

fn values(plant: &Plant, value: impl Fn(&str) -> Option<f64>) -> Vec<f64> {
    plant.truth.iter().map(|(name, _)| value(name).expect(name)).collect()
}

/// Of 20 fits from guesses 3 times off: the successes, the share of intervals that hold, and how
/// many name a rival that is the plant's other solution.
fn recovery(plant: &Plant) -> (usize, f64, usize) {
    let (mut successes, mut held, mut mirrored) = (0, 0, 0);
    for seed in 0..20 {
        let result = fitted(&plant.guessed_wrong(seed), &plant.log(seed, 4000));
        let [found, low, high] = ["value", "low", "high"]
            .map(|key| values(plant, |name| result["parameters"][name][key].as_f64()));
        let truth = plant.nearest_truth(&found);
        successes += usize::from(plant.is_recovered(&found));
        held += (0..truth.len()).filter(|&i| (low[i]..=high[i]).contains(&truth[i])).count();
        let mut rivals = result["rivals"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rival| values(plant, |name| rival[name].as_f64()));
        mirrored += usize::from(
            rivals.any(|rival| plant.is_recovered(&rival) && plant.nearest_truth(&rival) != truth),
        );
    }
    let held = held as f64 / (20 * plant.truth.len()) as f64;
    println!(
        "{}: {successes} of 20 succeed, {held:.3} of the intervals hold, {mirrored} name the rival",
        plant.name
    );
    (successes, held, mirrored)
}

#[test]
fn the_motor_is_recovered_and_its_other_solution_is_reported() {
    let (successes, held, mirrored) = recovery(&MOTOR);
    assert!(successes >= 17 && held >= 0.9 && mirrored >= 17, "{successes}, {held}, {mirrored}");
}

#[test]
fn the_reactor_is_recovered_from_sensors_at_mixed_rates() {
    let (successes, held, _) = recovery(&REACTOR);
    assert!(successes >= 17 && held >= 0.9, "{successes}, {held}");
}

#[test]
fn the_text_gives_units_and_says_what_is_doubtful() {
    // Only the product of the two is in the readings.
    let model = MOTOR
        .model()
        .replace("/R_outer", "/(R_outer*twist)")
        .replace("[parameters]", "[parameters]\ntwist = { guess = 1 }");
    let (_folder, model, log) = files(&model, &MOTOR.log(1, 1000));
    let (text, _) = exits(0, &mut sdecert!("fit", model, log, "--verbose"));
    let innovations = "The innovations of housing look white, and are of the right size";
    assert_mentions(
        &text,
        &["J/K", "Not identified: twist, R_outer.", innovations, "not a certificate"],
    );

    let model = MOTOR.model().replace("diffusion = { guess = 0.02, value = 0.02 }", "");
    assert_eq!(fitted(&model, &MOTOR.log(1, 1000))["sensors"][0]["innovations"]["white"], false);
}

#[test]
fn a_guess_too_far_off_ends_at_its_limit_and_is_named() {
    let model = MOTOR
        .model()
        .replace("guess = 0.5,", "guess = 0.2, factor = 1.1,")
        .replace("guess = 0.02, ", "");
    let result = fitted(&model, &MOTOR.log(1, 500));
    assert_eq!(result["parameters"]["R_outer"]["at_limit"], true);
    assert_mentions(&result["warnings"].to_string(), &["R_outer ended as far from its guess"]);
}

#[test]
fn several_logs_are_separate_experiments() {
    let (_folder, model, log) = files(&MOTOR.model(), &MOTOR.log(1, 1000));
    let [once, twice] =
        [1, 2].map(|times| json(0, sdecert!("fit", &model).args(vec![&log; times])));
    let counts = [&twice["rows"]["read"], &twice["restarts"]].map(Value::as_u64);
    assert_eq!((twice["kind"].as_str(), counts), (Some("fit"), [Some(2000), Some(0)]));
    // Twice the evidence: the loss doubles, and an interval shrinks by √2.
    let figures = |result: &Value| {
        let end = |end| result["parameters"]["R_outer"][end].as_f64().unwrap();
        [result["loss"].as_f64().unwrap(), end("high") - end("low")]
    };
    let ([loss, width], [doubled, narrowed]) = (figures(&once), figures(&twice));
    assert!((doubled - 2.0 * loss).abs() < 1.0, "{loss}, {doubled}");
    assert!((width / narrowed / 2f64.sqrt() - 1.0).abs() < 0.05, "{width}, {narrowed}");
}

#[test]
fn the_fitted_file_keeps_its_layout_and_serves_every_job() {
    let model = MOTOR
        .model()
        .replace("R_outer = { guess = 0.5, value = 0.5, unit = \"K/W\" }\n", "")
        .replace(", value = 0.05", "")
        + "\n[parameters.R_outer] # to the air\nguess   = 0.3  # from the data sheet\n\n[reconstruct]\nsteps = 200\nwakes = 20\n";
    let (folder, path, log) = files(&model, &MOTOR.log(1, 1000));
    let out = folder.path().join("fitted.toml");
    assert_mentions(&exits(2, &mut sdecert!("reconstruct", &path, &log)).1, &["`fit --out FILE`"]);
    let result = json(0, &mut sdecert!("fit", &path, &log, "--out", &out));

    let text = std::fs::read_to_string(&out).unwrap();
    let untouched = |text: &str| {
        text.lines()
            .filter(|l| !l.contains("guess") && !l.starts_with("value"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(untouched(&text), untouched(&model));
    assert!(
        text.contains("\nguess   = 0.") && text.contains("  # from the data sheet\nvalue = 0."),
        "{text}"
    );
    for parameter in sdecert::internals::model::parse("fitted.toml", &text).unwrap().parameters {
        let (value, estimate) =
            (parameter.value.unwrap(), &result["parameters"][&parameter.name]["value"]);
        assert!(
            value == parameter.prior.unwrap().guess
                && (value / estimate.as_f64().unwrap() - 1.0).abs() < 1e-5
        );
    }
    let replayed =
        &json(0, &mut sdecert!("reconstruct", &out, &log, "--seed", "1"))["windows"][1]["replay"];
    assert!(replayed["hit_rate"].as_f64().unwrap() > 0.5, "{replayed}");
    exits(0, &mut sdecert!("filter", &out, &log));
    exits(0, &mut sdecert!("simulate", &out, "--inputs", &log));
    exits(0, &mut sdecert!("export", &out, "--format", "c"));
}

#[test]
fn what_cannot_be_fitted_ends_with_its_cause() {
    let (motor, log) = (MOTOR.model(), MOTOR.log(1, 400));
    let never_read =
        motor.replace("[filter]", "[filter]\n[sensors.probe]\nreads = \"winding\"\nnoise = 1");
    let empty_column = log.replacen('\n', ",probe;", 1).replace('\n', ",\n").replacen(';', "\n", 1);
    for (model, log, says) in [
        (
            motor.replace("guess = 0.2,", "guess = 2e-7,"),
            &log,
            &["too stiff for", "log.csv line 3", "`winding`"][..],
        ),
        (motor.replace("(power -", "(winding^2 + power -"), &log, &["diverged", "log.csv line"]),
        (never_read, &empty_column, &["no reading under \"probe\""]),
        (
            motor.replace("[filter]", "spare = { guess = 1 }\n[filter]"),
            &log,
            &["`spare`", "no equation uses it"],
        ),
        (motor.clone(), &MOTOR.log(1, 10), &["too few rows", "at least 25 readings"]),
        (
            motor.replace("guess = ", "# ").replace("{ # ", "{ value = 1 } # "),
            &log,
            &["nothing to fit"],
        ),
    ] {
        let (_folder, model, log) = files(&model, log);
        assert_mentions(&exits(2, &mut sdecert!("fit", model, log)).1, says);
    }
}
