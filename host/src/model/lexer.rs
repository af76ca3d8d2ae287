//! Cuts an expression into tokens, and finds each in the file.

use super::diagnostic::{Checked, Diagnostic, Span, quoted};

/// The most tokens in one expression. It bounds the depth of every tree made from them.
const MAX_TOKENS: usize = 1000;
const MAX_NAME_CHARACTERS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    Number(f64),
    Name,
    Symbol(char),
    /// Follows the last token.
    End,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub span: Span,
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name)
        && text.chars().all(continues_name)
        && text.chars().count() <= MAX_NAME_CHARACTERS
}

fn starts_name(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_name(c: char) -> bool {
    // A superscript is meant as a power.
    (c.is_alphanumeric() || c == '_') && !matches!(c, '¹' | '²' | '³')
}

/// The tokens of `expression`, which stands in the file at `span` as the string `written`.
pub fn tokens<'a>(expression: &'a str, written: &str, span: Span) -> Checked<Vec<Token<'a>>> {
    let mut tokens = Vec::new();
    let mut rest = expression.trim_start();
    // Quotes, escapes and line breaks stand between the tokens, so each is searched for.
    let mut searched = 0;
    while let Some(first) = rest.chars().next() {
        let (text, after) = rest.split_at(token_length(first, rest));
        rest = after.trim_start();
        let span = written[searched..].find(text).map_or(span, |skipped| {
            searched += skipped + text.len();
            Span { start: span.start + searched - text.len(), end: span.start + searched }
        });
        if tokens.len() == MAX_TOKENS {
            let message =
                format!("an expression may have at most {MAX_TOKENS} numbers, names and signs");
            return Err(Diagnostic::at(span, message, "shorten it"));
        }
        tokens.push(Token { class: classify(first, text, span)?, text, span });
    }
    let end = tokens.last().map_or(span, |last| (last.span.end..last.span.end).into());
    tokens.push(Token { class: Class::End, text: "", span: end });
    Ok(tokens)
}

fn token_length(first: char, text: &str) -> usize {
    let run = |from: usize, goes_on: fn(char) -> bool| {
        text[from..].find(|c| !goes_on(c)).map_or(text.len(), |length| from + length)
    };
    match first {
        '0'..='9' | '.' => {
            let mantissa = run(0, |c| c.is_ascii_digit() || c == '.');
            match text.as_bytes()[mantissa..] {
                [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                    run(mantissa + 2, |c| c.is_ascii_digit())
                }
                _ => mantissa,
            }
        }
        '*' if text.starts_with("**") => 2,
        _ if starts_name(first) => run(0, continues_name),
        _ => first.len_utf8(),
    }
}

fn classify(first: char, text: &str, span: Span) -> Checked<Class> {
    let help = match first {
        '0'..='9' | '.' => match text.parse() {
            Ok(number) if f64::is_finite(number) => return Ok(Class::Number(number)),
            _ => "write a finite number, such as 0.5 or 2e-3",
        },
        _ if text == "**" => "write a power with `^`",
        '+' | '-' | '*' | '/' | '^' | '(' | ')' | ',' => return Ok(Class::Symbol(first)),
        _ if starts_name(first) => return Ok(Class::Name),
        '¹' | '²' | '³' => "write a power with `^`",
        '−' | '–' | '—' => "write a minus as `-`",
        '×' | '·' | '⋅' => "write a product with `*`",
        '[' | ']' | '{' | '}' => "group with round brackets",
        '=' => "write only the right-hand side",
        '<' | '>' | '?' => "build a switch from `sign`, `min` and `max`",
        _ => "the operators are + - * / ^",
    };
    Err(Diagnostic::at(span, format!("{} is not understood in an expression", quoted(text)), help))
}
