//! A NOR flash that enforces its rules, and can lose power at any byte.

use std::collections::BTreeSet;

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

/// What a loss of power leaves of the place that was being changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tear {
    /// Wrong bits.
    Bits,
    /// A word that fails to read until it is erased, as under error correction.
    Word,
    /// As `Word`, but an erase leaves its whole block so.
    Block,
}

/// Written `WORD` bytes at a time, and erased 256 at a time.
#[derive(Debug, Clone)]
pub struct Flash<const WORD: usize> {
    pub bytes: Vec<u8>,
    /// How many more bytes are erased or written before the power fails.
    pub power: usize,
    /// Bytes that keep their value, though writing them reports success.
    pub stuck: std::ops::Range<usize>,
    pub tear: Tear,
    /// Bytes whose words fail to read.
    pub torn: BTreeSet<usize>,
}

impl<const WORD: usize> Flash<WORD> {
    pub fn blank(size: usize) -> Self {
        let (tear, torn) = (Tear::Bits, BTreeSet::new());
        Self { bytes: vec![0xFF; size], power: usize::MAX, stuck: 0..0, tear, torn }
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
            match self.power {
                0 => {}
                1 => self.torn.extend((self.tear != Tear::Bits).then_some(at)),
                _ => _ = self.torn.remove(&at),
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
        assert!(bytes.as_ptr().addr().is_multiple_of(8), "an unaligned buffer");
        let range = offset as usize..offset as usize + bytes.len();
        if self.torn.range(range.clone()).next().is_some() {
            return Err(NorFlashErrorKind::Other);
        }
        bytes.copy_from_slice(&self.bytes[range]);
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
        let erase = |at| {
            if (self.tear, self.power) == (Tear::Block, 1) {
                let block = at as usize / Self::ERASE_SIZE * Self::ERASE_SIZE;
                self.torn.extend(block..block + Self::ERASE_SIZE);
            }
            self.change(at, &[0xFF])
        };
        if WORD == 1 { addresses.try_for_each(erase) } else { addresses.rev().try_for_each(erase) }
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).unwrap();
        assert!(bytes.as_ptr().addr().is_multiple_of(8), "an unaligned buffer");
        let mut range = offset as usize..offset as usize + bytes.len();
        let erased = range.all(|at| self.bytes[at] == 0xFF && !self.torn.contains(&at));
        assert!(erased || !self.stuck.is_empty(), "written twice at {offset}");
        self.change(offset, bytes)
    }
}
