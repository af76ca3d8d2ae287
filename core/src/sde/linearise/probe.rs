//! One state's drift, evaluated near a mean.

use crate::math;
use crate::model::Point;
use crate::sde::Moments;

pub(super) type Drift<'a> = &'a dyn Fn(usize, &Point) -> f32;

pub(super) struct Probe<'a, const D: usize> {
    drift: Drift<'a>,
    pub state: usize,
    point: Point,
    pub mean: [f32; D],
    /// The steps of finite differences. Each can be added to the mean without rounding.
    pub step: [f32; D],
}

/// One state's share of a [`Linearised`](crate::sde::Linearised).
pub(super) struct AffineFit<const D: usize> {
    pub mean: f32,
    pub slope: [f32; D],
    pub unexplained: f32,
}

impl<'a, const D: usize> Probe<'a, D> {
    pub fn new(drift: Drift<'a>, law: &Moments<D>, at: &Point) -> Self {
        let mut step = [0.0; D];
        for i in 0..D {
            // A step of one deviation makes the slope's rounding matter no more than the
            // drift's own. Where the deviation vanishes, any step serves.
            let (deviation, size) = (math::sqrt(law.covariance[i][i]), law.mean[i].abs());
            let least = if deviation > size / 1024.0 { deviation } else { size / 1024.0 };
            step[i] = if least > 1e-18 { (size + least) - size } else { 1.0 / 64.0 };
        }
        Self { drift, state: 0, point: *at, mean: law.mean, step }
    }

    pub fn at(&mut self, states: &[f32; D]) -> f32 {
        self.point.states[..D].copy_from_slice(states);
        (self.drift)(self.state, &self.point)
    }

    /// The drift `count` steps from the mean along one axis.
    pub fn beside(&mut self, axis: usize, count: f32) -> f32 {
        let mut states = self.mean;
        states[axis] += count * self.step[axis];
        self.at(&states)
    }

    /// The drift as an affine function: exact if it is one.
    pub fn secant(&mut self) -> AffineFit<D> {
        let mean = self.beside(0, 0.0);
        let slope = core::array::from_fn(|j| (self.beside(j, 1.0) - mean) / self.step[j]);
        AffineFit { mean, slope, unexplained: 0.0 }
    }
}
