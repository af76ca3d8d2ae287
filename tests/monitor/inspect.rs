//! `inspect`, and the commands' part in updates, fleets and sleep.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use sdecert_core::model::{Model, Reading};
use sdecert_tests::{exits, json, root, sdecert};
use serde_json::{Value, json};

use crate::field::{Oven, exported, oven_file};
use crate::field_filter::PROBE;
use crate::scratch::{HEATER, Scratch, heater_log};

fn verify(status: i32, scratch: &Scratch, result: &Value) -> String {
    let path = scratch.file("result.json", result.to_string());
    let (out, error) = exits(status, &mut sdecert!("verify", path));
    out + &error
}

/// A command on the heater's next 600 rows, which goes on from `state` and saves it.
fn go_on(status: i32, scratch: &Scratch, (command, model): (&str, &str), flags: &[&str]) -> Value {
    let (state, runs) = (scratch.path("state"), fs::read_dir(scratch.path("")).unwrap());
    let first = 600
        * runs.filter(|it| it.as_ref().unwrap().path().extension() == Some("csv".as_ref())).count();
    let log = scratch.file(&format!("{first}.csv"), heater_log(first..first + 600));
    let mut command = sdecert!(command, scratch.file("model.toml", model), log, "--save", &state);
    match first {
        0 => command.arg("--seed=1"),
        _ => command.arg("--state").arg(&state),
    };
    json(status, command.args(flags))
}

fn inspect(scratch: &Scratch) -> Value {
    json(0, &mut sdecert!("inspect", scratch.path("model.toml"), scratch.path("state")))
}

#[test]
fn a_state_gives_the_certificate_that_was_issued_for_as_long_as_it_holds_the_sample() {
    for model in [HEATER, PROBE] {
        let scratch = Scratch::new();
        let (issued, inspected) = (go_on(0, &scratch, ("certify", model), &[]), inspect(&scratch));
        assert_eq!(
            (&inspected["kind"], &inspected["certificates_spent"]),
            (&json!("inspect"), &json!(1))
        );
        assert_eq!(inspected["states"][0]["active_alarms"], json!([]));
        for key in [
            "/states/0/parameters",
            "/states/0/windows",
            "/states/0/mean_error_at_most",
            "/evidence/states/0/sample",
        ] {
            assert_eq!(inspected.pointer(key).unwrap(), issued.pointer(key).unwrap(), "{key}");
        }
        verify(0, &scratch, &inspected);
        let mut forged = inspected.clone();
        forged["states"][0]["drawn_hit_rate_at_least"] = json!(0.9999);
        verify(1, &scratch, &forged);

        go_on(0, &scratch, ("monitor", model), &[]);
        let later = inspect(&scratch);
        assert_eq!(later["states"][0]["parameters"], issued["states"][0]["parameters"]);
        assert!(verify(2, &scratch, &later).contains("keeps no sample"));
    }
}

/// A slot of version 1, in 64 KiB of flash.
fn slot(state: &[u8], spent: u32) -> Vec<u8> {
    let words = [1, state.len() as u32, spent].map(u32::to_le_bytes).concat();
    let step = |crc: u32, _| crc >> 1 ^ ((crc & 1) * 0x82F6_3B78);
    let crc =
        !state.iter().chain(&words).fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    let mut slot = vec![0xFF; 1 << 16];
    for (at, part) in [(0, &b"SDCF"[..]), (32, &words), (44, &crc.to_le_bytes()), (64, state)] {
        slot[at..][..part.len()].copy_from_slice(part);
    }
    slot
}

#[test]
fn a_dump_of_a_devices_slots_gives_the_certificate_that_its_sealed_fit_will() {
    let (scratch, model) = (Scratch::new(), sdecert_tests::model("oven"));
    let (mut oven, mut device) = (Oven::new(), exported(&oven_file()));
    let mut state_after = |readings: usize| {
        (0..readings).for_each(|_| _ = device.push(&oven.read()));
        let _too_early = device.seal();
        device.time_out();
        let mut state = vec![0; device.saved_len()];
        device.save_part(0, &mut state);
        state
    };
    let early = json(0, &mut sdecert!("inspect", &model, scratch.file("early", state_after(51))));
    assert_eq!((&early["certificates_spent"], &early["sampled_windows"]), (&json!(0), &json!(5)));
    assert_eq!(early["states"], json!([{ "name": "T", "active_alarms": ["no_data"] }]));
    assert!(verify(2, &scratch, &early).contains("no certificate"));

    let whole = slot(&state_after(20_000), 1);
    device.finish();
    let mut decayed = whole.clone();
    decayed[500] ^= 4;
    for dump in [[&whole[..], &whole].concat(), [&decayed[..], &whole].concat(), whole] {
        let path = scratch.file("dump", &dump);
        let result = json(0, &mut sdecert!("inspect", &model, &path));
        let certified = device.certificate(0).unwrap().hit_rate_at_least();
        assert_eq!(result["states"][0]["hit_rate_at_least"], f64::from(certified));
        verify(0, &scratch, &result);
        assert_eq!(fs::read(path).unwrap(), dump);
    }

    let refusal = |model: &Path, dump: &[u8]| {
        exits(2, &mut sdecert!("inspect", model, scratch.file("bad", dump))).1
    };
    assert!(refusal(&model, &decayed.repeat(2)).contains("damaged"));
    assert!(refusal(&model, &[0xFF; 4096]).contains("not saved state"));
    assert!(refusal(&model, b"").contains("not saved state"));
    let other = scratch.file("other.toml", HEATER);
    assert!(refusal(&other, &fs::read(scratch.path("dump")).unwrap()).contains("other equations"));
}

#[test]
fn a_state_of_the_first_release_is_shown_in_words_and_on_a_page() {
    let (scratch, file) = (Scratch::new(), |name| root().join("tests/release/first").join(name));
    let mut command = sdecert!("inspect", file("plant.toml"), file("plant.state"));
    let text = exits(0, command.arg("--report").arg(scratch.path("page.html"))).0;
    for text in [text, fs::read_to_string(scratch.path("page.html")).unwrap()] {
        assert!(
            text.contains("Certificates begun: 1") && text.contains("cannot check it"),
            "{text}"
        );
        assert!(!text.contains("rows read"), "{text}");
    }
}

#[test]
fn an_update_keeps_what_still_holds_and_says_what_it_dropped() {
    // A filter model's open stretch is lost with the tolerance, and so is that stretch's number.
    for (model, next) in [(HEATER, 2), (PROBE, 3)] {
        let scratch = Scratch::new();
        let first = go_on(0, &scratch, ("certify", model), &[]);
        let tuned = format!("{model}[monitor]\ncoverage = 0.8\nblock = 8\n");
        let watched = go_on(0, &scratch, ("monitor", &tuned), &[]);
        assert_eq!(watched["states"][0]["parameters"], first["states"][0]["parameters"]);
        let warnings = watched["warnings"].to_string();
        assert!(warnings.contains("new interval") && warnings.contains("`degraded`"), "{warnings}");

        let wider = tuned.replace("tolerance = 0.", "tolerance = 1.");
        let again = go_on(0, &scratch, ("certify", &wider), &[]);
        assert_eq!(again["states"][0]["certificate"], next);
        assert!(
            again["warnings"].to_string().contains("another tolerance"),
            "{}",
            again["warnings"]
        );
        verify(0, &scratch, &again);
    }
}

#[test]
fn a_result_states_the_lowest_confidence_that_the_device_ever_had() {
    let scratch = Scratch::new();
    for (set, stated) in [(0.95, 0.95), (0.9, 0.9), (0.99, 0.9)] {
        let model = format!("{HEATER}confidence = {set}\n");
        let mut result = go_on(0, &scratch, ("certify", &model), &[]);
        assert_eq!(
            (&result["confidence"], &inspect(&scratch)["confidence"]),
            (&json!(stated), &json!(stated))
        );
        verify(0, &scratch, &result);
        result["confidence"] = json!(0.99);
        verify(1, &scratch, &result);
    }
    let text =
        exits(0, &mut sdecert!("inspect", scratch.path("model.toml"), scratch.path("state"))).0;
    assert!(text.contains("90%") && !text.contains("99% conf"), "{text}");
}

#[test]
fn a_new_seed_or_a_fresh_sample_discards_what_was_sampled() {
    for (flags, seed, windows) in
        [(&[][..], 1, 600), (&["--seed=7"], 7, 299), (&["--fresh-sample"], 1, 300)]
    {
        let scratch = Scratch::new();
        go_on(0, &scratch, ("certify", HEATER), &["--without-sample"]);
        assert!(fs::metadata(scratch.path("state")).unwrap().len() < 2000);
        go_on(0, &scratch, ("monitor", HEATER), &[]);
        let result = go_on(0, &scratch, ("certify", HEATER), flags);
        assert_eq!(
            (&result["seed"], &result["states"][0]["windows"]),
            (&json!(seed), &json!(windows))
        );
    }
}

fn oven_log(scratch: &Scratch, name: &str, readings: impl Iterator<Item = Reading>) -> PathBuf {
    let mut log = "t,P,T\n".to_owned();
    for it in readings {
        writeln!(log, "{},{},{}", it.ticks(), it.input(0).unwrap(), it.state(0).unwrap()).unwrap();
    }
    scratch.file(name, log)
}

#[test]
fn a_sleeping_ovens_log_has_windows_only_if_its_input_holds() {
    let (scratch, mut oven) = (Scratch::new(), Oven::new());
    let awake = oven_log(&scratch, "awake.csv", (0..3001).map(|_| oven.read()));
    let dozing = oven_log(&scratch, "dozing.csv", (0..300).flat_map(|_| oven.minute()));
    let (plain, state) = (sdecert_tests::model("oven"), scratch.path("state"));
    let held =
        scratch.file("held.toml", oven_file().replace("[inputs.P]", "[inputs.P]\nhold = true"));
    exits(0, &mut sdecert!("certify", &plain, awake, "--seed=1", "--save", &state));

    let result = json(0, &mut sdecert!("monitor", &held, &dozing, "--state", &state));
    let live = &result["states"][0]["live"];
    assert!(live["windows"] == 300 && live["hit_rate"].as_f64() >= Some(0.95), "{live}");
    // The host's own windows, in f64, agree with the device's.
    let certified =
        json(0, &mut sdecert!("certify", &held, &dozing, "--seed=1"))["states"][0].take();
    assert!(certified["coarse_windows"] == 0 && certified["rounding"].as_f64() < Some(1e-4));
    assert!(certified["hit_rate_at_least"].as_f64() >= Some(0.95), "{certified}");

    let result = json(1, &mut sdecert!("monitor", &plain, &dozing, "--state", &state));
    assert_eq!(
        (&result["windows"]["complete"], &result["states"][0]["alarms"]),
        (&json!(0), &json!([]))
    );
    assert!(
        result["warnings"].to_string().contains("recover from a gap"),
        "{}",
        result["warnings"]
    );
}

#[test]
fn a_filter_model_is_told_that_an_abandoned_stretch_spends_a_number() {
    let ways: [[&[&str]; 2]; 3] =
        [[&["--without-sample"], &[]], [&[], &["--seed=7"]], [&[], &["--fresh-sample"]]];
    for [saving, resuming] in ways {
        let scratch = Scratch::new();
        go_on(0, &scratch, ("certify", PROBE), &[]);
        go_on(0, &scratch, ("monitor", PROBE), saving);
        let result = go_on(0, &scratch, ("certify", PROBE), resuming);
        assert_eq!(result["states"][0]["certificate"], 3);
        assert!(result["warnings"].to_string().contains("number of certificate 2"), "{resuming:?}");
    }
}

#[test]
fn a_fit_that_the_first_release_began_is_left_to_the_device() {
    // The fixture's layout. Its model was hand-written, so it is given this one's fingerprint.
    let file = r#"time = { column = "t", period = 1 }
        inputs = { u = {}, v = {} }
        states.y = { drift = "a*lag(u, 3) + b*v", tolerance = 1 }
        parameters = { a = {}, b = {} }
        forecast = { horizon = 1, reservoir = 20, audit = 10 }"#;
    let mut state = fs::read(root().join("tests/fixtures/state/descending-1.bin")).unwrap();
    state[12..16].copy_from_slice(&exported(file).model().fingerprint().to_le_bytes());
    let (body, checksum) = state.split_last_chunk_mut().unwrap();
    *checksum = sdecert_core::blob::format::checksum(body).to_le_bytes();

    let scratch = Scratch::new();
    scratch.file("model.toml", file);
    scratch.file("state", state);
    let result = inspect(&scratch);
    assert!(result["states"][0]["certificate"] == 1 && result["certificates_spent"] == 2);
    assert!(result["warnings"].to_string().contains("left to the device"));
    assert!(verify(2, &scratch, &result).contains("keeps no sample"));
}
