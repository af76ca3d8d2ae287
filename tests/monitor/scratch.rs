//! Model files and logs of our own, in a temporary folder.

use std::fmt::Write;
use std::path::PathBuf;

use sdecert_core::random::Generator;
use serde_json::Value;

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// The heater's model, and so many rows of its log.
    pub fn heater(&self, rows: usize) -> (PathBuf, PathBuf) {
        (self.file("heater.toml", HEATER), self.file("heater.csv", heater_log(0..rows)))
    }
}

pub const HEATER: &str = r#"name = "heater"
[time]
column = "t"
period = 1.0
[inputs.P]
[states.T]
unit = "K"
drift = "gain*P - loss*T"
tolerance = 0.1
[parameters]
gain = {}
loss = {}
[forecast]
horizon = 2
reservoir = 128
audit = 64
"#;

/// Some rows of one long run with gain 0.5 and loss 0.02.
pub fn heater_log(rows: std::ops::Range<usize>) -> String {
    let (mut generator, mut temperature, mut log) = (Generator::new(5), 10.0, "t,P,T\n".to_owned());
    for t in 0..rows.end {
        let power = f64::from(generator.uniform());
        if t >= rows.start {
            writeln!(log, "{t},{power:.4},{temperature:.4}").unwrap();
        }
        temperature += 0.5 * power - 0.02 * temperature + 0.03 * f64::from(generator.normal());
    }
    log
}

/// Four states, each with eight parameters on eight inputs: the most that a device takes.
pub fn largest(scratch: &Scratch, rows: usize) -> (PathBuf, PathBuf) {
    let mut model = "[time]\ncolumn = \"t\"\nperiod = 1.0\n[forecast]\nhorizon = 1\nreservoir = 40\naudit = 8\n".to_owned();
    let drift = (0..8).map(|i| format!("p{i}*u{i}")).collect::<Vec<_>>().join(" + ");
    (0..8).for_each(|i| writeln!(model, "[inputs.u{i}]\n[parameters.p{i}]").unwrap());
    (0..4).for_each(|i| {
        writeln!(model, "[states.x{i}]\ndrift = \"{drift}\"\ntolerance = 1.0").unwrap()
    });
    let (mut generator, mut states) = (Generator::new(8), [0.0; 4]);
    let mut log = "t,u0,u1,u2,u3,u4,u5,u6,u7,x0,x1,x2,x3\n".to_owned();
    for t in 0..rows {
        let inputs: [f32; 8] = std::array::from_fn(|_| generator.normal());
        let cells: Vec<_> = inputs.iter().chain(&states).map(f32::to_string).collect();
        writeln!(log, "{t},{}", cells.join(",")).unwrap();
        for (i, state) in states.iter_mut().enumerate() {
            *state += inputs[i] - 2.0 * inputs[i + 4] + 0.3 * generator.normal();
        }
    }
    (scratch.file("largest.toml", model), scratch.file("largest.csv", log))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, within: f64) {
    assert!(
        (number(value) - expected).abs() <= within,
        "{value} is not within {within} of {expected}"
    );
}
