//! Entry points for fuzzers. Each takes any input, and panics only on a defect.

use sdecert_core::blob::{Blob, format};
use sdecert_core::forecast::Clock;
use sdecert_core::learn::AdaptiveFilter;
use sdecert_core::model::{MAX_PARAMETERS, Model as _, Point, Reading};
use sdecert_core::monitor::{AnyLearner, Monitor, slot_floats};
use sdecert_core::system::FilterModel;

use super::{Values, file, parse};
use crate::log::Reader;

/// Compiles `text` as a drift for every job. It may use x, y, u, a, b, c and t.
pub fn expression(text: &str) {
    let drift = toml::Value::from(text);
    let file = format!(
        "time = {{ column = 't', period = 1 }}\nforecast.horizon = 1\nconstants.c = 3\n\
         parameters = {{ a = 2, b = -0.5 }}\ninputs.u.value = 't'\nstates.y = {{}}\n\
         [states.x]\ntolerance = 1\ndrift = {drift}"
    );
    model_file(file.as_bytes());
}

/// Reads `bytes` as a model file and compiles it for every job. What follows a line end and a zero
/// byte is read as its log.
pub fn model_file(bytes: &[u8]) {
    let end = memchr::memmem::find(bytes, b"\n\0").map_or(bytes.len(), |at| at + 1);
    let Ok(model) = parse("fuzz.toml", &file::decode(&bytes[..end])) else { return };
    let log = bytes.get(end + 1..).unwrap_or_default();
    if let Ok(reader) = Reader::from_bytes(&model.log_spec(), "log", log.into()) {
        reader.for_each(drop);
    }
    model.warnings().for_each(drop);
    for state in &model.states {
        state.drift.evaluate(&Values::default());
    }
    let forecast = model.compile_forecast().map(|compiled| compiled.blob);
    let filter = model.equations("").and_then(|equations| equations.blob());
    for compiled in [forecast, filter, model.compile_simulation(), model.compile_reconstruction()] {
        match compiled {
            Ok(bytes) => blob(&bytes),
            // The compiler should have found the mistake itself, and its line.
            Err(failure) => {
                let message = failure.to_string();
                assert!(!message.starts_with("fuzz.toml: the device would refuse"), "{message}");
            }
        }
    }
}

/// Checks `bytes` as a blob and runs what passes, as it is and with its checksum mended.
pub fn blob(bytes: &[u8]) {
    let body = &bytes[..bytes.len().saturating_sub(4)];
    let mended = [body, &format::checksum(body).to_le_bytes()].concat();
    for blob in [bytes, &mended].map(Blob::parse).into_iter().flatten() {
        if let Ok(forecast) = blob.clone().forecast() {
            for (index, state) in forecast.layout().states().iter().enumerate() {
                let mut features = [1.0; MAX_PARAMETERS];
                forecast.drift(index, &Point::default(), &mut features);
                assert!(features[state.parameters()..].iter().all(|&feature| feature == 0.0));
            }
        }
        let sizes = [learn::<1>, learn::<2>, learn::<3>, learn::<4>, learn::<5>, learn::<6>];
        sizes.iter().for_each(|learn| learn(blob.clone()));
        if let Ok(dynamics) = blob.dynamics() {
            for index in 0..dynamics.states().len() {
                dynamics.drift(index, &Point::default(), 1.0);
            }
        }
    }
}

fn learn<const N: usize>(blob: Blob<&[u8]>) {
    let readings = (0..4).map(|step| {
        let values = |reading: Reading, i| reading.with_sensor(i, step as f32).with_input(i, 0.5);
        (0..8).fold(Reading::at(500 * step), values)
    });
    let (Ok(watched), Ok(system)) = (blob.clone().equations::<N>(), blob.equations::<N>()) else {
        return;
    };
    // A monitor refuses slots that are too few, so a blob cannot ask for all the memory.
    let slots = vec![0.0; slot_floats(FilterModel::layout(&watched)).min(1 << 16)];
    let learners = [const { AnyLearner::new() }; 4];
    if let Ok(mut monitor) = Monitor::filtering(watched, learners, slots, Clock::hertz(1000), 1) {
        for reading in readings.clone() {
            monitor.push(&reading);
        }
        monitor.saved_len();
    }
    let Ok(mut learner) = AdaptiveFilter::new(system, Clock::hertz(1000)) else { return };
    for reading in readings {
        learner.push(&reading);
        let filter = learner.filter();
        assert!(filter.mean().iter().chain(&filter.deviations()).all(|x| x.is_finite()));
    }
}
