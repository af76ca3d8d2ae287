//! The pin that powers the heater or the motor, and the handlers that turn it off.
//!
//! It floats during a reset, so the board needs a resistor that pulls it down.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cortex_m::{interrupt, peripheral::SCB};
use stm32f4xx_hal::{gpio, pac};

use crate::chip;

static ON: AtomicBool = AtomicBool::new(false);

/// Drives the pin, low at first.
pub fn start(pin: gpio::PA8) {
    pin.into_push_pull_output();
}

pub fn switch(on: bool) {
    // SAFETY: one write to this register changes this pin alone, so any context may make it.
    let port = unsafe { pac::GPIOA::steal() };
    port.bsrr().write(|pins| pins.bs8().bit(on).br8().bit(!on));
    ON.store(on, Relaxed);
}

pub fn is_on() -> bool {
    ON.load(Relaxed)
}

extern "C" fn stop() -> ! {
    interrupt::disable();
    switch(false);
    chip::let_probe_read();
    SCB::sys_reset()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // Before the log, which may be what panicked.
    switch(false);
    defmt::error!("panicked");
    stop()
}

/// After an overflow there is no stack to run on, so this starts it again from the top.
// SAFETY: cortex-m-rt puts this symbol in the vector table, and the code never returns.
#[unsafe(naked)]
#[unsafe(export_name = "HardFault")]
unsafe extern "C" fn hard_fault() -> ! {
    core::arch::naked_asm!("ldr r0, =_stack_start", "mov sp, r0", "b {}", ".ltorg", sym stop)
}
