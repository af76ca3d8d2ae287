//! How near the stack has come to overflowing.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cortex_m_rt::STACK_PAINT_VALUE;

/// Logs how much of the stack has never been used, whenever that has shrunk.
pub(crate) fn log_new_peak() {
    static LEAST: AtomicUsize = AtomicUsize::new(usize::MAX);
    unsafe extern "C" {
        static _stack_end: u32;
    }

    let bottom = &raw const _stack_end;
    // SAFETY: the stack is painted from here up at reset, and the paint ends below this frame.
    let painted =
        |&word: &usize| unsafe { bottom.wrapping_add(word).read_volatile() } == STACK_PAINT_VALUE;
    let spare = (0..).take_while(painted).count() * size_of::<u32>();
    if spare < LEAST.swap(spare, Relaxed) {
        defmt::info!("stack to spare: {=usize} bytes", spare);
    }
}
