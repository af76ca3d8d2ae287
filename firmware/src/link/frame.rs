//! Frames as bytes: `0, COBS(version, session, sequence, kind, payload, CRC), 0`.

use core::{ffi::CStr, fmt};

use embedded_io::Write;

use super::{Kind, NO_SESSION, VERSION};
use crate::checksum::CRC;

/// The longest payload, in either direction.
pub const MAX_PAYLOAD: usize = 2048;

/// The longest frame on the wire.
pub const MAX_FRAME: usize =
    cobs::max_encoding_length(MAX_HEADER + MAX_PAYLOAD + size_of::<u32>()) + 2;

/// Version, session, a sequence number of up to ten bytes, and a kind of up to six.
const MAX_HEADER: usize = 1 + 8 + 10 + 6;

/// One message on the link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame<'a> {
    /// Drawn by the host for each job; an answer repeats it.
    pub session: u64,
    /// Counts the session's requests; an answer repeats it.
    pub sequence: u64,
    /// What the frame says.
    pub kind: Kind,
    /// At most [`MAX_PAYLOAD`] bytes, whose meaning depends on `kind`.
    pub payload: &'a [u8],
}

/// Why the bytes between two zeros are not a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameError {
    /// They are cut short, too long, or fail the checksum.
    Damaged,
    /// They are intact, but of this other version of the protocol.
    Version(u8),
}

impl fmt::Display for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged => f.write_str("a damaged frame"),
            Self::Version(other) => write!(f, "version {other} of the link, not {VERSION}"),
        }
    }
}

impl core::error::Error for FrameError {}

impl<'a> Frame<'a> {
    /// A frame that answers no request.
    pub const fn unasked(kind: Kind, payload: &'a [u8]) -> Self {
        Self { session: NO_SESSION, sequence: 0, kind, payload }
    }

    /// The bytes to send, or `None` if the payload is too long.
    pub fn encode<'b>(&self, buffer: &'b mut [u8; MAX_FRAME]) -> Option<&'b [u8]> {
        if self.payload.len() > MAX_PAYLOAD {
            return None;
        }
        let fields = (VERSION, self.session.to_le_bytes(), self.sequence, self.kind);
        let mut header = [0; MAX_HEADER];
        let header = postcard::to_slice(&fields, &mut header).ok()?;

        let mut digest = CRC.digest();
        digest.update(header);
        digest.update(self.payload);
        let crc = digest.finalize().to_le_bytes();

        // The body ends in an open block even after a full one. One more zero makes it so, and
        // leaves a last byte that gives way to the delimiter.
        let mut encoder = cobs::CobsEncoder::new(&mut buffer[1..]);
        for part in [header, self.payload, &crc, &[0]] {
            encoder.push(part).ok()?;
        }
        let last = encoder.finalize();
        // The leading zero ends whatever noise or half frame came before.
        (buffer[0], buffer[last]) = (0, 0);
        Some(&buffer[..=last])
    }

    /// Writes the frame and flushes it. A frame whose payload is too long is left unsent.
    ///
    /// # Errors
    /// Those of `port`.
    #[inline(never)] // Keeps the buffer off the caller's stack.
    pub fn send<W: Write>(&self, port: &mut W) -> Result<(), W::Error> {
        port.write_all(self.encode(&mut [0; MAX_FRAME]).unwrap_or_default())?;
        port.flush()
    }

    fn decode(stuffed: &'a mut [u8]) -> Result<Self, FrameError> {
        let length = cobs::decode_in_place(stuffed).map_err(|_| FrameError::Damaged)?;
        let bytes = stuffed.get(..length).and_then(<[u8]>::split_last_chunk);
        let checked = bytes.filter(|(body, crc)| CRC.checksum(body).to_le_bytes() == **crc);
        match checked {
            Some(([VERSION, body @ ..], _)) => match postcard::take_from_bytes(body) {
                Ok(((session, sequence, kind), payload)) if payload.len() <= MAX_PAYLOAD => {
                    Ok(Self { session: u64::from_le_bytes(session), sequence, kind, payload })
                }
                _ => Err(FrameError::Damaged),
            },
            Some(([other, ..], _)) => Err(FrameError::Version(*other)),
            _ => Err(FrameError::Damaged),
        }
    }
}

/// Finds the frames in a stream of bytes, however it is cut up.
pub struct Decoder {
    buffer: [u8; MAX_FRAME],
    /// Bytes since the last zero. Past the buffer's end they are only counted.
    length: usize,
}

impl Decoder {
    /// A decoder at the start of a frame.
    pub const fn new() -> Self {
        Self { buffer: [0; MAX_FRAME], length: 0 }
    }

    /// Consumes `input` up to the end of the next frame, or all of it and returns `None`.
    pub fn next_frame(&mut self, input: &mut &[u8]) -> Option<Result<Frame<'_>, FrameError>> {
        loop {
            // `CStr` has the only word-at-a-time search for a byte that `core` makes public.
            let run = CStr::from_bytes_until_nul(input).map_or(*input, CStr::to_bytes);
            let end = self.length.saturating_add(run.len());
            if let Some(room) = self.buffer.get_mut(self.length..end) {
                room.copy_from_slice(run);
            }
            self.length = end;
            *input = &input[run.len()..];

            input.split_off_first()?;
            self.length = 0;
            if end > 0 {
                let stuffed = self.buffer.get_mut(..end).ok_or(FrameError::Damaged);
                return Some(stuffed.and_then(Frame::decode));
            }
        }
    }
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}
