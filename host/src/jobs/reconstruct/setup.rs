//! A model, and what can be certified with it.

use sdecert_core::blob::{Blob, Dynamics};
use sdecert_core::reconstruct::Plan;
use sdecert_core::sde::MAX_EXACT_DEGREE;
use sdecert_firmware::jobs::reconstruct::{Settings, Supplied};

use super::result::{Family, Instants};
use crate::failure::{Failure, Result};
use crate::model::{Model, ReconstructSettings, State};
use crate::reference::path::Tolerance;

pub struct Setup<'m> {
    pub model: &'m Model,
    pub windows: ReconstructSettings,
    pub family: Family,
    pub instants: Instants,
    pub parameters: Vec<f64>,
    pub blob: Vec<u8>,
    pub dynamics: Dynamics<Vec<u8>>,
    /// The indices of the measured states.
    pub channels: Vec<usize>,
    pub tolerance: Tolerance,
}

impl<'m> Setup<'m> {
    pub fn new(model: &'m Model, family: Family, instants: Instants) -> Result<Self> {
        let blob = model.compile_reconstruction()?;
        let dynamics = Blob::parse(blob.clone()).and_then(Blob::dynamics);
        let dynamics = dynamics.map_err(|error| mistake(model, error))?;
        let windows =
            model.reconstruct.ok_or_else(|| mistake(model, "add a [reconstruct] table"))?;
        for (state, compiled) in model.states.iter().zip(dynamics.states()) {
            if compiled.diffusion == 0.0 && !matches!(compiled.degree, Some(0 | 1)) {
                let what = format!(
                    "the drift of `{}` is not linear in the states, so no Gaussian path can \
                     follow it exactly; give the state a `diffusion` above 0",
                    state.name
                );
                return Err(mistake(model, what));
            }
        }
        let channels: Vec<_> =
            (0..model.states.len()).filter(|&i| model.states[i].measured).collect();
        let tolerance = match windows.radius {
            Some(radius) => Tolerance::Ball(radius),
            None => {
                Tolerance::Channels(channels.iter().map(|&i| model.states[i].tolerance).collect())
            }
        };
        let parameters = model.parameters.iter().map(|p| p.value.unwrap_or(f64::NAN)).collect();
        Ok(Self {
            model,
            windows,
            family,
            instants,
            parameters,
            blob,
            dynamics,
            channels,
            tolerance,
        })
    }

    pub fn measured(&self) -> impl Iterator<Item = &'m State> {
        self.channels.iter().map(|&index| &self.model.states[index])
    }

    /// The tolerance that bounds a channel's error, if any does.
    pub fn limit(&self, state: &State) -> Option<f64> {
        self.windows.radius.or(state.tolerance)
    }

    /// Why the fit's own readings certify nothing, if so.
    pub fn no_pac_bayes(&self) -> Option<String> {
        let mut states = self.model.states.iter().zip(self.dynamics.states());
        let inexact = states.find(|(_, state)| state.degree.is_none_or(|d| d > MAX_EXACT_DEGREE));
        if let Some((state, _)) = inexact {
            Some(format!(
                "the drift of {} is not a polynomial of degree {MAX_EXACT_DEGREE} or less in the \
                 states, so the KL is not exact",
                state.name
            ))
        } else if self.instants != Instants::Drawn && !self.model.inputs.is_empty() {
            Some("the inputs were read only at the wakes, so the model depends on them".to_owned())
        } else {
            None
        }
    }

    /// Whether half of a sparse log's rows are held out, since nothing else would certify it.
    pub fn splits(&self) -> bool {
        self.instants == Instants::LoggedAtRandom && self.no_pac_bayes().is_some()
    }

    /// With room for this many of a sparse log's rows in a window.
    pub fn settings(&self, room: u32) -> Settings {
        let supplied = Supplied {
            at_random: self.instants == Instants::LoggedAtRandom,
            wakes: room,
            audit: if self.splits() { room } else { 0 },
        };
        Settings {
            vgpa: self.family == Family::Vgpa,
            hold_out_only: self.no_pac_bayes().is_some(),
            supplied: (self.instants != Instants::Drawn).then_some(supplied),
        }
    }

    pub fn plan(&self, room: u32) -> Result<Plan> {
        self.settings(room).plan(&self.dynamics).map_err(|error| mistake(self.model, error))
    }

    /// The instants of work that a chip gets through in a few seconds. The shipped image takes
    /// two or three times this estimate; `tests/link/cost.rs` holds it to a budget.
    pub fn slice(&self) -> u32 {
        const INSTRUCTIONS: usize = 12_000_000;
        let states = self.dynamics.states();
        let points = |degree: Option<u8>| match degree {
            Some(degree @ ..=MAX_EXACT_DEGREE) => usize::from(degree) + 1,
            _ => 3,
        };
        let drifts: usize = states.iter().map(|s| points(s.degree).pow(states.len() as u32)).sum();
        let per_instant = 6000 + drifts * (200 + 8 * self.blob.len() / states.len());
        (INSTRUCTIONS / per_instant).max(1) as u32
    }

    /// The most rows of a sparse log that a window can hold in `arena` floats, or why the window
    /// itself does not fit.
    pub fn room(&self, arena: usize) -> Result<u32> {
        let plan = self.plan(1)?;
        let (steps, needed) = (plan.steps() as usize, plan.floats());
        if needed <= arena {
            let per_row = self.plan(2)?.floats() - needed;
            return Ok(1 + (arena - needed).checked_div(per_row).unwrap_or(0).min(1 << 19) as u32);
        }
        let per_step = plan.with_wakes(0, 0).floats() / steps;
        let per_wake = plan.with_wakes(1, 0).floats() - per_step * steps;
        let wakes = match self.instants {
            Instants::Drawn => self.windows.wakes + self.windows.audit,
            _ => self.windows.wakes,
        };
        let help = match arena.saturating_sub(wakes as usize * per_wake) / per_step {
            most @ 2.. => format!("set `steps = {most}` or fewer"),
            _ => "ask for fewer `wakes` and `audit` wakes".to_owned(),
        };
        let what = format!(
            "a window of {steps} steps needs {needed} floats, and the device has {arena}; {help} \
             under [reconstruct]"
        );
        Err(mistake(self.model, what))
    }
}

pub fn mistake(model: &Model, what: impl std::fmt::Display) -> Failure {
    Failure::input(format!("{}: {what}", model.file))
}
