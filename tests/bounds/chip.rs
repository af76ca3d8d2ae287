//! The programs of `tests/chip`, under QEMU.

use std::process::Command;

use sdecert_tests::{exits, root};

const WITH_FPU: &str = "thumbv7em-none-eabihf";

/// Builds and runs one program, with the settings of its own folder.
fn program(name: &str, target: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root().join("tests/chip")).env_remove("RUSTFLAGS");
    command.args(["run", "--quiet", "--release", "--target", target, "--bin", name]);
    command
}

#[test]
fn every_instruction_count_is_within_its_budget() {
    let mut programs = 0;
    for entry in std::fs::read_dir(root().join("tests/chip/src/bin")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if !name.starts_with("count_") {
            continue;
        }
        let (rows, _) = exits(0, &mut program(name, WITH_FPU));
        assert!(!rows.is_empty(), "{name} counted nothing");
        for row in rows.lines() {
            let figures: Vec<u32> = row.split('\t').skip(2).map(|n| n.parse().unwrap()).collect();
            assert!(matches!(figures[..], [used, budget] if 0 < used && used <= budget), "{row}");
        }
        programs += 1;
    }
    assert!(programs > 0);
}
