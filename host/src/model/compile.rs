//! Compiles a model for one job, or says what that job lacks.

use sdecert_core::model::{MAX_PARAMETERS, MAX_STATES};

use super::diagnostic::{Checked, Diagnostic};
use super::emit::blob::{Part, seal};
use super::expr::{Expr, Kind, Signal};
use super::linear::{self, LinearDrift};
use super::simplify::{Scope, simplify};
use super::tree::{Node, Tree};
use super::{Equations, ForecastSettings, Model, ReconstructSettings, State};
use crate::failure::{Failure, Result};

const TOLERANCE_HELP: &str = "add the largest error that is a hit, as tolerance = 0.5";

/// A model compiled for certifying and watching.
#[derive(Debug, Clone)]
pub struct ForecastModel {
    pub blob: Vec<u8>,
    /// One for each state of a regression.
    pub drifts: Vec<LinearDrift>,
}

impl Model {
    pub fn compile_forecast(&self) -> Result<ForecastModel> {
        self.explained(|| {
            if let Some(system) = &self.system {
                self.forecast_settings()?;
                if system.sensors.iter().all(|sensor| sensor.tolerance.is_none()) {
                    let message = "certifying needs a sensor with a `tolerance`";
                    return Err(Diagnostic::at(system.sensors[0].span, message, TOLERANCE_HELP));
                }
                let blob = seal(Part::default(), Part::default(), self.system_part()?)?;
                return Ok(ForecastModel { blob, drifts: Vec::new() });
            }
            let (part, drifts) = self.forecast_part()?;
            Ok(ForecastModel { blob: seal(part, Part::default(), Part::default())?, drifts })
        })
    }

    /// A blob of the dynamics or of the system alone. Every input is then known to have a `value`.
    pub fn compile_simulation(&self) -> Result<Vec<u8>> {
        self.explained(|| {
            let (dynamics, system) = match self.system {
                None => (self.dynamics_part(None)?, Part::default()),
                Some(_) => (Part::default(), self.system_part()?),
            };
            if let Some(input) = self.inputs.iter().find(|input| input.value.is_none()) {
                let message = format!("simulating needs a `value` for the input `{}`", input.name);
                let help = "add an expression in `t`, such as value = \"sin(t/10)\"";
                return Err(Diagnostic::at(input.span, message, help));
            }
            seal(Part::default(), dynamics, system)
        })
    }

    pub fn compile_reconstruction(&self) -> Result<Vec<u8>> {
        self.explained(|| seal(Part::default(), self.reconstruction_part()?, Part::default()))
    }

    /// One blob for every job whose table the file has.
    pub fn compile_all(&self) -> Result<Vec<u8>> {
        self.explained(|| {
            if self.forecast.is_none() && self.reconstruct.is_none() && self.system.is_none() {
                let help = "add [forecast] to certify and watch, or [reconstruct] to fit paths";
                return Err(Diagnostic::in_file("the model names no job for the device", help));
            }
            let regression = self.forecast.filter(|_| self.system.is_none());
            let forecast = regression.map(|_| self.forecast_part()).transpose()?;
            let system = self.system.as_ref().map(|_| self.system_part()).transpose()?;
            let dynamics = self.reconstruct.map(|_| self.reconstruction_part()).transpose()?;
            seal(
                forecast.unwrap_or_default().0,
                dynamics.unwrap_or_default(),
                system.unwrap_or_default(),
            )
        })
    }

    pub(super) fn explained<T>(&self, compile: impl FnOnce() -> Checked<T>) -> Result<T> {
        compile().map_err(|error| Failure::Input(error.render(&self.file, &self.source)))
    }

    fn system_part(&self) -> Checked<Part> {
        Part::system(&Equations::new(self, "filtering")?)
    }

    fn forecast_settings(&self) -> Checked<&ForecastSettings> {
        self.forecast.as_ref().ok_or_else(|| {
            let help = "add it, with the steps that a forecast spans: horizon = 5";
            Diagnostic::in_file("certifying needs a [forecast] table", help)
        })
    }

    fn forecast_part(&self) -> Checked<(Part, Vec<LinearDrift>)> {
        let settings = self.forecast_settings()?;
        if let Some(state) = self.states.iter().find(|state| !state.measured) {
            let message =
                format!("certifying needs a reading of every state, and of `{}`", state.name);
            let help = "let a lag(x, seconds) of what drives it stand for a hidden state";
            return Err(self.or_filter(Diagnostic::at(state.span, message, help)));
        }
        if self.states.iter().all(|state| state.tolerance.is_none()) {
            return Err(self.no_tolerance("certifying", ""));
        }
        if let Some(time) = self.find_in_drifts(|kind| matches!(kind, Kind::Time)) {
            let help = "log what depends on the time as an input";
            return Err(Diagnostic::at(time.span, "a drift to be certified cannot use `t`", help));
        }

        let mut part = Part::forecast(self, settings);
        let mut drifts = Vec::new();
        for state in &self.states {
            let drift = linear::split(&state.drift, self).map_err(|error| self.or_filter(error))?;
            let count = drift.parameters.len();
            if count > MAX_PARAMETERS {
                let message =
                    format!("this drift has {count} parameters; the most is {MAX_PARAMETERS}");
                return Err(Diagnostic::at(state.drift.span, message, "move some to [constants]"));
            }
            let (features, offset) = self.simplified(&drift)?;
            part.add_forecast_state(state, &features, &offset)?;
            drifts.push(drift);
        }
        part.add_wraps(&self.states);
        Ok((part, drifts))
    }

    /// The features and the offset of a regression's drift.
    pub(super) fn simplified(&self, drift: &LinearDrift) -> Checked<(Vec<Tree>, Tree)> {
        let scope = Scope { model: self, parameters: Vec::new() };
        let features = drift.features.iter().map(|feature| simplify(feature, &scope));
        Ok((features.collect::<Checked<_>>()?, simplify(&drift.offset, &scope)?))
    }

    fn reconstruction_part(&self) -> Checked<Part> {
        self.check_reconstructible()?;
        let windows = self.reconstruct.as_ref().ok_or_else(|| {
            let help = "add it, with the instants in a window (`steps`) and the fit's `wakes`";
            Diagnostic::in_file("reconstructing needs a [reconstruct] table", help)
        })?;
        let part = self.dynamics_part(Some(windows))?;
        let lagged_state = |kind: &Kind| matches!(kind, Kind::Lag { of: Signal::State(_), .. });
        if let Some(lag) = self.find_in_drifts(lagged_state) {
            let help = "add a state z with `measured = false` and the drift (x - z)/seconds";
            return Err(Diagnostic::at(lag.span, "reconstructing allows no lag of a state", help));
        }
        self.states.iter().try_for_each(has_a_prior_and_noise)?;
        if !self.states.iter().any(|state| state.measured) {
            let message = "reconstructing needs a measured state";
            return Err(Diagnostic::at(
                self.states[0].span,
                message,
                "remove a `measured = false`",
            ));
        }
        if windows.radius.is_none() && self.states.iter().all(|state| state.tolerance.is_none()) {
            return Err(self.no_tolerance("reconstructing", ", or a `radius` to [reconstruct]"));
        }
        Ok(part)
    }

    /// Names the limit of `reconstruct` that a filter model passes.
    fn check_reconstructible(&self) -> Checked<()> {
        let Some(system) = &self.system else { return Ok(()) };
        let sensor = system.sensors.iter().find(|sensor| sensor.state.is_none());
        let table = self.find_in_drifts(|kind| matches!(kind, Kind::Lookup(..)));
        let mut noises =
            system.diffusions.iter().chain(system.sensors.iter().map(|sensor| &sensor.noise));
        let varying = noises.find(|noise| matches!(noise.kind, Kind::Binary(..)));
        let limits = [
            (
                self.states.get(MAX_STATES).map(|state| state.span),
                format!("at most {MAX_STATES} states"),
            ),
            (sensor.map(|sensor| sensor.span), "only sensors that are measured states".to_owned()),
            (table.map(|table| table.span), "no tables".to_owned()),
            (varying.map(|noise| noise.span), "only constant noise, with no `times`".to_owned()),
        ];
        let Some((span, limit)) = limits.into_iter().find_map(|(span, limit)| Some((span?, limit)))
        else {
            return Ok(());
        };
        Err(Diagnostic::at(
            span,
            format!("reconstructing takes {limit}"),
            "`filter` estimates this model's states",
        ))
    }

    fn dynamics_part(&self, windows: Option<&ReconstructSettings>) -> Checked<Part> {
        let mut values = Vec::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let used = || self.expressions().any(|expression| expression.has_parameter(index));
            if parameter.value.is_none() && used() {
                let name = &parameter.name;
                let message = format!("simulating and reconstructing need a `value` for `{name}`");
                let help = match self.system {
                    None => format!("write {name} = {{ value = 1.0 }}; `certify` can estimate it"),
                    Some(_) => "`fit --out FILE` writes every value".to_owned(),
                };
                return Err(Diagnostic::at(parameter.span, message, help));
            }
            values.push(Node::constant(parameter.value.unwrap_or(f64::NAN)));
        }
        let mut part = Part::dynamics(self, windows);
        let scope = Scope { model: self, parameters: values };
        for state in &self.states {
            part.add_dynamics_state(state, &simplify(&state.drift, &scope)?)?;
        }
        Ok(part)
    }

    /// Adds the other way out of a regression's limits.
    fn or_filter(&self, error: Diagnostic) -> Diagnostic {
        error.or(&format!("keep the model as it is, and {}", self.filter_keys()))
    }

    fn find_in_drifts(&self, wanted: fn(&Kind) -> bool) -> Option<&Expr> {
        self.states.iter().find_map(|state| state.drift.find(&wanted))
    }

    fn no_tolerance(&self, job: &str, alternative: &str) -> Diagnostic {
        let state = self.states.iter().find(|state| state.measured).unwrap_or(&self.states[0]);
        let help = format!("{TOLERANCE_HELP}{alternative}");
        Diagnostic::at(state.span, format!("{job} needs a state with a `tolerance`"), help)
    }
}

fn has_a_prior_and_noise(state: &State) -> Checked<()> {
    let (key, help) = if state.measured && state.noise.is_none_or(|noise| noise == 0.0) {
        ("a `noise` above 0", "give the standard deviation of one reading, as noise = 0.1")
    } else if state.initial.is_none() {
        ("an `initial`", "say where it may start, as initial = { mean = 0.0, sd = 1.0 }")
    } else {
        return Ok(());
    };
    Err(Diagnostic::at(
        state.span,
        format!("reconstructing needs {key} for `{}`", state.name),
        help,
    ))
}
