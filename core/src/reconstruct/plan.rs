//! Everything about a window that is fixed before it is read.

use super::channel::{Channel, MAX_CHANNELS};
use super::error::{PathError, Result};
use super::memory::Sizes;
use super::schedule::Schedule;
use crate::linalg::all_finite;
use crate::model::{Lag, List, MAX_STATES, Shape, Signal};

const MAX_TEMPERINGS: usize = 8;

/// The family of laws over paths that is fitted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Method {
    /// Any linear-Gaussian chain. For a linear model it is the exact smoother.
    #[default]
    Riccati,
    /// The variational approximation of Archambeau et al. (2007): `dx = (b(t) − A(t) x) dt` plus
    /// the model's own noise. It cannot follow a sensor that is sharper than one step's noise.
    Vgpa,
}

/// The shape and settings of a window, built by a `const` chain and checked when first used.
///
/// None of it may depend on the readings that it will certify.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plan {
    pub(super) shape: Shape,
    pub(super) steps: u32,
    pub(super) wakes: u32,
    pub(super) audit: u32,
    pub(super) delta: f32,
    pub(super) schedule: Schedule,
    pub(super) method: Method,
    pub(super) radius: Option<f32>,
    pub(super) draws: u32,
    pub(super) pac_bayes: bool,
    pub(super) initial: Start,
    channels: List<Channel, MAX_CHANNELS>,
    tempering: List<f32, MAX_TEMPERINGS>,
}

/// The prior at a window's first instant: independent normal states.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Start {
    pub mean: [f32; MAX_STATES],
    pub deviation: [f32; MAX_STATES],
}

impl Plan {
    /// Windows of `steps` instants, `period` seconds apart, with `wakes` readings for the fit and
    /// as many for the audit. Add the states and the channels next.
    pub const fn new(period: f32, steps: u32, wakes: u32) -> Self {
        let plan = Self {
            shape: Shape::new(period, 0, 0),
            steps,
            wakes,
            audit: wakes,
            // The nearest f32 is above 0.05.
            delta: 0.05f32.next_down(),
            schedule: Schedule::Stratified,
            method: Method::Riccati,
            radius: None,
            draws: 1,
            pac_bayes: true,
            initial: Start { mean: [0.0; MAX_STATES], deviation: [0.0; MAX_STATES] },
            channels: List::empty(Channel::state(0, 1.0)),
            tempering: List::empty(1.0),
        };
        plan.with_tempering(&[1.0 / 32.0, 1.0 / 16.0, 0.125, 0.25, 0.5])
    }

    /// Adds the next state, with its prior at the start of the first window.
    pub const fn with_state(mut self, mean: f32, deviation: f32) -> Self {
        if self.shape.states < MAX_STATES {
            self.initial.mean[self.shape.states] = mean;
            self.initial.deviation[self.shape.states] = deviation;
        }
        self.shape.states = self.shape.states.saturating_add(1);
        self
    }

    /// Adds the next channel of a reading.
    pub const fn with_channel(mut self, channel: Channel) -> Self {
        self.channels.push(channel);
        self
    }

    /// Judges all channels together, by their Euclidean distance from the path, in place of their
    /// own tolerances.
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Sets the number of inputs.
    pub const fn with_inputs(mut self, inputs: usize) -> Self {
        self.shape.inputs = inputs;
        self
    }

    /// Adds the next lag, which must be of an input.
    pub const fn with_lag(mut self, of: Signal, seconds: f32) -> Self {
        self.shape.lags.push(Lag { of, seconds });
        self
    }

    /// Sets the number of readings for the fit and for the audit.
    ///
    /// With no audit, the mean path is certified through the fit's own readings, far more loosely.
    pub const fn with_wakes(self, wakes: u32, audit: u32) -> Self {
        Self { wakes, audit, ..self }
    }

    /// Sets the chance (0.05) that any statement about one window is false.
    pub const fn with_delta(self, delta: f32) -> Self {
        Self { delta, ..self }
    }

    /// Sets where the instants of the readings come from.
    pub const fn with_schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Sets the family of laws that is fitted.
    pub const fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets up to eight weights of the readings (1/32, 1/16 … 1/2) that are tried, besides 1, for
    /// the drawn path's certificate. Each costs a fit, and nothing in confidence. With time for
    /// two, take 1/16 and 1/4.
    pub const fn with_tempering(mut self, betas: &[f32]) -> Self {
        self.tempering = List::empty(1.0);
        let mut i = 0;
        while i < betas.len() {
            self.tempering.push(betas[i]);
            i += 1;
        }
        self
    }

    /// Makes the drawn path's certificate speak of `draws` independent paths, 1 to 64: an instant
    /// is a hit if one of them hits. That says nothing about any single one.
    pub const fn with_draws(self, draws: u32) -> Self {
        Self { draws, ..self }
    }

    /// Issues only the audit's certificate, from a single fit.
    ///
    /// That one still holds if the inputs or the signal depend on the fit's wakes, as when inputs
    /// are read only at those wakes.
    pub const fn hold_out_only(self) -> Self {
        Self { pac_bayes: false, ..self }
    }

    /// The instants in a window.
    pub const fn steps(&self) -> u32 {
        self.steps
    }

    /// The states of the model.
    pub const fn state_count(&self) -> usize {
        self.shape.states
    }

    /// The values in a reading.
    pub const fn channel_count(&self) -> usize {
        self.channels.len
    }

    /// The values in a row of inputs.
    pub const fn input_count(&self) -> usize {
        self.shape.inputs
    }

    /// The floats of memory that a window needs.
    pub const fn floats(&self) -> usize {
        self.sizes().floats()
    }

    pub(super) const fn sizes(&self) -> Sizes {
        Sizes {
            states: self.shape.states,
            steps: self.steps as usize,
            forcing: self.shape.inputs.saturating_add(self.shape.lags.len),
            channels: self.channels.len,
            wakes: self.wakes as usize,
            audit: self.audit as usize,
        }
    }

    pub(super) fn channels(&self) -> &[Channel] {
        self.channels.as_slice()
    }

    pub(super) fn lags(&self) -> &[Lag] {
        self.shape.lags.as_slice()
    }

    pub(super) fn tempering(&self) -> &[f32] {
        self.tempering.as_slice()
    }

    pub(super) fn check(&self) -> Result<()> {
        const MOST: u32 = 1 << 20;
        let positive = |x: f32| x.is_normal() && x > 0.0;
        // Variances and precisions must fit too.
        let scale = |x: f32| x > 0.0 && (x * x).is_normal();
        let judged = self.radius.is_some() || !self.channels.all(|c| c.tolerance.is_none());
        let Start { mean, deviation } = &self.initial;
        let [period, states, inputs, lags] = self.shape.checks();
        let checks = [
            period,
            ((2..=MOST).contains(&self.steps), "steps"),
            ((1..=MOST).contains(&self.wakes), "wakes"),
            (self.audit <= MOST, "audit"),
            (positive(self.delta) && self.delta < 1.0, "confidence"),
            states,
            (all_finite(mean) && deviation.iter().all(|&sd| sd == 0.0 || scale(sd)), "initial"),
            (
                self.channels.len > 0 && self.channels.all(|c| c.suits(self.shape.states)),
                "channels",
            ),
            (self.channels.all(|c| scale(c.noise)), "noise"),
            (judged && self.channels.all(|c| c.tolerance.is_none_or(positive)), "tolerance"),
            (self.radius.is_none_or(scale), "radius"),
            inputs,
            lags,
            (self.shape.lags_only_inputs(), "lags"),
            (self.tempering.all(|&beta| positive(beta)), "tempering"),
            ((1..=64).contains(&self.draws), "draws"),
        ];
        match checks.iter().find(|(holds, _)| !holds) {
            Some(&(_, name)) => Err(PathError::Setting { name }),
            None => Ok(()),
        }
    }
}
