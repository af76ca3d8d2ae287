//! A panic or a fault tells the host, then resets the chip so that it can serve again.

use core::panic::PanicInfo;

use cortex_m::peripheral::SCB;
use sdecert_firmware::link::{Crash, Frame, Kind};

use crate::uart::Transmitter;

/// The most that one instruction pushes. A push that faults leaves the stack pointer as it was.
const LARGEST_PUSH: isize = 128;

fn report(crash: Crash) -> ! {
    let Ok(()) = Frame::unasked(Kind::Crashed(crash), &[]).send(&mut Transmitter);
    SCB::sys_reset()
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    // The message would bring in `core::fmt`; the place is enough to find it.
    if let Some(place) = info.location() {
        defmt::error!("panic at {=str}:{=u32}", place.file(), place.line());
    }
    report(Crash::Panic)
}

/// After an overflow there is no stack to run on, so this starts it again from the top.
// SAFETY: cortex-m-rt puts this symbol in the vector table. The code never returns, so the frames
// that it writes over are never used again.
#[unsafe(naked)]
#[unsafe(export_name = "HardFault")]
unsafe extern "C" fn hard_fault() -> ! {
    core::arch::naked_asm!(
        "mov r0, sp",
        "ldr r1, =_stack_end",
        "subs r0, r0, r1",
        "ldr r1, =_stack_start",
        "mov sp, r1",
        "b {report_fault}",
        ".ltorg",
        report_fault = sym report_fault,
    )
}

extern "C" fn report_fault(stack_left: isize) -> ! {
    report(if stack_left < LARGEST_PUSH { Crash::StackOverflow } else { Crash::HardFault })
}
