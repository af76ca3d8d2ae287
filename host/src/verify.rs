//! The `verify` command.

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::failure::{Failure, Outcome, Result};
use crate::{console, reconstruct, watch};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What certify, monitor or reconstruct printed with --json; - is standard input
    #[arg(value_name = "RESULT.json")]
    result: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let result = read(&args.result)?;
    let named = |failure| match failure {
        Failure::Input(why) => Failure::input(format!("{}: {why}", args.result.display())),
        other => other,
    };
    let objections = objections(&result).map_err(named)?;
    if args.json {
        let (seed, rows) = (&result["seed"], &result["rows"]);
        console::say_json(&json!({
            "format": console::JSON_FORMAT, "seed": seed, "rows": rows,
            "verified": objections.is_empty(), "objections": objections,
        }))?;
    } else if objections.is_empty() {
        console::say(
            "Verified: recomputed in f64, every certified figure follows from the evidence.\n\
             That checks the arithmetic. It cannot show that the sample was drawn fairly or from your log,\n\
             and it does not cover replayed or live counts.",
        )?;
    } else {
        console::say(format!(
            "Refused: the evidence does not bear this result out.\n  {}",
            objections.join("\n  ")
        ))?;
    }
    Ok(if objections.is_empty() { Outcome::Done } else { Outcome::Flagged })
}

pub fn objections(result: &Value) -> Result<Vec<String>> {
    match result["format"].as_u64() {
        None | Some(0) => Err(Failure::input("this is not a result; pass what --json printed")),
        Some(format) if format > console::JSON_FORMAT.into() => Err(Failure::input(format!(
            "format {format} is from a later release; upgrade to verify it"
        ))),

        _ if result["windows"].is_array() => reconstruct::verify(result),
        _ => watch::verify(result),
    }
}

fn read(path: &Path) -> Result<Value> {
    let unreadable = |error| Failure::unreadable(path, &error);
    let input: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(std::fs::File::open(path).map_err(unreadable)?)
    };
    let mut bytes = Vec::new();
    BufReader::new(input).read_to_end(&mut bytes).map_err(unreadable)?;
    // PowerShell's `>` writes UTF-16 with a byte-order mark.
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| {
        Failure::input(format!(
            "{} is not JSON ({error}); pass what --json printed",
            path.display()
        ))
    })
}
