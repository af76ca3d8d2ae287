//! The slices of work that make one state's certificate.
//!
//! Their number depends on the sample's *size* alone. Windows that end during the fit are left out
//! of the next certificate, which is sound only because that pause says nothing of the draw.

use core::ops::Range;

use super::Optimiser;

/// Rows in one slice.
const ROWS: usize = 128;

/// One slice. The ranges are of rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Task {
    Frame,
    Survey(Range<usize>),
    Start,
    Accumulate(Range<usize>),
    Advance,
    Deploy,
    Score(Range<usize>),
    Audit(Range<usize>),
    BoundDrawn,
    BoundDeployed,
    BoundError,
}

#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    fit: usize,
    audit: usize,
    steps: usize,
}

impl Schedule {
    pub fn new([fit, audit]: [usize; 2], optimiser: Optimiser) -> Self {
        Self { fit, audit, steps: optimiser.steps() as usize }
    }

    pub fn slices(&self) -> usize {
        let (fit, audit) = (self.fit.div_ceil(ROWS), self.audit.div_ceil(ROWS));
        1 + (self.steps + 1) * (fit + 1) + 1 + fit + audit + 3
    }

    /// The task of a slice below [`slices`](Self::slices).
    pub fn task(&self, slice: usize) -> Task {
        let rows = |part: usize, total: usize| part * ROWS..total.min((part + 1) * ROWS);
        let (fit, audit) = (self.fit.div_ceil(ROWS), self.audit.div_ceil(ROWS));
        let Some(slice) = slice.checked_sub(1) else { return Task::Frame };
        let Some(slice) = slice.checked_sub((self.steps + 1) * (fit + 1)) else {
            return match (slice / (fit + 1), slice % (fit + 1)) {
                (0, part) if part < fit => Task::Survey(rows(part, self.fit)),
                (0, _) => Task::Start,
                (_, part) if part < fit => Task::Accumulate(rows(part, self.fit)),
                _ => Task::Advance,
            };
        };
        match slice.checked_sub(1) {
            None => Task::Deploy,
            Some(part) if part < fit => Task::Score(rows(part, self.fit)),
            Some(part) if part < fit + audit => Task::Audit(rows(part - fit, self.audit)),
            Some(part) if part == fit + audit => Task::BoundDrawn,
            Some(part) if part == fit + audit + 1 => Task::BoundDeployed,
            Some(_) => Task::BoundError,
        }
    }
}
