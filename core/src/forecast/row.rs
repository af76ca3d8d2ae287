//! One window as a row of the regression `change ≈ features · θ`.

use super::window::resized;
use super::{Outcome, Step};
use crate::linalg::{dot, rescale};

/// The largest feature or change that is learned from: 2⁴⁰ squares of it still fit an f32.
const LIMIT: f32 = 1e13;
const WILD: f32 = 8.0;
// The sum of 16 sizes is at most 4 times the root of their squares.
const _: () = assert!(crate::system::MAX_PHYSICAL < 15);

/// The forecast of `change` is `features · θ`.
#[derive(Debug, Clone, Copy)]
pub struct Row<const D: usize> {
    pub features: [f32; D],
    pub change: f32,
}

impl<const D: usize> Row<D> {
    /// Stands for a window on which the model gave NaN or a number beyond [`LIMIT`]. It teaches
    /// nothing and every forecast misses it; dropping it would flatter the model.
    pub const NON_FINITE: Self = Self { features: [0.0; D], change: f32::MAX };

    #[inline]
    pub fn new(window: &Outcome) -> Self {
        let mut row = Self { features: resized(&window.features), change: window.change };
        if !row.is_within_limit() {
            core::hint::cold_path();
            (row.features, row.change) = (Self::NON_FINITE.features, Self::NON_FINITE.change);
        }
        row
    }

    /// As if a filter's own forecast had erred by at most [`WILD`] tolerances, so that one wild
    /// reading cannot throw the prior's centre. That may be any function of the stream.
    #[inline]
    pub fn tamed(mut self, window: &Outcome, tolerance: f32) -> Self {
        if let Some(made) = window.made.filter(|made| made.error.abs() > WILD * tolerance)
            && !self.is_non_finite()
        {
            self.change -= made.error - (WILD * tolerance).copysign(made.error);
        }
        self
    }

    /// The window of a single step, unless it is not finite.
    #[inline]
    pub fn of_step(step: &Step) -> Option<Self> {
        let mut features = resized(&step.features);
        rescale(&mut features, step.seconds);
        let row = Self { features, change: step.movement - step.offset * step.seconds };
        row.is_within_limit().then_some(row)
    }

    #[inline]
    fn is_within_limit(&self) -> bool {
        // Squares take half as many instructions, and settle all but the largest rows.
        let square = self.features.iter().fold(self.change * self.change, |sum, x| sum + x * x);
        if cfg!(optimised_for_speed) && square <= LIMIT * LIMIT / 16.0 {
            return true;
        }
        core::hint::cold_path();
        let mut size = self.change.abs();
        for feature in &self.features {
            size += feature.abs();
        }
        size <= LIMIT
    }

    #[inline]
    pub fn is_non_finite(&self) -> bool {
        self.change == f32::MAX
    }

    /// Reads a slot of the sample: the features, then the change.
    #[inline]
    pub fn read(slot: &[f32]) -> Self {
        match slot.split_first_chunk() {
            Some((&features, &[change, ..])) => Self { features, change },
            _ => Self::NON_FINITE,
        }
    }

    #[inline]
    pub fn write(&self, slot: &mut [f32]) {
        if let Some((features, [change, ..])) = slot.split_first_chunk_mut() {
            (*features, *change) = (self.features, self.change);
        }
    }

    /// The error of the forecast with these parameters.
    #[inline]
    pub fn error(&self, parameters: &[f32; D]) -> f32 {
        self.change - dot(&self.features, parameters)
    }
}
