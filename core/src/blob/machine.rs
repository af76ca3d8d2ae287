//! Runs a system's instructions. It is safe on any bytes.

use super::code::apply;
use super::format::{INSTRUCTION_BYTES, REGISTERS, RESULT, operation, source};
use crate::math::Scalar;
use crate::system::{Arguments, MAX_INPUTS, MAX_PARAMETERS};

pub(super) type Instruction = [u8; INSTRUCTION_BYTES];

/// A system's registers, from [`RESULT`] on.
pub(super) const BANK: usize = (REGISTERS - RESULT) as usize;

/// Works at `K` points with the same inputs, so that each instruction is decoded once for them all.
pub(super) struct Machine<'a, S, const N: usize, const K: usize> {
    registers: [[S; K]; BANK],
    at: &'a [Arguments<'a, S, N>; K],
}

impl<'a, S: Scalar, const N: usize, const K: usize> Machine<'a, S, N, K> {
    #[inline(always)]
    pub fn new(at: &'a [Arguments<'a, S, N>; K]) -> Self {
        // Any value will do, and a constant would take a call to fill in.
        Self { registers: [[at[0].states[0]; K]; BANK], at }
    }

    /// Begins an expression. None that passes the checks reads another register before setting it.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.registers[0] = [S::from(0.0); K];
    }

    /// An instruction's target, and its operand.
    #[inline(always)]
    pub fn fetch(&mut self, instruction: &Instruction) -> (&mut [S; K], [S; K]) {
        let &[_, target, from, a, b, c, d] = instruction;
        let (at, index, scale) = (self.at, usize::from(from), f32::from_le_bytes([a, b, c, d]));
        let values = if from >= source::PARAMETER {
            lanes(|k| at[k].parameters[index % MAX_PARAMETERS].into())
        } else if let Some(state) = index.checked_sub(source::STATE.into()).filter(|&i| i < N) {
            lanes(|k| at[k].states[state])
        } else if from < REGISTERS {
            self.registers[index % BANK]
        } else if from < source::ONE {
            [at[0].inputs[index % MAX_INPUTS].into(); K]
        } else {
            [S::from(1.0); K]
        };
        (&mut self.registers[usize::from(target) % BANK], lanes(|k| values[k] * scale))
    }

    #[inline(always)]
    pub fn result(&self) -> [S; K] {
        self.registers[0]
    }

    /// The values of one expression. `lookup` reads a table.
    #[inline(always)]
    pub fn run(&mut self, mut code: &[u8], lookup: impl Fn(u8, S) -> S) -> [S; K] {
        self.clear();
        while let Some((instruction, rest)) = code.split_first_chunk() {
            let (x, y) = self.fetch(instruction);
            *x = match instruction[0] {
                operation::SET => y,
                operation::ADD => lanes(|k| x[k] + y[k]),
                operation::MULTIPLY => lanes(|k| x[k] * y[k]),
                operation::DIVIDE => lanes(|k| x[k] / y[k]),
                table @ operation::LOOKUP.. => lanes(|k| lookup(table - operation::LOOKUP, y[k])),
                function => lanes(|k| apply(function, x[k], y[k])),
            };
            code = rest;
        }
        self.result()
    }
}

/// `array::from_fn`, which every build puts in line.
#[inline(always)]
fn lanes<S: Scalar, const K: usize>(value: impl Fn(usize) -> S) -> [S; K] {
    let mut values = [S::from(0.0); K];
    for k in 0..K {
        values[k] = value(k);
    }
    values
}
