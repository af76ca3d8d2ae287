//! The link between host and device.
//!
//! The host sends one request and repeats it until the answer comes, so the device never has more
//! than one frame to hold. A request carries the host's random session and a sequence number. The
//! device runs only the next number of the open session, and answers a repeat from memory.
//!
//! ```
//! use sdecert_firmware::link::{Decoder, Frame, Kind, MAX_FRAME};
//!
//! let sent = Frame { session: 7, sequence: 1, kind: Kind::Call, payload: b"readings" };
//! let mut buffer = [0; MAX_FRAME];
//! let mut wire = sent.encode(&mut buffer).unwrap();
//!
//! assert_eq!(Decoder::new().next_frame(&mut wire), Some(Ok(sent)));
//! ```

mod frame;

use serde::{Deserialize, Serialize};

pub use frame::{Decoder, Frame, FrameError, MAX_FRAME, MAX_PAYLOAD};

/// The version of the protocol, the jobs' messages included. It is the first byte of every frame.
pub const VERSION: u8 = 1;

/// Bits per second on a serial line, with 8 data bits, no parity and 1 stop bit.
pub const BAUD_RATE: u32 = 115_200;

/// The session of the frames that a device sends unasked.
pub const NO_SESSION: u64 = 0;

/// What a frame says. No kind travels both ways, so an echo on the line is never an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// Host: is a device there?
    Hello,
    /// Host: end any session, and start this one with a fresh job. Its sequence number is 0.
    Open(JobKind),
    /// Host: the payload is a request to the session's job.
    Call,
    /// Device: the answer to `Hello`, and its first word after a reset. The payload is its release.
    Ready {
        /// The memory that a job gets.
        arena_floats: u32,
    },
    /// Device: the session is open, or the payload is the job's reply.
    Reply,
    /// Device: the request has no reply.
    Refused(Refusal),
    /// Device, unasked: the payload is one defmt frame.
    Log,
    /// Device, unasked: it is about to reset.
    Crashed(Crash),
}

/// The work that a session does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum JobKind {
    /// Checks the link: a request comes back with a count of the requests in its first four bytes.
    Echo,
    /// Certifies and monitors.
    Watch,
    /// Reconstructs.
    Path,
    /// Estimates hidden states.
    Filter,
    /// Learns, certifies and monitors a model with hidden states, by the messages of `Watch`.
    WatchFilter,
}

/// Why a request has no reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Refusal {
    /// The session is not the open one: the device has reset, or another host has taken over.
    UnknownSession,
    /// The sequence number is neither the next nor the last.
    OutOfOrder,
    /// The job could not read the request or write its reply, and has ended.
    BadRequest,
}

/// Why a device reset itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Crash {
    /// Its code panicked.
    Panic,
    /// Its stack grew past the start of RAM.
    StackOverflow,
    /// Any other hard fault.
    HardFault,
}
