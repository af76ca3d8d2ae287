//! Descents from different starts, since the loss may have several minima.

use std::cmp::Ordering;
use std::sync::Mutex;
use std::thread;

use nalgebra::DVector;
use sdecert_core::blob::Blob;
use sdecert_core::learn::AdaptiveFilter;
use sdecert_core::model::Reading;
use sdecert_core::random::Generator;

use super::descent::{RANGE, Solution, descend};
use super::likelihood::{Breakdown, Likelihood};
use crate::jobs::Encoder;

pub const DESCENTS: usize = 10;
const DRAWS: usize = 6;
/// A rival's loss is less than this above the best.
const RIVAL_MARGIN: f64 = 5.0;

/// The coordinates to descend from, or none for wherever the device's learner ends.
type Start = Option<DVector<f64>>;

pub struct Search {
    pub best: Solution,
    /// Other solutions that explain the readings about as well, the best first.
    pub rivals: Vec<Solution>,
}

/// Descends from the guesses, from the device's one pass, from seeded draws of the prior, and last
/// from beside the best of those. The result does not depend on the number of cores.
/// `progress` is told of each pass, and of each end.
pub fn search(
    likelihood: &Likelihood,
    blob: &[u8],
    seed: u64,
    progress: &(dyn Fn(bool) + Sync),
) -> Result<Search, Breakdown> {
    let size = likelihood.equations.priors.len();
    let guesses = DVector::zeros(size);
    // A start near a stiff guess would crawl, where the user can mend that guess at once.
    let at_guesses = likelihood.loss(&guesses).err();
    if let Some(stiff @ Breakdown { stiff: Some(_), .. }) = at_guesses {
        return Err(stiff);
    }
    let mut generator = Generator::new(seed);
    let mut draw =
        || DVector::from_fn(size, |_, _| f64::from(generator.normal()).clamp(-RANGE, RANGE));
    let mut starts = vec![None, Some(guesses)];
    starts.resize_with(2 + DRAWS, || Some(draw()));

    let mut ends = descend_all(starts, likelihood, blob, progress);
    let nowhere = Breakdown { experiment: 0, row: 0, stiff: None };
    let starts = along_the_valley(ends.first().ok_or(at_guesses.unwrap_or(nowhere))?, likelihood);
    ends.extend(descend_all(starts, likelihood, blob, progress));
    ends.sort_by(better);

    let mut search = Search { best: ends.remove(0), rivals: Vec::new() };
    for end in ends.into_iter().filter(|end| end.loss < search.best.loss + RIVAL_MARGIN) {
        if search.rivals.iter().chain([&search.best]).all(|known| known.is_apart_from(&end)) {
            search.rivals.push(end);
        }
    }
    Ok(search)
}

fn better(a: &Solution, b: &Solution) -> Ordering {
    a.penalised_loss().total_cmp(&b.penalised_loss())
}

/// Two prior deviations to either side of `best`, in the direction of the physical parameters that
/// the readings pin down least. A rival mostly lies at the far end of that valley.
fn along_the_valley(best: &Solution, likelihood: &Likelihood) -> Vec<Start> {
    let count = likelihood.equations.priors.iter().filter(|prior| !prior.is_noise_level()).count();
    if count == 0 {
        return Vec::new();
    }
    let axes = best.covariance.view_range(..count, ..count).symmetric_eigen();
    let valley =
        axes.eigenvectors.column(axes.eigenvalues.imax()).resize_vertically(best.w.len(), 0.0);
    [-2.0, 2.0].map(|by| Some((&best.w + &valley * by).map(|w| w.clamp(-RANGE, RANGE)))).into()
}

/// On all cores. The ends come best first, and a start with no likelihood has none.
fn descend_all(
    starts: Vec<Start>,
    likelihood: &Likelihood,
    blob: &[u8],
    progress: &(dyn Fn(bool) + Sync),
) -> Vec<Solution> {
    let mut ends = vec![None; starts.len()];
    let waiting = Mutex::new(starts.into_iter().zip(&mut ends));
    let next = || waiting.lock().ok()?.next();
    let work = || {
        while let Some((start, end)) = next() {
            let start = start.or_else(|| one_pass(likelihood, blob));
            *end = start.and_then(|w| descend(likelihood, w, 1.0, &|| progress(false)).ok());
            progress(true);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(DESCENTS) {
            scope.spawn(work);
        }
    });
    let mut ends: Vec<_> = ends.into_iter().flatten().collect();
    ends.sort_by(better);
    ends
}

/// Where the device's learner ends after all the logs.
fn one_pass(likelihood: &Likelihood, blob: &[u8]) -> Option<DVector<f64>> {
    let sizes = [learn::<1>, learn::<2>, learn::<3>, learn::<4>, learn::<5>, learn::<6>];
    sizes[likelihood.equations.states.len() - 1](likelihood, blob)
}

fn learn<const N: usize>(
    Likelihood { equations, experiments, .. }: &Likelihood,
    blob: &[u8],
) -> Option<DVector<f64>> {
    let (system, encoder) =
        (Blob::parse(blob).and_then(Blob::equations::<N>).ok()?, Encoder::new(equations.model));
    let (mut learner, mut ticks) = (AdaptiveFilter::new(system, encoder.clock()).ok()?, 0u32);
    for experiment in *experiments {
        // A step back restarts the states, and keeps what has been learned.
        ticks = ticks.wrapping_sub(1);
        for sample in experiment.samples() {
            let elapsed = (sample.elapsed * f64::from(encoder.hertz())).round() as i32;
            ticks = ticks.wrapping_add_signed(elapsed);
            let sensors = sample.readings.iter().enumerate();
            let reading = sensors
                .fold(Reading::at(ticks), |reading, (j, &y)| reading.with_sensor(j, y as f32));
            let inputs = sample.inputs.iter().enumerate();
            learner.push(&inputs.fold(reading, |reading, (i, &u)| reading.with_input(i, u as f32)));
        }
    }
    let w = (0..equations.priors.len()).map(|i| Some(f64::from(learner.coordinate(i)?.mean)));
    w.collect::<Option<Vec<_>>>().map(DVector::from)
}
