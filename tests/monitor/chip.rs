//! The emulated STM32F405 gives the host's bits.

use std::path::Path;

use sdecert_tests::{json, model, sdecert};

use crate::measured::logs;
use crate::scratch::{Scratch, largest};

/// Compares the whole result, evidence included, and the files written.
fn same_on_both(status: i32, command: &str, model: &Path, log: &Path, options: &[&str]) {
    let [local, chip] = ["local", "qemu"].map(|device| {
        let scratch = Scratch::new();
        let mut command = sdecert!(command, model, log, "--device", device);
        let result = json(status, command.args(options).current_dir(scratch.path("")));
        let named = options.windows(2).filter(|pair| ["--save", "--out"].contains(&pair[0]));
        let files: Vec<_> =
            named.map(|pair| std::fs::read(scratch.path(pair[1])).expect(pair[1])).collect();
        (result, files)
    });
    assert!(local == chip, "{}\nagainst\n{}", local.0["states"], chip.0["states"]);
}

#[test]
fn the_battery_certificate() {
    let Some(logs) = logs("battery") else { return };
    same_on_both(0, "certify", &model("battery"), &logs[0], &["--seed", "1", "--save", "state"]);
}

#[test]
fn a_watch_with_a_fault_and_a_restored_one() {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(700);
    let options = [
        "--seed",
        "2",
        "--commission",
        "0.6",
        "--inject",
        "stuck@600",
        "--out",
        "rows.csv",
        "--optimiser",
        "bw-sgd",
    ];
    same_on_both(1, "monitor", &model, &log, &options);

    let state = scratch.path("state");
    json(
        0,
        &mut sdecert!(
            "monitor",
            &model,
            &log,
            "--commission",
            "0.6",
            "--seed",
            "2",
            "--save",
            &state
        ),
    );
    let later = scratch.file("later.csv", crate::scratch::heater_log(700..760));
    same_on_both(
        0,
        "certify",
        &model,
        &later,
        &["--state", state.to_str().unwrap(), "--save", "state"],
    );
}

#[test]
fn the_largest_model() {
    let scratch = Scratch::new();
    let (model, log) = largest(&scratch, 120);
    same_on_both(
        0,
        "monitor",
        &model,
        &log,
        &["--seed", "3", "--commission", "0.9", "--out", "rows.csv", "--save", "state"],
    );
}
