//! Faults put into a healthy log, to see what the alarms make of them.

use std::fmt;
use std::str::FromStr;

use crate::failure::{Failure, Result};
use crate::log::Row;
use crate::model::Model;

/// The plant answers this much more strongly to the logged inputs.
const GAIN: f64 = 1.5;
/// In tolerances.
const BIAS: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    Gain,
    Bias,
    Stuck,
}

/// A fault that lasts from a row on.
#[derive(Debug, Clone, Copy)]
pub struct Fault {
    kind: Kind,
    pub row: u64,
}

impl FromStr for Fault {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let parsed = text.split_once('@').and_then(|(kind, row)| {
            Some(Self { kind: clap::ValueEnum::from_str(kind, true).ok()?, row: row.parse().ok()? })
        });
        parsed.ok_or("write gain@ROW, bias@ROW or stuck@ROW, such as bias@5000")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", format!("{:?}", self.kind).to_lowercase(), self.row)
    }
}

/// Applies a fault to the rows that are watched.
pub struct Injector {
    pub fault: Option<Fault>,
    /// Of each state.
    tolerances: Vec<Option<f64>>,
    last_healthy: Vec<Option<f64>>,
}

impl Injector {
    pub fn new(fault: Option<Fault>, model: &Model, commissioned_rows: u64) -> Result<Self> {
        match fault {
            Some(fault) if fault.kind == Kind::Gain && model.inputs.is_empty() => {
                Err(Failure::input(
                    "a gain fault scales the inputs, and this model has none; try bias or stuck",
                ))
            }
            Some(fault) if fault.row <= commissioned_rows => Err(Failure::input(format!(
                "--inject {fault}: watching starts at row {}, so choose that row or a later one",
                commissioned_rows + 1
            ))),
            _ => {
                let tolerances: Vec<_> = model.measured().iter().map(|it| it.tolerance).collect();
                Ok(Self { fault, last_healthy: vec![None; tolerances.len()], tolerances })
            }
        }
    }

    /// The `index`-th value of a row, as the faulty plant would have logged it.
    #[inline]
    pub fn value(&mut self, row: &Row, index: usize) -> Option<f64> {
        let value = row.value(index);
        let Some(fault) = self.fault else { return value };
        let active = row.number >= fault.row;
        match (fault.kind, self.tolerances.get(index)) {
            (Kind::Gain, None) if active => value.map(|input| input / GAIN),
            (Kind::Bias, Some(Some(tolerance))) if active => {
                value.map(|state| state + BIAS * tolerance)
            }
            (Kind::Stuck, Some(Some(_))) => {
                let held = &mut self.last_healthy[index];
                *held = if active { held.or(value) } else { value.or(*held) };
                if active { *held } else { value }
            }
            _ => value,
        }
    }
}
