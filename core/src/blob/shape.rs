//! What both parts of a blob start with: the period, and the signals that a drift may read.

use super::BlobError;
use super::cursor::Cursor;
use super::error::require;
use super::format::source::{INPUT, LAG_GAP, RATE, STATE};
use crate::model::{Lag, MAX_INPUTS, MAX_LAGS, MAX_STATES, Shape, Signal};

impl Shape {
    pub(super) fn read(cursor: &mut Cursor) -> Result<Self, BlobError> {
        let period = cursor.positive("period")?;
        let [states, inputs, lag_count] = cursor.array()?.map(usize::from);
        require((1..=MAX_STATES).contains(&states), "states")?;
        require(inputs <= MAX_INPUTS, "inputs")?;
        require(lag_count <= MAX_LAGS, "lags")?;

        let mut shape = Self::new(period, states, inputs);
        for _ in 0..lag_count {
            let of = shape.signal(cursor.u8()?).ok_or(BlobError::Setting { name: "lags" })?;
            shape.lags.push(Lag::new(of, cursor.positive("lags")?));
        }
        Ok(shape)
    }

    /// The state or input that `source` names, if the model has it.
    pub(super) fn signal(&self, source: u8) -> Option<Signal> {
        let state = index(source, STATE, self.states).map(Signal::State);
        state.or(index(source, INPUT, self.inputs).map(Signal::Input))
    }

    /// Whether `source` names the rate of one of the model's inputs.
    pub(super) fn has_rate(&self, source: u8) -> bool {
        index(source, RATE, self.inputs).is_some()
    }

    /// The lag whose gap `source` names, if the model has it.
    pub(super) fn lag(&self, source: u8) -> Option<&Lag> {
        self.lags.as_slice().get(usize::from(source.checked_sub(LAG_GAP)?))
    }
}

fn index(source: u8, first: u8, count: usize) -> Option<u8> {
    source.checked_sub(first).filter(|&index| usize::from(index) < count)
}
