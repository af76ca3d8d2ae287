//! The firmware that a user would copy.

use std::path::Path;
use std::process::Command;

use crate::image::{assert_plain_f32_without_heap, build, inspect};

/// The lines that the image logs under QEMU, which skips the time that it sleeps.
fn run(image: &Path) -> Vec<String> {
    let mut qemu = Command::new("timeout");
    qemu.args([
        "--foreground",
        "120",
        "qemu-system-arm",
        "-M",
        "netduinoplus2",
        "-display",
        "none",
    ]);
    qemu.args(["-icount", "shift=0,sleep=off", "-semihosting-config", "enable=on,target=native"]);
    let output = qemu.arg("-kernel").arg(image).output().unwrap();

    let table = defmt_decoder::Table::parse(&std::fs::read(image).unwrap()).unwrap().unwrap();
    let mut decoder = table.new_stream_decoder();
    decoder.received(&output.stdout);
    let next_line = || Some(decoder.decode().ok()?.display_message().to_string());
    let lines: Vec<_> = std::iter::from_fn(next_line).collect();
    assert!(output.status.success(), "{}: {lines:#?}", output.status);
    lines
}

fn numbers(line: &str) -> Vec<f64> {
    line.split([' ', ':', ';', ',', '[', ']']).filter_map(|word| word.parse().ok()).collect()
}

/// Bytes of flash and of static RAM.
fn sizes(image: &Path) -> (f64, f64) {
    let [text, data, bss, ..] =
        numbers(&inspect("size", &[], image).replace(['\t', '\n'], " "))[..]
    else {
        panic!("`size` prints three sizes");
    };
    (text + data, data + bss)
}

/// One test, since both builds make the same file.
#[test]
fn it_certifies_survives_a_power_cut_and_raises_the_alarm_within_its_budgets() {
    let build =
        |features| build(&["-p", "sdecert-minimal", "--features", features], "sdecert-minimal");
    let log = run(&build("emulated"));
    let [blank, certificate, cut, restored, again, fault, alarms @ .., end] = &log[..] else {
        panic!("{log:#?}");
    };
    assert_eq!([blank, restored], ["found in flash: Nothing", "found in flash: State"]);
    assert_eq!(certificate, again, "the restored fit gives the same certificate");

    // The simulated oven's gain and inertia are 0.4 K/s, its loss 0.005/s, and its room at 20 °C.
    let [1.0, 2000.0, hit_rate, ref parameters @ ..] = numbers(certificate)[..] else {
        panic!("{certificate}");
    };
    assert!((0.8..1.0).contains(&hit_rate), "{certificate}");
    assert_eq!(parameters.len(), 4);
    for (fitted, truth) in parameters.iter().zip([0.4, 0.4, 0.005, 0.1]) {
        assert!((fitted / truth - 1.0).abs() < 0.25, "{certificate}");
    }

    assert!(fault.starts_with("the door comes ajar"), "an alarm before the fault: {log:#?}");
    let degraded = alarms.iter().find(|line| line.ends_with("Degraded")).expect("an alarm");
    assert!(numbers(degraded)[0] - numbers(fault)[0] <= 100.0, "{log:#?}");

    let board = build("");
    assert_plain_f32_without_heap(&board);
    let (flash, statics) = sizes(&board);
    let stack = numbers(cut)[0].max(numbers(end)[0]);
    println!("{}\nflash {flash}, statics {statics}, stack peak {stack}", log.join("\n"));
    assert!(flash <= 48.0 * 1024.0, "{flash} bytes of flash");
    assert!(statics + stack <= 12.0 * 1024.0, "{statics} + {stack} bytes of RAM");
}
