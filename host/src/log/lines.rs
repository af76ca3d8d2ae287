//! Bytes to lines, for every line end, never waiting for more than the next line.

use std::io::{self, Read};

use super::MAX_LINE_BYTES;
use crate::failure::{Failure, Result};
use crate::text::{self, Encoding};

pub type Source = Box<dyn Read + Send>;

const CHUNK: usize = 1 << 16;
/// A preview ends after this many bytes.
const PREVIEW: usize = 4 << 20;

/// How far the current line reaches, counted from its start.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    length: usize,
    /// The byte that ended the line, unless the input ended first.
    end: Option<u8>,
    feeds: u64,
    returns: u64,
}

pub struct Lines {
    name: String,
    source: Source,
    buffer: Vec<u8>,
    start: usize,
    filled: usize,
    exhausted: bool,
    extent: Extent,
    number: u64,
    /// Whether the lines that have been passed are kept.
    previews: bool,
}

impl Lines {
    pub fn open(name: String, source: Source, encoding: Option<Encoding>) -> Result<Self> {
        let source = text::stream(source, encoding)
            .map_err(|error| Failure::unreadable(name.as_ref(), &error))?;
        let mut lines = Self {
            name,
            source: Box::new(source),
            buffer: Vec::new(),
            start: 0,
            filled: 0,
            exhausted: false,
            extent: Extent::default(),
            number: 0,
            previews: false,
        };
        lines.has(4)?;
        let what = match lines.buffer[..lines.filled] {
            [0x1f, 0x8b, 8, ..] => "compressed; pipe it through `zcat` and name `-`",
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                "a workbook or an archive; save the table as CSV"
            }
            _ => return Ok(lines),
        };
        Err(Failure::input(format!("{} is {what}", lines.name)))
    }

    /// Shows `look` the first lines with their numbers, while it returns true, and starts again.
    pub fn preview(&mut self, mut look: impl FnMut(u64, &[u8]) -> bool) -> Result<()> {
        self.previews = true;
        while self.start < PREVIEW && self.advance()? && look(self.number, self.text()) {}
        (self.previews, self.start, self.extent, self.number) = Default::default();
        Ok(())
    }

    pub fn text(&self) -> &[u8] {
        &self.buffer[self.start..][..self.extent.length]
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn has_line_end(&self) -> bool {
        self.extent.end.is_some()
    }

    /// Moves to the next line, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        let next = self.pass_line_end()?;
        self.start += next;
        // Where there are line feeds, editors do not count a stray carriage return.
        self.number =
            1 + if self.extent.feeds > 0 { self.extent.feeds } else { self.extent.returns };
        self.scan(0)
    }

    /// Appends the next line to the current one, for a quoted cell that spans both.
    pub fn extend(&mut self) -> Result<bool> {
        let next = self.pass_line_end()?;
        self.scan(next)
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Undoes [`Self::extend`].
    pub fn shrink_to(&mut self, extent: Extent) {
        self.extent = extent;
    }

    /// Counts the current line's end, and returns the offset of what follows it.
    #[inline]
    fn pass_line_end(&mut self) -> Result<usize> {
        let Some(end) = self.extent.end else { return Ok(self.extent.length) };
        let mut next = self.extent.length + 1;
        if end == b'\r' {
            if !(self.has(next + 1)? && self.buffer[self.start + next] == b'\n') {
                self.extent.returns += 1;
                return Ok(next);
            }
            next += 1;
        }
        self.extent.feeds += 1;
        Ok(next)
    }

    /// Ends the current line at the first line end from offset `from`.
    #[inline(always)]
    fn scan(&mut self, from: usize) -> Result<bool> {
        let mut length = from;
        loop {
            let rest = &self.buffer[self.start + length..self.filled];
            let found = memchr::memchr2(b'\n', b'\r', rest);
            length += found.unwrap_or(rest.len());
            self.extent.end = found.map(|at| rest[at]);
            self.extent.length = length;
            if length > MAX_LINE_BYTES {
                return Err(self.too_long());
            }
            if found.is_some() {
                return Ok(true);
            }
            if !self.has(length + 1)? {
                // The stump of a character that was cut in two is no part of the last cell.
                if let Some(whole) = self.text().strip_suffix("\u{fffd}".as_bytes()) {
                    self.extent.length = whole.len();
                    self.filled = self.start + self.extent.length;
                }
                return Ok(self.extent.length > from);
            }
        }
    }

    #[cold]
    fn too_long(&self) -> Failure {
        Failure::input(format!(
            "{} line {} is longer than the limit of {MAX_LINE_BYTES} bytes; a log is text with \
             one row a line",
            self.name, self.number
        ))
    }

    /// Waits until `count` bytes from the start of the line are there, or the input ends.
    #[inline]
    fn has(&mut self, count: usize) -> Result<bool> {
        while self.filled - self.start < count {
            if self.exhausted {
                return Ok(false);
            }
            self.fill()?;
        }
        Ok(true)
    }

    fn fill(&mut self) -> Result<()> {
        if self.start > 0 && !self.previews {
            self.buffer.copy_within(self.start..self.filled, 0);
            self.filled -= std::mem::take(&mut self.start);
        }
        if self.buffer.len() < self.filled + char::MAX_LEN_UTF8 {
            self.buffer.resize(self.filled + CHUNK, 0);
        }
        match self.source.read(&mut self.buffer[self.filled..]) {
            Ok(0) => self.exhausted = true,
            Ok(count) => self.filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Failure::unreadable(self.name.as_ref(), &error)),
        }
        Ok(())
    }
}
