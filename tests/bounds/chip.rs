//! The programs of `tests/chip`, under QEMU.

use std::io::{Seek, Write};
use std::process::Command;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use sdecert_tests::{exits, golden, root, seeded};
use serde_json::Value;

use crate::cases::{NO_NUMBER, answer_all, bounds::Inputs, kind};
use crate::domain::{valid_inputs, wild, wild_inputs};

const WITH_FPU: &str = "thumbv7em-none-eabihf";
const WITHOUT_FPU: &str = "thumbv6m-none-eabi";

/// Builds or runs one program, with the settings of its own folder.
fn cargo(action: &str, program: &str, target: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root().join("tests/chip"));
    command.env_remove("RUSTFLAGS").env_remove("CARGO_TARGET_DIR");
    command.args([action, "--quiet", "--release", "--target", target, "--bin", program]);
    command
}

fn bound_case(mut inputs: Inputs) -> Vec<u32> {
    let Inputs { m, d, n, .. } = inputs;
    let head = [kind::BOUND, m as u32, (m >> 32) as u32, d, n as u32, (n >> 32) as u32];
    head.into_iter().chain(inputs.reals().map(|(_, real)| real.to_bits())).collect()
}

/// The numbers of a scalar, a vector, a matrix or a Gaussian of the golden file.
fn words(value: &Value) -> Vec<u32> {
    match value {
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Object(gaussian) => {
            let factor = gaussian.get("chol");
            let matrix = words(factor.unwrap_or(&value["cov"]));
            [vec![factor.is_some().into()], words(&value["mean"]), matrix].concat()
        }
        number => vec![(number.as_f64().unwrap() as f32).to_bits()],
    }
}

fn geometry_cases() -> Vec<Vec<u32>> {
    let file = golden("gaussian");
    let pair = &["/in/p", "/in/q", "/in/t"][..];
    let step = &["/in/q", "/out/grad", "/out/hess", "/in/eta", "/in/a", "/in/M"][..];
    let mut cases = Vec::new();
    for (key, kind, parts) in [("pairs", kind::PAIR, pair), ("steps", kind::STEP, step)] {
        for case in file[key].as_array().unwrap() {
            let body = parts.iter().flat_map(|part| words(case.pointer(part).unwrap()));
            cases
                .push([kind, case["d"].as_u64().unwrap() as u32].into_iter().chain(body).collect());
        }
    }
    cases
}

/// Both golden files, then random and hostile inputs.
fn all_cases() -> Vec<Vec<u32>> {
    let mut cases = geometry_cases();
    cases.extend(crate::golden::cases().into_iter().map(|case| bound_case(case.inputs)));
    let runner = &mut TestRunner::new(seeded(1));
    for _ in 0..50 {
        let inputs = (valid_inputs(), wild_inputs()).new_tree(runner).unwrap().current();
        cases.extend([bound_case(inputs.0), bound_case(inputs.1)]);
    }
    for _ in 0..500 {
        let (any, usual, power) =
            (wild(), -12f32..12.0, -4f32..4.0).new_tree(runner).unwrap().current();
        cases.extend([any, usual].map(|x| vec![kind::SCALARS, x.to_bits(), power.to_bits()]));
    }
    cases.push(vec![kind::DRAWS, 7, 0, 20_000]);
    cases
}

fn assert_bits_equal_the_hosts(target: &str) {
    let cases = all_cases();
    let mut file = tempfile::tempfile().unwrap();
    let bytes: Vec<u8> = cases.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
    file.write_all(&bytes).and_then(|()| file.rewind()).unwrap();
    let output = cargo("run", "golden", target).stdin(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let mut chip = output.stdout.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    for case in &cases {
        let mut host = Vec::new();
        answer_all(&mut case.iter().copied(), &mut |word| host.push(word));
        let answer: Vec<u32> = chip.by_ref().take(host.len()).collect();
        assert_eq!(answer, host, "the case {case:08x?}");
        let is_geometry = matches!(case[0], kind::PAIR | kind::STEP);
        assert!(!is_geometry || host[0] != NO_NUMBER, "{case:08x?} has no answer");
    }
    assert_eq!(chip.next(), None);
}

#[test]
fn golden_cases_give_the_hosts_bits_on_a_cortex_m4f() {
    assert_bits_equal_the_hosts(WITH_FPU);
}

#[test]
#[ignore = "another core: tests/run delivery"]
fn golden_cases_give_the_hosts_bits_on_a_core_without_an_fpu() {
    assert_bits_equal_the_hosts(WITHOUT_FPU);
}

/// The golden program calls every scalar function and every bound.
#[test]
fn the_chip_takes_roots_in_hardware_with_no_f64_and_no_fused_multiply_add() {
    exits(0, &mut cargo("build", "golden", WITH_FPU));
    let image = root().join("target/chip").join(WITH_FPU).join("release/golden");
    let (code, _) = exits(0, Command::new("arm-none-eabi-objdump").arg("-dC").arg(image));
    assert!(code.contains("vsqrt.f32"));
    for stray in ["__aeabi_d", "__aeabi_f2d", "df3>", "df2>", ".f64", "\tvfm", "\tvfnm"] {
        assert_eq!(code.lines().find(|line| line.contains(stray)), None);
    }
}
