//! The device's code in this process, behind the same frames as on a chip.

use std::convert::Infallible;
use std::time::Duration;

use sdecert_firmware::link::{Frame, Kind, MAX_PAYLOAD};
use sdecert_firmware::{ARENA_FLOATS, Device};

use super::Port;
use crate::failure::Result;

type Arena = Vec<f32>;

/// A device that has answered by the time a request is sent.
pub struct Local {
    device: Device<Arena, fn() -> Arena>,
    answers: Answers,
}

impl Default for Local {
    fn default() -> Self {
        Self { device: Device::new(|| vec![0.0; ARENA_FLOATS]), answers: Answers(Vec::new()) }
    }
}

#[cfg(feature = "internals")]
impl Local {
    /// How many frames the device has dropped as damaged.
    pub fn damaged_frames(&self) -> u32 {
        self.device.damaged_frames()
    }
}

impl Port for Local {
    fn name(&self) -> &str {
        "the local device"
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let Ok(()) = self.device.receive(bytes, &mut self.answers);
        Ok(())
    }

    fn receive(&mut self, bytes: &mut Vec<u8>, _: Duration) -> Result<()> {
        bytes.append(&mut self.answers.0);
        Ok(())
    }

    /// Stuffing and checksums would be a fifth of the device's work on a long log.
    fn call_directly(&mut self, call: Frame) -> Option<&[u8]> {
        (call.payload.len() <= MAX_PAYLOAD).then_some(())?;
        self.device
            .answer(call)
            .filter(|answer| answer.kind == Kind::Reply)
            .map(|reply| reply.payload)
    }
}

struct Answers(Vec<u8>);

impl embedded_io::ErrorType for Answers {
    type Error = Infallible;
}

impl embedded_io::Write for Answers {
    fn write(&mut self, bytes: &[u8]) -> std::result::Result<usize, Infallible> {
        self.0.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::result::Result<(), Infallible> {
        Ok(())
    }
}
