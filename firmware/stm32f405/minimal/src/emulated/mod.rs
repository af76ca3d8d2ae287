//! The board under QEMU, which has no sensor, no entropy and no flash that can be written.
//!
//! The first life commissions, and loses power. The second restores the state, and halfway through
//! the oven's door comes ajar.

mod flash;
mod oven;

use core::ops::Range;

use cortex_m::peripheral::SCB;
use defmt::{info, unwrap};
use stm32f4xx_hal::pac::CorePeripherals;

use crate::timer::Timer;
use flash::RamFlash;

/// In seconds from the start of each life.
const POWER_CUT: u32 = 12_000;
const FAULT: u32 = 3000;
const END: u32 = 3500;

pub struct Board {
    pub bus: oven::Thermometer,
    pub heater: oven::Heater,
    pub timer: Timer,
    pub flash: RamFlash,
    pub region: Range<u32>,
    pub seed: u64,
}

impl Board {
    pub fn take() -> Self {
        let core = unwrap!(CorePeripherals::take());
        // SAFETY: the line above lets this run only once.
        let flash = unsafe { RamFlash::take() };
        Self {
            bus: oven::Thermometer::new(if flash.was_used() { second_life } else { first_life }),
            heater: oven::Heater,
            timer: Timer::start(core.SYST, 16_000_000),
            flash,
            region: 0..RamFlash::SIZE as u32,
            // Fit for a test only: a seed that is known is not a fair draw.
            seed: 1,
        }
    }
}

/// After a panic.
pub fn stop() -> ! {
    semihosting::process::exit(1)
}

fn first_life(second: u32, _: &mut oven::Oven) {
    if second == POWER_CUT {
        info!("power cut; stack peak {=usize} bytes", stack_peak());
        SCB::sys_reset();
    }
}

fn second_life(second: u32, oven: &mut oven::Oven) {
    if second == FAULT {
        info!("the door comes ajar at second {=u32}", second);
        oven.loss *= 1.5;
    } else if second == END {
        info!("the end; stack peak {=usize} bytes", stack_peak());
        semihosting::process::exit(0);
    }
}

/// How much of the stack has lost the pattern that it was painted with at reset.
fn stack_peak() -> usize {
    unsafe extern "C" {
        static _stack_end: u32;
        static _stack_start: u32;
    }
    let (mut word, top) = (&raw const _stack_end, &raw const _stack_start);
    // SAFETY: the linker script makes these the ends of the stack, all of which is painted.
    while word < top && unsafe { word.read_volatile() } == cortex_m_rt::STACK_PAINT_VALUE {
        word = word.wrapping_add(1);
    }
    top.addr() - word.addr()
}
