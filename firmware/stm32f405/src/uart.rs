//! USART1, sending on PA9 and receiving on PA10.

use core::convert::Infallible;

use cortex_m::peripheral::NVIC;
use embedded_io::{ErrorType, Read, Write};
use sdecert_firmware::link::BAUD_RATE;
use stm32f4xx_hal::pac::{self, Interrupt, USART1};
use stm32f4xx_hal::{prelude::*, rcc, serial};

/// The serial port. The host sends nothing new until it has an answer, so no buffer is needed.
pub struct Uart(serial::Rx<USART1>);

impl Uart {
    /// Sets up the clocks, the pins and the port.
    ///
    /// # Panics
    /// If the chip's peripherals were taken before.
    pub fn take() -> Self {
        let chip = defmt::unwrap!(pac::Peripherals::take());
        // The internal 16 MHz oscillator needs no crystal, and QEMU has no PLL to lock.
        let mut rcc = chip.RCC.freeze(rcc::Config::hsi());
        let pins = chip.GPIOA.split(&mut rcc);
        // Pulled up, a line with no cable on it is idle rather than noisy.
        let pins = (pins.pa9, pins.pa10.into_alternate().internal_pull_up(true));
        let port = chip.USART1.serial(pins, BAUD_RATE.bps(), &mut rcc);
        let (_, mut receiver) = defmt::unwrap!(port.ok()).split();

        // A masked interrupt runs no handler, but still ends `wfi`.
        cortex_m::interrupt::disable();
        receiver.listen();
        // SAFETY: interrupts stay disabled, so this breaks no critical section.
        unsafe { NVIC::unmask(Interrupt::USART1) };
        Self(receiver)
    }
}

impl ErrorType for Uart {
    type Error = Infallible;
}

impl Read for Uart {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        let Some(first) = bytes.first_mut() else { return Ok(0) };
        loop {
            NVIC::unpend(Interrupt::USART1);
            // After noise or an overrun a byte is missing, and the frame's checksum will fail.
            if let Ok(byte) = self.0.read() {
                *first = byte;
                return Ok(1);
            }
            cortex_m::asm::wfi();
        }
    }
}

impl Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        // Now the host is waiting, so the time that a log line takes loses no incoming byte.
        crate::stack::log_new_peak();
        Transmitter.write(bytes)
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Transmitter.flush()
    }
}

/// The sending half, which the logger and the crash handlers share with the link.
pub(crate) struct Transmitter;

impl Transmitter {
    fn registers() -> USART1 {
        // SAFETY: there is one thread and no interrupt handler. Only the status register is read
        // and the data register written, which leaves the receiving half alone.
        unsafe { USART1::steal() }
    }
}

impl ErrorType for Transmitter {
    type Error = Infallible;
}

impl Write for Transmitter {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        let usart = Self::registers();
        for &byte in bytes {
            while usart.sr().read().txe().bit_is_clear() {}
            usart.dr().write(|register| register.dr().set(byte.into()));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        while Self::registers().sr().read().tc().bit_is_clear() {}
        Ok(())
    }
}
