//! A state that has a tolerance, and so a learner.

/// A checked layout has at most 4 states of 12 parameters, so each number fits a byte.
#[derive(Debug, Clone, Copy)]
pub(super) struct Channel {
    pub tolerance: f32,
    state: u8,
    dimension: u8,
    offset: u8,
}

impl Channel {
    pub fn new(state: usize, dimension: usize, tolerance: f32, offset: usize) -> Self {
        Self { tolerance, state: state as u8, dimension: dimension as u8, offset: offset as u8 }
    }

    #[inline(always)]
    pub fn state(&self) -> usize {
        self.state.into()
    }

    #[inline(always)]
    pub fn dimension(&self) -> usize {
        self.dimension.into()
    }

    /// Where its row starts in a slot.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.offset.into()
    }
}
