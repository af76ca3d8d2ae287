//! The shape of a model, and the settings of its forecasts and alarms.

use super::{Lag, MAX_PARAMETERS, MAX_STATES, Shape, Signal};
use crate::stored::extend_checksum;
use crate::system::{self, MAX_PHYSICAL, System};

/// One state of a regression, or one sensor of a filter model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct State {
    pub(crate) parameters: u8,
    pub(crate) tolerance: Option<f32>,
    pub(crate) wrap: Option<f32>,
}

impl State {
    /// A state whose drift has this many parameters. With none, it advances by Euler steps
    /// inside a forecast window; otherwise it is held at the window's start.
    pub const fn new(parameters: u8) -> Self {
        Self { parameters, tolerance: None, wrap: None }
    }

    /// Certifies forecasts of this state to within `±tolerance`, in its own unit.
    pub const fn within(self, tolerance: f32) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// For an angle or a counter that starts over after `wrap`, such as 360 or 65 536. Each step is
    /// taken the short way round, so it must be less than half of that. The drift sees readings as
    /// they came. A filter model uses [`System::sensor_wrap`] instead.
    pub const fn wrapping(self, wrap: f32) -> Self {
        Self { wrap: Some(wrap), ..self }
    }

    /// How many parameters its drift has.
    pub const fn parameters(&self) -> usize {
        self.parameters as usize
    }

    /// The size of its learner. A drift without parameters gets one that is idle, and a filter
    /// model with 9 to 12 gets one of 12.
    pub const fn dimension(&self) -> usize {
        match self.parameters() {
            0 => 1,
            few @ ..=MAX_PARAMETERS => few,
            _ => MAX_PHYSICAL,
        }
    }

    /// The largest forecast error that counts as a hit, if the state is certified.
    pub const fn tolerance(&self) -> Option<f32> {
        self.tolerance
    }
}

/// The shape of a model and its settings, built by a `const` chain and checked when first used.
///
/// ```
/// use sdecert_core::model::{Layout, Signal, State};
///
/// const CELL: Layout = Layout::new(1.0, 5) // a reading a second, forecasts 5 steps ahead
///     .with_state(State::new(2).within(0.005))
///     .with_inputs(1)
///     .with_lag(Signal::Input(0), 50.0)
///     .with_slots(256, 0);
/// assert_eq!(CELL.states().len(), 1);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Layout {
    states: [State; MAX_STATES],
    pub(crate) shape: Shape,
    pub(crate) horizon: u32,
    pub(crate) reservoir: u32,
    pub(crate) audit: u32,
    pub(crate) delta: f32,
    pub(crate) band_misses: (u16, u16),
    pub(crate) block: u32,
    pub(crate) run_length: u32,
    /// Cleared only where it is proved that no drift reads a state or its lag. One evaluation a step
    /// then serves both the window and the single step.
    pub(crate) reads_states: bool,
    /// Whether its states stand for the sensors of a filter model.
    pub(crate) has_sensors: bool,
    pub(crate) settings_in_fingerprint: Flipped,
}

/// A blob's fingerprint covers its settings too, and these are the bits that they flip. They are no
/// setting themselves, so a blob's layout equals the same one built by hand.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flipped(pub u32);

impl PartialEq for Flipped {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Layout {
    /// Readings `period` seconds apart, and forecasts `horizon` steps ahead.
    pub const fn new(period: f32, horizon: u32) -> Self {
        Self {
            states: [State::new(0); MAX_STATES],
            shape: Shape::new(period, 0, 0),
            horizon,
            reservoir: 1024,
            audit: 512,
            // The nearest f32 is above 0.05.
            delta: 0.05f32.next_down(),
            band_misses: (1, 10),
            block: 4,
            run_length: 10_000,
            reads_states: true,
            has_sensors: false,
            settings_in_fingerprint: Flipped(0),
        }
    }

    /// Adds the next state.
    pub const fn with_state(mut self, state: State) -> Self {
        if self.shape.states < MAX_STATES {
            self.states[self.shape.states] = state;
        }
        self.shape.states = self.shape.states.saturating_add(1);
        self
    }

    /// Adds the next sensor of a [`FilterModel`](crate::system::FilterModel). Its parameters are
    /// all of the model's but the noise levels.
    pub const fn with_sensor(self, sensor: State) -> Self {
        Self { has_sensors: true, ..self.with_state(sensor) }
    }

    /// Sets the number of inputs.
    pub const fn with_inputs(mut self, inputs: usize) -> Self {
        self.shape.inputs = inputs;
        self
    }

    /// Adds the next lag, with a time constant of `seconds`.
    pub const fn with_lag(mut self, of: Signal, seconds: f32) -> Self {
        self.shape.lags.push(Lag::new(of, seconds));
        self
    }

    /// Sets how many windows are sampled for the fit (1024) and for the audit (512, may be 0).
    /// A filter model has no audit.
    pub const fn with_slots(self, reservoir: u32, audit: u32) -> Self {
        Self { reservoir, audit, ..self }
    }

    /// Sets the chance (0.05) that any statement of any certificate of the device is false.
    pub const fn with_delta(self, delta: f32) -> Self {
        Self { delta, ..self }
    }

    /// Lets the live band and the promise miss a share α of `misses` windows `out_of` so many (1 of 10).
    pub const fn with_band(self, misses: u16, out_of: u16) -> Self {
        Self { band_misses: (misses, out_of), ..self }
    }

    /// Sets the windows in a block (4) of the `degraded` alarm, and the least mean number of
    /// blocks (10 000) between its false alarms.
    pub const fn with_alarm(self, block: u32, run_length: u32) -> Self {
        Self { block, run_length, ..self }
    }

    /// Declares that no drift reads a state or a state's lag. Only the compiler may say so: if it
    /// were false, a window would see its own answer.
    #[doc(hidden)]
    pub const fn with_drifts_of_inputs_only(self) -> Self {
        Self { reads_states: false, ..self }
    }

    #[doc(hidden)]
    pub const fn drifts_read_states(&self) -> bool {
        self.reads_states
    }

    /// Sets the bits that the settings flip in the fingerprint of the blob that this stands for.
    #[doc(hidden)]
    pub const fn with_settings_in_fingerprint(self, flipped: u32) -> Self {
        Self { settings_in_fingerprint: Flipped(flipped), ..self }
    }

    /// The states, in order.
    #[inline]
    pub const fn states(&self) -> &[State] {
        self.states
            .split_at(if self.shape.states < MAX_STATES { self.shape.states } else { MAX_STATES })
            .0
    }

    /// How many inputs there are.
    pub const fn inputs(&self) -> usize {
        self.shape.inputs
    }

    /// Whether it has one state, which is certified, has parameters and does not wrap.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        matches!(self.states(), [State { parameters: 1.., tolerance: Some(_), wrap: None }])
    }

    #[inline]
    pub(crate) fn wrap(&self, state: usize) -> Option<f32> {
        self.states[state % MAX_STATES].wrap
    }

    pub(crate) fn set_wrap(&mut self, state: usize, wrap: Option<f32>) {
        self.states[state % MAX_STATES].wrap = wrap;
    }

    #[inline]
    pub(crate) fn lags(&self) -> &[Lag] {
        self.shape.lags.as_slice()
    }

    /// Tells this layout from others in saved state. The order of its words is a stored format.
    /// After version 1 the tolerances, δ and the settings of the watch stand beside it.
    pub(crate) fn checksum(&self, version: u32) -> u32 {
        let mut checksum = 0;
        let mut add = |words: &[u32]| {
            words.iter().for_each(|word| checksum = extend_checksum(checksum, &word.to_le_bytes()));
        };
        add(&[self.shape.states as u32, self.shape.inputs as u32, self.shape.lags.len as u32]);
        for state in self.states() {
            let word = |tolerance: f32| if version == 1 { tolerance.to_bits() } else { 1 };
            add(&[state.parameters.into(), state.tolerance.map_or(0, word)]);
            add(state.wrap.map(f32::to_bits).as_slice());
        }
        for lag in self.lags() {
            let (kind, index) = match lag.of {
                Signal::State(index) => (0, index),
                Signal::Input(index) => (1, index),
            };
            add(&[kind, index.into(), lag.seconds.to_bits()]);
        }
        add(&[self.shape.period.to_bits(), self.horizon, self.reservoir, self.audit]);
        let ((misses, out_of), delta) = (self.band_misses, self.delta.to_bits());
        match version {
            1 => add(&[delta, misses.into(), out_of.into(), self.block, self.run_length]),
            _ => add(&[self.has_sensors.into()]),
        }
        checksum
    }

    /// The first thing in which it does not describe this system, if any.
    pub(crate) fn mismatch<const N: usize>(&self, of: &impl System<N>) -> Option<&'static str> {
        let physical = system::physical(of.parameters());
        let checks = [
            (self.has_sensors && self.shape.states == of.sensors(), "sensors"),
            (self.states().iter().all(|sensor| sensor.parameters() == physical), "parameters"),
            (self.shape.inputs == of.inputs().len(), "inputs"),
            (self.lags().is_empty(), "lags"),
            (self.states().iter().all(|sensor| sensor.wrap.is_none()), "wrap"),
            (self.shape.period == of.period(), "period"),
        ];
        checks.iter().find(|(holds, _)| !holds).map(|&(_, setting)| setting)
    }

    /// The first setting that is out of range, if any.
    #[inline]
    pub(crate) fn fault(&self) -> Option<&'static str> {
        self.check().err()
    }

    /// One test after another, which the compiler drops if the layout is a constant.
    #[inline]
    fn check(&self) -> Result<(), &'static str> {
        let require = |(holds, setting)| if holds { Ok(()) } else { Err(setting) };
        let positive = |x: f32| x.is_normal() && x > 0.0;
        let ([period, state_count, inputs, lags], states) = (self.shape.checks(), self.states());
        let (misses, out_of) = self.band_misses;
        require(state_count)?;
        let is_narrow = |state: &State| state.parameters() <= MAX_PARAMETERS;
        require((self.has_sensors || states.iter().all(is_narrow), "parameters"))?;
        require((states.iter().all(|state| state.tolerance.is_none_or(positive)), "tolerance"))?;
        require((states.iter().all(|state| state.wrap.is_none_or(positive)), "wrap"))?;
        require(inputs)?;
        require(lags)?;
        require(period)?;
        require((matches!(self.horizon, 1..=0x10_0000), "horizon"))?;
        require((matches!(self.reservoir, 8..=0x10_0000), "reservoir"))?;
        require((self.audit <= 0x10_0000, "audit"))?;
        require((positive(self.delta) && self.delta < 1.0, "confidence"))?;
        require((0 < misses && misses < out_of, "coverage"))?;
        require((matches!(self.block, 1..=0x1_0000), "block"))?;
        require((self.run_length >= 2, "run_length"))
    }
}
