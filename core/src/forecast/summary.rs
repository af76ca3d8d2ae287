//! What is kept of *every* window. None of it depends on which windows are sampled, so the prior
//! and the bounds' constants may use it freely.

use super::frame::Frame;
use super::{Factor, Row};
use crate::math::{self, TwoFloat};
use crate::stored::{Stored, stored};

/// A factor is merged into the next once it holds 2 to this power of the one before.
const LEVEL_BITS: u32 = 10;

#[derive(Debug, Clone)]
pub struct Summary<const D: usize> {
    /// One f32 factor stalls after a million rows. Three only ever add like to like.
    levels: [Factor<D>; 3],
    /// The lower triangle of `Σ features featuresᵀ`.
    products: [[TwoFloat; D]; D],
    peaks: [f32; D],
    non_finite: u64,
}
stored!(Summary<D> { levels, products, peaks, non_finite });

impl<const D: usize> Summary<D> {
    /// Adds the `count`-th window.
    #[cfg_attr(optimised_for_speed, inline(always))]
    pub fn add(&mut self, row: &Row<D>, count: u64) {
        if row.is_non_finite() {
            self.non_finite = self.non_finite.saturating_add(1);
        } else {
            self.levels[0].absorb_often(row);
        }
        if count.is_multiple_of(1 << LEVEL_BITS) {
            self.carry(count);
        }
        for i in 0..D {
            if row.features[i].abs() > self.peaks[i] {
                core::hint::cold_path();
                self.peaks[i] = row.features[i].abs();
            }
            for j in 0..=i {
                self.products[i][j] += row.features[i] * row.features[j];
            }
        }
    }

    #[cold]
    fn carry(&mut self, count: u64) {
        for level in 1..3 {
            if count.trailing_zeros() >= LEVEL_BITS * level as u32 {
                let full = core::mem::replace(&mut self.levels[level - 1], Factor::ZERO);
                self.levels[level].merge(&full);
            }
        }
    }

    /// `centre = R⁻¹c` and `basis = √count · R⁻¹`, in which the features are about white.
    ///
    /// A filter's rows are a linearisation, which fails far from its learner's mean. So with that
    /// `anchor`, each unit of distance from it costs as much as two tolerances on every window.
    pub(super) fn frame(&self, count: u64, anchor: Option<&[f32]>, tolerance: f32) -> Frame<D> {
        let [small, mut middle, mut large] = self.levels;
        middle.merge(&small);
        large.merge(&middle);
        let firmness = anchor.map_or(0.0, |_| 2.0 * tolerance * math::sqrt(count as f32));
        Frame::new(large.solve_near(anchor.unwrap_or_default(), firmness), count as f32)
    }

    pub(super) fn feature_sums(&self) -> FeatureSums<D> {
        let entry = |i: usize, j: usize| self.products[i.max(j)][i.min(j)].value();
        let gram = core::array::from_fn(|i| core::array::from_fn(|j| entry(i, j)));
        FeatureSums { gram, peaks: self.peaks, non_finite: self.non_finite }
    }
}

/// The part of a [`Summary`] that the claims rest on.
#[derive(Debug, Clone, Copy)]
pub struct FeatureSums<const D: usize> {
    /// `Σ features featuresᵀ`. Over N windows, each entry is off by at most `4u + 4Nu²` times the
    /// root of the product of its two diagonal entries (u = 2⁻²⁴).
    pub gram: [[f32; D]; D],
    /// The largest size of each feature.
    pub peaks: [f32; D],
    /// Windows on which the model gave no usable number.
    pub non_finite: u64,
}
stored!(FeatureSums<D> { gram, peaks, non_finite });
