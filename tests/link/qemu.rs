//! The link to the emulated chip.

use std::time::Duration;

use sdecert::internals::device::{Connection, Port, Qemu};
use sdecert_firmware::link::{Crash, JobKind, Kind, MAX_PAYLOAD};

use crate::image;
use crate::lines::{connect, echo, frames};

#[test]
fn the_emulated_chip_answers_as_the_local_device_does() {
    let mut link = connect(&["--device", "qemu"]).unwrap();
    assert_eq!(link.arena_floats(), Connection::local().unwrap().arena_floats());
    for _job in 0..2 {
        link.open(JobKind::Echo).unwrap();
        for (call, length) in (1..).zip([4, 300, MAX_PAYLOAD]) {
            echo(&mut link, call, length).unwrap();
        }
    }
}

#[test]
fn a_stack_overflow_faults_and_is_reported_as_a_panic_is() {
    let mut chip = Qemu::start(&image::build(&["--example", "crash"], "examples/crash")).unwrap();
    let mut kinds_until_started = |order: &[u8]| {
        chip.send(order).unwrap();
        let mut bytes = Vec::new();
        loop {
            let before = bytes.len();
            chip.receive(&mut bytes, Duration::from_secs(30)).unwrap();
            assert!(bytes.len() > before, "silent after {bytes:02x?}");
            if let [earlier @ .., Kind::Ready { .. }] = &frames(&bytes, |frame| frame.kind)[..] {
                return earlier.to_vec();
            }
        }
    };
    // Each start logs the stack that is to spare, and a panic logs its place.
    assert_eq!(kinds_until_started(b""), [Kind::Log]);
    assert_eq!(kinds_until_started(b"s"), [Kind::Crashed(Crash::StackOverflow), Kind::Log]);
    assert_eq!(kinds_until_started(b"p"), [Kind::Log, Kind::Crashed(Crash::Panic), Kind::Log]);
}
