//! Inputs and lags: what a drift reads besides the states.

use super::error::{SdeError, require};
use crate::linalg::all_finite;
use crate::math;
use crate::model::{Lag, MAX_INPUTS};

/// All the inputs, of which the first are `given` and the rest 0.
pub(super) fn checked_inputs(given: &[f32]) -> Result<[f32; MAX_INPUTS], SdeError> {
    require(given.len() <= MAX_INPUTS && all_finite(given), "inputs")?;
    let mut inputs = [0.0; MAX_INPUTS];
    inputs[..given.len()].copy_from_slice(given);
    Ok(inputs)
}

/// `lag(x) − x`, after `x` has moved by `change` in `dt` seconds.
pub(crate) fn lag_gap_after(lag: &Lag, gap: f32, change: f32, dt: f32) -> f32 {
    let next = math::exp(-dt / lag.seconds) * (gap - change);
    // A gap that has died away would otherwise linger among the slow subnormal numbers.
    if next.is_normal() { next } else { 0.0 }
}
