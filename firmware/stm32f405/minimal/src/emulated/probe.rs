//! A debug probe: it copies the RTT log to QEMU's standard output, and measures the stack.

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use semihosting::io::{self, Write};

/// The start of SEGGER's control block.
#[repr(C)]
struct Rtt {
    header: [u32; 7],
    buffer: *const u8,
    size: u32,
    written: AtomicU32,
    read: AtomicU32,
    mode: AtomicU32,
}

const BLOCK_IF_FULL: u32 = 2;

unsafe extern "C" {
    safe static _SEGGER_RTT: Rtt;
    static _stack_end: u32;
    static _stack_start: u32;
}

pub fn fetch_log() {
    let Rtt { buffer, size, written, read, mode, .. } = &_SEGGER_RTT;
    // As probe-rs does when it attaches.
    mode.store(BLOCK_IF_FULL, SeqCst);
    let (mut at, end) = (read.load(SeqCst), written.load(SeqCst));
    while at != end {
        // SAFETY: `at` is inside the buffer, at a byte that has been written.
        let byte = unsafe { buffer.add(at as usize).read_volatile() };
        _ = io::stdout().and_then(|mut out| out.write_all(&[byte]));
        at = (at + 1) % size;
    }
    read.store(at, SeqCst);
}

/// Stays away while the log overflows, and discards that part.
pub fn leave_for_a_while() {
    fetch_log();
    (0..=_SEGGER_RTT.size).for_each(|_| defmt::error!("unread"));
    _SEGGER_RTT.read.store(_SEGGER_RTT.written.load(SeqCst), SeqCst);
}

/// How much of the stack has lost the pattern that it was painted with at reset.
pub fn stack_peak() -> usize {
    let (mut word, top) = (&raw const _stack_end, &raw const _stack_start);
    // SAFETY: the linker script makes these the ends of the stack, all of which is painted.
    while word < top && unsafe { word.read_volatile() } == cortex_m_rt::STACK_PAINT_VALUE {
        word = word.wrapping_add(1);
    }
    top.addr() - word.addr()
}
