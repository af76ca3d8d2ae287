//! The firmware on an emulated STM32F405.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use sdecert_firmware::link::MAX_FRAME;

use super::Port;
use crate::failure::{Failure, Result};

const PROGRAM: &str = "qemu-system-arm";

/// USART1 is on standard input and output.
const MACHINE: [&str; 8] =
    ["-M", "netduinoplus2", "-display", "none", "-monitor", "none", "-serial", "stdio"];

/// Fails at once where there is no QEMU, before time goes into building the firmware.
pub fn check_installed() -> Result<()> {
    if cfg!(windows) {
        return Err(Failure::input(
            "QEMU for Windows drops every byte 0x0D of its standard input, and so damages the \
             link: run sdecert under WSL, or use --device local",
        ));
    }
    Command::new(PROGRAM).arg("--version").output().map(drop).map_err(cannot_start)
}

fn cannot_start(error: io::Error) -> Failure {
    Failure::io(format!(
        "cannot start {PROGRAM}: {error}; install QEMU (`apt install qemu-system-arm` or \
         `brew install qemu`), or use --device local"
    ))
}

/// A running emulator, which ends with this value or this process.
pub struct Qemu {
    process: Child,
    guard: Option<Child>,
    // Pipes have no time limit, so threads wait on them.
    requests: SyncSender<Vec<u8>>,
    answers: Receiver<Vec<u8>>,
}

impl Qemu {
    /// Boots an ELF image.
    pub fn start(image: &Path) -> Result<Self> {
        let mut command = Command::new(PROGRAM);
        command.args(MACHINE).arg("-kernel").arg(image);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let guard = guard(&mut command);
        let mut process = command.spawn().map_err(cannot_start)?;

        let mut input = process.stdin.take().expect("it is piped");
        let (requests, to_write) = mpsc::sync_channel::<Vec<u8>>(4);
        thread::spawn(move || to_write.iter().try_for_each(|bytes| input.write_all(&bytes)));

        let mut output = process.stdout.take().expect("it is piped");
        let (read, answers) = mpsc::sync_channel(MAX_FRAME);
        thread::spawn(move || {
            let mut chunk = [0; MAX_FRAME];
            while let Ok(length @ 1..) = output.read(&mut chunk)
                && read.send(chunk[..length].to_vec()).is_ok()
            {}
        });
        Ok(Self { process, guard, requests, answers })
    }

    fn stopped(&mut self) -> Failure {
        let _ = self.process.kill();
        let said = self.process.stderr.take().and_then(|pipe| io::read_to_string(pipe).ok());
        let reason = said.as_deref().and_then(|text| text.lines().next());
        Failure::io(format!("the emulator stopped: {}", reason.unwrap_or("it gave no reason")))
    }
}

impl Port for Qemu {
    fn name(&self) -> &str {
        "the emulated device"
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        // An emulator that does not read loses the frame, and one that has ended shows on reading.
        let _ = self.requests.try_send(bytes.to_vec());
        Ok(())
    }

    fn receive(&mut self, bytes: &mut Vec<u8>, patience: Duration) -> Result<()> {
        match self.answers.recv_timeout(patience) {
            Ok(chunk) => bytes.extend(chunk),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(self.stopped()),
        }
        Ok(())
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        for child in std::iter::once(&mut self.process).chain(&mut self.guard) {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Starts a shell that waits on a pipe from us, and then kills its own process group, which
/// `emulator` joins. The pipe closes however we end, so not even SIGKILL leaves QEMU running.
#[cfg(unix)]
fn guard(emulator: &mut Command) -> Option<Child> {
    use std::os::unix::process::CommandExt;

    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "read -r _; kill -s KILL 0"]).process_group(0);
    let shell =
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    emulator.process_group(shell.id().cast_signed());
    Some(shell)
}

/// On Windows, Ctrl-C reaches every process of the console.
#[cfg(not(unix))]
fn guard(_: &mut Command) -> Option<Child> {
    None
}
