//! The blob's instructions, run on names in place of numbers.
//!
//! Generated code gives the blob's bits because it is read off the same instructions, and because
//! every rewriting here is exact in f32. The derivatives are those of `core/src/blob/gradient.rs`.

use std::collections::BTreeMap;

use sdecert_core::blob::format::{REGISTERS, RESULT, operation, source};

use crate::model::emit::code::Instruction;

/// A term's place in its [`Graph`]. Its arguments come before it.
pub type Id = usize;

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Number(f32),
    /// A state, an input or the like, by its byte in an instruction.
    Source(u8),
    Table(usize),
    Negative(Id),
    Infix(char, [Id; 2]),
    /// Of a function in `sdecert_core::generated`.
    Call(&'static str, Vec<Id>),
    /// Of a pair.
    Field(Id, usize),
}

impl Term {
    pub fn arguments(&self) -> &[Id] {
        match self {
            Self::Number(_) | Self::Source(_) | Self::Table(_) => &[],
            Self::Negative(id) | Self::Field(id, _) => std::slice::from_ref(id),
            Self::Infix(_, pair) => pair,
            Self::Call(_, arguments) => arguments,
        }
    }
}

/// What a register holds.
#[derive(Debug, Clone)]
pub struct Value {
    pub term: Id,
    /// Its derivative by each state that it depends on.
    pub slopes: BTreeMap<usize, Id>,
}

/// The terms of one function, each of them once.
#[derive(Default)]
pub struct Graph {
    pub terms: Vec<Term>,
    differentiates: bool,
}

impl Graph {
    pub fn differentiating() -> Self {
        Self { terms: Vec::new(), differentiates: true }
    }

    /// Returns the registers.
    pub fn run(&mut self, code: &[Instruction]) -> Vec<Value> {
        let zero = Value { term: self.number(0.0), slopes: BTreeMap::new() };
        let mut registers = vec![zero; REGISTERS.into()];
        for &[operation, target, from, a, b, c, d] in code {
            let unscaled = registers.get(usize::from(from)).cloned();
            let unscaled = unscaled.unwrap_or_else(|| self.source(from));
            let scale = self.number(f32::from_le_bytes([a, b, c, d]));
            let term = self.product(unscaled.term, scale);
            let operand = self.chain(term, [(scale, &unscaled)]);
            let register = &mut registers[usize::from(target)];
            *register = self.apply(operation, register, &operand);
        }
        registers
    }

    pub fn result(&mut self, code: &[Instruction]) -> Value {
        self.run(code).swap_remove(RESULT.into())
    }

    fn source(&mut self, byte: u8) -> Value {
        let one = self.number(1.0);
        let is_variable = self.differentiates && byte & !7 == source::STATE;
        Value {
            term: if byte == source::ONE { one } else { self.add(Term::Source(byte)) },
            slopes: is_variable.then_some((usize::from(byte % 8), one)).into_iter().collect(),
        }
    }

    fn apply(&mut self, operation: u8, old: &Value, operand: &Value) -> Value {
        let (x, y, one) = (old.term, operand.term, self.number(1.0));
        let (term, by_x, by_y) = match operation {
            operation::SET => return operand.clone(),
            operation::ADD => (self.sum(x, y), one, one),
            operation::MULTIPLY => (self.product(x, y), y, x),
            operation::DIVIDE => {
                let quotient = self.quotient(x, y);
                let again = self.quotient(quotient, y);
                (quotient, self.quotient(one, y), self.negative(again))
            }
            operation::POWER => {
                let power = self.call("pow", [x, y]);
                let by_base = self.call("slope::by_base", [x, y, power]);
                (power, by_base, self.call("slope::by_exponent", [x, power]))
            }
            operation::MIN => return self.choice(["min", "slope::of_min"], old, operand),
            operation::MAX => return self.choice(["max", "slope::of_max"], old, operand),
            operation::SIGN => {
                return Value { term: self.call("sign", [y]), slopes: BTreeMap::new() };
            }
            operation::LOOKUP.. => return self.lookup(operation - operation::LOOKUP, operand),
            _ => {
                let (term, slope) = self.function(operation, y);
                return self.chain(term, [(slope, operand)]);
            }
        };
        self.chain(term, [(by_x, old), (by_y, operand)])
    }

    /// Its value and its slope.
    fn function(&mut self, operation: u8, x: Id) -> (Id, Id) {
        let one = self.number(1.0);
        match operation {
            operation::SIN => (self.call("sin", [x]), self.call("cos", [x])),
            operation::COS => {
                let sine = self.call("sin", [x]);
                (self.call("cos", [x]), self.negative(sine))
            }
            operation::TANH => {
                let value = self.call("tanh", [x]);
                let square = self.product(value, value);
                (value, self.add(Term::Infix('-', [one, square])))
            }
            operation::EXP => (self.call("exp", [x]), self.call("exp", [x])),
            operation::LN => (self.call("ln", [x]), self.quotient(one, x)),
            operation::SQRT => {
                let root = self.call("sqrt", [x]);
                (root, self.call("slope::of_sqrt", [root]))
            }
            _ => (self.call("abs", [x]), self.call("slope::of_abs", [x])),
        }
    }

    fn lookup(&mut self, table: u8, at: &Value) -> Value {
        let arguments = [self.add(Term::Table(table.into())), at.term];
        if at.slopes.is_empty() {
            return Value { term: self.call("lookup", arguments), slopes: BTreeMap::new() };
        }
        let pair = self.call("slope::of_table", arguments);
        let [term, slope] = [0, 1].map(|field| self.add(Term::Field(pair, field)));
        self.chain(term, [(slope, at)])
    }

    fn choice(&mut self, [name, slope]: [&'static str; 2], x: &Value, y: &Value) -> Value {
        let (zero, mut slopes) = (self.number(0.0), BTreeMap::new());
        for state in x.slopes.keys().chain(y.slopes.keys()) {
            let [of_x, of_y] = [x, y].map(|side| *side.slopes.get(state).unwrap_or(&zero));
            slopes.insert(*state, self.call(slope, [x.term, y.term, of_x, of_y]));
        }
        Value { term: self.call(name, [x.term, y.term]), slopes }
    }

    /// The chain rule, given the derivative of `term` by each of its arguments.
    fn chain<const K: usize>(&mut self, term: Id, arguments: [(Id, &Value); K]) -> Value {
        let mut slopes = BTreeMap::new();
        for (partial, argument) in arguments {
            for (&state, &inner) in &argument.slopes {
                let part = self.product(partial, inner);
                let sum = slopes.get(&state).map_or(part, |&earlier| self.sum(earlier, part));
                slopes.insert(state, sum);
            }
        }
        Value { term, slopes }
    }

    pub fn number(&mut self, number: f32) -> Id {
        if number.is_sign_negative() {
            let size = self.add(Term::Number(-number));
            return self.negative(size);
        }
        self.add(Term::Number(number))
    }

    /// Its value, if it is a constant.
    pub fn value(&self, id: Id) -> Option<f32> {
        match self.terms[id] {
            Term::Number(number) => Some(number),
            Term::Negative(size) => self.value(size).map(|size| -size),
            _ => None,
        }
    }

    fn negative(&mut self, id: Id) -> Id {
        match self.terms[id] {
            Term::Negative(inner) => inner,
            _ => self.add(Term::Negative(id)),
        }
    }

    /// Whether it has a minus in front, and the rest of it.
    fn signed(&self, id: Id) -> (bool, Id) {
        if let Term::Negative(inner) = self.terms[id] { (true, inner) } else { (false, id) }
    }

    /// A number goes to the right where it can, since a `Scalar` takes an f32 only there.
    fn sum(&mut self, x: Id, y: Id) -> Id {
        match ((self.value(x), self.value(y)), self.signed(x), self.signed(y)) {
            ((Some(x), Some(y)), ..) => self.number(x + y),
            (_, _, (true, y)) => self.add(Term::Infix('-', [x, y])),
            (_, (true, x), _) => self.add(Term::Infix('-', [y, x])),
            ((Some(_), None), ..) => self.add(Term::Infix('+', [y, x])),
            _ => self.add(Term::Infix('+', [x, y])),
        }
    }

    fn product(&mut self, x: Id, y: Id) -> Id {
        self.unsigned(x, y, |graph, x, y| match (graph.value(x), graph.value(y)) {
            (Some(x), Some(y)) => graph.number(x * y),
            (_, Some(1.0)) => x,
            (Some(1.0), _) => y,
            (Some(_), _) => graph.add(Term::Infix('*', [y, x])),
            _ => graph.add(Term::Infix('*', [x, y])),
        })
    }

    fn quotient(&mut self, x: Id, y: Id) -> Id {
        self.unsigned(x, y, |graph, x, y| graph.add(Term::Infix('/', [x, y])))
    }

    /// A product or a quotient, with the signs of both sides taken out in front.
    fn unsigned(&mut self, x: Id, y: Id, join: impl FnOnce(&mut Self, Id, Id) -> Id) -> Id {
        let [(left, x), (right, y)] = [x, y].map(|side| self.signed(side));
        let size = join(self, x, y);
        if left == right { size } else { self.negative(size) }
    }

    fn call<const K: usize>(&mut self, name: &'static str, arguments: [Id; K]) -> Id {
        self.add(Term::Call(name, arguments.into()))
    }

    fn add(&mut self, term: Term) -> Id {
        self.terms.iter().position(|known| *known == term).unwrap_or_else(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }
}
