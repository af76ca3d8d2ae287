//! Ready properties of the device's code on a [`Stream`](super::Stream).

mod certificate;
mod filter;
mod reference;
mod saved;

use sdecert_core::blob::Blob;
use sdecert_core::forecast::{Cut, Window, Windows};
use sdecert_core::model::Model as _;

use super::Stream;
use crate::failure::{Failure, Result};
use crate::model::Model;

/// The model with so few slots, for the fit and for the audit, that 49 windows overflow them.
fn with_few_slots(model: &Model) -> Model {
    let mut model = model.clone();
    if let Some(settings) = &mut model.forecast {
        (settings.reservoir, settings.audit) = (settings.reservoir.min(32), settings.audit.min(16));
    }
    model
}

/// A regression's windows as the device cuts them: for each reading what it brought about, and
/// each state's part of any window that it completed.
fn cut(stream: &Stream, model: &Model) -> Result<Vec<(Cut, Vec<Window>)>> {
    let forecast = Blob::parse(model.compile_forecast()?.blob).and_then(Blob::forecast);
    let forecast = forecast.map_err(Failure::input)?;
    let mut windows = Windows::new(forecast.layout(), stream.clock()).map_err(Failure::input)?;
    let push = |reading| {
        if model.holds_lagged_inputs() {
            windows.hold_inputs();
        }
        let cut = windows.push(&forecast, reading);
        let states = (0..model.states.len()).filter(|_| cut == Cut::Complete);
        (cut, states.filter_map(|state| windows.window(state).copied()).collect())
    };
    Ok(stream.readings().iter().map(push).collect())
}

/// The tests give the device another model than the stream's, as a stand-in for a defect.
#[cfg(test)]
mod testing {
    use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestError, TestRunner};

    use super::super::{Stream, Streams};
    use crate::model::{self, Model};

    pub const REGRESSION: &str = r#"time = { column = "t", period = 1 }
forecast = { horizon = 2 }
parameters.loss.value = 0.05
states.x = { drift = "-loss*x", diffusion = 0.1, initial = { mean = 1, sd = 0 }, tolerance = 0.15 }"#;

    pub const FILTER: &str = r#"time = { column = "t", period = 1 }
forecast = { horizon = 2 }
filter = {}
parameters.loss.guess = 0.05
states.x = { drift = "-loss*x", diffusion = 0.1, noise = 0.01, initial = { mean = 1, sd = 0.1 }, tolerance = 0.15 }"#;

    /// The message and the shrunk stream with which `check` fails, once `from` has become `to` in
    /// the model that it is given.
    pub fn failure(
        text: &str,
        [from, to]: [&str; 2],
        check: impl Fn(&Stream, &Model) -> TestCaseResult,
    ) -> (String, Stream) {
        let [model, other] =
            [text, &text.replace(from, to)].map(|text| model::parse("x", text).unwrap());
        let config =
            Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let streams = Streams::new(model).unwrap();
        match TestRunner::new(config).run(&streams, |stream| check(&stream, &other)) {
            Err(TestError::Fail(reason, stream)) => (reason.to_string(), stream),
            other => panic!("{other:?}"),
        }
    }
}
