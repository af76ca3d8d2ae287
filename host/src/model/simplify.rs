//! Rewrites an expression for the device's f32.
//!
//! Constants are folded in f64 and gathered into one scale a node. Sums keep their brackets, so
//! `k*(P - P0)` subtracts first. A lag is its signal plus a gap; the gaps are added last and a
//! signal that cancels is removed, so `x - lag(x, τ)` is the gap alone. Likewise a signal is its
//! `origin` plus what the device holds, and origins cancel against the sum's constants in f64.

use sdecert_core::blob::format::{operation, source};
use sdecert_core::model::MAX_LAGS;

use super::Model;
use super::expr::{Expr, Function, Kind, Operator, Signal};
use super::mistake::{Checked, Mistake};

/// The largest whole exponent that becomes products, and so leaves a polynomial a polynomial.
const MAX_WHOLE_POWER: f64 = 16.0;

/// `scale × form`.
#[derive(Debug, Clone)]
pub struct Node {
    pub scale: f64,
    pub form: Form,
}

#[derive(Debug, Clone)]
pub enum Form {
    Source(u8),
    Unary(u8, Box<Node>),
    Binary(u8, Box<[Node; 2]>),
    /// With an exponent of 2 or more.
    WholePower(Box<Node>, u32),
}

/// What the names in an expression stand for.
pub struct Scope<'a> {
    pub model: &'a Model,
    pub parameters: &'a [f64],
}

pub fn simplify(expr: &Expr, scope: &Scope) -> Checked<Node> {
    lower(expr, scope).map(Gapped::join)
}

pub fn source_of(signal: Signal) -> u8 {
    match signal {
        Signal::State(index) => source::STATE + index as u8,
        Signal::Input(index) => source::INPUT + index as u8,
    }
}

fn lower(expr: &Expr, scope: &Scope) -> Checked<Gapped> {
    let whole = |signal| Gapped {
        origin: scope.model.origin(signal),
        ..Node::source(source_of(signal)).into()
    };
    let lowered = match &expr.kind {
        Kind::Number(number) => Node::constant(*number).into(),
        Kind::Parameter(index) => Node::constant(scope.parameters[*index]).into(),
        Kind::Signal(signal) => whole(*signal),
        Kind::Rate(index) => Node::source(source::RATE + *index as u8).into(),
        Kind::Time => Node::source(source::TIME).into(),
        Kind::Lag { index, of } => {
            Gapped { gaps: std::array::from_fn(|lag| f64::from(lag == *index)), ..whole(*of) }
        }
        Kind::Call(function, argument) => call(*function, simplify(argument, scope)?).into(),
        Kind::Binary(operator, pair) => {
            binary(*operator, lower(&pair[0], scope)?, lower(&pair[1], scope)?)
        }
    };
    if lowered.base.scale.is_finite() && lowered.origin.is_finite() {
        return Ok(lowered);
    }
    let cure = "look for a division by zero, or a root or logarithm of a negative number";
    Err(Mistake::at(expr.span, "this has no finite value", cure))
}

fn call(function: Function, argument: Node) -> Node {
    if let Some(x) = argument.value() {
        return Node::constant(function.apply(x));
    }
    let operation = match function {
        Function::Sin => operation::SIN,
        Function::Cos => operation::COS,
        Function::Tanh => operation::TANH,
        Function::Exp => operation::EXP,
        Function::Ln => operation::LN,
        Function::Sqrt => operation::SQRT,
        Function::Abs => operation::ABS,
        Function::Sign => operation::SIGN,
    };
    Node { scale: 1.0, form: Form::Unary(operation, argument.into()) }
}

fn binary(operator: Operator, left: Gapped, right: Gapped) -> Gapped {
    let node = match (operator, left.value(), right.value()) {
        (_, Some(x), Some(y)) => Node::constant(operator.apply(x, y)),
        (Operator::Add, ..) => return left.plus(right),
        (Operator::Subtract, ..) => return left.plus(right.times(-1.0)),
        (Operator::Multiply, Some(factor), _) => return right.times(factor),
        (Operator::Multiply, _, Some(factor)) => return left.times(factor),
        (Operator::Divide, _, Some(divisor)) => return left.times(divisor.recip()),
        (Operator::Power, _, Some(1.0)) => return left,
        (Operator::Power, _, Some(n)) if n.fract() == 0.0 && n.abs() <= MAX_WHOLE_POWER => {
            left.join().power(n as i32)
        }
        (Operator::Multiply, ..) => left.join().by(operation::MULTIPLY, right.join()),
        (Operator::Divide, ..) => left.join().by(operation::DIVIDE, right.join()),
        (Operator::Power, ..) => Node::binary(operation::POWER, left.join(), right.join()),
        (Operator::Min, ..) => Node::binary(operation::MIN, left.join(), right.join()),
        (Operator::Max, ..) => Node::binary(operation::MAX, left.join(), right.join()),
    };
    node.into()
}

/// `base + origin + Σ gaps[i] × (the gap of lag i)`.
struct Gapped {
    base: Node,
    origin: f64,
    gaps: [f64; MAX_LAGS],
}

impl From<Node> for Gapped {
    fn from(base: Node) -> Self {
        Self { base, origin: 0.0, gaps: [0.0; MAX_LAGS] }
    }
}

impl Gapped {
    fn value(&self) -> Option<f64> {
        self.base.value().filter(|_| self.origin == 0.0 && self.gaps == [0.0; MAX_LAGS])
    }

    fn times(self, factor: f64) -> Self {
        Self {
            base: self.base.times(factor),
            origin: self.origin * factor,
            gaps: self.gaps.map(|gap| gap * factor),
        }
    }

    fn plus(self, other: Self) -> Self {
        let (mut left, mut right) = (self.base, other.base);
        for signal in source::STATE..source::RATE {
            let weight = right.weight(signal);
            if weight != 0.0 && left.weight(signal) == -weight {
                (left, right) = (left.without(signal), right.without(signal));
            }
        }
        let (mut base, mut origin) = (left.plus(right), self.origin + other.origin);
        if self.origin != 0.0 || other.origin != 0.0 {
            origin += base.weight(source::ONE);
            base = base.without(source::ONE);
        }
        Self { base, origin, gaps: std::array::from_fn(|i| self.gaps[i] + other.gaps[i]) }
    }

    fn join(self) -> Node {
        let gaps = (source::LAG_GAP..).zip(self.gaps);
        let base = self.base.plus(Node::constant(self.origin));
        gaps.fold(base, |sum, (gap, weight)| sum.plus(Node::source(gap).times(weight)))
    }
}

impl Node {
    fn constant(value: f64) -> Self {
        Self { scale: value, form: Form::Source(source::ONE) }
    }

    fn source(source: u8) -> Self {
        Self { scale: 1.0, form: Form::Source(source) }
    }

    fn binary(operation: u8, left: Self, right: Self) -> Self {
        Self { scale: 1.0, form: Form::Binary(operation, [left, right].into()) }
    }

    /// Its value, if it is a constant.
    pub fn value(&self) -> Option<f64> {
        matches!(self.form, Form::Source(source::ONE)).then_some(self.scale)
    }

    fn times(self, factor: f64) -> Self {
        if factor == 0.0 {
            Self::constant(0.0)
        } else {
            Self { scale: self.scale * factor, ..self }
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self.value(), other.value()) {
            (Some(x), Some(y)) => Self::constant(x + y),
            (Some(0.0), _) => other,
            (_, Some(0.0)) => self,
            _ => Self::binary(operation::ADD, self, other),
        }
    }

    /// A product or a quotient, with the scales of both sides taken out in front.
    fn by(self, operation: u8, other: Self) -> Self {
        let scale = match operation {
            operation::DIVIDE => self.scale / other.scale,
            _ => self.scale * other.scale,
        };
        let [left, right] = [self, other].map(|side| Self { scale: 1.0, ..side });
        Self { scale, ..Self::binary(operation, left, right) }
    }

    fn power(self, exponent: i32) -> Self {
        match exponent {
            ..0 => Self::constant(1.0).by(operation::DIVIDE, self.power(-exponent)),
            0 => Self::constant(1.0),
            1 => self,
            _ => Self { scale: 1.0, form: Form::WholePower(self.into(), exponent.unsigned_abs()) },
        }
    }

    /// The factor of `signal` among the terms of this sum.
    fn weight(&self, signal: u8) -> f64 {
        match &self.form {
            Form::Source(source) if *source == signal => self.scale,
            Form::Binary(operation::ADD, pair) => {
                self.scale * (pair[0].weight(signal) + pair[1].weight(signal))
            }
            _ => 0.0,
        }
    }

    /// This sum, less the terms that [`weight`](Self::weight) counts.
    fn without(self, signal: u8) -> Self {
        match self.form {
            Form::Source(source) if source == signal => Self::constant(0.0),
            Form::Binary(operation::ADD, pair) => {
                let [left, right] = pair.map(|side| side.without(signal));
                left.plus(right).times(self.scale)
            }
            form => Self { scale: self.scale, form },
        }
    }
}
