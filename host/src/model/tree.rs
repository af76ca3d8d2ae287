//! The typed tree in which the compiler ends: an expression as the device computes it.

use std::sync::Arc;

use super::Lookup;
use super::diagnostic::Span;
use super::expr::{Function, Operator, Signal};

#[derive(Debug, Clone)]
pub struct Tree {
    pub root: Node,
    /// Of the text that it came from.
    pub span: Span,
}

/// `scale × form`.
#[derive(Debug, Clone)]
pub struct Node {
    pub scale: f64,
    pub form: Form,
}

#[derive(Debug, Clone)]
pub enum Form {
    Source(Source),
    Unary(Function, Box<Node>),
    Lookup(Arc<Lookup>, Box<Node>),
    Binary(Operation, Box<[Node; 2]>),
    /// With an exponent of 2 or more.
    WholePower(Box<Node>, u32),
}

/// A value that the device holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    One,
    Time,
    /// Less its origin.
    Signal(Signal),
    Rate(usize),
    /// A lag, less its signal.
    LagGap(usize),
    /// Among those that a filter learns.
    Parameter(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Add,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

impl Operation {
    pub fn apply(self, x: f64, y: f64) -> f64 {
        let operator = match self {
            Self::Add => Operator::Add,
            Self::Multiply => Operator::Multiply,
            Self::Divide => Operator::Divide,
            Self::Power => Operator::Power,
            Self::Min => Operator::Min,
            Self::Max => Operator::Max,
        };
        operator.apply(x, y)
    }

    pub fn commutes(self) -> bool {
        !matches!(self, Self::Divide | Self::Power)
    }
}

impl Node {
    pub fn constant(value: f64) -> Self {
        Self { scale: value, form: Form::Source(Source::One) }
    }

    pub fn source(source: Source) -> Self {
        Self { scale: 1.0, form: Form::Source(source) }
    }

    pub fn binary(operation: Operation, left: Self, right: Self) -> Self {
        Self { scale: 1.0, form: Form::Binary(operation, [left, right].into()) }
    }

    /// Its value, if it is a constant.
    pub fn value(&self) -> Option<f64> {
        matches!(self.form, Form::Source(Source::One)).then_some(self.scale)
    }

    pub fn times(self, factor: f64) -> Self {
        if factor == 0.0 {
            Self::constant(0.0)
        } else {
            Self { scale: self.scale * factor, ..self }
        }
    }

    pub fn plus(self, other: Self) -> Self {
        match (self.value(), other.value()) {
            (Some(x), Some(y)) => Self::constant(x + y),
            (Some(0.0), _) => other,
            (_, Some(0.0)) => self,
            _ => Self::binary(Operation::Add, self, other),
        }
    }

    /// A product or a quotient, with the scales of both sides taken out in front.
    pub fn by(self, operation: Operation, other: Self) -> Self {
        let scale = match operation {
            Operation::Divide => self.scale / other.scale,
            _ => self.scale * other.scale,
        };
        let [left, right] = [self, other].map(|side| Self { scale: 1.0, ..side });
        Self { scale, ..Self::binary(operation, left, right) }
    }

    pub fn power(self, exponent: i32) -> Self {
        match exponent {
            ..0 => Self::constant(1.0).by(Operation::Divide, self.power(-exponent)),
            0 => Self::constant(1.0),
            1 => self,
            _ => Self { scale: 1.0, form: Form::WholePower(self.into(), exponent.unsigned_abs()) },
        }
    }

    /// The factor of one `term` among the terms of this sum.
    pub fn weight(&self, term: Source) -> f64 {
        match &self.form {
            Form::Source(source) if *source == term => self.scale,
            Form::Binary(Operation::Add, pair) => {
                self.scale * (pair[0].weight(term) + pair[1].weight(term))
            }
            _ => 0.0,
        }
    }

    /// This sum, less the terms that [`weight`](Self::weight) counts.
    pub fn without(self, term: Source) -> Self {
        match self.form {
            Form::Source(source) if source == term => Self::constant(0.0),
            Form::Binary(Operation::Add, pair) => {
                let [left, right] = pair.map(|side| side.without(term));
                left.plus(right).times(self.scale)
            }
            form => Self { scale: self.scale, form },
        }
    }
}
