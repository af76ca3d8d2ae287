//! A program written against the first release, and files that it wrote. Nothing in `first/` may be
//! changed or regenerated. The C program there is run by the suite `c_library`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sdecert_tests::{exits, json, root, sdecert};
use serde_json::Value;

fn file(name: &str) -> PathBuf {
    root().join("tests/release/first").join(name)
}

fn run(line: &str) -> Command {
    let mut command = sdecert!();
    command.args(line.split(' ')).current_dir(file("."));
    command
}

fn stored(name: &str) -> Value {
    serde_json::from_slice(&fs::read(file(name)).unwrap()).unwrap()
}

/// Every key is still there, with the same kind of value.
#[track_caller]
pub fn assert_extends(new: &Value, old: &Value, place: &str) {
    let at = |key: &dyn std::fmt::Display| format!("{place}/{key}");
    match old {
        Value::Object(old) => old.iter().for_each(|(key, old)| {
            let new = new.get(key).unwrap_or_else(|| panic!("{} is gone", at(key)));
            assert_extends(new, old, &at(key));
        }),
        Value::Array(old) => {
            old.iter().enumerate().for_each(|(i, old)| assert_extends(&new[i], old, &at(&i)));
        }
        _ => assert_eq!(std::mem::discriminant(new), std::mem::discriminant(old), "{place}"),
    }
}

#[test]
fn its_rust_program_builds_against_the_checkout_and_passes() {
    let folder = crate::target().join("tmp/first");
    fs::create_dir_all(&folder).unwrap();
    let manifest = fs::read_to_string(file("rust/Cargo.toml.in")).unwrap();
    let source = file("rust/src/main.rs");
    let manifest = manifest.replace("@PROJECT@", root().to_str().unwrap())
        + &format!("[[bin]]\nname = 'compat'\npath = '{}'\n", source.display());
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();

    let mut cargo = crate::cargo();
    cargo.args(["run", "--quiet", "--manifest-path"]).arg(folder.join("Cargo.toml"));
    assert_eq!(exits(0, cargo.arg("--target-dir").arg(crate::target())).0, "ok\n");
}

#[test]
fn its_results_verify_and_a_run_of_today_has_all_their_keys() {
    for result in ["certify.json", "reconstruct.json"] {
        exits(0, &mut run(&format!("verify {result}")));
    }
    assert!(exits(2, &mut run("verify monitor.json")).1.contains("keeps no sample"));

    for (result, line) in [
        ("certify.json", "certify plant.toml first.csv --seed 5"),
        ("reconstruct.json", "reconstruct path.toml path.csv --seed 5"),
        ("bounds.json", "bounds --samples 1024 --gap 0.05"),
    ] {
        assert_extends(&json(0, &mut run(line)), &stored(result), result);
    }
}

#[test]
fn its_model_keeps_its_blob() {
    let blob = run("export plant.toml --format blob").output().unwrap().stdout;
    assert_eq!(blob, fs::read(file("plant.blob")).unwrap());
}

#[test]
fn its_saved_state_keeps_the_same_watch_and_goes_on_to_the_next_certificate() {
    let then = stored("monitor.json");
    let now =
        json(1, &mut run("monitor plant.toml second.csv --state plant.state --inject bias@600"));
    assert_extends(&now, &then, "monitor.json");
    for state in 0..2 {
        for key in ["parameters", "hit_rate_at_least", "mean_error_at_most", "windows", "alarms"] {
            assert_eq!(now["states"][state][key], then["states"][state][key], "{key}");
        }
        // The log restarts its clock, and that release did not wait for the lag to recover.
        let [now, then] = [&now, &then].map(|run| &run["states"][state]["live"]["trends"]);
        for (index, then) in then.as_array().unwrap().iter().enumerate() {
            let ratio = now[index]["tracked"].as_f64().unwrap() / then["tracked"].as_f64().unwrap();
            assert!((ratio - 1.0).abs() < 1e-3, "{now} against {then}");
        }
    }

    let folder = tempfile::tempdir().unwrap();
    let mut certify = run("certify plant.toml second.csv --state plant.state --save");
    let next = json(0, certify.arg(folder.path().join("state")));
    assert_eq!(next["states"][0]["certificate"], 2);
    fs::write(folder.path().join("result"), next.to_string()).unwrap();
    exits(0, &mut sdecert!("verify", folder.path().join("result")));
}
