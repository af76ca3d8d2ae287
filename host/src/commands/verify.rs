//! The `verify` command.
//!
//! A result may come from anywhere, so it is never read into a tree: each check parses it into
//! bounded types.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::failure::{Failure, Outcome, Result};
use crate::jobs::{monitor, reconstruct};
use crate::output::{self, Answer, console};
use crate::text;

/// A model file is the longest text in a result, and is far shorter even with every byte escaped.
const MAX_TEXT_BYTES: usize = 1 << 19;

const CANNOT_CHECK: [&str; 5] = [
    "that the sample was drawn fairly, or from your log",
    "that the model in the evidence is yours",
    "the replayed and live counts, the spans and the rounding, beyond their agreeing with the rest",
    "a filter model's counts of its forecasts, which it takes on trust and only draws the bound from",
    "any heuristic",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What certify, monitor, inspect or reconstruct printed with --json; - is standard input
    #[arg(value_name = "RESULT.json")]
    result: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// List all that cannot be checked
    #[arg(long)]
    verbose: bool,
}

/// What results have in common. The first release wrote no `kind`.
#[derive(Deserialize)]
struct Head<'a> {
    format: Option<u64>,
    kind: Option<String>,
    seed: Option<u64>,
    #[serde(borrow)]
    rows: Option<&'a RawValue>,
    #[serde(borrow)]
    windows: Option<&'a RawValue>,
}

#[derive(serde::Serialize)]
struct Verdict<'a> {
    seed: Option<u64>,
    rows: Option<&'a RawValue>,
    verified: bool,
    objections: Vec<String>,
    cannot_check: &'static [&'static str],
}

pub fn run(args: Args) -> Result<Outcome> {
    output::spare([&args.result])?;
    let result = text::decode(&text::read(&args.result, u64::MAX)?);
    let verdict = judge(&result).map_err(|failure| match failure {
        Failure::Input(why) => Failure::input(format!("{}: {why}", args.result.display())),
        other => other,
    })?;
    if args.json {
        output::say_json("verify", &verdict)?;
    } else {
        console::say(Answer::text(args.verbose, |answer| verdict.answer(answer)))?;
    }
    Ok(if verdict.verified { Outcome::Done } else { Outcome::Flagged })
}

impl Verdict<'_> {
    fn answer(&self, answer: &mut Answer) {
        if self.verified {
            answer.say([
                "Verified: recomputed in f64, every certified figure follows from the evidence.",
                "This cannot check the counts, nor that the evidence is of your log and model.",
            ]);
            answer.explain([format!(
                "A result is not signed, and this cannot check {}.",
                CANNOT_CHECK.join("; ")
            )]);
        } else {
            answer.say(["Refused: the evidence does not bear this result out."]);
            answer.list(&self.objections);
        }
    }
}

fn judge(result: &str) -> Result<Verdict<'_>> {
    let refused = |why: &str| Failure::input(format!("{why}; pass what --json printed"));
    if longest_text(result) > MAX_TEXT_BYTES {
        return Err(refused("this is not a result: one text in it is longer than any model"));
    }
    let head: Head = serde_json::from_str(result).map_err(|error| match error.is_data() {
        true => refused("this is not a result"),
        false => refused(&format!("this is not JSON ({error})")),
    })?;
    if head.kind.as_deref() == Some("inspect") && head.windows.is_none() {
        return Err(Failure::input("the inspected state holds no certificate yet"));
    }
    let lists_windows = head.windows.is_some_and(|windows| windows.get().starts_with('['));
    let objections = match (head.format, head.kind.as_deref()) {
        (None | Some(0), _) => Err(refused("this is not a result")),
        (Some(format), _) if format > output::FORMAT.into() => Err(Failure::input(format!(
            "format {format} is from a later release; upgrade to verify it"
        ))),
        (_, Some("reconstruct")) => reconstruct::check(result),
        (_, None) if lists_windows => reconstruct::check(result),
        (_, None | Some("certify" | "monitor" | "inspect" | "demo")) => monitor::check(result),
        (_, Some(kind)) => Err(Failure::input(format!(
            "a result of `{:.40}` holds no certificate that this release can check; pass one of \
             certify, monitor, inspect or reconstruct",
            kind.escape_debug().to_string()
        ))),
    }?;
    Ok(Verdict {
        seed: head.seed,
        rows: head.rows,
        verified: objections.is_empty(),
        objections,
        cannot_check: &CANNOT_CHECK,
    })
}

/// In bytes. The parser's messages quote a misplaced string whole, at up to six times its size.
fn longest_text(json: &str) -> usize {
    let mut escaped = false;
    let is_quote = |&byte: &u8| {
        let quote = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        quote
    };
    json.as_bytes().split(is_quote).skip(1).step_by(2).map(<[u8]>::len).max().unwrap_or(0)
}
