//! From tokens to an [`Expr`] whose names are resolved.
//!
//! ```text
//! sum     = product { ("+" | "-") product }
//! product = signed { ("*" | "/") signed }
//! signed  = ("+" | "-") signed | atom [ "^" signed ]
//! atom    = number | name | name "(" sum { "," sum } ")" | "(" sum ")"
//! ```

use std::collections::BTreeMap;

use sdecert_core::model::MAX_LAGS;

use super::Lag;
use super::diagnostic::{Checked, Diagnostic, Span, quoted, suggestion};
use super::expr::{Expr, Function, Kind, Operator, Signal, Values};
use super::lexer::{Class, Token};

/// How deeply brackets, signs and powers may nest.
const MAX_DEPTH: usize = 32;

/// What each name stands for. A table stands for a lookup whose argument a call replaces.
pub type Names<'a> = BTreeMap<&'a str, Kind>;

#[derive(Clone, Copy)]
enum Callee {
    Unary(Function),
    Binary(Operator),
    Lag,
    Rate,
}

const CALLEES: [(&str, Callee); 12] = [
    ("sin", Callee::Unary(Function::Sin)),
    ("cos", Callee::Unary(Function::Cos)),
    ("tanh", Callee::Unary(Function::Tanh)),
    ("exp", Callee::Unary(Function::Exp)),
    ("ln", Callee::Unary(Function::Ln)),
    ("sqrt", Callee::Unary(Function::Sqrt)),
    ("abs", Callee::Unary(Function::Abs)),
    ("sign", Callee::Unary(Function::Sign)),
    ("min", Callee::Binary(Operator::Min)),
    ("max", Callee::Binary(Operator::Max)),
    ("lag", Callee::Lag),
    ("rate", Callee::Rate),
];

/// Parses tokens that finish with [`Class::End`], and adds the lags that are new to `lags`.
pub fn parse(tokens: &[Token], names: &Names, lags: &mut Vec<Lag>) -> Checked<Expr> {
    let mut parser = Parser { tokens, names, lags, depth: 0 };
    let expr = parser.sum()?;
    match parser.next() {
        Token { class: Class::End, .. } => Ok(expr),
        token => Err(left_over(token)),
    }
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    names: &'a Names<'a>,
    lags: &'a mut Vec<Lag>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Token<'a> {
        let token = self.tokens[0];
        if token.class != Class::End {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    fn take(&mut self, symbol: char) -> Option<Span> {
        (self.tokens[0].class == Class::Symbol(symbol)).then(|| self.next().span)
    }

    fn sum(&mut self) -> Checked<Expr> {
        self.chain([('+', Operator::Add), ('-', Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Checked<Expr> {
        self.chain([('*', Operator::Multiply), ('/', Operator::Divide)], Self::signed)
    }

    fn chain(
        &mut self,
        operators: [(char, Operator); 2],
        operand: fn(&mut Self) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let mut left = operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|o| self.take(o.0).is_some()) {
            left = Expr::binary(operator, left, operand(self)?);
        }
        Ok(left)
    }

    fn signed(&mut self) -> Checked<Expr> {
        if self.depth > MAX_DEPTH {
            let message = format!("an expression may nest at most {MAX_DEPTH} deep");
            return Err(Diagnostic::at(self.tokens[0].span, message, "remove brackets or signs"));
        }
        self.depth += 1;
        let expr = if let Some(minus) = self.take('-') {
            Expr::binary(Operator::Multiply, Expr::number(-1.0, minus), self.signed()?)
        } else if self.take('+').is_some() {
            self.signed()?
        } else {
            let base = self.atom()?;
            match self.take('^') {
                Some(_) => Expr::binary(Operator::Power, base, self.signed()?),
                None => base,
            }
        };
        self.depth -= 1;
        Ok(expr)
    }

    fn atom(&mut self) -> Checked<Expr> {
        let token = self.next();
        let (message, help) = match token.class {
            Class::Number(number) => return Ok(Expr::number(number, token.span)),
            Class::Name => match self.take('(') {
                Some(open) => return self.call(token, open),
                None => return self.name(token),
            },
            Class::Symbol('(') => {
                let inner = self.sum()?;
                return Ok(Expr { span: token.span.to(self.close(token.span)?), ..inner });
            }
            Class::Symbol(symbol) => {
                (format!("a value is missing before `{symbol}`"), "add a number or a name")
            }
            Class::End => ("the expression ends too soon".to_owned(), "add a number or a name"),
        };
        Err(Diagnostic::at(token.span, message, help))
    }

    fn close(&mut self, open: Span) -> Checked<Span> {
        match self.next() {
            Token { class: Class::Symbol(')'), span, .. } => Ok(span),
            Token { class: Class::End, .. } => {
                Err(Diagnostic::at(open, "this `(` is never closed", "add a `)`"))
            }
            token => Err(left_over(token)),
        }
    }

    fn name(&self, Token { text, span, .. }: Token) -> Checked<Expr> {
        let known = self.names.get(text);
        if let Some(kind) = known.filter(|kind| !matches!(kind, Kind::Lookup(..))) {
            return Ok(Expr { kind: kind.clone(), span });
        }
        let help = if known.is_some() || CALLEES.iter().any(|&(name, _)| name == text) {
            format!("give the function its argument in brackets: {text}(…)")
        } else {
            let known = suggestion(text, "known names", self.names.keys().copied());
            format!("{known} (declare new ones in [parameters], [constants] or [inputs])")
        };
        Err(Diagnostic::at(span, format!("unknown name {}", quoted(text)), help))
    }

    fn call(&mut self, name: Token, open: Span) -> Checked<Expr> {
        if let Some(Kind::Lookup(table, _)) = self.names.get(name.text) {
            let kind = Kind::Lookup(table.clone(), self.sum()?.into());
            return Ok(Expr { kind, span: name.span.to(self.close(open)?) });
        }
        let Some(&(_, callee)) = CALLEES.iter().find(|callee| callee.0 == name.text) else {
            return Err(self.unknown_function(name));
        };
        let mut arguments = vec![self.sum()?];
        while self.take(',').is_some() {
            arguments.push(self.sum()?);
        }
        let span = name.span.to(self.close(open)?);
        let kind = match (callee, arguments.as_slice()) {
            (Callee::Unary(function), [x]) => Kind::Call(function, Box::new(x.clone())),
            (Callee::Binary(operator), [x, y]) => Expr::binary(operator, x.clone(), y.clone()).kind,
            (Callee::Lag, [signal, seconds]) => self.lag(signal, seconds, span)?,
            (Callee::Rate, [input]) => rate(input)?,
            _ => {
                let usage = match callee {
                    Callee::Unary(_) => "x",
                    Callee::Binary(_) => "x, y",
                    Callee::Lag => "x, seconds",
                    Callee::Rate => "input",
                };
                let message = format!("`{}` has the wrong number of arguments", name.text);
                return Err(Diagnostic::at(span, message, format!("write {}({usage})", name.text)));
            }
        };
        Ok(Expr { kind, span })
    }

    fn unknown_function(&self, Token { text, span, .. }: Token) -> Diagnostic {
        let help = match text {
            _ if self.names.contains_key(text) => format!("to multiply, write {text}*(…)"),
            "log" => "the natural logarithm is `ln`".to_owned(),
            "pow" => "write a power with `^`".to_owned(),
            "tan" => "write sin(x)/cos(x)".to_owned(),
            _ => {
                let tables = self.names.iter().filter(|(_, kind)| matches!(kind, Kind::Lookup(..)));
                let functions = CALLEES.map(|(name, _)| name).into_iter();
                suggestion(text, "functions", functions.chain(tables.map(|(name, _)| *name)))
            }
        };
        Diagnostic::at(span, format!("unknown function {}", quoted(text)), help)
    }

    fn lag(&mut self, signal: &Expr, time: &Expr, span: Span) -> Checked<Kind> {
        let Kind::Signal(of) = signal.kind else {
            let message = "`lag` filters one state or input, given by name";
            return Err(Diagnostic::at(signal.span, message, "write 2*lag(x, 5) for lag(2*x, 5)"));
        };
        if let Some(part) = time.find(&Kind::is_variable) {
            let message = "a lag's time constant must be fixed";
            return Err(Diagnostic::at(
                part.span,
                message,
                "write a number, or a name from [constants]",
            ));
        }
        let lag = Lag { of, seconds: time.evaluate(&Values::default()) };
        if !(1e-12..=1e12).contains(&lag.seconds) {
            let message = "a lag's time constant must be from 1e-12 to 1e12";
            return Err(Diagnostic::at(time.span, message, "give it in seconds, above 0"));
        }
        let index = self.lags.iter().position(|&known| known == lag).unwrap_or(self.lags.len());
        if index == MAX_LAGS {
            let message = format!("a model may have at most {MAX_LAGS} different lags");
            return Err(Diagnostic::at(span, message, "use one time constant for several terms"));
        }
        if index == self.lags.len() {
            self.lags.push(lag);
        }
        Ok(Kind::Lag { index, of })
    }
}

fn rate(argument: &Expr) -> Checked<Kind> {
    let help = match argument.kind {
        Kind::Signal(Signal::Input(index)) => return Ok(Kind::Rate(index)),
        Kind::Signal(Signal::State(_)) => "for a state's recent trend, write x - lag(x, seconds)",
        _ => "write 2*rate(u) for rate(2*u)",
    };
    Err(Diagnostic::at(argument.span, "`rate` takes one input, given by name", help))
}

/// The mistake of a token that follows a complete expression.
fn left_over(Token { class, text, span }: Token) -> Diagnostic {
    let (message, help) = match class {
        Class::Symbol(')') => ("this `)` was never opened".to_owned(), "remove it, or add a `(`"),
        Class::Symbol(',') => ("a `,` is out of place".to_owned(), "write decimals as 0.5"),
        _ => (format!("an operator is missing before {}", quoted(text)), "to multiply, write `*`"),
    };
    Diagnostic::at(span, message, help)
}
