//! What a host needs, besides the sample, to recompute a certificate.

use super::Fitted;
use crate::linalg::leading;
use crate::model::MAX_PARAMETERS;

type Vector = [f32; MAX_PARAMETERS];
type Matrix = [Vector; MAX_PARAMETERS];

/// Vectors and matrices are padded with zeros.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Evidence {
    /// The size of the learner.
    pub dimension: usize,
    /// As deployed.
    pub parameters: Vector,
    /// Of the frame, and so the prior's mean.
    pub centre: Vector,
    /// Of the frame.
    pub basis: Matrix,
    /// Of the posterior's covariance, in the frame.
    pub factor: Matrix,
    /// The sum of `features featuresᵀ` over all windows.
    pub gram: Matrix,
    /// The largest size of each feature over all windows.
    pub peaks: Vector,
}

impl<const D: usize> Fitted<D> {
    pub fn evidence(&self) -> Evidence {
        let padded = |rows: &[[f32; D]; D]| {
            core::array::from_fn(|i| leading(rows.get(i).map_or(&[], |row| row)))
        };
        let posterior = &self.posterior;
        Evidence {
            dimension: D,
            parameters: leading(&posterior.parameters),
            centre: leading(&posterior.frame.centre),
            basis: padded(&posterior.frame.basis),
            factor: padded(posterior.spread.factor()),
            gram: padded(&self.sums.gram),
            peaks: leading(&self.sums.peaks),
        }
    }
}
