//! Files that the second release wrote, for a regression and a filter model. Nothing in `second/`
//! may be changed or regenerated.

#[path = "second/tank.rs"]
#[rustfmt::skip]
mod tank;
#[path = "second/wheel.rs"]
#[rustfmt::skip]
mod wheel;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sdecert_core::forecast::Clock;
use sdecert_core::monitor::{Discarded, Monitor};
use sdecert_tests::{exits, json, root, sdecert};
use serde_json::Value;

use crate::first::assert_extends;

const MODELS: [&str; 2] = ["wheel", "tank"];

fn file(name: &str) -> PathBuf {
    root().join("tests/release/second").join(name)
}

/// `@` stands for the model's name.
fn run(model: &str, line: &str) -> Command {
    let mut command = sdecert!();
    command.args(line.replace('@', model).split(' ')).current_dir(file("."));
    command
}

fn stored(model: &str, job: &str) -> Value {
    serde_json::from_slice(&fs::read(file(&format!("{model}-{job}.json"))).unwrap()).unwrap()
}

#[test]
fn its_models_keep_their_blobs() {
    for model in MODELS {
        let blob = run(model, "export @.toml --format blob").output().unwrap().stdout;
        assert_eq!((blob[4], &blob), (2, &fs::read(file(&format!("{model}.blob"))).unwrap()));
    }
}

#[test]
fn its_results_verify_and_a_run_of_today_has_all_their_keys() {
    for model in MODELS {
        exits(0, &mut run(model, "verify @-certify.json"));
        exits(0, &mut run(model, "verify @-inspect.json"));
        let today = json(0, &mut run(model, "certify @.toml @-first.csv --seed 5"));
        assert_extends(&today, &stored(model, "certify"), model);
    }
    for (job, line) in [
        ("fit", "fit @.toml @-first.csv"),
        ("filter", "filter @.toml @-first.csv"),
        ("simulate", "simulate @.toml --inputs @-first.csv"),
    ] {
        assert_extends(&json(0, &mut run("tank", line)), &stored("tank", job), job);
    }
}

#[test]
fn its_saved_states_hold_the_same_certificate_and_sample() {
    for model in MODELS {
        let then = stored(model, "inspect");
        let now = json(0, &mut run(model, "inspect @.toml @.state"));
        assert_extends(&now, &then, model);
        assert_eq!(now["evidence"]["states"], then["evidence"]["states"]);
        assert!(then["evidence"]["states"][0]["sample"]["fit"].is_array());

        let small = json(0, &mut run(model, "inspect @.toml @-small.state"));
        for key in ["parameters", "hit_rate_at_least", "mean_error_at_most", "windows"] {
            for state in [&now, &small] {
                assert_eq!(state["states"][0][key], then["states"][0][key], "{model}: {key}");
            }
        }
    }
}

#[test]
fn its_saved_states_keep_the_same_watch_and_go_on_to_the_next_certificate() {
    for model in MODELS {
        let then = stored(model, "monitor");
        let now = json(0, &mut run(model, "monitor @.toml @-second.csv --state @.state"));
        assert_extends(&now, &then, model);
        for key in ["windows", "hit_rate", "vouched"] {
            assert_eq!(now["states"][0]["live"][key], then["states"][0]["live"][key], "{key}");
        }

        let folder = tempfile::tempdir().unwrap();
        let mut certify = run(model, "certify @.toml @-second.csv --state @.state --save");
        let next = json(0, certify.arg(folder.path().join("state")));
        assert_eq!(next["states"][0]["certificate"], 2);
    }
}

#[test]
fn its_generated_code_compiles_and_opens_its_saved_states() {
    macro_rules! check {
        ($module:ident, $new:path, $model:expr) => {
            let (name, slots) = (stringify!($module), vec![0.0; $module::SLOT_FLOATS]);
            let mut monitor: $module::Monitor<_> =
                $new($model, Default::default(), slots, Clock::hertz(1000), 0).unwrap();
            monitor.restore(&fs::read(file(&format!("{name}.state"))).unwrap()).unwrap();
            monitor.finish();
            assert_eq!(monitor.discarded(), Discarded::default());
            let then = stored(name, "inspect")["states"][0]["hit_rate_at_least"].as_f64().unwrap();
            let now = monitor.certificate(0).unwrap().hit_rate_at_least();
            assert!((f64::from(now) - then).abs() < 1e-6, "{name}: {now} for {then}");
        };
    }
    check!(wheel, Monitor::new, wheel::Wheel);
    check!(tank, Monitor::filtering, tank::Tank);
}
