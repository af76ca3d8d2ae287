//! Rows that are kept for later: to wait for another row, or to come out in reverse.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

use super::cells::Span;
use super::table::{Context, Record};

/// A [`Record`] with its own text.
#[derive(Serialize, Deserialize)]
struct Kept(Vec<u8>, Box<[Span]>, Context);

impl Kept {
    fn new(record: &Record) -> Self {
        let mut text = Vec::with_capacity(record.picked.iter().map(Span::len).sum());
        let copy = |index| {
            let start = text.len();
            text.extend(record.cell(index));
            start..text.len()
        };
        let picked = (0..record.picked.len()).map(copy).collect();
        Self(text, picked, record.context)
    }

    #[inline]
    fn record(&self) -> Record<'_> {
        Record { text: &self.0, picked: &self.1, context: self.2 }
    }

    fn bytes(&self) -> usize {
        self.0.len() + size_of_val(&*self.1)
    }
}

/// Rows that wait for a later one to settle how they are to be read.
#[derive(Default)]
pub struct Backlog {
    rows: VecDeque<Kept>,
    bytes: usize,
}

impl Backlog {
    pub const MAX_ROWS: usize = 100_000;
    const MAX_BYTES: usize = 20 << 20;

    #[inline]
    pub fn front(&self) -> Option<Record<'_>> {
        self.rows.front().map(Kept::record)
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.rows.iter().map(Kept::record)
    }

    pub fn push(&mut self, record: &Record) {
        let row = Kept::new(record);
        self.bytes += row.bytes();
        self.rows.push_back(row);
    }

    pub fn pop(&mut self) {
        self.bytes -= self.rows.pop_front().map_or(0, |row| row.bytes());
    }

    pub fn is_full(&self, most_rows: usize) -> bool {
        self.rows.len() >= most_rows || self.bytes >= Self::MAX_BYTES
    }
}

/// Last in, first out. All but the top rows lie in a temporary file, in blocks that each end in
/// their length.
#[derive(Default)]
pub struct Stack {
    top: Vec<Kept>,
    bytes: usize,
    file: Option<File>,
    popped: Option<Kept>,
}

impl Stack {
    const BLOCK_BYTES: usize = 128 << 10;

    /// Whether the next row would go to the file.
    pub fn is_block(&self) -> bool {
        self.bytes >= Self::BLOCK_BYTES
    }

    pub fn push(&mut self, record: &Record) -> io::Result<()> {
        if self.is_block() {
            let block = postcard::to_stdvec(&self.top).map_err(io::Error::other)?;
            let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
            let length = (block.len() as i64).to_le_bytes();
            self.file.insert(file).write_all(&[&block[..], &length].concat())?;
            (self.top, self.bytes) = Default::default();
        }
        let row = Kept::new(record);
        self.bytes += row.bytes();
        self.top.push(row);
        Ok(())
    }

    /// Makes rows that are all in memory come out in the order in which they went in.
    pub fn turn_over(&mut self) {
        self.top.reverse();
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> io::Result<bool> {
        if let Some(file) = self.file.as_mut().filter(|_| self.top.is_empty())
            && file.stream_position()? > 0
        {
            let mut length = [0; 8];
            file.seek_relative(-8)?;
            file.read_exact(&mut length)?;
            let length = i64::from_le_bytes(length);
            let start = file.seek(SeekFrom::Current(-8 - length))?;
            let mut block = vec![0; length as usize];
            file.read_exact(&mut block)?;
            file.seek(SeekFrom::Start(start))?;
            self.top = postcard::from_bytes(&block).map_err(io::Error::other)?;
        }
        self.popped = self.top.pop();
        Ok(self.popped.is_some())
    }

    /// The row that [`Self::advance`] moved to.
    pub fn record(&self) -> Option<Record<'_>> {
        self.popped.as_ref().map(Kept::record)
    }
}
