//! Results go to standard output, warnings to standard error.
//!
//! A reader that has gone, as `head` goes, is no failure. What is printed from then on is dropped,
//! so a command still writes its files and ends with its own status.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::layout;
use crate::failure::{Failure, Result};

static CLOSED: AtomicBool = AtomicBool::new(false);

/// Whether the reader of a [`Pipe`] has gone. Work that could go on for ever stops then.
pub fn is_closed() -> bool {
    CLOSED.load(Relaxed)
}

/// A stream that drops what its reader is no longer there to take.
#[derive(Debug)]
pub struct Pipe<W>(pub W);

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| note_closed(error).map(|()| bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(note_closed)
    }
}

fn note_closed(error: io::Error) -> io::Result<()> {
    if error.kind() != io::ErrorKind::BrokenPipe {
        return Err(error);
    }
    CLOSED.store(true, Relaxed);
    Ok(())
}

pub fn stdout() -> impl Write {
    Pipe(io::stdout().lock())
}

pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = stdout();
    (stdout.write_all(bytes).and_then(|()| stdout.flush()))
        .map_err(|error| Failure::io(format!("cannot write to standard output: {error}")))
}

/// Prints `text` and a line end.
pub fn say(text: impl Display) -> Result<()> {
    print(format!("{text}\n").as_bytes())
}

/// Prints `text` and a line end on standard error, whose failure there is nowhere left to report.
pub fn remark(text: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{text}");
}

/// Prints news that cannot wait for the answer.
pub fn tell(text: impl Display) -> Result<()> {
    say(fitted(text, io::stdout()))
}

pub fn warn(text: impl Display) {
    remark(fitted(format_args!("warning: {text}"), io::stderr()));
}

/// Wrapped for a person, and one line for a program or a file.
fn fitted(text: impl Display, stream: impl IsTerminal) -> String {
    if stream.is_terminal() { layout::hang(&text.to_string()) } else { text.to_string() }
}
