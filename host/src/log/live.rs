//! Rows as they come, from a stream that may never end and that can be left at any time.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::lines::Source;
use super::{Labels, Reader, Row};
use crate::failure::Result;

/// The most rows in a batch.
const BATCH: usize = 4096;
/// How often a reader that waits looks whether it should stop.
const POLL: Duration = Duration::from_millis(50);

/// Once it is set, a live stream ends after the last whole line that has been read.
pub type Stop = Arc<AtomicBool>;

impl Reader {
    /// Shows `take` the remaining rows in batches. No row of a live stream waits for a later one,
    /// and an empty batch tells that it has given none for as long as `patience`.
    pub fn follow(
        &mut self,
        stop: &Stop,
        patience: Duration,
        mut take: impl FnMut(&[Row], &Labels) -> Result<()>,
    ) -> Result<()> {
        let (mut labels, mut rows) = (self.labels(), Vec::with_capacity(BATCH));
        while self.rereadable() {
            rows.clear();
            self.by_ref().take(BATCH).try_for_each(|row| row.map(|row| rows.push(row)))?;
            if rows.is_empty() {
                return Ok(());
            }
            labels.calendar = self.calendar();
            take(&rows, &labels)?;
        }

        self.feed.stop = Some(stop.clone());
        let (sender, read) = mpsc::sync_channel(BATCH);
        thread::scope(|scope| {
            let reading = scope.spawn(move || {
                while let Some(&row) = self.advance()?
                    && sender.send((row, self.calendar())).is_ok()
                {}
                Ok(())
            });
            let mut taken = Ok(());
            while taken.is_ok()
                && let first @ (Ok(_) | Err(RecvTimeoutError::Timeout)) =
                    read.recv_timeout(patience)
            {
                rows.clear();
                for (row, calendar) in first.into_iter().chain(read.try_iter()).take(BATCH) {
                    rows.push(row);
                    labels.calendar = calendar;
                }
                taken = take(&rows, &labels);
            }
            let stopped = stop.swap(true, Relaxed);
            drop(read);
            let ending = reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if stopped { taken } else { taken.and(ending) }
        })
    }
}

/// A source that fails once it is stopped. A mere end would let half a line pass for a row.
pub(super) struct Stoppable {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    stop: Stop,
}

impl Stoppable {
    /// Nothing can cut short the wait for a pipe to open or to speak, so a thread is left to it.
    pub fn new(open: impl FnOnce() -> io::Result<Source> + Send + 'static, stop: Stop) -> Self {
        let (sender, chunks) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let copied = open().and_then(|mut source| {
                let mut chunk = vec![0; 1 << 16];
                while let length @ 1.. = source.read(&mut chunk)?
                    && sender.send(Ok(chunk[..length].to_vec())).is_ok()
                {}
                Ok(())
            });
            copied.or_else(|error| sender.send(Err(error)))
        });
        Self { chunks, chunk: Cursor::default(), stop }
    }
}

impl Read for Stoppable {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let next = self.chunks.recv_timeout(POLL);
            if self.stop.load(Relaxed) {
                return Err(io::Error::other("stopped"));
            }
            match next {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.chunk.read(bytes)
    }
}
