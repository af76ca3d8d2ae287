//! The parts of the STM32F405RG that QEMU lacks: the I²C bus, the flash and the source of entropy.
//!
//! This file is compiled and linked by the tests, but has never run: no board has been tried.

use core::ops::Range;

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash,
};
use stm32f4xx_hal::flash::{FlashExt, LockedFlash, UnlockedFlash};
use stm32f4xx_hal::{i2c::I2c, pac};

use crate::entropy;

pub type Bus = I2c<pac::I2C1>;

/// Where in the flash the state is kept. `memory.x` keeps the program out of it.
pub const REGION: Range<u32> = 768 * 1024..1024 * 1024;

pub fn take(bus: Bus, flash: pac::FLASH) -> (Bus, Flash) {
    (bus, Flash(LockedFlash::new(flash)))
}

/// Out of reset the PLL is set to give the generator its 48 MHz, so the HAL's search for such
/// settings stays out of the flash.
pub fn seed(rcc: &pac::RCC, generator: pac::RNG) -> Option<u64> {
    rcc.ahb2enr().modify(|_, enable| enable.rngen().set_bit());
    rcc.cr().modify(|_, control| control.pllon().set_bit());
    while rcc.cr().read().pllrdy().bit_is_clear() {}
    generator.cr().modify(|_, control| control.rngen().set_bit());
    let seed = entropy::seed(|| generator.sr().read().bits(), || generator.dr().read().bits());
    generator.cr().reset();
    rcc.cr().modify(|_, control| control.pllon().clear_bit());
    seed
}

/// Gives a debug probe time to fetch the last of the log.
pub fn let_probe_read() {
    cortex_m::asm::delay(1_000_000);
}

/// The chip's flash, unlocked only while it is being changed.
pub struct Flash(LockedFlash);

#[derive(Debug, defmt::Format)]
pub struct FlashFailed;

impl NorFlashError for FlashFailed {
    fn kind(&self) -> NorFlashErrorKind {
        NorFlashErrorKind::Other
    }
}

impl ErrorType for Flash {
    type Error = FlashFailed;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = LockedFlash::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        ReadNorFlash::read(&mut self.0, offset, bytes).map_err(|_| FlashFailed)
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = UnlockedFlash::WRITE_SIZE;
    const ERASE_SIZE: usize = UnlockedFlash::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        // The first 128 KiB are five smaller sectors, which hold the program.
        let erase = |block: u32| self.0.unlocked().erase(4 + block as u8).map_err(|_| FlashFailed);
        let size = Self::ERASE_SIZE as u32;
        (from / size..to / size).try_for_each(erase)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0.unlocked().write(offset, bytes).map_err(|_| FlashFailed)
    }
}
