//! The seed of a run.

use crate::failure::{Failure, Result};

/// JSON readers that hold numbers as f64 keep seeds below this exactly.
const LIMIT: u64 = 1 << 53;

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct SeedOption {
    /// Seed of the random draws, to repeat a run [default: fresh entropy]
    #[arg(long, value_name = "N", value_parser = parser())]
    pub seed: Option<u64>,
}

impl SeedOption {
    pub fn resolve(self) -> Result<u64> {
        match self.seed {
            Some(seed) => Ok(seed),
            None => getrandom::u64().map(|bits| bits % LIMIT).map_err(|error| {
                Failure::io(format!("the system gave no entropy ({error}); pass --seed N"))
            }),
        }
    }
}

pub fn parser() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(..LIMIT)
}
