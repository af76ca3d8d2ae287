//! A graph as the body of a Rust function.

use std::collections::BTreeMap;

use sdecert_core::blob::format::source;

use super::graph::{Graph, Id, Term};
use super::names::Names;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Sum,
    Product,
    Atom,
}

pub struct Body<'a> {
    graph: &'a Graph,
    names: &'a Names,
    /// Whether it computes on any `S: Scalar`, or on f32.
    is_generic: bool,
    /// How many times each term is used.
    uses: Vec<usize>,
    /// The terms that have a `let` of their own.
    shared: BTreeMap<Id, String>,
}

impl<'a> Body<'a> {
    pub fn new(graph: &'a Graph, names: &'a Names, is_generic: bool, results: &[Id]) -> Self {
        let mut uses = vec![0; graph.terms.len()];
        results.iter().for_each(|&id| uses[id] += 1);
        for (id, term) in graph.terms.iter().enumerate().rev() {
            if uses[id] > 0 {
                // A minus is written out at each use.
                let times = if matches!(term, Term::Negative(_)) { uses[id] } else { 1 };
                term.arguments().iter().for_each(|&argument| uses[argument] += times);
            }
        }
        let is_shared =
            |&id: &Id| uses[id] > 1 && matches!(graph.terms[id], Term::Infix(..) | Term::Call(..));
        let shared = (0..uses.len()).filter(is_shared).zip(names.spare()).collect();
        Self { graph, names, is_generic, uses, shared }
    }

    /// The `let`s that take a system's `Arguments` apart, and those of the shared terms.
    pub fn lets_of_arguments(&self) -> Vec<String> {
        let banks = [
            ("states", source::STATE, self.names.states),
            ("inputs", source::INPUT, 8),
            ("parameters", source::PARAMETER, 16),
        ];
        let pattern = |(bank, first, count): (&str, u8, usize)| {
            let name = |byte| if self.reads(byte) { self.names.local(byte) } else { "_" };
            let mut names: Vec<_> = (first..).take(count).map(name).collect();
            let last = names.iter().rposition(|name| *name != "_")?;
            names.truncate(if first == source::STATE { count } else { last + 1 });
            Some(format!("let [{}] = at.{bank}();", names.join(", ")))
        };
        banks.into_iter().filter_map(pattern).chain(self.shared_lets()).collect()
    }

    /// The same for a regression's `Point`.
    pub fn lets_of_point(&self) -> Vec<String> {
        let banks = ["state", "input", "rate", "lag_gap"];
        let read = |byte: u8| {
            let bank = banks[usize::from((byte - source::STATE) / 8)];
            format!("let {} = at.{bank}({});", self.names.local(byte), byte % 8)
        };
        let sources = (source::STATE..source::ONE).filter(|&byte| self.reads(byte));
        sources.map(read).chain(self.shared_lets()).collect()
    }

    fn reads(&self, byte: u8) -> bool {
        let mut terms = self.graph.terms.iter().zip(&self.uses);
        terms.any(|(term, &uses)| *term == Term::Source(byte) && uses > 0)
    }

    fn shared_lets(&self) -> impl Iterator<Item = String> {
        self.shared.iter().map(|(&id, name)| format!("let {name} = {};", self.spelled(id).0))
    }

    pub fn expression(&self, id: Id) -> String {
        self.operand(id, Rank::Sum)
    }

    /// In brackets, unless it binds at least as tightly as `least`.
    fn operand(&self, id: Id, least: Rank) -> String {
        match (self.shared.get(&id), self.graph.value(id)) {
            (Some(name), _) => name.clone(),
            (_, Some(number)) if self.is_generic => format!("S::from({})", literal(number)),
            _ => match self.spelled(id) {
                (text, rank) if rank < least => format!("({text})"),
                (text, _) => text,
            },
        }
    }

    fn spelled(&self, id: Id) -> (String, Rank) {
        match self.graph.terms[id] {
            Term::Number(number) => (literal(number), Rank::Atom),
            Term::Source(byte) => (self.names.local(byte).to_owned(), Rank::Atom),
            Term::Table(index) => (format!("&{}", self.names.tables[index]), Rank::Atom),
            // Rust reads `-a * b` as `(-a) * b`, which has the same bits.
            Term::Negative(size) => {
                (format!("-{}", self.operand(size, Rank::Product)), Rank::Product)
            }
            Term::Infix(sign, [left, right]) => {
                let (rank, above) = match sign {
                    '+' | '-' => (Rank::Sum, Rank::Product),
                    _ => (Rank::Product, Rank::Atom),
                };
                let number = self.graph.value(right).map(literal);
                let right = number.unwrap_or_else(|| self.operand(right, above));
                (format!("{} {sign} {right}", self.operand(left, rank)), rank)
            }
            Term::Call(name, ref arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|&id| self.expression(id)).collect();
                (format!("{name}({})", arguments.join(", ")), Rank::Atom)
            }
            Term::Field(pair, field) => {
                (format!("{}.{field}", self.operand(pair, Rank::Atom)), Rank::Atom)
            }
        }
    }
}

/// The shortest text that gives these bits.
pub fn literal(number: f32) -> String {
    format!("{number:?}").replace("inf", "f32::INFINITY").replace("NaN", "f32::NAN")
}
