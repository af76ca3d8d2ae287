//! The start of a log, which is read as every command reads it.

use std::sync::Arc;

use crate::failure::Result;
use crate::log::{Learned, Reader, Row, Spec, Summary};

/// The most rows that are looked at.
const ROWS: usize = 20_000;

pub struct Sample {
    /// What messages call it.
    pub name: String,
    pub bytes: Arc<[u8]>,
}

pub struct Read {
    pub rows: Vec<Row>,
    pub learned: Learned,
    pub summary: Summary,
}

impl Sample {
    pub fn read(&self, spec: &Spec) -> Result<Read> {
        let mut reader = Reader::from_bytes(spec, &self.name, self.bytes.clone())?.pooling();
        let rows = reader.by_ref().take(ROWS).collect::<Result<_>>()?;
        Ok(Read { rows, learned: reader.learned(), summary: reader.summary() })
    }
}

/// What `init` tells of its choices.
#[derive(Default)]
pub struct Account {
    pub notes: Vec<String>,
    /// What the user must check.
    pub doubts: Vec<String>,
}
