//! What the crates bring with them.

use std::collections::BTreeSet;

use sdecert_tests::{exits, root};

/// The names and versions of the crates that are compiled for `sdecert` with these flags.
fn crates(flags: &[&str]) -> BTreeSet<String> {
    let mut tree = crate::cargo();
    tree.current_dir(root()).args(["tree", "--package=sdecert", "--edges=no-dev", "--prefix=none"]);
    let name_and_version = |line: &str| line.split(' ').take(2).collect::<Vec<_>>().join(" ");
    exits(0, tree.args(flags)).0.lines().map(name_and_version).collect()
}

fn has(crates: &BTreeSet<String>, name: &str) -> bool {
    crates.iter().any(|line| line.starts_with(&format!("{name} v")))
}

#[test]
fn defmt_which_needs_a_logger_to_link_is_in_no_default_build() {
    let crates = crates(&[]);
    let has = |name| has(&crates, name);
    assert!(has("sdecert-core") && has("sdecert-firmware") && !has("defmt"), "{crates:?}");
}

#[test]
fn a_plain_install_can_decode_the_devices_log() {
    assert!(has(&crates(&[]), "defmt-decoder"));
}

#[test]
fn the_reference_and_the_strategies_take_at_most_50_crates() {
    let crates = crates(&["--no-default-features", "--features=proptest"]);
    assert!(has(&crates, "proptest") && crates.len() <= 50, "{}: {crates:?}", crates.len());
}

#[test]
fn the_compiler_which_a_firmwares_build_waits_for_takes_at_most_40_crates() {
    let crates = crates(&["--no-default-features", "--features=compiler"]);
    assert!(has(&crates, "toml") && crates.len() <= 40, "{}: {crates:?}", crates.len());
}

/// Every bound leans on libm's errors, and the host and the chip agree only if they share its code.
#[test]
fn every_workspace_locks_the_libm_whose_errors_were_checked() {
    const CHECKED: &str = "0.2.16";

    for workspace in [".", "firmware/stm32f405", "fuzz", "tests/chip"] {
        let lock = std::fs::read_to_string(root().join(workspace).join("Cargo.lock")).unwrap();
        let entries = lock.split("name = \"libm\"").skip(1);
        let locked: Vec<_> = entries.filter_map(|entry| entry.split('"').nth(1)).collect();
        assert_eq!(
            locked,
            [CHECKED],
            "in {workspace}: lock one libm everywhere, run `cargo test --release --package \
             sdecert-core every_float -- --ignored`, and then name that version here"
        );
    }
}
