//! The device's loop: it opens jobs, and runs each request exactly once.

use embedded_io::{Read, Write};

use crate::jobs::echo::EchoJob;
use crate::jobs::filter::FilterJob;
use crate::jobs::monitor::{ForFilter, MonitorJob};
use crate::jobs::reconstruct::ReconstructJob;
use crate::jobs::{Job, Lease};
use crate::link::{Decoder, Frame, FrameError, JobKind, Kind, MAX_PAYLOAD, NO_SESSION, Refusal};

/// The arena of the STM32F405 firmware, and of the host when it stands in for that chip.
pub const ARENA_FLOATS: usize = 20 * 1024;

/// The device's end of the link.
///
/// `lend` hands out the arena for a job. It is called only after the last loan was dropped.
///
/// ```
/// use core::cell::{RefCell, RefMut};
/// use embedded_io::{Read, Write};
/// use sdecert_firmware::Device;
///
/// fn serve<P: Read + Write>(port: &mut P, arena: &mut [f32]) -> Result<(), P::Error> {
///     let arena = RefCell::new(arena);
///     Device::new(|| RefMut::map(arena.borrow_mut(), |floats| &mut **floats)).serve(port)
/// }
/// ```
pub struct Device<L, A> {
    decoder: Decoder,
    server: Server<L, A>,
    damaged_frames: u32,
    /// How many of those the log has told of.
    #[cfg(feature = "defmt")]
    logged: u32,
}

impl<L: Lease, A: FnMut() -> L> Device<L, A> {
    /// A device with no session.
    pub fn new(mut lend: A) -> Self {
        let arena_floats = u32::try_from(lend().len()).unwrap_or(u32::MAX);
        let server = Server {
            lend,
            arena_floats,
            session: NO_SESSION,
            sequence: 0,
            job: Running::Nothing,
            reply: [0; MAX_PAYLOAD],
            reply_length: 0,
        };
        Self {
            decoder: Decoder::new(),
            server,
            damaged_frames: 0,
            #[cfg(feature = "defmt")]
            logged: 0,
        }
    }

    /// Announces the device, then answers requests until `port` has no more to read.
    ///
    /// # Errors
    /// Those of `port`. The session outlives them, so `serve` may be called again.
    pub fn serve<P: Read + Write>(&mut self, port: &mut P) -> Result<(), P::Error> {
        self.server.ready().send(port)?;
        let mut chunk = [0; 64];
        loop {
            match port.read(&mut chunk)? {
                0 => return Ok(()),
                length => self.receive(&chunk[..length], port)?,
            }
        }
    }

    /// Answers the requests that `bytes` complete, for a caller that has a loop of its own.
    ///
    /// # Errors
    /// Those of `port`.
    pub fn receive<W: Write>(&mut self, mut bytes: &[u8], port: &mut W) -> Result<(), W::Error> {
        while let Some(frame) = self.decoder.next_frame(&mut bytes) {
            let answer = match frame {
                Ok(request) => self.server.answer(request),
                // Any frame tells the host which version this is.
                Err(FrameError::Version(_)) => Some(self.server.ready()),
                Err(FrameError::Damaged) => {
                    self.damaged_frames = self.damaged_frames.saturating_add(1);
                    None
                }
            };
            if let Some(answer) = answer {
                // Only now is the host silent. A log that shares the line would cost incoming bytes.
                #[cfg(feature = "defmt")]
                if core::mem::replace(&mut self.logged, self.damaged_frames) < self.damaged_frames {
                    defmt::warn!("damaged frames dropped: {=u32} so far", self.damaged_frames);
                }
                answer.send(port)?;
            }
        }
        Ok(())
    }

    /// Answers a frame that never was bytes, for a host in the same process.
    #[doc(hidden)]
    pub fn answer(&mut self, request: Frame) -> Option<Frame<'_>> {
        self.server.answer(request)
    }

    /// How many frames were dropped as damaged.
    pub fn damaged_frames(&self) -> u32 {
        self.damaged_frames
    }
}

#[allow(clippy::large_enum_variant, reason = "there is no heap, and only one of these")]
enum Running<L> {
    /// Before the first session, and after a job has failed.
    Nothing,
    Echo(EchoJob),
    Monitor(MonitorJob<L>),
    Reconstruct(ReconstructJob<L>),
    Filter(FilterJob),
    FilterMonitor(MonitorJob<L, ForFilter>),
}

struct Server<L, A> {
    lend: A,
    arena_floats: u32,
    session: u64,
    /// The last request that was run; `reply` is what it gave.
    sequence: u64,
    job: Running<L>,
    reply: [u8; MAX_PAYLOAD],
    reply_length: usize,
}

impl<L: Lease, A: FnMut() -> L> Server<L, A> {
    fn ready(&self) -> Frame<'static> {
        let release = env!("CARGO_PKG_VERSION");
        Frame::unasked(Kind::Ready { arena_floats: self.arena_floats }, release.as_bytes())
    }

    fn answer(&mut self, request: Frame) -> Option<Frame<'_>> {
        let Frame { session, sequence, kind, payload } = request;
        let refused =
            |why| Some(Frame { session, sequence, kind: Kind::Refused(why), payload: &[] });
        match kind {
            Kind::Hello => return Some(Frame { session, sequence, ..self.ready() }),
            Kind::Open(_) | Kind::Call if session == NO_SESSION => {
                return refused(Refusal::UnknownSession);
            }
            Kind::Open(job) if session != self.session => {
                #[cfg(feature = "defmt")]
                defmt::info!("opening {}", job);
                self.open(session, job);
            }
            Kind::Call if session != self.session => return refused(Refusal::UnknownSession),
            Kind::Call if sequence.checked_sub(1) == Some(self.sequence) => self.run(payload),
            Kind::Open(_) | Kind::Call => {}
            _ => return None,
        }
        if sequence != self.sequence {
            return refused(Refusal::OutOfOrder);
        }
        match (&self.job, self.reply.get(..self.reply_length)) {
            (Running::Nothing, _) | (_, None) => refused(Refusal::BadRequest),
            (_, Some(payload)) => Some(Frame { session, sequence, kind: Kind::Reply, payload }),
        }
    }

    // Making a job takes more stack than running one, so nothing else is done on top of it.
    #[inline(never)]
    fn open(&mut self, session: u64, kind: JobKind) {
        self.job = Running::Nothing;
        let mut memory = (self.lend)();
        memory.fill(0.0);
        match kind {
            JobKind::Echo => self.job = Running::Echo(EchoJob::default()),
            JobKind::Watch => self.start(|job| *job = Running::Monitor(MonitorJob::new(memory))),
            JobKind::Path => {
                self.start(|job| *job = Running::Reconstruct(ReconstructJob::new(memory)))
            }
            JobKind::Filter => self.job = Running::Filter(FilterJob::Empty),
            JobKind::WatchFilter => {
                self.start(|job| *job = Running::FilterMonitor(MonitorJob::new(memory)))
            }
        }
        (self.session, self.sequence, self.reply_length) = (session, 0, 0);
    }

    /// Out of line, so that the stack holds the makings of only one job.
    #[inline(never)]
    fn start(&mut self, make: impl FnOnce(&mut Running<L>)) {
        make(&mut self.job);
    }

    fn run(&mut self, request: &[u8]) {
        self.sequence += 1;
        let outcome = match &mut self.job {
            Running::Echo(job) => job.handle(request, &mut self.reply),
            Running::Monitor(job) => handle(job, request, &mut self.reply),
            Running::Reconstruct(job) => handle(job, request, &mut self.reply),
            Running::Filter(job) => job.handle(request, &mut self.reply),
            Running::FilterMonitor(job) => handle(job, request, &mut self.reply),
            Running::Nothing => return,
        };
        match outcome {
            Ok(length) => self.reply_length = length,
            Err(_) => self.job = Running::Nothing,
        }
    }
}

/// Out of line, so that the stack holds a job's buffers only while that job runs.
#[inline(never)]
fn handle<L: Lease>(
    job: &mut impl Job<L>,
    request: &[u8],
    reply: &mut [u8],
) -> postcard::Result<usize> {
    job.handle(request, reply)
}
