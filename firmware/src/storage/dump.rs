//! Reading a copy of the slots, as a debug probe makes it.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_read,
};

use super::{Found, Slot, Store, StoreError};

/// Gives `take` the parts of the state that [`Store::load`] would restore from a `dump` of the
/// store's region, or of one slot. Returns whether there was one.
///
/// # Errors
/// As [`Store::load`].
pub fn read_dump(
    dump: &[u8],
    mut take: impl FnMut(&[u8]),
) -> Result<bool, StoreError<NorFlashErrorKind>> {
    let length = u32::try_from(dump.len()).map_err(|_| StoreError::Region)?;
    let mut load = |mut store: Store<Dump>| {
        let found = store.load_bytes(&mut |_, _, part| {
            take(part);
            Ok(())
        });
        found.map(|found| found != Found::Nothing)
    };
    match (Store::new(Dump(dump), 0..length).and_then(&mut load), Slot::new(&Dump(dump), 0, length))
    {
        (halves @ (Ok(true) | Err(StoreError::NewerFormat)), _) | (halves, None) => halves,
        (halves, Some(slot)) => match load(Store { flash: Dump(dump), slots: [slot; 2] }) {
            Ok(false) if halves == Err(StoreError::Damaged) => halves,
            whole => whole,
        },
    }
}

/// A flash that cannot be written.
struct Dump<'a>(&'a [u8]);

impl ErrorType for Dump<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Dump<'_> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Dump<'_> {
    const WRITE_SIZE: usize = 1;
    const ERASE_SIZE: usize = 1;

    fn erase(&mut self, _: u32, _: u32) -> Result<(), Self::Error> {
        Err(NorFlashErrorKind::Other)
    }

    fn write(&mut self, _: u32, _: &[u8]) -> Result<(), Self::Error> {
        Err(NorFlashErrorKind::Other)
    }
}
