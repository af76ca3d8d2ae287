//! A certificate does not beat the replayed truth.

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use sdecert_core::forecast::{Certificate, Evidence, Window};
use sdecert_core::monitor::MonitorError;
use sdecert_core::system::MAX_PHYSICAL;

use super::super::Stream;
use super::super::device::Device;
use crate::model::{self, Model};
use crate::reference::forecast::{Losses, Posterior};

/// A sound device fails one test of its seeds less often than once in this many.
const ODDS: f64 = 1e12;
/// The replay's own rounding.
const SLACK: f64 = 1e-9;

impl Stream {
    /// Certifies the whole stream, and checks that neither hit rate nor the mean error beats a
    /// count in `f64` over all the device's windows. It does so with the file's slots, and with
    /// 48, so that a longer stream is sampled. A filter model's expected hit rate is not checked,
    /// since it cannot be counted.
    ///
    /// A certificate may be false with the probability δ. So a false one is tried again with fresh
    /// seeds, until they show that the rate is above δ or cease to suggest it. A sound device fails
    /// on fewer than one stream in 10¹¹.
    ///
    /// # Errors
    /// If certificates are false too often. A stream that gives no certificate is *rejected*.
    pub fn check_certificate(&self) -> TestCaseResult {
        check(self, &self.model)
    }
}

fn check(stream: &Stream, on_device: &Model) -> TestCaseResult {
    let (mut seeds, sampling) = (stream.generator(), super::with_few_slots(on_device));
    // A device's first certificate gets half of its δ.
    let delta =
        stream.model.forecast.map_or(0.0, |it| f64::from(model::delta(it.confidence)) / 2.0);
    for model in [on_device, &sampling] {
        let mut last = String::new();
        let is_false =
            || Ok(objection(stream, model, seeds.next_u64())?.map(|it| last = it).is_some());
        if let Some([false_ones, seeds]) = false_too_often(delta, is_false)? {
            let rate = format!("{false_ones} of {seeds} seeds, where δ is {delta:.2e}");
            return Err(TestCaseError::fail(format!("a certificate is false for {rate}: {last}")));
        }
    }
    Ok(())
}

/// Wald's sequential test of the rate δ against (1 + δ)/2. By Ville's inequality, at any rate up to
/// δ the likelihood ratio reaches the [`ODDS`] with a probability of at most their reciprocal.
fn false_too_often(
    delta: f64,
    mut is_false: impl FnMut() -> Result<bool, TestCaseError>,
) -> Result<Option<[u32; 2]>, TestCaseError> {
    let (mut ratio, mut false_ones, mut trials) = (1.0, 0, 0);
    while (1.0..ODDS).contains(&ratio) {
        let is_false = is_false()?;
        ratio *= if is_false { (1.0 + delta) / (2.0 * delta) } else { 0.5 };
        (false_ones, trials) = (false_ones + u32::from(is_false), trials + 1);
    }
    Ok((ratio >= ODDS).then_some([false_ones, trials]))
}

/// A window's features and then its change, and the error of the forecast that a filter made.
type Row = (Vec<f64>, Option<f64>);

/// The first statement that is false, of a device with this seed.
fn objection(stream: &Stream, model: &Model, seed: u64) -> Result<Option<String>, TestCaseError> {
    let (mut device, measured) =
        (Device::new(model, stream.clock(), seed)?, stream.model.measured());
    let mut closed = vec![Vec::new(); measured.len()];
    for reading in stream.readings() {
        device.push(reading);
        for (sensor, closed) in closed.iter_mut().enumerate() {
            closed.extend(device.closed(sensor).filter(|it| it.sampled).map(|it| it.row));
        }
    }
    match device.seal() {
        Err(few @ MonitorError::TooFewWindows { .. }) => {
            return Err(TestCaseError::reject(few.to_string()));
        }
        sealed => sealed?,
    }
    device.finish();

    let cuts = if model.system.is_none() { super::cut(stream, model)? } else { Vec::new() };
    for (index, state) in measured.iter().enumerate() {
        let Some(tolerance) = state.tolerance else { continue };
        let (certificate, evidence) = device
            .certificate(index)
            .ok_or(TestCaseError::reject("the fit left the range of f32"))?;
        let row = |features: &[f32], change: f32| {
            features[..evidence.dimension].iter().chain([&change]).map(|&x| f64::from(x)).collect()
        };
        let of_regression = |window: &Window| (row(&window.features(), window.change()), None);
        let of_filter = |closed: &Option<_>| {
            let (made, slopes, change) =
                closed.unwrap_or((f32::NAN, [0.0; MAX_PHYSICAL], f32::INFINITY));
            (row(&slopes, change), Some(f64::from(made)))
        };
        let windows = cuts.iter().filter_map(|(_, windows)| windows.get(index));
        let rows: Vec<Row> =
            windows.map(of_regression).chain(closed[index].iter().map(of_filter)).collect();
        if let Some(objection) = replay(&certificate, &evidence, &rows, tolerance)? {
            return Ok(Some(format!("`{}` {objection}", state.name)));
        }
    }
    Ok(None)
}

fn replay(
    certificate: &Certificate,
    evidence: &Evidence<MAX_PHYSICAL>,
    rows: &[Row],
    declared: f64,
) -> Result<Option<String>, TestCaseError> {
    prop_assert_eq!(certificate.windows(), rows.len() as u64, "the certificate's windows");
    let (d, tolerance) = (evidence.dimension, f64::from(model::round_down(declared)));
    let vector =
        |row: &[f32; MAX_PHYSICAL]| row[..d].iter().map(|&x| f64::from(x)).collect::<Vec<_>>();
    let [mean, centre] = [evidence.parameters, evidence.centre].map(|row| vector(&row));
    let [basis, factor] = [evidence.basis, evidence.factor]
        .map(|rows| rows[..d].iter().map(vector).collect::<Vec<_>>());
    let posterior = Posterior::new(tolerance, &mean, &centre, &basis, &factor);
    let posterior = posterior.ok_or(TestCaseError::fail("the posterior is malformed"))?;

    let truth: Losses = rows.iter().map(|(row, _)| posterior.losses(row)).collect();
    let is_hit = |(row, made): &&Row| made.unwrap_or(posterior.error(row)).abs() <= tolerance;
    let hit_rate = rows.iter().filter(is_hit).count() as f64 / rows.len() as f64;
    // The sign is that of a change for the better.
    let statements = [
        ("hit rate", certificate.hit_rate_at_least(), hit_rate, 1.0),
        ("drawn hit rate", certificate.drawn_hit_rate_at_least(), 1.0 - truth.drawn_miss, 1.0),
        ("mean error", certificate.mean_error_at_most(), truth.error * tolerance, -1.0 / tolerance),
    ];
    let holds = |&(_, stated, truth, sign): &(_, f32, f64, f64)| {
        sign * (f64::from(stated) - truth) <= SLACK
    };
    let beaten = statements.into_iter().find(|statement| !holds(statement));
    Ok(beaten.map(|(name, stated, truth, _)| {
        format!("has a certified {name} of {stated}, and a true one of {truth}")
    }))
}

#[cfg(test)]
mod tests {
    use sdecert_core::random::Generator;

    use super::super::testing::{FILTER, REGRESSION, failure};
    use super::*;

    #[test]
    fn a_device_that_counts_with_too_wide_a_tolerance_is_caught() {
        for text in [REGRESSION, FILTER] {
            let (message, stream) = failure(text, ["0.15", "0.18"], check);
            assert!(
                message.contains("is false") && stream.readings().len() <= 100,
                "{message}: {stream:?}"
            );
        }
    }

    /// Its counts are right, so only a stream that overflows the slots can show it.
    #[test]
    fn a_device_whose_bounds_spend_too_much_delta_is_caught() {
        let text = REGRESSION.replace("horizon = 2", "horizon = 2, confidence = 0.999999");
        let (message, stream) = failure(&text, ["0.999999", "0.5"], check);
        assert!(
            message.contains("is false") && stream.readings().len() > 96,
            "{message}: {stream:?}"
        );
    }

    #[test]
    fn the_allowed_rate_never_fails_and_ten_times_that_soon_does() {
        let mut generator = Generator::new(1);
        let mut failures = |rate: f32, tests| {
            let fails = |_: &u32| {
                false_too_often(0.025, || Ok(generator.uniform() < rate)).unwrap().is_some()
            };
            (0..tests).filter(fails).count()
        };
        assert_eq!(failures(0.025, 1_000_000), 0);
        assert!(failures(0.25, 256) >= 5);
    }
}
