//! The Rust examples run, and show what they set out to.

use std::path::Path;
use std::process::Command;
use std::sync::Once;

use sdecert_tests::{exits, root};

/// The target folder of this very test.
fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

fn cargo(folder: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root().join(folder));
    cargo
}

/// The numbers of each line that has any.
fn numbers(text: &str) -> Vec<Vec<f64>> {
    let line = |line: &str| line.split([' ', ',', ':']).filter_map(|w| w.parse().ok()).collect();
    text.lines().map(line).filter(|numbers: &Vec<f64>| !numbers.is_empty()).collect()
}

/// What one of `core/examples` prints.
fn on_the_host(name: &str) -> Vec<Vec<f64>> {
    // `cargo test --workspace` has done so already, unless it was given one suite.
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        let examples = ["--example=winding", "--example=calibration"];
        exits(0, cargo(".").args(["build", "--workspace"]).args(examples));
    });
    numbers(&exits(0, &mut Command::new(target().join("debug/examples").join(name))).0)
}

#[test]
fn the_filter_alone_finds_the_hidden_winding() {
    let rows = on_the_host("winding");
    assert_eq!(rows.len(), 11);
    for row in &rows[1..] {
        let [_, winding, estimate, margin] = row[..] else { panic!("{row:?}") };
        assert!((estimate - winding).abs() <= margin && margin < 1.0, "{row:?}");
    }
}

#[test]
fn the_calibration_finds_the_sensors_line_and_its_bound_holds() {
    let printed = on_the_host("calibration").concat();
    let [gain, offset, bound, fresh] = printed[..] else { panic!("{printed:?}") };
    assert!((gain - 1.05).abs() < 0.002 && (offset + 0.04).abs() < 0.002, "{printed:?}");
    assert!(fresh < bound && bound < 2.5 * fresh, "{printed:?}");
}

#[test]
fn a_rough_drift_is_quicker_without_an_fpu_and_is_certified_as_well() {
    let mut run = cargo("tests/chip");
    run.env_remove("RUSTFLAGS").env_remove("CARGO_TARGET_DIR");
    run.args("run --release --target thumbv6m-none-eabi --example pendulum".split(' '));
    let printed = numbers(&exits(0, &mut run).0).concat();
    let [accurate, slow, rough, quick] = printed[..] else { panic!("{printed:?}") };
    assert!(accurate > 0.9 && rough > 0.9 && quick + 500.0 < slow, "{printed:?}");
}

#[test]
fn the_embassy_firmware_runs_by_the_guides_commands_and_prints_what_it_says() {
    let page = std::fs::read_to_string(root().join("docs/guide/rust.md")).unwrap();
    let block = |language| page.split("```").find_map(|b| b.strip_prefix(language)).unwrap();
    let commands = "\
        cd firmware/stm32f405/embassy\n\
        cargo run --release\n";
    assert_eq!(block("sh\n"), commands);

    let mut shell = Command::new("timeout");
    shell.args(["1200", "bash", "-ec", commands]).current_dir(root());
    shell.env_remove("RUSTFLAGS").env("CARGO_TARGET_DIR", target().join("chip"));
    let printed = exits(0, &mut shell).0;
    let rest = printed.strip_prefix(block("text\n")).unwrap_or_else(|| panic!("{printed}"));
    let [_, windows, hit_rate, mean_error, ..] = numbers(rest).concat()[..] else {
        panic!("{rest}")
    };
    assert!(windows > 110.0 && hit_rate > 0.95 && mean_error < 0.15, "{rest}");
}
