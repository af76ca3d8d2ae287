//! A board on a serial port.

use std::io::{self, ErrorKind};
use std::time::Duration;

use sdecert_firmware::link::{BAUD_RATE, MAX_FRAME};
use serialport::SerialPort;

use super::Port;
use crate::failure::{Failure, Result};

/// A port that takes no bytes for this long has lost them, as far as the link cares.
const WRITE_LIMIT: Duration = Duration::from_millis(500);

pub struct Serial {
    port: Box<dyn SerialPort>,
    name: String,
}

impl Serial {
    pub fn open(path: &str) -> Result<Self> {
        let port = serialport::new(path, BAUD_RATE).open().map_err(|error| {
            Failure::io(format!(
                "cannot open the serial port {path:?}: {error}; --device takes local, qemu, or a \
                 port such as /dev/ttyUSB0 or COM3"
            ))
        })?;
        Ok(Self { port, name: format!("the device on {path}") })
    }

    /// Does one transfer, or none if `limit` passes first.
    fn transfer(
        &mut self,
        limit: Duration,
        work: impl FnOnce(&mut dyn SerialPort) -> io::Result<usize>,
    ) -> Result<usize> {
        // Windows takes a limit of zero to mean none.
        let set = self.port.set_timeout(limit.max(Duration::from_millis(1)));
        match set.map_err(io::Error::from).and_then(|()| work(self.port.as_mut())) {
            Ok(0) => Err(Failure::io(format!("{} was disconnected", self.name))),
            Ok(length) => Ok(length),
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                Ok(0)
            }
            Err(error) => Err(Failure::io(format!("{} was disconnected: {error}", self.name))),
        }
    }
}

impl Port for Serial {
    fn name(&self) -> &str {
        &self.name
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        // The limit covers only the wait for some room, so a long write could block for good.
        let mut pieces = bytes.chunks(64);
        self.transfer(WRITE_LIMIT, |port| {
            pieces.try_for_each(|piece| port.write_all(piece)).map(|()| bytes.len())
        })
        .map(drop)
    }

    fn receive(&mut self, bytes: &mut Vec<u8>, patience: Duration) -> Result<()> {
        let mut chunk = [0; MAX_FRAME];
        let length = self.transfer(patience, |port| port.read(&mut chunk))?;
        bytes.extend_from_slice(&chunk[..length]);
        Ok(())
    }
}
