//! The order of a fit's passes, and the guard that never lets its free energy rise.

use super::error::{PathError, Result};
use super::pass::{Kind, Pass, Sums};
use crate::math;

/// The fit ends when a sweep gains less than this, in nats.
const GAIN: f32 = 0.01;
const SMALLEST_SHARE: f32 = 1.0 / 16.0;
const MAX_SWEEPS: u32 = 50;

/// One fit, at one weight of the readings.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fit {
    pub beta: f32,
    pub pass: Pass,
    pub sweeps: u32,
    /// The sums of the law that the memory holds, once there is one.
    accepted: Option<Sums>,
    /// The backward sweep that made the present proposal.
    curved: bool,
    /// Whether a backward sweep follows when the memory next holds a law, and if it is curved.
    then: Option<bool>,
}

/// What is known of a finished fit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fitted {
    pub beta: f32,
    /// At least the divergence from the model, where that is known.
    pub kl: Option<f32>,
    pub free_energy: f32,
    pub sweeps: u32,
}

impl Fit {
    pub fn new(beta: f32) -> Self {
        let pass = Pass::new(Kind::Filter);
        Self { beta, pass, sweeps: 0, accepted: None, curved: false, then: Some(true) }
    }

    /// Starts the pass that follows the present one, which has ended or has failed. Returns the
    /// result if there is none.
    pub fn proceed(&mut self, succeeded: bool, steps: u32) -> Result<Option<Fitted>> {
        let next = match (self.pass.kind, self.accepted, succeeded) {
            (Kind::Filter, _, true) => Kind::Backward { curved: false },
            (Kind::Backward { .. }, accepted, true) => {
                Kind::Forward { share: 1.0, keep: accepted.is_none() }
            }
            (Kind::Backward { .. }, Some(_), false) => self.reject(),
            (Kind::Forward { share, keep: false }, Some(accepted), _) => {
                let gain = self.free_energy(&accepted) - self.free_energy(&self.pass.sums);
                if succeeded && gain > -GAIN / 10.0 {
                    self.then = (gain > GAIN).then_some(true);
                    Kind::Forward { share: if gain > 0.0 { share } else { 0.0 }, keep: true }
                } else if share > SMALLEST_SHARE {
                    Kind::Forward { share: share / 2.0, keep: false }
                } else {
                    self.reject()
                }
            }
            (Kind::Forward { .. }, _, true) => {
                self.accepted = Some(self.pass.sums);
                match self.then.filter(|_| self.sweeps < MAX_SWEEPS) {
                    Some(curved) => Kind::Backward { curved },
                    None => return self.finish(steps).map(Some),
                }
            }
            (Kind::Backward { .. }, None, false) => {
                return Err(PathError::Diverged { step: steps - 1 - self.pass.steps as u32 });
            }
            (_, _, false) => return Err(PathError::Diverged { step: self.pass.steps as u32 }),
        };
        if let Kind::Backward { curved } = next {
            (self.curved, self.sweeps) = (curved, self.sweeps + 1);
        }
        self.pass = Pass::new(next);
        Ok(None)
    }

    /// Restores the accepted law's moments. A sweep without the curvature may yet do better.
    fn reject(&mut self) -> Kind {
        self.then = self.curved.then_some(false);
        Kind::Forward { share: 0.0, keep: true }
    }

    fn free_energy(&self, sums: &Sums) -> f32 {
        sums.kl.value() + self.beta * sums.misfit.value()
    }

    fn finish(&self, steps: u32) -> Result<Fitted> {
        let sums = &self.pass.sums;
        // A divergence is a squared norm of the drift's change, so slips add under the root.
        let root = math::sqrt(sums.kl.value().abs()) + math::sqrt(0.5 * sums.slips);
        let kl = root * root * (1.0 + margin(steps)) + 0.02 + 4.0 * f32::EPSILON * sums.growth;
        let free_energy = self.free_energy(sums);
        if !(kl + free_energy).is_finite() {
            return Err(PathError::Diverged { step: steps - 1 });
        }
        let kl = (!sums.estimated).then_some(kl);
        Ok(Fitted { beta: self.beta, kl, free_energy, sweeps: self.sweeps })
    }
}

/// Covers the rounding of the covariances in a window: relative for a KL, absolute for a chance.
/// It is measured, not proved.
pub(super) fn margin(steps: u32) -> f32 {
    1e-7 * steps.max(1000) as f32
}
