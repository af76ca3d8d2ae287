//! In every command no output lands on an input or on another output, and a closed pipe loses none.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, Stdio};
use std::{fs, io};

use sdecert_tests::{exits, model};

use crate::scratch::Scratch;

/// A model `m`, its `log`, a `state` and a `result`; and a model `p` with a `path` to reconstruct.
fn folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.file("m", fs::read(model("oven")).unwrap());
    let lorenz = fs::read_to_string(model("lorenz")).unwrap();
    scratch.file("p", lorenz.replace("steps = 1000", "steps = 100"));
    for line in [
        "simulate m --steps 400 --seed 1 --out log",
        "simulate p --steps 100 --seed 1 --out path",
        "certify m log --seed 1 --save state --json > result",
    ] {
        exits(0, &mut shell(&scratch, line));
    }
    scratch
}

/// The command with the rest of a shell's line.
fn shell(scratch: &Scratch, line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec \"$0\" {line}"), env!("CARGO_BIN_EXE_sdecert-under-test")]);
    shell.current_dir(scratch.path("."));
    shell
}

fn contents(scratch: &Scratch) -> BTreeMap<OsString, Option<Vec<u8>>> {
    let entries = fs::read_dir(scratch.path(".")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).ok())).collect()
}

fn closed_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

#[test]
fn an_output_that_is_an_input_or_another_output_is_refused_under_any_spelling() {
    let scratch = folder();
    for (target, link) in [("log", "soft"), ("new", "dangling"), (".", "here")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    fs::hard_link(scratch.path("log"), scratch.path("hard")).unwrap();
    let before = contents(&scratch);
    for line in [
        "certify m log --save new --report ./new",
        "certify m log --save new --report here/new",
        "certify m log --save new --report dangling",
        "certify m log --save soft",
        "certify m log --report hard",
        "certify m log --report ./m",
        "certify m - --save log < log",
        "certify m /dev/stdin --report log < log",
        "certify m log --save result >> result",
        "certify m log >> log",
        "certify m log --state state --save state >> state",
        "monitor m log --state state --out ./state",
        "monitor m log --state state >> state",
        "monitor m - --state state --out log < soft",
        "monitor m log --state state --out new --report ./new",
        "monitor m log --state state --out /dev/stdout --report result >> result",
        "reconstruct p path --out new --report ./new",
        "reconstruct p - --out path < path",
        "demo --report result >> result",
        "simulate m --steps 9 --out here/m",
        "export m --format c --out ./m",
        "export m --format c >> m",
        "simulate m --steps 9 >> m",
        "suggest m log >> log",
        "init - < log >> log",
        "verify - < result >> result",
    ] {
        let error = exits(2, &mut shell(&scratch, line)).1;
        assert!(error.contains("write to another file"), "{line}: {error}");
        assert!(contents(&scratch) == before, "{line}");
    }
}

#[test]
fn a_table_and_a_result_sent_to_one_redirected_stream_are_both_whole() {
    let (scratch, line) = (folder(), "monitor m log --state state --out /dev/stdout");
    let piped = exits(0, &mut shell(&scratch, line)).0;
    exits(0, &mut shell(&scratch, &format!("{line} > both")));
    assert!(piped.starts_with("row,time") && piped.contains("No alarm"), "{piped}");
    assert_eq!(fs::read_to_string(scratch.path("both")).unwrap(), piped);
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_files_and_nothing_is_said_of_it() {
    let scratch = folder();
    let wrong = fs::read_to_string(scratch.path("result")).unwrap().replace(":0.95,", ":0.99,");
    scratch.file("wrong", wrong);
    let before = contents(&scratch);
    for (status, line) in [
        (0, "certify m log --seed 1 --save a --report b"),
        (1, "monitor m log --state state --inject stuck@100 --out a --report b"),
        (1, "monitor m - --state state --inject stuck@100 --out a < log"),
        (0, "monitor m log --state state --out /dev/stdout --save a"),
        (0, "reconstruct p path --seed 1 --out a --report b"),
        (0, "simulate m --steps 9 --seed 1 --out a"),
        (0, "demo --seed 1 --report a"),
        (0, "suggest m log"),
        (0, "init log"),
        (0, "export m --format rust"),
        (0, "bounds"),
        (0, "completions bash"),
        (0, "--help"),
        (0, "verify result"),
        (1, "verify wrong"),
    ] {
        let [open, closed] = [Stdio::piped(), closed_pipe().into()].map(|stdout| {
            let error = exits(status, shell(&scratch, line).stdout(stdout)).1;
            let files = contents(&scratch);
            let new = files.keys().filter(|&name| !before.contains_key(name));
            new.for_each(|name| fs::remove_file(scratch.path(".").join(name)).unwrap());
            (error, files)
        });
        assert_eq!(open.0, closed.0, "{line}");
        assert!(open.1 == closed.1, "{line}");
    }
    exits(2, shell(&scratch, "certify m absent").stderr(closed_pipe()));
}

#[test]
fn work_without_an_end_stops_at_a_closed_pipe_and_saves_what_it_has() {
    let scratch = folder();
    for line in
        ["simulate m --steps 1000000000000", "simulate m --steps 1000000000000 --out /dev/stdout"]
    {
        assert_eq!(exits(0, shell(&scratch, line).stdout(closed_pipe())).1, "");
    }

    let mut monitor = shell(&scratch, "monitor m - --state state --save later --out table");
    let mut monitor = monitor.stdin(Stdio::piped()).stdout(closed_pipe()).spawn().unwrap();
    let mut stream = monitor.stdin.take().unwrap();
    writeln!(stream, "t,T,P").unwrap();
    let ended = (0..1_000_000).any(|t| writeln!(stream, "{t},60,20").is_err());
    drop(stream);
    assert!(ended && monitor.wait().unwrap().code() == Some(1));
    assert!(fs::read_to_string(scratch.path("table")).unwrap().contains("flat_line"));
    exits(0, &mut shell(&scratch, "certify m log --state later --save later"));
}
