//! A saved state goes on to the same bits.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use super::super::Stream;
use super::super::device::Device;
use crate::model::Model;

/// A certificate is due after a random number of windows below this.
const WINDOWS_A_CERTIFICATE: u64 = 96;
const READINGS_A_RESET: u64 = 32;

impl Stream {
    /// Runs two monitors, which certify now and then, and at the end. One is saved, and restored
    /// into a new monitor, at the first and last readings, as each fit begins, and at random. For
    /// half the streams they have only 48 slots, so that they sample.
    ///
    /// # Errors
    /// At the first reading where their events, certificates, forecasts or saved bytes differ. A
    /// stream that gives no certificate is *rejected*.
    pub fn check_saved_state(&self) -> TestCaseResult {
        check(self, &self.model)
    }
}

fn check(stream: &Stream, after_reset: &Model) -> TestCaseResult {
    let mut generator = stream.generator();
    let slots = [Model::clone, super::with_few_slots][generator.below(2) as usize];
    let (model, after_reset) = (slots(&stream.model), slots(after_reset));
    let (seed, mut due) = (generator.next_u64(), generator.below(WINDOWS_A_CERTIFICATE));
    let new = |model, seed| Device::new(model, stream.clock(), seed);
    let mut pair = [new(&model, seed)?, new(&model, seed)?];
    let (states, readings) = (0..model.measured().len(), stream.readings());
    let answers = |it: &Device| Vec::from_iter(states.clone().map(|state| it.answers(state)));

    for (at, reading) in readings.iter().enumerate() {
        let events = pair.each_mut().map(|device| Vec::from_iter(device.push(reading)));
        if !same(at, events)?.is_empty() {
            same(at, pair.each_ref().map(answers))?;
        }
        let is_last = at + 1 == readings.len();
        let sealed = (pair[0].sampled_windows() >= due || is_last)
            && same(at, pair.each_mut().map(Device::seal))?.is_ok();
        if sealed {
            due = generator.below(WINDOWS_A_CERTIFICATE);
        }
        if generator.below(READINGS_A_RESET) == 0 || sealed || at == 0 || is_last {
            let [ours, theirs] = pair.each_mut().map(Device::save);
            prop_assert!(ours == theirs, "at reading {at} a restored monitor saves other bytes");
            pair[1] = new(&after_reset, !seed)?;
            pair[1].restore(&theirs)?;
        }
    }
    pair.iter_mut().for_each(Device::finish);
    same(readings.len(), pair.each_ref().map(answers))?;
    let certified = states.clone().any(|state| pair[0].certificate(state).is_some());
    prop_assume!(certified, "the stream gives no certificate to save");
    Ok(())
}

/// What the unbroken and the restored monitor both have.
fn same<T: PartialEq + Debug>(at: usize, [ours, theirs]: [T; 2]) -> Result<T, TestCaseError> {
    prop_assert!(ours == theirs, "at reading {at} a restored monitor has {theirs:?}, not {ours:?}");
    Ok(ours)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{FILTER, REGRESSION, failure};

    /// Such a monitor accepts the saved state, and then keeps watch in another way.
    #[test]
    fn a_monitor_that_wakes_with_another_band_is_caught() {
        for text in [REGRESSION, FILTER] {
            let change = ["forecast =", "monitor.coverage = 0.5\nforecast ="];
            let (message, stream) = failure(text, change, super::check);
            assert!(
                message.contains("a restored monitor") && stream.readings().len() <= 100,
                "{message}: {stream:?}"
            );
        }
    }
}
