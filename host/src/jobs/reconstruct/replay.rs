//! The truth that the device could not hold: its path against every row of a dense log.
//!
//! It counts in f64, on the log's own numbers and the plain tolerances.

use sdecert_core::random::Generator;

use super::cut::Cut;
use super::remote::Law;
use super::result::{Reading, Replay};
use super::setup::Setup;
use super::words::mean;

/// At each instant. Over 1000 instants the standard error is then at most 0.002.
const DRAWS: u32 = 64;

pub fn replay(
    setup: &Setup,
    cut: &Cut,
    fit: &[Reading],
    mean: &Law,
    drawn: Option<&Law>,
    generator: &mut Generator,
) -> Replay {
    let path = |step, c: usize| Some(mean.mean(step, setup.channels[c]));
    let lines: Vec<_> = (0..setup.channels.len()).map(|c| Line::through(cut, fit, c)).collect();
    let line = |step, c: usize| lines[c].at(step);
    Replay {
        hit_rate: hit_rate(setup, cut, &path),
        drawn_hit_rate: drawn.map(|law| drawn_hit_rate(setup, cut, law, generator)),
        interpolation_hit_rate: hit_rate(setup, cut, &line),
        rms_error: rms_errors(setup, cut, &path),
        interpolation_rms_error: rms_errors(setup, cut, &line),
        values: (0..lines.len()).map(|c| cut.values(c).count()).collect(),
    }
}

/// A channel's value at an instant.
type Estimate<'a> = &'a dyn Fn(u32, usize) -> Option<f64>;

/// An instant with no row is a miss, as it is for the device.
fn hit_rate(setup: &Setup, cut: &Cut, estimate: Estimate) -> f64 {
    let hits = cut.rows.iter().filter(|(step, row)| {
        let residuals =
            (0..setup.channels.len()).map(|c| Some(row.value(c)? - estimate(*step, c)?));
        !setup.tolerance.misses(residuals)
    });
    hits.count() as f64 / f64::from(setup.windows.steps)
}

fn rms_errors(setup: &Setup, cut: &Cut, estimate: Estimate) -> Vec<Option<f64>> {
    let rms = |c| {
        let errors =
            cut.rows.iter().filter_map(|(step, row)| Some(row.value(c)? - estimate(*step, c)?));
        mean(errors.map(|error| error * error)).map(f64::sqrt)
    };
    (0..setup.channels.len()).map(rms).collect()
}

/// A hit rate is a mean over instants, so draws from each instant's own law estimate it.
fn drawn_hit_rate(setup: &Setup, cut: &Cut, law: &Law, generator: &mut Generator) -> f64 {
    let (channels, mut hits) = (&setup.channels, 0u64);
    let mut white = vec![0.0; channels.len()];
    for (step, row) in &cut.rows {
        let covariance = |i, j| f64::from(law.covariance(*step, channels[i], channels[j]));
        let factor = cholesky(channels.len(), covariance);
        for _ in 0..DRAWS {
            white.fill_with(|| generator.normal().into());
            let residuals = channels.iter().zip(&factor).enumerate().map(|(c, (&state, root))| {
                let offset: f64 = root.iter().zip(&white).map(|(a, b)| a * b).sum();
                Some(row.value(c)? - law.mean(*step, state) - offset)
            });
            hits += u64::from(!setup.tolerance.misses(residuals));
        }
    }
    hits as f64 / (f64::from(DRAWS) * f64::from(setup.windows.steps))
}

/// The rows of a lower factor of a covariance that may be singular.
fn cholesky(size: usize, covariance: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut factor = vec![vec![0.0; size]; size];
    for i in 0..size {
        for j in 0..=i {
            let rest = covariance(i, j) - (0..j).map(|k| factor[i][k] * factor[j][k]).sum::<f64>();
            if i == j && rest > 1e-6 * covariance(i, i) {
                factor[i][i] = rest.sqrt();
            } else if factor[j][j] > 0.0 {
                factor[i][j] = rest / factor[j][j];
            }
        }
    }
    factor
}

/// Straight lines between one channel's rows at the wakes, level before the first and after the last.
pub struct Line(Vec<(u32, f64)>);

impl Line {
    pub fn through(cut: &Cut, readings: &[Reading], channel: usize) -> Self {
        let point = |(step, _): &Reading| Some((*step, cut.row(*step)?.value(channel)?));
        Self(readings.iter().filter_map(point).collect())
    }

    pub fn at(&self, step: u32) -> Option<f64> {
        let (before, after) = self.0.split_at(self.0.partition_point(|&(at, _)| at <= step));
        match (before.last(), after.first()) {
            (Some(&(from, low)), Some(&(to, high))) => {
                Some(low + (high - low) * f64::from(step - from) / f64::from(to - from))
            }
            (before, after) => before.or(after).map(|&(_, value)| value),
        }
    }
}
