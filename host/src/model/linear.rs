//! Splits a drift into `offset + features · parameters`, or names the term that prevents it.

use std::collections::BTreeMap;

use super::Model;
use super::diagnostic::{Checked, Diagnostic, quoted};
use super::expr::{Expr, Kind, Operator, Signal};

/// One state's drift, split by parameter. No part of it has a parameter left.
#[derive(Debug, Clone)]
pub struct LinearDrift {
    /// Indices into the model's parameters, ascending. Each state learns its own values.
    pub parameters: Vec<usize>,
    /// The factor of each of them.
    pub features: Vec<Expr>,
    pub offset: Expr,
}

impl LinearDrift {
    /// Whether it reads this state, or a lag of it.
    pub fn reads_state(&self, index: usize) -> bool {
        let wanted = Signal::State(index);
        let reads =
            |kind: &Kind| matches!(kind, Kind::Signal(of) | Kind::Lag { of, .. } if *of == wanted);
        self.features.iter().chain([&self.offset]).any(|term| term.find(&reads).is_some())
    }
}

/// The factor of each parameter, and under `None` the part that has none.
type Terms = BTreeMap<Option<usize>, Expr>;

pub fn split(drift: &Expr, model: &Model) -> Checked<LinearDrift> {
    let mut terms = terms(drift, model)?;
    let offset = terms.remove(&None).unwrap_or(Expr::number(0.0, drift.span));
    let parameters = terms.keys().copied().flatten().collect();
    Ok(LinearDrift { parameters, features: terms.into_values().collect(), offset })
}

fn terms(expr: &Expr, model: &Model) -> Checked<Terms> {
    let refuse = |why: String, help: String| {
        let term = quoted(expr.span.of(&model.source));
        Err(Diagnostic::at(
            expr.span,
            format!("{term} is not linear in the parameters: {why}"),
            help,
        ))
    };
    let parameter = |part: &Expr| {
        let found = part.find(&|kind| matches!(kind, Kind::Parameter(_)))?;
        let Kind::Parameter(index) = found.kind else { return None };
        Some(&model.parameters[index].name)
    };
    let inside = |name| {
        let help = format!("move `{name}` to [constants], and learn a factor in front of the term");
        refuse(format!("`{name}` is inside a function or a power"), help)
    };
    // Every part of the result points at the text that it came from.
    let join =
        |operator, left, right| Expr { span: expr.span, ..Expr::binary(operator, left, right) };
    let each = |part, change: &dyn Fn(Expr) -> Expr| -> Checked<Terms> {
        Ok(terms(part, model)?.into_iter().map(|(key, term)| (key, change(term))).collect())
    };
    let times = |term: Expr, factor: &Expr| match term.kind {
        Kind::Number(1.0) => factor.clone(),
        _ => join(Operator::Multiply, term, factor.clone()),
    };

    let Some(first) = parameter(expr) else {
        return Ok([(None, expr.clone())].into());
    };
    let (operator, [left, right]) = match &expr.kind {
        Kind::Parameter(index) => return Ok([(Some(*index), Expr::number(1.0, expr.span))].into()),
        Kind::Binary(operator, pair) => (*operator, &**pair),
        _ => return inside(first),
    };
    match (operator, parameter(left), parameter(right)) {
        (Operator::Add | Operator::Subtract, ..) => {
            let mut sum = terms(left, model)?;
            for (key, term) in terms(right, model)? {
                let joined = match sum.remove(&key) {
                    Some(earlier) => join(operator, earlier, term),
                    None if operator == Operator::Add => term,
                    None => join(operator, Expr::number(0.0, expr.span), term),
                };
                sum.insert(key, joined);
            }
            Ok(sum)
        }
        (Operator::Multiply, Some(a), Some(b)) => refuse(
            format!("it multiplies `{a}` by `{b}`"),
            "learn the product as one parameter, or move a factor to [constants]".to_owned(),
        ),
        (Operator::Multiply, _, None) => each(left, &|term| times(term, right)),
        (Operator::Multiply, None, _) => each(right, &|term| times(term, left)),
        (Operator::Divide, _, None) => each(left, &|term| join(operator, term, right.clone())),
        (Operator::Divide, _, Some(name)) => refuse(
            format!("it divides by `{name}`"),
            format!("multiply by a parameter that stands for 1/{name}, or move it to [constants]"),
        ),
        (Operator::Power | Operator::Min | Operator::Max, ..) => inside(first),
    }
}
