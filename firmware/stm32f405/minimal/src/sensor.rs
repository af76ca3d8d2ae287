//! A TMP117 thermometer, on any I²C bus.

use embedded_hal::i2c::I2c;

const ADDRESS: u8 = 0x48;
const RESULT_REGISTER: u8 = 0;
pub const COUNTS_PER_KELVIN: f32 = 128.0;

/// What the register holds until the first conversion.
const NOT_READY: i16 = i16::MIN;

/// The latest conversion, if there is one. Out of reset the sensor converts once a second.
pub fn celsius(bus: &mut impl I2c) -> Option<f32> {
    let mut bytes = [0; 2];
    bus.write_read(ADDRESS, &[RESULT_REGISTER], &mut bytes).ok()?;
    let counts = i16::from_be_bytes(bytes);
    (counts != NOT_READY).then(|| f32::from(counts) / COUNTS_PER_KELVIN)
}
