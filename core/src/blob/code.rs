//! The instructions of one drift: their checker and their evaluator.

use core::ops::Range;

use super::BlobError;
use super::cursor::Cursor;
use super::format::{INSTRUCTION_BYTES, REGISTERS, RESULT, operation, source};
use crate::math::Scalar;
use crate::model::{Bank, MAX_PARAMETERS, MAX_STATES, Point, Shape, Signal};

/// An upper bound on a value's degree as a polynomial in the states, if it is one.
pub(super) type Degree = Option<u8>;

/// What the instructions of one drift may touch.
pub(super) struct Scope<'a> {
    pub shape: &'a Shape,
    pub features: u8,
    pub time: bool,
}

/// Where one drift's instructions lie in the blob. There are no jumps, so every run is bounded.
#[derive(Debug, Clone, Default)]
pub(super) struct Code {
    /// A blob is short, and a monitor holds one of these for each state.
    stretch: Range<u16>,
    reads_states: bool,
}

impl Code {
    /// Checks each instruction, and follows the degree of each register through them. No blob
    /// states a degree, so none can understate it.
    pub fn read(cursor: &mut Cursor, scope: &Scope) -> Result<(Self, Degree), BlobError> {
        let count = cursor.u8()?;
        let start = cursor.position();
        let (mut degrees, mut reads_states) = ([Some(0); REGISTERS as usize], false);
        for _ in 0..count {
            let offset = cursor.position();
            check(cursor.array()?, scope, &mut degrees).ok_or(BlobError::Instruction { offset })?;
            // Whatever depends on a state passes through a register of some degree other than 0.
            reads_states |= degrees != [Some(0); REGISTERS as usize];
        }
        let stretch = start as u16..cursor.position() as u16;
        Ok((Self { stretch, reads_states }, degrees[usize::from(RESULT)]))
    }

    /// Whether any result may depend on a state or on a state's lag.
    pub fn reads_states(&self) -> bool {
        self.reads_states
    }

    #[inline]
    pub fn of<'a>(&self, blob: &'a [u8]) -> &'a [u8] {
        blob.get(self.stretch.start.into()..self.stretch.end.into()).unwrap_or_default()
    }
}

fn check(
    [operation, target, source, scale @ ..]: [u8; INSTRUCTION_BYTES],
    scope: &Scope,
    degrees: &mut [Degree; REGISTERS as usize],
) -> Option<()> {
    let operand = match (source, scope.shape.signal(source), scope.shape.lag(source)) {
        (_, Some(Signal::State(_)), _) => Some(1),
        (_, Some(Signal::Input(_)), _) | (source::ONE, ..) => Some(0),
        // The lag of a state depends on the states' past.
        (_, _, Some(lag)) => matches!(lag.of, Signal::Input(_)).then_some(0),
        (source::TIME, ..) if scope.time => Some(0),
        _ if scope.shape.has_rate(source) => Some(0),
        _ => *degrees.get(usize::from(source))?,
    };
    if (scope.features..RESULT).contains(&target) || !f32::from_le_bytes(scale).is_finite() {
        return None;
    }
    let degree = degrees.get_mut(usize::from(target))?;
    let both = degree.zip(operand);
    *degree = match operation {
        operation::SET => operand,
        operation::ADD => both.map(|(a, b)| a.max(b)),
        operation::MULTIPLY => both.and_then(|(a, b)| a.checked_add(b)),
        operation::DIVIDE => degree.filter(|_| operand == Some(0)),
        operation::POWER..=operation::MAX => (both == Some((0, 0))).then_some(0),
        operation::SIN..=operation::SIGN => operand.filter(|&degree| degree == 0),
        _ => return None,
    };
    Some(())
}

/// Runs instructions on `features` and cleared scratch, and returns the result. Safe on any bytes.
#[inline(never)] // One copy serves both parts of a blob.
pub(super) fn run(code: &[u8], at: &Point, time: f32, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
    let mut scratch = [0.0; (REGISTERS - RESULT) as usize];
    let mut rest = code;
    while let [operation, target, from, a, b, c, d, ref after @ ..] = *rest {
        rest = after;
        let index = usize::from(from % 8);
        let value = match from & !7 {
            source::STATE => at.states[index % MAX_STATES],
            source::INPUT => at[Bank::Inputs][index],
            source::RATE => at[Bank::Rates][index],
            source::LAG_GAP => at[Bank::LagGaps][index],
            source::ONE if from == source::TIME => time,
            source::ONE => 1.0,
            RESULT => scratch[index],
            _ => features[index],
        };
        let operand = f32::from_le_bytes([a, b, c, d]) * value;
        let half = if target < RESULT { &mut *features } else { &mut scratch };
        let register = &mut half[usize::from(target % 8)];
        *register = match operation {
            operation::SET => operand,
            operation::ADD => *register + operand,
            operation::MULTIPLY => *register * operand,
            _ => apply(operation, *register, operand),
        };
    }
    scratch[0]
}

/// Every operation passes NaN on, so that an undefined drift is never taken for a number.
#[inline(never)] // Or every run would pay for loading these functions' constants.
pub(super) fn apply<S: Scalar>(operation: u8, old: S, operand: S) -> S {
    match operation {
        operation::DIVIDE => old / operand,
        operation::POWER => old.pow(operand),
        operation::MIN => old.min(operand),
        operation::MAX => old.max(operand),
        operation::SIN => operand.sin(),
        operation::COS => operand.cos(),
        operation::TANH => operand.tanh(),
        operation::EXP => operand.exp(),
        operation::LN => operand.ln(),
        operation::SQRT => operand.sqrt(),
        operation::ABS => operand.abs(),
        _ => operand.sign(),
    }
}
