//! The device's filter beside the f64 one, for [`Stream::check_reference`].

use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use sdecert_core::blob::Blob;
use sdecert_core::filter::Filter;

use super::super::Stream;
use super::super::device::Bytes;
use super::reference::{AGREEMENT, ROUNDING};
use crate::model::Model;
use crate::reference::written::Written;
use crate::reference::{filter, nearest};

/// What f32 may lose of a state's size, and of all that a value has moved.
const WEAR: f64 = 1e-6;
/// With a flank this share of a limit away, the reference no longer says where the device should be.
const PARTED: f64 = 0.2;

/// A value and its deviation for each state, and then for each sensor's innovation.
type Estimates = Vec<Option<[f64; 2]>>;

/// What a reading did to a filter.
struct Step {
    restarted: bool,
    estimates: Estimates,
}

pub fn compare(stream: &Stream, on_device: &Model) -> TestCaseResult {
    let sizes = [run::<1>, run::<2>, run::<3>, run::<4>, run::<5>, run::<6>];
    sizes[on_device.states.len() - 1](stream, on_device)
}

fn run<const N: usize>(stream: &Stream, on_device: &Model) -> TestCaseResult {
    let (model, equations) = (&*stream.model, on_device.equations("a filter")?);
    let values: Vec<f32> = equations.values().into_iter().map(|value| value as f32).collect();
    let blob = Blob::parse(Bytes::from_slice(&equations.blob()?)?)?;
    let mut device = Filter::new(blob.equations::<N>()?, stream.clock())?;
    device.set_parameters(&values)?;
    let written = Written::new(model, values.into_iter().map(f64::from));
    let mut references = filter::Filter::flanked(written.ok_or(TestCaseError::fail("no filter"))?);

    let (sensors, mut held) = (model.measured().len(), vec![None; model.inputs.len()]);
    let (mut tracks, mut gates) = (Track::all(model), vec![0f64; sensors]);
    let (mut last, mut compared) = (None, 0);
    for (at, (row, reading)) in stream.rows.iter().zip(stream.readings()).enumerate() {
        let (update, (readings, inputs)) = (device.push(reading), row.values.split_at(sensors));
        let from: Vec<f64> = held.iter().flatten().copied().collect();
        held.iter_mut().zip(inputs).for_each(|(held, new)| *held = new.or(*held));
        let Some(to) = held.iter().copied().collect::<Option<Vec<f64>>>() else { continue };
        let seconds = last.replace(row.nanoseconds).map(|it| (row.nanoseconds - it) as f64 / 1e9);

        let expected = references.each_mut().map(|exact| {
            let (steps, between) = (Some(update.substeps()), Written::between(model, &from, &to));
            let lost = seconds.filter(|&seconds| !exact.predict_like(steps, seconds, between));
            lost.inspect(|&seconds| exact.restart(seconds > 1.5 * model.time.period));
            let correct = |sensor: usize| Some(exact.correct(sensor, readings[sensor]?, &to));
            let innovations: Estimates = (0..sensors).map(correct).collect();
            let state = |i| Some([exact.mean()[i], exact.covariance(i, i).abs().sqrt()]);
            let estimates = (0..N).map(state).chain(innovations).collect();
            Step { restarted: lost.is_some() || has_diverged(&estimates), estimates }
        });

        let mean = DVector::from_fn(N, |i, _| f64::from(device.mean()[i]) + model.states[i].origin);
        let states = mean.iter().zip(device.deviations()).map(|(&x, sd)| Some([x, sd.into()]));
        let innovation =
            |sensor| update.innovation(sensor).map(|it| [it.value, it.deviation].map(f64::from));
        let estimates = states.chain((0..sensors).map(innovation)).collect();
        let found = Step { restarted: update.restart().is_some(), estimates };
        // The device does not show its gates, but they follow from its innovations.
        for (gate, innovation) in gates.iter_mut().zip(&found.estimates[N..]) {
            let old = if found.restarted { 0.0 } else { *gate };
            *gate = innovation.map_or(old, |[it, sd]| (it.abs() / sd).min(3.0 * old.max(4.0)));
        }

        if agrees(at, &found, &expected, &mut tracks)? {
            compared += usize::from(seconds.is_some());
        } else {
            let factor = DMatrix::from_row_slice(N, N, device.factor().as_flattened()).cast();
            references.iter_mut().for_each(|exact| exact.adopt(mean.clone(), &factor, &gates));
        }
    }
    prop_assume!(2 * compared > stream.rows.len(), "f64 pins the filter down at too few readings");
    Ok(())
}

/// False if the references cannot tell, and an error if the device is not where they are.
fn agrees(
    at: usize,
    found: &Step,
    [exact, flanks @ ..]: &[Step; 3],
    tracks: &mut [Track],
) -> Result<bool, TestCaseError> {
    if flanks.iter().any(|flank| flank.restarted != exact.restarted) {
        return Ok(false);
    }
    let mut objection = (found.restarted != exact.restarted).then(|| {
        format!("only the filter in {} restarts", if found.restarted { "f32" } else { "f64" })
    });
    // The device starts afresh in the middle of a row, and the references cannot.
    let diverged = flanks.iter().chain([exact]).any(|step| has_diverged(&step.estimates));
    for (i, track) in tracks.iter_mut().enumerate().filter(|_| !diverged) {
        let Some([value, deviation]) = exact.estimates[i] else { continue };
        let limit = AGREEMENT * deviation + track.rounding(value);
        let is_within = |limit, [x, sd]: [f64; 2]| {
            (x - value).abs() <= limit && (sd - deviation).abs() <= limit
        };
        if !flanks
            .iter()
            .filter_map(|flank| flank.estimates[i])
            .all(|it| is_within(PARTED * limit, it))
        {
            return Ok(false);
        }
        let [ours, spread] = found.estimates[i].unwrap_or([f64::NAN; 2]);
        let ours = nearest(ours, value, track.wrap);
        if !is_within(limit, [ours, spread]) {
            objection.get_or_insert(format!(
                "{} is {ours:.7e} ± {spread:.3e} on the device, and {value:.7e} ± {deviation:.3e} in f64",
                track.name
            ));
        }
    }
    objection.map_or(Ok(!diverged), |it| Err(TestCaseError::fail(format!("at reading {at} {it}"))))
}

fn has_diverged(estimates: &Estimates) -> bool {
    !estimates.iter().flatten().flatten().all(|x| x.abs() < 1e15)
}

/// The course of one of the [`Estimates`].
struct Track {
    name: String,
    /// A state's. An innovation gets no allowance for its reading's size, so a coarse one shows.
    origin: Option<f64>,
    wrap: Option<f64>,
    last: Option<f64>,
    travelled: f64,
}

impl Track {
    fn all(model: &Model) -> Vec<Self> {
        let new = |name, origin, wrap| Self { name, origin, wrap, last: None, travelled: 0.0 };
        let states =
            model.states.iter().map(|it| new(format!("`{}`", it.name), Some(it.origin), it.wrap));
        let sensors = model.measured();
        let innovations =
            sensors.iter().map(|it| new(format!("the innovation of `{}`", it.name), None, it.wrap));
        states.chain(innovations).collect()
    }

    /// Moves on to a value, and returns what f32 may have lost on the way.
    fn rounding(&mut self, value: f64) -> f64 {
        let moved = self.last.replace(value).map_or(0.0, |last| (value - last).abs());
        self.travelled += moved;
        let size = self.origin.map_or(0.0, |origin| (value - origin).abs());
        ROUNDING * moved + WEAR * (self.travelled + size) + f64::from(f32::MIN_POSITIVE)
    }
}
