//! The time and the inputs between two readings.

use super::mean::Inputs;
use crate::model::Reading;
use crate::stored::{Stored, stored};
use crate::system::{Between, MAX_INPUTS};

/// What is remembered of the last reading.
#[derive(Debug, Clone, Copy)]
pub struct Timeline {
    stamp: u32,
    /// Each input's last value, and one bit for each that has had any.
    pub inputs: Inputs,
    known: u32,
    /// Whether there has been a reading with every input known.
    started: bool,
    pub interrupted: bool,
}
stored!(Timeline { stamp, inputs, known, started, interrupted });

/// How long before a reading the last one came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Elapsed {
    /// An input has never had a value, so the reading is of no use.
    Waiting,
    /// It is the first of use.
    First,
    Ticks(u32),
    /// The stream was interrupted.
    Unknown,
    /// The clock stepped back.
    Negative,
}

/// One step of the integrator, with the inputs at its start, its middle and its end.
pub struct Substep {
    pub seconds: f32,
    pub inputs: [Inputs; 3],
}

impl Timeline {
    pub const NEW: Self = Self::ZERO;

    /// The ticks from the last reading to this one, if they are known.
    #[inline]
    pub fn until(&self, reading: &Reading) -> Option<u32> {
        let ticks = reading.ticks().wrapping_sub(self.stamp);
        (!self.interrupted && ticks.cast_signed() >= 0).then_some(ticks)
    }

    /// The timeline after `reading`, and the ticks until then, if time simply moves on.
    #[inline(always)]
    pub fn after(&self, reading: &Reading, inputs: usize) -> Option<(Self, u32)> {
        let ticks = self.until(reading).filter(|&ticks| ticks > 0 && self.started)?;
        let mut next = Self { stamp: reading.ticks(), ..*self };
        for (index, held) in next.inputs.iter_mut().enumerate().take(inputs) {
            *held = reading.input(index).unwrap_or(*held);
        }
        Some((next, ticks))
    }

    /// Moves on to `reading`. An input that it lacks keeps its last value.
    #[inline]
    pub fn arrive(&mut self, reading: &Reading, inputs: usize) -> Elapsed {
        for (index, held) in self.inputs.iter_mut().enumerate().take(inputs) {
            if let Some(value) = reading.input(index) {
                (*held, self.known) = (value, self.known | 1 << index);
            }
        }
        let ticks =
            reading.ticks().wrapping_sub(core::mem::replace(&mut self.stamp, reading.ticks()));
        let interrupted = core::mem::take(&mut self.interrupted);
        match ticks {
            _ if (self.known.trailing_ones() as usize) < inputs => Elapsed::Waiting,
            _ if !core::mem::replace(&mut self.started, true) => Elapsed::First,
            _ if interrupted => Elapsed::Unknown,
            _ if ticks.cast_signed() < 0 => Elapsed::Negative,
            _ => Elapsed::Ticks(ticks),
        }
    }
}

/// The stretch from one reading to the next.
pub struct Leg<'a> {
    pub from: &'a Inputs,
    pub to: &'a Inputs,
    pub between: &'a [Between],
    pub seconds: f32,
}

impl Leg<'_> {
    /// The `index`-th of `count` equal steps.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn substep(&self, index: u8, count: u8) -> Substep {
        let (index, count, mut inputs) = (f32::from(index), f32::from(count), [*self.from; 3]);
        for (i, between) in self.between.iter().enumerate().take(MAX_INPUTS) {
            if *between == Between::Linear {
                let rise = (self.to[i] - self.from[i]) / count;
                if index > 0.0 {
                    inputs[0][i] += index * rise;
                }
                (inputs[1][i], inputs[2][i]) = (inputs[0][i] + 0.5 * rise, inputs[0][i] + rise);
            }
        }
        Substep { seconds: self.seconds / count, inputs }
    }
}
