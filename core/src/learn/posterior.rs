//! The Gaussian `Q = N(w, C Cᵀ)` over the parameters' coordinates, and what one reading does to it.
//!
//! The first step alone would be the joint Kalman filter, which grows sure of itself while the
//! guesses are still wrong, and then crawls. Annealing prevents that.

use super::carlson::condition;
use crate::filter::{GATE, Parameters};
use crate::linalg::{self, Matrix, dot};
use crate::math::{self, TwoFloat};
use crate::stored::stored;
use crate::system::MAX_PARAMETERS;

/// No coordinate leaves `[-RANGE, RANGE]`.
pub const RANGE: f32 = 4.0;
/// No coordinate moves further in one reading.
const TRUST: f32 = 0.1;
/// The linearisation in `w` is taken to err by this many times the variance that it predicts.
const CAUTION: f32 = 4.0;
/// From this age on, in readings, only the noise levels are annealed.
const SETTLED: u32 = 16_384;
/// The age goes back to this when a parameter first becomes known, as when a plant wakes up.
const YOUNG: u32 = 200;

#[derive(Debug, Clone)]
pub struct Posterior {
    mean: [TwoFloat; MAX_PARAMETERS],
    /// `C`, lower triangular, by columns.
    factor: Matrix<MAX_PARAMETERS>,
    age: u32,
    /// The coordinate that is annealed next.
    turn: u32,
    /// One bit for each parameter whose variance has been below 1/4.
    awake: u32,
}
stored!(Posterior { mean, factor, age, turn, awake });

/// How many parameters are physical, and how many there are with the noise levels.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub physical: usize,
    pub all: usize,
}

/// One reading, in units of its deviation `√S` at the mean.
pub struct Evidence {
    /// `e`.
    pub innovation: f32,
    /// `a = Cᵀψ`, where `ψ` is the gradient of the predicted reading by `w`.
    pub spread: Parameters,
    /// `κ`, the gradient of `ln S`.
    pub log_variance_slopes: Parameters,
}

impl Posterior {
    /// Goes back to the prior.
    pub fn clear(&mut self) {
        self.mean.fill(TwoFloat::ZERO);
        self.forget();
        (self.age, self.turn, self.awake) = (0, 0, 0);
    }

    #[cold]
    #[inline(never)]
    fn forget(&mut self) {
        for (j, column) in self.factor.iter_mut().enumerate() {
            column.fill(0.0);
            column[j] = 1.0;
        }
    }

    pub fn mean(&self) -> Parameters {
        self.mean.map(TwoFloat::value)
    }

    pub fn variance(&self, index: usize) -> f32 {
        let row = self.row(index);
        dot(&row, &row)
    }

    /// `Cᵀ slopes`, whose squared norm is the variance of `slopes · w`.
    pub fn spread(&self, slopes: &Parameters, count: usize) -> Parameters {
        let (count, mut spread) = (count.min(MAX_PARAMETERS), [0.0; MAX_PARAMETERS]);
        for j in 0..count {
            for i in j..count {
                spread[j] += self.factor[j][i] * slopes[i];
            }
        }
        spread
    }

    /// Learns from one reading, and returns how far the mean has moved.
    #[inline(never)]
    pub fn learn(&mut self, evidence: &Evidence, counts: Counts) -> Parameters {
        let mut step = self.condition_on(evidence, counts.all.min(MAX_PARAMETERS));
        self.anneal(&mut step, counts);
        if !linalg::all_finite(&step) {
            self.forget();
            return [0.0; MAX_PARAMETERS];
        }
        let sizes = step.iter().take(counts.all).map(|step| step.abs());
        let scale = TRUST / sizes.fold(TRUST, larger);
        for (w, step) in self.mean.iter_mut().zip(&mut step).take(counts.all) {
            *step = smaller(RANGE - w.value(), larger(-RANGE - w.value(), *step * scale));
            *w += *step;
        }
        step
    }

    /// Two Kalman updates: on the innovation, and on its square, which has variance 2.
    fn condition_on(&mut self, evidence: &Evidence, count: usize) -> Parameters {
        let Evidence { innovation, spread, log_variance_slopes: mut kappa } = *evidence;
        let doubt = dot(&spread, &spread);
        let square = innovation * innovation / (1.0 + doubt);
        // 1/τ: beyond the gate a reading counts for less.
        let discount = larger(1.0, square / (GATE * GATE));
        let mut pull = 0.0f32;
        for i in 0..count {
            pull =
                larger(pull, (0..i + 1).map(|j| self.factor[j][i] * spread[j]).sum::<f32>().abs());
        }
        // The second bound shortens the step to the trust region, and weakens the update with it.
        let noise = (1.0 + CAUTION * doubt + (1.0 + doubt) * (discount - 1.0))
            .max(pull * innovation.abs() / TRUST - doubt);
        let mut step = condition(&mut self.factor, count, &spread, noise);
        linalg::rescale(&mut step, innovation);

        linalg::rescale(&mut kappa, 1.0 / (1.0 + doubt));
        let (excess, spread) =
            (square / discount - 1.0 - dot(&kappa, &step), self.spread(&kappa, count));
        linalg::add_scaled(&mut step, excess, &condition(&mut self.factor, count, &spread, 2.0));
        step
    }

    /// Fades the past by `φ = 2/(200 + age)`. One coordinate in turn takes a random walk that dies
    /// away with age, and gets back the share of its prior that has faded.
    fn anneal(&mut self, step: &mut Parameters, Counts { physical, all }: Counts) {
        let count = all.clamp(1, MAX_PARAMETERS);
        let turn = self.turn as usize % count;
        let first = if self.age >= SETTLED { physical } else { 0 };
        let fade = 2.0 / (200.0 + self.age as f32);
        for i in first..count {
            (0..i + 1).for_each(|j| self.factor[j][i] *= 1.0 + 0.5 * fade);
        }
        if (first..physical).contains(&turn) {
            let youth = 100.0 / (100.0 + self.age as f32);
            self.widen(turn, count, count as f32 * 1e-3 * youth * youth * youth);
        }
        let (row, variance) = (self.row(turn), self.variance(turn));
        if turn >= first {
            let gain = condition(&mut self.factor, count, &row, 1.0 / (count as f32 * fade));
            linalg::add_scaled(step, -(self.mean[turn].value() + step[turn]), &gain);
        }
        (self.turn, self.age) = ((turn as u32 + 1) % count as u32, self.age.min(SETTLED - 1) + 1);
        if turn < physical && variance < 0.25 && self.awake & 1 << turn == 0 {
            (self.awake, self.age) = (self.awake | 1 << turn, self.age.min(YOUNG));
        }
    }

    /// Adds to one coordinate's variance, by rotating a further column into `C`.
    fn widen(&mut self, index: usize, count: usize, variance: f32) {
        let mut column = [0.0; MAX_PARAMETERS];
        column[index % MAX_PARAMETERS] = math::sqrt(variance);
        for k in index..count.min(MAX_PARAMETERS) {
            let (pivot, entry) = (self.factor[k][k], column[k]);
            let norm = math::sqrt(pivot * pivot + entry * entry);
            let (cos, sin) = if norm > 0.0 { (pivot / norm, entry / norm) } else { (1.0, 0.0) };
            for i in k..count.min(MAX_PARAMETERS) {
                let old = self.factor[k][i];
                self.factor[k][i] = cos * old + sin * column[i];
                column[i] = cos * column[i] - sin * old;
            }
        }
    }

    fn row(&self, index: usize) -> Parameters {
        self.factor.each_ref().map(|column| column[index % MAX_PARAMETERS])
    }
}

/// `a` if `b` is NaN. On the chip `f32::max` is a call.
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

fn smaller(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}
