//! The model compiler: a TOML file becomes a [`Model`], and a model becomes a blob.
//!
//! `read` walks the file's tables and `parser` its expressions. `compile` then has `linear` split
//! each drift by parameter, `simplify` fold it into a typed `tree`, and `emit` write that out.
//! A file with `[filter]` also has a `system`, and its trees are its `equations`.

mod compile;
mod diagnostic;
mod emit;
mod equations;
mod expr;
mod file;
#[cfg(feature = "internals")]
pub mod fuzz;
mod lexer;
mod linear;
mod lookup;
mod parser;
mod prior;
mod read;
#[cfg(feature = "cli")]
mod rewrite;
mod rounding;
mod settings;
mod simplify;
mod system;
mod table;
pub mod tree;

use std::path::Path;

pub use compile::ForecastModel;
use diagnostic::{Diagnostic, Span};
pub use emit::constants::{Constants, title};
pub use equations::{Equation, Equations};
pub use expr::{Expr, Function, Signal, Values};
pub use lookup::Lookup;
pub use prior::Prior;
#[cfg(feature = "internals")]
pub use rounding::band_misses;
pub use rounding::{delta, round_down};
pub use settings::{ForecastSettings, LogSettings, MonitorSettings, ReconstructSettings, Time};
pub use system::{Sensor, System};

use crate::failure::{Failure, Result};
use crate::log;

/// A model file, read and checked. Time in its equations is in seconds.
#[derive(Debug, Clone)]
pub struct Model {
    /// What messages call the file.
    pub file: String,
    /// The file's whole text.
    pub source: String,
    pub name: String,
    pub time: Time,
    pub log: LogSettings,
    pub parameters: Vec<Parameter>,
    pub inputs: Vec<Input>,
    pub states: Vec<State>,
    /// The distinct lags of all drifts, in order of first use.
    pub lags: Vec<Lag>,
    /// Of a file with a `[filter]` table.
    pub system: Option<System>,
    pub forecast: Option<ForecastSettings>,
    pub monitor: MonitorSettings,
    pub reconstruct: Option<ReconstructSettings>,
}

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    pub unit: Option<String>,
    pub value: Option<f64>,
    /// Only in a filter model, and only if it is learned.
    pub prior: Option<Prior>,
    /// The keys that lead to it from the top of the file.
    home: Vec<String>,
    span: Span,
}

#[derive(Debug, Clone)]
pub struct Input {
    pub name: String,
    pub column: log::Column,
    /// The device takes a value less this.
    pub origin: f64,
    /// Whether an empty cell repeats the last value.
    pub holds: bool,
    /// Whether a filter joins its values by straight lines, or holds each until the next row.
    pub joined: bool,
    /// What `simulate` feeds in. It reads only the time.
    pub value: Option<Expr>,
    span: Span,
}

#[derive(Debug, Clone)]
pub struct State {
    pub name: String,
    pub column: log::Column,
    pub unit: Option<String>,
    /// The device takes a value less this.
    pub origin: f64,
    /// The turn of an angle or a counter.
    pub wrap: Option<f64>,
    pub drift: Expr,
    /// Never set for a state that is not measured.
    pub tolerance: Option<f64>,
    /// A filter model's own diffusions and noises are in its [`System`]; these two are their `value`s.
    pub diffusion: f64,
    /// The standard deviation of a reading.
    pub noise: Option<f64>,
    pub initial: Option<Initial>,
    pub measured: bool,
    span: Span,
}

/// What can be forecast: a measured state, or a sensor of a filter model.
#[derive(Debug, Clone)]
pub struct Measured {
    pub name: String,
    pub unit: Option<String>,
    pub origin: f64,
    pub wrap: Option<f64>,
    pub tolerance: Option<f64>,
    /// The file's table that holds it.
    pub table: &'static str,
}

/// The Gaussian law of a state at the start.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Initial {
    pub mean: f64,
    pub sd: f64,
}

/// A first-order low-pass filter of a signal.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lag {
    pub of: Signal,
    pub seconds: f64,
}

/// Reads a model file, and warns of what is allowed but hardly meant.
#[cfg(feature = "cli")]
pub fn load(path: &Path) -> Result<Model> {
    let model = open(path)?;
    model.warnings().for_each(crate::output::console::warn);
    Ok(model)
}

/// Reads a model file, and leaves its [`warnings`](Model::warnings) to the caller.
pub fn open(path: &Path) -> Result<Model> {
    parse(&path.display().to_string(), &file::read(path)?)
}

/// Reads the text of a model file. Messages call it `file`.
pub fn parse(file: &str, text: &str) -> Result<Model> {
    read::model(file, text).map_err(|error| Failure::Input(error.render(file, text)))
}

impl Model {
    /// The column and the origin of all that a log gives: the measured states, any other sensors,
    /// and the inputs.
    fn channels(&self) -> impl Iterator<Item = (&log::Column, f64)> {
        let states = self.states.iter().filter(|state| state.measured);
        let sensors = self.system.iter().flat_map(|system| &system.sensors);
        let sensors = sensors.filter(|sensor| sensor.state.is_none());
        (states.map(|state| (&state.column, state.origin)))
            .chain(sensors.map(|sensor| (&sensor.column, sensor.origin)))
            .chain(self.inputs.iter().map(|input| (&input.column, input.origin)))
    }

    /// The leading columns of the [`log_spec`](Self::log_spec): all but the inputs.
    pub fn measured(&self) -> Vec<Measured> {
        let state = |state: &State| Measured {
            name: state.name.clone(),
            unit: state.unit.clone(),
            origin: state.origin,
            wrap: state.wrap,
            tolerance: state.tolerance,
            table: "states",
        };
        let sensor = |sensor: &Sensor| Measured {
            name: sensor.name.clone(),
            unit: sensor.unit.clone(),
            origin: sensor.origin,
            wrap: sensor.wrap,
            tolerance: sensor.tolerance,
            table: if sensor.state.is_some() { "states" } else { "sensors" },
        };
        match &self.system {
            Some(system) => system.sensors.iter().map(sensor).collect(),
            None => self.states.iter().filter(|state| state.measured).map(state).collect(),
        }
    }

    /// One for each column of the [`log_spec`](Self::log_spec).
    pub fn origins(&self) -> Vec<f64> {
        self.channels().map(|(_, origin)| origin).collect()
    }

    /// What to read from a log.
    #[cfg(feature = "cli")]
    pub fn log_spec(&self) -> log::Spec {
        let LogSettings { missing, decimal, encoding, only } = self.log.clone();
        let readings = vec![log::Hold::Never; self.channels().count() - self.inputs.len()];
        let hold = |input: &Input| if input.holds { log::Hold::Yes } else { log::Hold::No };
        log::Spec {
            time: self.time.columns.clone(),
            period: self.time.period,
            unit: self.time.unit,
            format: self.time.format.clone(),
            missing,
            decimal,
            encoding,
            only,
            holds: readings.into_iter().chain(self.inputs.iter().map(hold)).collect(),
            columns: self.channels().map(|(column, _)| column.clone()).collect(),
        }
    }

    /// Whether there are lags of inputs, and all those inputs keep their values over a gap in the log.
    pub fn holds_lagged_inputs(&self) -> bool {
        let mut holds = self.lags.iter().filter_map(|lag| match lag.of {
            Signal::Input(input) => Some(self.inputs[input].holds),
            Signal::State(_) => None,
        });
        holds.clone().next().is_some() && holds.all(|holds| holds)
    }

    /// What is subtracted from a signal before it becomes an f32.
    pub fn origin(&self, signal: Signal) -> f64 {
        match signal {
            Signal::State(index) => self.states[index].origin,
            Signal::Input(index) => self.inputs[index].origin,
        }
    }

    /// The drifts, and a system's other equations.
    fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let others = self.system.iter().flat_map(System::expressions);
        self.states.iter().map(|state| &state.drift).chain(others)
    }

    /// What is allowed but hardly meant, each with its place.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unused = self.parameters.iter().enumerate().filter_map(|(index, parameter)| {
            let used = self.expressions().any(|expression| expression.has_parameter(index));
            let message = format!("no drift uses the parameter `{}`", parameter.name);
            (!used).then(|| Diagnostic::at(parameter.span, message, "use it or remove it"))
        });
        let leaks = self.inputs.iter().filter_map(|input| {
            let states = self.states.iter().filter(|state| state.tolerance.is_some());
            let sensors = self.system.iter().flat_map(|system| &system.sensors);
            let (name, _) = (states.map(|state| (&state.name, &state.column)))
                .chain(sensors.map(|sensor| (&sensor.name, &sensor.column)))
                .find(|(_, column)| **column == input.column)?;
            let message = format!("`{}` reads the same column as `{name}`", input.name);
            let help = "inputs are known throughout a window, so this one gives the answer away";
            Some(Diagnostic::at(input.span, message, help))
        });
        unused.chain(leaks).map(|warning| warning.render(&self.file, &self.source))
    }
}
