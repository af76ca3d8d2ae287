//! Seconds, counted by SysTick, and the deadline that each of them sets the program.

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m::{asm, interrupt};

use crate::output;

static SECONDS: AtomicU32 = AtomicU32::new(0);
static WAITING: AtomicBool = AtomicBool::new(false);

/// A program that is not waiting for this tick has hung, perhaps on the bus: the HAL's I²C driver
/// has no timeouts. The watchdog resets it much later, since it must outlast the flash's erases.
#[cortex_m_rt::exception]
fn SysTick() {
    SECONDS.fetch_add(1, SeqCst);
    if !WAITING.swap(false, SeqCst) {
        output::switch(false);
    }
}

/// The counter has 24 bits, so the core runs at 16.7 MHz at most.
pub fn start(mut systick: SYST, core_hertz: u32) {
    systick.set_clock_source(SystClkSource::Core);
    systick.set_reload(core_hertz - 1);
    systick.clear_current();
    systick.enable_interrupt();
    systick.enable_counter();
}

pub fn now() -> u32 {
    SECONDS.load(SeqCst)
}

/// Sleeps until the next second begins.
pub fn wait() {
    WAITING.store(true, SeqCst);
    while WAITING.load(SeqCst) {
        // A masked tick still ends the sleep, and cannot slip in between the test and it.
        interrupt::free(|_| WAITING.load(SeqCst).then(asm::wfi));
    }
}
