//! The loss of a set of parameters over whole logs, with its gradient and Fisher's matrix.
//!
//! The loss is `Σ ½ ln 2πS + ℓ(z)` over all readings, where `ℓ` is `z²/2` up to the gate and grows
//! as a logarithm beyond it. Twins of the filter, each with one coordinate nudged, give the slopes.

use std::array::from_fn;

use nalgebra::{DMatrix, DVector};
use sdecert_core::filter::Restart;
use sdecert_core::system::{MAX_INPUTS, MAX_PARAMETERS};

use super::bank::Bank;
use super::experiment::{Experiment, Sample};
use super::tape::{LANES, Lanes, Tape};
use crate::model::Equations;

const NUDGE: f64 = 1e-5;
const MAX_SUBSTEPS: f64 = 64.0;

pub struct Likelihood<'a> {
    pub equations: &'a Equations<'a>,
    pub experiments: &'a [Experiment],
    tape: Tape,
    /// Beyond this many deviations an innovation is at first taken for an outlier.
    pub gate: f64,
}

pub struct Sums {
    pub loss: f64,
    pub gradient: DVector<f64>,
    pub fisher: DMatrix<f64>,
}

/// Where the filter failed on a step of ordinary length. Such parameters have no likelihood.
#[derive(Debug, Clone, Copy)]
pub struct Breakdown {
    pub experiment: usize,
    pub row: usize,
    /// The state that was too fast to follow, and its time constant; or none, if it diverged.
    pub stiff: Option<(usize, f64)>,
}

/// What the filter made of one row.
pub struct Filtered<'a> {
    pub experiment: usize,
    pub row: usize,
    pub restart: Option<Restart>,
    /// Each state's mean and deviation.
    pub states: &'a [[f64; 2]],
    /// Each sensor's innovation and its deviation, if it was read.
    pub innovations: &'a [Option<[f64; 2]>],
}

type Observer<'a> = Option<&'a mut dyn FnMut(Filtered)>;

impl<'a> Likelihood<'a> {
    pub fn new(equations: &'a Equations<'a>, experiments: &'a [Experiment]) -> Self {
        Self { equations, experiments, tape: Tape::new(equations), gate: 4.0 }
    }

    pub fn loss(&self, w: &DVector<f64>) -> Result<f64, Breakdown> {
        self.dispatch(w, 0, None).map(|sums| sums.loss)
    }

    pub fn with_slopes(&self, w: &DVector<f64>) -> Result<Sums, Breakdown> {
        self.dispatch(w, w.len(), None)
    }

    pub fn observe(
        &self,
        w: &DVector<f64>,
        mut see: impl FnMut(Filtered),
    ) -> Result<(), Breakdown> {
        self.dispatch(w, 0, Some(&mut see)).map(drop)
    }

    fn dispatch(&self, w: &DVector<f64>, twins: usize, see: Observer) -> Result<Sums, Breakdown> {
        let pass = [
            Self::pass::<1>,
            Self::pass::<2>,
            Self::pass::<3>,
            Self::pass::<4>,
            Self::pass::<5>,
            Self::pass::<6>,
        ];
        pass[self.tape.states.len() - 1](self, w, twins, see)
    }

    /// The first lane is the centre, and lane `i + 1` has coordinate `i` nudged.
    fn pass<const N: usize>(
        &self,
        w: &DVector<f64>,
        twins: usize,
        mut see: Observer,
    ) -> Result<Sums, Breakdown> {
        let bank = |first: usize| {
            let priors = self.equations.priors.iter().zip(w).enumerate();
            let nudge =
                |i: usize, lane| if i < twins && first + lane == i + 1 { NUDGE } else { 0.0 };
            let lanes = |(i, (prior, w)): (usize, (&crate::model::Prior, &f64))| {
                Lanes::from_array(from_fn(|lane| prior.at(w + nudge(i, lane))))
            };
            Bank::<N>::new(&self.tape, priors.map(lanes))
        };
        let mut banks: Vec<_> = (0..=twins).step_by(LANES).map(bank).collect();
        let mut sums = Sums {
            loss: 0.0,
            gradient: DVector::zeros(twins),
            fisher: DMatrix::zeros(twins, twins),
        };
        let mut innovations = vec![None; self.tape.sensors.len()];
        for (experiment, log) in self.experiments.iter().enumerate() {
            self.restart(&mut banks, false);
            let mut last = None;
            for (row, sample) in log.samples().enumerate() {
                let failed = |stiff| Breakdown { experiment, row, stiff };
                let from = last.replace(sample.inputs).unwrap_or(sample.inputs);
                let restart = self.predict(&mut banks, from, &sample).map_err(failed)?;
                for (sensor, &reading) in sample.readings.iter().enumerate() {
                    let reading = match self.equations.system.sensors[sensor].wrap {
                        None => reading,
                        wrap => crate::reference::nearest(
                            reading,
                            banks[0].expected(sensor, sample.inputs),
                            wrap,
                        ),
                    };
                    let correct = |bank: &mut Bank<N>| {
                        bank.correct(sensor, reading, sample.inputs, self.gate)
                    };
                    innovations[sensor] = (!reading.is_nan())
                        .then(|| self.score(banks.iter_mut().map(correct), &mut sums));
                }
                if !sums.loss.is_finite() {
                    return Err(failed(None));
                }
                if let Some(see) = &mut see {
                    let Bank { mean, covariance, .. } = &banks[0];
                    let state =
                        |i: usize| [mean[i], covariance[i][i].sqrt()].map(|x| x.as_array()[0]);
                    let (states, innovations) = (&from_fn::<_, N, _>(state), &innovations);
                    see(Filtered { experiment, row, restart, states, innovations });
                }
            }
        }
        sums.fisher.fill_upper_triangle_with_lower_triangle();
        Ok(sums)
    }

    /// Moves every twin on by the centre's substeps.
    fn predict<const N: usize>(
        &self,
        banks: &mut [Bank<N>],
        from: &[f64],
        &Sample { elapsed, inputs: to, .. }: &Sample,
    ) -> Result<Option<Restart>, Option<(usize, f64)>> {
        if elapsed <= 0.0 {
            return Ok((elapsed < 0.0)
                .then_some(Restart::ClockReset)
                .inspect(|_| self.restart(banks, false)));
        }
        let (model, rates) = (self.equations.model, banks[0].rates(from));
        let (fastest, rate) = (0..).zip(rates).max_by(|a, b| a.1.total_cmp(&b.1)).ok_or(None)?;
        let (work, is_gap) = (2.0 * rate * elapsed, elapsed > 1.5 * model.time.period);
        if rates.iter().any(|rate| rate.is_nan()) {
            return Err(None);
        } else if work > 4.0 * MAX_SUBSTEPS {
            self.restart(banks, true);
            return if is_gap {
                Ok(Some(Restart::Gap))
            } else {
                Err(Some((fastest, rate.recip())))
            };
        }
        let count = work.ceil().clamp(1.0, MAX_SUBSTEPS);
        for step in 0..count as usize {
            let mut inputs = [[0.0; MAX_INPUTS]; 3];
            for (i, input) in model.inputs.iter().enumerate() {
                let change = if input.joined { (to[i] - from[i]) / count } else { 0.0 };
                (0..3)
                    .for_each(|k| inputs[k][i] = from[i] + change * (step as f64 + k as f64 / 2.0));
            }
            let inputs = [&inputs[0][..], &inputs[1], &inputs[2]];
            banks.iter_mut().for_each(|bank| bank.predict(elapsed / count, inputs));
        }
        if banks.iter().all(Bank::is_in_range) {
            return Ok(None);
        }
        self.restart(banks, false);
        if is_gap { Ok(Some(Restart::Diverged)) } else { Err(None) }
    }

    fn restart<const N: usize>(&self, banks: &mut [Bank<N>], keep_mean: bool) {
        let initial: [_; N] = from_fn(|i| self.equations.initial[i]);
        let mean =
            from_fn(|i| if keep_mean { banks[0].mean[i].as_array()[0] } else { initial[i].mean });
        banks.iter_mut().for_each(|bank| bank.restart(mean, initial.map(|state| state.sd)));
    }

    /// Adds one reading, given every twin's `e` and `S`. With `ψ = −∂e/∂w`, `κ = ∂ ln S/∂w` and
    /// `τ = min(1, gate²/z²)`, the gradient gains `½ (1 − τz²) κ − τeψ/S`, and Fisher's matrix
    /// `τψψᵀ/S + ½ κκᵀ`.
    fn score(&self, banks: impl Iterator<Item = [Lanes; 2]>, sums: &mut Sums) -> [f64; 2] {
        const MOST: usize = (MAX_PARAMETERS + 1).next_multiple_of(LANES);
        let (mut e, mut s) = ([0.0; MOST], [0.0; MOST]);
        for ([innovations, variances], first) in banks.zip((0..).step_by(LANES)) {
            e[first..first + LANES].copy_from_slice(innovations.as_array());
            s[first..first + LANES].copy_from_slice(variances.as_array());
        }
        let square = e[0] * e[0] / s[0];
        let tail = (self.gate * self.gate / square).min(1.0);
        let beyond = if tail < 1.0 { self.gate * self.gate * libm::log(tail) } else { 0.0 };
        sums.loss += (libm::log(std::f64::consts::TAU * s[0]) + tail * square - beyond) / 2.0;

        let (twins, weight) = (sums.gradient.len(), tail / s[0]);
        let (mut psi, mut kappa) = ([0.0; MAX_PARAMETERS], [0.0; MAX_PARAMETERS]);
        let (gradient, fisher) = (sums.gradient.as_mut_slice(), sums.fisher.as_mut_slice());
        for i in 0..twins {
            psi[i] = (e[0] - e[i + 1]) * (1.0 / NUDGE);
            kappa[i] = (s[i + 1] - s[0]) / (s[i + 1] + s[0]) * (2.0 / NUDGE);
            gradient[i] += (1.0 - tail * square) * kappa[i] / 2.0 - weight * e[0] * psi[i];
            for j in 0..=i {
                fisher[j * twins + i] += weight * psi[i] * psi[j] + kappa[i] * kappa[j] / 2.0;
            }
        }
        [e[0], s[0].sqrt()]
    }
}
