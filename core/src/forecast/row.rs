//! One window as a row of the regression `change ≈ features · θ`.

use super::{Outcome, Step};
use crate::linalg::{dot, leading};

/// The largest feature or change that is learned from: 2⁴⁰ squares of it still fit an f32.
const LIMIT: f32 = 1e13;
const WILD: f32 = 8.0;

/// The forecast of `change` is `features · θ`.
#[derive(Debug, Clone, Copy)]
pub struct Row<const D: usize> {
    pub features: [f32; D],
    pub change: f32,
}

impl<const D: usize> Row<D> {
    /// Stands for a window on which the model gave NaN or a number beyond [`LIMIT`]. It teaches
    /// nothing and every forecast misses it; dropping it would flatter the model.
    const NON_FINITE: Self = Self { features: [0.0; D], change: f32::MAX };

    #[inline]
    pub fn new(window: &Outcome) -> Self {
        Self { features: leading(&window.features), change: window.change }.checked()
    }

    /// As if a filter's own forecast had erred by at most [`WILD`] tolerances, so that one wild
    /// reading cannot throw the prior's centre. That may be any function of the stream.
    #[inline]
    pub fn tamed(window: &Outcome, tolerance: f32) -> Self {
        let mut row = Self::new(window);
        if let Some(made) = window.made.filter(|made| made.error.abs() > WILD * tolerance)
            && !row.is_non_finite()
        {
            row.change -= made.error - (WILD * tolerance).copysign(made.error);
        }
        row
    }

    /// The window of a single step.
    #[inline]
    pub fn of_step(step: &Step) -> Self {
        let features = leading(&step.features).map(|feature| feature * step.seconds);
        Self { features, change: step.movement - step.offset * step.seconds }.checked()
    }

    #[inline]
    fn checked(self) -> Self {
        let mut size = self.change.abs();
        for feature in self.features {
            size += feature.abs();
        }
        if size <= LIMIT { self } else { Self::NON_FINITE }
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
