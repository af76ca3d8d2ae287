//! Sends each defmt frame as a message on the link, so the log needs no debug probe.

use core::cell::RefCell;

use cortex_m::interrupt::{self, Mutex};
use sdecert_firmware::link::{Frame, Kind};

use crate::uart::Transmitter;

/// A longer frame is cut short, and the host shows it as unreadable.
type Bytes = heapless::Vec<u8, 256>;

static PENDING: Mutex<RefCell<(defmt::Encoder, Bytes)>> =
    Mutex::new(RefCell::new((defmt::Encoder::new(), Bytes::new())));

fn with_pending(step: impl FnOnce(&mut defmt::Encoder, &mut Bytes)) {
    interrupt::free(|section| {
        if let Ok(mut pending) = PENDING.borrow(section).try_borrow_mut() {
            let (encoder, bytes) = &mut *pending;
            step(encoder, bytes);
        }
    });
}

fn append(bytes: &mut Bytes) -> impl FnMut(&[u8]) {
    |more| bytes.extend_from_slice(more).unwrap_or_default()
}

#[defmt::global_logger]
struct Logger;

// SAFETY: the firmware has one thread and no interrupt handler, so two frames overlap only if one
// panics halfway, and the next then starts afresh. The state is behind a checked borrow.
unsafe impl defmt::Logger for Logger {
    fn acquire() {
        with_pending(|encoder, bytes| {
            *encoder = defmt::Encoder::new();
            bytes.clear();
            encoder.start_frame(append(bytes));
        });
    }

    unsafe fn write(data: &[u8]) {
        with_pending(|encoder, bytes| encoder.write(data, append(bytes)));
    }

    unsafe fn release() {
        with_pending(|encoder, bytes| {
            encoder.end_frame(append(bytes));
            let Ok(()) = Frame::unasked(Kind::Log, bytes).send(&mut Transmitter);
        });
    }

    unsafe fn flush() {}
}
