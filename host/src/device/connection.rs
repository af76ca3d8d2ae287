//! The host's end of the link: each request runs exactly once, or the run ends.

use std::time::{Duration, Instant};

use sdecert_firmware::link::{
    self, Crash, Decoder, Frame, FrameError, JobKind, Kind, MAX_FRAME, NO_SESSION, Refusal,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{Local, Port, logs::Logs};
use crate::failure::{Failure, Result};
use crate::output::console;

/// How long a device may take to greet, and to answer a request.
const GREETING_LIMIT: Duration = Duration::from_secs(5);
const ANSWER_LIMIT: Duration = Duration::from_secs(15);

/// The wait before a request is repeated. The least covers the longest frame in both directions.
const LEAST_PATIENCE: Duration = Duration::from_millis(500);
const MOST_PATIENCE: Duration = Duration::from_secs(4);

/// A device that has answered a greeting.
pub struct Connection {
    port: Box<dyn Port>,
    logs: Option<Logs>,
    arena_floats: usize,
    session: u64,
    sequence: u64,
    patience: Duration,
    decoder: Decoder,
    received: Vec<u8>,
    reply: Vec<u8>,
    damaged_frames: u64,
    greeted: bool,
    /// Before the greeting it may be of an earlier run, and only explains a silence.
    crash: Option<Crash>,
}

impl Connection {
    /// The device's code in this process.
    pub fn local() -> Result<Self> {
        Self::greet(Box::new(Local::default()), None)
    }

    /// Waits for the device on `port`, whose log is shown if there are `logs` to decode it.
    pub fn greet(port: Box<dyn Port>, logs: Option<Logs>) -> Result<Self> {
        let mut link = Self {
            port,
            logs,
            arena_floats: 0,
            session: fresh_session()?,
            sequence: 0,
            patience: LEAST_PATIENCE,
            decoder: Decoder::new(),
            received: Vec::new(),
            reply: Vec::new(),
            damaged_frames: 0,
            greeted: false,
            crash: None,
        };
        let greeting = link.exchange(Kind::Hello, &[], GREETING_LIMIT);
        // What came before the greeting belongs to an earlier run.
        (link.damaged_frames, link.crash, link.greeted) = (0, None, true);
        greeting?;

        let (theirs, ours) = (String::from_utf8_lossy(&link.reply), env!("CARGO_PKG_VERSION"));
        if theirs != ours {
            console::warn(format!("the firmware is release {theirs:.20?}, and this is {ours:?}"));
        }
        Ok(link)
    }

    /// The memory that a job gets.
    pub fn arena_floats(&self) -> usize {
        self.arena_floats
    }

    /// Ends any job on the device, and starts a fresh one.
    pub fn open(&mut self, job: JobKind) -> Result<()> {
        (self.session, self.sequence) = (fresh_session()?, 0);
        self.exchange(Kind::Open(job), &[], ANSWER_LIMIT)
    }

    /// Has the open job run a request.
    pub fn call<R: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<R> {
        let request = postcard::to_stdvec(request).map_err(Failure::io)?;
        let reply = postcard::from_bytes(self.call_raw(&request)?);
        reply.map_err(|_| self.mismatch("gave a reply that this command cannot read"))
    }

    /// As [`call`](Self::call), for messages that are bytes already.
    pub fn call_raw(&mut self, request: &[u8]) -> Result<&[u8]> {
        self.sequence += 1;
        let call = self.frame(Kind::Call, request);
        match self.port.call_directly(call) {
            Some(reply) => reply.clone_into(&mut self.reply),
            None => self.exchange(Kind::Call, request, ANSWER_LIMIT)?,
        }
        Ok(&self.reply)
    }

    fn frame<'a>(&self, kind: Kind, payload: &'a [u8]) -> Frame<'a> {
        Frame { session: self.session, sequence: self.sequence, kind, payload }
    }

    /// Repeats a request until it is answered. The waits are summed, not read off the clock, so a
    /// host that was suspended does not blame the device.
    fn exchange(&mut self, kind: Kind, payload: &[u8], limit: Duration) -> Result<()> {
        let mut buffer = [0; MAX_FRAME];
        let request = self.frame(kind, payload).encode(&mut buffer).ok_or_else(|| {
            Failure::io(format!("a request of {} bytes is too long for the link", payload.len()))
        })?;

        let mut waited = Duration::ZERO;
        while waited < limit {
            let (start, patience) = (Instant::now(), self.patience.min(limit - waited));
            if self.attempt(request, start + patience)? {
                // After a repeat the time says nothing of the device's pace (Karn's rule).
                if waited.is_zero() {
                    self.patience = (3 * start.elapsed()).clamp(LEAST_PATIENCE, MOST_PATIENCE);
                }
                return Ok(());
            }
            waited += patience;
            self.patience = (2 * self.patience).min(MOST_PATIENCE);
        }
        Err(self.silence(kind, limit))
    }

    /// Sends a request, and tells whether its answer came in time.
    fn attempt(&mut self, request: &[u8], deadline: Instant) -> Result<bool> {
        self.port.send(request)?;
        loop {
            let patience = deadline.saturating_duration_since(Instant::now());
            self.received.clear();
            self.port.receive(&mut self.received, patience)?;
            match self.read_frames()? {
                Heard::Answer => return Ok(true),
                _ if self.received.is_empty() || patience.is_zero() => return Ok(false),
                // A device that has just started was not listening.
                Heard::Start => self.port.send(request)?,
                Heard::Nothing => {}
            }
        }
    }

    fn read_frames(&mut self) -> Result<Heard> {
        let mut heard = Heard::Nothing;
        let mut bytes = self.received.as_slice();
        while let Some(frame) = self.decoder.next_frame(&mut bytes) {
            let Frame { session, sequence, kind, payload } = match frame {
                Ok(frame) => frame,
                Err(error @ FrameError::Version(_)) => {
                    return Err(self.mismatch(&format!("speaks {error}")));
                }
                Err(_) => {
                    self.damaged_frames += 1;
                    continue;
                }
            };
            let is_answer = (session, sequence) == (self.session, self.sequence);
            match kind {
                Kind::Ready { .. } | Kind::Reply if is_answer => {
                    if let Kind::Ready { arena_floats } = kind {
                        self.arena_floats = arena_floats as usize;
                    }
                    payload.clone_into(&mut self.reply);
                    heard = Heard::Answer;
                }
                Kind::Refused(why) if is_answer => return Err(self.refusal(why)),
                Kind::Ready { .. } if session == NO_SESSION => heard = heard.max(Heard::Start),
                Kind::Crashed(crash) if self.greeted => {
                    self.crash = Some(crash);
                    return Err(self.failure("has crashed, and lost this run"));
                }
                Kind::Crashed(crash) => self.crash = Some(crash),
                Kind::Log => self.logs.iter().for_each(|logs| logs.show(payload)),
                _ => {}
            }
        }
        Ok(heard)
    }

    fn refusal(&self, why: Refusal) -> Failure {
        match why {
            Refusal::BadRequest => self.mismatch("could not read a request"),
            _ => self.failure("has reset, or serves another host, and lost this run: start again"),
        }
    }

    fn silence(&self, request: Kind, limit: Duration) -> Failure {
        let (seconds, baud) = (limit.as_secs(), link::BAUD_RATE);
        self.failure(&match (request, self.damaged_frames) {
            (Kind::Hello, 0) => {
                format!("did not answer in {seconds} s: check that it runs sdecert's firmware")
            }
            (Kind::Hello, _) => format!(
                "did not answer in {seconds} s, and sent only noise: check that it runs sdecert's \
                 firmware at {baud} baud"
            ),
            _ => format!("has not answered for {seconds} s: check its power and its cable"),
        })
    }

    fn mismatch(&self, what: &str) -> Failure {
        self.failure(&format!("{what}: use the firmware of the same release as this command"))
    }

    fn failure(&self, what: &str) -> Failure {
        let crash = match self.crash {
            None => "",
            Some(Crash::Panic) => " (it reported a panic; --device-log shows where)",
            Some(Crash::StackOverflow) => " (it reported a stack overflow)",
            Some(_) => " (it reported a hard fault)",
        };
        Failure::io(format!("{} {what}{crash}", self.port.name()))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.damaged_frames > 0 {
            let (name, count) = (self.port.name(), self.damaged_frames);
            console::warn(format!("damaged frames from {name}: {count}; none of them was used"));
        }
    }
}

/// The most useful thing in a batch of frames.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heard {
    Nothing,
    Start,
    Answer,
}

/// Never from `--seed`: two runs with one seed must not accept each other's frames.
fn fresh_session() -> Result<u64> {
    let random = getrandom::u64().map_err(|error| Failure::io(format!("no entropy: {error}")))?;
    Ok(random.max(NO_SESSION + 1))
}
