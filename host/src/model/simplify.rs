//! Rewrites an expression for the device's f32.
//!
//! Constants are folded in f64 and gathered into one scale a node. Sums keep their brackets, so
//! `k*(P - P0)` subtracts first. A lag is its signal plus a gap; the gaps are added last and a
//! signal that cancels is removed, so `x - lag(x, τ)` is the gap alone. Likewise a signal is its
//! `origin` plus what the device holds, and origins cancel against the sum's constants in f64.

use sdecert_core::model::{MAX_INPUTS, MAX_LAGS};
use sdecert_core::system::MAX_STATES;

use super::Model;
use super::diagnostic::{Checked, Diagnostic};
use super::expr::{Expr, Function, Kind, Operator, Signal};
use super::tree::{Form, Node, Operation, Source, Tree};

/// The largest whole exponent that becomes products, and so leaves a polynomial a polynomial.
const MAX_WHOLE_POWER: f64 = 16.0;

/// What the names in an expression stand for.
pub struct Scope<'a> {
    pub model: &'a Model,
    pub parameters: Vec<Node>,
}

pub fn simplify(expr: &Expr, scope: &Scope) -> Checked<Tree> {
    Ok(Tree { root: lower(expr, scope)?.join(), span: expr.span })
}

fn lower(expr: &Expr, scope: &Scope) -> Checked<Gapped> {
    let whole = |signal| Gapped {
        origin: scope.model.origin(signal),
        ..Node::source(Source::Signal(signal)).into()
    };
    let lowered = match &expr.kind {
        Kind::Number(number) => Node::constant(*number).into(),
        Kind::Parameter(index) => scope.parameters[*index].clone().into(),
        Kind::Signal(signal) => whole(*signal),
        Kind::Rate(index) => Node::source(Source::Rate(*index)).into(),
        Kind::Time => Node::source(Source::Time).into(),
        Kind::Lag { index, of } => {
            Gapped { gaps: std::array::from_fn(|lag| f64::from(lag == *index)), ..whole(*of) }
        }
        Kind::Call(function, argument) => call(*function, lower(argument, scope)?.join()).into(),
        Kind::Lookup(table, argument) => {
            let argument = lower(argument, scope)?.join();
            let constant = argument.value().map(|x| Node::constant(table.at(x)));
            let form = Form::Lookup(table.clone(), argument.into());
            constant.unwrap_or(Node { scale: 1.0, form }).into()
        }
        Kind::Binary(operator, pair) => {
            binary(*operator, lower(&pair[0], scope)?, lower(&pair[1], scope)?)
        }
    };
    if lowered.base.scale.is_finite() && lowered.origin.is_finite() {
        return Ok(lowered);
    }
    let help = "look for a division by zero, or a root or logarithm of a negative number";
    Err(Diagnostic::at(expr.span, "this has no finite value", help))
}

fn call(function: Function, argument: Node) -> Node {
    if let Some(x) = argument.value() {
        return Node::constant(function.apply(x));
    }
    Node { scale: 1.0, form: Form::Unary(function, argument.into()) }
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
        (Operator::Multiply, ..) => left.join().by(Operation::Multiply, right.join()),
        (Operator::Divide, ..) => left.join().by(Operation::Divide, right.join()),
        (Operator::Power, ..) => Node::binary(Operation::Power, left.join(), right.join()),
        (Operator::Min, ..) => Node::binary(Operation::Min, left.join(), right.join()),
        (Operator::Max, ..) => Node::binary(Operation::Max, left.join(), right.join()),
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
        let states = (0..MAX_STATES).map(Signal::State);
        for signal in states.chain((0..MAX_INPUTS).map(Signal::Input)).map(Source::Signal) {
            let weight = right.weight(signal);
            if weight != 0.0 && left.weight(signal) == -weight {
                (left, right) = (left.without(signal), right.without(signal));
            }
        }
        let (mut base, mut origin) = (left.plus(right), self.origin + other.origin);
        if self.origin != 0.0 || other.origin != 0.0 {
            origin += base.weight(Source::One);
            base = base.without(Source::One);
        }
        Self { base, origin, gaps: std::array::from_fn(|i| self.gaps[i] + other.gaps[i]) }
    }

    fn join(self) -> Node {
        let gaps = (0..).map(Source::LagGap).zip(self.gaps);
        let base = self.base.plus(Node::constant(self.origin));
        gaps.fold(base, |sum, (gap, weight)| sum.plus(Node::source(gap).times(weight)))
    }
}
