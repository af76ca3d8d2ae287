//! `sdecert suggest` against a plant whose forecast errors are known.

use sdecert_core::random::Generator;
use sdecert_tests::{exits, json, measured, model, sdecert};

use crate::{Scratch, assert_mentions};

/// Of the noise in one step.
const SD: f64 = 0.01;
/// Nine standard normal draws in ten are within this.
const Z: f64 = 1.645;

/// It has no tolerance and no horizon.
const MODEL: &str = "time = { column = 't', period = 1 }\nparameters.a = {}\ninputs.u = {}\n\
                     states.x.drift = 'a*u'\n";

/// `dx = gain · u dt + SD dW`, for a random input.
fn plant(gain: f64, rows: u32) -> Scratch {
    let (mut generator, mut x) = (Generator::new(1), 0.0);
    let log = (0..rows).fold("t,u,x\n".to_owned(), |log, t| {
        let u = f64::from(generator.normal());
        let row = format!("{t},{u},{x}\n");
        x += gain * u + SD * f64::from(generator.normal());
        log + &row
    });
    Scratch::new("plant.csv", log)
}

fn advice(model: &str, log: &Scratch) -> serde_json::Value {
    let model = Scratch::new("model.toml", model);
    json(0, &mut sdecert!("suggest", &model, log, "--seed", "1"))["states"][0].take()
}

#[test]
fn the_tolerance_is_the_ninetieth_percentile_of_the_noise_at_each_horizon() {
    let advice = advice(MODEL, &plant(0.1, 20_001));
    let scores = advice["horizons"].as_array().unwrap();
    assert_eq!(scores.len(), 7);
    for score in scores {
        let [horizon, windows, tolerance, rival] =
            ["horizon", "windows", "tolerance", "persistence_tolerance"]
                .map(|key| score[key].as_f64().unwrap());
        assert_eq!(windows, 20_000.0 / horizon);
        let is_near =
            |value: f64, sd: f64| (0.85..1.2).contains(&(value / (Z * sd * horizon.sqrt())));
        assert!(
            is_near(tolerance, SD) && is_near(rival, SD.hypot(0.1)) && score["skill"] == true,
            "{score}"
        );
    }
}

#[test]
fn the_proposal_holds_about_nine_certified_forecasts_in_ten() {
    let (log, model) = (plant(0.1, 3001), format!("{MODEL}forecast.horizon = 3\n"));
    let advice = advice(&model, &log);
    assert_eq!(advice["horizon"], 3);
    let model =
        Scratch::new("model.toml", format!("{model}states.x.tolerance = {}", advice["tolerance"]));
    let result = json(0, &mut sdecert!("certify", &model, &log, "--seed", "1"));
    let hit_rate = result["states"][0]["replay"]["hit_rate"].as_f64().unwrap();
    assert!((0.89..0.93).contains(&hit_rate), "{hit_rate}");
}

#[test]
fn a_random_walk_shows_no_skill_and_the_caveat_is_said() {
    let (model, log) = (Scratch::new("model.toml", MODEL), plant(0.0, 3000));
    let (words, _) = exits(0, &mut sdecert!("suggest", &model, &log, "--seed", "1"));
    assert_mentions(
        &words,
        &["no skill at any horizon", "not covered by a certificate on the same log"],
    );
}

#[test]
fn a_log_too_short_to_judge_by_is_refused() {
    let (model, log) = (Scratch::new("model.toml", MODEL), plant(0.1, 20));
    let (_, error) = exits(2, &mut sdecert!("suggest", &model, &log));
    assert_mentions(&error, &["fewer than 20"]);
}

#[test]
fn the_battery_has_skill_and_the_machine_has_none() {
    for (name, file, has_skill) in [
        ("battery", "battery/NMC_25degC_DriveCycle.csv", true),
        (
            "machine_temperature",
            "machine_temperature/machine_temperature_system_failure.csv",
            false,
        ),
    ] {
        let Some(log) = measured(file) else { return };
        let result = json(0, &mut sdecert!("suggest", model(name), log, "--seed", "1"));
        assert_eq!(!result["states"][0]["best_horizon"].is_null(), has_skill, "{result}");
    }
}
