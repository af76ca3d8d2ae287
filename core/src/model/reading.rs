//! One row of sensor values.

use super::{MAX_INPUTS, MAX_STATES};

/// What the sensors said at one instant. A missing value is a flag: NaN is never stored.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Reading {
    pub(crate) ticks: u32,
    pub(crate) states: [f32; MAX_STATES],
    pub(crate) inputs: [f32; MAX_INPUTS],
    /// One bit for each state, then one for each input.
    pub(crate) present: u16,
}

impl Reading {
    /// A reading with no values yet, taken at `ticks` of a clock that may wrap.
    #[inline]
    pub fn at(ticks: u32) -> Self {
        Self { ticks, ..Self::default() }
    }

    /// Sets a state. A value that is not finite counts as missing.
    #[inline]
    pub fn with_state(mut self, index: usize, value: f32) -> Self {
        if let Some(slot) = self.states.get_mut(index) {
            store(slot, &mut self.present, index, value);
        }
        self
    }

    /// Sets a sensor of a [`System`](crate::system::System). Sensors take the places of the states.
    #[inline]
    pub fn with_sensor(self, index: usize, value: f32) -> Self {
        self.with_state(index, value)
    }

    /// Sets an input. A value that is not finite counts as missing.
    #[inline]
    pub fn with_input(mut self, index: usize, value: f32) -> Self {
        if let Some(slot) = self.inputs.get_mut(index) {
            store(slot, &mut self.present, MAX_STATES + index, value);
        }
        self
    }

    /// When it was taken.
    #[inline]
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// The value of a state, unless it is missing.
    #[inline]
    pub fn state(&self, index: usize) -> Option<f32> {
        self.states.get(index).copied().filter(|_| self.present >> index & 1 == 1)
    }

    /// The value of a sensor, unless it was not read.
    #[inline]
    pub fn sensor(&self, index: usize) -> Option<f32> {
        self.state(index)
    }

    /// The value of an input, unless it is missing.
    #[inline]
    pub fn input(&self, index: usize) -> Option<f32> {
        self.inputs.get(index).copied().filter(|_| self.present >> (MAX_STATES + index) & 1 == 1)
    }

    /// The bits of `present` that a reading of so many states and inputs sets when it is whole.
    pub(crate) fn whole(states: usize, inputs: usize) -> u16 {
        let ones = |count: usize| (1u16 << count) - 1;
        ones(states.min(MAX_STATES)) | ones(inputs.min(MAX_INPUTS)) << MAX_STATES
    }
}

#[inline]
fn store(slot: &mut f32, present: &mut u16, bit: usize, value: f32) {
    *slot = if value.is_finite() { value } else { 0.0 };
    *present = *present & !(1 << bit) | u16::from(value.is_finite()) << bit;
}
