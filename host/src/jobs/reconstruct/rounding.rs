//! What is lost when a reading becomes the device's f32.
//!
//! The device certifies `|f32(y − origin) − path| ≤ tolerance`. So the log's own `y` is within the
//! tolerance plus its rounding, and the claim is widened by the largest rounding of any hit.

use super::cut::Cut;
use super::setup::{Setup, mistake};
use crate::failure::Result;
use crate::log::Row;
use crate::output::quantity::{at_most, exactly};

/// A reading whose rounding is more than this share of its tolerance is a miss.
const COARSE: f64 = 0.25;
/// A drawn path strays further than this many deviations with a chance of 10⁻¹⁵, which the
/// device's margin on its misses covers.
const DEVIATIONS: f32 = 8.0;

/// For each channel, how far values of these sizes may have moved: half of an f32's step, and the
/// f64 arithmetic round it. A ball moves by the norm of them all.
fn moved(setup: &Setup, values: &[Option<f32>]) -> Vec<f64> {
    let own = values.iter().zip(setup.measured()).map(|(value, state)| {
        let size = value.unwrap_or(0.0).abs().min(f32::MAX);
        let whole = f64::from(size) + state.origin.abs();
        f64::from(size.next_up() - size) / 2.0 + 4.0 * f64::EPSILON * whole
    });
    match setup.windows.radius {
        Some(_) => vec![own.fold(0.0, f64::hypot); values.len()],
        None => own.collect(),
    }
}

/// For each channel, whether the reading is too coarse to be a hit.
pub fn coarse(setup: &Setup, values: &[Option<f32>]) -> Vec<bool> {
    let channels = moved(setup, values).into_iter().zip(setup.measured()).zip(values);
    let is_coarse = |moved, state| setup.limit(state).is_some_and(|limit| moved > COARSE * limit);
    channels.map(|((moved, state), value)| value.is_some() && is_coarse(moved, state)).collect()
}

/// What each channel's tolerance, or the radius, widens by, if no hit is larger than `largest`.
pub fn widening(setup: &Setup, largest: &[f32]) -> Vec<Option<f64>> {
    let moved = moved(setup, &largest.iter().copied().map(Some).collect::<Vec<_>>());
    let capped = |(moved, state): (f64, _)| Some(moved.min(COARSE * setup.limit(state)?));
    moved.into_iter().zip(setup.measured()).map(capped).collect()
}

/// The largest reading that can hit a path with this mean and deviation.
pub fn largest_hit(mean: f32, deviation: f32, limit: Option<f64>) -> f32 {
    (mean.abs() + DEVIATIONS * deviation + limit.unwrap_or(0.0) as f32).next_up().min(f32::MAX)
}

fn narrowed(setup: &Setup, row: &Row) -> Vec<Option<f32>> {
    setup.measured().enumerate().map(|(c, s)| Some((row.value(c)? - s.origin) as f32)).collect()
}

/// A row as the device is shown it. A coarse value is withheld, which makes it a miss.
pub fn shown(setup: &Setup, row: &Row) -> Vec<Option<f32>> {
    let values = narrowed(setup, row);
    let is_kept = |value: &f32, coarse: bool| value.is_finite() && !coarse;
    let coarse = coarse(setup, &values);
    values.iter().zip(coarse).map(|(value, coarse)| value.filter(|v| is_kept(v, coarse))).collect()
}

/// The rounding of every row so far, whether the device saw it or not.
pub struct Rounding {
    /// For each channel, the largest size less its origin of a reading that may be a hit.
    pub largest: Vec<f32>,
    read: u64,
    pub coarse: u64,
    /// The first coarse reading: the channel that is most to blame, its value, and its rounding.
    example: Option<(usize, f64, f64)>,
}

impl Rounding {
    pub fn new(setup: &Setup) -> Self {
        Self { largest: vec![0.0; setup.channels.len()], read: 0, coarse: 0, example: None }
    }

    pub fn add(&mut self, setup: &Setup, cut: &Cut) {
        for (_, row) in &cut.rows {
            let values = narrowed(setup, row);
            let (coarse, size) = (coarse(setup, &values), |c: usize| values[c].map(f32::abs));
            for c in (0..values.len()).filter(|&c| !coarse[c]) {
                self.include(c, size(c).unwrap_or(0.0));
            }
            self.read += u64::from(values.iter().any(Option::is_some));
            let blamed = (0..values.len()).filter(|&c| coarse[c]);
            if let Some(c) = blamed.max_by_key(|&c| size(c).map(f32::to_bits)) {
                self.coarse += 1;
                let example = || Some((c, row.value(c)?, moved(setup, &values)[c]));
                self.example = self.example.or_else(example);
            }
        }
    }

    pub fn include(&mut self, channel: usize, size: f32) {
        self.largest[channel] = self.largest[channel].max(size.min(f32::MAX));
    }

    /// Refuses a log most of whose readings are coarse.
    pub fn check(&self, setup: &Setup) -> Result<()> {
        let Some((c, value, moved)) = self.example.filter(|_| 2 * self.coarse > self.read) else {
            return Ok(());
        };
        let state = &setup.model.states[setup.channels[c]];
        let (name, unit) = (&state.name, state.unit.as_deref());
        let key = if setup.windows.radius.is_some() { "radius" } else { "tolerance" };
        let what = format!(
            "most readings are too coarse in the device's f32: `{name}` reads {value}, where \
             rounding may move a reading by {}, more than a quarter of the {key} of {}. Set \
             `origin = {value:?}`, or another value amid its readings, under [states.{name}], or \
             widen the {key}",
            at_most(moved, unit),
            exactly(setup.limit(state).unwrap_or(0.0), unit),
        );
        Err(mistake(setup.model, what))
    }
}
