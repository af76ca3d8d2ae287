//! Lines to a device for the tests to spoil.

use std::time::Duration;

use clap::Parser;
use sdecert::internals::device::{Connection, Local, Options, Port};
use sdecert::internals::failure::{Failure, Result};
use sdecert_firmware::link::{Decoder, Frame, MAX_FRAME};

/// What `--device` and its fellow flags connect to.
pub fn connect(flags: &[&str]) -> Result<Connection> {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Flags {
        #[command(flatten)]
        options: Options,
    }
    Flags::parse_from(flags).options.connect()
}

/// The message of a failure that has exit status 3.
#[track_caller]
pub fn device_failure<T>(result: Result<T>) -> String {
    match result.err() {
        Some(Failure::Io(message)) => message,
        other => panic!("not a failure of the device: {other:?}"),
    }
}

pub fn wire(frame: Frame) -> Vec<u8> {
    frame.encode(&mut [0; MAX_FRAME]).expect("it fits").to_vec()
}

/// `view` of each intact frame in `bytes`.
pub fn frames<T>(mut bytes: &[u8], view: impl Fn(Frame) -> T) -> Vec<T> {
    let (mut decoder, mut seen) = (Decoder::new(), Vec::new());
    while let Some(frame) = decoder.next_frame(&mut bytes) {
        seen.extend(frame.map(&view));
    }
    seen
}

/// What the device says to `bytes`.
pub fn ask(device: &mut Local, bytes: &[u8]) -> Vec<u8> {
    let mut answer = Vec::new();
    device.send(bytes).and_then(|()| device.receive(&mut answer, Duration::ZERO)).unwrap();
    answer
}

/// A line on which a function answers each transmission, and a wait costs no time.
pub fn scripted(answer: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static) -> Result<Connection> {
    struct Scripted<F>(F, Vec<u8>);

    impl<F: FnMut(&[u8]) -> Vec<u8> + Send> Port for Scripted<F> {
        fn name(&self) -> &str {
            "the scripted device"
        }

        fn send(&mut self, bytes: &[u8]) -> Result<()> {
            self.1.extend(self.0(bytes));
            Ok(())
        }

        /// In pieces of many sizes.
        fn receive(&mut self, bytes: &mut Vec<u8>, _: Duration) -> Result<()> {
            let length = self.1.len().min(1 + self.1.len() * 7 % 61);
            bytes.extend(self.1.drain(..length));
            Ok(())
        }
    }
    Connection::greet(Box::new(Scripted(answer, Vec::new())), None)
}

/// A seeded source of faults: SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    /// Flips a bit, drops a byte, adds a byte, or cuts the end off.
    pub fn damage(&mut self, frame: &mut Vec<u8>) {
        let at = 1 + self.below(frame.len() - 2);
        match self.below(4) {
            0 => frame[at] ^= 1 << self.below(8),
            1 => _ = frame.remove(at),
            2 => frame.insert(at, self.below(256) as u8),
            _ => frame.truncate(at),
        }
    }
}

/// Makes the `number`th call of an echo job, and checks that the device has run just so many.
pub fn echo(link: &mut Connection, number: u32, length: usize) -> Result<()> {
    let request: Vec<u8> = (0..length).map(|i| (i as u32 * number / 3) as u8).collect();
    let reply = link.call_raw(&request)?;
    assert_eq!(reply, [&number.to_le_bytes(), &request[4..]].concat());
    Ok(())
}
