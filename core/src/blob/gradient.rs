//! Runs a system's instructions together with their derivatives by the states.
//!
//! A derivative that is zero whatever the numbers is never worked out, so no infinity can turn it
//! into NaN. Generated code leaves out the same ones, and has the same formulas for the rest.

use super::code::apply;
use super::format::{operation, source};
use super::machine::{BANK, Instruction, Machine};
use crate::math::{Dual, Scalar, slope};

/// The derivatives of a [`Machine`]'s registers.
pub(super) struct Gradients<const N: usize> {
    /// One bit for each state that a register depends on. Only those of its slopes are read.
    states: [u8; BANK],
    slopes: [[f32; N]; BANK],
}

impl<const N: usize> Gradients<N> {
    /// As in [`Machine::new`], `any` value will do.
    #[inline(always)]
    pub fn new(any: f32) -> Self {
        Self { states: [0; _], slopes: [[any; N]; _] }
    }

    /// An expression's value and gradient. `lookup` reads a table. Safe on any bytes.
    #[inline(always)]
    pub fn run(
        &mut self,
        machine: &mut Machine<f32, N, 1>,
        mut code: &[u8],
        lookup: impl Fn(u8, Dual<1>) -> Dual<1>,
    ) -> (f32, [f32; N]) {
        machine.clear();
        self.states = [0; _];
        while let Some((instruction, rest)) = code.split_first_chunk() {
            let ([register], [y]) = machine.fetch(instruction);
            let x = *register;
            *register = match instruction[0] {
                operation::SET => self.chain(instruction, (y, None, Some(1.0))),
                operation::ADD => self.chain(instruction, (x + y, Some(1.0), Some(1.0))),
                operation::MULTIPLY => self.chain(instruction, (x * y, Some(y), Some(x))),
                operation::DIVIDE => {
                    self.chain(instruction, (x / y, Some(1.0 / y), Some(-(x / y / y))))
                }
                table @ operation::LOOKUP.. => {
                    let result = lookup(table - operation::LOOKUP, Dual::variable(y));
                    self.chain(instruction, unary(result))
                }
                other => self.chain(instruction, function(other, x, y)),
            };
            code = rest;
        }
        let mut gradient = [0.0; N];
        for state in 0..N {
            if self.states[0] >> state & 1 == 1 {
                gradient[state] = self.slopes[0][state];
            }
        }
        (machine.result()[0], gradient)
    }

    /// The chain rule for one instruction. Returns its result.
    #[cfg_attr(optimised_for_speed, inline(always))]
    fn chain(
        &mut self,
        &[operation, target, from, a, b, c, d]: &Instruction,
        (result, by_x, by_y): Partials,
    ) -> f32 {
        let (target, index) = (usize::from(target) % BANK, usize::from(from) % BANK);
        let of_x = self.states[target];
        let of_y = match from {
            source::INPUT.. => 0,
            source::STATE.. => 1 << index,
            _ => self.states[index],
        };
        // The side that `min` or `max` passes over has slopes of 0, which later factors multiply.
        let is_choice = matches!(operation, operation::MIN | operation::MAX);
        let either = of_x | of_y;
        let (of_x, of_y) = (by_x.map_or(0, |_| of_x), by_y.map_or(0, |_| of_y));
        self.states[target] = if is_choice { either } else { of_x | of_y };

        let mut left = u32::from(self.states[target]);
        while left != 0 {
            let (state, mut slope) = ((left.trailing_zeros() as usize).min(N - 1), 0.0);
            if of_x >> state & 1 == 1 {
                slope = by_x.unwrap_or(0.0) * self.slopes[target][state];
            }
            if of_y >> state & 1 == 1 {
                let inner = if from < source::STATE { self.slopes[index][state] } else { 1.0 };
                slope += by_y.unwrap_or(0.0) * (inner * f32::from_le_bytes([a, b, c, d]));
            }
            (self.slopes[target][state], left) = (slope, left & (left - 1));
        }
        result
    }
}

/// A result, and its derivative by each argument that it depends on.
type Partials = (f32, Option<f32>, Option<f32>);

fn unary(result: Dual<1>) -> Partials {
    let (value, slope) = result.parts();
    (value, None, Some(slope))
}

#[inline(never)]
fn function(operation: u8, x: f32, y: f32) -> Partials {
    let (left, right) = ((x, Some(1.0), None), (y, None, Some(1.0)));
    match operation {
        operation::POWER => {
            let power = Scalar::pow(x, y);
            (power, Some(slope::by_base(x, y, power)), Some(slope::by_exponent(x, power)))
        }
        operation::MIN => slope::of_min(x, y, left, right),
        operation::MAX => slope::of_max(x, y, left, right),
        operation::SIGN => (y.sign(), None, None),
        _ => unary(apply(operation, Dual::variable(y), Dual::variable(y))),
    }
}
