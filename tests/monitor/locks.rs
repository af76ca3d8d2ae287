//! No two runs spend one share of δ unnoticed.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use sdecert_tests::{exits, json, sdecert};

use crate::scratch::{Scratch, heater_log};

fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.heater(200);
    scratch
}

fn run(scratch: &Scratch, command: &str, log: &str, flags: &str) -> Command {
    let mut command = sdecert!(command, "heater.toml", log);
    command.args(flags.split(' ')).current_dir(scratch.path("."));
    command
}

fn certify(scratch: &Scratch, flags: &str) -> Command {
    run(scratch, "certify", "heater.csv", flags)
}

/// A run that has begun, and lasts until its standard input is closed.
fn under_way(scratch: &Scratch, command: &str, flags: &str) -> Child {
    let mut command = run(scratch, command, "-", flags);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // More than a pipe holds, so the run has begun to read by the time that this is written.
    let log = heater_log(0..400) + &format!("#{:999}\n", "").repeat(300);
    child.stdin.as_mut().unwrap().write_all(log.as_bytes()).unwrap();
    child
}

#[test]
fn a_state_is_refused_to_others_while_a_run_holds_it_and_a_kill_frees_it_without_litter() {
    let scratch = folder();
    exits(0, &mut certify(&scratch, "--save s"));
    let mut holder = under_way(&scratch, "monitor", "--state s --save s");
    for flags in ["--state s --save s", "--state ./s --save other", "--save s"] {
        let (result, error) = exits(3, &mut certify(&scratch, flags));
        assert!(result.is_empty() && error.contains("in use by another run"), "{error}");
    }
    // Watching spends nothing.
    exits(0, &mut run(&scratch, "monitor", "heater.csv", "--state s"));

    holder.kill().and_then(|()| holder.wait()).unwrap();
    let next = json(0, &mut certify(&scratch, "--state s --save ./s"));
    assert_eq!(next["states"][0]["certificate"], 2);
    assert_eq!(std::fs::read_dir(scratch.path(".")).unwrap().count(), 3);
}

#[test]
fn a_save_warns_when_it_loses_a_count_of_certificates() {
    let scratch = folder();
    for (flags, warning) in [
        ("--save old", None),
        ("--save old", None),
        ("--state old --save s", None),
        ("--state old --save s", Some("s had counted 2 certificates")),
        ("--state s --save s", None),
        ("--save s", Some("s had counted 3 certificates")),
    ] {
        let error = exits(0, &mut certify(&scratch, flags)).1;
        assert_eq!(error.contains("had counted"), warning.is_some(), "{flags}: {error}");
        assert!(error.contains(warning.unwrap_or("")), "{flags}: {error}");
    }
}

#[test]
fn a_state_that_appears_during_a_run_is_not_replaced_in_silence_nor_under_its_holder() {
    let scratch = folder();
    let [first, second] = [(); 2].map(|()| under_way(&scratch, "certify", "--save s"));
    let end = |run: Child| {
        let output = run.wait_with_output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    exits(0, &mut certify(&scratch, "--save s"));
    let (status, error) = end(first);
    assert!(status == Some(0) && error.contains("another run saved s"), "{error}");

    let holder = under_way(&scratch, "monitor", "--state s --save s");
    let (status, error) = end(second);
    assert!(status == Some(3) && error.contains("in use by another run"), "{error}");
    end(holder);
}
