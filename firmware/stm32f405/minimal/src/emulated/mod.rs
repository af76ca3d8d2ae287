//! In place of `chip.rs` under QEMU, which has no sensor, no entropy and no flash that can be written.

mod flash;
mod plant;
mod probe;
mod script;
mod thermometer;

use core::ops::Range;

use stm32f4xx_hal::{i2c::I2c, pac};

pub use flash::Flash;
use plant::Kind;
pub use probe::fetch_log as let_probe_read;
use script::{Script, World};
pub use thermometer::Bus;

pub const REGION: Range<u32> = 0..flash::SIZE as u32;

/// `SPARE` in `memory.x`, which a reset leaves alone.
struct Spare(World, [u8; flash::SIZE]);

pub fn take(_: I2c<pac::I2C1>, _: pac::FLASH) -> (Bus, Flash) {
    unsafe extern "Rust" {
        static mut _spare: Spare;
    }
    let spare = &raw mut _spare;
    // SAFETY: the linker puts nothing else there, QEMU starts it as zeros, and the arguments can
    // be had only once.
    let Spare(world, flash) = unsafe { &mut *spare };
    (Bus::new(Script::new(world, kind())), Flash(flash))
}

/// Fit for a test only: a seed that is known is not a fair draw.
pub fn seed(_: &pac::RCC, _: pac::RNG) -> Option<u64> {
    Some(1)
}

/// The plant that the image is named after.
#[inline(never)]
fn kind() -> Kind {
    let arguments = defmt::unwrap!(semihosting::experimental::env::args::<256>().ok());
    let is_motor = (&arguments).flatten().any(|path| path.ends_with("motor"));
    if is_motor { Kind::Motor } else { Kind::Oven }
}
