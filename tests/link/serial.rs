//! `--device SERIAL_PORT`, through a pseudo-terminal.
#![cfg(unix)]

use std::io::{ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use sdecert::internals::device::Local;
use sdecert_firmware::link::{JobKind, MAX_PAYLOAD};
use serialport::{SerialPort, TTYPort};

use crate::lines::{ask, connect, device_failure, echo};

/// A thread that answers on a pseudo-terminal, until this is dropped and the line hangs up.
pub struct Board {
    pub port: String,
    unplugged: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Board {
    pub fn new(mut answer: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static) -> Self {
        let (mut line, far_end) = TTYPort::pair().unwrap();
        let (port, unplugged) = (far_end.name().unwrap(), Arc::new(AtomicBool::new(false)));
        let stop = Arc::clone(&unplugged);
        let thread = thread::spawn(move || {
            let (_kept_open, mut chunk) = (far_end, [0; 4096]);
            while !stop.load(Ordering::Relaxed) {
                match line.read(&mut chunk) {
                    Ok(length) => line.write_all(&answer(&chunk[..length])).unwrap(),
                    Err(error) => assert_eq!(error.kind(), ErrorKind::TimedOut),
                }
            }
        });
        Self { port, unplugged, thread: Some(thread) }
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.unplugged.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

#[test]
fn every_byte_value_crosses_a_serial_port_until_it_is_unplugged() {
    let mut device = Local::default();
    let board = Board::new(move |bytes| ask(&mut device, bytes));
    let mut link = connect(&["--device", &board.port]).unwrap();
    link.open(JobKind::Echo).unwrap();
    (1..=20).for_each(|call| echo(&mut link, call, MAX_PAYLOAD).unwrap());

    drop(board);
    let message = device_failure(echo(&mut link, 21, 8));
    assert!(message.contains("was disconnected"), "{message}");
}

#[test]
fn what_is_not_a_serial_port_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (absent, plain) = (folder.path().join("quemu"), folder.path().join("notes.txt"));
    std::fs::write(&plain, "keep").unwrap();
    for path in [&absent, &plain].map(|path| path.to_str().unwrap()) {
        let message = device_failure(connect(&["--device", path]));
        assert!(message.contains(path) && message.contains("local, qemu, or"), "{message}");
    }
    assert_eq!(std::fs::read(plain).unwrap(), b"keep");
}
