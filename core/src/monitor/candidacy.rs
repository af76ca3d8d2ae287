//! What a learner gathers for its next certificate, and the nothing that a watcher has in its place.

use super::steps::StepFit;
use crate::forecast::Stage;
use crate::stored::{Stored, Visitor, stored};

/// [`Candidate`] or [`NoCandidate`]. Both have the same words in saved state.
pub trait Candidacy<const D: usize>: Stored {
    const CERTIFIES: bool;

    fn get(&self) -> Option<&Candidate<D>>;
    fn get_mut(&mut self) -> Option<&mut Candidate<D>>;
    fn clear(&mut self);
}

#[derive(Debug, Clone)]
#[repr(C)] // As a learner is.
pub struct Candidate<const D: usize> {
    pub steps: StepFit<D>,
    pub stage: Stage<D>,
}
stored!(Candidate<D> { stage, steps });

impl<const D: usize> Candidacy<D> for Candidate<D> {
    const CERTIFIES: bool = true;

    #[inline(always)]
    fn get(&self) -> Option<&Self> {
        Some(self)
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut Self> {
        Some(self)
    }

    fn clear(&mut self) {
        // Field by field: `Self::ZERO` is not all zeros, so a copy of it would stand in flash.
        self.stage = Stage::new();
        self.steps = Stored::ZERO;
    }
}

/// Steps over a candidate in saved state. In its own saves it writes the shortest there is.
#[derive(Debug, Clone)]
pub struct NoCandidate<const D: usize> {
    /// Of the stage being stepped over, which may span several blocks.
    tag: u32,
}

impl<const D: usize> Stored for NoCandidate<D> {
    const ZERO: Self = Self { tag: Stage::<D>::FAILED };

    fn walk(&mut self, visit: Visitor) {
        self.tag.walk(visit);
        let steps = const { StepFit::<D>::WORDS.unwrap() };
        visit.blank(Stage::<D>::words(self.tag, visit.version()) + steps);
    }
}

impl<const D: usize> Candidacy<D> for NoCandidate<D> {
    const CERTIFIES: bool = false;

    #[inline(always)]
    fn get(&self) -> Option<&Candidate<D>> {
        None
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut Candidate<D>> {
        None
    }

    fn clear(&mut self) {
        *self = Self::ZERO;
    }
}
