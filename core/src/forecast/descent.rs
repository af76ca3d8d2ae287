//! Bures-Wasserstein descent on the Gibbs potential of a sample, a few rows at a time.
//!
//! The potential is `V(w) = β Σ ρ(r(w)) + |w|² / (2 σ²)`, with `ρ(r) = √(1 + (r/κ)²) − 1`. The
//! bounds hold for every Gaussian, so a step that fails is skipped: it costs tightness, not truth.

use super::Row;
use super::frame::{Frame, MAX_LEVERAGE, limit_leverage};
use super::posterior::{KNEE, PRIOR_DEVIATION};
use crate::bures::{BwSgd, Derivatives, ForwardBackward};
use crate::gaussian::{Gaussian, GeometryError};
use crate::linalg::{self, dot};
use crate::math;
use crate::random::Generator;
use crate::stored::{Stored, Visitor, stored};

/// β / κ², with β = 0.3 the inverse temperature of one window.
const GAIN: f32 = 0.3 / (KNEE * KNEE);
const PRIOR_VARIANCE: f32 = PRIOR_DEVIATION * PRIOR_DEVIATION;
/// A residual beyond this many tolerances pulls no harder, and its square stays finite.
const MAX_RESIDUAL: f32 = 1e9;
/// The mean stays within this distance of the least-squares fit under Algorithm 1.
pub const MAX_SHIFT: f32 = 8.0;
/// Algorithm 1's step, as a share of 1 / smoothness. The theorem's step would need about 10⁸ steps.
const STOCHASTIC_STEP: f32 = 0.05;

/// How the posterior is fitted. A certificate is sound whichever is used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Optimiser {
    /// 20 forward-backward steps (Diao et al. 2023).
    #[default]
    ForwardBackward,
    /// 200 steps of Bures-Wasserstein SGD (Algorithm 1 of Haddouche and Guedj 2023).
    BwSgd,
}

impl Optimiser {
    pub(super) fn steps(self) -> u32 {
        match self {
            Self::ForwardBackward => 20,
            Self::BwSgd => 200,
        }
    }
}

impl Stored for Optimiser {
    const ZERO: Self = Self::ForwardBackward;

    fn walk(&mut self, visit: Visitor) {
        let mut word = *self as u32;
        word.walk(visit);
        *self = if word == Self::BwSgd as u32 { Self::BwSgd } else { Self::ForwardBackward };
    }
}

/// A variance below any that the descent reaches on `rows` rows, whatever they hold.
pub fn least_variance(dimension: usize, rows: usize) -> f32 {
    0.1 / (GAIN * MAX_LEVERAGE * dimension as f32 * rows as f32 + 1.0 / PRIOR_VARIANCE)
}

/// The 99th percentile of `|ψ|²`, found by halving a range of bit patterns once a pass.
#[derive(Debug, Clone, Copy)]
struct Envelope {
    low: u32,
    high: u32,
    above: u32,
}
stored!(Envelope { low, high, above });

impl Envelope {
    fn candidate(&self) -> u32 {
        self.low.midpoint(self.high)
    }

    fn narrow(&mut self, rows: usize) {
        let candidate = self.candidate();
        *if self.above as usize <= rows / 100 { &mut self.high } else { &mut self.low } = candidate;
        self.above = 0;
    }
}

/// The sizes of an error that matter to the descent.
#[derive(Clone, Copy)]
pub struct Scale {
    pub tolerance: f32,
    /// A row that the frame's centre misses by more than so many tolerances is skipped.
    pub wild: f32,
}

#[derive(Debug, Clone)]
pub struct Descent<const D: usize> {
    pub frame: Frame<D>,
    pub state: Gaussian<D>,
    /// 1 / the smoothness of the potential.
    step: f32,
    /// Where Algorithm 1 takes this step's derivatives.
    probe: [f32; D],
    /// The sums over this pass's rows so far; the Hessian's lower triangle only.
    sums: Derivatives<D>,
    envelope: Envelope,
}
stored!(Descent<D> { frame, state, step, probe, sums, envelope });

impl<const D: usize> Descent<D> {
    pub fn new(frame: Frame<D>) -> Self {
        Self {
            frame,
            state: Gaussian::standard(),
            envelope: Envelope { low: 0, high: f32::MAX.to_bits(), above: 0 },
            ..Self::ZERO
        }
    }

    /// At most 1% of the sample has `|ψ|²` beyond this, not counting wild rows.
    pub fn envelope(&self) -> f32 {
        f32::from_bits(self.envelope.high.min(f32::MAX.to_bits()))
    }

    /// Adds rows to the first pass, which finds the largest curvature that the loss can have.
    pub fn survey(&mut self, rows: impl Iterator<Item = Row<D>>, scale: Scale) {
        self.add(rows, scale, |_, _| (0.0, 1.0));
    }

    /// Adds rows to the pass of a step.
    pub fn accumulate(
        &mut self,
        rows: impl Iterator<Item = Row<D>>,
        scale: Scale,
        optimiser: Optimiser,
    ) {
        let (state, probe) = (self.state, self.probe);
        match optimiser {
            Optimiser::BwSgd => {
                self.add(rows, scale, |white, target| loss(target - dot(white, &probe)))
            }
            // Three-point Gauss-Hermite in the scalar residual.
            Optimiser::ForwardBackward => self.add(rows, scale, |white, target| {
                let residual = target - dot(white, state.mean());
                let node = math::sqrt(3.0 * state.variance_along(white));
                let (left, centre, right) =
                    (loss(residual - node), loss(residual), loss(residual + node));
                let mean = |left: f32, centre: f32, right: f32| {
                    (left + right) * (1.0 / 6.0) + centre * (2.0 / 3.0)
                };
                (mean(left.0, centre.0, right.0), mean(left.1, centre.1, right.1))
            }),
        }
    }

    /// `derivatives` gives the loss's slope and curvature from `ψ` and the residual at `w = 0`.
    #[inline]
    fn add(
        &mut self,
        rows: impl Iterator<Item = Row<D>>,
        Scale { tolerance, wild }: Scale,
        derivatives: impl Fn(&[f32; D], f32) -> (f32, f32),
    ) {
        let (mut sums, mut above) = (self.sums, 0u32);
        let candidate = f32::from_bits(self.envelope.candidate());
        for row in rows {
            let mut target = row.error(&self.frame.centre) / tolerance;
            if target.abs() > wild {
                continue;
            }
            let mut white = self.frame.whiten(&row.features);
            let leverage = dot(&white, &white);
            above += u32::from(leverage > candidate);
            limit_leverage(&mut white, &mut target, leverage);
            if target.abs() > MAX_RESIDUAL {
                target = MAX_RESIDUAL.copysign(target);
            }
            let (slope, curvature) = derivatives(&white, target);
            for i in 0..D {
                sums.gradient[i] -= slope * white[i];
                let weighted = curvature * white[i];
                for j in 0..=i {
                    sums.hessian[i][j] += weighted * white[j];
                }
            }
        }
        self.sums = sums;
        self.envelope.above = self.envelope.above.saturating_add(above);
    }

    /// Ends the first pass: chooses the step, and starts from a Gaussian of that variance.
    pub fn start(&mut self, rows: usize, optimiser: Optimiser, generator: &mut Generator) {
        let curvature = self.end_pass(rows).hessian;
        let widest =
            Gaussian::from_covariance([0.0; D], curvature).and_then(|g| g.principal_axes());
        let largest = widest.ok().and_then(|axes| axes.deviations.first().copied());
        self.step = largest.map_or(least_variance(D, rows), |root| 1.0 / (root * root));
        self.state = Gaussian::isotropic([0.0; D], math::sqrt(self.step)).unwrap_or(self.state);
        self.choose_probe(optimiser, generator);
    }

    /// Ends the pass of a step, and takes it.
    pub fn advance(&mut self, rows: usize, optimiser: Optimiser, generator: &mut Generator) {
        let mut derivatives = self.end_pass(rows);
        let at = if optimiser == Optimiser::BwSgd { &self.probe } else { self.state.mean() };
        linalg::add_scaled(&mut derivatives.gradient, 1.0 / PRIOR_VARIANCE, at);
        let _skipped: Result<(), GeometryError> = match optimiser {
            Optimiser::ForwardBackward => ForwardBackward::new(self.step)
                .and_then(|rule| rule.apply(&mut self.state, &derivatives)),
            Optimiser::BwSgd => BwSgd::new(STOCHASTIC_STEP * self.step, PRIOR_VARIANCE, MAX_SHIFT)
                .and_then(|rule| rule.apply(&mut self.state, &derivatives)),
        };
        self.choose_probe(optimiser, generator);
    }

    /// The potential's Hessian, and the data's part of its gradient.
    fn end_pass(&mut self, rows: usize) -> Derivatives<D> {
        self.envelope.narrow(rows);
        let mut sums = core::mem::replace(&mut self.sums, Derivatives::ZERO);
        for i in 0..D {
            sums.gradient[i] *= GAIN;
            for j in 0..=i {
                sums.hessian[i][j] *= GAIN;
                sums.hessian[j][i] = sums.hessian[i][j];
            }
            sums.hessian[i][i] += 1.0 / PRIOR_VARIANCE;
        }
        sums
    }

    fn choose_probe(&mut self, optimiser: Optimiser, generator: &mut Generator) {
        if optimiser == Optimiser::BwSgd {
            self.probe = self.state.sample(generator);
        }
    }
}

/// `κ² ρ′` and `κ² ρ″` at a residual.
#[inline]
fn loss(residual: f32) -> (f32, f32) {
    let soft = KNEE / math::sqrt(KNEE * KNEE + residual * residual);
    (residual * soft, soft * soft * soft)
}
