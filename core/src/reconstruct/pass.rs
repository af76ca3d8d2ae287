//! What a pass over a window is given, and what it carries from one instant to the next.

use super::memory::{MAX_SLOT, Readings};
use super::plan::{Plan, Start};
use crate::linalg::Matrix;
use crate::math::TwoFloat;
use crate::model::MAX_STATES;

/// The data of the variational problem `min KL(Q‖P) + β E_Q Σ (y − h · x)²/2r`: the prior chain `P`
/// and the fit's readings `y`. The audit's readings are not among them.
pub(super) struct Problem<'a> {
    pub plan: &'a Plan,
    pub start: &'a Start,
    /// The deviation of one step's noise in each state.
    pub noise: [f32; MAX_STATES],
    /// The time of the first instant.
    pub seconds: f32,
    /// For each instant, the inputs and then the lags' gaps.
    pub forcing: &'a [f32],
    pub readings: Readings<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Writes filtered moments.
    Filter,
    /// Replaces the moments by proposed messages.
    Backward { curved: bool },
    /// Moves the messages a `share` of the way to the proposed ones, and sums their free energy.
    /// To `keep` them is to store them, and their moments.
    Forward { share: f32, keep: bool },
}

/// A pass that may be left and resumed at any instant.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pass {
    pub kind: Kind,
    /// The instants and the readings that are behind it.
    pub steps: usize,
    pub readings: usize,
    /// Those of the last instant of a forward sweep, which a trial stores nowhere else.
    pub moments: [f32; MAX_SLOT],
    pub sums: Sums,
}

/// What a forward sweep adds up.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sums {
    pub kl: TwoFloat,
    /// Half the expected squared residuals, in units of the sensor's noise.
    pub misfit: TwoFloat,
    /// The squared roundings of the mean, in units of the model's noise.
    pub slips: f32,
    /// The magnification of rounding errors in each step's noise.
    pub growth: f32,
    pub estimated: bool,
}

/// A transition in room for the most states: `x' − m' = slope (x − m) + root ξ`.
#[derive(Default)]
pub(super) struct Transition {
    pub slope: Matrix<MAX_STATES>,
    pub root: Matrix<MAX_STATES>,
}

impl Pass {
    pub fn new(kind: Kind) -> Self {
        Self { kind, steps: 0, readings: 0, moments: [0.0; MAX_SLOT], sums: Sums::default() }
    }
}
