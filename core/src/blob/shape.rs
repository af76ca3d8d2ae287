//! What both parts of a blob start with: the period, and the signals that a drift may read.

use super::BlobError;
use super::cursor::Cursor;
use super::error::require;
use super::format::source::{INPUT, LAG_GAP, RATE, STATE};
use crate::model::{Lag, MAX_INPUTS, MAX_LAGS, MAX_STATES, Signal};

#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub period: f32,
    pub states: usize,
    pub inputs: usize,
    lags: [Lag; MAX_LAGS],
    lag_count: usize,
}

impl Shape {
    pub fn read(cursor: &mut Cursor) -> Result<Self, BlobError> {
        let period = cursor.positive("period")?;
        let [states, inputs, lag_count] = cursor.array()?.map(usize::from);
        require((1..=MAX_STATES).contains(&states), "states")?;
        require(inputs <= MAX_INPUTS, "inputs")?;
        require(lag_count <= MAX_LAGS, "lags")?;

        let lags = [Lag { of: Signal::State(0), seconds: 1.0 }; MAX_LAGS];
        let mut shape = Self { period, states, inputs, lags, lag_count };
        for index in 0..lag_count {
            let of = shape.signal(cursor.u8()?).ok_or(BlobError::Setting { name: "lags" })?;
            shape.lags[index] = Lag { of, seconds: cursor.positive("lags")? };
        }
        Ok(shape)
    }

    pub fn lags(&self) -> &[Lag] {
        &self.lags[..self.lag_count.min(MAX_LAGS)]
    }

    /// The state or input that `source` names, if the model has it.
    pub fn signal(&self, source: u8) -> Option<Signal> {
        let state = index(source, STATE, self.states).map(Signal::State);
        state.or(index(source, INPUT, self.inputs).map(Signal::Input))
    }

    /// Whether `source` names the rate of one of the model's inputs.
    pub fn has_rate(&self, source: u8) -> bool {
        index(source, RATE, self.inputs).is_some()
    }

    /// The lag whose gap `source` names, if the model has it.
    pub fn lag(&self, source: u8) -> Option<&Lag> {
        self.lags().get(usize::from(source.checked_sub(LAG_GAP)?))
    }
}

fn index(source: u8, first: u8, count: usize) -> Option<u8> {
    source.checked_sub(first).filter(|&index| usize::from(index) < count)
}
