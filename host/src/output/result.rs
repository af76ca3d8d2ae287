//! The keys that the results of `--json` share. Keys are only ever added.

use std::fmt;

use sdecert_core::random::Generator;
use serde::Serialize;

use super::console;
use crate::failure::{Failure, Result};

/// The version of every result.
pub const FORMAT: u32 = 1;

/// A seeded run of a model, with an account of its `rows`.
#[derive(Debug, Serialize)]
pub struct Run<R> {
    pub model: String,
    pub seed: u64,
    generator: &'static str,
    /// What puts the whole run in doubt.
    pub warnings: Vec<String>,
    pub rows: R,
}

impl<R> Run<R> {
    pub fn new(model: &str, seed: u64, warnings: Vec<String>, rows: R) -> Self {
        Self { model: model.into(), seed, generator: Generator::NAME, warnings, rows }
    }
}

/// What repeats it.
impl<R> fmt::Display for Run<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, seed {}", self.model, self.seed)
    }
}

/// One object: `format`, the command's name as `kind`, and the keys of `result`.
pub fn json(kind: &str, result: &impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Object<'a, T> {
        format: u32,
        kind: &'a str,
        #[serde(flatten)]
        result: T,
    }
    serde_json::to_string(&Object { format: FORMAT, kind, result }).map_err(Failure::io)
}

pub fn say_json(kind: &str, result: &impl Serialize) -> Result<()> {
    console::say(json(kind, result)?)
}
