//! Bad input ends with a message that names the cure, and with status 2.

use sdecert_tests::{exits, sdecert};

use crate::scratch::{HEATER, Scratch, heater_log};

#[track_caller]
fn refused(model: &str, log: &str, arguments: &[&str], message: &[&str]) {
    let scratch = Scratch::new();
    let mut command =
        sdecert!(arguments[0], scratch.file("model.toml", model), scratch.file("log.csv", log));
    let (out, err) = exits(2, command.args(&arguments[1..]).current_dir(scratch.path("")));
    assert!(out.is_empty() && message.iter().all(|part| err.contains(part)), "{out}{err}");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2, "nothing is left behind");
    assert_eq!(std::fs::read_to_string(scratch.path("log.csv")).unwrap(), log);
}

#[test]
fn a_bad_model() {
    let log = heater_log(0..100);
    refused(
        &HEATER.replace("gain*P", "gian*P"),
        &log,
        &["certify"],
        &["model.toml:8", "gian", "`gain`"],
    );
    refused(
        &HEATER.replace("gain*P", "gain*loss*P"),
        &log,
        &["certify"],
        &["model.toml:8", "linear"],
    );
}

#[test]
fn a_missing_column() {
    refused(
        HEATER,
        &heater_log(0..100).replace("t,P,T", "t,Power,T"),
        &["certify"],
        &["log.csv", "\"P\"", "Power"],
    );
}

#[test]
fn an_empty_log() {
    refused(HEATER, "", &["certify", "--save", "state", "--report", "page.html"], &["log.csv"]);
    refused(HEATER, "t,P,T\n", &["certify"], &["log.csv", "no rows"]);
}

#[test]
fn too_few_rows() {
    refused(
        HEATER,
        &heater_log(0..16),
        &["certify", "--save", "state"],
        &["too few rows", "at least 17 rows"],
    );
    refused(
        &HEATER.replace("period = 1.0", "period = 0.1"),
        &heater_log(0..500),
        &["certify"],
        &["`period`", "499 × gap"],
    );
}

#[test]
fn a_sample_too_large_names_one_that_fits() {
    // 20 480 floats hold 6826 slots of three.
    let with = |reservoir| HEATER.replace("reservoir = 128", reservoir);
    refused(&with("reservoir = 6763"), &heater_log(0..100), &["certify"], &["`reservoir = 6762`"]);
    let scratch = Scratch::new();
    exits(
        0,
        &mut sdecert!(
            "certify",
            scratch.file("model.toml", with("reservoir = 6762")),
            scratch.heater(100).1
        ),
    );
}

#[test]
fn options_that_cannot_work() {
    let log = heater_log(0..200);
    refused(HEATER, &log, &["monitor"], &["--commission", "--state"]);
    refused(HEATER, &log, &["monitor", "--commission", "1"], &["between 0 and 1"]);
    refused(HEATER, &log, &["monitor", "--commission", "0.5", "--inject", "drift@150"], &["bias@"]);
    refused(HEATER, &log, &["monitor", "--commission", "0.5", "--inject", "bias@20"], &["row 101"]);
    refused(HEATER, &log, &["monitor", "--commission", "0.5", "--out", "log.csv"], &["log.csv"]);
    refused(
        HEATER,
        &log,
        &["monitor", "--commission", "0.5", "--out", "same", "--report", "same"],
        &["same"],
    );
    refused(
        HEATER,
        &log,
        &["monitor", "--state", "model.toml"],
        &["model.toml", "not saved state"],
    );
    refused(HEATER, &log, &["certify", "--state", "model.toml"], &["--save"]);
}
