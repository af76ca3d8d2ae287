//! Results go to standard output, warnings to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use crate::failure::{Failure, Result};

/// The version of every `--json` result.
pub const JSON_FORMAT: u32 = 1;

/// Prints `text` and a line end. A closed pipe is a failure, not a panic.
pub fn say(text: impl Display) -> Result<()> {
    writeln!(io::stdout().lock(), "{text}")
        .map_err(|error| Failure::io(format!("cannot write to standard output: {error}")))
}

pub fn say_json(result: &impl serde::Serialize) -> Result<()> {
    say(serde_json::to_string(result).map_err(Failure::io)?)
}

pub fn warn(text: impl Display) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr().lock(), "warning: {text}");
}
