//! The device agrees with the f64 reference.

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use super::super::Stream;
use crate::model::Model;
use crate::reference::windows::Windows;

/// Of a tolerance, or of a deviation.
pub const AGREEMENT: f64 = 0.05;
/// Of the terms of a forecast, or of a correction. A glitch makes those far larger than the above.
pub const ROUNDING: f64 = 1e-4;

impl Stream {
    /// Checks that the device's `f32` code follows the file's equations as `f64` evaluates them, at
    /// the parameters of the simulation.
    ///
    /// A regression's error in each window must agree to a twentieth of the tolerance, plus 10⁻⁴ of
    /// the forecast's terms.
    ///
    /// A filter's states and innovations, and their deviations, must agree after each reading to a
    /// twentieth of the deviation. That widens by 10⁻⁴ of the last move, and by 10⁻⁶ of all moves
    /// and of a state's size. It must restart only where the reference does. Learning is not compared.
    ///
    /// At a corner of a table or of `max`, either slope is right. So two more `f64` filters lean to
    /// either side. A reading at which they part, or diverge, is not compared, and all three go on
    /// from the device's estimate. These limits are margins, and carry no probability. A regression
    /// has no such guard: it fails if rounding takes a reading across the jump of a `sign`.
    ///
    /// # Errors
    /// At the first reading where they differ. The usual cure is an `origin` for a large value.
    /// A stream is *rejected* if it has no window, or if a filter is compared at no more than half
    /// of its readings.
    pub fn check_reference(&self) -> TestCaseResult {
        compare(self, &self.model)
    }
}

fn compare(stream: &Stream, on_device: &Model) -> TestCaseResult {
    match on_device.system {
        None => regression(stream, on_device),
        Some(_) => super::filter::compare(stream, on_device),
    }
}

fn regression(stream: &Stream, on_device: &Model) -> TestCaseResult {
    let (model, compiled) = (&*stream.model, stream.model.compile_forecast()?);
    let mut exact = Windows::new(model, compiled.clone(), i128::MAX);
    let mut compared = false;
    for (at, (row, (cut, windows))) in
        stream.rows.iter().zip(super::cut(stream, on_device)?).enumerate()
    {
        exact.push(row.nanoseconds, |column| row.values[column], cut);
        for (index, (state, found)) in model.states.iter().zip(windows).enumerate() {
            let (Some(tolerance), expected) = (state.tolerance, exact.window(index)) else {
                continue;
            };
            let (mut apart, mut size) =
                (f64::from(found.change()) - expected.change(), expected.known.abs());
            for (j, &parameter) in compiled.drifts[index].parameters.iter().enumerate() {
                let value = model.parameters[parameter].value.unwrap_or(f64::NAN);
                apart -= value * (f64::from(found.features()[j]) - expected.features[j]);
                size += (value * expected.features[j]).abs();
            }
            let both_undefined = !size.is_finite() && !apart.is_finite();
            prop_assert!(
                both_undefined || apart.abs() <= AGREEMENT * tolerance + ROUNDING * size,
                "at reading {at} the device's error in `{}` is {apart:.2e} off that in f64",
                state.name
            );
            compared |= !both_undefined;
        }
    }
    prop_assume!(compared, "the stream has no whole window to compare");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::testing::{FILTER, REGRESSION, failure};

    #[test]
    fn a_filter_that_trusts_its_sensor_too_little_is_caught_at_once() {
        let (message, stream) = failure(FILTER, ["noise = 0.01", "noise = 0.011"], super::compare);
        assert!(
            message.contains("in f64") && stream.readings().len() == 1,
            "{message}: {stream:?}"
        );
    }

    #[test]
    fn a_drift_that_is_a_fifth_too_strong_is_caught_within_a_few_readings() {
        for text in [REGRESSION, FILTER] {
            let (message, stream) = failure(text, ["-loss*x", "-1.2*loss*x"], super::compare);
            assert!(
                message.contains("f64") && stream.readings().len() <= 10,
                "{message}: {stream:?}"
            );
        }
    }
}
