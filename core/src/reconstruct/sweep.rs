//! The passes over a window: the filter, the backward sweep and the forward sweep.
//!
//! At each instant the fitted law has a mean `m` and a covariance `S`. Under it the drift has the
//! mean `f̄` and the mean Jacobian `J`, and leaves a mean square `e` unexplained. Over a period `Δ`
//! the model's step is then `x' = a + F (x − m) + N ξ`, with
//!
//! ```text
//! a = m + Δ f̄    F = I + Δ J    N = diag(σ √Δ)
//! ```
//!
//! [`tilt`](super::tilt) turns it and a message `(η, Λ)` into the fitted step, and defines `u`, `G`
//! and `C`. A reading is `y = h · x` plus noise of variance `r`, and has the weight `β`.
//!
//! States are measured from the prior's mean, so that a large offset costs no digits.

use super::channel::Channel;
use super::memory::{Slots, is_finite, pack, slot_floats, unpack};
use super::pass::{Kind, Pass, Problem, Sums, Transition};
use super::plan::{Method, Start};
use super::tilt::{Message, Step, Tilted};
use crate::linalg::{add_scaled, dot, identity, product, times, transpose};
use crate::math;
use crate::model::{Bank, Point};
use crate::sde::{Adjoint, Linearised, Moments, Sde, sandwich};

/// A problem and its model, in `D` states.
pub(super) struct Sweep<'a, const D: usize> {
    sde: &'a dyn Sde<D>,
    problem: &'a Problem<'a>,
    period: f32,
    origin: [f32; D],
    noise: [f32; D],
    /// The reciprocal of the noise, or 0 where there is none.
    whiten: [f32; D],
    point: Point,
    time: f32,
}

/// The model's step from one instant, and the drift behind it.
struct Prior<const D: usize> {
    step: Step<D>,
    drift: Linearised<D>,
    /// The moments that it starts from, in the states' own coordinates.
    law: Moments<D>,
}

impl<'a, const D: usize> Sweep<'a, D> {
    const SLOT: usize = slot_floats(D);

    pub fn new(sde: &'a dyn Sde<D>, problem: &'a Problem<'a>) -> Self {
        let noise = first(&problem.noise);
        let whiten = noise.map(|sd| if sd > 0.0 { 1.0 / sd } else { 0.0 });
        let origin = first(&problem.start.mean);
        let period = problem.plan.shape.period;
        Self { sde, problem, period, origin, noise, whiten, point: Point::default(), time: 0.0 }
    }

    /// Takes `pass` over `count` more instants. False if it fails, at the instant where it stops.
    pub fn run(
        &mut self,
        pass: &mut Pass,
        slots: Slots<&mut [f32]>,
        beta: f32,
        count: usize,
    ) -> bool {
        let Slots { messages, work } = slots;
        for _ in 0..count {
            let at = pass.steps * Self::SLOT;
            let stepped = match pass.kind {
                Kind::Filter => self.filter(pass, work, beta),
                Kind::Backward { curved } => self.backward(pass, work, beta, curved),
                Kind::Forward { share, keep } => {
                    self.forward(pass, &mut messages[at..], &mut work[at..], share, keep)
                }
            };
            if stepped.is_none() {
                return false;
            }
            pass.steps += 1;
        }
        true
    }

    /// The fitted chain's transition into `step`.
    pub fn transition(&mut self, slots: &Slots<&[f32]>, step: usize) -> Option<Transition> {
        let prior = self.prior_into(step, &slots.work[step.saturating_sub(1) * Self::SLOT..]);
        let tilted = prior.step.tilt(&message(&slots.messages[step * Self::SLOT..]))?;
        let root = if self.narrows(step) { tilted.noise.root() } else { identity() };
        let mut wide = Transition::default();
        for i in 0..D {
            wide.slope[i][..D].copy_from_slice(&tilted.slope[i]);
            wide.root[i][..D].copy_from_slice(&root[i].map(|entry| prior.step.noise[i] * entry));
        }
        Some(wide)
    }

    /// The prior of the next window: this one's end, a step later, widened by the first prior.
    pub fn next_start(&mut self, work: &[f32]) -> Option<Start> {
        let steps = self.problem.plan.steps as usize;
        let law = self.predict(steps, &work[(steps - 1) * Self::SLOT..]);
        let mut start = self.problem.plan.initial;
        for i in 0..D {
            start.mean[i] = self.origin[i] + law.mean[i];
            let variance = law.covariance[i][i].abs() + start.deviation[i] * start.deviation[i];
            start.deviation[i] = math::sqrt(variance);
        }
        start.mean.iter().chain(&start.deviation).all(|x| x.is_finite()).then_some(start)
    }

    /// Whether the chain's noise at `step` is fitted, or is the model's own.
    fn narrows(&self, step: usize) -> bool {
        step == 0 || self.problem.plan.method == Method::Riccati
    }

    /// The model's step into `step`, from the moments in the slot `before`.
    #[inline(never)]
    fn prior_into(&mut self, step: usize, before: &[f32]) -> Prior<D> {
        let (zero, none) = ([0.0; D], [[0.0; D]; D]);
        let Some(from) = step.checked_sub(1) else {
            return Prior {
                step: Step { mean: zero, slope: none, noise: first(&self.problem.start.deviation) },
                drift: Linearised::exact(zero, none, zero),
                law: Moments { mean: zero, covariance: none },
            };
        };
        self.move_to(from);
        let (mut mean, covariance) = unpack(before);
        let mut law = Moments { mean, covariance };
        add_scaled(&mut law.mean, 1.0, &self.origin);
        let drift = self.sde.linearise(&law, &self.point, self.time);
        let (period, mut slope) = (self.period, identity());
        add_scaled(&mut mean, period, &drift.mean);
        for i in 0..D {
            add_scaled(&mut slope[i], period, &drift.jacobian[i]);
        }
        Prior { step: Step { mean, slope, noise: self.noise }, drift, law }
    }

    /// Sets the time, the inputs and the lags. At the last instant the inputs' rates are 0.
    #[inline(always)]
    fn move_to(&mut self, step: usize) {
        let Problem { plan, forcing, seconds, .. } = self.problem;
        self.time = seconds + step as f32 * self.period;
        if plan.shape.inputs > 0 {
            let width = plan.shape.inputs + plan.lags().len();
            let (row, later) = forcing[step * width..].split_at(width);
            for i in 0..plan.shape.inputs {
                self.point[Bank::Inputs][i] = row[i];
                self.point[Bank::Rates][i] =
                    later.get(i).map_or(0.0, |next| (next - row[i]) / self.period);
            }
            self.point[Bank::LagGaps][..plan.lags().len()]
                .copy_from_slice(&row[plan.shape.inputs..]);
        }
    }

    /// `m ← a` and `S ← F S Fᵀ + N²`.
    fn predict(&mut self, step: usize, before: &[f32]) -> Moments<D> {
        let Prior { step, law, .. } = self.prior_into(step, before);
        let mut covariance = sandwich(&step.slope, &law.covariance);
        for i in 0..D {
            covariance[i][i] += step.noise[i] * step.noise[i];
        }
        Moments { mean: step.mean, covariance }
    }

    /// Visits the channels that are present in the pass's next readings, while those are at
    /// `step`: their weights, their value from the origin, and their noise's variance.
    #[inline(always)]
    fn read(&self, pass: &mut Pass, step: usize, mut visit: impl FnMut(&[f32; D], f32, f32)) {
        let readings = &self.problem.readings;
        while pass.readings < readings.len() {
            let backward = matches!(pass.kind, Kind::Backward { .. });
            let index = if backward { readings.len() - 1 - pass.readings } else { pass.readings };
            if readings.step(index) != Some(step) {
                break;
            }
            for (channel, value) in self.problem.plan.channels().iter().zip(readings.values(index))
            {
                let Channel { weights, noise, .. } = channel;
                if let Some(value) = value {
                    let weights = first(weights);
                    visit(&weights, value - dot(&weights, &self.origin), noise * noise);
                }
            }
            pass.readings += 1;
        }
    }

    /// The first guess: a Gaussian filter, whose readings have the variance `r/β`.
    fn filter(&mut self, pass: &mut Pass, work: &mut [f32], beta: f32) -> Option<()> {
        let step = pass.steps;
        let mut law = self.predict(step, &work[step.saturating_sub(1) * Self::SLOT..]);
        self.read(pass, step, |weights, value, variance| {
            law.observe(weights, value, variance / beta)
        });
        let slot = &mut work[step * Self::SLOT..];
        is_finite(&law.mean, &law.covariance).then(|| pack(slot, &law.mean, &law.covariance))
    }

    /// The Riccati sweep: carries the next message back, and adds `β y h/r` to `η` and
    /// `β h hᵀ/r` to `Λ` for each reading.
    fn backward(
        &mut self,
        pass: &mut Pass,
        work: &mut [f32],
        beta: f32,
        curved: bool,
    ) -> Option<()> {
        let step = self.problem.plan.steps as usize - 1 - pass.steps;
        let (here, later) = work[step * Self::SLOT..].split_at_mut(Self::SLOT);
        let mut cost = Message { information: [0.0; D], precision: [[0.0; D]; D] };
        if !later.is_empty() {
            cost = self.carry_back(step, here, &message(later), curved)?;
        }
        self.read(pass, step, |weights, value, variance| {
            add_scaled(&mut cost.information, beta / variance * value, weights);
            for i in 0..D {
                add_scaled(&mut cost.precision[i], beta / variance * weights[i], weights);
            }
        });
        let Message { information, precision } = &cost;
        is_finite(information, precision).then(|| pack(here, information, precision))
    }

    /// What the message `next` means for the instant before it, whose moments are `here`. With the
    /// tilted mean `m'` and slope `F'`, the cost there has the gradient and the Hessian
    ///
    /// ```text
    /// g = Fᵀ (Λ m' − η)    H = Fᵀ Λ F'
    /// ```
    ///
    /// and, if `curved`, the drift's [curvature](Sde::curvature). The message is `(H m − g, H)`.
    fn carry_back(
        &mut self,
        step: usize,
        here: &[f32],
        next: &Message<D>,
        curved: bool,
    ) -> Option<Message<D>> {
        let prior = self.prior_into(step + 1, here);
        let tilted = prior.step.tilt(next)?;
        // `Λ m' − η` and `Λ F'`. With noise they equal `−N⁻¹ u` and `−N⁻¹ G`, in which nothing
        // cancels however sharp the message is.
        let (mut pull, mut slope) = ([0.0; D], [[0.0; D]; D]);
        for i in 0..D {
            if self.whiten[i] > 0.0 {
                pull[i] = -self.whiten[i] * tilted.shift[i];
                add_scaled(&mut slope[i], -self.whiten[i], &tilted.gain[i]);
            } else {
                pull[i] = dot(&next.precision[i], &tilted.mean) - next.information[i];
                slope[i] = times(&transpose(&tilted.slope), &next.precision[i]);
            }
        }
        let back = transpose(&prior.step.slope);
        let (mut gradient, mut hessian) = (times(&back, &pull), product(&back, &slope));
        if curved {
            let period = self.period;
            let spread = product(&slope, &prior.law.covariance);
            let mut adjoint = Adjoint { pull: [0.0; D], spread: [[0.0; D]; D], weights: [0.0; D] };
            for i in 0..D {
                adjoint.pull[i] = period * pull[i];
                add_scaled(&mut adjoint.spread[i], period, &spread[i]);
                adjoint.weights[i] = square(period * self.whiten[i]);
            }
            let extra = self.sde.curvature(&prior.law, &self.point, self.time, &adjoint);
            add_scaled(&mut gradient, 1.0, &extra.gradient);
            for i in 0..D {
                add_scaled(&mut hessian[i], 1.0, &extra.hessian[i]);
            }
        }
        for i in 0..D {
            for j in 0..i {
                hessian[i][j] = 0.5 * (hessian[i][j] + hessian[j][i]);
                hessian[j][i] = hessian[i][j];
            }
        }
        let mut information = times(&hessian, &first(here));
        add_scaled(&mut information, -1.0, &gradient);
        Some(Message { information, precision: hessian })
    }

    /// The moments of the chain that the messages define, and the terms of its free energy:
    ///
    /// ```text
    /// m ← a + N u    S ← F' S F'ᵀ + N C N    with F' = F + N G
    /// 2 KL     += |u|² + tr(G S Gᵀ) + Σ Δ² e/N² + tr(C − I) − ln det C
    /// 2 misfit += ((y − h · m)² + hᵀ S h)/r
    /// ```
    ///
    /// The KL takes the old `S`, and the misfit the new. VGPA puts `I` for `C` after the first instant.
    fn forward(
        &mut self,
        pass: &mut Pass,
        accepted: &mut [f32],
        work: &mut [f32],
        share: f32,
        keep: bool,
    ) -> Option<()> {
        let (step, accepted, work) =
            (pass.steps, &mut accepted[..Self::SLOT], &mut work[..Self::SLOT]);
        // At either end the other slot may hold anything.
        let mut cost = message(if share == 1.0 { work } else { accepted });
        if share > 0.0 && share < 1.0 {
            cost.move_towards(&message(work), share);
        }
        let prior = self.prior_into(step, &pass.moments);
        let tilted = prior.step.tilt(&cost)?;

        let (narrows, noise) = (self.narrows(step), &prior.step.noise);
        let white = if narrows { tilted.noise.covariance } else { identity() };
        let mut covariance = sandwich(&tilted.slope, &prior.law.covariance);
        let mut twice_kl = if narrows { tilted.noise.twice_kl() } else { 0.0 };
        for i in 0..D {
            for j in 0..D {
                covariance[i][j] += noise[i] * noise[j] * white[i][j];
            }
            twice_kl += square(tilted.shift[i])
                + dot(&tilted.gain[i], &times(&prior.law.covariance, &tilted.gain[i]))
                + square(self.period * self.whiten[i]) * prior.drift.unexplained[i];
        }
        (twice_kl.is_finite() && is_finite(&tilted.mean, &covariance)).then_some(())?;
        pack(&mut pass.moments, &tilted.mean, &covariance);
        pass.sums.kl += 0.5 * twice_kl;
        let mut misfit = pass.sums.misfit;
        self.read(pass, step, |weights, value, variance| {
            let spread = dot(weights, &times(&covariance, weights));
            misfit += 0.5 * (square(value - dot(weights, &tilted.mean)) + spread) / variance;
        });
        pass.sums.misfit = misfit;
        if keep {
            self.add_rounding(&mut pass.sums, &prior, &tilted, &cost);
            pack(accepted, &cost.information, &cost.precision);
            pack(work, &tilted.mean, &covariance);
        }
        misfit.value().is_finite().then_some(())
    }

    /// Notes how far rounding may have moved this step from the one whose KL was summed.
    fn add_rounding(&self, sums: &mut Sums, prior: &Prior<D>, to: &Tilted<D>, cost: &Message<D>) {
        let sizes = prior.law.mean.map(f32::abs);
        for i in 0..D {
            let terms = dot(&prior.drift.jacobian[i].map(f32::abs), &sizes);
            let slip = f32::EPSILON * (to.mean[i].abs() + self.period * terms);
            sums.slips += if self.whiten[i] > 0.0 {
                square(slip * self.whiten[i])
            } else {
                square(slip) * cost.precision[i][i].abs()
            };
        }
        sums.growth += to.noise.growth;
        sums.estimated |= !prior.drift.exact;
    }
}

#[inline(always)]
fn message<const D: usize>(slot: &[f32]) -> Message<D> {
    let (information, precision) = unpack(slot);
    Message { information, precision }
}

#[inline(always)]
fn first<const D: usize>(values: &[f32]) -> [f32; D] {
    core::array::from_fn(|i| values[i])
}

#[inline(always)]
fn square(x: f32) -> f32 {
    x * x
}
