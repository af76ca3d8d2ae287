//! Bytes to lines, for every line end and for UTF-16, never waiting for more than the next line.

use std::io::{self, Read};

use encoding_rs::{Decoder, Encoding, UTF_16BE, UTF_16LE};

use super::MAX_LINE_BYTES;
use crate::failure::{Failure, Result};

pub type Source = Box<dyn Read + Send>;

const CHUNK: usize = 1 << 16;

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
}

impl Lines {
    pub fn new(name: String, source: Source) -> Self {
        let (buffer, extent) = (Vec::new(), Extent::default());
        Self { name, source, buffer, start: 0, filled: 0, exhausted: false, extent, number: 0 }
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
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if self.number == 0 {
            self.detect_encoding()?;
        }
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
    #[inline]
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
                return Ok(length > from);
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
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.filled, 0);
            self.filled -= std::mem::take(&mut self.start);
        }
        if self.buffer.len() == self.filled {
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

    #[cold]
    fn detect_encoding(&mut self) -> Result<()> {
        self.has(4)?;
        let refuse = |what| Err(Failure::input(format!("{} is {what}", self.name)));
        match self.buffer[..self.filled] {
            [0xef, 0xbb, 0xbf, ..] => self.start = 3,
            [0xff, 0xfe, _, 0..=0x9f, ..] | [b' '..=b'~', 0, b' '..=b'~' | b'\t', 0, ..] => {
                self.transcode(UTF_16LE)
            }
            [0xfe, 0xff, 0..=0x9f, ..] | [0, b' '..=b'~', 0, b' '..=b'~' | b'\t', ..] => {
                self.transcode(UTF_16BE);
            }
            [0x1f, 0x8b, 8, ..] => {
                return refuse("compressed; pipe it through `zcat` and name `-`");
            }
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return refuse("a workbook or an archive; save the table as CSV");
            }
            _ => {}
        }
        Ok(())
    }

    fn transcode(&mut self, encoding: &'static Encoding) {
        let head = io::Cursor::new(self.buffer[..self.filled].to_vec());
        let rest: Source = Box::new(io::empty());
        let rest = std::mem::replace(&mut self.source, rest);
        self.source = Box::new(Utf16 {
            source: Box::new(head.chain(rest)),
            decoder: encoding.new_decoder_with_bom_removal(),
            decoded: io::Cursor::default(),
        });
        (self.filled, self.exhausted) = (0, false);
    }
}

/// Reads UTF-16 as UTF-8.
struct Utf16 {
    source: Source,
    decoder: Decoder,
    decoded: io::Cursor<Vec<u8>>,
}

impl Read for Utf16 {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            if let count @ 1.. = self.decoded.read(into)? {
                return Ok(count);
            }
            let mut raw = [0; 8192];
            let count @ 1.. = self.source.read(&mut raw)? else { return Ok(0) };
            // Two bytes become at most three, and a few may be left over from the last call.
            let mut text = String::with_capacity(2 * count + 16);
            let _ = self.decoder.decode_to_string(&raw[..count], &mut text, false);
            self.decoded = io::Cursor::new(text.into_bytes());
        }
    }
}
