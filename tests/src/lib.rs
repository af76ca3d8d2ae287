//! What the test suites share.

use std::path::{Path, PathBuf};

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests sit inside the checkout")
}

/// One of the example models in `models/`.
pub fn model(name: &str) -> PathBuf {
    root().join("models").join(name).with_extension("toml")
}

/// A file of reference values from `tests/golden/`.
pub fn golden(name: &str) -> serde_json::Value {
    let path = root().join("tests/golden").join(name).with_extension("json");
    serde_json::from_slice(&std::fs::read(path).expect("a golden file")).expect("JSON")
}

/// A measured log, which its licence keeps out of this repository. Where the logs are absent the
/// test says that it was skipped, or fails if `CI` is set.
pub fn measured(relative: &str) -> Option<PathBuf> {
    use std::io::Write;

    let folder = root().join("../shared/data");
    if !folder.is_dir() {
        let absent = format!("{relative} is not in {}", folder.display());
        assert!(std::env::var_os("CI").is_none(), "CI needs the measured logs, and {absent}");
        // Straight to the stream: the test harness would swallow `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped: {absent}");
        return None;
    }
    Some(folder.join(relative))
}

/// Settings for a property test that draws the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0x5dec),
        failure_persistence: None,
        ..Default::default()
    }
}

/// The `sdecert` command with these arguments, as a [`std::process::Command`].
#[macro_export]
macro_rules! sdecert {
    ($($argument:expr),* $(,)?) => {{
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sdecert-under-test"));
        $(command.arg($argument);)*
        command
    }};
}

/// Runs a command that must end with `status`, and returns its standard output and error.
#[track_caller]
pub fn exits(status: i32, command: &mut std::process::Command) -> (String, String) {
    let output = command.output().expect("the command starts");
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{out:.2000}\n{err}");
    (out, err)
}

/// Runs a command with `--json`; it must end with `status`.
#[track_caller]
pub fn json(status: i32, command: &mut std::process::Command) -> serde_json::Value {
    serde_json::from_str(&exits(status, command.arg("--json")).0).expect("one JSON object")
}

/// The same command, but it aborts if it asks for more than so many bytes of memory.
pub fn within_memory(bytes: usize, command: std::process::Command) -> std::process::Command {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("ulimit -d {} && exec \"$@\"", bytes / 1024), "sh"]);
    shell.arg(command.get_program()).args(command.get_args());
    shell
}
