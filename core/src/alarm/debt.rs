//! The count behind both live guarantees.

use crate::stored::stored;

/// Over any interval, the misses exceed their allowance by at most so many.
const LIMIT: u32 = 6;

/// The share α of windows that may miss, in the integer units of a [`Debt`].
#[derive(Debug, Clone, Copy)]
pub struct Alpha {
    /// One miss.
    miss: u32,
    /// α of a miss: a multiple of 10.
    share: u32,
}

impl Alpha {
    #[inline]
    pub fn new((misses, out_of): (u16, u16)) -> Self {
        Self { miss: 10 * u32::from(out_of), share: 10 * u32::from(misses) }
    }

    #[inline]
    pub fn value(self) -> f32 {
        self.share as f32 / self.miss as f32
    }
}

/// Misses beyond their allowance. It is never negative, and stays within [`LIMIT`] as long as a
/// miss is risked only where [`room`](Self::room) allows. So over any interval it rises by at most
/// that much, and no rounding comes into it.
#[derive(Debug, Clone, Copy)]
pub struct Debt {
    units: u32,
}
stored!(Debt { units });

impl Debt {
    /// `1 − D/6`, which is positive, unless one more miss would take `D` past 6.
    #[inline]
    pub fn room(self, alpha: Alpha) -> Option<f32> {
        let limit = LIMIT * alpha.miss;
        let left = limit.saturating_sub(self.units);
        (left + alpha.share >= alpha.miss).then(|| left as f32 / limit as f32)
    }

    /// `D ← max(0, D + missed − α)`
    #[inline]
    pub fn charge(&mut self, missed: bool, alpha: Alpha) {
        let owed = self.units.saturating_add(if missed { alpha.miss } else { 0 });
        self.units = owed.saturating_sub(alpha.share);
    }

    /// `D ← max(0, D − α/10)`
    #[inline]
    pub fn forgive(&mut self, alpha: Alpha) {
        self.units = self.units.saturating_sub(alpha.share / 10);
    }
}
