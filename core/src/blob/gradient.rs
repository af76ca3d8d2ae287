//! Runs a system's instructions together with their derivatives by the states.
//!
//! A derivative that is zero whatever the numbers is never worked out, so no infinity can turn it
//! into NaN. Generated code leaves out the same ones, and has the same formulas for the rest.

use super::code::apply;
use super::format::{INSTRUCTION_BYTES, REGISTERS, RESULT, operation, source};
use crate::math::{Dual, Scalar, slope};
use crate::system::{Arguments, MAX_PARAMETERS};

#[derive(Clone, Copy)]
struct Register<const N: usize> {
    value: f32,
    gradient: [f32; N],
    /// One bit for each state that it depends on.
    states: u32,
}

/// An expression's value and gradient. `lookup` reads a table. Safe on any bytes.
#[inline(never)]
pub(super) fn run<const N: usize>(
    code: &[u8],
    at: &Arguments<f32, N>,
    lookup: impl Fn(u8, Dual<1>) -> Dual<1>,
) -> (f32, [f32; N]) {
    let zero = Register { value: 0.0, gradient: [0.0; N], states: 0 };
    let mut registers = [zero; (REGISTERS - RESULT) as usize];
    for &[operation, target, from, a, b, c, d] in code.as_chunks::<INSTRUCTION_BYTES>().0 {
        let (index, scale) = (usize::from(from % 8), f32::from_le_bytes([a, b, c, d]));
        let operand = match from & !7 {
            RESULT => registers[index],
            source::STATE => {
                let state = index.min(N - 1);
                Register { value: at.states[state], gradient: [1.0; N], states: 1 << state }
            }
            source::INPUT => Register { value: at.inputs[index], ..zero },
            source::ONE => Register { value: 1.0, ..zero },
            _ => Register { value: at.parameters[usize::from(from) % MAX_PARAMETERS], ..zero },
        };
        let register = &mut registers[usize::from(target % 8)];
        let (x, y) = (register.value, operand.value * scale);
        // The result, and its derivative by each argument that it depends on.
        let (value, by_x, by_y) = match operation {
            operation::SET => (y, None, Some(1.0)),
            operation::ADD => (x + y, Some(1.0), Some(1.0)),
            operation::MULTIPLY => (x * y, Some(y), Some(x)),
            operation::DIVIDE => (x / y, Some(1.0 / y), Some(-(x / y / y))),
            operation::LOOKUP.. => unary(lookup(operation - operation::LOOKUP, Dual::variable(y))),
            _ => function(operation, x, y),
        };
        let of_x = if by_x.is_some() { register.states } else { 0 };
        let of_y = if by_y.is_some() { operand.states } else { 0 };
        // The side that `min` or `max` passes over has slopes of 0, which later factors multiply.
        let is_choice = matches!(operation, operation::MIN | operation::MAX);
        register.states = if is_choice { register.states | operand.states } else { of_x | of_y };
        register.value = value;
        let (by_x, by_y) = (by_x.unwrap_or(0.0), by_y.unwrap_or(0.0));
        for state in 0..N {
            let term = |states: u32, term: f32| if states >> state & 1 == 1 { term } else { 0.0 };
            register.gradient[state] = term(of_x, by_x * register.gradient[state])
                + term(of_y, by_y * (operand.gradient[state] * scale));
        }
    }
    (registers[0].value, registers[0].gradient)
}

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
