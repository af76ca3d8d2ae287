//! What this suite's tests share.

use std::path::PathBuf;
use std::process::Command;

use nalgebra::{DMatrix, DVector};
pub use sdecert::reference::path::Drift;
use sdecert::reference::path::{Law, Prior};
use sdecert_core::reconstruct::{Path, Plan, Purpose, Window};
use sdecert_core::sde::Sde;
use sdecert_tests::{exits, sdecert};
use serde_json::Value;

/// Each is an instant and its channels.
pub type Readings = Vec<(usize, Vec<Option<f64>>)>;

pub fn open<S: Sde<D>, const D: usize>(sde: S, plan: Plan, seed: u64) -> Window<S, Vec<f32>> {
    // Nothing may depend on what the memory held.
    Window::new(sde, plan, vec![f32::NAN; plan.floats()], seed).unwrap()
}

pub fn supply<S>(window: &mut Window<S, Vec<f32>>, readings: &Readings) {
    for (step, values) in readings {
        let values: Vec<_> = values.iter().map(|value| value.map(|y| y as f32)).collect();
        window.supply(Purpose::Fit, *step as u32, &values).unwrap();
    }
}

pub fn answer<S>(
    window: &mut Window<S, Vec<f32>>,
    mut sensor: impl FnMut(u32) -> Vec<Option<f32>>,
) {
    while let Some(step) = window.next_wake() {
        window.record(&sensor(step)).unwrap();
    }
}

/// The law that the device's messages define, evaluated in f64.
pub fn exact_law<S>(path: &Path<S>, prior: &Prior, narrow: bool) -> Law {
    let widen = |message: &[f32]| message.iter().map(|&x| f64::from(x)).collect();
    let messages: Vec<_> = (0..).map_while(|step| path.message(step)).map(widen).collect();
    prior.tilted(&messages, narrow).unwrap()
}

pub fn lorenz(_: usize, x: &[f64], f: &mut [f64]) {
    let [x, y, z] = [x[0], x[1], x[2]];
    f.copy_from_slice(&[10.0 * (y - x), 28.0 * x - y - x * z, x * y - 8.0 * z / 3.0]);
}

pub fn double_well(_: usize, x: &[f64], f: &mut [f64]) {
    f[0] = 4.0 * x[0] * (1.0 - x[0] * x[0]);
}

pub fn pendulum(_: usize, x: &[f64], f: &mut [f64]) {
    f.copy_from_slice(&[x[1], -9.81 * x[0].sin() - 0.5 * x[1]]);
}

#[track_caller]
pub fn assert_close(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not an array"))
}

pub fn numbers(value: &Value) -> Vec<f64> {
    items(value).iter().map(number).collect()
}

pub fn vector(value: &Value) -> DVector<f64> {
    numbers(value).into()
}

pub fn matrix(value: &Value) -> DMatrix<f64> {
    let size = items(value).len();
    DMatrix::from_fn(size, size, |i, j| number(&value[i][j]))
}

/// The mean over a result's windows of the figure at a JSON pointer.
pub fn mean_of(result: &Value, pointer: &str) -> f64 {
    let windows = items(&result["windows"]);
    let figures = windows.iter().map(|window| number(window.pointer(pointer).unwrap()));
    figures.sum::<f64>() / windows.len() as f64
}

/// A linear model with a hidden state, an input, its rate and lag, and the time.
pub const HEATER: &str = r#"name = "heater"
[time]
column = "t"
period = 0.5
[parameters]
gain = { value = 0.4 }
[inputs.power]
value = "1 + sin(t/7)"
[states.core]
drift = "gain*lag(power, 3) + 0.1*rate(power) - 0.2*(core - case)"
diffusion = 0.02
initial = { mean = 22.0, sd = 1.0 }
measured = false
[states.case]
unit = "K"
drift = "0.2*(core - case) - 0.1*(case - 20 - 2*sin(t/11))"
diffusion = 0.02
noise = 0.05
initial = { mean = 21.0, sd = 1.0 }
tolerance = 0.3
[reconstruct]
steps = 200
wakes = 30
"#;

/// A slow drift about a level, which is quick to fit.
pub const LEVEL: &str = r#"name = "level"
[time]
column = "t"
period = 1.0
[states.x]
drift = "-0.02*x"
diffusion = 0.05
noise = 0.05
initial = { mean = 0.0, sd = 0.3 }
tolerance = 0.4
[reconstruct]
steps = 100
wakes = 20
"#;

/// A folder with a model file and a log.
pub struct Scene(tempfile::TempDir);

impl Scene {
    pub fn new(model: &str) -> Self {
        let scene = Self(tempfile::tempdir().unwrap());
        scene.write("model.toml", model);
        scene
    }

    pub fn simulated(model: &str, rows: u32) -> Self {
        let scene = Self::new(model);
        exits(0, scene.simulate(rows).args(["--out", "log.csv"]));
        scene
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Keeps the header, and what `edit` makes of each row and its index.
    pub fn edit_log(&self, mut edit: impl FnMut(usize, &str) -> Option<String>) {
        let log = self.read("log.csv");
        let (header, rows) = log.split_once('\n').unwrap();
        let rows = rows.lines().enumerate().filter_map(|(index, row)| edit(index, row));
        self.write("log.csv", &format!("{header}\n{}\n", rows.collect::<Vec<_>>().join("\n")));
    }

    pub fn run(&self, arguments: &[&str]) -> Command {
        let mut command = sdecert!();
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn simulate(&self, rows: u32) -> Command {
        self.run(&["simulate", "model.toml", "--seed", "1", "--steps", &rows.to_string()])
    }

    pub fn reconstruct(&self) -> Command {
        self.run(&["reconstruct", "model.toml", "log.csv", "--seed", "1"])
    }

    /// Returns what `verify` printed; it must end with `status`.
    #[track_caller]
    pub fn verify(&self, status: i32, result: &Value) -> String {
        self.write("result.json", &result.to_string());
        let (out, err) = exits(status, &mut self.run(&["verify", "result.json"]));
        out + &err
    }
}

pub fn lorenz_model() -> String {
    std::fs::read_to_string(sdecert_tests::model("lorenz")).unwrap()
}

/// The columns of a CSV file of numbers.
pub fn columns(text: &str) -> Vec<Vec<f64>> {
    let cells = |row: &str| row.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    let rows: Vec<_> = text.lines().skip(1).map(cells).collect();
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}
