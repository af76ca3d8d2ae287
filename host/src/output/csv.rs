//! A CSV whose failures name its file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use csv::WriterBuilder as Dialect;

use super::file::{File, unwritable};
use crate::failure::Result;

pub struct Csv<W: Write = File> {
    writer: csv::Writer<W>,
    name: PathBuf,
}

impl<W: Write> Csv<W> {
    pub fn new(out: W, name: &Path, dialect: &Dialect) -> Self {
        Self { writer: dialect.from_writer(out), name: name.into() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<()> {
        self.writer.write_record(cells).map_err(|e| unwritable(&self.name, &io::Error::from(e)))
    }

    /// Passes on the rows so far, for a reader who is waiting.
    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| unwritable(&self.name, &error))
    }

    /// Flushes the rows.
    pub fn finish(self) -> Result<W> {
        self.writer.into_inner().map_err(|error| unwritable(&self.name, error.error()))
    }
}

impl Csv {
    pub fn create(path: &Path, head: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Self> {
        let mut csv = Self::new(File::create(path)?, path, &Dialect::new());
        csv.row(head).map(|()| csv)
    }

    pub fn commit(self) -> Result<()> {
        self.finish()?.commit()
    }
}
