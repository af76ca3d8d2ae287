//! Where a drift is evaluated.

use core::ops::{Index, IndexMut};

use super::{MAX_INPUTS, MAX_STATES};
use crate::linalg::leading;

/// Everything that a drift may read. An index past the model's own reads 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Point {
    pub(crate) states: [f32; MAX_STATES],
    /// Side by side, so that one number finds any of their values.
    pub(crate) banks: [[f32; MAX_INPUTS]; 4],
}

/// A point's values of one kind. Its first bank holds only zeros.
#[derive(Clone, Copy)]
pub(crate) enum Bank {
    Inputs = 1,
    Rates,
    LagGaps,
}

impl Bank {
    /// The number by which [`Point::at_place`] finds one of its values.
    pub const fn place(self, index: u8) -> u8 {
        self as u8 * MAX_INPUTS as u8 + index
    }
}

impl Index<Bank> for Point {
    type Output = [f32; MAX_INPUTS];

    #[inline(always)]
    fn index(&self, bank: Bank) -> &Self::Output {
        &self.banks[bank as usize]
    }
}

impl IndexMut<Bank> for Point {
    #[inline(always)]
    fn index_mut(&mut self, bank: Bank) -> &mut Self::Output {
        &mut self.banks[bank as usize]
    }
}

impl Point {
    pub(crate) const ZERO: Self = Self::of([0.0; _], [0.0; _]);

    /// At rest, with every lag settled.
    pub(crate) const fn of(states: [f32; MAX_STATES], inputs: [f32; MAX_INPUTS]) -> Self {
        Self { states, banks: [[0.0; _], inputs, [0.0; _], [0.0; _]] }
    }

    /// Place 0 reads 0.
    #[inline(always)]
    pub(crate) fn at_place(&self, place: u8) -> f32 {
        let values = self.banks.as_flattened();
        values[usize::from(place) % values.len()]
    }

    /// A point at which to try a drift of your own. What a slice leaves out is 0, and entries past
    /// the most that a model may have are ignored.
    ///
    /// ```
    /// use sdecert_core::model::Point;
    ///
    /// let heating = |at: &Point| at.input(0) - 0.5 * at.state(0);
    /// assert_eq!(heating(&Point::from_parts(&[20.0], &[12.0], &[], &[])), 2.0);
    /// ```
    pub fn from_parts(states: &[f32], inputs: &[f32], rates: &[f32], lag_gaps: &[f32]) -> Self {
        let banks = [[0.0; _], leading(inputs), leading(rates), leading(lag_gaps)];
        Self { states: leading(states), banks }
    }

    /// The value of a state.
    #[inline]
    pub fn state(&self, index: usize) -> f32 {
        self.states.get(index).copied().unwrap_or(0.0)
    }

    /// The value of an input at the start of the step.
    #[inline]
    pub fn input(&self, index: usize) -> f32 {
        self[Bank::Inputs].get(index).copied().unwrap_or(0.0)
    }

    /// The change of an input over the step, per second.
    #[inline]
    pub fn rate(&self, index: usize) -> f32 {
        self[Bank::Rates].get(index).copied().unwrap_or(0.0)
    }

    /// `lag(x) − x` for the lag of that index. The difference keeps its precision however far
    /// `x` is from zero.
    #[inline]
    pub fn lag_gap(&self, index: usize) -> f32 {
        self[Bank::LagGaps].get(index).copied().unwrap_or(0.0)
    }
}
