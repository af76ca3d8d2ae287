//! A NOR flash that enforces its rules, and can lose power at any byte.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

/// Written `WORD` bytes at a time, and erased 256 at a time.
#[derive(Debug, Clone)]
pub struct Flash<const WORD: usize> {
    pub bytes: Vec<u8>,
    /// How many more bytes are erased or written before the power fails.
    pub power: usize,
    /// Bytes that keep their value, though writing them reports success.
    pub stuck: std::ops::Range<usize>,
}

impl<const WORD: usize> Flash<WORD> {
    pub fn blank(size: usize) -> Self {
        Self { bytes: vec![0xFF; size], power: usize::MAX, stuck: 0..0 }
    }

    /// The byte at which the power fails gets half its bits.
    fn change(&mut self, start: u32, values: &[u8]) -> Result<(), NorFlashErrorKind> {
        for (at, &value) in (start as usize..).zip(values) {
            let changed = match self.power {
                0 => 0,
                1 => 0x5A,
                _ => 0xFF,
            };
            if !self.stuck.contains(&at) {
                self.bytes[at] = self.bytes[at] & !changed | value & changed;
            }
            self.power = self.power.saturating_sub(1);
        }
        if self.power == 0 { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

impl<const WORD: usize> ErrorType for Flash<WORD> {
    type Error = NorFlashErrorKind;
}

impl<const WORD: usize> ReadNorFlash for Flash<WORD> {
    const READ_SIZE: usize = WORD;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const WORD: usize> NorFlash for Flash<WORD> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = 256;

    /// An erase that is cut short may have reached either end first.
    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).unwrap();
        let mut addresses = from..to;
        let erase = |at| self.change(at, &[0xFF]);
        if WORD == 1 { addresses.try_for_each(erase) } else { addresses.rev().try_for_each(erase) }
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).unwrap();
        let old = &self.bytes[offset as usize..][..bytes.len()];
        let erased = old.iter().all(|&byte| byte == 0xFF);
        assert!(erased || !self.stuck.is_empty(), "written twice at {offset}");
        self.change(offset, bytes)
    }
}
