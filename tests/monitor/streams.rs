//! A `monitor` on a stream that does not end.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use sdecert_tests::{exits, sdecert};

use crate::scratch::{Scratch, heater_log};

/// It goes on from `state`, and its standard input stays open.
struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    /// `signals` is a flag of `env`: a test run in the background inherits ignored ones.
    fn start(scratch: &Scratch, signals: &str, options: &str) -> Self {
        let mut command = Command::new("env");
        command.args(["--default-signal", signals, env!("CARGO_BIN_EXE_sdecert-under-test")]);
        command.args(format!("monitor heater.toml - --state state {options}").split(' '));
        command.current_dir(scratch.path(".")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// Sends these rows, and returns the next line printed.
    fn answer(&mut self, rows: &str) -> String {
        self.child.stdin.as_ref().unwrap().write_all(rows.as_bytes()).unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    fn signal(&self, name: &str) {
        exits(0, Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.child.id())]));
    }

    /// Its status, and the rest of what it prints.
    fn end(mut self) -> (Option<i32>, String) {
        let mut text = String::new();
        self.output.read_to_string(&mut text).unwrap();
        (self.child.wait().unwrap().code(), text)
    }
}

fn certified() -> Scratch {
    let scratch = Scratch::new();
    let (model, log) = scratch.heater(800);
    exits(0, &mut sdecert!("certify", model, log, "--seed=1", "--save", scratch.path("state")));
    scratch
}

#[test]
fn a_signal_ends_the_watch_as_if_the_stream_had_ended_after_its_last_whole_line() {
    let (scratch, rows) = (certified(), heater_log(800..900) + "900,0.5,99.0\n");
    let files = || ["later", "table"].map(|name| fs::read(scratch.path(name)).unwrap());
    let options = "--save later --out table";
    let mut ended = Running::start(&scratch, "--default-signal", options);
    assert!(ended.answer(&rows).contains("jump"));
    drop(ended.child.stdin.take());
    let expected = (ended.end(), files());
    assert!(expected.0.0 == Some(1) && expected.0.1.contains("101 rows"), "{}", expected.0.1);

    for signal in ["INT", "TERM", "HUP"] {
        ["later", "table"].iter().for_each(|name| fs::remove_file(scratch.path(name)).unwrap());
        let mut running = Running::start(&scratch, "--default-signal", options);
        assert!(running.answer(&format!("{rows}901,0.5,9")).contains("jump"));
        running.signal(signal);
        running.signal(signal);
        assert!((running.end(), files()) == expected, "{signal}");
    }
}

#[test]
fn under_nohup_a_hang_up_is_ignored() {
    let scratch = certified();
    let mut running = Running::start(&scratch, "--ignore-signal=HUP", "--out table");
    assert!(running.answer(&(heater_log(800..810) + "810,0.5,99.0\n")).contains("jump"));
    running.signal("HUP");
    let stuck: String = (811..840).map(|t| format!("{t},0.5,99.0\n")).collect();
    assert!(running.answer(&stuck).starts_with("alarm"));
    running.signal("TERM");
    assert_eq!(running.end().0, Some(1));
}

#[test]
fn a_silent_stream_raises_no_data_while_it_is_still_open() {
    let scratch = certified();
    let mut running = Running::start(&scratch, "--default-signal", "--patience 0.5 --save state");
    assert!(running.answer("").starts_with("alarm at row 0 (the start): no_data"));
    assert!(running.answer(&heater_log(800..850)).starts_with("alarm at row 50 (849 s): no_data"));
    running.signal("TERM");
    let (status, text) = running.end();
    assert!(status == Some(1) && text.contains("Still active: no_data"), "{text}");

    let mut running = Running::start(&scratch, "--default-signal", "--out table");
    assert!(running.answer("").starts_with("alarm still active: no_data"));
    running.signal("INT");
    let (status, text) = running.end();
    assert!(status == Some(1) && text.contains("No window of T was watched"), "{text}");
}
