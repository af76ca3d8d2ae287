//! Lets this repository's tests run a drift at a point of their choice. Not part of the API.

use crate::model::Point;

impl Point {
    #[doc(hidden)]
    pub fn from_parts(states: &[f32], inputs: &[f32], rates: &[f32], lag_gaps: &[f32]) -> Self {
        fn padded<const N: usize>(values: &[f32]) -> [f32; N] {
            core::array::from_fn(|index| values.get(index).copied().unwrap_or(0.0))
        }
        Self {
            states: padded(states),
            inputs: padded(inputs),
            rates: padded(rates),
            lag_gaps: padded(lag_gaps),
        }
    }
}
