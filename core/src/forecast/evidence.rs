//! What a host needs, besides the sample, to recompute a certificate.

use super::Fitted;
use crate::linalg::leading;
use crate::model::MAX_PARAMETERS;
use crate::system::MAX_PHYSICAL;

/// Vectors and matrices are padded with zeros to the width `W`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(bound(
        serialize = "[f32; W]: serde::Serialize, [[f32; W]; W]: serde::Serialize",
        deserialize = "[f32; W]: serde::Deserialize<'de>, [[f32; W]; W]: serde::Deserialize<'de>"
    ))
)]
#[non_exhaustive]
pub struct Evidence<const W: usize = MAX_PARAMETERS> {
    /// The size of the learner.
    pub dimension: usize,
    /// As deployed; for a filter model, their coordinates.
    pub parameters: [f32; W],
    /// Of the frame, and so the prior's mean.
    pub centre: [f32; W],
    /// Of the frame.
    pub basis: [[f32; W]; W],
    /// Of the posterior's covariance, in the frame.
    pub factor: [[f32; W]; W],
    /// The sum of `features featuresᵀ` over all windows.
    pub gram: [[f32; W]; W],
    /// The largest size of each feature over all windows.
    pub peaks: [f32; W],
}

impl<const W: usize> Evidence<W> {
    /// At another width, which must hold its dimension.
    pub fn resized<const V: usize>(&self) -> Evidence<V> {
        Evidence {
            dimension: self.dimension,
            parameters: leading(&self.parameters),
            centre: leading(&self.centre),
            basis: padded(&self.basis),
            factor: padded(&self.factor),
            gram: padded(&self.gram),
            peaks: leading(&self.peaks),
        }
    }
}

impl<const D: usize> Fitted<D> {
    pub fn evidence(&self) -> Evidence<MAX_PHYSICAL> {
        let posterior = &self.posterior;
        let exact = Evidence {
            dimension: D,
            parameters: posterior.parameters,
            centre: posterior.frame.centre,
            basis: posterior.frame.basis,
            factor: *posterior.spread.factor(),
            gram: self.sums.gram,
            peaks: self.sums.peaks,
        };
        exact.resized()
    }
}

fn padded<const D: usize, const W: usize>(rows: &[[f32; D]; D]) -> [[f32; W]; W] {
    core::array::from_fn(|i| leading(rows.get(i).map_or(&[], |row| row)))
}
