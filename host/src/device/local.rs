//! The device's code in this process, behind the same frames as on a chip.

use std::time::Duration;

use sdecert_firmware::link::{Frame, Kind, MAX_PAYLOAD};
use sdecert_firmware::{ARENA_FLOATS, Device};

use super::Port;
use crate::failure::Result;

type Arena = Vec<f32>;

/// A device that has answered by the time a request is sent.
pub struct Local {
    device: Device<Arena, fn() -> Arena>,
    answers: Vec<u8>,
}

impl Default for Local {
    fn default() -> Self {
        Self { device: Device::new(|| vec![0.0; ARENA_FLOATS]), answers: Vec::new() }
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
        bytes.append(&mut self.answers);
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
