//! Reaching a device: in this process, under QEMU, or on a serial port.

mod connection;
mod firmware;
mod local;
#[cfg_attr(not(feature = "device-log"), path = "no_logs.rs")]
mod logs;
mod qemu;
mod serial;

use std::path::PathBuf;
use std::time::Duration;

use sdecert_firmware::link::Frame;

pub use connection::Connection;
pub use local::Local;
pub use qemu::Qemu;

use crate::failure::{Failure, Result};

/// A line to a device. It may lose, repeat, damage or split what it carries.
pub trait Port: Send {
    /// How messages name the device.
    fn name(&self) -> &str;

    /// Gives up on the bytes rather than wait long for a line that is stuck.
    fn send(&mut self, bytes: &[u8]) -> Result<()>;

    /// Appends what the device has sent, or nothing once it has been silent for `patience`.
    fn receive(&mut self, bytes: &mut Vec<u8>, patience: Duration) -> Result<()>;

    /// The reply to a call, where that takes no bytes on a line. Asking again is always safe, so
    /// anything but a reply is left to the usual way.
    fn call_directly(&mut self, _call: Frame) -> Option<&[u8]> {
        None
    }
}

/// The flags that choose a device.
#[derive(Debug, Clone, Default, clap::Args)]
#[group(id = "device_options")]
pub struct Options {
    /// Where the device's code runs: in this process, on an emulated STM32F405, or on a board
    #[arg(long, value_name = "local|qemu|SERIAL_PORT", default_value = "local")]
    device: Option<String>,

    /// The image that QEMU runs, or that the board was flashed with [default: $SDECERT_FIRMWARE,
    /// or built from the source]
    #[arg(long, value_name = "ELF")]
    pub firmware: Option<PathBuf>,

    /// Show the firmware's defmt log on standard error
    #[arg(long)]
    device_log: bool,
}

impl Options {
    /// Starts or opens the device, and waits for its greeting.
    pub fn connect(&self) -> Result<Connection> {
        let image = || firmware::find(self.firmware.as_deref());
        let name = self.device.as_deref().unwrap_or("local");
        match name.to_ascii_lowercase().as_str() {
            "local" if self.firmware.is_some() || self.device_log => Err(Failure::input(
                "--firmware and --device-log need a chip: add --device qemu or --device SERIAL_PORT",
            )),
            "local" => Connection::local(),
            "qemu" => {
                qemu::check_installed()?;
                let image = image()?;
                let logs = self.device_log.then(|| logs::Logs::of(&image)).transpose()?;
                Connection::greet(Box::new(Qemu::start(&image)?), logs)
            }
            _ => {
                let port = serial::Serial::open(name)?;
                let logs = self.device_log.then(|| logs::Logs::of(&image()?)).transpose()?;
                Connection::greet(Box::new(port), logs)
            }
        }
    }
}
