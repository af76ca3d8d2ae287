//! A model's equations and their gradients as straight-line code, run on four twins at once.
//!
//! Equal subexpressions are computed once, zeros are left out of the gradients, and what depends on
//! the parameters alone is computed once a pass.

use std::sync::Arc;

use wide::f64x4;

use crate::model::tree::{Form, Node, Operation, Source};
use crate::model::{Equation, Equations, Function, Lookup, Signal};

/// One number for each of four twins.
pub type Lanes = f64x4;
pub const LANES: usize = 4;

/// An index into the registers: the states, the inputs, the parameters, then one for each step.
pub type Register = usize;

#[derive(Debug, Clone, PartialEq)]
enum Step {
    Given,
    Constant(f64),
    Unary(Function, Register),
    Binary(Operation, Register, Register),
    Lookup(Arc<Lookup>, Register),
    LookupSlope(Arc<Lookup>, Register),
    /// The third register where the first is above the second, and otherwise the fourth.
    IfAbove([Register; 4]),
}

/// Steps, each with the register that it writes.
#[derive(Debug, Default)]
pub struct Program(Vec<(Register, Step)>);

/// Where one equation's results end up.
#[derive(Debug)]
pub struct Outputs {
    pub value: Register,
    /// By each state.
    pub gradient: Vec<Register>,
    pub noise: Register,
}

#[derive(Debug)]
pub struct Tape {
    pub registers: usize,
    pub first_input: Register,
    pub first_parameter: Register,
    pub states: Vec<Outputs>,
    pub sensors: Vec<(Program, Outputs)>,
    /// All that depends on no state and no input.
    pub prologue: Program,
    pub drift: Program,
    /// The drifts with their gradients.
    pub linearised: Program,
    pub diffusion: Program,
}

impl Tape {
    pub fn new(equations: &Equations) -> Self {
        let first_input = equations.states.len();
        let first_parameter = first_input + equations.model.inputs.len();
        let steps = vec![Step::Given; first_parameter + equations.priors.len()];
        let mut builder = Builder { steps, first_input, first_parameter };
        let mut outputs =
            |of: &[Equation]| of.iter().map(|e| builder.outputs(e)).collect::<Vec<_>>();
        let (states, sensors) = (outputs(&equations.states), outputs(&equations.sensors));

        let with_gradient = |of: &Outputs| [&[of.value], &of.gradient[..]].concat();
        let sensor = |of| (builder.program(with_gradient(&of).into_iter().chain([of.noise])), of);
        let varies = builder.varying();
        let fixed =
            builder.steps.iter().cloned().enumerate().filter(|(register, _)| !varies[*register]);
        Self {
            registers: builder.steps.len(),
            first_input,
            first_parameter,
            sensors: sensors.into_iter().map(sensor).collect(),
            prologue: Program(fixed.collect()),
            drift: builder.program(states.iter().map(|state| state.value)),
            linearised: builder.program(states.iter().flat_map(with_gradient)),
            diffusion: builder.program(states.iter().map(|state| state.noise)),
            states,
        }
    }
}

impl Program {
    pub fn run(&self, registers: &mut [Lanes]) {
        for (target, step) in &self.0 {
            let r = &*registers;
            registers[*target] = match *step {
                Step::Binary(Operation::Add, a, b) => r[a] + r[b],
                Step::Binary(Operation::Multiply, a, b) => r[a] * r[b],
                Step::Binary(Operation::Divide, a, b) => r[a] / r[b],
                Step::Unary(Function::Sqrt, a) => r[a].sqrt(),
                Step::Constant(number) => Lanes::splat(number),
                Step::Given => continue,
                _ => Lanes::from_array(std::array::from_fn(|lane| step.on_lane(r, lane))),
            };
        }
    }
}

impl Step {
    fn on_lane(&self, registers: &[Lanes], lane: usize) -> f64 {
        let r = |register: Register| registers[register].as_array()[lane];
        match *self {
            Self::Unary(function, a) => function.apply(r(a)),
            Self::Binary(operation, a, b) => operation.apply(r(a), r(b)),
            Self::Lookup(ref table, a) => table.at(r(a)),
            Self::LookupSlope(ref table, a) => table.slope(r(a)),
            Self::IfAbove([a, b, then, otherwise]) => r(if r(a) > r(b) { then } else { otherwise }),
            Self::Constant(number) => number,
            Self::Given => f64::NAN,
        }
    }

    fn operands(&self) -> Vec<Register> {
        match *self {
            Self::Given | Self::Constant(_) => vec![],
            Self::Unary(_, a) | Self::Lookup(_, a) | Self::LookupSlope(_, a) => vec![a],
            Self::Binary(_, a, b) => vec![a, b],
            Self::IfAbove(all) => all.into(),
        }
    }
}

struct Builder {
    /// Step `i` writes register `i`.
    steps: Vec<Step>,
    first_input: Register,
    first_parameter: Register,
}

impl Builder {
    fn outputs(&mut self, equation: &Equation) -> Outputs {
        let value = self.node(&equation.mean.root);
        let gradient = (0..self.first_input).map(|state| self.derivative(value, state)).collect();
        Outputs { value, gradient, noise: self.node(&equation.noise.root) }
    }

    fn node(&mut self, node: &Node) -> Register {
        let form = match &node.form {
            Form::Source(Source::Signal(Signal::State(index))) => *index,
            Form::Source(Source::Signal(Signal::Input(index))) => self.first_input + index,
            Form::Source(Source::Parameter(index)) => self.first_parameter + index,
            // A filter's equations have no time, rate or lag.
            Form::Source(_) => self.constant(1.0),
            Form::Unary(function, argument) => {
                let argument = self.node(argument);
                self.push(Step::Unary(*function, argument))
            }
            Form::Lookup(table, argument) => {
                let argument = self.node(argument);
                self.push(Step::Lookup(table.clone(), argument))
            }
            Form::Binary(operation, pair) => {
                let [left, right] = pair.each_ref().map(|side| self.node(side));
                self.push(Step::Binary(*operation, left, right))
            }
            Form::WholePower(base, exponent) => {
                let base = self.node(base);
                (1..*exponent).fold(base, |power, _| self.product(power, base))
            }
        };
        self.scaled(node.scale, form)
    }

    /// By the chain rule, for every step up to `of` in turn. The kinks are those of the device.
    fn derivative(&mut self, of: Register, state: Register) -> Register {
        let (zero, one) = (self.constant(0.0), self.constant(1.0));
        let mut d = Vec::new();
        for y in 0..=of {
            let step = self.steps[y].clone();
            let slope = match step {
                _ if y == state => one,
                _ if step.operands().iter().all(|&operand| d[operand] == zero) => zero,
                Step::Binary(Operation::Min, a, b) => self.push(Step::IfAbove([b, a, d[a], d[b]])),
                Step::Binary(Operation::Max, a, b) => self.push(Step::IfAbove([a, b, d[a], d[b]])),
                Step::IfAbove([a, b, then, otherwise]) => {
                    self.push(Step::IfAbove([a, b, d[then], d[otherwise]]))
                }
                _ => (0..).zip(step.operands()).fold(zero, |sum, (which, operand)| {
                    let partial = self.partial(y, which);
                    let term = self.product(partial, d[operand]);
                    self.sum(sum, term)
                }),
            };
            d.push(slope);
        }
        d[of]
    }

    /// The derivative of step `y` by its first or second operand.
    fn partial(&mut self, y: Register, which: usize) -> Register {
        let (zero, one) = (self.constant(0.0), self.constant(1.0));
        let quotient = |a, b| Step::Binary(Operation::Divide, a, b);
        match (self.steps[y].clone(), which) {
            (Step::Binary(Operation::Add, ..), _) => one,
            (Step::Binary(Operation::Multiply, a, b), _) => [b, a][which],
            (Step::Binary(Operation::Divide, _, b), 0) => self.push(quotient(one, b)),
            (Step::Binary(Operation::Divide, _, b), _) => {
                let ratio = self.push(quotient(y, b));
                self.scaled(-1.0, ratio)
            }
            (Step::Binary(Operation::Power, a, b), _) => {
                let factor =
                    self.push([quotient(b, a), Step::Unary(Function::Ln, a)][which].clone());
                let (slope, size) =
                    (self.product(y, factor), self.push(Step::Unary(Function::Abs, a)));
                self.push(Step::IfAbove([size, zero, slope, zero]))
            }
            (Step::Unary(Function::Sin, a), _) => self.push(Step::Unary(Function::Cos, a)),
            (Step::Unary(Function::Cos, a), _) => {
                let sine = self.push(Step::Unary(Function::Sin, a));
                self.scaled(-1.0, sine)
            }
            (Step::Unary(Function::Tanh, _), _) => {
                let square = self.product(y, y);
                let less = self.scaled(-1.0, square);
                self.sum(one, less)
            }
            (Step::Unary(Function::Exp, _), _) => y,
            (Step::Unary(Function::Ln, a), _) => self.push(quotient(one, a)),
            (Step::Unary(Function::Sqrt, _), _) => {
                let half = self.constant(0.5);
                let slope = self.push(quotient(half, y));
                self.push(Step::IfAbove([y, zero, slope, zero]))
            }
            (Step::Unary(Function::Abs, a), _) => {
                let minus = self.constant(-1.0);
                self.push(Step::IfAbove([zero, a, minus, one]))
            }
            (Step::Lookup(table, a), _) => self.push(Step::LookupSlope(table, a)),
            _ => zero,
        }
    }

    fn sum(&mut self, a: Register, b: Register) -> Register {
        match (&self.steps[a], &self.steps[b]) {
            (Step::Constant(0.0), _) => b,
            (_, Step::Constant(0.0)) => a,
            _ => self.push(Step::Binary(Operation::Add, a, b)),
        }
    }

    fn product(&mut self, a: Register, b: Register) -> Register {
        match (&self.steps[a], &self.steps[b]) {
            (Step::Constant(0.0), _) | (_, Step::Constant(1.0)) => a,
            (_, Step::Constant(0.0)) | (Step::Constant(1.0), _) => b,
            _ => self.push(Step::Binary(Operation::Multiply, a, b)),
        }
    }

    fn scaled(&mut self, scale: f64, a: Register) -> Register {
        let scale = self.constant(scale);
        self.product(scale, a)
    }

    fn constant(&mut self, number: f64) -> Register {
        self.push(Step::Constant(number))
    }

    fn push(&mut self, step: Step) -> Register {
        self.steps.iter().position(|known| *known == step).unwrap_or_else(|| {
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    /// For each register, whether it depends on a state or an input.
    fn varying(&self) -> Vec<bool> {
        let mut varies = Vec::new();
        for (register, step) in self.steps.iter().enumerate() {
            let operand_varies = step.operands().iter().any(|&operand| varies[operand]);
            varies.push(register < self.first_parameter || operand_varies);
        }
        varies
    }

    /// The steps outside the prologue that these `results` need.
    fn program(&self, results: impl Iterator<Item = Register>) -> Program {
        let (mut needed, varies) = (vec![false; self.steps.len()], self.varying());
        results.for_each(|result| needed[result] = true);
        let mut steps = Vec::new();
        for (register, step) in self.steps.iter().enumerate().rev() {
            if needed[register] && varies[register] && *step != Step::Given {
                step.operands().iter().for_each(|&operand| needed[operand] = true);
                steps.push((register, step.clone()));
            }
        }
        steps.reverse();
        Program(steps)
    }
}
