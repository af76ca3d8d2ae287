//! An STM32F405RG with the sensor on I2C1 (PB6 clock, PB7 data) and the heater on PA8.
//!
//! This file is compiled and linked by the tests, but has never run: no board has been tried.

use core::ops::Range;

use defmt::unwrap;
use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash,
};
use stm32f4xx_hal::flash::{FlashExt, LockedFlash, UnlockedFlash};
use stm32f4xx_hal::{gpio, i2c::I2c, pac, prelude::*, rcc};

use crate::timer::Timer;

pub struct Board {
    pub bus: I2c<pac::I2C1>,
    pub heater: gpio::PA8<gpio::Output>,
    pub timer: Timer,
    pub flash: Flash,
    /// Where in `flash` the state is kept. `memory.x` keeps the program out of it.
    pub region: Range<u32>,
    pub seed: u64,
}

impl Board {
    pub fn take() -> Self {
        let (chip, core) =
            (unwrap!(pac::Peripherals::take()), unwrap!(pac::CorePeripherals::take()));
        let seed = entropy(&chip.RCC, &chip.RNG);
        let mut rcc = chip.RCC.freeze(rcc::Config::hsi());
        let (a, b) = (chip.GPIOA.split(&mut rcc), chip.GPIOB.split(&mut rcc));
        Self {
            bus: chip.I2C1.i2c((b.pb6, b.pb7), 100.kHz(), &mut rcc),
            heater: a.pa8.into_push_pull_output(),
            timer: Timer::start(core.SYST, rcc.clocks.hclk().raw()),
            flash: Flash(LockedFlash::new(chip.FLASH)),
            region: 768 * 1024..1024 * 1024,
            seed,
        }
    }
}

/// From the chip's random number generator. Out of reset the PLL is set to give it the 48 MHz that
/// it needs, so the HAL's search for such settings stays out of the flash.
fn entropy(rcc: &pac::RCC, generator: &pac::RNG) -> u64 {
    rcc.ahb2enr().modify(|_, enable| enable.rngen().set_bit());
    rcc.cr().modify(|_, control| control.pllon().set_bit());
    while rcc.cr().read().pllrdy().bit_is_clear() {}
    generator.cr().modify(|_, control| control.rngen().set_bit());

    let word = || loop {
        let status = generator.sr().read();
        defmt::assert!(status.cecs().bit_is_clear() && status.secs().bit_is_clear(), "no entropy");
        if status.drdy().bit_is_set() {
            break u64::from(generator.dr().read().bits());
        }
    };
    let seed = word() << 32 | word();
    generator.cr().reset();
    rcc.cr().modify(|_, control| control.pllon().clear_bit());
    seed
}

/// After a panic. The reset also lets go of the heater's pin.
pub fn stop() -> ! {
    cortex_m::peripheral::SCB::sys_reset()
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
        NorFlash::erase(&mut self.0.unlocked(), from, to).map_err(|_| FlashFailed)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0.unlocked().write(offset, bytes).map_err(|_| FlashFailed)
    }
}
