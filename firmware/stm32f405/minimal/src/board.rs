//! Pins, clocks and the watchdog, and a reading each second.

use defmt::unwrap;
use sdecert_firmware::storage::Store;
use stm32f4xx_hal::{pac, prelude::*, rcc, watchdog::IndependentWatchdog};

use crate::{chip, output, sensor, timer};

/// A save erases two sectors, for up to 4 s each. The watchdog's clock may run at 47 kHz in place
/// of 32, which leaves 10.9 s of these.
const WATCHDOG_SECONDS: u32 = 16;

/// The sensor is on I2C1 (PB6 clock, PB7 data), and the output on PA8.
pub struct Board {
    bus: chip::Bus,
    store: Store<chip::Flash>,
    watchdog: IndependentWatchdog,
    /// The second at whose start the sensor's conversion began.
    converting: Option<u32>,
    /// From the chip's random number generator.
    pub seed: u64,
}

/// The second that has just ended.
pub struct Second {
    /// Counted from the reset.
    pub number: u32,
    /// At its start. NaN if the sensor gave no fresh reading.
    pub celsius: f32,
    /// Whether the output was on during it.
    pub on: bool,
}

impl Board {
    /// Starts the watchdog, and then all else. The output is off.
    pub fn take() -> Self {
        let pac::Peripherals { IWDG, RCC, RNG, GPIOA, GPIOB, I2C1, FLASH, .. } =
            unwrap!(pac::Peripherals::take());
        let mut watchdog = IndependentWatchdog::new(IWDG);
        watchdog.start(WATCHDOG_SECONDS.secs());
        let seed = unwrap!(chip::seed(&RCC, RNG), "no entropy");
        // With no bus master clocked, a debug probe may read the log as zeros while the core sleeps.
        RCC.ahb1enr().modify(|_, enable| enable.dma1en().set_bit());

        let mut rcc = RCC.freeze(rcc::Config::hsi());
        let (a, b) = (GPIOA.split(&mut rcc), GPIOB.split(&mut rcc));
        output::start(a.pa8);
        // At 40 kΩ these only keep an unplugged bus idle. Fit 4.7 kΩ to each line as well.
        let clock = b.pb6.into_alternate_open_drain().internal_pull_up(true);
        let data = b.pb7.into_alternate_open_drain().internal_pull_up(true);
        let (bus, flash) = chip::take(I2C1.i2c((clock, data), 100.kHz(), &mut rcc), FLASH);
        timer::start(unwrap!(pac::CorePeripherals::take()).SYST, rcc.clocks.hclk().raw());
        let store = unwrap!(Store::new(flash, chip::REGION));
        Self { bus, store, watchdog, converting: None, seed }
    }

    /// Sleeps until a second has ended whose start was measured.
    pub fn next_second(&mut self) -> Second {
        loop {
            self.watchdog.feed();
            timer::wait();
            let (now, on) = (timer::now(), output::is_on());
            let celsius = sensor::celsius(&mut self.bus).unwrap_or(f32::NAN);
            match self.converting.replace(now) {
                Some(number) if number == now.wrapping_sub(1) => {
                    return Second { number, celsius, on };
                }
                _ => output::switch(false),
            }
        }
    }

    /// Sets the output for this second. It goes off by itself if the program hangs or faults.
    pub fn switch(&mut self, on: bool) {
        output::switch(on);
    }

    /// The processor stalls while flash is erased. So the output goes off first, and the second
    /// under way is given up.
    pub(crate) fn store(&mut self) -> &mut Store<chip::Flash> {
        output::switch(false);
        self.converting = None;
        &mut self.store
    }
}
