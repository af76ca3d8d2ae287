//! The link, the device's loop, the chip's images, and files that appear whole.

mod atomic;
mod command;
mod cost;
mod faults;
mod frames;
mod image;
mod lines;
mod messages;
mod minimal;
mod qemu;
mod serial;

use std::path::PathBuf;

/// A pinned file of `tests/fixtures/link/`.
fn fixture(name: &str) -> PathBuf {
    sdecert_tests::root().join("tests/fixtures/link").join(name)
}

/// The bytes on each line of a fixture, up to any `#`.
fn hex_lines(name: &str) -> Vec<Vec<u8>> {
    let text = std::fs::read_to_string(fixture(name)).unwrap();
    let bytes = |line: &str| -> Vec<u8> {
        let pairs = line.split_whitespace().take_while(|&word| word != "#");
        pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
    };
    text.lines().map(bytes).filter(|line| !line.is_empty()).collect()
}
