//! Logs as people save them, and the commands that write a first model for one.

mod captures;
mod cases;
mod damage;
mod forms;
mod init;
mod keys;
mod limits;
mod long;
mod measured;
mod numbers;
mod series;
mod stamps;
mod streams;
mod suggest;

use std::ffi::OsStr;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use sdecert::internals::failure::{Failure, Result};
use sdecert::internals::log::{Cause, Reader, Row, Spec, Summary};

const SECOND: i128 = 1_000_000_000;

/// The time `t`, one row a second, and these columns.
fn spec(columns: &[&str]) -> Spec {
    Spec::new("t", 1.0, columns.iter().map(|&name| name.into()).collect())
}

/// A whole log, as read.
struct Log {
    rows: Vec<Row>,
    summary: Summary,
}

impl Log {
    fn collect(mut reader: Reader) -> Result<Self> {
        let rows = reader.by_ref().collect::<Result<_>>()?;
        Ok(Self { rows, summary: reader.summary() })
    }

    fn stamps(&self) -> Vec<i128> {
        self.rows.iter().map(|row| row.nanoseconds).collect()
    }

    fn column(&self, index: usize) -> Vec<Option<f64>> {
        self.rows.iter().map(|row| row.value(index)).collect()
    }

    /// Each cause with its count and its first line.
    fn tallies(&self) -> Vec<(Cause, u64, u64)> {
        self.summary
            .tallies()
            .map(|(_, tally)| (tally.cause, tally.count, tally.first.line))
            .collect()
    }
}

fn attempt(spec: &Spec, log: impl AsRef<[u8]>) -> Result<Log> {
    Log::collect(Reader::from_stream(spec, "log.csv", Cursor::new(log.as_ref().to_vec()))?)
}

/// As from a file, which can be read from its end and looked far ahead in.
fn attempt_file(spec: &Spec, log: impl AsRef<[u8]>) -> Result<Log> {
    Log::collect(Reader::from_bytes(spec, "log.csv", log.as_ref().into())?)
}

#[track_caller]
fn read(spec: &Spec, log: impl AsRef<[u8]>) -> Log {
    match attempt(spec, &log) {
        Ok(log) => log,
        Err(failure) => panic!("{failure}\n{:.500}", String::from_utf8_lossy(log.as_ref())),
    }
}

/// Asserts that the log is refused as bad input, in a message with each of these `parts`.
#[track_caller]
fn assert_refused(outcome: Result<Log>, parts: &[&str]) {
    match outcome {
        Err(Failure::Input(message)) => assert_mentions(&message, parts),
        Err(failure) => panic!("not refused as bad input: {failure}"),
        Ok(log) => panic!("not refused: {}", log.summary),
    }
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

/// A file in a folder of its own; both go when it is dropped.
struct Scratch {
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    fn new(name: &str, text: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        Self { path, _folder: folder }
    }
}

impl std::ops::Deref for Scratch {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl AsRef<OsStr> for Scratch {
    fn as_ref(&self) -> &OsStr {
        self.path.as_ref()
    }
}
