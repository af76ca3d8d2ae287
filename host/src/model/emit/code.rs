//! Turns typed trees into the blob's instructions.

use sdecert_core::blob::format::{INSTRUCTION_BYTES, RESULT, operation, source};

use crate::model::diagnostic::{Checked, Diagnostic};
use crate::model::expr::{Function, Signal};
use crate::model::tree::{Form, Node, Operation, Source, Tree};

pub type Instruction = [u8; INSTRUCTION_BYTES];

/// The instructions that leave `features` in the first registers and `result` in [`RESULT`].
pub fn assemble(features: &[Tree], result: &Tree) -> Checked<Vec<Instruction>> {
    let mut assembler = Assembler::default();
    for (register, Tree { root, span }) in (0..).zip(features).chain([(RESULT, result)]) {
        // Registers start at zero.
        if root.value() != Some(0.0) {
            let operand = assembler.operand(root, register);
            assembler.load(register, operand);
        }
        if let Some(scale) = assembler.unfit_scale {
            let message = format!("a factor of {scale:.1e} here is beyond the device's f32");
            return Err(Diagnostic::at(*span, message, "choose units that bring it nearer to 1"));
        }
    }
    Ok(assembler.code)
}

#[derive(Clone, Copy)]
struct Operand {
    source: u8,
    scale: f64,
}

impl Operand {
    fn register(source: u8) -> Self {
        Self { source, scale: 1.0 }
    }

    fn times(self, factor: f64) -> Self {
        Self { scale: self.scale * factor, ..self }
    }
}

#[derive(Default)]
struct Assembler {
    code: Vec<Instruction>,
    unfit_scale: Option<f64>,
}

impl Assembler {
    fn emit(&mut self, operation: u8, target: u8, Operand { source, scale }: Operand) {
        if scale != 0.0 && !(scale as f32).is_normal() {
            self.unfit_scale = Some(scale);
        }
        let [a, b, c, d] = (scale as f32).to_le_bytes();
        self.code.push([operation, target, source, a, b, c, d]);
    }

    fn load(&mut self, register: u8, operand: Operand) {
        if operand.source != register || operand.scale != 1.0 {
            self.emit(operation::SET, register, operand);
        }
    }

    /// Makes `node` readable by one instruction, using `register` and the scratch above it.
    fn operand(&mut self, node: &Node, register: u8) -> Operand {
        match &node.form {
            Form::Source(source) => {
                return Operand { source: source_code(*source), scale: node.scale };
            }
            Form::Unary(function, argument) => {
                let argument = self.operand(argument, register);
                self.emit(function_code(*function), register, argument);
            }
            Form::Lookup(table, argument) => {
                let argument = self.operand(argument, register);
                self.emit(operation::LOOKUP + table.index as u8, register, argument);
            }
            Form::WholePower(base, exponent) => self.power(base, *exponent, register),
            Form::Binary(operation, pair) => {
                return self.binary(*operation, pair, node.scale, register);
            }
        }
        Operand::register(register).times(node.scale)
    }

    /// The side that needs more registers goes first (Sethi and Ullman), so that only an
    /// expression too long for a blob could run out of them.
    fn binary(
        &mut self,
        operation: Operation,
        pair: &[Node; 2],
        scale: f64,
        register: u8,
    ) -> Operand {
        let right_first = registers(&pair[1]) > registers(&pair[0]);
        let first = self.operand(&pair[usize::from(right_first)], register);
        let second = self.operand(&pair[usize::from(!right_first)], above(register));
        let (target, left, right) = match right_first && !operation.commutes() {
            true => (above(register), second, first),
            false => (register, first, second),
        };
        // A product or a quotient takes its scale for free.
        let (left, right, scale) = match operation {
            Operation::Multiply => (left, right.times(scale), 1.0),
            Operation::Divide => (left.times(scale), right, 1.0),
            _ => (left, right, scale),
        };
        self.load(target, left);
        self.emit(operation_code(operation), target, right);
        self.load(register, Operand::register(target));
        Operand::register(register).times(scale)
    }

    /// Square and multiply.
    fn power(&mut self, base: &Node, exponent: u32, register: u8) {
        let mut base = self.operand(base, register);
        self.load(register, base);
        if base.source == register && !exponent.is_power_of_two() {
            base = Operand::register(above(register));
            self.load(base.source, Operand::register(register));
        }
        for bit in (0..exponent.ilog2()).rev() {
            self.emit(operation::MULTIPLY, register, Operand::register(register));
            if exponent >> bit & 1 == 1 {
                self.emit(operation::MULTIPLY, register, base);
            }
        }
    }
}

/// The next free scratch register while `register` is in use.
fn above(register: u8) -> u8 {
    register.max(RESULT) + 1
}

/// How many registers it takes to make `node` an operand.
fn registers(node: &Node) -> u32 {
    match &node.form {
        Form::Source(_) => 0,
        Form::Unary(_, argument) | Form::Lookup(_, argument) => registers(argument).max(1),
        Form::WholePower(base, _) => registers(base).max(2),
        Form::Binary(operation, pair) => {
            let [left, right] = [registers(&pair[0]), registers(&pair[1])];
            let swaps = right > left && !operation.commutes();
            left.max(right).max(left.min(right) + 1).max(if swaps { 2 } else { 1 })
        }
    }
}

pub fn source_code(source: Source) -> u8 {
    match source {
        Source::One => source::ONE,
        Source::Time => source::TIME,
        Source::Signal(Signal::State(index)) => source::STATE + index as u8,
        Source::Signal(Signal::Input(index)) => source::INPUT + index as u8,
        Source::Rate(index) => source::RATE + index as u8,
        Source::LagGap(index) => source::LAG_GAP + index as u8,
        Source::Parameter(index) => source::PARAMETER + index as u8,
    }
}

fn operation_code(operation: Operation) -> u8 {
    match operation {
        Operation::Add => operation::ADD,
        Operation::Multiply => operation::MULTIPLY,
        Operation::Divide => operation::DIVIDE,
        Operation::Power => operation::POWER,
        Operation::Min => operation::MIN,
        Operation::Max => operation::MAX,
    }
}

fn function_code(function: Function) -> u8 {
    match function {
        Function::Sin => operation::SIN,
        Function::Cos => operation::COS,
        Function::Tanh => operation::TANH,
        Function::Exp => operation::EXP,
        Function::Ln => operation::LN,
        Function::Sqrt => operation::SQRT,
        Function::Abs => operation::ABS,
        Function::Sign => operation::SIGN,
    }
}
