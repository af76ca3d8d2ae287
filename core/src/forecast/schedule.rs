//! The slices of work that make one state's certificate.
//!
//! Their number depends on the sample's *size* alone. Windows that end during the fit are left out
//! of the next certificate, which is sound only because that pause says nothing of the draw.

use core::ops::Range;

use super::Optimiser;
use super::pilot::{REFINEMENTS, STARTS};
use crate::bounds::POPULATION_BITS;

/// Rows in one slice.
const ROWS: usize = 128;
/// Halvings of the audit's search in one slice.
const HALVINGS: u32 = 8;

/// One slice. The ranges are of rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Task {
    Frame,
    TryStart,
    Refine,
    Choose,
    Survey(Range<usize>),
    Start,
    Accumulate(Range<usize>),
    Advance,
    Deploy,
    Score(Range<usize>),
    Audit(Range<usize>),
    BoundDrawn,
    /// These bits of the audit's limit.
    BoundDeployed(Range<u32>),
    BoundError,
}

#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    fit: usize,
    audit: usize,
    /// The slices of each stage, in the order of [`task`](Self::task).
    stages: [usize; 11],
}

impl Schedule {
    #[inline(never)]
    pub fn new([fit, audit]: [usize; 2], optimiser: Optimiser, has_pilot: bool) -> Self {
        let (pilot, parts) = (usize::from(has_pilot), fit.div_ceil(ROWS));
        let stages = [
            1,
            pilot * STARTS,
            pilot * REFINEMENTS,
            pilot,
            (optimiser.steps() as usize + 1) * (parts + 1),
            1,
            parts,
            audit.div_ceil(ROWS),
            1,
            if audit > 0 { POPULATION_BITS.div_ceil(HALVINGS) as usize } else { 1 },
            1,
        ];
        Self { fit, audit, stages }
    }

    pub fn slices(&self) -> usize {
        self.stages.iter().sum()
    }

    /// The task of a slice below [`slices`](Self::slices).
    pub fn task(&self, mut slice: usize) -> Task {
        let rows = |part: usize, total: usize| part * ROWS..total.min((part + 1) * ROWS);
        let stage = self.stages.iter().position(|&slices| match slice.checked_sub(slices) {
            Some(later) => {
                slice = later;
                false
            }
            None => true,
        });
        let parts = self.fit.div_ceil(ROWS);
        match stage {
            Some(0) => Task::Frame,
            Some(1) => Task::TryStart,
            Some(2) => Task::Refine,
            Some(3) => Task::Choose,
            Some(4) => match (slice / (parts + 1), slice % (parts + 1)) {
                (0, part) if part < parts => Task::Survey(rows(part, self.fit)),
                (0, _) => Task::Start,
                (_, part) if part < parts => Task::Accumulate(rows(part, self.fit)),
                _ => Task::Advance,
            },
            Some(5) => Task::Deploy,
            Some(6) => Task::Score(rows(slice, self.fit)),
            Some(7) => Task::Audit(rows(slice, self.audit)),
            Some(8) => Task::BoundDrawn,
            Some(9) => {
                let above = POPULATION_BITS - slice as u32 * HALVINGS;
                Task::BoundDeployed(above.saturating_sub(HALVINGS)..above)
            }
            _ => Task::BoundError,
        }
    }
}
