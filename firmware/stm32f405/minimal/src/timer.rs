//! Seconds, counted by SysTick.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::{SYST, syst::SystClkSource};

static SECONDS: AtomicU32 = AtomicU32::new(0);

#[cortex_m_rt::exception]
fn SysTick() {
    SECONDS.fetch_add(1, Relaxed);
}

pub struct Timer {
    last: u32,
}

impl Timer {
    /// The counter has 24 bits, so the core runs at 16.7 MHz at most.
    pub fn start(mut systick: SYST, core_hertz: u32) -> Self {
        systick.set_clock_source(SystClkSource::Core);
        systick.set_reload(core_hertz - 1);
        systick.clear_current();
        systick.enable_interrupt();
        systick.enable_counter();
        Self { last: 0 }
    }

    /// Sleeps until the next second, and returns its number.
    pub fn wait(&mut self) -> u32 {
        while SECONDS.load(Relaxed) == self.last {
            cortex_m::asm::wfi();
        }
        self.last = SECONDS.load(Relaxed);
        self.last
    }
}
