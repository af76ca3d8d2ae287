//! A TMP117's registers, behind the same trait as the real bus.

use embedded_hal::i2c::{ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};

use super::script::Script;
use crate::timer;

pub struct Bus {
    script: Script,
    result: i16,
    is_ready: bool,
    /// The second in which a conversion began, and what it will give.
    converting: Option<(u32, i16)>,
}

impl Bus {
    /// With a conversion from before the reset, which must not be believed.
    pub fn new(script: Script) -> Self {
        Self { script, result: -50 * 128, is_ready: true, converting: None }
    }
}

impl ErrorType for Bus {
    type Error = ErrorKind;
}

impl I2c for Bus {
    fn transaction(&mut self, address: u8, operations: &mut [Operation]) -> Result<(), ErrorKind> {
        if !self.script.catch_up() || address != 0x48 {
            self.converting = None;
            return Err(ErrorKind::NoAcknowledge(NoAcknowledgeSource::Address));
        }
        if let Some((_, counts)) = self.converting.take_if(|(began, _)| *began < timer::now()) {
            (self.result, self.is_ready) = (counts, true);
        }
        match operations {
            // Reading either register clears the flag.
            [Operation::Write([register @ (0 | 1)]), Operation::Read(bytes)] => {
                let configuration = i16::from(core::mem::take(&mut self.is_ready)) << 13;
                let value = if *register == 0 { self.result } else { configuration };
                bytes.copy_from_slice(&value.to_be_bytes());
            }
            // The two bits of the mode ask for one conversion.
            [Operation::Write([1, high, _])] if *high >> 2 & 3 == 3 => {
                self.converting = Some((timer::now(), (self.script.celsius() * 128.0) as i16));
            }
            _ => defmt::panic!("the simulated sensor does not know this transaction"),
        }
        Ok(())
    }
}
