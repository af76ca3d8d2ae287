//! The plant that the C programs run, and what they should print.

use std::fs;

use sdecert::internals::model;
use sdecert_core::blob::Blob;
use sdecert_core::random::Generator;
use sdecert_tests::root;

use crate::toolchain::{Bench, TARGETS};

pub const PLANT: &str = "tests/c_library/programs/plant.toml";
pub const HIDDEN: &str = "tests/c_library/programs/hidden/plant.toml";

/// Ticks, x, y and u of the plant, with missing values, a bad clock, and at last two faults.
pub fn rows() -> Vec<[f32; 4]> {
    let (mut noise, mut x, mut y, mut ticks) = (Generator::new(1), 0.0, 0.0, 0.0);
    let row = |row: u32| {
        let u = (row / 37 % 2) as f32;
        ticks += match row {
            700 => 500.0,
            800 => 0.0,
            _ => 100.0,
        };
        let read_x = if row.is_multiple_of(9) && row < 200 { f32::NAN } else { x };
        let read = [ticks, read_x, if row < 2700 { y } else { 5.0 }, u];
        let gain = if row < 2400 { 1.0 } else { 2.0 };
        (x, y) = (x + 0.1 * (gain * u - 0.5 * x), y + 0.05 * (x - y));
        (x, y) = (x + 0.02 * noise.normal(), y + 0.02 * noise.normal());
        read
    };
    (0..3000).map(row).collect()
}

pub fn blob(file: &str) -> Blob<Vec<u8>> {
    Blob::parse(model::load(&root().join(file)).unwrap().compile_all().unwrap()).unwrap()
}

/// The numbers that a program should print, line by line.
#[derive(Default)]
pub struct Transcript(Vec<Vec<f32>>);

impl Transcript {
    pub fn say(&mut self, parts: &[&[f32]]) {
        self.0.push(parts.concat());
    }

    /// Runs `program` on the rows, on both targets, and lets `then` look at the files it left.
    pub fn assert_printed_by(&self, model: &str, program: &str, then: impl Fn(&Bench)) {
        for target in TARGETS {
            let bench = Bench::new(&[model]);
            let bytes: Vec<_> =
                rows().as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
            fs::write(bench.file("rows.bin"), bytes).unwrap();
            let printed = bench.run(target, program);
            for (index, (line, expected)) in printed.lines().zip(&self.0).enumerate() {
                let found: Vec<f32> = line.split_whitespace().map(|x| x.parse().unwrap()).collect();
                assert_eq!(&found, expected, "line {index}, {target:?}");
            }
            assert_eq!(printed.lines().count(), self.0.len(), "{target:?}");
            then(&bench);
        }
    }
}

pub fn optional(number: Option<f32>) -> [f32; 2] {
    [number.is_some().into(), number.unwrap_or(0.0)]
}
